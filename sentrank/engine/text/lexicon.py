"""From spans of text to term numbers."""

import threading
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from sentrank.buffers import owners, scratch, taken
from sentrank.engine.text.languages import Languages
from sentrank.engine.text.stemming import Glossary
from sentrank.engine.text.string_table import StringTable, enlarged
from sentrank.engine.text.unicode import character_kinds
from sentrank.kernels.arrays import Strings, Words
from sentrank.kernels.compiler import Bytes, Ids, Ints
from sentrank.kernels.text.interning import number_densely, renumber
from sentrank.kernels.text.words import SLACK, find_words

MOST_SPELLINGS = 1 << 18  # For each thread. Past them its memo starts afresh.


class Scan(NamedTuple):
    """Words, whose terms are numbered in order of first appearance."""

    words: Words
    vocabulary: Callable[[], Strings]  # Copies the terms out; most methods never look at them.


def word_bounds(data: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ids]:
    """Offsets that group words by span, and the words' starts and ends, which alternate."""
    bounds = scratch(int((ends - starts).sum()) + len(starts) + SLACK, np.uint32)
    offsets = find_words(data, character_kinds(), starts, ends, bounds)
    return offsets, bounds[: 2 * offsets[-1]]


def expected_words(count: int) -> int:
    """About how many distinct words a text of `count` words has, by Heaps's law."""
    return min(count, int(45 * count**0.5))


class Lexicon:
    """Knows the term of every word seen so far in a run. Threads may share one.

    A thread looks words up in a memo that it has to itself, and takes the lock of the shared
    glossaries only for the spellings that are new to that memo.
    """

    def __init__(self, stopwords: tuple[str, ...] | None, stem: bool) -> None:
        self._stopwords, self._stem = stopwords, stem
        self._glossaries: dict[str, Glossary] = {}
        self._lock = threading.Lock()
        self._idle_memos: list[_Memo] = []

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Lexicon, (self._stopwords, self._stem)

    def analyse(self, data: Bytes, starts: Ints, ends: Ints, languages: Languages) -> Scan:
        """The words of spans, each of which has a language."""
        offsets, bounds = word_bounds(data, starts, ends)
        try:
            memo = self._idle_memos.pop()
        except IndexError:
            memo = _Memo(len(bounds) // 2)
        if len(languages.codes) == 1:
            numbers, terms = memo.spell(self._terms, languages.codes[0], data, bounds)
        else:
            numbers, word_languages = (
                np.empty(offsets[-1], np.uint32),
                languages.indices[owners(offsets)],
            )
            for index, code in enumerate(languages.codes):
                members = np.flatnonzero(word_languages == index)
                own, terms = memo.spell(
                    self._terms, code, data, bounds.reshape(-1, 2)[members].ravel()
                )
                numbers[members] = terms[own]
            terms = np.arange(memo.terms.size, dtype=np.uint32)
        used = number_densely(numbers, terms, memo.terms.size)
        vocabulary = partial(taken, memo.terms.strings, used)
        if not memo.is_full:
            self._idle_memos.append(memo)
        return Scan(Words(offsets, numbers, len(used)), vocabulary)

    def words(
        self, data: Bytes, starts: Ints, ends: Ints, languages: Languages, vocabulary: StringTable
    ) -> Words:
        """The words of spans, with their terms numbered in a `vocabulary` that calls share."""
        words, terms = self.analyse(data, starts, ends, languages)
        renumber(words.terms, vocabulary.add(terms()))
        return words._replace(vocabulary_size=vocabulary.size)

    def _terms(self, code: str, spellings: Strings) -> Strings:
        with self._lock:
            if code not in self._glossaries or self._glossaries[code].is_full:
                self._glossaries[code] = Glossary(code, self._stopwords, self._stem)
            return self._glossaries[code].terms(spellings)


class _Memo:
    """Spellings as they stand in the text, by language, with the numbers of their terms."""

    def __init__(self, words: int) -> None:
        self.terms = StringTable(expected_words(words))
        self._languages: dict[str, tuple[StringTable, Ids]] = {}

    @property
    def is_full(self) -> bool:
        tables = [spellings for spellings, _ in self._languages.values()]
        return any(table.exceeds(MOST_SPELLINGS // len(tables)) for table in tables)

    def spell(
        self, look_up: Callable[[str, Strings], Strings], code: str, data: Bytes, bounds: Ids
    ) -> tuple[Ids, Ids]:
        """The number of each word's spelling, and the number of each spelling's term."""
        spellings, terms = self._languages.get(code) or (
            StringTable(expected_words(len(bounds) // 2)),
            np.zeros(1, np.uint32),
        )
        known = spellings.size
        numbers = spellings.add_spans(data, bounds)
        if spellings.size > known:
            if len(terms) < spellings.size:
                terms = enlarged(terms, 2 * spellings.size)
            terms[known : spellings.size] = self.terms.add(look_up(code, spellings.since(known)))
        self._languages[code] = spellings, terms
        return numbers, terms[: spellings.size]
