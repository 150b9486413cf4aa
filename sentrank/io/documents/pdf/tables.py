"""What stands side by side: the cells of a table, columns of prose, or the pieces of one line."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.columns import column_by_column, is_prose
from sentrank.io.documents.pdf.lines import Line, Text, joined
from sentrank.io.documents.pdf.parts import Part
from sentrank.io.documents.pdf.wrapping import Vocabulary

Cell = list[Line]
Row = list[Cell]
_MOST_COLUMNS = 64
_MOST_LINES = 12  # Of a cell. What is longer is a column of the page.


def lines_and_rows(
    pieces: list[Line], vocabulary: Vocabulary, is_code: Callable[[Line], bool]
) -> Iterator[Line | Part]:
    """The whole lines of a page, and the rows of its tables, in the order of drawing."""
    runs = [(rows, _grid(rows, is_code)) for rows in _runs(_rows(pieces))]
    if prose := [grid for _, grid in runs if grid and _is_columns_of_prose(grid)]:
        pieces = column_by_column(pieces, [_columns(grid) for grid in prose])
        runs = [(rows, _grid(rows, is_code)) for rows in _runs(_rows(pieces))]
    for rows, grid in runs:
        if grid:
            yield from _table(grid, vocabulary)
        elif len(rows) == len(rows[0]) == len(rows[0][0]) == 1:
            yield rows[0][0][0]
        else:
            yield from _whole_lines([piece for row in rows for cell in row for piece in cell])


def _grid(rows: list[Row], is_code: Callable[[Line], bool]) -> list[Row]:
    """The rows with a cell for each column, or none if they are no table."""
    starts = _column_starts(rows) if len(rows) > 1 else []
    if not 2 <= len(starts) <= _MOST_COLUMNS:
        return []
    if all(is_code(piece) for row in rows for cell in row for piece in cell):
        return []
    return _without_split_columns([_placed(row, starts) for row in rows])


def _columns(grid: list[Row]) -> list[list[Line]]:
    return [[line for cell in column for line in cell] for column in zip(*grid, strict=True)]


def _is_columns_of_prose(grid: list[Row]) -> bool:
    is_line_by_line = all(len(cell) < 2 for row in grid for cell in row)
    return is_line_by_line and all(map(is_prose, _columns(grid)))


def _whole_lines(pieces: list[Line]) -> list[Line]:
    lines: list[list[Line]] = []
    for piece in pieces:
        last = lines[-1][-1] if lines else None
        if last and last.is_level_with(piece) and piece.left > last.left:
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [*map(joined, lines)]


def _is_under(line: Line, above: Line) -> bool:
    return 0 < line.base - above.base < 1.6 * line.size and line.overlaps(above)


def _rows(pieces: list[Line]) -> list[Row]:
    """A table is drawn row by row, and within a row either cell by cell or line by line."""
    rows: list[Row] = []
    for piece in pieces:
        row = rows[-1] if rows else []
        if row and piece.left >= max(line.right for line in row[-1]):
            if len(row) == 1:
                _gather_first_cell(rows, piece)
                row = rows[-1]
            top, bottom = min(c[0].base for c in row[-4:]), max(c[-1].base for c in row[-4:])
            if top - 2.5 * piece.size < piece.base < bottom + 0.9 * piece.size:
                row.append([piece])
                continue
        elif (
            len(row) > 1
            and len(row[-1]) <= 2 * _MOST_LINES
            and _is_under(piece, row[-1][-1])
            and piece.left > max(line.right for line in row[-2])
        ):
            row[-1].append(piece)
            continue
        rows.append([[piece]])
    return [own for row in rows for own in (_unless_marked(row) if len(row) > 1 else [row])]


def _gather_first_cell(rows: list[Row], second: Line) -> None:
    """Only the start of a second cell shows that the last few lines were a first one."""
    count = 1
    while count < min(len(rows), _MOST_LINES) and len(rows[-count - 1]) == 1:
        above, line = rows[-count - 1][0][-1], rows[-count][0][0]
        if not _is_under(line, above) or above.right > second.left:
            break
        if above.base < second.base - 0.9 * second.size:
            break
        count += 1
    if count < _MOST_LINES:
        rows[-count:] = [[[line for row in rows[-count:] for line in row[0]]]]


def _unless_marked(row: Row) -> list[Row]:
    """A bullet or a number before a text is no cell, and nor is the label of a caption."""
    is_marked = len(row) == 2 and wording.LONE_MARK.fullmatch(row[0][0].string)
    if is_marked and len(row[0]) == 1 and wording.count_words(row[1][0].string):
        return [[[joined([row[0][0], row[1][0]])]], *([[line]] for line in row[1][1:])]
    is_caption = wording.CAPTION.match(row[0][0].string)
    if is_caption or any(len(cell) > 2 * _MOST_LINES for cell in row):
        return [[[line]] for line in _whole_lines([line for cell in row for line in cell])]
    return [row]


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Rows that follow each other closely, with at most two short lines between them."""
    run: list[Row] = []
    waiting: list[Row] = []
    for row in rows:
        last = (waiting or run or [row])[-1]
        drop = min(cell[0].base for cell in row) - max(cell[-1].base for cell in last)
        is_near = bool(run) and -row[0][0].size < drop < 3.5 * row[0][0].size
        if is_near and len(row) > 1:
            run += [*waiting, row]
            waiting = []
        elif is_near and len(waiting) < 2 and _fits_a_cell(row[0][0], run[-1]):
            waiting.append(row)
        else:
            yield from [run] * bool(run) + [[each] for each in waiting]
            run, waiting = [row] * (len(row) > 1), []
            yield from [[row]] * (len(row) == 1)
    yield from [run] * bool(run) + [[each] for each in waiting]


