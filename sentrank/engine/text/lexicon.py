"""From spans of text to term numbers, through tables that last from one call to the next."""

import os
import re
import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sentrank.buffers import decoded, encode, enlarged, gather, scratch, taken
from sentrank.engine.text.languages import NAMES, NO_LANGUAGE, Languages, word_lists
from sentrank.engine.text.stemming import Glossary
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import character_kinds, fold
from sentrank.jit.compiler import Bytes, Ids, Ints
from sentrank.jit.simd import KEY_LANES
from sentrank.kernels.arrays import STOP, Strings, Words
from sentrank.kernels.text import short_words
from sentrank.kernels.text.capitals import UNSETTLED, settle_capitals
from sentrank.kernels.text.interning import renumber
from sentrank.kernels.text.spellings import (
    Found,
    Spans,
    Table,
    fill_in_terms,
    move_spellings,
    number_by_appearance,
    number_words,
)
from sentrank.threads import available_cores

# Past these limits a table starts afresh, so memory grows neither with a corpus nor with time.
MOST_SPELLINGS = 1 << 18  # In each thread's memo.
MOST_WORDS = 1 << 19  # In the glossaries of all languages together.
MOST_LEXICONS = 4  # Each is for one list of stop words, with or without stemming.

_FEW_WORDS = 256  # So few are stemmed again sooner than they are looked up in a glossary.
_MOST_IDLE_MEMOS = max(available_cores(), 4)
_MOST_KEYS = 8
_BYTES_PER_WORD = 6
_SURE_ROOM = 1 << 16  # Words. A longer text first gets room for one in five bytes, and not in two.
_WORDS_PER_TERM = 4  # With fewer, tables with an entry for each known term would cost too much.
_CODES = (NO_LANGUAGE, *NAMES)
_ENGLISH = _CODES.index("en")
_LONGEST_ACRONYM = 5
_HYPHENATION = re.compile(r"-\s+")
_SALT = np.frombuffer(os.urandom(4 * KEY_LANES), np.uint32)
_Consult = Callable[[str, Callable[[Glossary, Any], Any], Any], Any]
Values = TypeVar("Values", bound=np.ndarray)


class Scan(NamedTuple):
    """Words, and the terms that their numbers stand for."""

    words: Words
    used: Ints  # For each of those numbers, the term's own in `terms`.
    terms: Strings  # They are not copied out, as most methods never look at them.
    is_renumbered: bool  # If not, `used` is 0, 1, 2 and so on.
    known: dict[Hashable, Any]  # The values of `by_term`, and how many `terms` they cover.

    @property
    def vocabulary(self) -> Strings:
        return taken(self.terms, self.used)

    def by_term(self, function: Callable[[Strings], Values], key: Hashable) -> Values:
        """A value for each term of the vocabulary. Under one key, none is worked out twice."""
        data, offsets = self.terms
        values, done = self.known.get(key, (None, 0))
        if values is None or done < len(offsets) - 1:
            if len(offsets) - done > _WORDS_PER_TERM * len(self.used):  # Too many for this text.
                return function(self.vocabulary)
            new, size = function(Strings(data, offsets[done:])), len(offsets) - 1
            if values is None or len(values) < size:
                values = enlarged(new[:0] if values is None else values, 2 * size)
            values[done:size] = new  # Another thread can only write the same.
            if len(self.known) >= _MOST_KEYS and not done:
                self.known.clear()
            self.known[key] = values, size
        own: Values = values[self.used] if self.is_renumbered else values[: len(self.used)]
        return own


def expected_words(count: int) -> int:
    """About how many distinct words a text of `count` words has, by Heaps's law."""
    return min(count, int(45 * count**0.5))


