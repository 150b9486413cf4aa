"""Reading PDF: the cost of finding its structure, and how that cost grows."""

import textwrap
from itertools import cycle

import pypdfium2
import pytest
from fpdf import FPDF

from benchmarks.growth import assert_linear
from sentrank.io.documents.pdf import read_pdf

PAGES, MOST_RATIO = 30, 10


def paper(text):
    """Two full columns on each page, with a running head, headings and page numbers."""
    pdf, lines = FPDF(unit="pt"), cycle(textwrap.wrap(text, 55))
    for page in range(1, PAGES + 1):
        pdf.add_page()
        pdf.set_font("times", size=9)
        pdf.text(50, 40, "Journal of Examples")
        pdf.text(295, 810, str(page))
        for left in (50, 310):
            pdf.set_font("times", "B", 12)
            pdf.text(left, 80, f"Section {left * page}")
            pdf.set_font("times", size=10)
            for row in range(50):
                pdf.text(left, 100 + 12 * row + 8 * (row // 10), next(lines))
    return bytes(pdf.output())


def bare_text(content):
    with pypdfium2.PdfDocument(content) as document:
        return [page.get_textpage().get_text_range() for page in document]


def test_speed_against_bare_text(corpus_once, ratio_of, figure):
    text = " ".join(corpus_once["text"][:200].to_pylist())[: 5500 * PAGES]
    content = paper(text.encode("latin-1", "ignore").decode("latin-1"))
    bare, own, ratio = ratio_of(lambda: bare_text(content), lambda: read_pdf(content, "paper"))
    figure("pdf", "two columns", pages=PAGES / own, bare=PAGES / bare)
    assert 1 / ratio <= MOST_RATIO


PROGRAM = """
from sentrank.io.documents.pdf import read_pdf
from tests.io.documents.pdf.drawing import annotation, box, pdf, prose, text

MARKED = f"/Annots [{{annotation('Highlight', (0, 0, 600, 700))}}]"

def crowded(size, draw):
    "One page, on which every piece still has a place of its own."
    page = "".join(draw(n, 20 + 150 * (n // 1000), 14000 - 12 * (n % 1000)) for n in range(size))
    return pdf(page, entries="/MediaBox [0 0 14400 14400]")

def work(size):
    content = {}
    return lambda: read_pdf(content, "a.pdf")
"""
SHAPES = {
    "pages": (40, "pdf(*(text(72, 750, f'Report {n}') + prose(72, 700) for n in range(size)))"),
    "one endless sentence": (
        40,
        "pdf(*(prose(72, 400, f'and {n * n} more ' * 90) for n in range(size)))",
    ),
    "marked pages": (
        40,
        "pdf(*[prose(72, 400)] * size, entries=MARKED)",
    ),
    "lines on a page": (1000, "crowded(size, lambda n, x, y: text(x, y, f'the line {n} goes on'))"),
    "cells on a page": (
        1000,
        "crowded(size, lambda n, x, y: text(x, y, f'Site {n}') + text(x + 80, y, 'deep'))",
    ),
    "boxes on a page": (
        1000,
        "crowded(size, lambda n, x, y: box(x, y - 2, 90, 11, '1 1 0') + text(x, y, f'Site {n}'))",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_growth(shape, report):
    size, content = SHAPES[shape]
    assert_linear(PROGRAM.format(content), size, 500, report)
