"""The order in which the parts of a page are read."""

import math
from dataclasses import dataclass

import numpy as np

from sentrank.io.documents.pdf.parts import Part

_MOST_FRAMES = 300  # A page with more is a map or a chart, and stays as it is drawn.


@dataclass(slots=True)
class _Frame:
    """Parts that are drawn one under the other, in one column."""

    parts: list[Part]
    left: float
    right: float
    measure: float  # The width of its narrowest paragraph of several lines, if it has one.

    def takes(self, part: Part) -> bool:
        last = self.parts[-1]
        width = max(self.right, part.right) - min(self.left, part.left)
        is_under = 0 < part.top - last.bottom < 4 * part.type.size and part.overlaps(last)
        return is_under and width < 1.3 * min(self.measure, _measure(part))


def _measure(part: Part) -> float:
    return part.right - part.left if len(part.lines) > 1 and part.kind != "row" else math.inf


def _frames(parts: list[Part]) -> list[_Frame]:
    frames: list[_Frame] = []
    for part in parts:
        if not (frames and frames[-1].takes(part)):
            frames.append(_Frame([], math.inf, -math.inf, math.inf))
        frame = frames[-1]
        frame.parts.append(part)
        frame.left, frame.right = min(frame.left, part.left), max(frame.right, part.right)
        frame.measure = min(frame.measure, _measure(part))
    return frames


def in_reading_order(parts: list[Part]) -> list[Part]:
    """The order of drawing, but each frame waits for those above it and for columns to its left."""
    frames = _frames(parts)
    if not 1 < len(frames) <= _MOST_FRAMES:
        return parts
    places = [(f.left, f.right, f.parts[0].top, f.parts[-1].bottom, f.measure) for f in frames]
    left, right, top, bottom, measure = np.array(places).T
    is_above = (bottom < top[:, None]) & (left < right[:, None]) & (right > left[:, None])
    is_beside = (right < left[:, None]) & (top < bottom[:, None]) & (bottom > top[:, None])
    is_column = np.isfinite(measure)
    waits_for = is_above | (is_beside & is_column & is_column[:, None])
    is_new, ordered = np.ones(len(frames), bool), []
    for start in range(len(frames)):
        path = [start] if is_new[start] else []
        while path:
            is_new[path[-1]] = False
            earlier = waits_for[path[-1]] & is_new
            if earlier.any():
                path.append(int(earlier.argmax()))
            else:
                ordered += frames[path.pop()].parts
    return ordered
