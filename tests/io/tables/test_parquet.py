"""Parquet files that are large, odd or damaged."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sentrank import InputError
from tests.io.loading import clean, corpus_of, load, saved

TEXTS = [f"Café {row} is shut." for row in range(40)]


def test_no_flipped_bit_in_the_footer_loses_a_row(tmp_path):
    pq.write_table(pa.table({"text": TEXTS}), path := tmp_path / "a.parquet", store_schema=False)
    data = path.read_bytes()
    footer = range(len(data) - 8 - pq.read_metadata(path).serialized_size, len(data))
    places = [at for at in footer if data[at - 1 : at + 1] == b"\x16\x50"]  # A count of 40.
    assert len(places) == 3
    for at in places:
        for bit in range(8):
            with suppress(InputError):
                copy = data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]
                assert [row["text"] for row in clean(saved(path, copy))] == TEXTS
    with pytest.raises(InputError, match="row groups have 8 rows, not 40"):
        clean(saved(path, data[: places[-1]] + b"\x10" + data[places[-1] + 1 :]))


def test_joined_files_of_fastparquet_are_refused(tmp_path):
    pytest.importorskip("fastparquet")
    pd.DataFrame({"text": TEXTS}).to_parquet(path := tmp_path / "a.parquet", engine="fastparquet")
    assert len(clean(path)) == 40
    with pytest.raises(InputError, match="several files joined"):
        clean(saved(path, 2 * path.read_bytes()))


def test_a_wrong_checksum_names_the_file(tmp_path):
    options = {"compression": "none", "write_page_checksum": True, "write_statistics": False}
    pq.write_table(pa.table({"text": TEXTS}), path := tmp_path / "a.parquet", **options)
    with pytest.raises(InputError, match=r"a\.parquet: cannot read this Parquet file.*CRC"):
        load(saved(path, path.read_bytes().replace("Café 30".encode(), b"Cafe  30")))


def test_a_bad_row_is_named_by_its_place_in_the_file(tmp_path):
    texts = pa.array([b"Caf\xe9." if row == 30 else b"Tea." for row in range(40)]).view("string")
    pq.write_table(pa.table({"text": texts}), tmp_path / "a.parquet", row_group_size=7)
    rows, (rejected,) = load(tmp_path / "a.parquet")
    assert len(rows) == 39 and "a.parquet, row 30" in rejected and "UTF-8" in rejected


@pytest.mark.parametrize("ordered", [False, True])
def test_a_large_dictionary_is_not_held_for_every_batch(tmp_path, ordered):
    urls = [None if row == 5 else f"https://example.org/{row:080}" for row in range(50_000)]
    frame = pd.DataFrame({"text": "One.", "url": pd.Categorical(urls, ordered=ordered)})
    frame.to_parquet(path := tmp_path / "a.parquet")
    (reader,) = corpus_of(path, keep="url").readers
    batches = [batch for batch, _ in reader.batches(None)]
    assert len(batches) < 20 and sum(batch.get_total_buffer_size() for batch in batches) < 8 << 20
    assert pa.Table.from_batches(batches)["url"].to_pylist() == urls
    assert [row.get("url") for row in clean(path, keep="url")] == urls


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (pa.ArrowMemoryError("malloc of size 4194304 failed"), MemoryError),
        (OSError("Couldn't deserialize thrift: std::bad_alloc"), MemoryError),
        (pa.ArrowMemoryError("malloc of size 4611686018427387904 failed"), InputError),
    ],
)
def test_a_lack_of_memory_is_not_blamed_on_the_file(tmp_path, monkeypatch, error, kind):
    def failing(*_):
        raise error

    pq.write_table(pa.table({"text": TEXTS}), tmp_path / "a.parquet")
    monkeypatch.setattr(pq.ParquetFile, "iter_batches", failing)
    with pytest.raises(kind):
        load(tmp_path / "a.parquet")
