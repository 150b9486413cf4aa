"""The matrices behind the scores, as scipy.sparse."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np
import pyarrow as pa
from scipy import sparse

from sentrank.api.signatures import takes_options
from sentrank.buffers import decoded, offsets_of
from sentrank.engine.batch import Batch
from sentrank.engine.method import parse_one_call
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.weighting.matrices import GRAPHS, adjacency_of, terms_of, usual_graph
from sentrank.errors import InputError
from sentrank.jit.compiler import Ints
from sentrank.kernels.arrays import Strings
from sentrank.run.job import open_run
from sentrank.run.pipeline import STRUCTURE_COLUMNS
from sentrank.settings import MatrixOptions, Settings


@dataclass(frozen=True)
class Matrices:
    """Row i of either matrix is row i of the table that `rank` gives."""

    terms: sparse.csr_array  # Sentences by terms: how often each holds each.
    adjacency: sparse.csr_array | None  # Sentences by sentences, block-diagonal; row = source.
    vocabulary: list[str]  # The term of each column of `terms`.
    offsets: Ints  # Document d has the rows from offsets[d] up to offsets[d + 1].
    ids: pa.ChunkedArray  # Of the documents.


class _Part(NamedTuple):
    """What one batch contributes."""

    ids: pa.Array
    sentences: Ints  # How many each document has.
    vocabulary: Strings
    terms: sparse.csr_array  # With the batch's own term numbers as columns.
    graph: str | None
    adjacency: sparse.csr_array | None


@takes_options
def matrices(
    documents: Any, *, graph: str | None = "auto", **options: Unpack[MatrixOptions]
) -> Matrices:
    """The sentence-by-term matrix of a corpus, and the adjacency matrix of its graphs.

    `graph` names the method whose graph is wanted, with any options: "textrank", "lexrank", or
    "pagerank" for the coherence graph. "auto" takes that one if the documents have a discourse
    structure, and TextRank's if they do not. None leaves `adjacency` out.

    >>> matrices("Ships sail. A ship sank.").terms.toarray().tolist()
    [[1, 1, 0], [1, 0, 1]]
    """
    if graph not in ("auto", None) and parse_one_call(graph).method.name not in GRAPHS:
        raise InputError(f"{graph} has no graph; choose from auto, {', '.join(GRAPHS)}")
    with open_run(documents, Settings.of(options), columns=STRUCTURE_COLUMNS) as run:
        parts = list(run.map(partial(_part, graph)))
    if len({part.graph for part in parts if part.sentences.any()}) > 1:
        raise InputError(
            'only some documents have a structure; use induce=True or graph="textrank"'
        )
    vocabulary = StringTable()
    columns = [vocabulary.add(part.vocabulary).astype(np.int64) - 1 for part in parts]
    terms = [
        sparse.csr_array(
            (part.terms.data, numbers[part.terms.indices], part.terms.indptr),
            (part.terms.shape[0], vocabulary.size - 1),
        )
        for part, numbers in zip(parts, columns, strict=True)
    ]
    blocks = [part.adjacency for part in parts]
    nothing = sparse.csr_array((0, 0), dtype=np.int64)
    return Matrices(
        sparse.vstack(terms or [nothing], "csr").sorted_indices(),
        None if graph is None else sparse.block_diag(blocks or [nothing], "csr", np.float64),
        decoded(vocabulary.strings)[1:],
        offsets_of(np.concatenate([np.empty(0, np.int64), *(part.sentences for part in parts)])),
        pa.chunked_array([part.ids for part in parts], run.corpus.id_type),
    )


def _part(graph: str | None, batch: Batch) -> _Part:
    graph = usual_graph(batch) if graph == "auto" else graph
    adjacency = None if graph is None else adjacency_of(batch, graph)
    sentences = np.diff(batch.sentences.offsets)
    return _Part(
        batch.documents["id"], sentences, batch.vocabulary, terms_of(batch), graph, adjacency
    )
