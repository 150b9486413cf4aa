"""Running heads, page numbers and line numbers, which would stand in the middle of a sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.lines import Line, Page

_NUMBER = re.compile(r"\d{1,6}|\b(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})\b", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"(?i)[-–—\[( ]*(page )?(\d{1,4}|[ivx]{1,5})( ?(/|of) ?\d+)?[-–—\]) ]*")
_ROMAN = {"i": 1, "v": 5, "x": 10}
_MOST_ROWS = 4  # Of a head or a foot.
_APART = 1.75  # Ems from baseline to baseline.

Row = list[Line]


def strip_margins(pages: list[Page], body_size: float) -> set[Line]:
    """Take them off the pages. Returns the lines that stood beside them, and may say something."""
    beside: set[Line] = set()
    gone = {line for page in pages for line in _line_numbers(page)} | _stamps(pages)
    rows = [_rows([line for line in page.lines if line not in gone]) for page in pages]
    for step in (1, -1):
        edges = [own[::step][: _MOST_ROWS + 1] for own in rows]
        depths = {
            line: line.base if step == 1 else page.height - line.base
            for page, edge in zip(pages, edges, strict=True)
            for row in edge
            for line in row
        }
        repeated = _repeated(depths, body_size)
        for page, edge in zip(pages, edges, strict=True):
            for line in (line for row in _margin(page, edge, repeated) for line in row):
                (gone if line in repeated or _PAGE_NUMBER.fullmatch(line.string) else beside).add(
                    line
                )
    if len(gone) < sum(len(page.lines) for page in pages):
        for page in pages:
            page.lines = [line for line in page.lines if line not in gone]
    return beside


def _rows(lines: list[Line]) -> list[Row]:
    rows: list[Row] = []
    for line in sorted((each for each in lines if not each.is_turned), key=lambda each: each.base):
        if rows and line.is_level_with(rows[-1][0]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _forms(line: Line) -> Iterator[Hashable]:
    """Two lines with a form in common are equal, but for a number that follows the page count."""
    yield line.string
    for found in _NUMBER.finditer(line.string[:200]):
        rest = line.string[: found.start()].strip(), line.string[found.end() :].strip()
        yield "".join(rest), _value(found[0]) - line.page


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [_ROMAN.get(letter, 1) for letter in number.lower()]
    return sum(-one if one < following else one for one, following in pairwise([*values, 0]))


def _repeated(depths: dict[Line, float], body_size: float) -> set[Line]:
    """The lines that recur at one distance from the edge, where most pages have such a line."""
    alike: dict[Hashable, list[Line]] = defaultdict(list)
    for line in depths:
        if line.size < 1.3 * body_size or line.string.isdecimal():  # Slides may share a title.
            for form in _forms(line):
                alike[form].append(line)
    found = set()
    for same in alike.values():
        for one, other in pairwise(sorted(same, key=lambda line: round(depths[line]))):
            is_level = abs(depths[one] - depths[other]) < one.size / 2
            if one.page != other.page and (
                is_level or (one.string != other.string and one.string.isdecimal())
            ):
                found |= {one, other}
    # Two pages may have the same total by chance, so most lines of that shape have to recur too.
    for trait in (lambda line: round(depths[line]), lambda line: _NUMBER.sub("0", line.string)):
        every, recurring = (
            Counter(value for value, _ in {(trait(line), line.page) for line in some})
            for some in (depths, found)
        )
        found = {line for line in found if 2 * recurring[trait(line)] > every[trait(line)]}
    return found


def _margin(page: Page, edge: list[Row], repeated: set[Line]) -> list[Row]:
    """Those of the rows, counted from the edge of the page, that are its head or its foot."""
    count = 0
    for at, (row, inner) in enumerate(pairwise([*edge, []][: _MOST_ROWS + 1])):
        line = row[0]
        distance = abs(inner[0].base - line.base) if inner else page.height
        if len(row) > 2 and len(inner) > 2 and distance < 2.5 * line.size:
            break  # The header of a table.
        is_apart = distance > _APART * line.size
        depth = min(line.base, page.height - line.base) / page.height
        is_outer = depth < 0.14
        has_number = any(_PAGE_NUMBER.fullmatch(each.string) for each in row)
        if repeated.isdisjoint(row):
            is_lone_number = at == 0 and has_number and len(row) == 1 and is_apart and depth < 0.2
            return edge[: 1 if is_lone_number else count]
        # Without a gap, only the text that follows shows where the head ends.
        is_last = bool(inner) and repeated.isdisjoint(inner) and repeated.issuperset(row)
        if not has_number and (wording.is_finished(line.string) or line.string[0].islower()):
            is_end = is_apart and is_outer and bool(inner)
        else:
            is_end = is_last or (is_apart and (is_outer or has_number))
        count = at + 1 if is_end else count
    return edge[:count]


def _stamps(pages: list[Page]) -> set[Line]:
    """Watermarks and notices along the edge, which most pages have."""
    turned = [line for page in pages for line in page.lines if line.is_turned]
    counts = Counter(string for string, _ in {(line.string, line.page) for line in turned})
    return {line for line in turned if counts[line.string] > max(1, len(pages) / 2)}


def _line_numbers(page: Page) -> list[Line]:
    """Numbers that count up in even steps, to the left or the right of the lines of prose."""
    numbers = [line for line in page.lines if len(line.string) < 6 and line.string.isdecimal()]
    prose = [line for line in page.lines if len(line.string) > 30 and not line.is_turned]
    if len(numbers) < 3 or len(prose) < 3:
        return []
    start, end = min(line.left for line in prose), max(line.right for line in prose)
    found = []
    for side in ([n for n in numbers if n.right < start], [n for n in numbers if n.left > end]):
        side.sort(key=lambda line: line.base)
        steps = Counter(int(b.string) - int(a.string) for a, b in pairwise(side))
        step, count = steps.most_common(1)[0] if steps else (0, 0)
        if step in (1, 5, 10) and count >= max(2, 0.8 * (len(side) - 1)):
            # The numbers of a list or a table stand before lines that each begin anew.
            heights = {round(line.base) for line in side}
            counted = [line for line in prose if round(line.base) in heights] or prose
            if sum(not line.string[0].isupper() for line in counted) > 0.25 * len(counted):
                found += side
    return found
