"""Graphs of how alike a document's sentences are, and PageRank on them."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Floats, Ids, Ints, inline, kernel, signed, step
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.scoring.postings import Postings, TermMatrix

OVERLAP, COSINE, THRESHOLD = range(3)  # How an edge gets its weight.
ACCURACY = 4e-7  # Leaves room for the settling of ties within a total error of 1e-6.
DENSE = 128  # Up to this many sentences, vector steps over a full matrix beat a list of edges.
MOST_STEPS = 10_000


class Similarity(NamedTuple):
    """What it takes to compute any row of a batch's graphs."""

    matrix: TermMatrix
    postings: Postings
    rule: int
    values: Floats  # By posting: the sentences' unit vectors. For OVERLAP, by sentence: ln length.
    threshold: float


class Triangle(NamedTuple):
    """Each sentence's edges to the earlier ones of its document."""

    rows: Ints  # Groups edges by sentence.
    targets: Ids  # Counted from 0 in the document.
    weights: Floats


@step
def write_row(
    graph: Similarity, first: int, index: int, sums: Floats, targets: Ids, weights: Floats
) -> int:
    """Write the edges of a document's sentence to earlier ones, and return their number.

    `first` is the document's first sentence. `sums` is all 0 before and after.
    """
    matrix, (lists, sentences, places), values = graph.matrix, graph.postings, graph.values
    for entry in range(matrix.rows[first + index], matrix.rows[first + index + 1]):
        own = places[np.uint64(entry)]
        for posting in range(lists[matrix.columns[np.uint64(entry)]], own):
            sums[sentences[posting]] += (
                1.0 if graph.rule == OVERLAP else values[own] * values[posting]
            )
    count = 0
    for other in range(index):
        targets[np.uint64(count)], weights[np.uint64(count)] = other, sums[other]
        count += sums[other] > graph.threshold
        sums[other] = 0.0
    if graph.rule == OVERLAP:
        logs = values[first:]
        for edge in range(count):
            weights[edge] = overlap_weight(weights[edge], logs[index], logs[targets[edge]])
    elif graph.rule == THRESHOLD:
        for edge in range(count):
            weights[edge] = 1.0
    return count


@inline
def overlap_weight(shared: float, log_length: float, other_log_length: float) -> float:
    return shared / max(log_length + other_log_length, 1.0)


@inline
def write_matrix(graph: Similarity, document: int, first: int, size: int, dense: Floats) -> None:
    """Write all of a short document's edges, in rows and columns padded to a multiple of 4."""
    (lists, sentences, _), values, width = graph.postings, graph.values, padded(size)
    cells = dense[: width * width]
    for cell in range(len(cells)):
        cells[cell] = 0.0
    for column in range(graph.matrix.blocks[document], graph.matrix.blocks[document + 1]):
        start, end = signed(lists[np.uint64(column)]), signed(lists[np.uint64(column + 1)])
        for later in range(np.uint64(start + 1), np.uint64(end)):
            for earlier in range(np.uint64(start), later):
                amount = 1.0 if graph.rule == OVERLAP else values[later] * values[earlier]
                cells[np.uint64(sentences[later] * width + sentences[earlier])] += amount
                cells[np.uint64(sentences[earlier] * width + sentences[later])] += amount
    if graph.rule == OVERLAP:
        logs = values[first : first + size]
        for index in range(size):
            row, own = cells[index * width :], logs[index]
            for other in range(size):
                row[other] = overlap_weight(row[other], own, logs[other])
    elif graph.rule == THRESHOLD:
        for cell in range(len(cells)):
            cells[cell] = cells[cell] > graph.threshold


@inline
def padded(size: int) -> int:
    return (size + 3) // 4 * 4


@kernel(writes="triangle")
def fill_triangle(offsets: Ints, graph: Similarity, triangle: Triangle) -> None:
    """Fill `rows`, and the edges as far as they fit with a row to spare."""
    longest = longest_group(offsets)
    sums = np.zeros(longest)
    for document in range(len(offsets) - 1):
        first = offsets[document]
        for index in range(offsets[document + 1] - first):
            start = triangle.rows[first + index]
            at = min(start, len(triangle.targets) - longest)
            count = write_row(
                graph, first, index, sums, triangle.targets[at:], triangle.weights[at:]
            )
            triangle.rows[first + index + 1] = start + count


