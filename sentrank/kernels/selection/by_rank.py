"""Offering sentences to a summary in a fixed order."""

import numpy as np

from sentrank.jit.compiler import Ids, Ints, inline, kernel, signed
from sentrank.jit.simd import prefetch
from sentrank.kernels.arrays import Words
from sentrank.kernels.selection.admission import (
    LEFT,
    Rules,
    Summary,
    begin,
    finish,
    is_in_play,
    offer,
)
from sentrank.kernels.selection.candidates import Candidates

_FETCHED = 4  # Sentences: a usual summary, and one that is passed over.


@kernel(writes="summary", usual=3)
def take_by_rank(candidates: Candidates, rules: Rules, ranks: Ints, summary: Summary) -> None:
    offsets, order = candidates.sentences.offsets, np.empty(len(ranks), np.uint32)
    for row in range(len(offsets) - 1):
        for sentence in range(offsets[row], offsets[row + 1]):
            order[offsets[row] + ranks[sentence] - 1] = sentence
    for row in range(len(offsets) - 1):
        if rules.is_strict and row + 2 < len(offsets):
            fetch(candidates, rules.terms, order[offsets[row + 1] : offsets[row + 2]][:_FETCHED])
        begin(candidates, row, summary)
        for place in range(offsets[row], offsets[row + 1]):
            if summary.state[LEFT] == 0:
                break
            if is_in_play(candidates, rules, signed(order[place]), summary):
                offer(candidates, rules, signed(order[place]), summary)
        finish(candidates, rules, summary)


@inline
def fetch(candidates: Candidates, terms: Words, sentences: Ids) -> None:
    """Ask for the memory that the next summary will look at first."""
    _, starts, ends, _ = candidates.sentences
    for sentence in sentences:
        for at in (starts[sentence], (starts[sentence] + ends[sentence]) // 2, ends[sentence]):
            prefetch(candidates.data, at)
        prefetch(terms.terms, terms.offsets[sentence])
