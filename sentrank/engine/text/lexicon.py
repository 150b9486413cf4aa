"""From spans of text to term numbers, through tables that last from one call to the next."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sentrank.buffers import encode, gather, scratch, taken
from sentrank.engine.text.languages import NAMES, NO_LANGUAGE, Languages
from sentrank.engine.text.stemming import Glossary
from sentrank.engine.text.string_table import StringTable, enlarged
from sentrank.engine.text.unicode import character_kinds
from sentrank.kernels.arrays import Strings, Words
from sentrank.kernels.compiler import Bytes, Ids, Ints
from sentrank.kernels.simd import KEY_LANES
from sentrank.kernels.text.interning import renumber
from sentrank.kernels.text.spellings import (
    Found,
    Spans,
    Table,
    move_spellings,
    number_terms,
    number_words,
)
from sentrank.threads import available_cores

# Past these limits a table starts afresh, so memory grows neither with a corpus nor with time.
MOST_SPELLINGS = 1 << 18  # In each thread's memo.
MOST_WORDS = 1 << 19  # In the glossaries of all languages together.
MOST_LEXICONS = 4  # Each is for one list of stop words, with or without stemming.

_FEW_WORDS = 256  # So few are stemmed again sooner than they are looked up in a glossary.
_MOST_IDLE_MEMOS = max(available_cores(), 4)
_CODES = (NO_LANGUAGE, *NAMES)
_SALT = np.frombuffer(os.urandom(4 * KEY_LANES), np.uint32)
_Glossaries = Callable[[str], AbstractContextManager[Glossary]]


class Scan(NamedTuple):
    """Words, whose terms are numbered in order of first appearance."""

    words: Words
    used: Ids  # For each of those numbers, the term's own in `terms`.
    terms: Strings  # They are not copied out, as most methods never look at them.

    @property
    def vocabulary(self) -> Strings:
        return taken(self.terms, self.used)


def expected_words(count: int) -> int:
    """About how many distinct words a text of `count` words has, by Heaps's law."""
    return min(count, int(45 * count**0.5))


class Lexicon:
    """Knows the terms of the words that it has met. Threads may share one.

    A thread looks words up in a memo that it has to itself, and takes the lock of the shared
    glossaries only for the spellings that are new to that memo. What the tables hold never shows
    in a result, because each scan numbers its terms anew.
    """

    def __init__(self, stopwords: tuple[str, ...] | None, stem: bool) -> None:
        self._stopwords, self._stem = stopwords, stem
        self._start_afresh()

    def __reduce__(self) -> tuple[object, ...]:
        return shared_lexicon, (self._stopwords, self._stem)

    def analyse(self, data: Bytes, starts: Ints, ends: Ints, languages: Languages) -> Scan:
        """The words of spans, each of which has a language."""
        if self._process != os.getpid():  # Another thread may have been at work during the fork.
            self._start_afresh()
        try:
            memo = self._idle_memos.pop()
        except IndexError:
            memo = _Memo()
        numbers = _language_numbers(languages.codes)[languages.indices]
        scan = memo.scan(Spans(data, character_kinds(), starts, ends, numbers), self._glossary)
        if not memo.is_full and len(self._idle_memos) < _MOST_IDLE_MEMOS:
            self._idle_memos.append(memo)
        return scan

    def words(
        self, data: Bytes, starts: Ints, ends: Ints, languages: Languages, vocabulary: StringTable
    ) -> Words:
        """The words of spans, with their terms numbered in a `vocabulary` that calls share."""
        scan = self.analyse(data, starts, ends, languages)
        renumber(scan.words.terms, vocabulary.add(scan.vocabulary))
        return scan.words._replace(vocabulary_size=vocabulary.size)

    def _start_afresh(self) -> None:
        self._glossaries: dict[str, Glossary] = {}
        self._lock = threading.Lock()
        self._idle_memos: list[_Memo] = []
        self._process = os.getpid()

    @contextmanager
    def _glossary(self, code: str) -> Iterator[Glossary]:
        with self._lock:
            # It is taken out while it changes, so that an interruption leaves none half updated.
            found = self._glossaries.pop(code, None) or Glossary(code, self._stopwords, self._stem)
            yield found
            self._glossaries[code] = found
            if sum(each.weight for each in self._glossaries.values()) > MOST_WORDS:
                self._glossaries.clear()


@lru_cache(MOST_LEXICONS)
def shared_lexicon(stopwords: tuple[str, ...] | None, stem: bool) -> Lexicon:
    return Lexicon(stopwords, stem)


class _Memo:
    """Spellings as they stand in the text, with the numbers of their terms."""

    def __init__(self) -> None:
        self._table, self._size = _empty_table(1 << 13), 1
        self._terms = StringTable()
        self._term_of = np.zeros(1, np.uint32)  # For each spelling.
        self._places = np.zeros(2, np.uint32)
        self._fresh = np.empty(3 << 12, np.uint32)

    @property
    def is_full(self) -> bool:
        return max(self._size, self._terms.weight) > MOST_SPELLINGS

    def scan(self, spans: Spans, glossary_of: _Glossaries) -> Scan:
        count, done = len(spans.starts), 0
        offsets = np.zeros(count + 1, np.int64)
        numbers = scratch((int((spans.ends - spans.starts).sum()) + count) // 2, np.uint32)
        while done < count:
            found = Found(offsets, numbers, self._fresh)
            done, added = number_words(self._table, self._size, spans, done, found)
            if added:
                self._learn(spans.data, self._fresh[: 3 * added], glossary_of)
            if done < count:
                self._grow()
        numbers = numbers[: offsets[-1]]
        used = number_terms(numbers, self._term_of, self._places)
        return Scan(Words(offsets, numbers, len(used)), used, self._terms.strings)

    def _learn(self, data: Bytes, fresh: Ids, glossary_of: _Glossaries) -> None:
        first, self._size = self._size, self._size + len(fresh) // 3
        if len(self._term_of) < self._size:
            self._term_of = enlarged(self._term_of, 2 * self._size)
            self._places = np.zeros(4 * self._size, np.uint32)
        numbers, rows = self._term_of[first : self._size], fresh.reshape(-1, 3)
        if len(rows) <= _FEW_WORDS and len(languages := set(fresh[2::3].tolist())) == 1:
            text = data.data
            lines = b"\n".join([text[start:end] for start, end, _ in rows.tolist()]).decode()
            with glossary_of(_CODES[languages.pop()]) as glossary:
                numbers[:] = self._terms.add(encode(glossary.worked_out(lines)))
            return
        for language in np.flatnonzero(np.bincount(rows[:, 2])).tolist():
            own = rows[:, 2] == language
            words = gather(data, rows[own, 0].astype(np.int64), rows[own, 1].astype(np.int64))
            with glossary_of(_CODES[language]) as glossary:
                terms = glossary.terms(words)
            numbers[own] = self._terms.add(terms)

    def _grow(self) -> None:
        old = self._table.slots
        self._table = _empty_table(2 * len(old) // KEY_LANES)
        move_spellings(old, self._table)
        self._fresh = np.empty(3 * len(self._table.slots) // (2 * KEY_LANES), np.uint32)


@lru_cache(256)
def _language_numbers(codes: tuple[str, ...]) -> Ints:
    return np.array([_CODES.index(code) for code in codes])


def _empty_table(slots: int) -> Table:
    """No slot lies across two cache lines."""
    lanes = np.zeros((slots + 1) * KEY_LANES, np.uint32)
    skipped = -lanes.ctypes.data // lanes.itemsize % KEY_LANES
    return Table(lanes[skipped:][: slots * KEY_LANES], _SALT)
