"""The slides of a PowerPoint file. A slide's number is the page of its blocks."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree
from pptx import Presentation

from sentrank.io.documents.document import Block, Document
from sentrank.io.documents.formulas import formula_text
from sentrank.io.documents.grids import Cell, span_of, table_blocks
from sentrank.io.documents.packages import Package, attribute, local_name, opened
from sentrank.io.documents.runs import Run, block_of, joined, with_superscripts

_ON = ("1", "true")
_FURNITURE = ("DATE", "FOOTER", "HEADER", "SLIDE_NUMBER")
_LISTS = ("BODY", "OBJECT", "VERTICAL_BODY", "VERTICAL_OBJECT")


def read_powerpoint(content: bytes, place: str) -> Document:
    with opened(content, "PPTX") as package:
        main = package.relations().get("officeDocument")
        if main and local_name(package.xml(main).tag) != "presentation":
            raise ValueError("it is another kind of Office file")
        slides = Presentation(_without_media(package)).slides
        return Document.of(
            block._replace(page=number)
            for number, slide in enumerate(slides, 1)
            if slide.element.get("show", "1") in _ON
            for block in _slide(slide)
        )


def _without_media(package: Package) -> io.BytesIO:
    """The library would unpack every picture and film."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in package.names:
            is_xml = name.lower().endswith((".xml", ".rels"))
            archive.writestr(name, package.read(name) if is_xml else b"")
    return file


def _slide(slide: Any) -> Iterator[Block]:
    # The library passes over a shape that has alternatives, as each with a formula does.
    for choices in slide.element.findall(".//{*}AlternateContent"):
        for chosen in list(choices[0]) if len(choices) else ():
            choices.addprevious(chosen)
        choices.getparent().remove(choices)
    yield from _shapes(slide.shapes)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
        yield from _paragraphs(notes.element, is_list=False)


def _shapes(shapes: Any) -> Iterator[Block]:
    roles = [(s, s.placeholder_format.type.name if s.is_placeholder else "") for s in shapes]
    for shape, role in sorted(roles, key=lambda pair: not _is_title(pair[1])):
        element = shape.element
        if role in _FURNITURE or attribute(element.find("*/{*}cNvPr"), "hidden") in _ON:
            continue
        if local_name(element.tag) == "grpSp":
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from _table(shape.table)
        elif (diagram := element.find(".//{*}relIds")) is not None:  # SmartArt.
            data = shape.part.related_part(attribute(diagram, "dm")).blob
            yield from _paragraphs(etree.fromstring(data, etree.XMLParser(resolve_entities=False)))
        elif getattr(shape, "has_chart", False):
            for title in shape.chart.element.findall("{*}chart/{*}title"):
                yield from (b._replace(kind="caption") for b in _paragraphs(title, is_list=False))
        elif _is_title(role):
            parts = [part for line in _paragraphs(element) for part in (" ", line)][1:]
            title = joined(parts, "title" if role == "CENTER_TITLE" else "heading", 1)
            yield title._replace(text=title.text.replace("\n", " "))
        else:
            yield from _paragraphs(element, is_list=role in _LISTS)


def _is_title(role: str) -> bool:
    return role in ("TITLE", "CENTER_TITLE", "VERTICAL_TITLE")


def _table(table: Any) -> list[Block]:
    def cell_of(cell: Any) -> Cell:
        blocks = list(_paragraphs(cell.text_frame._element, is_list=False))
        return Cell(blocks, span_of(str(cell.span_width)), span_of(str(cell.span_height)))

    rows = [[cell_of(cell) for cell in row.cells if not cell.is_spanned] for row in table.rows]
    return table_blocks(rows, table.first_row)


def _paragraphs(element: Any, is_list: bool = True) -> Iterator[Block]:
    for paragraph in element.iter("{*}p"):
        runs, properties = with_superscripts([*_runs(paragraph)]), paragraph.find("{*}pPr")
        marks = {local_name(each.tag) for each in (() if properties is None else properties)}
        if "buNone" not in marks and (is_list or marks & {"buChar", "buAutoNum", "buBlip"}):
            block = block_of(runs, "item", int(attribute(properties, "lvl", "0")) + 1)
        else:
            block = block_of(runs)
        if block.text:
            yield block


def _runs(paragraph: Any) -> Iterator[Run]:
    for child in paragraph:
        name, look = local_name(child.tag), child.find("{*}rPr")
        if name == "br":
            yield Run("\n")
        elif name == "m":
            yield Run("".join(map(formula_text, child)))
        elif name in ("r", "fld") and attribute(look, "strike", "noStrike") == "noStrike":
            is_marked = child.find("{*}rPr/{*}highlight") is not None
            is_raised = attribute(look, "baseline", "0")[:1] not in "0-"
            yield Run(child.findtext("{*}t") or "", (None,) * is_marked, is_raised)
