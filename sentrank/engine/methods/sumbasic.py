"""Nenkova and Vanderwende, "The Impact of Frequency on Summarization" (2005)."""

from sentrank.engine.batch import Batch
from sentrank.engine.select.greedy import greedy_method
from sentrank.engine.select.preference import Greedy
from sentrank.engine.weighting.similarity import postings, term_matrix
from sentrank.kernels.selection.greedy import sumbasic_turns


@greedy_method()
def sumbasic(batch: Batch) -> Greedy:
    """Greedy: the best sentence with the likeliest term; chosen terms get their chance squared."""
    matrix, lists = batch.shared(term_matrix), batch.shared(postings)
    return lambda candidates: sumbasic_turns(candidates, matrix, lists)
