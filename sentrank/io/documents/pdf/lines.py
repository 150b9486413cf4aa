"""From the characters of a page to its lines, cut at each gap that may part columns or cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from unicodedata import normalize

import numpy as np

from sentrank.io.documents.pdf import spelling
from sentrank.io.documents.pdf.glyphs import BOLD, FIXED, ITALIC, MATH, Glyphs

PAGE_SHIFT = 32
ADDED = -1
_WIDE_GAP, _WORD_GAP = 0.9, 0.17  # In ems, as are all distances here that are not in points.
_SHAPED = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")
_RAISED = dict(zip(map(ord, "0123456789+-−()"), map(ord, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾"), strict=True))


@dataclass(slots=True)
class Text:
    """A string that knows where its characters were drawn."""

    string: str
    sources: np.ndarray  # Of each character: `page << PAGE_SHIFT | index on the page`, or `ADDED`.

    def __getitem__(self, part: slice) -> "Text":
        return Text(self.string[part], self.sources[part])

    @classmethod
    def of(cls, parts: Iterable["Text | str"]) -> "Text":
        texts = [_added(each) if isinstance(each, str) else each for each in parts]
        if len(texts) == 1:
            return texts[0]
        return Text(
            "".join([each.string for each in texts]),
            np.concatenate([each.sources for each in texts]),
        )

    def without(self, pattern: re.Pattern[str]) -> "Text":
        cuts = [at for found in pattern.finditer(self.string) for at in found.span()]
        kept = zip([0, *cuts[1::2]], [*cuts[::2], None], strict=True)
        return Text.of(self[start:end] for start, end in kept) if cuts else self

    def in_plain_letters(self) -> "Text":
        """Without ligatures, and without the shaped forms of Arabic letters."""
        if not _SHAPED.search(self.string):
            return self
        letters = [normalize("NFKC", c).strip() if _SHAPED.match(c) else c for c in self.string]
        return Text("".join(letters), np.repeat(self.sources, [*map(len, letters)]))


@lru_cache(64)
def _added(string: str) -> Text:
    return Text(string, np.full(len(string), ADDED))


SPACE = _added(" ")


@dataclass(slots=True, eq=False)
class Line:
    """Its place is in points, on a page that is turned and mirrored to read like an English one."""

    text: Text
    page: int
    left: float
    right: float
    base: float  # From the top of the page down to the baseline.
    size: float
    bold: float  # The share of its characters that are so, like the next three.
    italic: float
    fixed: float
    math: float
    emphasis: int  # How many characters at its start are bold or italic.
    is_turned: bool  # It does not run in the direction of the page's other text.
    string: str = field(init=False)

    def __post_init__(self) -> None:
        self.string = self.text.string

    def overlaps(self, other: "Line") -> bool:
        return self.left < other.right and other.left < self.right

    def is_level_with(self, other: "Line") -> bool:
        return abs(self.base - other.base) < 0.5 * max(self.size, other.size)


@dataclass(slots=True)
class Page:
    height: float
    lines: list[Line]


def joined(pieces: Sequence[Line]) -> Line:
    """One line from pieces that stand side by side."""
    if len(pieces) == 1:
        return pieces[0]
    length = sum(len(each.string) for each in pieces)
    bold, italic, fixed, math = (
        sum(getattr(each, name) * len(each.string) for each in pieces) / length
        for name in ("bold", "italic", "fixed", "math")
    )
    return replace(
        max(pieces, key=lambda each: len(each.string)),
        text=Text.of([part for each in pieces for part in (SPACE, each.text)][1:]),
        emphasis=pieces[0].emphasis,
        left=min(each.left for each in pieces),
        right=max(each.right for each in pieces),
        bold=bold,
        italic=italic,
        fixed=fixed,
        math=math,
    )


def page_of(glyphs: Glyphs, bounds: np.ndarray, dots: np.ndarray, number: int) -> Page:
    glyphs = spelling.with_accents(glyphs)
    if not len(glyphs.code):
        return Page(0, [])
    direction = (glyphs.angle + 5) // 10 * 10 % 360  # A scan is seldom quite straight.
    usual = int(np.bincount(direction).argmax())
    left, right, base = upright(glyphs.box, glyphs.origin, direction)
    corners = bounds.reshape(2, 2)
    edges = upright(np.tile(bounds, (2, 1)), corners, np.full(2, usual))[2]
    base -= edges.min()
    em = np.maximum(glyphs.size, np.roll(glyphs.size, 1))
    opens = (np.abs(np.diff(base, prepend=np.inf)) > 0.6 * em) | (
        direction != np.roll(direction, 1)
    )
    backward = spelling.is_right_to_left(glyphs.code)
    gap = left - np.roll(right, 1)
    if backward.any():
        order, gaps = _reordered(glyphs, left, right, np.flatnonzero(opens))
        spaced = np.where(np.isnan(gaps), glyphs.spaced, gaps > _WORD_GAP * em)
        glyphs, base = glyphs.take(order)._replace(spaced=spaced), base[order]
        left, right = left[order], right[order]
        gap = np.where(np.isnan(gaps), left - np.roll(right, 1), gaps)
        spelling.turn_brackets(glyphs, ~np.isnan(gaps))
        if backward.mean() > 0.5:
            left, right = -right, -left
    opens |= (gap > _WIDE_GAP * em) | (gap < -3 * np.minimum(glyphs.size, np.roll(glyphs.size, 1)))
    shifts = np.diff(base, prepend=0) != 0  # There PDFium puts a line break in place of a space.
    glyphs.spaced[shifts & (gap > _WORD_GAP * em)] = True
    lines = _lines(glyphs, opens, left, right, base, direction != usual, number)
    if usual == 0 and len(dots):
        lines = _with_bullets(lines, (dots[:, :2] + dots[:, 2:]) / 2 * [1, -1] - [0, edges.min()])
    return Page(float(np.ptp(edges)), lines)


def _with_bullets(lines: list[Line], dots: np.ndarray) -> list[Line]:
    """Write a bullet before each line that has a dot drawn just before it."""
    left, base, size = np.array([(line.left, line.base, line.size) for line in lines]).T[:, :, None]
    before, above = (left - dots[:, 0]) / size, (base - dots[:, 1]) / size
    is_marked = ((before > 0.4) & (before < 1.6) & (above > 0.1) & (above < 0.6)).any(1)
    return [
        replace(line, text=Text.of(["• ", line.text]), left=line.left - line.size) if own else line
        for line, own in zip(lines, is_marked.tolist(), strict=True)
    ]


def upright(
    box: np.ndarray, origin: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Left, right and baseline, for a reader who turns the page to this direction."""
    if not direction.any():
        return box[:, 0], box[:, 2], -origin[:, 1]
    cos, sin = np.cos(np.radians(direction)), np.sin(np.radians(direction))
    x, y = (box[:, 0] * cos, box[:, 2] * cos), (box[:, 1] * sin, box[:, 3] * sin)
    left, right = np.minimum(*x) + np.minimum(*y), np.maximum(*x) + np.maximum(*y)
    return left, right, origin[:, 0] * sin - origin[:, 1] * cos


