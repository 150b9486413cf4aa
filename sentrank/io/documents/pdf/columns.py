"""Columns of prose that are drawn across the page, a line of each in turn."""

from bisect import bisect_right
from itertools import pairwise
from statistics import median

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.lines import Line

Columns = list[list[Line]]


def is_prose(column: list[Line]) -> bool:
    """Its lines have several words, are about equally long, and often begin inside a sentence."""
    if len(column) < 2 or median(wording.count_words(line.string) for line in column) < 3:
        return False
    widths = [line.right - line.left for line in column]
    going_on = sum(not line.string[0].isupper() for line in column[1:])
    return median(widths) > 0.75 * max(widths) and going_on >= 0.4 * (len(column) - 1)


def column_by_column(pieces: list[Line], found: list[Columns]) -> list[Line]:
    """Columns were found where they stand side by side. One may be longer than its neighbour."""
    places = {piece.text.sources[0]: at for at, piece in enumerate(pieces)}
    ordered: list[Line] = []
    for columns in found:
        gutters = [
            (median(line.right for line in one) + 9 * min(line.left for line in other)) / 10
            for one, other in pairwise(columns)
        ]
        own = [places.get(line.text.sources[0], -1) for column in columns for line in column]
        if max(own) < len(ordered):
            continue
        start, stop = min(at for at in own if at >= len(ordered)), max(own) + 1
        while start > len(ordered) and _stays_within(pieces[start - 1], pieces[start], gutters):
            start -= 1
        while stop < len(pieces) and _stays_within(pieces[stop], pieces[stop - 1], gutters):
            stop += 1
        ordered += pieces[len(ordered) : start]
        ordered += sorted(pieces[start:stop], key=lambda line: bisect_right(gutters, line.left))
    return ordered + pieces[len(ordered) :]


def _stays_within(line: Line, neighbour: Line, gutters: list[float]) -> bool:
    is_near = abs(line.base - neighbour.base) < 3.5 * line.size
    return is_near and not any(line.left < gutter < line.right for gutter in gutters)
