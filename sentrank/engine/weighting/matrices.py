"""A batch's term matrix and graphs, as scipy.sparse."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from sentrank.engine.batch import Batch
from sentrank.engine.discourse.coherence import coherence_graph
from sentrank.engine.method import parse_one_call
from sentrank.engine.refusals import refuse_long_documents
from sentrank.engine.weighting.similarity import (
    cosine_graph,
    earlier_edges,
    overlap_graph,
    term_matrix,
)
from sentrank.kernels.arrays import Graph
from sentrank.kernels.scoring.similarity import Similarity


def terms_of(batch: Batch) -> sparse.csr_array:
    """Its columns are the batch's term numbers, so the first, for stop words, is empty."""
    matrix = batch.shared(term_matrix)
    return sparse.csr_array(
        (matrix.counts.astype(np.int64), matrix.terms[matrix.columns], matrix.rows),
        (len(matrix.rows) - 1, batch.words.vocabulary_size),
    )


def usual_graph(batch: Batch) -> str:
    return "pagerank" if batch.has("tree", "edges") or batch.settings.induce else "textrank"


def adjacency_of(batch: Batch, graph: str) -> sparse.csr_array:
    call = parse_one_call(graph)
    return GRAPHS[call.method.name](batch, dict(call.options))


def _square(graph: Graph) -> sparse.csr_array:
    return sparse.csr_array((graph.weights, graph.targets, graph.rows), (len(graph.rows) - 1,) * 2)


def _symmetric(batch: Batch, graph: Similarity) -> sparse.csr_array:
    refuse_long_documents(batch.sentences.offsets, "a similarity graph")
    half = _square(earlier_edges(batch.sentences.offsets, graph))
    return half + half.T


def _lexrank_graph(batch: Batch, options: dict[str, Any]) -> sparse.csr_array:
    return _symmetric(
        batch, cosine_graph(batch, None if options["continuous"] else options["threshold"])
    )


GRAPHS: dict[str, Callable[[Batch, dict[str, Any]], sparse.csr_array]] = {
    "textrank": lambda batch, _: _symmetric(batch, overlap_graph(batch)),
    "lexrank": _lexrank_graph,
    "pagerank": lambda batch, options: _square(
        batch.by_member(coherence_graph, options["secondary"])
    ),
}
