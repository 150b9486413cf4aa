"""Ordering each document's sentences by score. `offsets` group sentences by document."""

import numpy as np

from sentrank.jit.compiler import Floats, Ids, Ints, inline, kernel, step
from sentrank.jit.simd import BLOCK, count_bits, half_above, low_bits
from sentrank.kernels.offsets import longest_group

RUN = BLOCK  # Up to this many scores, comparing all pairs in vector steps beats sorting.
ROUNDING = 1e-13  # Scores closer than this, relatively, differ only in the order of their sums.


@kernel(writes="scores", usual=0.7)
def rank_scores(offsets: Ints, scores: Floats, tolerance: float) -> Ints:
    """Rank finite scores from 1, the earlier first among equals.

    Scores within `tolerance` of one another are first made equal, by moving each at most half of
    it, so that ranks always agree with scores.
    """
    ranks = np.empty(len(scores), np.int64)
    order = np.empty(longest_group(offsets), np.uint32)
    spare = np.empty(len(order), np.uint32)
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        own, own_order = scores[first:], order[: last - first]
        sort_best_first(own, own_order, spare)
        if settle_ties(own, own_order, tolerance):
            sort_best_first(own, own_order, spare)
        for place in range(last - first):
            ranks[first + own_order[place]] = place + 1
    return ranks


@step
def sort_best_first(scores: Floats, order: Ids, spare: Ids) -> None:
    """A stable merge sort of the indices of the first `scores` into `order`, which it fills.

    It is quicker if `scores` goes on past those, as vector loads then need no copy.
    """
    size = len(order)
    for start in range(0, size, RUN):
        sort_run(scores, start, min(RUN, size - start), order, spare)
    width = RUN
    while width < size:
        for start in range(0, size - width, 2 * width):
            merge(scores, order[start : start + 2 * width], width, spare)
        width *= 2


@inline
def sort_run(scores: Floats, start: int, size: int, order: Ids, equals: Ids) -> None:
    """A score's place is after those that are higher, and after its `equals` so far."""
    for index in range(size):
        equals[index] = 0
    for index in range(start, start + size):
        above = half_above(scores, start, scores[index])
        if size > BLOCK // 2:
            above |= half_above(scores, start + BLOCK // 2, scores[index]) << np.uint64(BLOCK // 2)
        higher = count_bits(above & low_bits(size))
        order[start + higher + equals[higher]] = index
        equals[higher] += 1


@inline
def merge(scores: Floats, order: Ids, middle: int, spare: Ids) -> None:
    for index in range(middle):
        spare[index] = order[index]
    left, right = 0, middle
    while left < middle and right < len(order):
        earlier, later = spare[np.uint64(left)], order[np.uint64(right)]
        takes_later = scores[later] > scores[earlier]
        order[np.uint64(left + right - middle)] = later if takes_later else earlier
        left, right = left + 1 - takes_later, right + takes_later
    for index in range(left, middle):
        order[index + right - middle] = spare[index]


@inline
def settle_ties(scores: Floats, order: Ids, tolerance: float) -> bool:
    """Give each group of close scores its midpoint, and say whether any score changed."""
    changed, start = False, 0
    while start < len(order):
        highest, end = scores[order[start]], start + 1
        floor = highest - tolerance - ROUNDING * abs(highest)
        while end < len(order) and scores[order[end]] >= floor:
            end += 1
        lowest = scores[order[end - 1]]
        if lowest != highest:
            changed = True
            for place in range(start, end):
                scores[order[place]] = (highest + lowest) / 2
        start = end
    return changed
