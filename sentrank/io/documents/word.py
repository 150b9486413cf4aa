"""The blocks of a Word file, and what its readers marked."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sentrank.errors import warn
from sentrank.io.documents.document import Block, Document
from sentrank.io.documents.formulas import formula_text, symbol_text
from sentrank.io.documents.grids import Cell, span_of, table_blocks
from sentrank.io.documents.packages import Package, attribute, local_name, opened
from sentrank.io.documents.runs import Run, block_of, with_superscripts
from sentrank.io.documents.styles import kind_of_style, with_code_joined
from sentrank.schema import BlockKind

_OFF = ("0", "false", "off", "none")
_UNREAD_IF = ("vanish", "strike", "dstrike")
_SETTINGS = {*_UNREAD_IF, "b", "highlight", "vertAlign", "rStyle", "pStyle", "outlineLvl"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DRAWINGS = ("drawing", "pict", "object")
_NO_TEXT = {"del", "moveFrom", "rt", "pPr", "sdtPr", "proofErr", "bookmarkStart", "bookmarkEnd"}
_MOST_OPEN_COMMENTS, _LONGEST_BOLD_HEADING = 64, 80


class _Style(NamedTuple):
    kind: tuple[BlockKind, int | None] | None = None
    settings: dict[str, str] = {}  # noqa: RUF012


def read_word(content: bytes, place: str) -> Document:
    with opened(content, "DOCX") as package:
        return Document.of(_WordFile(package, place).blocks())


class _WordFile:
    def __init__(self, package: Package, place: str) -> None:
        main = package.relations().get("officeDocument", "word/document.xml")
        self._package, self._place = package, place
        self._root, self._related = package.xml(main), package.relations(main)
        self._definitions = {attribute(each, "styleId"): each for each in self._part("styles")}
        self._styles: dict[str, _Style] = {}
        self._authors = {attribute(c, "id"): attribute(c, "author") for c in self._part("comments")}
        self._commenting: dict[str, str | None] = {}  # The authors of the ranges that are open.
        self._fields: list[bool] = []  # For each open field, whether its code is being read.
        self._calls: set[tuple[str, str]] = set()
        self._is_bold = False  # Whether all of the paragraph is, so far.
        self._bold_lines: dict[int, Block] = {}

    def blocks(self) -> Iterator[Block]:
        if (body := self._root.find("{*}body")) is None:
            raise ValueError("it has no body")
        blocks = self._blocks_in(body)
        if not any(block.kind == "heading" for block in blocks):  # Its writer used no styles.
            for index, block in enumerate(blocks):
                if id(block) in self._bold_lines:
                    blocks[index] = block._replace(kind="heading", level=1)
        yield from with_code_joined(blocks)
        self._fields.clear()
        for kind in ("footnote", "endnote"):
            for note in self._part(f"{kind}s") if self._calls else ():
                if (f"{kind}Reference", attribute(note, "id")) in self._calls:
                    blocks = self._blocks_in(note)
                    yield from (block._replace(kind="note", level=None) for block in blocks)

    def _part(self, key: str) -> Any:
        name = self._related.get(key, "")
        return self._package.xml(name) if name in self._package else ()

    def _children(self, parent: Any) -> Iterator[tuple[str, Any]]:
        """The elements that count, through the wrappers that may stand at any level."""
        for child in parent:
            name = local_name(child.tag)
            if name == "AlternateContent":  # Its choices all hold the same.
                yield from self._children(child[0] if len(child) else ())
            elif name in ("sdt", "sdtContent", "customXml", "ins", "moveTo"):
                if child.find("{*}sdtPr/{*}showingPlcHdr") is None:
                    yield from self._children(child)
            elif name == "commentRangeStart":
                if len(self._commenting) < _MOST_OPEN_COMMENTS:
                    key = attribute(child, "id")
                    self._commenting[key] = self._authors.get(key) or None
            elif name == "commentRangeEnd":
                self._commenting.pop(attribute(child, "id"), None)
            elif name not in _NO_TEXT:
                yield name, child

    def _blocks_in(self, parent: Any) -> list[Block]:
        blocks: list[Block] = []
        for name, child in self._children(parent):
            if name == "p":
                blocks += self._paragraph(child)
            elif name == "tbl":
                blocks += self._table(child)
            elif name == "altChunk":
                blocks += self._embedded(self._related.get(attribute(child, "id"), ""))
        return blocks

    def _embedded(self, name: str) -> list[Block]:
        """Programs that turn pages into Word files often just put the page inside."""
        import email

        from sentrank.io.documents.html import page_text, passages_of

        if not name.lower().endswith((".htm", ".html", ".xhtml", ".mht", ".mhtml")):
            warn(f"{self._place}: passed over an embedded file; save it again with Word")
            return []
        pages: list[Any] = [content := self._package.read(name)]
        if ".mht" in name.lower():
            parts = email.message_from_bytes(content).walk()
            pages = [p.get_payload(decode=True) for p in parts if p.get_content_subtype() == "html"]
        texts = (page_text(page, self._place, None) for page in pages)
        return [each.block for text in texts for each in passages_of(text, self._place)]

    def _paragraph(self, paragraph: Any) -> list[Block]:
        """It is followed by the text boxes that it anchors."""
        own = _settings(paragraph.find("{*}pPr"))
        style = self._style(own.get("pStyle", ""))
        settings = style.settings | own
        kind, level = style.kind or ("paragraph", None)
        if kind in ("paragraph", "item", "heading"):
            if (outline := settings.get("outlineLvl", "9")) in tuple("012345678"):
                kind, level = "heading", int(outline) + 1
            elif kind != "heading" and settings.get("numId", "0") != "0":
                depth = settings.get("ilvl", "")
                kind, level = "item", int(depth) + 1 if depth.isdecimal() else level or 1
        runs: list[Run] = []
        boxes: list[Block] = []
        self._is_bold = kind == "paragraph"
        self._add_runs(paragraph, style.settings, runs, boxes)
        block = block_of(with_superscripts(runs), kind, level)
        is_line = 0 < len(block.text) <= _LONGEST_BOLD_HEADING and block.text[-1] not in ".,;!。"
        if self._is_bold and is_line and not boxes:
            self._bold_lines[id(block)] = block
        return [block, *boxes]

    def _add_runs(
        self, parent: Any, inherited: dict[str, str], runs: list[Run], boxes: list[Block]
    ) -> None:
        for name, child in self._children(parent):
            if name == "r":
                self._add_run(child, inherited, runs, boxes)
            elif name in ("oMath", "oMathPara"):
                runs.append(Run(formula_text(child), self._commenters()))
            else:  # A link, a simple field or the like.
                self._add_runs(child, inherited, runs, boxes)

    def _add_run(
        self, run: Any, settings: dict[str, str], runs: list[Run], boxes: list[Block]
    ) -> None:
        text, is_unread = "", bool(settings) and _is_unread(settings)
        for name, child in self._children(run):
            if name == "rPr":
                if own := _settings(child):
                    settings = settings | self._style(own.get("rStyle", "")).settings | own
                    is_unread = _is_unread(settings)
            elif name == "fldChar":
                step = attribute(child, "fldCharType")
                if step != "begin":
                    del self._fields[-1:]
                if step != "end":
                    self._fields.append(step == "begin" or self._fields[-1:] == [True])
            elif is_unread or (self._fields and self._fields[-1]):
                continue
            elif name == "t":
                text += (child.text or "").replace("\n", " ")
            elif name in _CHARACTERS:
                text += _CHARACTERS[name]
            elif name == "sym":
                text += symbol_text(attribute(child, "font"), attribute(child, "char"))
            elif name in _DRAWINGS:
                boxes += self._drawing(child)
            elif name == "ruby":
                self._add_runs(child, settings, runs, boxes)
            elif name.endswith("noteReference"):
                self._calls.add((name, attribute(child, "id")))
        if text:
            self._is_bold &= settings.get("b", "0") not in _OFF or text.isspace()
            readers = self._commenters() or (None,) * (settings.get("highlight", "0") not in _OFF)
            runs.append(Run(text, readers, settings.get("vertAlign") == "superscript"))

    def _commenters(self) -> tuple[str | None, ...]:
        return tuple(dict.fromkeys(self._commenting.values())) if self._commenting else ()

    def _drawing(self, parent: Any) -> Iterator[Block]:
        for name, child in self._children(parent):
            if name == "docPr" and child.get("hidden", "0") not in _OFF:
                return
            if name == "txbxContent":
                yield from self._blocks_in(child)
            elif name == "relIds":  # SmartArt.
                for part in self._part(attribute(child, "dm")):
                    for line in part.iter("{*}p"):
                        yield block_of([Run(t.text or "") for t in line.iter("{*}t")], "item", 1)
            else:
                yield from self._drawing(child)

    def _table(self, table: Any) -> list[Block]:
        rows: list[list[Cell]] = []
        merging: dict[int, tuple[list[Cell], int]] = {}  # By column: the row and place of a cell.
        for name, row in self._children(table):
            if name != "tr" or row.find("{*}trPr/{*}del") is not None:
                continue
            rows.append(cells := list[Cell]())
            column = 0
            for cell in (cell for name, cell in self._children(row) if name == "tc"):
                blocks, merge = self._blocks_in(cell), cell.find("{*}tcPr/{*}vMerge")
                width = span_of(attribute(cell.find("{*}tcPr/{*}gridSpan"), "val"))
                goes_on = merge is not None and attribute(merge, "val") != "restart"
                if goes_on and column in merging and not any(block.text for block in blocks):
                    above, place = merging[column]
                    above[place] = above[place]._replace(rows=above[place].rows + 1)
                else:
                    merging[column] = cells, len(cells)
                    cells.append(Cell(blocks, width))
                column += width
        # Few writers mark a header, so the first row is one unless the table's look denies it.
        has_header = table.find("{*}tr/{*}trPr/{*}tblHeader") is not None or (
            attribute(table.find("{*}tblPr/{*}tblLook"), "firstRow", "1") not in _OFF
        )
        return table_blocks(rows, has_header)

    def _style(self, key: str) -> _Style:
        if key not in self._styles:
            self._styles[key] = _Style(kind_of_style(key))  # This also ends a circle of styles.
            if key and (definition := self._definitions.get(key)) is not None:
                base = self._style(attribute(definition.find("{*}basedOn"), "val"))
                kind = kind_of_style(attribute(definition.find("{*}name"), "val")) or base.kind
                own = _settings(definition.find("{*}pPr")) | _settings(definition.find("{*}rPr"))
                self._styles[key] = _Style(kind, base.settings | own)
        return self._styles[key]


def _settings(properties: Any) -> dict[str, str]:
    settings = {}
    for each in () if properties is None else properties:
        if (name := local_name(each.tag)) in _SETTINGS:
            settings[name] = attribute(each, "val", "1")
        elif name == "numPr":
            settings |= {local_name(part.tag): attribute(part, "val") for part in each}
    return settings


def _is_unread(settings: dict[str, str]) -> bool:
    return any(settings.get(name, "0") not in _OFF for name in _UNREAD_IF)
