"""What the names of paragraph styles mean, in Word and OpenDocument files."""

import re
from collections.abc import Iterator
from itertools import groupby

from sentrank.io.documents.document import Block
from sentrank.io.documents.runs import joined
from sentrank.schema import BlockKind

_KINDS: dict[BlockKind, str] = {
    "title": "(sub)?title",
    "heading": r"heading([1-9])",
    "item": r"list(?:bullet|number)([1-9])?",
    "caption": "(table|image|figure)?caption|illustration|figure",
    "code": "(source|html)?code(block)?|htmlpreformatted|preformattedtext|macro(text)?",
    "aside": r"(toc|contents|index)(\d+|heading)|tableoffigures|bibliography\d?|authors?|signature",
}


def kind_of_style(name: str) -> tuple[BlockKind, int | None] | None:
    """Files hold the English names of built-in styles, whatever their program's language."""
    plain = re.sub(r"_20_|[\s_-]", "", name).lower()
    for kind, pattern in _KINDS.items():
        if found := re.fullmatch(pattern, plain):
            if kind in ("heading", "item"):
                return kind, int(found[1] or 1)
            return kind, 1 if kind == "title" else None
    return None


def with_code_joined(blocks: list[Block]) -> Iterator[Block]:
    """Each line of code is a paragraph in these files."""
    for is_code, run in groupby(blocks, lambda block: block.kind == "code"):
        lines = list(run)
        if not is_code:
            yield from lines
        elif filled := [index for index, line in enumerate(lines) if line.text]:
            lines = lines[filled[0] : filled[-1] + 1]
            yield joined([part for line in lines for part in ("\n", line)][1:], "code")
