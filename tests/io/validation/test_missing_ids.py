"""Row numbers beside given ids."""

import json

import pyarrow as pa
import pytest

import sentrank
from sentrank.errors import InputWarning
from tests.io.loading import clean, saved

WARNING = "filled-in ids can repeat given ones, and --ignore id numbers all rows"
ROWS = [{"id": name, "text": "x"} for name in (7, 7, None, 2)]


@pytest.mark.parametrize("batch_size", [None, 1])
@pytest.mark.parametrize("ending", [None, "csv", "jsonl", "parquet"])
def test_the_collision_is_named(tmp_path, ending, batch_size):
    documents = tmp_path / f"a.{ending}" if ending else ROWS
    if ending:
        sentrank.write(pa.Table.from_pylist(ROWS), documents)
    with pytest.warns(InputWarning, match=WARNING):
        rows = clean(documents, batch_size=batch_size)
    assert [int(row["id"]) for row in rows] == [7, 7, 2, 2]


def test_ids_in_only_one_of_two_files(tmp_path):
    saved(tmp_path / "a.jsonl", '{"id": 1, "text": "x"}')
    saved(tmp_path / "b.jsonl", '{"text": "x"}')
    with pytest.warns(InputWarning, match=WARNING):
        assert [row["id"] for row in clean(tmp_path)] == [1, 1]


def test_ids_that_begin_late(tmp_path):
    lines = map(json.dumps, [*[{"text": "x"}] * 40, ROWS[0]])
    with pytest.warns(InputWarning, match=WARNING):
        clean(saved(tmp_path / "a.jsonl", "\n".join(lines)), batch_size=1)


@pytest.mark.filterwarnings("error")
def test_no_warning_where_no_id_is_given():
    assert [row["id"] for row in clean([{"id": None, "text": "x"}, {"text": "y"}])] == [0, 1]
    assert [row["id"] for row in clean(ROWS, ignore="id")] == [0, 1, 2, 3]
