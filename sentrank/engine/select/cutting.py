"""Cutting a sentence that is longer than the whole budget."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Ints
from sentrank.kernels.selection.listing import word_starts

_USUAL_BYTES = {"chars": 1, "words": 6, "tokens": 4}
_MOST_BYTES = 256  # That a word or a token is taken to have.
_UNSPACED = "\u3001-\u30ff\u3400-\u9fff"
# Each Chinese or Japanese character is a word here.
_WORD = rf"[^\s{_UNSPACED}]*[{_UNSPACED}][\u3099\u309a]?|\S+"
_CHARACTER = r"\S"
_LEAD_IN = 3  # One in so many of the words around a match stands before it.

Fits = Callable[[list[str], list[int]], list[bool]]  # For texts, and the numbers of their cuts.


class Stretch(NamedTuple):
    """The part of a sentence that a cut may keep, and in it the part that it should."""

    first_byte: int
    text: str
    core: tuple[int, int]  # In code points.


class Growth:
    """Ever longer spans of a stretch: through its core, and then to both sides."""

    def __init__(self, stretch: Stretch, unit: str) -> None:
        self._spans = [found.span() for found in re.finditer(unit, stretch.text)]
        self._first, last = (sum(end <= at for _, end in self._spans) for at in stretch.core)
        self._core = last + 1 - self._first

    def __len__(self) -> int:
        return len(self._spans)

    def span(self, units: int) -> tuple[int, int]:
        if not units:
            return 0, 0
        first = self._first - max(units - self._core, 0) // _LEAD_IN
        first = max(min(first, len(self._spans) - units), 0)
        return self._spans[first][0], self._spans[first + units - 1][1]


def stretch_of(batch: Batch, sentence: int, row: int, unit: str, limit: int) -> Stretch:
    """The core is the start of the sentence, or else the part that best matches the row's query."""
    data, start, end = batch.text.data, *(int(each[sentence]) for each in batch.sentences[1:3])
    core = _best_match(batch, sentence, row, limit * _USUAL_BYTES[unit]) or (start, start)
    reach = limit * (4 if unit == "chars" else _MOST_BYTES) + _MOST_BYTES
    first = max(start, core[0] - reach)
    while data[first] & 0xC0 == 0x80:
        first += 1
    text = data[first : min(end, core[1] + reach)].tobytes().decode(errors="ignore")
    low, high = (len(data[first:at].tobytes().decode()) for at in core)
    return Stretch(first, text, (low, high))


def cut_to_fit(stretches: list[Stretch], fits: Fits) -> tuple[Ints, Ints]:
    """The bytes of the longest span of each that fits, in whole words if one word does."""
    spans = [(0, 0)] * len(stretches)
    for unit in (_WORD, _CHARACTER):
        growths = {n: Growth(each, unit) for n, each in enumerate(stretches) if not spans[n][1]}
        fitting, unfit = dict.fromkeys(growths, 0), {n: len(own) + 1 for n, own in growths.items()}
        while tries := {
            n: (low + unfit[n]) // 2 for n, low in fitting.items() if unfit[n] > low + 1
        }:
            texts = [stretches[n].text[slice(*growths[n].span(size))] for n, size in tries.items()]
            for (n, size), is_fitting in zip(tries.items(), fits(texts, [*tries]), strict=True):
                (fitting if is_fitting else unfit)[n] = size
        for n, size in fitting.items():
            spans[n] = growths[n].span(size)
    bounds = [
        [first + len(text[:at].encode()) for at in span]
        for (first, text, _), span in zip(stretches, spans, strict=True)
    ]
    starts, ends = np.array(bounds, np.int64).T
    return starts, ends


def _best_match(batch: Batch, sentence: int, row: int, size: int) -> tuple[int, int] | None:
    """Where the first and the last matching word start, in the best run of about `size` bytes.

    Each term of the query counts once in a run, and for less the more often the sentence has it.
    """
    if not queries.has_queries(batch):
        return None
    (bounds, asked_terms, _), asked, _ = batch.shared(queries.wording).queries
    terms = batch.words.terms[slice(*batch.words.offsets[sentence : sentence + 2])]
    hits = np.flatnonzero(np.isin(terms, asked_terms[slice(*bounds[asked[row] : asked[row] + 2])]))
    span = (int(each[sentence]) for each in batch.sentences[1:3])
    places = word_starts(batch.text.data, character_kinds(), *span)[hits].tolist()
    found = terms[hits].tolist()
    weights = {term: round(1e6 / count**0.5) for term, count in Counter(found).items()}
    held, first, total, best, best_run = Counter[int](), 0, 0, (0, 0), None
    for place, term in zip(places, found, strict=True):
        held[term] += 1
        total += weights[term] * (held[term] == 1)
        while place - places[first] > 0.7 * size or held[found[first]] > 1:
            held[found[first]] -= 1
            total, first = total - weights[found[first]] * (held[found[first]] == 0), first + 1
        if (total, places[first] - place) > best:
            best, best_run = (total, places[first] - place), (places[first], place)
    return best_run
