"""Row groups that threads encode apart make one file that every reader takes."""

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank.io.writers import batches as writers


@pytest.mark.parametrize("groups", [0, 1, 2, 14, 15, 200])
def test_other_readers_get_the_rows_and_can_filter_them(tmp_path, monkeypatch, groups):
    monkeypatch.setattr(writers, "_ROW_GROUP_BYTES", 1)
    fields = {"id": pa.int64(), "text": pa.string(), "kind": pa.string(), "score": pa.float64()}
    schema = pa.schema({**fields, "indices": pa.list_(pa.int64())}, {"note": "kept"})
    rows = [
        dict(
            zip(schema.names, (n, "é" * n, "ab"[n % 2], n / 7 or None, [n] * (n % 3)), strict=True)
        )
        for n in range(3 * groups)
    ]
    batches = pa.Table.from_pylist(rows, schema).to_batches(3)
    sentrank.write(pa.Table.from_batches(batches, schema), path := tmp_path / "out.parquet")
    assert pq.read_metadata(path).num_row_groups == groups
    assert pq.read_schema(path).metadata[b"note"] == b"kept"
    assert pq.read_table(path).to_pylist() == pl.read_parquet(path).to_dicts() == rows
    assert pa.table(duckdb.read_parquet(str(path))).to_pylist() == rows
    assert pq.read_table(path, filters=[("id", ">", 3)]).to_pylist() == rows[4:]
