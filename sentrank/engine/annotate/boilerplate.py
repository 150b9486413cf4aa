"""Sentences that recur, word for word, in many documents that are otherwise different."""

import weakref
from collections.abc import Iterator

import numpy as np

from sentrank.buffers import lengths_of, owners
from sentrank.engine.batch import Batch
from sentrank.jit.compiler import Bools, Ints, Keys
from sentrank.kernels.text import recurring
from sentrank.kernels.text.recurring import Counters

MOST_SENTENCES = 1 << 20  # Counted at once, in 48 MiB.
FEWEST_DOCUMENTS, FEWEST_CONTEXTS = 5, 4
_ONE_DOCUMENT_IN = 10_000  # In a large corpus, fewer than that share a sentence by chance.
_LEAST_OWN_SHARE = 0.25
_SENTENCES_AT_ONCE = 1 << 17

Part = tuple[int, Keys, Ints, Keys]  # The number of documents, and then `Counters`.


class SentenceCounts:
    """How many documents hold each sentence, in bounded memory (Misra and Gries 1982).

    When the table is full, every count loses the median. That forgets the rare sentences, and
    leaves a count too low by at most twice the number of all sentences over `capacity`.
    """

    def __init__(self, capacity: int = MOST_SENTENCES) -> None:
        self.documents, self._capacity = 0, capacity
        self._room = 0  # For new sentences, before the table has to grow or to forget.
        self._refill(_empty(0), min(capacity, 1 << 10))

    def add(self, documents: int, hashes: Keys, counts: Ints, contexts: Keys) -> None:
        self.documents += documents
        new, done = Counters(hashes, counts, contexts), 0
        while True:
            done, self._room = recurring.count_in(self._table, new, done, self._room)
            if done == len(hashes):
                return
            if (size := len(self._table.hashes) // 2) < self._capacity:
                self._refill(self._above(0), min(4 * size, self._capacity))
            else:
                self._refill(
                    self._above(int(np.median(self._table.counts[self._table.counts > 0]))), size
                )

    def parts(self) -> Iterator[Part]:
        hashes, counts, contexts = self._above(0)
        order = np.argsort(hashes)  # In the order of slots, they would crowd another table.
        for first in range(0, max(len(hashes), 1), _SENTENCES_AT_ONCE):
            some = order[first : first + _SENTENCES_AT_ONCE]
            yield self.documents * (first == 0), hashes[some], counts[some], contexts[some]

    def find(self, hashes: Keys) -> tuple[Ints, Ints]:
        """How many documents hold each sentence, and about how many of those are no copies."""
        slots = recurring.slots_of(self._table.hashes, hashes)
        return self._table.counts[slots], np.bitwise_count(self._table.contexts[slots]).astype(
            np.int64
        )

    def _above(self, floor: int) -> Counters:
        hashes, counts, contexts = self._table
        slots = np.flatnonzero(counts > floor)
        return Counters(hashes[slots], counts[slots] - floor, contexts[slots])

    def _refill(self, counters: Counters, size: int) -> None:
        self._table = _empty(2 * size)
        self._room = recurring.count_in(self._table, counters, 0, size)[1]


def sentence_counts(batch: Batch) -> Part:
    """A batch's part of the count. Copies of a text have one context, and so has a group."""
    hashes, is_first = batch.shared(_hashes), batch.shared(_firsts)
    offsets, sums = batch.sentences.offsets, np.zeros(len(hashes) + 1, np.uint64)
    np.cumsum(hashes, out=sums[1:])
    bits = np.uint64(1) << (np.diff(sums[offsets]) >> np.uint64(58))
    contexts = bits.repeat(lengths_of(offsets))[is_first]
    return batch.members.size, hashes[is_first], np.ones(len(contexts), np.int64), contexts


def set_boilerplate_aside(batch: Batch) -> None:
    whole = weakref.ref(batch)  # Its members do not know their groups, and a cycle would keep it.
    batch.set_aside(lambda members: boilerplate(whole() or members))


def boilerplate(batch: Batch) -> Bools:
    """A flag for each sentence."""
    known, hashes = batch.context.recurring, batch.shared(_hashes)
    counts, contexts = known.find(hashes)
    fewest = max(FEWEST_DOCUMENTS, known.documents // _ONE_DOCUMENT_IN)
    flags: Bools = (counts >= fewest) & (contexts >= FEWEST_CONTEXTS)
    if not flags.any():
        return flags
    if batch.members is not batch:
        flags &= counts - _holders_in_group(batch) + 1 >= fewest
    flags[flags] = _own_shares(batch, counts, np.flatnonzero(flags)) >= _LEAST_OWN_SHARE
    return flags


def _own_shares(batch: Batch, counts: Ints, sentences: Ints) -> np.ndarray:
    """How much of each one's document is less than half as common as it is.

    Of a story that was copied, with another line above or below it, that is little.
    """
    offsets, starts, ends, _ = batch.members.sentences
    documents, span = owners(offsets), int(counts.max()) + 1
    keys = documents * span + counts
    order = np.argsort(keys)
    before = np.concatenate([[0], np.cumsum((ends - starts)[order])])
    own = documents[sentences]
    rarer = keys[order].searchsorted(own * span + (counts[sentences] + 1) // 2)
    first, last = before[offsets[own]], before[offsets[own + 1]]
    shares: np.ndarray = (before[rarer] - first) / np.maximum(last - first, 1)
    return shares


def _holders_in_group(batch: Batch) -> Ints:
    """How many documents of its own group hold each sentence."""
    keys = batch.shared(_hashes) + 2 * owners(batch.sentences.offsets).astype(np.uint64)
    kinds = np.unique(keys, return_inverse=True)[1]
    return np.bincount(kinds[batch.shared(_firsts)])[kinds]


def _hashes(batch: Batch) -> Keys:
    _, starts, ends, _ = batch.sentences
    packed = np.zeros(int((ends - starts).max(initial=0)) // 8 + 1, np.uint64)
    return recurring.span_hashes(batch.text.data, starts, ends, packed)


def _firsts(batch: Batch) -> Bools:
    hashes = batch.shared(_hashes)
    seen = np.zeros(2 << len(hashes).bit_length(), np.uint64)
    return recurring.first_in_document(hashes, batch.members.sentences.offsets, seen)


def _empty(slots: int) -> Counters:
    return Counters(
        np.zeros(slots, np.uint64), np.zeros(slots, np.int64), np.zeros(slots, np.uint64)
    )
