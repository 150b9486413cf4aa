"""Haghighi and Vanderwende, "Exploring Content Models for Multi-Document Summarization" (2009)."""

from typing import Annotated

from sentrank.engine.batch import Batch
from sentrank.engine.select.greedy import greedy_method
from sentrank.engine.select.preference import Greedy
from sentrank.engine.weighting.similarity import posted_counts, postings, term_matrix
from sentrank.kernels.selection.greedy import kl_turns
from sentrank.options import About

Smoothing = Annotated[float, About("Added to each term's count in the summary.", 1e-9, 1000)]


@greedy_method()
def kl(batch: Batch, *, smoothing: Smoothing = 0.1) -> Greedy:
    """Greedy: the sentence that brings the summary's terms nearest the text's, by KL divergence."""
    matrix, lists = batch.shared(term_matrix), batch.shared(postings)
    counts = batch.shared(posted_counts)
    return lambda candidates: kl_turns(candidates, matrix, lists, counts, smoothing)
