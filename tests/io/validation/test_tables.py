"""Tables and Python objects as input."""

import datetime
import tempfile

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import InputWarning
from sentrank.io.validation import from_arrow
from sentrank.schema import MAX_DOCUMENT_BYTES, SCHEMA_VERSION
from tests.io.loading import clean, corpus_of, load, rows_of

TEXTS = ["Café one.", None, "A text that is too long to be inlined in a view."]
ROWS = [{"id": row, "text": text or ""} for row, text in enumerate(TEXTS)]
FULL = {
    "id": "a",
    "sentences": ["One.", "Two."],
    "highlights": [{"start": 0, "end": 3}],
    "ratings": [1, None],
    "references": "One.",
    "units": ["One.", "Two."],
    "edges": [{"target": 0, "source": 1}],
}
EDGE = dict.fromkeys(["directed", "weight", "relation", "secondary"], None)
CONFORMED = FULL | {
    "text": "One. Two.",
    "highlights": [{"text": None, "start": 0, "end": 3, "reader": None, "weight": None}],
    "ratings": [[1.0, None]],
    "references": ["One."],
    "units": [{"start": 0, "end": 4}, {"start": 5, "end": 9}],
    "edges": [{"source": 1, "target": 0, **EDGE}],
}


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize("kind", ["string", "large_string", "string_view", "binary"])
def test_every_string_layout_sliced_and_chunked(kind, encoded):
    array = pa.array(["before", *TEXTS, "after"], kind)
    if encoded:
        array = pa.DictionaryArray.from_arrays(pa.array([0, 1, None, 3, 4], "int8"), array)
    assert clean(pa.table({"text": array[1:4]})) == ROWS
    assert clean(pa.table({"text": pa.chunked_array([array[1:2], array[:0], array[2:4]])})) == ROWS


@pytest.mark.parametrize(
    "layout", [pa.list_, pa.large_list, pa.list_view, pa.large_list_view, lambda t: pa.list_(t, 2)]
)
@pytest.mark.parametrize("item", [pa.large_string(), pa.string_view()])
def test_every_list_layout(layout, item):
    array = pa.array([["x", "y"], ["A.", "B."], None], layout(item))[1:]
    expected = [{"id": 0, "text": "A. B.", "sentences": ["A.", "B."]}, {"id": 1, "text": ""}]
    assert clean(pa.table({"sentences": array, "edges": pa.nulls(2)})) == expected


@pytest.mark.parametrize(
    "convert",
    [
        list,
        iter,
        pa.Table.from_pylist,
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).set_index("id"),
        pl.DataFrame,
        pl.LazyFrame,
        lambda rows: pa.Table.from_pylist(rows).to_pydict(),
        lambda rows: ds.dataset(pa.Table.from_pylist(rows)),
        lambda rows: pl.DataFrame(rows).with_columns(pl.col("id").cast(pl.Categorical)),
        lambda rows: duckdb.from_arrow(pa.Table.from_pylist(rows)),
    ],
)
def test_every_library_gives_the_same_documents(convert):
    assert clean(convert([FULL, FULL])) == [CONFORMED, CONFORMED]


@pytest.mark.parametrize("convert", [list, pd.Series, pl.Series, pa.array])
def test_a_column_of_texts(convert):
    assert clean(convert(TEXTS)) == ROWS


@pytest.mark.parametrize("convert", [list, tuple, np.array, pd.Series, pl.Series, pa.array])
def test_a_dict_of_columns(convert):
    assert clean({"Body": convert(TEXTS), "id": range(3), "unused": 1}) == ROWS


def test_a_dict_is_one_document_unless_its_text_is_a_list():
    assert [row["text"] for row in clean({"sentences": ["A.", "B."]})] == ["A. B."]
    assert [row["text"] for row in clean({"sentences": [["A."], ["B."]]})] == ["A.", "B."]
    assert clean({"text": []}) == []
    for name in ("ab", ["a"]):
        with pytest.raises(InputError, match="'id' must be a list of 2 values"):
            load({"text": ["A.", "B."], "id": name})


def test_a_lazy_frame_computes_only_the_columns_in_use():
    frame = pl.LazyFrame({"text": TEXTS}).with_columns(n=pl.col("text").cast(pl.Int8))
    assert clean(frame) == ROWS
    with pytest.raises(InputError, match="cannot collect the LazyFrame"):
        load(frame, keep="n")


def test_the_names_of_a_frames_columns_are_no_documents():
    class Frame:
        columns = ("id", "text")

        def __iter__(self):
            return iter(self.columns)

    with pytest.raises(InputError, match="Frame gives the names of its columns"):
        load(Frame())


def test_pandas_columns_of_mixed_objects():
    frame = pd.DataFrame({"id": [1, "b"], "text": ["x", np.nan], "other": [object(), 1]})
    assert clean(frame) == [{"id": "1", "text": "x"}, {"id": "b", "text": ""}]


def test_a_table_is_chunked_without_copying():
    table = pa.table({"text": ["word " * 20_000] * 100})
    whole = table["text"].chunk(0).buffers()[2]
    corpus = corpus_of(table)
    texts = [from_arrow.load(chunk, corpus.request).table["text"] for chunk in corpus.chunks()]
    assert [len(text) for text in texts] == [41, 41, 18]
    assert {text.buffers()[2].address for text in texts} == {whole.address}


