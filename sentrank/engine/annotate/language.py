"""The language of each document: the one that was named, or else the one that its text shows."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from sentrank.buffers import encode, lengths_of, owners, string_array, taken
from sentrank.engine.text.languages import (
    NAMES,
    NO_LANGUAGE,
    Languages,
    has_no_lists,
    named_languages,
    numbered,
    word_lists,
)
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Bytes, Ints
from sentrank.kernels.arrays import Strings
from sentrank.kernels.text import languages as signs
from sentrank.kernels.text.cues import Cues, cue_table
from sentrank.settings import AUTO

_ENGLISH = "en"
_PLAIN = (_ENGLISH, _ENGLISH, "de", "fr", "zh")  # By verdict.
_SAMPLE_BYTES = 200
_SURE_BYTES = 100  # A shorter text in Latin letters is seldom in a language that has no lists.
# CLD2's own codes, and its names for scripts and for mock languages.
_RENAMED = {"iw": "he", "jw": "jv", "nn": "no", "zh-Hant": "zh", "sco": _ENGLISH}
_RENAMED |= dict.fromkeys(("xx", "zzp", "tlh", "un"), "")


class Identified(NamedTuple):
    languages: Languages  # Some may have no lists.
    verdicts: Bytes | None  # `UNTOLD` where English is only assumed.


class HasLanguages(Protocol):
    @property
    def identified(self) -> Identified: ...


def identify(
    text: Strings, column: pa.Array | None, default: str | None, note: Callable[[str, Ints], None]
) -> Identified:
    """Needs the columns `text` and `language`. A named language that has no lists gets a `note`."""
    codes, indices = named = named_languages(column, len(text.offsets) - 1, default)
    for code in filter(has_no_lists, codes):
        message = f"in the language {code!r} ran with no stemmer and no stop words, as it has none"
        note(message, np.flatnonzero(indices == codes.index(code)))
    if AUTO not in codes:
        return Identified(named, None)
    verdicts, highest = signs.judge_languages(text, character_kinds(), _signs())
    if highest <= signs.ENGLISH and len(codes) == 1:
        return Identified(Languages((_ENGLISH,), indices), verdicts)
    is_open, found = indices == codes.index(AUTO), [*_PLAIN, *codes]
    indices = np.where(is_open, verdicts, indices + len(_PLAIN))
    verdicts[~is_open] = signs.OTHER_LATIN
    for row in np.flatnonzero(is_open & (verdicts >= signs.OTHER_LATIN)).tolist():
        own = text.data[text.offsets[row] : text.offsets[row + 1]]
        if not (code := _detected(own, verdicts[row] == signs.OTHER_LATIN)):
            code, verdicts[row] = _ENGLISH, signs.UNTOLD
        if code not in found:
            found.append(code)
        indices[row] = found.index(code)
    return Identified(numbered(found, indices), verdicts)


def of_groups(members: Identified, text: Strings, offsets: Ints, named: Languages) -> Identified:
    """Where none is `named`, a group has the language of most of its members' `text`.

    Members that are too short to tell count only where all are.
    """
    (codes, indices), verdicts = members
    if AUTO not in named.codes:
        return Identified(named, None)
    if len(codes) == len(named.codes) == 1:
        return Identified(Languages(codes, named.indices), None)
    sizes = lengths_of(text.offsets) + 1.0
    if verdicts is not None:
        sizes[verdicts == signs.UNTOLD] *= 2.0**-32
    cells = owners(offsets) * len(codes) + indices
    totals = np.bincount(cells, sizes, len(named.indices) * len(codes)).reshape(-1, len(codes))
    is_open = named.indices == named.codes.index(AUTO)
    chosen = np.where(is_open, totals.argmax(axis=1), named.indices + len(codes))
    return Identified(numbered([*codes, *named.codes], chosen), None)


def language_codes(batch: HasLanguages) -> pa.Array:
    """The code of each row's language, also where that has no lists."""
    codes, indices = batch.identified.languages
    return string_array(taken(encode(codes), indices))


def _detected(text: Bytes, is_latin: bool) -> str:
    """What CLD2 makes of a sample of each third, or "" if it cannot tell."""
    import pycld2

    data, third = text.data, len(text) // signs.SAMPLES
    starts = range((third - _SAMPLE_BYTES) // 2, signs.SAMPLES * third - third // 2, third or 1)
    pieces = [data[at : at + _SAMPLE_BYTES] for at in starts] if third > _SAMPLE_BYTES else [data]
    sample = " ".join(b" ".join(pieces).decode(errors="ignore").split())
    if not sample.isprintable():  # CLD2 refuses control characters.
        sample = "".join(filter(str.isprintable, sample))
    code: str = pycld2.detect(sample, isPlainText=True, bestEffort=not is_latin)[2][0][1]
    code = _RENAMED.get(code, _RENAMED.get(code.partition("-")[0], code))
    if not is_latin:
        return code or NO_LANGUAGE
    return code if code in NAMES or len(text) >= _SURE_BYTES else ""


@cache
def _signs() -> Cues:
    flags = {"en": signs.IS_ENGLISH, "de": signs.IS_GERMAN, "fr": signs.IS_FRENCH}
    entries = [
        (form, flags.get(code, signs.IS_FOREIGN))
        for code, words in word_lists("language_signs").items()
        for word in words.split()
        for form in _forms(word, code in flags)
    ]
    forms, values = zip(*entries, strict=True)
    return cue_table(encode(forms), np.array(values, np.uint32))


def _forms(word: str, has_capitals: bool) -> list[str]:
    """With capitals, short foreign words are names in English: "Los", "Van", "MIT"."""
    return [word, word.title(), *[word.upper()] * (len(word) > 3)] if has_capitals else [word]
