"""PageRank on users' own graphs."""

from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sentrank.engine.reductions import share_of_best, sums_within
from sentrank.engine.weighting.random_walk import EVEN, TOLERANCE, converged_pagerank
from sentrank.errors import BadDocumentsError, InputError
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.arrays import Graph
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.settings import Settings
from sentrank.threads import available_cores, ordered_map

_TASK_NODES = 1 << 15  # Enough to outweigh a task's overhead, and few enough to stay in cache.


def pagerank(
    adjacency: Any,
    offsets: ArrayLike | None = None,
    *,
    alpha: float = 0.85,
    threads: int | None = None,
    personalization: ArrayLike | None = None,
) -> Floats:
    """Solve PR(n) = 1 - alpha + alpha · Σ PR(m) · w(m, n) / Σ w(m, ·) for each node of a graph.

    Scores are within 1e-6 of exact, and closer ones tie. In a graph of n nodes, rounding may add
    n · 2e-16 / (1 - alpha) of a score's own size, which shows only at the hubs of huge graphs.
    Scores are not normalised: divided by their sum, they are those of `networkx.pagerank`.

    adjacency: A square scipy.sparse matrix of finite weights, none negative; row = source.
    offsets: The bounds of the blocks of a block-diagonal batch of graphs, from 0 to its size.
    alpha: The damping factor, at least 0 and below 1.
    threads: How many blocks are solved at once; all cores by default.
    personalization: A weight for each node, none negative. Scaled within each graph to a mean of 1,
        it multiplies the 1 - alpha.

    >>> pagerank(np.array([[0, 1], [0, 0]])).round(4).tolist()
    [0.15, 0.2775]
    """
    if isinstance(alpha, bool) or not isinstance(alpha, Real) or not 0 <= float(alpha) < 1:
        raise InputError(f"alpha must be a number of at least 0 and below 1, not {alpha!r}")
    threads = Settings(threads=threads).threads or available_cores()
    matrix = _compressed(adjacency)
    bounds = _block_bounds(offsets, matrix.shape[0])
    personal = EVEN if personalization is None else _scaled(personalization, bounds)

    def solve(blocks: tuple[int, int]) -> Floats:
        graph = _checked_graph(matrix, bounds[blocks[0] : blocks[1] + 1])
        try:
            scores = converged_pagerank(
                graph, float(alpha), personal[bounds[blocks[0]] : bounds[blocks[1]]]
            )
        except BadDocumentsError as error:
            block, reason = min(error.reasons.items())
            raise InputError(f"block {blocks[0] + block}: {reason}") from None
        rank_scores(graph.offsets, scores, TOLERANCE)  # Makes the scores that tie equal.
        return scores

    cuts = np.searchsorted(bounds, [*range(0, bounds[-1], _TASK_NODES), bounds[-1]])
    tasks = pairwise(np.unique(cuts).tolist())
    return np.concatenate([np.empty(0), *ordered_map(solve, tasks, threads)])


def _scaled(personalization: Any, bounds: Ints) -> Floats:
    try:
        weights = np.asarray(personalization)
    except ValueError:
        weights = np.empty((0, 0))
    if weights.dtype.kind not in "biuf" or weights.shape != (bounds[-1],):
        raise InputError(f"personalization must have one number for each of {bounds[-1]:,} nodes")
    for node in np.flatnonzero(~((weights >= 0) & (weights < np.inf))):
        raise InputError(
            f"personalization has {weights[node]} at {node}, but must be finite and not negative"
        )
    shares, sizes = share_of_best(bounds, weights.astype(np.float64)), np.diff(bounds)
    totals = sums_within(bounds, shares)
    for block in np.flatnonzero((totals == 0) & (sizes > 0)):
        raise InputError(f"block {block}: its personalization is all 0")
    return shares * (sizes / totals.clip(1)).repeat(sizes)


def _compressed(adjacency: Any) -> Any:
    """The matrix as CSR with sound row bounds. Its entries are checked later, task by task."""
    from scipy import sparse

    if not sparse.issparse(adjacency) and not isinstance(adjacency, np.ndarray):
        raise InputError(f"adjacency must be a scipy.sparse matrix, not {type(adjacency).__name__}")
    shape = adjacency.shape
    if len(shape) != 2 or shape[0] != shape[1] or shape[0] >= 2**32 - 1:
        raise InputError(f"adjacency must be square, with under 2**32 rows; its shape is {shape}")
    if adjacency.dtype.kind not in "biuf":
        raise InputError(f"adjacency must hold real weights, not {adjacency.dtype}")
    if isinstance(adjacency, np.ndarray):
        return sparse.csr_array(adjacency.astype(np.float64))
    if adjacency.format in ("csr", "csc"):
        rows, entries = adjacency.indptr, min(len(adjacency.indices), len(adjacency.data))
        falls = np.any(rows[1:] < rows[:-1])
        if len(rows) != shape[0] + 1 or rows[0] != 0 or rows[-1] > entries or falls:
            raise InputError("adjacency is damaged: its indptr does not bound its entries")
    if adjacency.format == "csr":
        return adjacency
    try:
        listed = adjacency.tocoo()  # Duplicates are summed as float64, where they cannot wrap.
        return sparse.csr_array((listed.data.astype(np.float64), listed.coords), shape)
    except ValueError as error:
        raise InputError(f"adjacency is damaged: {error}") from None


def _block_bounds(offsets: Any, size: int) -> Ints:
    try:
        bounds = np.asarray([0, size] if offsets is None else offsets)
    except ValueError:
        bounds = np.empty(0)
    whole = bounds.ndim == 1 and len(bounds) > 0 and bounds.dtype.kind in "iu"
    if not whole or bounds[0] != 0 or bounds[-1] != size or np.any(bounds[1:] < bounds[:-1]):
        raise InputError(
            f"offsets must be whole numbers that go from 0 to the matrix's size, {size:,}, "
            "and never fall"
        )
    return bounds.astype(np.int64)


def _checked_graph(matrix: Any, bounds: Ints) -> Graph:
    """The blocks within `bounds`, with their nodes numbered from 0."""
    rows = matrix.indptr[bounds[0] : bounds[-1] + 1].astype(np.int64)
    columns = matrix.indices[rows[0] : rows[-1]]
    weights = np.ascontiguousarray(matrix.data[rows[0] : rows[-1]], np.float64)
    rows -= rows[0]
    offsets = bounds - bounds[0]

    def refuse(edge: np.intp, cause: str) -> InputError:
        row = bounds[0] + np.searchsorted(rows, edge, "right") - 1
        return InputError(f"adjacency has {weights[edge]} at ({row}, {columns[edge]}), {cause}")

    if not (allowed := (weights >= 0) & (weights < np.inf)).all():
        raise refuse(allowed.argmin(), "but weights must be finite and not negative")
    edges = np.diff(rows[offsets])
    firsts = np.repeat(bounds[:-1], edges)
    if (outside := (columns < firsts) | (columns >= np.repeat(bounds[1:], edges))).any():
        if (stray := outside & (weights > 0)).any():
            raise refuse(stray.argmax(), "which is outside the blocks that offsets bound")
        columns = np.where(outside, firsts, columns)  # A stored zero is no edge, wherever it is.
    return Graph(offsets, rows, (columns - bounds[0]).astype(np.uint32), weights)
