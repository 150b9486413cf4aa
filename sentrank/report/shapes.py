"""How each sentence is laid out on the page, by the block that it stands in."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sentrank.buffers import decoded
from sentrank.engine.annotate.blocks import KINDS
from sentrank.engine.batch import Batch

_BAR = re.compile(rb"(?<!\\)\|")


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
    previous, bars = -1, list[int]()
    for start, end, block in zip(*(each.tolist() for each in places), strict=True):
        if block < 0:
            yield Shape([(start, end)])
            continue
        kind, is_first, previous = KINDS[kinds[block]], block != previous, block
        if is_first:
            is_table = kind == "row" and data.startswith(b"|", starts[block])
            found = _BAR.finditer(data, starts[block], ends[block]) if is_table else ()
            bars = [bar.start() for bar in found]
        cells = _cells(bars, start, end) if len(bars) > 2 else [(start, end)]
        yield Shape(cells, kind, levels[block], pages[block], speakers[block], is_first)


def _cells(bars: list[int], start: int, end: int) -> list[tuple[int, int]]:
    """What the sentence has of each cell of its row. A cell of prose has several sentences."""
    edges = bars if end <= bars[-1] + 1 else [*bars, end]
    return [
        (max(left + 1, start), max(left + 1, start, min(right, end)))
        for left, right in pairwise(edges)
    ]
