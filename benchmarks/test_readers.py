"""Reading pages, PDF and Word files, on one core and on two."""

import sys
import textwrap

import docx
import numpy as np
import pytest
from fpdf import FPDF

from benchmarks.revisions import TIMER, figures

FILES, CHARACTERS = {"pdf": 200, "docx": 500, "html": 300}, 20_000


def write_pdf(path, text):
    pdf = FPDF()
    pdf.set_font("helvetica", size=10)
    for number, line in enumerate(textwrap.wrap(text.encode("ascii", "ignore").decode(), 90)):
        if number % 50 == 0:
            pdf.add_page()
        pdf.text(15, 20 + 5 * (number % 50), line)
    pdf.output(path)


def write_docx(path, text):
    document = docx.Document()
    for paragraph in textwrap.wrap(text, 500):
        document.add_paragraph(paragraph)
    document.save(path)


def write_html(path, text):
    menu = '<li class="item"><a href="/">Section</a></li>' * 200
    body = "".join(f"<p>{each}</p>" for each in textwrap.wrap(text.replace("<", ""), 500))
    path.write_text(f"<html><body><ul>{menu}</ul><article>{body}</article></body></html>", "utf-8")


@pytest.mark.parametrize("write", [write_pdf, write_docx, write_html])
def test_two_cores_against_one(write, corpus_once, tmp_path, figure):
    (folder := tmp_path / "in").mkdir()
    ending = write.__name__.removeprefix("write_")
    write(
        first := folder / f"0.{ending}",
        " ".join(corpus_once["text"][:200].to_pylist())[:CHARACTERS],
    )
    for number in range(1, count := FILES[ending]):
        (folder / f"{number}.{ending}").write_bytes(first.read_bytes())
    flags = "summarize", folder, "-o", tmp_path / "out.parquet", "--threads"
    rounds = [[figures(sys.executable, TIMER, *flags, n)[0] for n in (1, 2)] for _ in range(3)]
    one, two = np.median(rounds, axis=0)
    figure("readers", ending, one=count / one, two=count / two)
    assert two < one
