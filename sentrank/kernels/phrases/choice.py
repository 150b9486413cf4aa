"""Scores that are sums over a phrase's words, and choosing the best phrases that differ."""

import numpy as np

from sentrank.jit.compiler import Floats, Ids, Ints, Keys, inline, kernel, signed
from sentrank.kernels.arrays import STOP
from sentrank.kernels.heaps import Heap, make_heap, sink
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.phrases.candidates import LONGEST, Phrases, words_of

MOST_NESTED = 2  # Chosen phrases that one may hold, or be held by.
RUN = 16  # Phrases that share a place in the heap, as few of them are ever taken from it.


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
    left, signatures = np.empty(longest + RUN), np.empty(top, np.uint64)
    for row in range(rows):
        lowest, size = phrases.offsets[row], phrases.offsets[row + 1] - phrases.offsets[row]
        for at in range(size):
            left[at] = -np.inf if phrases.broken[lowest + at] else scores[lowest + at]
        for at in range(size, size + RUN):
            left[at] = -np.inf
        runs = (size + RUN - 1) // RUN
        for run in range(runs):
            heap.values[run], heap.items[run] = highest(left, RUN * run), run
        make_heap(heap, runs)
        while runs and heap.values[0] > -np.inf and count - offsets[row] < top:
            first = at = RUN * heap.items[0]
            while left[at] != heap.values[0]:
                at += 1
            own = chosen[offsets[row] : count]
            signatures[len(own)] = signature_of(phrases, terms, lowest + at)
            if not is_near_repeat(phrases, terms, lowest + at, own, signatures):
                chosen[count] = lowest + at
                count += 1
            left[at] = -np.inf
            heap.values[0] = highest(left, first)
            sink(heap, runs, 0)
        offsets[row + 1] = count
    return offsets, chosen[:count]


@inline
def highest(scores: Floats, first: int) -> float:
    even = odd = -np.inf
    for at in range(RUN // 2):
        one, other = scores[first + 2 * at], scores[first + 2 * at + 1]
        even, odd = one if one > even else even, other if other > odd else odd
    return even if even > odd else odd


@inline
def signature_of(phrases: Phrases, terms: Ids, phrase: int) -> np.uint64:
    """A bit for each term. Phrases with no bit in common share no term."""
    (first, last), bits = words_of(phrases, phrase), np.uint64(0)
    for further in range(LONGEST):
        term = terms[min(first + further, last)]
        bits |= np.uint64(term != STOP) << np.uint64(term & 63)
    return bits


@inline
def is_near_repeat(
    phrases: Phrases, terms: Ids, phrase: int, chosen: Ints, signatures: Keys
) -> bool:
    """A phrase may share words with a chosen one only if it has a life of its own in the text.

    `signatures` has that of each chosen phrase, and then its own.
    """
    nested, counts = 0, phrases.counts
    for place, other in enumerate(chosen):
        if signatures[place] & signatures[len(chosen)] == 0:
            continue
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
