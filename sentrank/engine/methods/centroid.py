"""Gholipour Ghalandari, "Revisiting the Centroid-based Method" (2017)."""

from sentrank.engine.batch import Batch
from sentrank.engine.select.greedy import greedy_method
from sentrank.engine.select.preference import Greedy
from sentrank.engine.weighting.similarity import posted_vectors, postings, term_matrix
from sentrank.kernels.selection.greedy import centroid_turns


@greedy_method()
def centroid(batch: Batch) -> Greedy:
    """Greedy: the sentence that brings the summary's tf.idf vector nearest the centroid."""
    vectors = batch.shared(term_matrix), batch.shared(postings), batch.shared(posted_vectors)
    return lambda candidates: centroid_turns(candidates, *vectors)
