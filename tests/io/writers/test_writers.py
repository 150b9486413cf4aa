"""Output files."""

import csv
import datetime
import json
import os
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank import InputError
from sentrank.cli.messages import printable
from sentrank.io.writers.batches import write_batches
from sentrank.io.writers.json_text import json_lines
from tests.io.loading import clean, saved
from tests.io.validation.test_tables import CONFORMED, FULL

ENDINGS = ["arrow", "arrows", "parquet", "jsonl", "json", "csv", "tsv", "jsonl.gz", "csv.zst"]
TEXT = st.text() | st.text('"\\\n\x1b\x7f\x85\xa0\u2028\u202e\u2014a')
ROW = st.fixed_dictionaries(
    {
        "text": st.none() | TEXT,
        "score": st.none() | st.floats(allow_nan=False, allow_infinity=False),
        "lists": st.none() | st.lists(st.none() | st.fixed_dictionaries({"a\n": TEXT})),
        "indices": st.none() | st.lists(st.none() | st.integers(-(2**63), 2**63 - 1), max_size=3),
        "flag": st.booleans(),
    }
)
UNWRITABLE = {
    "zone": pa.array([0]).view(pa.timestamp("s", "Mars/Olympus")),
    "duration": pa.array([2**62]).view(pa.duration("s")),
    "timestamp": pa.array([2**62]).view(pa.timestamp("s")),
    "zoned": pa.array([2**62]).view(pa.timestamp("s", "UTC")),
    "date": pa.array([2**31 - 1], "int32").view(pa.date32()),
    "nested": pa.array([[{"a": 2**62}]]).view(pa.list_(pa.struct([("a", pa.duration("s"))]))),
    "scale": pa.array([1], pa.decimal128(5, 0)).view(pa.decimal128(5, 99)),
}


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv"])
@pytest.mark.parametrize("name", UNWRITABLE)
def test_a_value_with_no_spelling_is_refused(tmp_path, name, ending):
    with pytest.raises(InputError, match=r"column 'odd' .* cannot be written as text"):
        sentrank.write(pa.table({"odd": UNWRITABLE[name]}), tmp_path / f"a.{ending}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["timestamp", "scale"])
def test_a_value_that_parquet_cannot_hold_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot be written as Parquet"):
        sentrank.write(pa.table({"odd": UNWRITABLE[name]}), tmp_path / "a.parquet")


@pytest.mark.parametrize("ending", ENDINGS)
def test_documents_survive_every_format(tmp_path, ending):
    table = sentrank.read(saved(tmp_path / "in.jsonl", json.dumps(FULL | {"note": "n"})))
    sentrank.write(table, tmp_path / f"a.{ending}")
    assert clean(tmp_path / f"a.{ending}", keep="note") == [CONFORMED | {"note": "n"}]
    sentrank.write(table.slice(0, 0), tmp_path / f"a.{ending}")
    assert len(sentrank.read(tmp_path / f"a.{ending}")) == 0


@given(st.lists(ROW, min_size=2))
def test_json_lines_are_what_python_reads_back(rows):
    text = json_lines(pa.RecordBatch.from_pylist(rows).slice(1)).tobytes().decode()
    read_back = [json.loads(line) for line in text.splitlines()]
    assert json.dumps(read_back, sort_keys=True) == json.dumps(rows[1:], sort_keys=True)
    assert printable(text) == text


@pytest.mark.parametrize("text", ["\0" * 5000, "a" * 63 + "\x7f", '"' * 70, ""], ids=len)
@pytest.mark.parametrize("count", [1, 300])
def test_text_may_be_all_escapes(text, count):
    rows = [{"text": text, "indices": list(range(row % 3))} for row in range(count + 1)]
    lines = bytes(json_lines(pa.RecordBatch.from_pylist(rows)[1:])).splitlines()
    assert list(map(json.loads, lines)) == rows[1:]


def test_other_types_in_json(capfd):
    columns = {
        "time": [datetime.datetime(2020, 1, 2, 3, 4, 5, 6)],
        "money": [Decimal("1.50")],
        "bytes": [b"\xff"],
        "nan": [float("nan")],
        "map": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
        "category": pa.array(["c"]).dictionary_encode(),
    }
    sentrank.write(pa.table(columns), "-")
    assert list(json.loads(capfd.readouterr().out).values()) == [
        *["2020-01-02T03:04:05.000006", 1.5, "/w==", None, [{"key": "k", "value": 1}], "c"]
    ]


@pytest.mark.parametrize("escape", [True, False])
def test_csv_text_is_no_formula(tmp_path, escape):
    risky = ["=1+1", "+1", "-1", "@a", " =1", "\t1"]
    table = pa.table({"=id": [*risky, "a=\n=b"], "score": [-1.5] * 7})
    sentrank.write(table, tmp_path / "a.csv", escape_formulas=escape)
    with (tmp_path / "a.csv").open(newline="") as file:
        first, second = zip(*csv.reader(file), strict=True)
    assert first == (*("'" * escape + cell for cell in ["=id", *risky]), "a=\n=b")
    assert second == ("score", *["-1.5"] * 7)


@pytest.mark.parametrize("ending", ENDINGS)
def test_kept_categories_of_polars(tmp_path, ending):
    frame = pl.DataFrame({"text": ["One. Two."], "kind": pl.Series(["news"], dtype=pl.Categorical)})
    sentrank.write(sentrank.rank(frame, "lead", keep="kind"), tmp_path / f"a.{ending}")
    assert sentrank.read(tmp_path / f"a.{ending}")["kind"].to_pylist() == ["news", "news"]


def test_batches_may_bring_their_own_dictionaries(tmp_path):
    table = pa.table({"text": pa.chunked_array([pa.array(x).dictionary_encode() for x in "ab"])})
    sentrank.write(table, tmp_path / "a.arrow")
    assert sentrank.read(tmp_path / "a.arrow")["text"].to_pylist() == ["a", "b"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_interrupted_run_leaves_the_earlier_file(tmp_path, ending):
    batch, path = pa.record_batch({"text": ["x"]}), saved(tmp_path / f"a.{ending}", "earlier")

    def interrupted():
        yield batch
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_batches(batch.schema, interrupted(), str(path))
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="no /dev/full")
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_full_disk_is_named(tmp_path, ending):
    (tmp_path / f"a.{ending}").symlink_to("/dev/full")
    with pytest.raises(OSError, match=rf"No space left.*a\.{ending}"):
        sentrank.write(pa.table({"text": [os.urandom(1 << 16).hex()]}), tmp_path / f"a.{ending}")


def test_permissions_are_the_usual_or_the_earlier_ones(tmp_path):
    table, path = pa.table({"text": ["x"]}), tmp_path / "a.csv"
    sentrank.write(table, path)
    assert path.stat().st_mode == saved(tmp_path / "usual", "").stat().st_mode
    path.chmod(0o640)
    sentrank.write(table, path)
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("name", "cause"), [("a.xlsx", "ending"), ("no/a.csv", "does not exist")])
def test_the_target_is_checked_before_any_work(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_batches(pa.schema([]), map(pytest.fail, ["work began"]), str(tmp_path / name))


@pytest.mark.parametrize("ending", ["arrow", "parquet"])
def test_results_come_back_as_written(tmp_path, ending):
    summaries = sentrank.summarize(["One. Two."], "lead", sentences=1)
    sentrank.write(summaries, tmp_path / f"a.{ending}")
    assert sentrank.read(tmp_path / f"a.{ending}").equals(summaries)


def test_control_characters_are_spelt_out():
    assert printable("a\x1b[2J\x9b\r\u202e\tb\r\n") == "a\\x1b[2J\\x9b\\r\\u202e\tb\n"
