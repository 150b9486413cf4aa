"""Steinberger and Ježek, "Using Latent Semantic Analysis in Text Summarization" (2004)."""

from typing import Annotated

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.engine.reductions import sums_within
from sentrank.engine.weighting.similarity import posted_counts, postings, term_matrix
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.postings import TermMatrix
from sentrank.kernels.scoring.topics import EQUAL, topic_squares
from sentrank.options import About

MOST_DENSE = 150  # Sentences. Beyond that, iterating on the sparse matrix is quicker.


@method(tolerance=1e-6)
def lsa(
    batch: Batch, *, dimensions: Annotated[int, About("How many topics.", 1, 50)] = 3
) -> Floats:
    """The length of a sentence's vector in the strongest topics of a truncated SVD."""
    offsets, matrix = batch.sentences.offsets, batch.shared(term_matrix)
    sizes, by_terms = np.diff(offsets), (batch.shared(postings), batch.shared(posted_counts))
    most = int(min(sizes.max(initial=0), MOST_DENSE))
    squares = topic_squares(offsets, matrix, *by_terms, dimensions, most)
    for row in np.flatnonzero(sizes > MOST_DENSE).tolist():
        own = slice(offsets[row], offsets[row + 1])
        squares[own] = _of_long(matrix, row, own, dimensions)
    return np.sqrt(squares * (squares > EQUAL))


def _of_long(matrix: TermMatrix, row: int, own: slice, dimensions: int) -> Floats:
    from scipy import sparse
    from scipy.sparse.linalg import LinearOperator, eigsh

    bounds, (first, last) = matrix.rows[own.start : own.stop + 1], matrix.blocks[row : row + 2]
    entries, size = slice(bounds[0], bounds[-1]), len(bounds) - 1
    parts = matrix.counts[entries] * 1.0, matrix.columns[entries] - first, bounds - bounds[0]
    if last - first <= dimensions:  # Nothing is truncated.
        return sums_within(parts[2], parts[0] ** 2)
    counts = sparse.csr_array(parts, (size, last - first))
    transposed = counts.T
    gram = LinearOperator((size, size), lambda vector: counts @ (transposed @ vector), dtype=float)
    start = np.random.default_rng(0).random(size)
    values, vectors = eigsh(gram, dimensions, v0=start, tol=1e-12)
    squares: Floats = (vectors**2 * values).sum(axis=1)
    return squares
