"""Ids that are made for rows beside given ones."""

import json

import pyarrow as pa
import pytest

import sentrank
from sentrank.errors import InputError, InputWarning
from tests.io.loading import clean, saved

WARNING = "some documents have no id"
ROWS = [{"id": name, "text": "x"} for name in (7, 7, None, 2)]


def ids(documents, **options):
    return [row["id"] for row in clean(documents, **options)]


@pytest.mark.parametrize("batch_size", [None, 1])
@pytest.mark.parametrize("ending", [None, "csv", "jsonl", "parquet"])
def test_a_made_id_repeats_no_given_one(tmp_path, ending, batch_size):
    documents = tmp_path / f"a.{ending}" if ending else ROWS
    if ending:
        sentrank.write(pa.Table.from_pylist(ROWS), documents)
    expected = ["7", "7", "no-id-2", "2"] if ending == "csv" else [7, 7, -1_000_000_002, 2]
    with pytest.warns(InputWarning, match=WARNING):
        assert ids(documents, batch_size=batch_size) == expected


@pytest.mark.parametrize(("kind", "made"), [("int8", 126), ("uint64", 2**64 - 2)])
def test_other_integer_types_stay(kind, made):
    with pytest.warns(InputWarning, match=WARNING):
        assert ids(pa.table({"id": pa.array([1, None], kind), "text": ["x", "y"]})) == [1, made]


def test_ids_in_only_one_of_two_files(tmp_path):
    saved(tmp_path / "a.jsonl", '{"id": 1, "text": "x"}')
    saved(tmp_path / "b.jsonl", '{"text": "x"}')
    with pytest.warns(InputWarning, match=WARNING):
        assert ids(tmp_path) == [1, -1_000_000_001]


def test_ids_that_begin_late(tmp_path):
    def lines(text):
        return "\n".join(map(json.dumps, [*[{"text": text}] * 40, ROWS[0]]))

    with pytest.warns(InputWarning, match=WARNING):
        assert len(set(ids(saved(tmp_path / "a.jsonl", lines("x")), batch_size=1))) == 41
    with pytest.raises(InputError, match="--ignore id"):
        ids(saved(tmp_path / "a.jsonl", lines("x" * 50_000)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("batch_size", [None, 1])
@pytest.mark.parametrize("given", ["no-id-1", -1_000_000_001])
def test_a_given_id_that_is_the_made_one_is_refused(given, batch_size):
    with pytest.raises(InputError, match="--ignore id"):
        ids([{"id": given, "text": "x"}, {"text": "y"}], batch_size=batch_size)
    assert len(set(ids([{"text": "y"}, {"id": given, "text": "x"}], batch_size=batch_size))) == 2


@pytest.mark.filterwarnings("error")
def test_no_warning_where_no_id_is_given():
    assert ids([{"id": None, "text": "x"}, {"text": "y"}]) == [0, 1]
    assert ids(ROWS, ignore="id") == [0, 1, 2, 3]
