"""The languages that sentrank knows, with their stemmers, stop words and sentence cues."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import Stemmer

from sentrank.buffers import encode, values_of
from sentrank.engine.refusals import refuse
from sentrank.engine.text.unicode import DATA
from sentrank.errors import InputError, excerpt, hint
from sentrank.jit.compiler import Ints
from sentrank.kernels.text import cues
from sentrank.settings import AUTO

NO_LANGUAGE = "none"

# A language has a stemmer if Snowball knows its name, and stop words if a list has its code.
NAMES = dict(
    entry.split(":")
    for entry in """af:afrikaans ar:arabic bg:bulgarian bn:bengali br:breton ca:catalan cs:czech
    da:danish de:german el:greek en:english eo:esperanto es:spanish et:estonian eu:basque fa:persian
    fi:finnish fr:french ga:irish gl:galician gu:gujarati ha:hausa he:hebrew hi:hindi hr:croatian
    hu:hungarian hy:armenian id:indonesian it:italian ja:japanese ko:korean ku:kurdish la:latin
    lt:lithuanian lv:latvian mr:marathi ms:malay ne:nepali nl:dutch no:norwegian pl:polish
    pt:portuguese ro:romanian ru:russian sk:slovak sl:slovenian so:somali sr:serbian st:sesotho
    sv:swedish sw:swahili ta:tamil th:thai tl:tagalog tr:turkish uk:ukrainian ur:urdu vi:vietnamese
    yi:yiddish yo:yoruba zh:chinese zu:zulu""".split()  # noqa: SIM905
)
_CODES = {name: code for code, name in NAMES.items()} | {
    "nb": "no",
    "nn": "no",
    "farsi": "fa",
    "fil": "tl",
}
_STEMMERS = frozenset(Stemmer.algorithms())
_LISTING = ", ".join(f"{code} ({name.title()})" for code, name in NAMES.items())
_BALTIC = str.maketrans("àèæëáðøûþ", "ąčęėįšųūž")
MOST_ABBREVIATIONS = 500
_MOST_SUGGESTIONS = 100  # Each takes a search, and a column may hold anything.


class Languages(NamedTuple):
    """The language of each document of a batch."""

    codes: tuple[str, ...]
    indices: Ints  # Into `codes`.

    def take(self, documents: Ints) -> "Languages":
        """The languages of texts that belong to these documents."""
        return Languages(self.codes, self.indices[documents])


@lru_cache(256)
def language_code(name: str | None, suggest: bool = True) -> str:
    """The code for "de", "deu", "German" or "de-AT". It may be of a language that has no lists."""
    if name is None:
        return NO_LANGUAGE
    key = re.split("[-_]", name.strip().lower())[0]
    code = _CODES.get(key, key)
    if code not in NAMES and code != NO_LANGUAGE and not (code := _standard_code(key)):
        raise InputError(
            f"unknown language {excerpt(name)}{hint(name, [*NAMES, *_CODES]) if suggest else ''}; "
            "use the language 'none' (--language none) to run without stemming and stop words, "
            f"or one of {_LISTING}"
        )
    return code


def _standard_code(key: str) -> str:
    """The shortest ISO 639 code of the language or of its macrolanguage, or "" if there is none."""
    if not re.fullmatch("[a-z]{2,3}", key):
        return ""
    import langcodes

    if key in ("und", "mul", "mis", "zxx"):  # Undetermined, several, other, and no language.
        return NO_LANGUAGE
    if not langcodes.tag_is_valid(key):
        return ""
    code = langcodes.Language.get(key).prefer_macrolanguage().language or ""
    return _CODES.get(code, code)


def default_code(name: str | None) -> str:
    return AUTO if name == AUTO else language_code(name)


def has_no_lists(code: str) -> bool:
    return code not in NAMES and code not in (NO_LANGUAGE, AUTO)


def with_lists(languages: Languages) -> Languages:
    """A language that has no lists counts as none."""
    codes, indices = languages
    if not any(map(has_no_lists, codes)):
        return languages
    return numbered([NO_LANGUAGE if has_no_lists(code) else code for code in codes], indices)


def numbered(codes: Sequence[str], indices: Ints) -> Languages:
    """The same languages, with each code that is used listed once and in order."""
    numbers = np.flatnonzero(np.bincount(indices)).tolist()
    used = sorted({codes[number] for number in numbers}) or codes[:1]
    renumbered = np.array([used.index(code) if code in used else 0 for code in codes])
    return Languages(tuple(used), renumbered[indices])


def named_languages(column: pa.Array | None, size: int, default: str | None) -> Languages:
    """Resolve a `language` column, whose null and empty values mean the `default`."""
    codes = [default_code(default)]
    if column is None:
        return Languages(tuple(codes), np.zeros(size, np.int64))
    encoded = column.dictionary_encode()
    rows = values_of(encoded.indices.cast(pa.int64()), null=-1) + 1
    faults: dict[int, str] = {}
    for number, name in enumerate(encoded.dictionary.to_pylist(), start=1):
        try:
            codes.append(
                language_code(name, number < _MOST_SUGGESTIONS) if name.strip() else codes[0]
            )
        except InputError as error:
            faults[number] = str(error)
    if faults:
        refuse(np.isin(rows, list(faults)), lambda row: faults[rows[row]])
    return numbered(codes, rows)


def new_stemmer(code: str) -> Stemmer.Stemmer | None:
    """A Snowball stemmer, which only one thread may use at a time. Words never reach it twice."""
    return Stemmer.Stemmer(NAMES[code], 0) if NAMES.get(code) in _STEMMERS else None


@cache
def stop_words(code: str) -> tuple[str, ...]:
    """The language's function words; empty where there is no list."""
    lists = word_lists("stop_words")
    if code in lists:
        return tuple(lists[code].split())
    content = set(lists["content"].get(code, "").split())
    return tuple(word for word in common_words(code) if word not in content)


