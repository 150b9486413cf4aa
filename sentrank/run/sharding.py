"""One task's part of an input. Every task finds the same division, from the files' sizes alone."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from heapq import heapreplace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from sentrank.errors import InputError
from sentrank.io.corpus import Corpus
from sentrank.io.files.sources import split_ending
from sentrank.io.reader import Chunk, Reader, Span
from sentrank.run.options import Shard
from sentrank.run.shares import Share

# Where the earlier rows cannot be counted without reading them, each task or file has so many ids.
ID_STRIDE = 10**10
_SLICES_A_SHARD = 64
_SPAN_BYTES = 4 << 20


class Piece(NamedTuple):
    """Some adjoining rows of a reader."""

    size: int
    chunks: Callable[[], Iterator[Chunk]]
    rows: int | None = None  # None if they are not counted yet.


class Portion(Reader):
    """Reads only some pieces of a table. Its bounds are the indexes of those."""

    def __init__(self, pieces: Sequence[Piece], is_indexed: bool) -> None:
        self._pieces, self.is_indexed = pieces, is_indexed
        self.size = sum(piece.size for piece in pieces)

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        for piece in self._pieces[slice(*bounds)] if bounds else self._pieces:
            yield from piece.chunks()

    def spans(self, size: int) -> Iterator[Span]:
        for piece in self._pieces:
            rows = sum(chunk.rows for chunk in piece.chunks()) if piece.rows is None else piece.rows
            if rows:  # A span may go to another process, which needs no other piece.
                yield Span(Portion([piece], self.is_indexed), rows, piece.size, None)


def shard_of(corpus: Corpus, shard: Shard) -> Corpus:
    """The rows of one task. Those of all tasks, one after another, are the input."""
    check_divisible(corpus)
    readers, step = corpus.readers, max((corpus.size or 0) // (shard.total * _SLICES_A_SHARD), 1)
    counts = [max((each.size or 0) // step, 1) if _can_cut(each) else 1 for each in readers]
    slices = [(index, part) for index, count in enumerate(counts) for part in range(count)]
    sizes = [max((readers[index].size or 0) // counts[index], 1) for index, _ in slices]
    start, stop = even_bounds(sizes, shard.total)[shard.number : shard.number + 2]
    own: list[Reader] = []
    first_row = 0
    for index, some in groupby(slices[start:stop], lambda pair: pair[0]):
        parts = [part for _, part in some]
        share = parts[0] / counts[index], (parts[-1] + 1) / counts[index]
        portion, rows_before = _portion(readers[index], *share, step)
        if not own and corpus.is_indexed:
            rows_before += sum(map(row_count, readers[:index]))
        first_row = first_row if own else rows_before
        own.append(portion)
    part, is_counted = copy(corpus), corpus.is_indexed or corpus.is_in_memory
    part.readers, part.size = own, sum(each.size or 0 for each in own)
    offset = first_row if is_counted else shard.number * ID_STRIDE
    part.request = replace(corpus.request, id_offset=offset)
    return part


def check_divisible(corpus: Corpus) -> None:
    if corpus.asked.settings.group_by is not None:
        raise InputError(
            "shard and per_file divide the input, and would divide its groups; "
            "leave them out, and use --cluster for several machines"
        )
    if not (corpus.divisible or corpus.is_in_memory):
        raise InputError("a pipe or a stream cannot be divided; save the input to a file first")


def row_count(reader: Reader) -> int:
    return sum(span.rows for span in reader.spans(_SPAN_BYTES))


def even_bounds(sizes: Sequence[int], count: int) -> list[int]:
    """Where to cut a sequence into `count` runs, so that the largest is as small as can be."""
    ends = [0, *accumulate(sizes)]

    def earliest_bounds(limit: int) -> list[int]:
        bounds = [len(sizes)]
        for _ in range(count):
            bounds.append(bisect_left(ends, ends[bounds[-1]] - limit))
        return bounds[::-1]

    limit = bisect_left(range(ends[-1] + 1), True, key=lambda most: not earliest_bounds(most)[0])
    bounds = [0]
    for left, earliest in zip(range(count, 0, -1), earliest_bounds(limit)[1:], strict=True):
        begun = ends[bounds[-1]]
        fair = bisect_left(ends, begun - (begun - ends[-1]) // left)
        bounds.append(min(max(fair, earliest), bisect_right(ends, begun + limit) - 1))
    return bounds


def dealt(sizes: Sequence[int], shard: Shard) -> list[int]:
    """The indexes of a task's files. Each in turn, largest first, goes to the least loaded task."""
    loads, own = [(0, number) for number in range(shard.total)], []
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        load, number = loads[0]
        heapreplace(loads, (load + max(sizes[index], 1), number))
        own += [index] * (number == shard.number)
    return sorted(own)


def _can_cut(reader: Reader) -> bool:
    """A compressed table would have to be unpacked whole by every task that has a part of it."""
    return reader.is_indexed or not any(split_ending(each.path)[2] for each in reader.sources)


def _portion(reader: Reader, start: float, stop: float, step: int) -> tuple[Reader, int]:
    """A share of a reader's bytes, and the number of rows before it if that is known."""
    if (start, stop) == (0, 1):
        return reader, 0
    if reader.has_lines:
        first, last = (int((reader.size or 0) * share) for share in (start, stop))
        ranges = pairwise([*range(first, last, _SPAN_BYTES), last])
        pieces = [Piece(b - a, partial(reader.chunks_between, a, b)) for a, b in ranges]
        return Portion(pieces, is_indexed=False), 0
    spans = list(reader.spans(min(max(step, 1 << 12), _SPAN_BYTES)))
    ends = [0, *accumulate(max(span.size, 1) for span in spans)]
    pieces, rows_before = [], 0
    for span, (begin, end) in zip(spans, pairwise(ends), strict=True):
        first, last = (
            round(span.rows * min(max((share * ends[-1] - begin) / (end - begin), 0), 1))
            for share in (start, stop)
        )
        rows_before += first
        if first < last:
            cut = Share([span], 0, range(first, last))
            pieces.append(Piece(cut.size, cut.chunks, last - first))
    return Portion(pieces, is_indexed=True), rows_before