def test_a_stream_can_be_made_replayable(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with corpus_of(pa.table({"text": TEXTS}).to_reader(1), batch_size=2) as corpus:
        corpus.make_replayable()
        assert rows_of(corpus) == rows_of(corpus) == (ROWS, [])
        assert list(tmp_path.iterdir())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": 3}, "text must be a string, not 3"),
        ({"text": "\ud800"}, "text is not valid UTF-8"),
        ({"sentences": "One."}, "sentences must be a list"),
        ({"ratings": ["high"]}, "must be a number, not the string 'high'"),
        ({"edges": [{"source": 0.5, "target": 1}]}, "source in edges must be a whole number"),
        ({"edges": [{"from": 0, "to": 1}]}, "keys among source, target"),
        ({"text": "One.", "units": ["Quite another text."]}, "they part at"),
    ],
)
def test_a_bad_row_is_named_and_left_out(row, cause):
    rows, (message,) = load([{"id": "bad", **row}, {"id": "good", "text": "x"}])
    assert [row["id"] for row in rows] == ["good"]
    assert "document 'bad'" in message and cause in message


def test_invalid_utf8_costs_only_its_row():
    text = pa.array([b"good", b"\xff", b"fine"]).view(pa.string())
    rows, rejected = load(pa.table({"text": text, "n": pa.array("abc", "string_view")}), keep="n")
    assert [(row["id"], row["n"]) for row in rows] == [(0, "a"), (2, "c")]
    assert rejected == ["document 1: text is not valid UTF-8"]


@pytest.mark.parametrize("name", ["text", "sentences"])
def test_corrupt_offsets_are_refused(name):
    offsets = np.array([0, 1, 2], np.int32)
    buffers, kind, children = [None, pa.py_buffer(offsets)], pa.list_(pa.string()), [pa.array("ab")]
    if name == "text":
        buffers, kind, children = [*buffers, pa.py_buffer(b"ab")], pa.string(), None
    table = pa.table({name: pa.Array.from_buffers(kind, 2, buffers, children=children)})
    offsets[1] = 1 << 30
    with pytest.raises(InputError, match="corrupt"):
        load(table)


@pytest.mark.parametrize("convert", [list, pa.array])
def test_a_document_past_the_limit_is_rejected(convert):
    rows, (message,) = load(convert(["a" * (MAX_DOCUMENT_BYTES + 1), "b"]))
    assert rows == [{"id": 1, "text": "b"}] and "64 MiB" in message


def test_columns_are_found_by_usual_and_given_names():
    assert clean([{" ID ": 7, "Full Text": "x"}]) == [{"id": 7, "text": "x"}]
    row = {"key": "k", "note": "x", "text": "y"}
    assert clean([row], id_column="key", text_column="note") == [{"id": "k", "text": "x"}]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"title": ["x"], "n": [1]}, {}, "no text column.*'title', 'n'"),
        ({"body": ["x"], "content": ["y"]}, {}, "'body' or 'content'"),
        ({"text": [1]}, {}, "holds int64"),
        ({"text": ["x"]}, {"id_column": "key"}, "no column 'key'"),
        ({"text": ["x"]}, {"keep": "year"}, "no column 'year'; the columns are 'text'"),
    ],
)
def test_a_wrong_table_is_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        load(pa.table(table), **options)


def test_a_newer_schema_is_refused():
    metadata = {"sentrank": f'{{"schema_version": {SCHEMA_VERSION + 1}}}'}
    with pytest.raises(InputError, match="upgrade"):
        load(pa.table({"text": ["x"]}, metadata=metadata))


def test_ids_and_kept_columns_keep_their_types():
    kept = {"when": [datetime.date(2020, 1, 2)] * 2, "tags": [[{"a": 1}], None]}
    table = pa.table({"id": pa.array([5, None], "int16"), "text": ["x", "y"], **kept})
    corpus = corpus_of(table, keep=list(kept))
    assert corpus.id_type == pa.int16() and corpus.kept_schema == pa.table(kept).schema
    with pytest.warns(InputWarning, match="no id"):
        rows, _ = rows_of(corpus)
    assert [row["id"] for row in rows] == [5, 32766] and rows[0]["tags"] == [{"a": 1}]


def test_columns_that_arrow_cannot_take_from_are_kept():
    polars = pytest.importorskip("polars")
    columns = {"name": ["x", None], "tags": [["a"], []], "about": [{"by": "b"}, {"by": None}]}
    table = pa.table(polars.DataFrame({"text": ["Go on. Stop.", "Wait."], **columns}))
    table = table.append_column("run", pa.RunEndEncodedArray.from_arrays([2], ["r"]))
    kept = sentrank.rank(table, "lead", keep=[*columns, "run"]).select([*columns, "run"])
    expected = table.select(kept.column_names)
    assert kept.schema.types == expected.schema.types
    assert kept.to_pylist() == [expected.to_pylist()[row] for row in (0, 0, 1)]


def test_a_character_that_two_rows_share_makes_both_bad():
    halves = pa.array([b"Go.", b"Caf\xc3", b"\xa9 shut."]).view(pa.string())
    with pytest.warns(UserWarning):
        table = sentrank.summarize(pa.table({"text": halves}), on_error="skip")
    assert table["summary"].to_pylist() == ["Go."]
