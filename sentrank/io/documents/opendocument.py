"""The blocks of an OpenDocument text, and what its readers marked."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree

from sentrank.errors import InputError
from sentrank.io.documents.document import Block, Document
from sentrank.io.documents.grids import Cell, span_of, table_blocks
from sentrank.io.documents.html import passages_of
from sentrank.io.documents.packages import ENCRYPTED, Package, attribute, beside, local_name, opened
from sentrank.io.documents.runs import Run, block_of, with_superscripts
from sentrank.io.documents.styles import kind_of_style, with_code_joined
from sentrank.schema import BlockKind

_NO_TEXT = {"tracked-changes", "ruby-text", "script", "binary-data", "desc", "forms", "number"}
_INDEXES = {"table-of-content", "bibliography", "alphabetical-index", "illustration-index"}
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_MANIFEST = "META-INF/manifest.xml"
_MOST_OPEN_COMMENTS = 64


class _Style(NamedTuple):
    kind: tuple[BlockKind, int | None] | None = None
    settings: dict[str, str] = {}  # noqa: RUF012


def read_opendocument(content: bytes, place: str) -> Document:
    with opened(content, "ODT") as package:
        if _MANIFEST in package and b"encryption-data" in package.read(_MANIFEST):
            raise InputError(ENCRYPTED)
        return Document.of(_TextFile(package, place).blocks())


class _TextFile:
    def __init__(self, package: Package, place: str) -> None:
        self._package, self._place, self._root = package, place, package.xml("content.xml")
        roots = [package.xml("styles.xml")] if "styles.xml" in package else []
        self._definitions = {
            (attribute(style, "family"), attribute(style, "name")): style
            for root in (*roots, self._root)
            for style in root.iterfind("*/{*}style")
        }
        self._styles: dict[tuple[str, str], _Style] = {}
        self._ranges = {attribute(end, "name") for end in self._root.iter("{*}annotation-end")}
        self._commenting: dict[str, str | None] = {}  # The authors of the ranges that are open.
        self._notes: list[Block] = []

    def blocks(self) -> list[Block]:
        if (body := self._root.find("{*}body/{*}text")) is None:
            raise ValueError("it is another kind of OpenDocument file")
        return [*with_code_joined([*self._blocks_in(body)]), *self._notes]

    def _blocks_in(self, parent: Any, lists: int = 0) -> Iterator[Block]:
        for child in parent:
            name = local_name(child.tag)
            if name in _NO_TEXT or attribute(child, "display") == "none":
                continue
            if attribute(child.find("{*}hidden-paragraph"), "is-hidden") == "true":
                continue
            if name in ("p", "h"):
                yield from self._paragraph(child, name == "h", lists)
            elif name == "table":
                yield from table_blocks([*self._rows(child)], has_header=True)
            elif name in _INDEXES:
                yield from (b._replace(kind="aside", level=None) for b in self._blocks_in(child))
            else:
                yield from self._blocks_in(child, lists + (name == "list"))

    def _paragraph(self, paragraph: Any, is_heading: bool, lists: int) -> list[Block]:
        """It is followed by the frames that it anchors."""
        style = self._style("paragraph", attribute(paragraph, "style-name"))
        kind, level = style.kind or ("paragraph", None)
        if is_heading and kind != "title":
            kind, level = "heading", span_of(attribute(paragraph, "outline-level"))
        elif lists and kind in ("paragraph", "item"):
            kind, level = "item", lists
        frames: list[Block] = []
        runs = with_superscripts([*self._runs(paragraph, style.settings, frames)])
        return [block_of(runs, kind, level), *frames]

    def _runs(self, parent: Any, settings: dict[str, str], frames: list[Block]) -> Iterator[Run]:
        is_shown = settings.get("display") != "none" and (
            settings.get("text-line-through-style", "none") == "none"
        )
        is_marked = settings.get("background-color", "transparent") not in (
            "transparent",
            "#ffffff",
        )
        is_raised = settings.get("text-position", "0").startswith(("super", *"123456789"))

        def run(text: str | None) -> Run:
            readers = tuple(dict.fromkeys(self._commenting.values())) or (None,) * is_marked
            return Run(text if text and is_shown else "", readers, is_raised)

        yield run((parent.text or "").replace("\n", " "))
        for child in parent:
            name = local_name(child.tag)
            if name == "annotation":
                key = attribute(child, "name")
                if key in self._ranges and len(self._commenting) < _MOST_OPEN_COMMENTS:
                    self._commenting[key] = child.findtext("{*}creator")
            elif name == "annotation-end":
                self._commenting.pop(attribute(child, "name"), None)
            elif name == "s":
                yield run(" " * span_of(attribute(child, "c")))
            elif name in _CHARACTERS:
                yield run(_CHARACTERS[name])
            elif name == "note":
                blocks = self._blocks_in(child if is_shown else ())
                self._notes += [block._replace(kind="note", level=None) for block in blocks]
            elif name and child.tag.startswith(_DRAWING):
                yield run(self._formula(child))
                frames += self._blocks_in(child if is_shown else ())
            elif name not in _NO_TEXT and name not in ("", "hidden-text"):
                own = self._style("text", attribute(child, "style-name")).settings
                yield from self._runs(child, settings | own, frames)
            yield run((child.tail or "").replace("\n", " "))

    def _formula(self, frame: Any) -> str:
        if (root := frame.find("{*}object")) is None:
            return ""
        if (part := beside("", attribute(root, "href") + "/content.xml")) in self._package:
            root = self._package.xml(part)
        formulas = (etree.tostring(math, encoding=str) for math in root.iter("{*}math"))
        return " ".join(each.block.text for each in passages_of("".join(formulas), self._place))

    def _rows(self, parent: Any) -> Iterator[list[Cell]]:
        for row in parent:
            if local_name(row.tag) != "table-row":
                yield from self._rows(row)
            elif attribute(row, "visibility", "visible") == "visible":
                yield [cell for each in row.iterfind("{*}table-cell") for cell in self._cells(each)]

    def _cells(self, cell: Any) -> list[Cell]:
        kinds = "columns-spanned", "rows-spanned", "columns-repeated"
        width, height, count = (span_of(attribute(cell, f"number-{kind}")) for kind in kinds)
        blocks = [*self._blocks_in(cell)]
        is_short = sum(len(block.text) for block in blocks) < 100
        return [Cell(blocks, width, height)] * (count if is_short else 1)

    def _style(self, family: str, name: str) -> _Style:
        if (key := (family, name)) not in self._styles:
            self._styles[key] = own = _Style(kind_of_style(name))  # This also ends a circle.
            if (definition := self._definitions.get(key)) is not None:
                base = self._style(family, attribute(definition, "parent-style-name"))
                looks = definition.iterfind("{*}text-properties")
                settings = {local_name(k): value for look in looks for k, value in look.items()}
                self._styles[key] = _Style(own.kind or base.kind, base.settings | settings)
        return self._styles[key]
