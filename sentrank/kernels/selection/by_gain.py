"""Offering sentences to a summary by a gain that falls as the summary grows.

A gain is a fixed merit, or the value of the concepts that a sentence would cover. With diversity
it becomes maximal marginal relevance: (1 - diversity) · gain - diversity · the largest cosine with
a chosen sentence, where the best gain is 1.
"""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Floats, Ints, inline, kernel, signed
from sentrank.kernels.heaps import Heap, drop_top, make_heap, sink
from sentrank.kernels.scoring.coverage import Concepts, cover, coverage_gain
from sentrank.kernels.scoring.postings import Postings, TermMatrix
from sentrank.kernels.selection.admission import (
    LEFT,
    TAKEN,
    Rules,
    Summary,
    begin,
    finish,
    is_in_play,
    offer,
)
from sentrank.kernels.selection.candidates import Candidates
from sentrank.kernels.selection.cosines import add_cosines

_SLACK = 0.01  # A coverage this near the best bound is taken, which bounds the work for each.


class Gains(NamedTuple):
    merits: Floats  # For each sentence, from 0 to 1.
    ranks: Ints  # They settle ties.
    covers: Bools  # For each summary: whether it goes by `concepts`, and not by `merits`.
    concepts: Concepts


class Likeness(NamedTuple):
    diversity: float  # If it is 0, the other fields are empty.
    matrix: TermMatrix
    postings: Postings
    vectors: Floats  # The sentences' unit vectors, by posting.
    origins: Ints  # For each summary, the sentence from which its postings count.


@kernel(writes="summary")
def take_by_gain(
    candidates: Candidates, rules: Rules, gains: Gains, likeness: Likeness, summary: Summary
) -> None:
    """Gains only fall, so a sentence is weighed again only when its old gain is the highest."""
    offsets, size, diversity = candidates.sentences.offsets, len(gains.ranks), likeness.diversity
    heap, order = Heap(np.empty(size), np.empty(size, np.int64)), np.empty(size, np.int64)
    values, overlaps, cosines = gains.concepts.values.copy(), np.zeros(size), np.zeros(size)
    for row in range(len(offsets) - 1):
        first, waiting, covers = offsets[row], offsets[row + 1] - offsets[row], gains.covers[row]
        best = 0.0
        for sentence in range(first, first + waiting):
            place = gains.ranks[sentence] - 1
            order[place], overlaps[sentence], heap.items[place] = sentence, 0.0, place
            heap.values[place] = gain_of(gains, values, covers, sentence)
            best = max(best, heap.values[place])
        scale, counted = (1 - diversity) / best if best > 0 else 0.0, 0
        for place in range(waiting):
            heap.values[place] *= scale
        make_heap(heap, waiting)
        begin(candidates, row, summary)
        while waiting and summary.state[LEFT] > 0:
            sentence, bound = order[heap.items[0]], heap.values[0]
            if is_in_play(candidates, rules, sentence, summary):
                gain = scale * gain_of(gains, values, covers, sentence)
                heap.values[0] = gain - diversity * overlaps[sentence]
                if heap.values[0] < bound - _SLACK * covers * abs(bound):
                    sink(heap, waiting, 0)
                    continue
                offer(candidates, rules, sentence, summary)
            waiting = drop_top(heap, waiting)
            for taken in summary.taken[counted : summary.state[TAKEN]]:
                if covers:
                    cover(gains.concepts, values, signed(taken))
                if diversity:
                    origin = likeness.origins[row]
                    raise_overlaps(likeness, signed(taken), cosines, overlaps[origin:])
            counted = summary.state[TAKEN]
        finish(candidates, rules, summary)


@inline
def gain_of(gains: Gains, values: Floats, covers: bool, sentence: int) -> float:
    return coverage_gain(gains.concepts, values, sentence) if covers else gains.merits[sentence]


@inline
def raise_overlaps(likeness: Likeness, taken: int, cosines: Floats, overlaps: Floats) -> None:
    """`cosines` is all 0 before and after."""
    _, matrix, postings, vectors, _ = likeness
    add_cosines(matrix, postings, vectors, taken, cosines)
    for column in matrix.columns[matrix.rows[taken] : matrix.rows[taken + 1]]:
        for other in postings.sentences[postings.lists[column] : postings.lists[column + 1]]:
            overlaps[other], cosines[other] = max(overlaps[other], cosines[other]), 0.0
