"""Scores that are sums over a phrase's words, and choosing the best phrases that differ."""

import numpy as np

from sentrank.jit.compiler import Floats, Ids, Ints, inline, kernel, signed
from sentrank.kernels.arrays import STOP
from sentrank.kernels.heaps import Heap, drop_top, make_heap
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.phrases.candidates import Phrases, words_of

MOST_NESTED = 2  # Chosen phrases that one may hold, or be held by.


@kernel()
def word_sums(phrases: Phrases, values: Floats) -> Floats:
    """For each phrase, the sum of the `values` of its first occurrence's words."""
    sums = np.zeros(len(phrases.counts))
    for phrase in range(1, len(sums)):
        first, last = words_of(phrases, phrase)
        for word in range(first, last + 1):
            sums[phrase] += values[word]
    return sums


@kernel()
def choose_phrases(phrases: Phrases, terms: Ids, scores: Floats, top: int) -> tuple[Ints, Ints]:
    """Offsets by row, and the numbers of its best phrases. None is broken or scores -inf."""
    rows, longest = len(phrases.offsets) - 1, longest_group(phrases.offsets)
    offsets, chosen = np.zeros(rows + 1, np.int64), np.empty(min(rows * top, len(scores)), np.int64)
    heap, count = Heap(np.empty(longest), np.empty(longest, np.int64)), 0
    for row in range(rows):
        size = 0
        for phrase in range(phrases.offsets[row], phrases.offsets[row + 1]):
            heap.values[size], heap.items[size] = scores[phrase], phrase
            size += (scores[phrase] > -np.inf) & (not phrases.broken[phrase])
        make_heap(heap, size)
        while size and count - offsets[row] < top:
            if not is_near_repeat(phrases, terms, heap.items[0], chosen[offsets[row] : count]):
                chosen[count] = heap.items[0]
                count += 1
            size = drop_top(heap, size)
        offsets[row + 1] = count
    return offsets, chosen[:count]


@inline
def is_near_repeat(phrases: Phrases, terms: Ids, phrase: int, chosen: Ints) -> bool:
    """A phrase may share words with a chosen one only if it has a life of its own in the text."""
    nested, counts = 0, phrases.counts
    for other in chosen:
        shared, size = shared_terms(phrases, terms, phrase, other)
        if shared == 0:
            continue
        theirs, other_size = shared_terms(phrases, terms, other, phrase)
        if shared == size or theirs == other_size:
            inner, outer = (phrase, other) if shared == size else (other, phrase)
            nested += 1
            is_mostly_within = counts[inner] < 2 * counts[outer]
            if (shared, theirs) == (size, other_size) or is_mostly_within or nested > MOST_NESTED:
                return True
        if (shared > 1 and counts[phrase] == 1) or overlaps(phrases, phrase, other):
            return True
    return False


@inline
def shared_terms(phrases: Phrases, terms: Ids, one: int, other: int) -> tuple[int, int]:
    """How many of one's terms the other has, and how many it has itself."""
    (first, last), (other_first, other_last) = words_of(phrases, one), words_of(phrases, other)
    shared = size = 0
    for term in terms[first : last + 1]:
        is_held = False
        for theirs in terms[other_first : other_last + 1]:
            is_held |= theirs == term
        shared, size = shared + (is_held & (term != STOP)), size + (term != STOP)
    return shared, size


@inline
def overlaps(phrases: Phrases, one: int, other: int) -> bool:
    """Whether both are cut from the same words of the text."""
    (first, last), (other_first, other_last) = words_of(phrases, one), words_of(phrases, other)
    is_as_frequent = phrases.counts[one] == phrases.counts[other]
    return is_as_frequent and first <= other_last and other_first <= last


@kernel()
def occurrences(phrases: Phrases, chosen: Ints) -> Ints:
    """The indexes in `numbers` of all occurrences of the chosen phrases."""
    wanted, total = np.zeros(len(phrases.counts), np.bool_), 0
    for phrase in chosen:
        wanted[phrase], total = True, total + signed(phrases.counts[phrase])
    found, filled = np.empty(total + 1, np.int64), 0
    for index in range(len(phrases.numbers)):
        found[filled] = index
        filled += wanted[phrases.numbers[index]]
    return found[:total]
