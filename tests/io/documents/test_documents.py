"""Workbooks, and documents among other files."""

import datetime
import pickle
import sys

import openpyxl
import pytest
from fpdf import FPDF

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from sentrank.io.corpus import open_corpus
from sentrank.settings import Settings
from tests.support import documents, save


def write_pdf(path, pages, password=None):
    pdf = FPDF()
    pdf.set_font("helvetica")
    if password:
        pdf.set_encryption(password, password)
    for lines in pages:
        pdf.add_page()
        for number, line in enumerate(lines):
            pdf.text(20, 20 + 6 * number, line)
    pdf.output(path)
    return path


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_excel_sheets_are_read_as_csv_is(tmp_path):
    header, day = ["ID", "Text", "Day"], datetime.date(2020, 1, 2)
    path = write_xlsx(
        tmp_path / "a.xlsx",
        Notes=[["Made by", "us"], ["On", "Monday"]],
        First=[["Our reviews"], [], header, [7.0, 'Go,\n"now".', day], [], [8, "Stop."]],
        Second=[header, [9, "Wait."]],
    )
    with collecting() as warnings:
        table = sentrank.read(path)
        assert len(sentrank.rank(path, "tfidf")) == 3
        with open_corpus(path, Settings()) as corpus:
            (span,) = pickle.loads(pickle.dumps(corpus.spans(1)))
        assert sum(chunk.rows for chunk in span.reader.chunks()) == span.rows == 3
    assert table.to_pydict() == {
        "id": ["7", "8", "9"],
        "text": ['Go,\n"now".', "Stop.", "Wait."],
        "Day": ["2020-01-02", None, None],
    }
    assert any("sheet 'Notes': passed over" in each for each in warnings)


def test_documents_beside_a_table_are_read(tmp_path):
    save(tmp_path / "data.jsonl", documents(2))
    write_pdf(tmp_path / "paper.pdf", [["About the data."]])
    assert sentrank.read(tmp_path)["text"].to_pylist()[2:] == ["About the data."]


def test_a_missing_extra_stops_a_folder(tmp_path, monkeypatch):
    save(tmp_path / "data.jsonl", documents(2))
    write_pdf(tmp_path / "paper.pdf", [["About the data."]])
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match="reading PDF needs the 'documents' extra"):
        sentrank.read(tmp_path)
