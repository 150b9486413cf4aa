"""Very many keys, columns and cells."""

import json

import pandas as pd
import pyarrow as pa
import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import InputWarning
from sentrank.io.tables.csv import MAX_CELLS
from tests.io.loading import clean, corpus_of, load, saved

COUNT = 600
SHAPES = {
    "flat": lambda key: {key: 1},
    "nested": lambda key: {"a": {key: 1}},
    "listed": lambda key: [{key: 1}],
}


def lines(path, rows):
    return saved(path, "\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("form", ["list", "pandas", "file"])
def test_sparse_keys_are_kept_as_json_text(tmp_path, form, shape):
    rows = [{"text": "One.", "m": SHAPES[shape](f"k{n}")} for n in range(COUNT)]
    convert = {"list": list, "pandas": pd.DataFrame}.get(form)
    documents = convert(rows) if convert else lines(tmp_path / "a.jsonl", rows)
    with pytest.warns(InputWarning, match="'m' has too many different keys"):
        found = clean(documents, keep="m")
    assert [json.loads(row["m"]) for row in found] == [row["m"] for row in rows]


def test_one_wide_object_among_many_rows_is_sparse_too(tmp_path):
    rows = [{"text": "x", "m": {f"k{n}": n for n in range(COUNT)}}, *[{"text": "x"}] * COUNT]
    with pytest.warns(InputWarning, match="a.jsonl: 'm' has too many"):
        assert corpus_of(lines(tmp_path / "a.jsonl", rows), keep="m").kept_schema.types == [
            "string"
        ]


@pytest.mark.filterwarnings("error")
def test_objects_with_few_or_shared_keys_stay_structs():
    few = [{"text": "x", "m": {f"k{n % 200}": 1}} for n in range(COUNT)]
    shared = [{"text": "x", "m": {f"k{n}": 1 for n in range(2000)}}] * 3
    widths = [corpus_of(rows, keep="m").kept_schema.types[0].num_fields for rows in (few, shared)]
    assert widths == [200, 2000]


def test_files_that_each_bring_their_own_keys(tmp_path):
    objects = [{f"{name}{n}": n for n in range(COUNT)} for name in "abc"]
    for number, each in enumerate(objects):
        sentrank.write(pa.table({"text": ["x"], "m": [each]}), tmp_path / f"{number}.parquet")
    with pytest.warns(InputWarning, match="kept as JSON text"):
        assert [json.loads(row["m"]) for row in clean(tmp_path, keep="m")] == objects


def test_read_leaves_out_keys_that_would_fill_it_with_nulls(tmp_path):
    rows = [{"text": "x", "year": n, f"k{n}": n} for n in range(COUNT)]
    path = lines(tmp_path / "a.jsonl", rows)
    with pytest.warns(InputWarning, match="left out 600 keys that few rows have, such as 'k0'"):
        assert sentrank.read(path).column_names == ["id", "text", "year"]
    assert sentrank.read(path, keep="k5")["k5"].drop_null().to_pylist() == [5]


def test_a_row_past_the_limit_of_cells_is_a_bad_document(tmp_path):
    content = f"n,text\n1,a{',' * (MAX_CELLS - 2)}\n2,b{',' * (MAX_CELLS - 1)}\n3,c\n"
    rows, (message,) = load(saved(tmp_path / "a.csv", content))
    assert rows == [{"id": 0, "text": "a"}, {"id": 2, "text": "c"}]
    assert "line 3: 65,537 cells, which is past the limit of 65,536" in message


def test_a_header_may_be_as_wide_as_the_limit(tmp_path):
    def table(width):
        names = "".join(f"c{n}," for n in range(width - 1))
        return saved(tmp_path / "a.csv", f"{names}text\n{'1,' * (width - 1)}x\n")

    assert clean(table(MAX_CELLS)) == [{"id": 0, "text": "x"}]
    with pytest.raises(InputError, match="the header has 65,537 cells"):
        clean(table(MAX_CELLS + 1))
