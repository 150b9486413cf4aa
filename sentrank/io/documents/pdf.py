"""The text of a PDF file, with its sentences and words whole across lines and pages."""

import re
import threading
from collections import Counter
from typing import Any

from sentrank.errors import InputError, counted, import_extra, warn
from sentrank.io.documents.document import Document
from sentrank.io.files.limits import MAX_PAGES, refuse_long

_one_at_a_time = threading.Lock()  # PDFium is not safe on several threads.
_JOINED = re.compile("[\x02\ufffe]\n?")  # PDFium's marks for a hyphen that ended a line.
_HYPHENATED = re.compile(r"(?<=[^\W\d])[-\xad]\n(?=[^\W\d])")
_NUMBER = re.compile(r"\d+")
_EDGE_LINES, _LEAST_PAGES = 2, 3


def library() -> Any:
    return import_extra("pypdfium2", "documents", "reading PDF")


def read_pdf(content: bytes, place: str) -> Document:
    pages = [
        [line for line in _JOINED.sub("-\n", page).splitlines() if line.strip()]
        for page in _pages(content)
    ]
    if not any(pages):
        raise InputError("it has no text, so it may be a scan; run OCR on it first")
    if blank := [number for number, lines in enumerate(pages, 1) if not lines]:
        warn(
            f"{place}: no text on {counted(len(blank), 'page')}, such as {blank[0]}; is it a scan?"
        )
    text = "\n".join(line.strip() for lines in _without_margins(pages) for line in lines)
    whole = _HYPHENATED.sub(lambda found: "" if text[found.end()].islower() else "-", text)
    return Document(whole, [])


def _pages(content: bytes) -> list[str]:
    pdfium, pages, size = library(), [], 0
    try:
        with _one_at_a_time, pdfium.PdfDocument(content) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"it has over {MAX_PAGES:,} pages; split it")
            for page in document:
                text = page.get_textpage()
                refuse_long(size := size + text.count_chars())
                pages.append(text.get_text_range())
                page.close()
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise InputError("it is encrypted; save a copy without a password") from None
        raise InputError(f"it is damaged, or no PDF file ({error})") from None
    return pages


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Page numbers and running heads would stand in the middle of a sentence."""

    def at_edges(lines: list[str]) -> dict[int, str]:
        places = {*range(len(lines))[:_EDGE_LINES], *range(len(lines))[-_EDGE_LINES:]}
        return {place: _NUMBER.sub("0", lines[place].strip()) for place in places}

    edges = [*map(at_edges, pages)]
    counts = Counter(line for own in edges for line in set(own.values()))
    least = max(_LEAST_PAGES, len(pages) // 3)
    running = {line for line, count in counts.items() if count >= least and not line.endswith(".")}
    running |= {"0"} if counts["0"] > 1 else set()
    kept = [
        [line for place, line in enumerate(lines) if own.get(place) not in running]
        for lines, own in zip(pages, edges, strict=True)
    ]
    return kept if any(kept) else pages
