"""Files that were joined end to end."""

import gzip
import warnings

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import InputWarning
from sentrank.io.reader import numbered
from sentrank.io.tables import arrow
from tests.io.loading import clean, corpus_of, rows_of, saved


def ipc(new=pa.ipc.new_stream, **columns):
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with new(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


@pytest.fixture(params=["plain", "mapped", "packed"])
def arrow_file(request, tmp_path, monkeypatch):
    if request.param == "mapped":
        monkeypatch.setattr(arrow, "_MAPPED_FROM_BYTES", 0)
    pack = gzip.compress if request.param == "packed" else bytes
    return lambda data: saved(tmp_path / "a.arrows", pack(data))


def test_every_arrow_stream_is_read(arrow_file):
    parts = [pa.array(texts, "string").dictionary_encode() for texts in ("ab", "", "c")]
    path = arrow_file(b"".join(ipc(other=part, text=part) for part in parts))
    assert clean(path) == [{"id": row, "text": text} for row, text in enumerate("abc")]


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (b"junk and more", "bytes that start no other"),
        (b"\n", "bytes that start no other"),
        (ipc(text=["b"])[:40], "cannot read"),
        (ipc(text=["b"], query=["q"]), "stream 2 has other columns"),
        (ipc(body=["b"]), "stream 2 has other columns"),
    ],
    ids=range(5),
)
def test_anything_else_after_a_stream_is_refused(arrow_file, rest, cause):
    with pytest.raises(InputError, match=f"a.arrows: .*{cause}"):
        clean(arrow_file(ipc(text=["a"]) + rest))


@pytest.mark.parametrize("second", [["b"], ["b" * 999] * 9, []])
def test_joined_arrow_files_are_refused(arrow_file, second):
    files = [ipc(pa.ipc.new_file, text=pa.array(texts, "string")) for texts in (["a"], second)]
    with pytest.raises(InputError, match="several files joined"):
        clean(arrow_file(b"".join(files)))


PARQUET_WRITERS = {
    "sentrank": sentrank.write,
    "indexed": lambda table, path: pq.write_table(
        table, path, row_group_size=1, compression="none", write_page_index=True
    ),
    "polars": lambda table, path: pl.DataFrame(table).write_parquet(path),
    "duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
}


@pytest.mark.parametrize("writer", PARQUET_WRITERS)
def test_joined_parquet_files_are_refused(tmp_path, writer):
    path, texts = tmp_path / "a.parquet", ["PAR1PAR1", *"abcdef"]
    PARQUET_WRITERS[writer](pa.table({"text": texts}), path)
    assert [row["text"] for row in clean(path)] == texts
    with pytest.raises(InputError, match="several files joined"):
        clean(saved(path, 2 * path.read_bytes()))


@pytest.mark.parametrize("batch_size", [1, None])
@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("n,text\n", "n,text\n"),
        ("\ufeffn,text\r\n", "\ufeffn,text\r\n"),
        ("n,text\n", '\ufeff"N","Text",\r\n'),
        (",text\n", ",text\n"),
        ("Größe,text\n", "Größe,text\nGröße,text\n"),
    ],
)
@pytest.mark.parametrize(("ending", "separator"), [("csv", ","), ("csv", ";"), ("tsv", "\t")])
def test_a_repeated_header_is_no_row(tmp_path, ending, separator, first, again, batch_size):
    content = f"{first}1,a\n{again}2,text\n{again.rstrip()}".replace(",", separator)
    with pytest.warns(InputWarning, match="passed over the header"):
        rows = clean(saved(tmp_path / f"a.{ending}", content), batch_size=batch_size)
    assert rows == [{"id": 0, "text": "a"}, {"id": 1, "text": "text"}]


def test_in_one_column_only_the_same_spelling_is_a_header(tmp_path):
    with pytest.warns(InputWarning, match="passed over the header"):
        rows = clean(saved(tmp_path / "a.csv", "text\nText\ntext\nb\n"))
    assert [row["text"] for row in rows] == ["Text", "b"]


@pytest.mark.filterwarnings("error")
def test_rows_may_hold_the_names_of_columns(tmp_path):
    content = 'kind,text,note\ntext,text,text\nkind,text,what it is\nx,"a\nkind,text,note\nb",\n'
    assert len(clean(saved(tmp_path / "a.csv", content))) == 3


@pytest.mark.parametrize(
    ("again", "cause"),
    [
        ("text,id,year", "the columns in another order"),
        ("id,text", "other columns"),
        ("id,text,month", "other columns"),
    ],
)
def test_another_header_is_refused(tmp_path, again, cause):
    path = saved(tmp_path / "a.csv", f"id,text,year\n1,a,2\n{again}\nb,2,3\n")
    with pytest.raises(InputError, match=f"a.csv, line 3: a second header, with {cause}"):
        sentrank.rank(path, "lead", on_error="skip")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("size", [1, 10, 50])
def test_spans_count_the_same_rows(tmp_path, size):
    corpus = corpus_of(saved(tmp_path / "a.csv", "".join(f"n,text\n1,t{n}\n" for n in range(30))))
    spans = corpus.spans(size)
    chunks = numbered(chunk for span in spans for chunk in span.reader.chunks(span.bounds))
    assert len(spans) > 1 and sum(span.rows for span in spans) == 30
    assert rows_of(corpus, chunks) == ([{"id": n, "text": f"t{n}"} for n in range(30)], [])


def test_a_run_warns_once_of_all_headers(tmp_path):
    path = saved(tmp_path / "a.csv", "id,text\n1,Go on.\n" * 5)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert len(sentrank.rank(path, "tfidf", batch_size=1)) == 5
    assert len(caught) == 1
