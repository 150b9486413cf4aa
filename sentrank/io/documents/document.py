"""What a reader makes of a file: its text, the blocks of that text, and a reader's marks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sentrank.schema import BlockKind


class Mark(NamedTuple):
    """A marked passage, in code points of its block's text."""

    start: int
    end: int
    reader: str | None = None


class Block(NamedTuple):
    """`text` has no white space at its ends, and no list mark, fence or speaker's label."""

    text: str
    kind: BlockKind = "paragraph"
    level: int | None = None
    page: int | None = None
    speaker: str | None = None
    marks: Sequence[Mark] = ()


class Document(NamedTuple):
    """The values of the document table's columns of these names."""

    text: str
    text_blocks: Sequence[dict[str, Any]]
    highlights: Sequence[dict[str, Any]] = ()
    columns: Mapping[str, Any] | None = None  # Those that its format names, such as `sender`.

    @classmethod
    def of(cls, blocks: Iterable[Block]) -> "Document":
        """Join blocks with a blank line between them, or a line break between rows of a table."""
        pieces, spans, highlights, end = [], list[dict[str, Any]](), [], 0
        for text, kind, level, page, speaker, marks in blocks:
            if kind == "code" and text[:1].isspace():
                indent, text = len(text) - len(text.lstrip()), text.lstrip()
                marks = [Mark(start - indent, end - indent, who) for start, end, who in marks]
            if not text:
                continue
            goes_on = kind == "row" and level is None and spans and spans[-1]["kind"] == "row"
            gap = "\n" if goes_on else "\n\n" if spans else ""
            start, end = end + len(gap), end + len(gap) + len(text)
            pieces += [gap, text]
            place = {"level": level, "page": page, "speaker": speaker}
            spans.append({"start": start, "end": end, "kind": kind, **place})
            highlights += [
                {"start": start + mark.start, "end": start + mark.end, "reader": mark.reader}
                for mark in marks
            ]
        return cls("".join(pieces), spans, highlights)

    def row(self) -> dict[str, Any]:
        lists = {"text_blocks": self.text_blocks, "highlights": self.highlights}
        filled = {name: value for name, value in lists.items() if value}
        return {"text": self.text, **filled, **(self.columns or {})}