def _fits_a_cell(line: Line, row: Row) -> bool:
    if wording.CAPTION.match(line.string) or line.size > 1.15 * row[0][0].size:
        return False
    return sum(line.overlaps(cell[0]) for cell in row) < 2


def _column_starts(rows: list[Row]) -> list[float]:
    """Columns are parted by gaps that nearly all rows leave free."""
    full = [row for row in rows if len(row) > 1]
    if len(full) < 2:
        return []
    spans = [(min(x.left for x in c), max(x.right for x in c)) for row in full for c in row]
    events = sorted([(left, 1) for left, _ in spans] + [(right, -1) for _, right in spans])
    size, allowed = full[0][0][0].size, (len(full) + 1) // 5
    least = size * (1.5 if len(full) == 2 else 0.6)
    starts, depth, free_since = [events[0][0]], 0, None
    for place, step in events:
        depth += step
        if step < 0 and depth == allowed:
            free_since = place
        elif step > 0 and depth == allowed + 1 and free_since and place - free_since > least:
            starts.append((place + free_since) / 2)
    lines = [line for row in full for cell in row for line in cell]
    formulas = sum(line.math > 0.2 and any(map(str.isalpha, line.string)) for line in lines)
    return starts if formulas <= len(lines) / 3 else []


def _placed(row: Row, starts: list[float]) -> Row:
    cells: Row = [[] for _ in starts]
    for cell in row:
        cells[max(0, bisect_right(starts, cell[0].left + cell[0].size / 2) - 1)] += cell
    return [*map(_whole_lines, cells)]


def _without_split_columns(grid: list[Row]) -> list[Row]:
    """A centred header may stand clear of the cells under it, as if in a column of its own."""
    for at in range(len(grid[0]) - 1, 0, -1):
        if len(grid[0]) > 2 and not any(row[at - 1] and row[at] for row in grid):
            for row in grid:
                row[at - 1 : at + 1] = [row[at - 1] + row[at]]
    return grid


def _table(grid: list[Row], vocabulary: Vocabulary) -> Iterator[Part]:
    rows = [grid[0]]
    for above, row in pairwise(grid):
        filled = [(cell, over) for cell, over in zip(row, above, strict=True) if cell]
        is_wrapped = len(filled) < len(row) and all(
            over and _is_under(cell[0], over[-1]) and cell[0].string[0].islower()
            for cell, over in filled
        )
        if is_wrapped:
            for over, cell in zip(rows[-1], row, strict=True):
                over += cell
        else:
            rows.append(row)
    for row in rows:
        texts = [
            _escaped(vocabulary.unwrap([line.text for line in cell])) if cell else ""
            for cell in row
        ]
        text = Text.of(["| ", *(part for each in texts for part in (each, " | "))])[:-1]
        part = Part.of([line for cell in row for line in cell], text, "row")
        part.level = 1 if row is rows[0] else None
        yield part


def _escaped(cell: Text) -> Text:
    cuts = pairwise([0, *(bar.start() for bar in re.finditer(r"\|", cell.string)), None])
    return Text.of([each for start, end in cuts for each in ("\\", cell[start:end])][1:])
