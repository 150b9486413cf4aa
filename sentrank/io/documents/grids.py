"""The tables inside documents, as blocks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sentrank.io.documents.document import Block, Mark
from sentrank.io.documents.runs import joined

_WIDEST_SPAN = 64
_LONGEST_REPEATED = 200  # Characters of a cell that spans rows, and is given in each.
_LONGEST_RECORD = 200
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)]?$")
_SENTENCE_WORDS, _PROSE_WORDS, _CJK_SENTENCE = 6, 30, 12


class Cell(NamedTuple):
    blocks: Sequence[Block]
    columns: int = 1
    rows: int = 1


def table_blocks(rows: Sequence[Sequence[Cell]], has_header: bool) -> list[Block]:
    """A row on each line, with its cells of prose after it. A layout table gives its content.

    A header has level 1, and a row that goes on with its table after such prose has level 2.
    """
    content = [block for row in rows for cell in row for block in cell.blocks if block.text]
    filled = [sum(any(block.text for block in cell.blocks) for cell in row) for row in rows]
    body = rows[1:] if has_header else rows
    if (
        max(filled, default=0) < 2
        or sum(map(bool, filled)) < 2
        or any(block.kind == "heading" for row in body for c in row[1:] for block in c.blocks)
        or any(block.kind == "row" for block in content)
    ):
        return content
    blocks: list[Block] = []
    for number, row in enumerate(_aligned(rows)):
        is_header = has_header and number == 0
        parts: list[Block | str] = ["|"]
        prose: list[Block] = []
        is_record = _is_record(row)
        for cell in row:
            if not is_record and _is_prose(cell):
                prose += cell
            else:
                parts += [part for block in cell for part in (" ", _on_one_line(block))]
            parts.append(" |")
        if len(parts) > len(row) + 1:
            resumes = has_header and blocks and blocks[0].level == 1 and blocks[-1].kind != "row"
            blocks.append(joined(parts, "row", 1 if is_header else 2 if resumes else None))
        blocks += prose
    return blocks


def span_of(value: str | None) -> int:
    """How many rows or columns an attribute says that a cell takes."""
    digits = (value or "").strip()[:6]
    return min(max(int(digits), 1), _WIDEST_SPAN) if digits.isdecimal() else 1


def _aligned(rows: Sequence[Sequence[Cell]]) -> Iterator[list[list[Block]]]:
    """Each value in its own column, although cells span columns and rows."""
    hanging: dict[int, tuple[int, list[Block]]] = {}  # By column: its last row, and its content.
    for number, row in enumerate(rows):
        line: list[list[Block]] = []
        for cell in (*row, None):
            while (above := hanging.get(len(line))) and above[0] >= number:
                line.append(above[1])
            if cell is None:
                break
            own = [block for block in cell.blocks if block.text]
            if cell.rows > 1:
                is_short = sum(len(block.text) for block in own) <= _LONGEST_REPEATED
                again = [b._replace(marks=()) for b in own if is_short and not _is_prose([b])]
                for column in range(cell.columns):
                    hanging[len(line) + column] = number + cell.rows - 1, [] if column else again
            line += [own, *[[]] * (cell.columns - 1)]
        yield line


def _is_record(row: list[list[Block]]) -> bool:
    """Whether it is values with a short remark, which says little without them."""
    blocks = [block for cell in row for block in cell]
    return (
        sum(bool(cell) and not _is_prose(cell) for cell in row) >= 2
        and sum(len(block.text) for block in blocks) <= _LONGEST_RECORD
        and not any("\n" in block.text for block in blocks)
    )


def _is_prose(cell: list[Block]) -> bool:
    for text, kind, *_ in cell:
        words = text.count(" ") + 1
        if (
            words >= (_SENTENCE_WORDS if _SENTENCE_END.search(text[-2:]) else _PROSE_WORDS)
            or (len(text) >= _CJK_SENTENCE and text.endswith((*"。！？",)))
            or (kind == "code" and "\n" in text)
        ):
            return True
    return False


def _on_one_line(block: Block) -> Block:
    text = block.text.replace("\n", " ")
    marks = [
        Mark(start + text.count("|", 0, start), end + text.count("|", 0, end), reader)
        for start, end, reader in (block.marks if "|" in text else ())
    ]
    return Block(text.replace("|", r"\|"), marks=marks or block.marks)
