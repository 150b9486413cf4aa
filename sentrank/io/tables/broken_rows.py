"""Rows of CSV that a line break in an unquoted cell divides, told from rows that are just short."""

import re

import numpy as np

from sentrank.io.tables.text_tables import Records
from sentrank.jit.compiler import Ints

_MOST_HELD_BYTES = 1 << 16
_SENTENCE_END = re.compile(r"[.!?…。][\"'”’)]*$")


def unbroken_count(records: Records, cells: Ints, width: int) -> int:
    """How many records can be taken now, so that no short one is parted from a neighbour."""
    count = len(records)
    while count and records.used - records.starts[count - 1] < _MOST_HELD_BYTES:
        count -= 1
        if not count or min(cells[count - 1], cells[count]) >= width:
            return count
    return len(records)


def broken_rows(
    records: Records, cells: Ints, width: int, delimiter: bytes, text_at: int
) -> list[int]:
    """The pieces of such rows. One of two pieces is short, and the second starts like no row."""
    is_short, broken = cells < width, list[int]()

    def line(row: int) -> bytes:
        return bytes(records.data[records.starts[row] : records.ends[row]]).strip(b"\r\n")

    def first_cell(row: int) -> str:
        return line(row).partition(delimiter)[0].decode(errors="replace").strip()

    start = filled = 0
    for row in np.flatnonzero(is_short[:-1] | is_short[1:]).tolist():
        if broken[-1:] != [row]:
            start, filled = row, cells[row]
        is_open = filled < width or (filled == width and text_at == width - 1)
        if not is_open or line(row).endswith(b'"') or line(row + 1).startswith(b'"'):
            continue
        filled += cells[row + 1] - 1
        first, then = first_cell(start), first_cell(row + 1)
        if text_at == 0:
            goes_on = then[:1].islower() and (filled <= width or not first[:1].islower())
            goes_on |= filled == width and cells[row] == 1 and not _SENTENCE_END.search(first)
        else:
            is_likely = filled <= width or then[:1].islower() or first.isdigit()
            goes_on = is_likely and bool(then) and _shape(first) != _shape(then)
        broken += [row, row + 1] if goes_on else []
    return broken


def _shape(cell: str) -> tuple[bool, ...]:
    return " " in cell, any(map(str.isdigit, cell)), bool(_SENTENCE_END.search(cell))
