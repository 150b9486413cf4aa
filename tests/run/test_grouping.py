"""Groups give the same rows wherever their documents lie, and however the run goes."""

import datetime
import decimal
import errno
import tempfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from sentrank.io.groups import gathering, sorting
from tests.support import command, documents, parts_in, save

SCATTERED = [{**row, "set": f"g{n * 7 % 31}"} for n, row in enumerate(documents(300))]
TOGETHER = sorted(SCATTERED, key=lambda row: int(row["set"][1:]) * 9 % 31)  # 7 · 9 is 1 mod 31.


@pytest.fixture
def spilling(monkeypatch, tmp_path):
    """Every input counts as too large for memory. It gives the folder of temporary files."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(gathering, "MOST_HELD_BYTES", 0)
    monkeypatch.setattr(sorting, "MOST_SORTED_BYTES", 250)
    monkeypatch.setattr(sorting, "_PARTITIONS", 3)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("name", ["in.jsonl", "in.parquet"])
@pytest.mark.parametrize("rows", [SCATTERED, TOGETHER])
@pytest.mark.parametrize("function", [sentrank.rank, sentrank.summarize])
def test_the_disk_and_batches_change_nothing(tmp_path, spilling, name, rows, function):
    expected = function(TOGETHER, "tfidf", group_by="set")
    assert function(rows, "tfidf", group_by="set", batch_size=7) == expected
    assert function(save(tmp_path / name, rows), "tfidf", group_by="set", batch_size=7) == expected
    assert not list(spilling.iterdir())


ODD_COLUMNS = {
    "time": pa.array([1, 2, None, 2**60 + 1], pa.timestamp("ns", "Europe/Oslo")),
    "day": pa.array([datetime.date(2001, 1, n) for n in (1, 2, 3, 4)]),
    "price": pa.array([decimal.Decimal("1.10"), None, 2, 3], pa.decimal256(50, 2)),
    "bytes": pa.array([b"\xff", b"", None, b"\0"]),
    "nested": pa.array([{"a": [1]}, None, {"a": []}, {"a": None}]),
    "kind": pa.array(["x", "y", None, "x"]).dictionary_encode(),
    "nothing": pa.nulls(4),
    "small": pa.array([1, None, 3, 255], pa.uint8()),
}


def test_kept_columns_of_any_type_survive_the_sort(tmp_path, spilling):
    table = pa.table({"text": ["Go."] * 4, "set": [5, 4, 5, 4], **ODD_COLUMNS})
    pq.write_table(table, path := tmp_path / "in.parquet")
    found = sentrank.rank(path, "lead", group_by="set", keep="*")
    for name in ODD_COLUMNS:
        kind = pa.string() if name == "kind" else found[name].type
        assert found[name].cast(kind) == table[name].take([0, 2, 1, 3]).cast(kind), name


@pytest.mark.parametrize("name", ["time", "day", "price", "kind", "small"])
def test_groups_may_be_named_by_any_plain_value(name):
    values = ODD_COLUMNS[name].drop_null().take([1, 0, 1])
    table = sentrank.summarize(pa.table({"text": ["A.", "B.", "C."], "k": values}), group_by="k")
    assert table["summary"].to_pylist() == ["A. C.", "B."]
    assert table["id"].cast(pa.string()) == pa.chunked_array([values[:2].cast(pa.string())])


def test_a_group_past_the_limit_is_refused_or_skipped_whole(monkeypatch):
    monkeypatch.setattr(gathering, "MAX_GROUP_BYTES", 2000)
    rows = [{"set": "huge" if n % 2 else f"g{n}", "text": "Go on. " * 40} for n in range(20)]
    with pytest.raises(InputError, match="group 'huge': it is larger than the limit"):
        sentrank.summarize(rows, group_by="set")
    with collecting() as warnings:
        table = sentrank.summarize(rows, group_by="set", on_error="skip")
    assert table["id"].to_pylist() == [f"g{n}" for n in range(0, 20, 2)]
    assert "'huge'" in warnings[0]


def test_a_huge_group_is_skipped_on_disk_too(tmp_path, spilling, monkeypatch):
    monkeypatch.setattr(gathering, "MAX_GROUP_BYTES", 9000)
    rows = [{**row, "set": "huge" if n % 2 else row["set"]} for n, row in enumerate(SCATTERED)]
    with collecting():
        table = sentrank.summarize(
            save(tmp_path / "in.jsonl", rows), group_by="set", on_error="skip"
        )
    assert table.to_pylist() == sentrank.summarize(rows[::2], group_by="set").to_pylist()


def test_a_full_disk_names_the_temporary_folder(tmp_path, spilling, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(sorting, "_partition", full)
    with pytest.raises(OSError, match=r"temporary files for groups.*TMPDIR"):
        sentrank.summarize(save(tmp_path / "in.jsonl", SCATTERED), group_by="set")


def test_a_bad_document_leaves_the_rest_of_its_group():
    rows = [{"set": 1, "text": "Go."}, {"set": 1, "text": "Stop.", "language": "klingon"}]
    with collecting() as warnings:
        table = sentrank.summarize(rows, group_by="set", on_error="skip")
    assert table["summary"].to_pylist() == ["Go."]
    assert "klingon" in warnings[0]


def test_parts_are_resumed(tmp_path):
    source, folder = save(tmp_path / "in.jsonl", SCATTERED), tmp_path / "out"
    flags = "summarize", source, "--group-by", "set", "--batch-size", 3, "-o", f"{folder}/"
    command(*flags)
    first, second, *_ = parts_in(folder)
    written = first.stat().st_mtime_ns
    second.unlink()
    (folder / "_SUCCESS").unlink()
    command(*flags, "--resume")
    assert first.stat().st_mtime_ns == written
    assert sentrank.read(folder) == sentrank.summarize(SCATTERED, group_by="set")
    with pytest.raises(InputError, match="group_by"):
        command(*flags[:2], *flags[4:], "--resume")


def test_all_columns_can_be_kept():
    rows = [{"id": "a", "text": "Go.", "url": "u", "summary": "theirs", "language": "en"}]
    (row,) = sentrank.summarize(rows, keep="*").to_pylist()
    assert row.items() >= {"summary": "Go.", "original_summary": "theirs", "url": "u"}.items()
    assert "text" not in row


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.jsonl", "", "is empty"),
        ("a.json", "// x\n[]", "line 1: not valid"),
    ],
)
def test_a_missing_column_does_not_hide_a_broken_file(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        sentrank.summarize(tmp_path / name, group_by="set")
