"""Documents among other files, and what formats have in common."""

import gzip
import sys

import pytest
from fpdf import FPDF

import sentrank
from sentrank import InputError
from sentrank.io import formats
from sentrank.io.detection import output_like
from sentrank.io.files.listing import list_sources
from sentrank.io.reader import Request
from sentrank.settings import Settings
from tests.io.loading import clean, saved
from tests.support import documents, save


def write_pdf(path, line):
    pdf = FPDF()
    pdf.set_font("helvetica")
    pdf.add_page()
    pdf.text(20, 20, line)
    pdf.output(path)


def test_documents_beside_a_table_are_read(tmp_path):
    save(tmp_path / "data.jsonl", documents(2))
    write_pdf(tmp_path / "paper.pdf", "About the data.")
    assert sentrank.read(tmp_path)["text"].to_pylist()[2:] == ["About the data."]


def test_a_missing_extra_stops_a_folder(tmp_path, monkeypatch):
    save(tmp_path / "data.jsonl", documents(2))
    write_pdf(tmp_path / "paper.pdf", "About the data.")
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match="reading PDF needs the 'documents' extra"):
        sentrank.read(tmp_path)


@pytest.mark.parametrize("kind", formats.FORMATS, ids=lambda kind: next(iter(kind.endings)))
def test_each_format_has_its_reader_and_its_own_endings(kind):
    kind.require()
    assert callable(kind.load_reader())
    assert all(formats.BY_ENDING[ending] is kind for ending in kind.endings)


@pytest.mark.parametrize(
    ("name", "content", "output"),
    [
        ("a.json.gz", gzip.compress(b'{"text": "A."}', mtime=0), ("lines", "gzip")),
        ("a.jsonl", b'[{"text": "A."}]', ("array", None)),
        ("a.tab", b"id\ttext", ("tsv", None)),
        ("a.arrow", b"\xff" * 8, ("arrow stream", None)),
        ("a.md", b"A.", None),
        ("a.mbox", b"", None),
    ],
    ids=range(6),
)
def test_the_output_that_is_like_a_file(tmp_path, name, content, output):
    (source,) = list_sources(str(saved(tmp_path / name, content)))
    assert output_like(source, Request(Settings(), ())) == output


def test_rows_name_their_files(tmp_path):
    saved(tmp_path / "a.md", "One.")
    saved(tmp_path / "b" / "c.mbox", "From - \nSubject: Two\n\n")
    rows = clean(tmp_path, source_column="file", keep="subject")
    assert [(row["file"], row.get("subject")) for row in rows] == [
        ("a.md", None),
        ("b/c.mbox", "Two"),
    ]
