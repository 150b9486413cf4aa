"""PageRank, x = 1 - alpha + alpha · Pᵀx, for each block of a graph.

Whatever no cycle feeds is solved by substitution, which leaves nothing of a tree and little of a
discourse graph. The rest, the core, is swept in place. A node's residual is what has flowed to it
and is not yet in its score, and the scores are within Σ|residual| / (1 - alpha) of exact.
"""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Floats, Ids, inline, kernel
from sentrank.kernels.arrays import Graph
from sentrank.kernels.offsets import longest_group

ITERATION_ERROR, ROUNDING_ERROR = 3e-7, 1e-7  # The most that each may add to a score.
EPSILON = 4e-16  # A score's relative rounding error, before 1 / (1 - alpha) magnifies it.
MAX_SWEEPS = 50_000
ONE = np.uint32(1)


class Block(NamedTuple):
    """Work space for one block, whose nodes are numbered from 0."""

    rows: Ids
    targets: Ids
    shares: Floats  # What part of its source's score an edge carries.
    inputs: Ids  # How many edges reach a node from nodes that are not solved.
    gains: Floats  # How much a node's inflow grows by coming straight back to it.
    residuals: Floats
    supplies: Floats  # The core's residuals before the first sweep.
    queue: Ids


class Pendants(NamedTuple):
    """Edges to nodes whose only edge leads back, as from a first nucleus to the later ones.

    They count in their sources' `gains`, so they make no cycle, and are paid out at the end.
    """

    sources: Ids
    targets: Ids
    shares: Floats


@kernel()
def pagerank_scores(graph: Graph, alpha: float, personal: Floats) -> tuple[Floats, Bools]:
    """The scores, and whether each block converged. `alpha` is at least 0 and below 1.

    Unless it is empty, `personal` has each node's factor of 1 - alpha, with a mean of 1 in a block.
    """
    blocks, nodes, edges = len(graph.offsets) - 1, longest_group(graph.offsets) + 1, 0
    for b in range(blocks):
        edges = max(edges, graph.rows[graph.offsets[b + 1]] - graph.rows[graph.offsets[b]])
    block = Block(
        np.empty(nodes, np.uint32),
        np.empty(edges, np.uint32),
        np.empty(edges),
        np.empty(nodes, np.uint32),
        np.empty(nodes),
        np.empty(nodes),
        np.empty(nodes),
        np.empty(nodes, np.uint32),
    )
    pendants = Pendants(np.empty(edges, np.uint32), np.empty(edges, np.uint32), np.empty(edges))
    scores, converged = np.zeros(graph.offsets[-1]), np.empty(blocks, np.bool_)
    for b in range(blocks):
        own = scores[graph.offsets[b] : graph.offsets[b + 1]]
        postponed = load(graph, graph.offsets[b], len(own), alpha, block, pendants)
        for node in range(len(own) if len(personal) else 0):
            block.residuals[node] *= personal[graph.offsets[b] + node]
        core = block.queue[: substitute(block, own)]
        converged[b] = iterate(block, core, own, ITERATION_ERROR * (1 - alpha))
        for edge in range(postponed):
            own[pendants.targets[edge]] += pendants.shares[edge] * own[pendants.sources[edge]]
        if len(own) * EPSILON > ROUNDING_ERROR * (1 - alpha):  # No score exceeds len(own).
            for score in own:
                converged[b] &= 0 <= score * EPSILON <= ROUNDING_ERROR * (1 - alpha)
    return scores, converged


@inline
def load(
    graph: Graph, first: int, size: int, alpha: float, block: Block, pendants: Pendants
) -> np.uint64:
    """Fill `block` and `pendants`, and return how many of those there are."""
    rows, kept, postponed = graph.rows[first:], np.uint64(0), np.uint64(0)
    for node in range(size):
        block.inputs[node], block.residuals[node] = 0, 1 - alpha
    block.rows[0] = 0
    for node in range(size):
        start, end = np.uint64(rows[node]), np.uint64(rows[node + 1])
        scale, total = out_weight(graph.weights, start, end)
        returning = 0.0
        for edge in range(start, end if total > 0 else start):
            share = graph.weights[edge] * scale / total * alpha
            target = np.uint64(graph.targets[edge] - first)
            back = np.uint64(rows[target])
            if target == np.uint64(node):
                returning += share
            elif (
                (end - start > ONE or np.uint64(node) < target)
                and np.uint64(rows[target + ONE]) - back == ONE
                and graph.targets[back] == first + node
                and graph.weights[back] > 0
            ):
                returning += share * alpha
                pendants.sources[postponed], pendants.targets[postponed] = node, target
                pendants.shares[postponed] = share
                postponed += ONE
            else:
                block.targets[kept], block.shares[kept] = target, share
                block.inputs[target] += ONE
                kept += ONE
        block.rows[node + 1], block.gains[node] = kept, 1 / (1 - returning)
    return postponed


@inline
def out_weight(weights: Floats, start: np.uint64, end: np.uint64) -> tuple[float, float]:
    """A scale at which the sum of a row's weights does not overflow, and that sum."""
    total = shrunk = 0.0
    for edge in range(start, end):
        total += weights[edge]
    if total < np.inf:
        return 1.0, total
    for edge in range(start, end):
        shrunk += weights[edge] * 2.0**-64
    return 2.0**-64, shrunk


@inline
def substitute(block: Block, scores: Floats) -> int:
    """Solve each node once its sources are solved. Leave the core in `queue`; return its size."""
    done = listed = np.uint64(0)
    for node in range(len(scores)):
        block.queue[listed] = node
        listed += np.uint64(block.inputs[node] == 0)
    while done < listed:
        source = block.queue[done]
        score = scores[source] = block.residuals[source] * block.gains[source]
        for edge in range(block.rows[source], block.rows[source + ONE]):
            target = block.queue[listed] = block.targets[edge]
            block.residuals[target] += block.shares[edge] * score
            block.inputs[target] -= ONE
            listed += np.uint64(block.inputs[target] == 0)
        done += ONE
    size = 0
    for node in range(len(scores)):
        block.queue[np.uint64(size)] = node
        size += block.inputs[node] > 0
    return size


@inline
def iterate(block: Block, core: Ids, scores: Floats, limit: float) -> bool:
    """Sweep until Σ|residual| is within `limit`. Each sweep shrinks it by alpha at least."""
    supplied = 0.0
    for node in core:
        block.supplies[node] = block.residuals[node]
        supplied += block.residuals[node]
    for _ in range(MAX_SWEEPS):
        for node in core:
            flow = block.residuals[node] * block.gains[node]
            block.residuals[node] = 0.0
            scores[node] += flow
            for edge in range(block.rows[node], block.rows[node + ONE]):
                block.residuals[block.targets[edge]] += block.shares[edge] * flow
        if rescale(block, core, scores, supplied) <= limit:
            return True
    return False


@inline
def rescale(block: Block, core: Ids, scores: Floats, supplied: float) -> float:
    """Scale the scores so that the residuals sum to 0, if that shrinks Σ|residual|; return it.

    This removes at a stroke the part of the error that sweeps are slowest to remove.
    """
    total = before = after = 0.0
    for node in core:
        total += block.residuals[node]
        before += abs(block.residuals[node])
    growth = total / (supplied - total)
    for node in core:
        after += abs(
            block.residuals[node] + growth * (block.residuals[node] - block.supplies[node])
        )
    if not after < before:
        return before
    for node in core:
        block.residuals[node] += growth * (block.residuals[node] - block.supplies[node])
        scores[node] += growth * scores[node]
    return after
