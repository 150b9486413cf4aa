"""Zheng and Lapata, "Sentence Centrality Revisited for Unsupervised Summarization" (2019)."""

from typing import Annotated

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.engine.weighting.similarity import term_matrix, unit_vectors
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.postings import cosine_sums
from sentrank.options import About


@method(alone=True, tolerance=1e-12)
def pacsum(
    batch: Batch,
    *,
    backward: Annotated[float, About("How much earlier sentences count against.", -100, 100)] = 0.3,
) -> Floats:
    """Sum of cosines to later sentences, minus `backward` times the sum to earlier ones."""
    matrix, vectors = batch.shared(term_matrix), batch.shared(unit_vectors)
    return cosine_sums(matrix, vectors, True) - backward * cosine_sums(matrix, vectors, False)
