"""The steps from a PDF file to its blocks."""

from collections import defaultdict
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from sentrank.errors import InputError, counted, warn
from sentrank.io.documents.document import Block, Document, Mark
from sentrank.io.documents.pdf import asides, kinds, wording
from sentrank.io.documents.pdf.annotations import annotations_of
from sentrank.io.documents.pdf.flow import join_sentences, split_off_fragments
from sentrank.io.documents.pdf.glyphs import glyphs_of
from sentrank.io.documents.pdf.hidden import hidden
from sentrank.io.documents.pdf.lines import PAGE_SHIFT, Page, page_of
from sentrank.io.documents.pdf.margins import strip_margins
from sentrank.io.documents.pdf.objects import objects_of
from sentrank.io.documents.pdf.paragraphs import Typesetting
from sentrank.io.documents.pdf.parts import Part, usual_type
from sentrank.io.documents.pdf.pdfium import finite, opened
from sentrank.io.files.limits import refuse_long


class _Highlight(NamedTuple):
    sources: np.ndarray  # Of its characters, as in `Text`.
    reader: str | None


def read_pdf(content: bytes, place: str) -> Document:
    return _document(*_read(content, place))


def read_with_sources(content: bytes, place: str) -> tuple[Document, np.ndarray]:
    """Also where each character of the document's text was drawn, as in `Text`."""
    parts, highlights = _read(content, place)
    document = _document(parts, highlights)
    sources = np.full(len(document.text), -1)
    for part, block in zip(parts, document.text_blocks, strict=True):
        sources[block["start"] : block["end"]] = part.text.sources
    return document, sources


def _read(content: bytes, place: str) -> tuple[list[Part], list[_Highlight]]:
    pages, highlights, size = [], list[_Highlight](), 0
    with opened(content) as document:
        for number in range(len(document)):
            with closing(document[number]) as page:
                text_page = page.get_textpage()
                refuse_long(size := size + text_page.count_chars())
                pages.append(_page(page, text_page, number + 1, highlights))
    blank = [number for number, page in enumerate(pages, 1) if not page.lines]
    if len(blank) == len(pages):
        raise InputError("it has no text, so it may be a scan; run OCR on it first")
    if blank:
        warn(
            f"{place}: no text on {counted(len(blank), 'page')}, such as {blank[0]}; is it a scan?"
        )
    return _parts(pages), highlights


def _page(page: Any, text_page: Any, number: int, highlights: list[_Highlight]) -> Page:
    glyphs = glyphs_of(text_page)
    if not len(glyphs.code):
        return Page(0, [])
    objects = objects_of(page)
    unwanted = hidden(page, glyphs, objects)
    for covered, author, strikes_out in annotations_of(page, glyphs):
        if strikes_out:
            unwanted[covered] = True
        else:
            highlights.append(_Highlight(glyphs.number[covered] | number << PAGE_SHIFT, author))
    return page_of(glyphs.without(unwanted), finite(page.get_bbox()), objects.dots(), number)


def _parts(pages: list[Page]) -> list[Part]:
    lines = [line for page in pages for line in page.lines]
    body = usual_type([line for line in lines if line.right - line.left > 14 * line.size] or lines)
    beside_margins = strip_margins(pages, body.size)
    typesetting, parts = Typesetting(pages, body), []
    for page in pages:
        own = typesetting.parts_of(page, beside_margins)
        kinds.name_kinds(own, body, page.height)
        parts += own
    asides.name_lists_of_sources(parts)
    asides.name_front_matter(parts, body)
    kinds.name_items(parts)
    parts = join_sentences(parts, typesetting.vocabulary)
    asides.name_labels(parts, body)
    parts = [*split_off_fragments([*kinds.split_run_in_headings(parts)])]
    kinds.rank_headings(parts, body)
    for part in parts:
        if part.kind in ("paragraph", "item", "title", "heading") and not part.string.isascii():
            part.text = part.text.without(wording.NOTE_CALL)
    return parts


def _document(parts: list[Part], highlights: list[_Highlight]) -> Document:
    marks = _marks(parts, highlights) if highlights and parts else {}
    return Document.of(
        Block(part.string, part.kind, part.level, part.page, None, marks.get(at, ()))
        for at, part in enumerate(parts)
    )


def _marks(parts: list[Part], highlights: list[_Highlight]) -> dict[int, list[Mark]]:
    """By the number of their part. A highlight over several parts is a mark in each."""
    sources = np.concatenate([part.text.sources for part in parts])
    starts = np.cumsum([0, *(len(part.string) for part in parts)])
    order = np.argsort(sources)
    ordered, marks = sources[order], defaultdict(list)
    for own, reader in highlights:
        low, high = np.searchsorted(ordered, own), np.searchsorted(ordered, own, "right")
        places = np.concatenate([order[low[high > low]], order[high[high > low] - 1]])
        owners = np.searchsorted(starts, places, "right") - 1
        for at in np.unique(owners).tolist():
            within = places[owners == at] - starts[at]
            marks[at].append(Mark(int(within.min()), int(within.max()) + 1, reader))
    return {at: sorted(own, key=lambda mark: mark[:2]) for at, own in marks.items()}
