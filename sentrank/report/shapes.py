"""How each sentence is laid out on the page, by the block that it stands in."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sentrank.buffers import decoded
from sentrank.engine.annotate.blocks import KINDS
from sentrank.engine.batch import Batch

_BAR = re.compile(rb"(?<!\\)\|")
_FENCED = re.compile(rb"(?s)(?:```|~~~)[^\n]*\n(.+)\n[`~]{3,}")
_RULE = re.compile(rb"\n[-|: \t\r]+$")


class Shape(NamedTuple):
    cells: list[tuple[int, int]]  # In bytes of the batch's text. Just one, unless it is in a table.
    kind: str = "paragraph"
    level: int = 0  # 0 where unknown, like the page.
    page: int = 0
    speaker: str = ""
    is_first: bool = False  # In its block.


def shapes_of(batch: Batch) -> Iterator[Shape]:
    _, starts, ends, kinds, levels, pages = (each.tolist() for each in batch.blocks)
    speakers, data = decoded(batch.speakers), batch.text.data.tobytes()
    places = (batch.sentences.starts, batch.sentences.ends, batch.sentence_blocks)
    bodies, previous, bars = batch.layout.bodies.tolist(), -1, list[int]()
    for start, end, block in zip(*(each.tolist() for each in places), strict=True):
        if block < 0:
            yield Shape([(start, end)])
            continue
        kind, is_first, previous = KINDS[kinds[block]], block != previous, block
        if is_first:
            is_table = kind == "row" and data.startswith(b"|", starts[block])
            bars = _bars(data, starts[block], ends[block]) if is_table else []
        # A plain text has its labels, list marks and hashes in its blocks.
        start = bodies[block] if start < bodies[block] < end else start
        if kind == "code" and (fenced := _FENCED.fullmatch(data, start, end)):
            start, end = fenced.span(1)
        cells = _cells(bars, start, end) if len(bars) > 2 else [(start, end)]
        speaker = speakers[block] if kind == "turn" else ""
        yield Shape(cells, kind, levels[block], pages[block], speaker, is_first)


def _bars(data: bytes, start: int, end: int) -> list[int]:
    """The edges of a row's cells. A header's line of dashes has none, and the last may be open."""
    row = _RULE.sub(b"", data[start:end]).rstrip()
    bars = [start + bar.start() for bar in _BAR.finditer(row)]
    return bars if bars[-1] == start + len(row) - 1 else [*bars, start + len(row)]


def _cells(bars: list[int], start: int, end: int) -> list[tuple[int, int]]:
    """What the sentence has of each cell of its row. A cell of prose has several sentences."""
    spans = ((max(left + 1, start), min(right, end)) for left, right in pairwise(bars))
    return [(low, max(low, high)) for low, high in spans]