def common_words(code: str) -> tuple[str, ...]:
    """The published stop list, which for some languages has words of content too."""
    import stopwordsiso

    # Serbian in Latin letters shares its function words with Croatian.
    words = stopwordsiso.stopwords("hr" if code == "sr" else code)
    if code == "lt":  # It was published in the wrong code page, with "ið" for "iš".
        words = {word.translate(_BALTIC) for word in words}
    return tuple(sorted(words))


def cues_of(codes: tuple[str, ...], abbreviations: tuple[str, ...] | None = None) -> cues.Cues:
    """The sentence cues of these languages, in this order."""
    return joined_cues([_cue_table(code, abbreviations) for code in codes])


def joined_cues(tables: list[cues.Cues]) -> cues.Cues:
    if len(tables) == 1:
        return tables[0]
    return cues.Cues(*map(np.concatenate, zip(*tables, strict=True)))


@lru_cache(256)
def _cue_table(code: str, abbreviations: tuple[str, ...] | None) -> cues.Cues:
    lists, own = (
        word_lists("cues"),
        [word.strip().removesuffix(".") for word in abbreviations or ()],
    )
    entries = [
        (form, getattr(cues, role.upper()))
        for table in (
            lists["all"],
            lists.get(code, lists["en"]),
            {"title": " ".join(own).replace(". ", " ")},
        )
        for role, words in (table | {"restart": table.get("starter", "")}).items()
        for word in words.split()
        for spelling in {word, unicodedata.normalize("NFD", word)}
        for form in _forms(role, spelling)
    ]
    forms, flags = zip(*entries, strict=True)
    if len(own) > MOST_ABBREVIATIONS or len(set(forms)) >= cues.SLOTS:
        raise InputError(f"there may be {MOST_ABBREVIATIONS} abbreviations of one word each")
    return cues.cue_table(encode(forms), np.array(flags, np.uint32))


def _forms(role: str, word: str) -> set[str]:
    if role in ("dangler", "speech", "restart") or (role != "starter" and len(word) == 1):
        return {word}  # A single capital is an initial, whatever the small letter stands for.
    capitals = {word[0].upper() + word[1:], word.upper()}
    return capitals if role == "starter" else {word, *capitals}


@cache
def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads(DATA.joinpath(f"{name}.toml").read_text(encoding="utf-8"))
