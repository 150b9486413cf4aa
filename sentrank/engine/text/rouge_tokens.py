"""Summaries and references as spans of bytes, and their words as numbers."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from sentrank.buffers import decoded, encode, gather, offsets_of, scratch
from sentrank.engine.text.stemming import LONGEST_WORD
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import character_kinds, fold
from sentrank.jit.compiler import Bytes, Ids, Ints
from sentrank.kernels.arrays import Strings
from sentrank.kernels.characters import APOSTROPHE, LINE_FEED, OTHER
from sentrank.kernels.evaluation.rouge import Texts, find_tokens
from sentrank.kernels.text.interning import renumber
from sentrank.kernels.text.words import SLACK


class Passages(NamedTuple):
    """Texts that are made of spans of `data`: their lines, or their sentences."""

    data: Bytes
    offsets: Ints  # Groups spans by text.
    starts: Ints
    ends: Ints


def lines_of(texts: Strings) -> Passages:
    """Split at line feeds alone, as rouge-score does."""
    breaks = np.flatnonzero(texts.data == LINE_FEED)
    before = np.searchsorted(breaks, texts.offsets)
    starts = np.insert(breaks + 1, before[:-1], texts.offsets[:-1])
    ends = np.insert(breaks, before[1:], texts.offsets[1:])
    return Passages(texts.data, offsets_of(np.diff(before) + 1), starts, ends)


class Tokenizer:
    """Numbers ROUGE's tokens from 1, alike in all the passages that it is given."""

    def __init__(self, stem: bool = False, room: int = 256) -> None:
        self._stem = stem
        self._spellings, self._tokens = StringTable(room), StringTable(room)
        self._numbers: Ids = np.zeros(1, np.uint32)  # The token of each spelling.

    @property
    def vocabulary_size(self) -> int:
        return self._tokens.size

    def __call__(self, passages: Passages) -> Texts:
        data, offsets, starts, ends = passages
        bounds = scratch(int((ends - starts).sum()) + len(starts) + SLACK, np.uint32)
        lines = find_tokens(data, _kinds(), starts, ends, bounds)
        tokens = self._spellings.add_spans(data, bounds[: 2 * lines[-1]])
        if self._spellings.size > len(self._numbers):
            self._learn(len(self._numbers))
        renumber(tokens, self._numbers)
        return Texts(offsets, lines, tokens)

    def _learn(self, first: int) -> None:
        folded, _, starts, ends = lines_of(encode([fold(self._spellings.lines_since(first))]))
        tokens = gather(folded, starts, ends)
        if self._stem:
            tokens = encode(map(porter_stem, decoded(tokens)))
        self._numbers = np.concatenate([self._numbers, self._tokens.add(tokens)])


def porter_stem(word: str) -> str:
    """As rouge-score applies it: to ASCII words of more than three letters."""
    return _stem(word) if 3 < len(word) <= LONGEST_WORD and word.isascii() else word


@lru_cache(1 << 17)
def _stem(word: str) -> str:
    return str(_porter().stem(word))


@cache
def _porter() -> Any:
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer()


@cache
def _kinds() -> Bytes:
    """The kinds of character, where an apostrophe parts tokens."""
    return np.where(character_kinds() == APOSTROPHE, np.uint8(OTHER), character_kinds())
