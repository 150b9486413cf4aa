"""Term matrices, posting lists and similarity graphs, shared by the methods that use them."""

import numpy as np

from sentrank.buffers import owners, scratch
from sentrank.engine.batch import Batch
from sentrank.engine.weighting.random_walk import if_converged
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.arrays import Graph, Words
from sentrank.kernels.scoring.postings import (
    Postings,
    TermMatrix,
    fill_postings,
    fill_term_matrix,
    fill_unit_vectors,
)
from sentrank.kernels.scoring.similarity import (
    COSINE,
    OVERLAP,
    THRESHOLD,
    Similarity,
    Triangle,
    fill_triangle,
    similarity_pagerank,
)

STORED_EDGES = 40_000_000  # 12 bytes each, for each thread.


def term_matrix(batch: Batch) -> TermMatrix:
    return matrix_of(batch.sentences.offsets, batch.terms)


def matrix_of(offsets: Ints, words: Words) -> TermMatrix:
    rows, blocks = np.empty(len(words.offsets), np.int64), np.empty(len(offsets), np.int64)
    columns, counts, terms, spread = (scratch(len(words.terms) + 1, np.uint32) for _ in range(4))
    fill_term_matrix(offsets, words, TermMatrix(rows, columns, counts, blocks, terms, spread))
    entries, width = rows[-1], blocks[-1]
    return TermMatrix(
        rows, columns[:entries], counts[:entries], blocks, terms[:width], spread[:width]
    )


def postings(batch: Batch) -> Postings:
    offsets, matrix = batch.sentences.offsets, batch.shared(term_matrix)
    sizes = len(matrix.terms) + 1, len(matrix.columns), len(matrix.columns)
    lists = Postings(*(scratch(size, np.uint32) for size in sizes))
    fill_postings(offsets, matrix, lists)
    return lists


def unit_vectors(batch: Batch) -> Floats:
    """For each entry of the term matrix, its value in the sentence's vector of length 1."""
    offsets, matrix = batch.sentences.offsets, batch.shared(term_matrix)
    logs = np.log(np.arange(_longest(offsets) + 1).clip(1))
    values = scratch(len(matrix.columns), np.float64)
    fill_unit_vectors(offsets, matrix, logs, values)
    return values


def posted_vectors(batch: Batch) -> Floats:
    """The unit vectors in the order of the posting lists."""
    vectors = batch.shared(unit_vectors)
    values = scratch(len(vectors), np.float64)
    values[batch.shared(postings).places] = vectors
    return values


def posted_counts(batch: Batch) -> Floats:
    """The term matrix's counts in the order of the posting lists."""
    counts = np.empty(len(batch.shared(term_matrix).counts))
    counts[batch.shared(postings).places] = batch.shared(term_matrix).counts
    return counts


def overlap_graph(batch: Batch) -> Similarity:
    """TextRank's graph."""
    logs = np.log(np.diff(batch.terms.offsets).clip(1))
    return Similarity(batch.shared(term_matrix), batch.shared(postings), OVERLAP, logs, 0.0)


def cosine_graph(batch: Batch, threshold: float | None) -> Similarity:
    """LexRank's graph: edges of weight 1 above a threshold, or all cosines with none."""
    parts = batch.shared(term_matrix), batch.shared(postings)
    if threshold is None:
        return Similarity(*parts, COSINE, batch.shared(posted_vectors), 0.0)
    # A cosine that equals the threshold must not pass it by a rounding error.
    return Similarity(*parts, THRESHOLD, batch.shared(posted_vectors), threshold * (1 + 1e-12))


def centrality(offsets: Ints, graph: Similarity, alpha: float) -> Floats:
    """PageRank on the graph of each group of sentences."""
    longest = _longest(offsets)
    room = min(longest * (longest + 3) // 2, max(STORED_EDGES, longest))
    scores, converged = similarity_pagerank(offsets, graph, alpha, _triangle(longest, room))
    return if_converged(scores, converged, alpha)


def earlier_edges(offsets: Ints, graph: Similarity) -> Graph:
    """The half of a symmetric graph that lies below the diagonal."""
    longest = _longest(offsets)
    triangle = _triangle(offsets[-1], longest)
    fill_triangle(offsets, graph, triangle)  # Only counts.
    edges = triangle.rows[-1]
    triangle = _triangle(offsets[-1], edges + longest)
    fill_triangle(offsets, graph, triangle)
    firsts = np.repeat(offsets[owners(offsets)].astype(np.uint32), np.diff(triangle.rows))
    return Graph(
        offsets, triangle.rows, triangle.targets[:edges] + firsts, triangle.weights[:edges]
    )


def _triangle(sentences: int, edges: int) -> Triangle:
    # Not from the pool: pages that are never touched then cost nothing.
    return Triangle(np.zeros(sentences + 1, np.int64), np.empty(edges, np.uint32), np.empty(edges))


def _longest(offsets: Ints) -> int:
    return int(np.diff(offsets).max(initial=0))
