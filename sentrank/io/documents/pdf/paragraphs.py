"""From the lines of a page to its paragraphs, in the order of reading."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.lines import Line, Page, Text
from sentrank.io.documents.pdf.parts import Part, Type
from sentrank.io.documents.pdf.tables import lines_and_rows
from sentrank.io.documents.pdf.wrapping import Vocabulary

_MOST_ORDERED = 300  # A page with more parts is a map or a chart, and stays as it is drawn.
_NEIGHBOURS = 4  # The lines on either side of a line that show how wide its column is.


def usual_leadings(pages: Iterable[Page]) -> dict[float, float]:
    """For each size of type, the distance between the baselines within a paragraph."""
    steps = Counter(
        (line.size, round(line.base - above.base))
        for page in pages
        for above, line in pairwise(page.lines)
        if line.size == above.size
        and 0.8 * line.size < line.base - above.base < 3 * line.size
        and len(above.string) > 20
        and not (wording.is_finished(above.string) or line.string[0].isupper())
    )
    return {size: step for (size, step), _ in reversed(steps.most_common())}


class Typesetting:
    """The habits of a document, which tell where its paragraphs end."""

    def __init__(self, pages: list[Page], body: Type) -> None:
        self.body, self._leadings = body, usual_leadings(pages)
        self.vocabulary = Vocabulary(line for page in pages for line in page.lines)

    def parts_of(self, page: Page, beside_margins: set[Line]) -> list[Part]:
        apart = [line for line in page.lines if line.is_turned or line in beside_margins]
        pieces = [line for line in page.lines if not (line.is_turned or line in beside_margins)]
        parts: list[Part] = []
        for _, run in groupby(lines_and_rows(pieces, self.vocabulary), type):
            found = [*run]
            parts += [each for each in found if isinstance(each, Part)]
            parts += self._paragraphs([each for each in found if isinstance(each, Line)])
        return _in_reading_order(parts) + [Part.of([line], line.text, "aside") for line in apart]

    def _paragraphs(self, lines: list[Line]) -> Iterator[Part]:
        start = 0
        for at in range(1, len(lines) + 1):
            if at == len(lines) or not self._goes_on(lines, start, at):
                own, start = lines[start:at], at
                if all(map(self._is_code, own)):
                    yield Part.of(own, _listing(own), "code")
                else:
                    yield Part.of(own, self.vocabulary.unwrap([line.text for line in own]))

    def _is_code(self, line: Line) -> bool:
        return line.fixed > 0.9 and not self.body.fixed

    def _goes_on(self, lines: list[Line], start: int, at: int) -> bool:
        """Whether the line at `at` belongs to the paragraph that began at `start`."""
        above, line, first = lines[at - 1], lines[at], lines[start]
        size, drop = max(line.size, above.size), line.base - above.base
        if self._is_code(first) and self._is_code(above):
            return self._is_code(line) and 0 < drop < 3.2 * size
        is_open = not wording.is_finished(above.string)
        is_mid_sentence = is_open and line.string[0].islower()
        if abs(drop) < size and -size < line.left - above.right < size:
            return True  # A fraction or an index has shifted the baseline.
        leading = max(self._leadings.get(line.size, 1.35 * size), 1.1 * size)
        if not 0 < drop < leading * (1.6 if is_mid_sentence else 1.2) + 0.5:
            return False
        near = [x for x in lines[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS] if x.overlaps(above)]
        near = [x for x in near if abs(x.size - above.size) < 0.1 * size] or [above]
        left, right = min(x.left for x in near), max(x.right for x in near)
        if line.right < left or line.left > right:
            return False
        if abs(line.size - above.size) > (0.2 if is_mid_sentence else 0.07) * size:
            return False
        if wording.BULLET.match(line.string) and not (
            line.string[0] in "–—" and is_open and not wording.BULLET.match(first.string)
        ):
            return False
        if wording.LEADER.search(above.string[-30:]):
            return False
        room, word = right - above.right, _first_word_width(line)
        is_short = room > word + size
        if _is_numbered(line) and (
            is_short
            or not is_open
            or (
                _is_numbered(first)
                and line.left < first.left + size
                and (above is first or line.left < above.left - size / 2)
            )
        ):
            return False
        if is_mid_sentence:
            return not (self._is_code(line) and is_short)
        if (above.bold > 0.9 and line.bold < 0.5 and is_short) or (
            line.bold > 0.9 and above.bold < 0.1
        ):
            return False
        if above.bold > 0.9 and line.bold < 0.1 and line.string[0].isupper() and above is first:
            return False
        is_centred = abs(line.left + line.right - above.left - above.right) < size
        if is_open:
            is_display = size > 1.15 * self.body.size or min(line.bold, above.bold) > 0.9
            if is_display and is_centred:
                return True
            return room < word + max(size, 0.25 * (right - left))
        is_indented = line.left - above.left > 0.6 * size and not (above is first and _hangs(first))
        is_outdented = (
            above is not first
            and above.left - line.left > 0.6 * size
            and line.left < first.left + size
        )
        return not (is_short or is_indented or is_outdented)


def _is_numbered(line: Line) -> bool:
    return bool(wording.NUMBERING.match(line.string) or wording.CITATION_KEY.match(line.string))


def _hangs(line: Line) -> bool:
    return _is_numbered(line) or bool(wording.BULLET.match(line.string))


def _first_word_width(line: Line) -> float:
    length = 1 if wording.UNSPACED.match(line.string) else len(line.string.partition(" ")[0])
    return (line.right - line.left) * (length + 1) / len(line.string)


def _listing(lines: list[Line]) -> Text:
    """Code keeps its lines and their indentation."""
    widest = max(lines, key=lambda line: len(line.string))
    width = max((widest.right - widest.left) / len(widest.string), 0.4 * widest.size)
    left = min(line.left for line in lines)
    parts: list[Text | str] = [lines[0].text]
    for above, line in pairwise(lines):
        breaks = "\n\n" if line.base - above.base > 1.9 * line.size else "\n"
        parts += [breaks + " " * min(round((line.left - left) / width), 80), line.text]
    return Text.of(parts)


def _in_reading_order(parts: list[Part]) -> list[Part]:
    """The order of drawing, but each part waits for those above it and for a column to its left."""
    if not 1 < len(parts) <= _MOST_ORDERED:
        return parts
    left, right, top, bottom = np.array([(p.left, p.right, p.top, p.bottom) for p in parts]).T
    is_column = np.array([len(part.lines) > 2 and part.kind != "row" for part in parts])
    is_above = (bottom < top[:, None]) & (left < right[:, None]) & (right > left[:, None])
    is_beside = (right < left[:, None]) & (top < bottom[:, None]) & (bottom > top[:, None])
    waits_for = is_above | (is_beside & is_column & is_column[:, None])
    is_new, order = np.ones(len(parts), bool), []
    for start in range(len(parts)):
        path = [start] if is_new[start] else []
        while path:
            is_new[path[-1]] = False
            earlier = waits_for[path[-1]] & is_new
            if earlier.any():
                path.append(int(earlier.argmax()))
            else:
                order.append(parts[path.pop()])
    return order
