"""From discourse units to sentences: where units lie, their scores, and their graph."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Floats, Ints, inline, kernel
from sentrank.kernels.arrays import Graph, Spans, Strings
from sentrank.kernels.characters import trim
from sentrank.kernels.offsets import count_code_points

LACKING = -(2**63)  # The start and the end of a unit that the text lacks.
NONE = -1
MIN, MEAN, MAX = range(3)


class Placement(NamedTuple):
    """How units and sentences meet. Both are numbered through the batch."""

    offsets: Ints  # Groups units by document; one that has none has its sentences.
    homes: Ints  # The sentence in which each unit starts, or `NONE`.
    covers: Ints  # A unit that starts in each sentence or else covers its start, or `NONE`.


class Edges(NamedTuple):
    """Edges between sentences, numbered through the batch; an end may be `NONE`."""

    sources: Ints
    targets: Ints
    directed: Bools
    weights: Floats


@kernel()
def misplaced_units(text: Strings, units: Spans) -> Bools:
    """Which units are not within their text, after the unit before."""
    misplaced = np.zeros(len(units.starts), np.bool_)
    for document in range(len(units.offsets) - 1):
        length = count_code_points(text.data, text.offsets[document], text.offsets[document + 1])
        reached = 0
        for unit in range(units.offsets[document], units.offsets[document + 1]):
            start, end = units.starts[np.uint64(unit)], units.ends[np.uint64(unit)]
            if start != LACKING or end != LACKING:
                misplaced[np.uint64(unit)] = not reached <= start <= end <= length
                reached = end
    return misplaced


@kernel()
def trim_spans(data: Bytes, kinds: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Spans of bytes without the white space at their ends."""
    new_starts, new_ends = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    for span in range(len(starts)):
        new_starts[span], new_ends[span] = trim(data, kinds, starts[span], ends[span])
    return new_starts, new_ends


@kernel()
def place_units(units: Spans, sentences: Spans) -> Placement:
    """A unit that starts between two sentences belongs to the second, if it reaches it."""
    offsets = np.zeros(len(units.offsets), np.int64)
    for document in range(len(offsets) - 1):
        count = units.offsets[document + 1] - units.offsets[document]
        default = sentences.offsets[document + 1] - sentences.offsets[document]
        offsets[document + 1] = offsets[document] + (count if count else default)
    homes, covers = np.empty(offsets[-1], np.int64), np.empty(len(sentences.starts), np.int64)
    for document in range(len(offsets) - 1):
        first, last = sentences.offsets[document], sentences.offsets[document + 1]
        low, high = units.offsets[document], units.offsets[document + 1]
        base = offsets[document]
        for sentence in range(first, last):
            covers[sentence] = NONE
        if low < high:
            starts, ends = units.starts[low:high], units.ends[low:high]
            meet(starts, ends, base, sentences, first, last, homes, covers)
            continue
        for step in range(last - first):
            homes[base + step], covers[first + step] = first + step, base + step
    return Placement(offsets, homes, covers)


@inline
def meet(
    starts: Ints,
    ends: Ints,
    base: int,
    sentences: Spans,
    sentence: int,
    last: int,
    homes: Ints,
    covers: Ints,
) -> None:
    for step in range(len(starts)):
        unit, start, end = base + step, starts[step], ends[step]
        homes[unit] = NONE
        if start == end:
            continue
        while sentence < last and sentences.ends[sentence] <= start:
            sentence += 1
        if sentence < last and sentences.starts[sentence] < end:
            homes[unit], covers[sentence] = sentence, unit
            while sentence + 1 < last and sentences.starts[sentence + 1] < end:
                sentence += 1
                covers[sentence] = unit


@kernel()
def reduce_scores(scores: Floats, placement: Placement, reducer: int) -> Floats:
    """Each sentence's score from those of its units; 0 where no unit touches it."""
    reduced, counts = np.zeros(len(placement.covers)), np.zeros(len(placement.covers))
    for unit in range(len(scores)):
        if placement.homes[unit] == NONE:
            continue
        home, score = np.uint64(placement.homes[unit]), scores[unit]
        if reducer == MEAN:
            reduced[home] += score
        elif reducer == MAX:  # Scores are positive.
            reduced[home] = max(reduced[home], score)
        else:
            reduced[home] = min(reduced[home] if counts[home] else score, score)
        counts[home] += 1
    for sentence in range(len(reduced)):
        if counts[sentence] == 0 and placement.covers[sentence] != NONE:
            reduced[sentence] = scores[placement.covers[sentence]]
        elif reducer == MEAN:
            reduced[sentence] /= max(counts[sentence], 1)
    return reduced


@kernel()
def sentence_graph(offsets: Ints, edges: Edges) -> Graph:
    """Drop the edges inside a sentence, and count parallel ones once, at their largest weight."""
    sentences = offsets[-1]
    rows = np.zeros(sentences + 2, np.int64)
    for edge in range(len(edges.sources)):
        if joins_two(edges, edge):
            rows[edges.sources[edge] + 2] += 1
            rows[edges.targets[edge] + 2] += not edges.directed[edge]
    for sentence in range(sentences):
        rows[sentence + 2] += rows[sentence + 1]
    graph = Graph(offsets, rows[:-1], np.empty(rows[-1], np.uint32), np.empty(rows[-1]))
    for edge in range(len(edges.sources)):
        if joins_two(edges, edge):
            append(graph, edges.sources[edge], edges.targets[edge], edges.weights[edge])
            if not edges.directed[edge]:
                append(graph, edges.targets[edge], edges.sources[edge], edges.weights[edge])
    kept = merge_parallel(graph, np.zeros(sentences, np.int64))
    return Graph(offsets, graph.rows, graph.targets[:kept], graph.weights[:kept])


@inline
def joins_two(edges: Edges, edge: int) -> bool:
    source, target = edges.sources[edge], edges.targets[edge]
    return source != target and min(source, target) != NONE


@inline
def append(graph: Graph, source: int, target: int, weight: float) -> None:
    slot = graph.rows[source + 1]  # It runs from the row's start to its end as the row fills.
    graph.targets[slot], graph.weights[slot] = target, weight
    graph.rows[source + 1] += 1


@inline
def merge_parallel(graph: Graph, after_latest: Ints) -> int:
    """`after_latest` holds, for each target, one more than the slot of the last edge to it."""
    kept = start = 0
    for source in range(len(graph.rows) - 1):
        end = graph.rows[source + 1]
        for edge in range(start, end):
            target, weight = graph.targets[edge], graph.weights[edge]
            if after_latest[target] > graph.rows[source]:
                slot = after_latest[target] - 1
                graph.weights[slot] = max(graph.weights[slot], weight)
            else:
                graph.targets[kept], graph.weights[kept] = target, weight
                kept = after_latest[target] = kept + 1
        graph.rows[source + 1], start = kept, end
    return kept
