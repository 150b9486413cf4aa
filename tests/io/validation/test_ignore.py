"""Columns that count as absent."""

import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sentrank
from tests.io.loading import clean, saved

# None of these would pass as what its name stands for.
UNFIT = {"Sentences": "s", "LANGUAGE": "formal", "High-lights": "[a, b]", "ratings": "r"}
NAMES = ["sentences", "language", "highlights", "ratings"]
ROWS = [{"ID": "same", "text": text, **UNFIT} for text in ("One.", "Two.")]
IN_MEMORY = {
    "list": list,
    "arrow": pa.Table.from_pylist,
    "pandas": pd.DataFrame,
    "lazy": pl.LazyFrame,
    "columns": lambda rows: pa.Table.from_pylist(rows).to_pydict(),
}
ENDINGS = ["csv", "jsonl", "json", "parquet", "arrows"]


def documents_in(form, folder):
    if form in IN_MEMORY:
        return IN_MEMORY[form](ROWS)
    sentrank.write(pa.Table.from_pylist(ROWS), folder / f"a.{form}")
    return folder / f"a.{form}"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [*IN_MEMORY, *ENDINGS])
def test_ignored_columns_are_absent_but_can_be_kept(tmp_path, form):
    documents, ignore = documents_in(form, tmp_path), ["id", *NAMES]
    assert clean(documents, ignore=ignore) == [{"id": 0, "text": "One."}, {"id": 1, "text": "Two."}]
    scores = sentrank.rank(documents, "lead", ignore=ignore, keep=["language", "ID"])
    expected = {"id": [0, 1], "language": ["formal"] * 2, "ID": ["same"] * 2}
    assert scores.select(list(expected)).to_pydict() == expected


@pytest.mark.parametrize("ending", ENDINGS)
def test_read_leaves_them_out(tmp_path, ending):
    table = sentrank.read(documents_in(ending, tmp_path), ignore=["id", *NAMES])
    assert table.to_pydict() == {"id": [0, 1], "text": ["One.", "Two."]}


def test_an_ignored_key_may_come_late_and_in_several_spellings(tmp_path):
    rows = [*[{"text": "x"}] * 40, {"Text": "x", "id": "z", "Id": 1, "query": 5}]
    path = saved(tmp_path / "a.jsonl", "\n".join(map(json.dumps, rows)))
    for documents in (rows[-1:], path):
        found = clean(documents, ignore=["id", "query"])
        assert found[-1] == {"id": len(found) - 1, "text": "x"}
