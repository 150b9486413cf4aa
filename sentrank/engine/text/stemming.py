"""Folding and stemming. Python sees each distinct word once, in bulk."""

import time
from functools import lru_cache
from typing import Any

import numpy as np

from sentrank.buffers import encode, enlarged, gather, taken
from sentrank.engine.text.languages import new_stemmer, stop_words
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import fold
from sentrank.jit.compiler import Bools
from sentrank.kernels.arrays import Strings
from sentrank.threads import lazy

STEMMED_AT_ONCE = 1024
LONGEST_WORD = 512  # Bytes. Normalising and stemming anything longer can take quadratic time.


class Glossary:
    """The words of one language and their terms. A stop word's term is the empty string."""

    def __init__(self, code: str, stopwords: tuple[str, ...] | None, stem: bool) -> None:
        self._turkish = code == "tr"
        self._stopwords = _folded(stop_words(code) if stopwords is None else stopwords, code)
        self._stemmer: Any = new_stemmer(code) if stem else None
        self._words, self._terms = StringTable(), StringTable()
        self._term_numbers = np.zeros(1, np.uint32)

    @property
    def weight(self) -> int:
        return self._words.weight

    def terms(self, words: Strings) -> Strings:
        """The term of each word. Only those that are new to it are folded and stemmed."""
        is_han = _is_han_pair(words) if self._stemmer is None else None
        if is_han is None or not is_han.any():
            return self._looked_up(words)
        # Folding leaves these as they are, and Chinese has millions, so they go round the tables.
        others = self._looked_up(taken(words, np.flatnonzero(~is_han)))
        starts, ends = words.offsets[:-1].copy(), words.offsets[1:].copy()
        np.copyto(ends, starts, where=self._stop_table.find(words) != 0)
        bounds = others.offsets + len(words.data)
        starts[~is_han], ends[~is_han] = bounds[:-1], bounds[1:]
        return gather(np.concatenate([words.data, others.data]), starts, ends)

    @lazy
    def _stop_table(self) -> StringTable:
        table = StringTable(8 * len(self._stopwords))  # Most other words meet a free slot at once.
        table.add(encode(self._stopwords))
        return table

    def _looked_up(self, words: Strings) -> Strings:
        known = self._words.size
        if not self._turkish:  # There "I" is not the capital of "i".
            capitals = words.data - np.uint8(ord("A")) < 26
            words = Strings(words.data | capitals.view(np.uint8) * np.uint8(0x20), words.offsets)
        numbers = self._words.add(words)
        if self._words.size > known:
            if len(self._term_numbers) < self._words.size:
                self._term_numbers = enlarged(self._term_numbers, 2 * self._words.size)
            lines = "\n".join(self.worked_out(self._words.lines_since(known)))
            self._term_numbers[known : self._words.size] = self._terms.add_lines(lines)
        return taken(self._terms.strings, self._term_numbers[numbers])

    def worked_out(self, lines: str) -> list[str]:
        """The term of the word on each line, with no look at the tables."""
        spellings = lines.split("\n")
        if max(map(len, spellings)) <= LONGEST_WORD // 4:
            words = stemmed = fold(lines, self._turkish).split("\n")
        else:
            words, stemmed = self._sparing_long_words(spellings)
        terms = words if self._stemmer is None else self._stems(words, stemmed)
        if self._stopwords.isdisjoint(words):
            return terms
        return ["" if w in self._stopwords else t for w, t in zip(words, terms, strict=True)]

    def _sparing_long_words(self, spellings: list[str]) -> tuple[list[str], list[str]]:
        """The folded words, and the same with an empty string for each that is too long."""
        short = [word if len(word.encode()) <= LONGEST_WORD else "" for word in spellings]
        short = fold("\n".join(short), self._turkish).split("\n")
        return [word or long.casefold() for word, long in zip(short, spellings, strict=True)], short

    def _stems(self, words: list[str], stemmed: list[str]) -> list[str]:
        """A word stands for itself if nothing is left of it."""
        stems: list[str] = []
        for first in range(0, len(words), STEMMED_AT_ONCE):
            if stems:
                time.sleep(0)  # The stemmer keeps the GIL, which other threads need now and then.
            stems += self._stemmer.stemWords(stemmed[first : first + STEMMED_AT_ONCE])
        return stems if all(stems) else [s or word for s, word in zip(stems, words, strict=True)]


def _is_han_pair(words: Strings) -> Bools:
    """Which words are two characters from U+4000 to U+9FFF."""
    starts, leads = words.offsets[:-1], words.data - np.uint8(0xE4) < 6
    return (np.diff(words.offsets) == 6) & leads[starts] & leads.take(starts + 3, mode="clip")


@lru_cache(maxsize=64)
def _folded(words: tuple[str, ...], code: str) -> frozenset[str]:
    return frozenset(fold(word.strip(), code == "tr") for word in words)
