"""From the lines of a page to its paragraphs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.lines import Line, Page, Text
from sentrank.io.documents.pdf.order import in_reading_order
from sentrank.io.documents.pdf.parts import Part, Type
from sentrank.io.documents.pdf.tables import lines_and_rows
from sentrank.io.documents.pdf.wrapping import Vocabulary

_LINK = re.compile(r"\S*(?:://|@|www\.)\S+")  # Often set in the type of code.
_NEIGHBOURS = 4  # The lines on either side of a line that show how wide its column is.


def usual_leadings(pages: Iterable[Page]) -> dict[float, float]:
    """For each size of type, the distance between the baselines within a paragraph."""
    steps = Counter(
        (line.size, round(line.base - above.base))
        for page in pages
        for above, line in pairwise(page.lines)
        if line.size == above.size
        and not line.string[0].isupper()
        and 0.8 * line.size < line.base - above.base < 3 * line.size
        and len(above.string) > 20
        and above.string[-1] not in ".:。"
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
        for _, run in groupby(lines_and_rows(pieces, self.vocabulary, self._is_code), type):
            found = [*run]
            parts += [each for each in found if isinstance(each, Part)]
            parts += self._paragraphs([each for each in found if isinstance(each, Line)])
        return in_reading_order(parts) + [Part.of([line], line.text, "aside") for line in apart]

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
        return line.fixed > 0.9 and not self.body.fixed and not _LINK.fullmatch(line.string)

    def _goes_on(self, lines: list[Line], start: int, at: int) -> bool:
        """Whether the line at `at` belongs to the paragraph that began at `start`."""
        first, above, line = lines[start], lines[at - 1], lines[at]
        size, drop = max(line.size, above.size), line.base - above.base
        if self._is_code(first) and self._is_code(above):
            return self._is_code(line) and 0 < drop < 3.2 * size
        if abs(drop) < 0.7 * size and first.left < line.left < above.right + size:
            return True  # A fraction, an index or an accent has parted the line.
        is_open = not wording.is_finished(above.string)
        is_mid_sentence = is_open and line.string[0].islower()
        leading = max(self._leadings.get(line.size, 1.35 * size), 1.1 * size)
        if not 0 < drop < leading * (1.6 if is_mid_sentence else 1.2) + 0.5:
            return False
        may_be_small_capitals = is_open and line.string.isupper() and above.string[-1].islower()
        tolerance = 0.22 if is_mid_sentence or may_be_small_capitals else 0.07
        if abs(line.size - above.size) > tolerance * size:
            return False
        if len(above.string) < 8 and above.left > line.left + 8 * size:
            return False  # The number of an equation.
        if is_mid_sentence and line.overlaps(above) and not (line.fixed or _hangs(line)):
            return True
        left, right = _column(above, lines[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS])
        room = right - above.right - _first_word_width(line)
        is_short = room > size
        if line.right < left or line.left > right or _opens_entry(first, above, line, is_short):
            return False
        if is_mid_sentence:
            return not (self._is_code(line) and (is_short or line.left > above.left + size))
        if _weight_changes(first, above, line, is_short):
            return False
        if is_open:
            is_display = size > 1.15 * self.body.size or min(line.bold, above.bold) > 0.9
            is_centred = abs(line.left + line.right - above.left - above.right) < size
            return (is_display and is_centred) or room < max(size, 0.25 * (right - left))
        shift = (line.left - above.left) / size
        if above is first:
            return not is_short and (shift < 0.6 or _hangs(first))
        return not (is_short or shift > 0.6 or (shift < -0.6 and line.left < first.left + size))


def _column(line: Line, neighbours: list[Line]) -> tuple[float, float]:
    """How far the lines around this one reach, to the left and to the right."""
    left, right = line.left, line.right
    for other in neighbours:
        if abs(other.size - line.size) < 0.1 * line.size and other.overlaps(line):
            left, right = min(left, other.left), max(right, other.right)
    return left, right


def _opens_entry(first: Line, above: Line, line: Line, is_short: bool) -> bool:
    """Of a list, or of the contents. A wrapped sentence may also begin with a dash or a number."""
    is_open = not wording.is_finished(above.string)
    if wording.BULLET.match(line.string):
        return line.string[0] not in "–—" or is_short or not is_open or _hangs(first)
    if _is_numbered(line):
        is_outer = above is first or line.left < above.left - line.size / 2
        is_next = _is_numbered(first) and line.left < first.left + line.size and is_outer
        return is_short or not is_open or is_next
    return bool(wording.LEADER.search(above.string[-30:]))


def _weight_changes(first: Line, above: Line, line: Line, is_short: bool) -> bool:
    if above.bold > 0.9 and line.bold < 0.5:
        return is_short or (above is first and line.bold < 0.1 and line.string[0].isupper())
    return line.bold > 0.9 and above.bold < 0.1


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
