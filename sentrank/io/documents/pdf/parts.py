"""A part of a page on its way to becoming a block."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sentrank.io.documents.pdf.lines import Line, Text
from sentrank.schema import BlockKind


class Type(NamedTuple):
    """How text is set."""

    size: float
    bold: bool
    italic: bool
    fixed: bool

    def has_size(self, size: float) -> bool:
        return abs(self.size - size) <= 0.06 * size


def usual_type(lines: Iterable[Line]) -> Type:
    """The one that covers most of the paper."""
    areas: dict[tuple[float, bool, bool, bool], float] = defaultdict(float)
    for line in lines:
        own = line.size, line.bold > 0.8, line.italic > 0.8, line.fixed > 0.8
        areas[own] += (line.right - line.left) * line.size
    return Type(*max(areas, key=areas.__getitem__))


@dataclass(slots=True, eq=False)
class Part:
    lines: list[Line]
    text: Text
    type: Type
    left: float
    right: float
    top: float
    bottom: float
    kind: BlockKind = "paragraph"
    level: int | None = None
    is_formula: bool = False

    @classmethod
    def of(cls, lines: list[Line], text: Text, kind: BlockKind = "paragraph") -> "Part":
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        top = min(line.base - 0.7 * line.size for line in lines)
        bottom = max(line.base for line in lines)
        return cls(lines, text, usual_type(lines), left, right, top, bottom, kind)

    @property
    def string(self) -> str:
        return self.text.string

    @property
    def page(self) -> int:
        return self.lines[0].page

    def overlaps(self, other: "Part") -> bool:
        return self.left < other.right and other.left < self.right
