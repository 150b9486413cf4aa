"""Documents among other files, and what formats have in common."""

import gzip
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fpdf import FPDF

import sentrank
from sentrank import InputError
from sentrank.io import formats
from sentrank.io.detection import output_like
from sentrank.io.files.listing import list_sources
from sentrank.io.reader import Request
from sentrank.io.writers.batches import write_batches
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


@pytest.mark.parametrize("codec", ["none", "zstd", "lz4"])
def test_parquet_keeps_its_codec(tmp_path, codec):
    table, path, copy = pa.table({"text": ["A."]}), tmp_path / "a.parquet", tmp_path / "b"
    pq.write_table(table, path, compression=codec)
    output = output_like(*list_sources(str(path)), Request(Settings(), ()))
    write_batches(table.schema, table.to_batches(), str(copy), output=output)
    old, new = (pq.read_metadata(each).row_group(0).column(0).compression for each in (path, copy))
    assert old == new != "SNAPPY" and pq.read_table(copy).equals(table)


@pytest.mark.filterwarnings("ignore:some documents have no id")
def test_rows_name_their_files(tmp_path):
    saved(tmp_path / "a.md", "One.")
    saved(tmp_path / "b" / "c.mbox", "From - \nSubject: Two\n\n")
    rows = clean(tmp_path, source_column="file", keep="subject")
    assert [(row["file"], row.get("subject")) for row in rows] == [
        ("a.md", None),
        ("b/c.mbox", "Two"),
    ]
