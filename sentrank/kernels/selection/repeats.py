"""Whether a sentence nearly repeats one that a summary has."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Ints, Keys, inline, step
from sentrank.jit.simd import ONE, lowest_bit
from sentrank.kernels.arrays import Words

RECENT = 64  # A sentence is compared with the last ones taken only, so that time stays linear.
SAME_COSINE = 0.5  # Of two sentences' sets of terms.
SAME_SHARE = 0.8  # Of the terms of the one that has fewer.
FEWEST_SHARED = 3  # Unless the two have the same terms.

NEW, NEAR, CONTAINED = range(3)  # A sentence that is contained has no term of its own.


class Recent(NamedTuple):
    """The terms of the sentences last taken. The nth has the slot n % `RECENT`."""

    holders: Keys  # For each term, a bit for each slot that holds it.
    sizes: Ints  # For each slot, its distinct terms.
    shared: Ints  # For each slot, those that the sentence on trial has too.


@step
def remember(terms: Words, sentence: int, number: int, recent: Recent) -> int:
    """Put a sentence's terms in its slot, and say how far it repeats another slot's."""
    holders, sizes, shared = recent
    own, size, others = ONE << np.uint64(number % RECENT), 0, min(number, RECENT)
    for slot in range(others):
        shared[slot] = 0
    for occurrence in range(terms.offsets[sentence], terms.offsets[sentence + 1]):
        slots = holders[terms.terms[occurrence]]
        if not slots & own:
            holders[terms.terms[occurrence]], size = slots | own, size + 1
            while slots:
                shared[lowest_bit(slots)] += 1
                slots &= slots - ONE
    sizes[number % RECENT], likeness = size, NEW
    for slot in range(others):
        if nearly_same(shared[slot], size, sizes[slot]):
            likeness = max(likeness, CONTAINED if shared[slot] == size else NEAR)
    return likeness


@inline
def nearly_same(shared: int, size: int, other: int) -> bool:
    if shared < FEWEST_SHARED:
        return 0 < shared == size == other
    is_parallel = shared * shared >= SAME_COSINE * SAME_COSINE * size * other
    return is_parallel or shared >= SAME_SHARE * min(size, other)


@step
def forget(terms: Words, sentence: int, number: int, recent: Recent) -> None:
    others = ~(ONE << np.uint64(number % RECENT))
    for occurrence in range(terms.offsets[sentence], terms.offsets[sentence + 1]):
        recent.holders[terms.terms[occurrence]] &= others