@kernel(writes="store")
def similarity_pagerank(
    offsets: Ints, graph: Similarity, alpha: float, store: Triangle
) -> tuple[Floats, Bools]:
    """PageRank on each document's graph, and whether it converged.

    `store` keeps a document's rows while they fit, and needs room for at least the longest row.
    The rest are computed again at each step, so memory does not grow with the number of pairs.
    """
    scores, converged = np.empty(offsets[-1]), np.empty(len(offsets) - 1, np.bool_)
    longest = longest_group(offsets)
    sums, work = np.zeros(longest), np.empty((5, longest))
    dense = np.empty(padded(min(longest, DENSE)) ** 2)
    for document in range(len(offsets) - 1):
        first, size = offsets[document], offsets[document + 1] - offsets[document]
        kept = store.rows[0] = 0
        if size <= DENSE:
            write_matrix(graph, document, first, size, dense)
        while size > DENSE and kept < size and store.rows[kept] + kept + size <= len(store.targets):
            at = store.rows[kept]
            count = write_row(graph, first, kept, sums, store.targets[at:], store.weights[at:])
            store.rows[kept + 1] = at + count
            kept += 1
        adjacency = Adjacency(graph, first, store, kept, sums)
        converged[document] = solve(adjacency, dense, alpha, scores[first : first + size], work)
    return scores, converged


class Adjacency(NamedTuple):
    """The symmetric matrix of one long document."""

    graph: Similarity
    first: int
    store: Triangle
    kept: int  # How many rows are in `store`.
    sums: Floats


@inline
def multiply(adjacency: Adjacency, dense: Floats, vector: Floats, product: Floats) -> None:
    if len(vector) <= DENSE:
        multiply_dense(dense, vector, product)
    else:
        multiply_sparse(adjacency, vector, product)


@step
def multiply_dense(dense: Floats, vector: Floats, product: Floats) -> None:
    """Add up rows four at a time; those of the padding are 0."""
    size, width = len(vector), padded(len(vector))
    for index in range(size):
        product[index] = 0.0
    for at in range(0, size, 4):
        rows = dense[at * width :]
        a, b, c, d = rows, rows[width:], rows[2 * width :], rows[3 * width :]
        w, x = vector[at], vector[min(at + 1, size - 1)]
        y, z = vector[min(at + 2, size - 1)], vector[min(at + 3, size - 1)]
        for index in range(size):
            product[index] += (w * a[index] + x * b[index]) + (y * c[index] + z * d[index])


@step
def multiply_sparse(adjacency: Adjacency, vector: Floats, product: Floats) -> None:
    rows, targets, weights = adjacency.store
    for index in range(len(vector)):
        start = rows[min(index, adjacency.kept)]
        if index < adjacency.kept:
            end = rows[index + 1]
        else:
            graph, first, sums = adjacency.graph, adjacency.first, adjacency.sums
            end = start + write_row(graph, first, index, sums, targets[start:], weights[start:])
        own, total = vector[index], 0.0
        for edge in range(np.uint64(start), np.uint64(end)):
            total += weights[edge] * vector[targets[edge]]
            product[targets[edge]] += weights[edge] * own
        product[index] = total


@inline
def solve(adjacency: Adjacency, dense: Floats, alpha: float, scores: Floats, work: Floats) -> bool:
    """Find the fixed point of PageRank's power iteration, in a fraction of its steps.

    With degrees D and symmetric weights W, scores are D·y where (D - alpha·W)·y = 1 - alpha. That
    matrix is positive definite, so conjugate gradients apply. The residual is the step that power
    iteration would take next, and its 1-norm over 1 - alpha bounds the error.
    """
    size = len(scores)
    degrees, inverse, residual = work[0, :size], work[1, :size], work[2, :size]
    direction, product = work[3, :size], work[4, :size]
    for node in range(size):
        direction[node] = 1.0
    multiply(adjacency, dense, direction, degrees)
    for node in range(size):
        inverse[node] = 1 / degrees[node] if degrees[node] > 0 else 0.0
    multiply(adjacency, dense, inverse, product)
    for node in range(size):
        scores[node] = 1.0 if degrees[node] > 0 else 1 - alpha
        residual[node] = alpha * (product[node] - 1) if degrees[node] > 0 else 0.0
    previous = np.inf
    for _ in range(MOST_STEPS):
        error = energy = curvature = 0.0
        for node in range(size):
            error += abs(residual[node])
            energy += residual[node] ** 2 * inverse[node]
        if error <= ACCURACY * (1 - alpha):
            return True
        for node in range(size):
            direction[node] = residual[node] * inverse[node] + energy / previous * direction[node]
        multiply(adjacency, dense, direction, product)
        for node in range(size):
            product[node] = degrees[node] * direction[node] - alpha * product[node]
            curvature += direction[node] * product[node]
        for node in range(size):
            scores[node] += energy / curvature * degrees[node] * direction[node]
            residual[node] -= energy / curvature * product[node]
        previous = energy
    return False
