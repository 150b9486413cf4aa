"""Choosing sentences that read well together: none dangles, repeats another or is an aside."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ids, Ints, Keys, inline, kernel, signed, step
from sentrank.jit.simd import ONE, lowest_bit, prefetch
from sentrank.kernels.arrays import Words
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.scoring.selection import (
    LEFT,
    STATE,
    TAKEN,
    Candidates,
    Summary,
    fits,
    order_by_rank,
    start_summary,
    take,
)
from sentrank.kernels.scoring.standing import ASIDE, DEPENDENT, Prose, standing_of

# Why a sentence was passed over, the mildest first. Each round of choosing allows one more.
UNSEEN, DANGLES, REPEATS, IS_ASIDE, SETTLED = range(5)

RECENT = 64  # A sentence is compared with the last ones taken only, so that time stays linear.
SAME_COSINE = 0.5  # Of two sentences' sets of terms.
SAME_SHARE = 0.8  # Of the terms of the one that has fewer.
FEWEST_SHARED = 3  # Unless the two have the same terms.
_FETCHED = 4  # Sentences: a usual summary, and one that is passed over.


class Recent(NamedTuple):
    """The terms of the sentences last taken. The nth has the slot n % `RECENT`."""

    holders: Keys  # For each term, a bit for each slot that holds it.
    sizes: Ints  # For each slot, its distinct terms.
    shared: Ints  # For each slot, those that the sentence on trial has too.


class Work(NamedTuple):
    chosen: Bools
    reasons: Bytes  # For each sentence.
    summary: Summary
    recent: Recent


@kernel(usual=2.5)
def choose_readable(
    candidates: Candidates, ranks: Ints, prose: Prose, terms: Words, wanted: Bools
) -> Bools:
    """Go through each document's sentences by rank, and take those that fit and read well.

    Those that were passed over fill what room is left, unless a better one was too long for it.
    A sentence that is `wanted`, which may be empty, neither dangles nor is an aside.
    """
    offsets = candidates.sentences.offsets
    order = np.empty(longest_group(offsets), np.uint32)
    summary = Summary(
        np.empty(len(order), np.uint32),
        np.empty(2 * len(order), np.uint64),
        np.empty(STATE, np.int64),
    )
    recent = Recent(
        np.zeros(terms.vocabulary_size, np.uint64),
        np.empty(RECENT, np.int64),
        np.empty(RECENT, np.int64),
    )
    work = Work(np.zeros(len(ranks), np.bool_), np.zeros(len(ranks), np.uint8), summary, recent)
    for document in range(len(offsets) - 1):
        if document + 2 < len(offsets):
            ask_for_best(candidates, terms, ranks, document + 1, order)
        start_summary(candidates, document, ranks, order, summary)
        lacks_room = False
        for allowed in range(SETTLED):
            for place in range(offsets[document + 1] - offsets[document]):
                if summary.state[LEFT] == 0 or (allowed and lacks_room and summary.state[TAKEN]):
                    break
                sentence = signed(order[place])
                if work.reasons[sentence] > allowed:
                    continue
                is_fitting = fits(candidates, sentence, summary.state[LEFT])
                if allowed == UNSEEN and (is_fitting or not lacks_room):
                    if not (len(wanted) and wanted[sentence]):
                        work.reasons[sentence] = flaw_of(
                            candidates, prose, document, sentence, work
                        )
                    if work.reasons[sentence] != UNSEEN:
                        continue
                    lacks_room |= not is_fitting
                if is_fitting:
                    take_with_followers(
                        candidates, terms, offsets[document + 1], sentence, allowed, work
                    )
        for number in range(max(summary.state[TAKEN] - RECENT, 0), summary.state[TAKEN]):
            forget(terms, signed(summary.sentences[number]), number, recent)
    return work.chosen


@inline
def ask_for_best(
    candidates: Candidates, terms: Words, ranks: Ints, document: int, order: Ids
) -> None:
    """Start to fetch the sentences that a document's summary will look at first."""
    offsets, starts, ends, _ = candidates.sentences
    order_by_rank(offsets, document, ranks, order)
    for sentence in order[: min(offsets[document + 1] - offsets[document], _FETCHED)]:
        for at in (starts[sentence], (starts[sentence] + ends[sentence]) // 2, ends[sentence]):
            prefetch(candidates.data, at)
        prefetch(terms.terms, terms.offsets[sentence])


@inline
def flaw_of(candidates: Candidates, prose: Prose, document: int, sentence: int, work: Work) -> int:
    data, kinds, spans, _, _ = candidates
    standing = standing_of(data, kinds, spans, prose, document, sentence)
    if standing == DEPENDENT and not work.chosen[sentence - 1]:
        return DANGLES
    return IS_ASIDE if standing == ASIDE else UNSEEN


@inline
def take_with_followers(
    candidates: Candidates, terms: Words, last: int, sentence: int, allowed: int, work: Work
) -> None:
    """Take a sentence unless it repeats another, and then the next ones that waited for it."""
    summary = work.summary
    while True:
        number = summary.state[TAKEN]
        if number >= RECENT:
            forget(terms, signed(summary.sentences[number - RECENT]), number, work.recent)
        is_repeat = remember(terms, sentence, number, work.recent) and allowed < REPEATS
        work.reasons[sentence] = REPEATS if is_repeat else SETTLED
        if is_repeat or not take(candidates, sentence, summary):
            forget(terms, sentence, number, work.recent)
            return
        work.chosen[sentence] = True
        sentence += 1
        if sentence == last or work.reasons[sentence] != DANGLES:
            return
        if not fits(candidates, sentence, summary.state[LEFT]):
            return


@step
def remember(terms: Words, sentence: int, number: int, recent: Recent) -> bool:
    """Put a sentence's terms in its slot, and say whether it nearly repeats another slot's."""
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
    sizes[number % RECENT], is_repeat = size, False
    for slot in range(others):
        is_repeat |= nearly_same(shared[slot], size, sizes[slot])
    return is_repeat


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