def _reordered(
    glyphs: Glyphs, left: np.ndarray, right: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The order of reading, and in lines where it changes, the gap before each character."""
    order, gaps = np.arange(len(left)), np.full(len(left), np.nan)
    backward = spelling.is_right_to_left(glyphs.code)
    for start, stop in pairwise([*starts.tolist(), len(left)]):
        if backward[start:stop].any():
            own = np.arange(start, stop)
            turns = spelling.in_logical_order(glyphs.take(own), left[own], right[own])
            across = np.argsort(left[own], kind="stable")
            widths = left[own][across][1:] - np.maximum.accumulate(right[own][across])[:-1]
            rank = np.argsort(across)[turns]
            # Between two runs of different directions, the gap lies at the edge of what was read.
            low, high = np.minimum.accumulate(rank)[:-1], np.maximum.accumulate(rank)[:-1]
            edge = np.where(rank[1:] < low, low - 1, np.minimum(high, len(widths) - 1))
            side = np.where(np.abs(np.diff(rank)) == 1, np.minimum(rank[1:], rank[:-1]), edge)
            order[own], gaps[own] = own[turns], [0, *np.maximum(widths[side], 0)]
    return order, gaps


def _lines(
    glyphs: Glyphs,
    opens: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    base: np.ndarray,
    is_turned: np.ndarray,
    number: int,
) -> list[Line]:
    starts, line = np.flatnonzero(opens), np.cumsum(opens) - 1
    counts = np.diff(starts, append=len(opens))
    typical = np.lexsort((glyphs.size, line))[starts + counts * 2 // 3]
    sizes, bases = glyphs.size[typical], base[typical]
    codes = glyphs.code
    is_raised = (glyphs.size < 0.87 * sizes[line]) & (bases[line] - base > 0.2 * sizes[line])
    codes[is_raised] = [_RAISED.get(code, code) for code in codes[is_raised].tolist()]
    is_math = (glyphs.style & MATH > 0) | (codes >> 8 == 0x22) | (codes >> 10 == 0x75)
    flags = [*(glyphs.style & style > 0 for style in (BOLD, ITALIC, FIXED)), is_math]
    shares = [np.add.reduceat(each.astype(int), starts) / counts for each in flags]
    spaces = np.flatnonzero(glyphs.spaced & ~opens)
    page = Text(
        np.insert(codes, spaces, ord(" ")).astype("<u4").tobytes().decode("utf-32-le"),
        np.insert(glyphs.number | number << PAGE_SHIFT, spaces, ADDED),
    )
    place = np.arange(len(codes)) + np.cumsum(glyphs.spaced & ~opens)  # In the page's text.
    ends = place[starts + counts - 1] + 1
    plain = np.where(glyphs.style & (BOLD | ITALIC), ends[line], place)
    emphasis = np.minimum.reduceat(plain, starts) - place[starts]
    places = [np.minimum.reduceat(left, starts), np.maximum.reduceat(right, starts), bases]
    fields = (place[starts], ends, *places, sizes.round(1), *shares, emphasis, is_turned[starts])
    return [
        Line(page[start:end].in_plain_letters(), number, *values)
        for start, end, *values in zip(*(each.tolist() for each in fields), strict=True)
    ]