class Lexicon:
    """Knows the terms of the words that it has met. Threads may share one.

    A thread looks words up in a memo that it has to itself, and takes the lock of the shared
    glossaries only for the spellings that are new to that memo. What the tables hold never shows
    in a result.
    """

    _process: int
    _novelty: float  # Spellings a byte, if one batch filled a memo, as Chinese does.

    def __init__(self, stopwords: tuple[str, ...] | None, stem: bool) -> None:
        self._stopwords, self._stem = stopwords, stem
        self._start_afresh()

    def __reduce__(self) -> tuple[object, ...]:
        return shared_lexicon, (self._stopwords, self._stem)

    def analyse(
        self, data: Bytes, starts: Ints, ends: Ints, languages: Languages, in_order: bool = True
    ) -> Scan:
        """The words of spans, each of which has a language.

        Terms are numbered by first appearance if `in_order`. Otherwise their numbers only tell them
        apart, and the vocabulary may hold other terms too, which saves a pass.
        """
        if self._process != os.getpid():  # Another thread may have been at work during the fork.
            self._start_afresh()
        try:
            memo = self._idle_memos.pop()
        except IndexError:
            room = min(expected_words(len(data) // _BYTES_PER_WORD), MOST_SPELLINGS)
            room = max(room, int(self._novelty * len(data)))
            memo = _Memo(room, keeps_acronyms=self._stopwords is None)
        numbers = _language_numbers(languages.codes)[languages.indices]
        is_new = not memo.spellings
        scan = memo.scan(
            Spans(data, character_kinds(), starts, ends, numbers), self._consult, in_order
        )
        if is_new and memo.is_full:
            self._novelty = memo.spellings / len(data)
        elif is_new and memo.spellings < self._novelty * len(data):  # Not just a shorter batch.
            self._novelty = 0.0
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
        self._novelty = 0.0
        self._process = os.getpid()

    def _consult(self, code: str, method: Callable[[Glossary, Any], Any], words: Any) -> Any:
        """Call a method of a language's glossary."""
        with self._lock:
            # It is taken out while it changes, so that an interruption leaves none half updated.
            found = self._glossaries.pop(code, None) or Glossary(code, self._stopwords, self._stem)
            terms = method(found, words)
            self._glossaries[code] = found
            if sum(each.weight for each in self._glossaries.values()) > MOST_WORDS:
                self._glossaries.clear()
            return terms


@lru_cache(MOST_LEXICONS)
def shared_lexicon(stopwords: tuple[str, ...] | None, stem: bool) -> Lexicon:
    return Lexicon(stopwords, stem)


class _Memo:
    """Spellings as they stand in the text, with the numbers of their terms."""

    def __init__(self, room: int, keeps_acronyms: bool) -> None:
        self._keeps_acronyms, self._has_acronyms = keeps_acronyms, False
        self._short = np.zeros(short_words.ENTRIES, np.uint64)
        self._make_table(max(2 << room.bit_length(), 1 << 13))
        self.spellings, self._terms = 0, StringTable(room)
        self._is_dense = False  # Whether a text had more words than first guessed, as Chinese has.
        self._places = np.zeros(0, np.uint32)
        self._known: dict[Hashable, Any] = {}

    @property
    def is_full(self) -> bool:
        return max(self.spellings, self._terms.weight) > MOST_SPELLINGS

    def scan(self, spans: Spans, consult: _Consult, in_order: bool) -> Scan:
        count, done, earlier = len(spans.starts), 0, self._terms.size
        offsets = np.zeros(count + 1, np.int64)
        most = (len(spans.data) + count) // 2  # Measuring spans would cost a short text too much.
        most = most if most < _SURE_ROOM else _most_words(spans)
        numbers = scratch(most if most < _SURE_ROOM or self._is_dense else most * 2 // 5, np.uint32)
        while done < count:
            found, first = Found(offsets, numbers, self._fresh), offsets[done]
            done, added = number_words(self._table, self.spellings, spans, done, found)
            if added:
                fresh, self.spellings = self._fresh[: 4 * added], self.spellings + added
                terms = self._terms_of(spans.data, fresh.reshape(-1, 4), consult)
                if self._keeps_acronyms:
                    self._mark_acronyms(spans.data, fresh.reshape(-1, 4), terms)
                fill_in_terms(self._table.slots, numbers[first : offsets[done]], fresh, terms)
            if done < count and self.spellings < len(self._table.slots) // (2 * KEY_LANES):
                numbers = enlarged(numbers[: offsets[done]], _most_words(spans))
                self._is_dense = True
            elif done < count:
                old = self._table.slots
                self._make_table(2 * len(old) // KEY_LANES)
                move_spellings(old, self._table)
        numbers, known = numbers[: offsets[-1]], self._terms.size
        if self._has_acronyms:
            settle_capitals(spans, offsets, _ENGLISH, numbers)
        if is_renumbered := in_order or len(numbers) < _WORDS_PER_TERM * earlier:
            if len(self._places) < known:
                self._places = np.zeros(2 * known, np.uint32)
            used = number_by_appearance(numbers, self._places)
        else:
            used = np.arange(known)
        words = Words(offsets, numbers, len(used))
        return Scan(words, used, self._terms.strings, is_renumbered, self._known)

    def _terms_of(self, data: Bytes, rows: Ids, consult: _Consult) -> Ids:
        """The term of each word whose start, end and language open a row."""
        few = rows.tolist() if len(rows) <= _FEW_WORDS else []
        if len({row[2] for row in few}) == 1:
            text = data.data
            spelt = b"\0".join([text[row[0] : row[1]] for row in few]).decode()
            lines = (_HYPHENATION.sub("", spelt) if "-" in spelt else spelt).replace("\0", "\n")
            return self._terms.add_few(consult(_CODES[few[0][2]], Glossary.worked_out, lines))
        numbers = np.empty(len(rows), np.uint32)
        for language in np.flatnonzero(np.bincount(rows[:, 2])).tolist():
            own = rows[:, 2] == language
            words = gather(data, *(rows[:, side][own].astype(np.int64) for side in (0, 1)))
            if (words.data == ord("-")).any():
                words = _unbroken(words)
            numbers[own] = self._terms.add(consult(_CODES[language], Glossary.terms, words))
        return numbers

    def _mark_acronyms(self, data: Bytes, rows: Ids, terms: Ids) -> None:
        """Give each stop word in capitals a term, which its place in a text confirms or undoes."""
        stressed = word_lists("stop_words")["stressed"].split()
        stopped = np.flatnonzero(terms == STOP)
        for index, (start, end, language, _) in zip(stopped, rows[stopped].tolist(), strict=True):
            word = str(data.data[start:end], "utf-8")
            is_acronym = len(word) <= _LONGEST_ACRONYM and word.isupper() and word.isalpha()
            if is_acronym and not (language == _ENGLISH and word.lower() in stressed):
                terms[index] = self._terms.add_few([fold(word)])[0] + UNSETTLED
                self._has_acronyms = True

    def _make_table(self, slots: int) -> None:
        """No slot lies across two cache lines."""
        lanes = np.zeros((slots + 1) * KEY_LANES, np.uint32)
        skipped = -lanes.ctypes.data // lanes.itemsize % KEY_LANES
        self._table = Table(lanes[skipped:][: slots * KEY_LANES], _SALT, self._short)
        self._fresh = np.empty(4 * slots // 2, np.uint32)


def _most_words(spans: Spans) -> int:
    return (int(np.add.reduce(spans.ends - spans.starts)) + len(spans.starts)) // 2


def _unbroken(words: Strings) -> Strings:
    """A word has a hyphen only where the end of a line broke it."""
    holders = words.offsets.searchsorted(np.flatnonzero(words.data == ord("-")), "right") - 1
    broken = np.flatnonzero(np.bincount(holders))  # `np.unique` would import numpy.ma.
    whole = encode(_HYPHENATION.sub("", word) for word in decoded(taken(words, broken)))
    starts, ends, bounds = (
        words.offsets[:-1].copy(),
        words.offsets[1:].copy(),
        whole.offsets + len(words.data),
    )
    starts[broken], ends[broken] = bounds[:-1], bounds[1:]
    return gather(np.append(words.data, whole.data), starts, ends)


@lru_cache(256)
def _language_numbers(codes: tuple[str, ...]) -> Ints:
    return np.array([_CODES.index(code) for code in codes])
