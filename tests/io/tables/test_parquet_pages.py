"""A large row group gives the same rows whether its text is decoded in runs of pages or in turn."""

import gzip
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.io.reader import CHUNK_BYTES
from sentrank.io.tables import parquet, parquet_pages
from tests.io.loading import clean, corpus_of, load, rows_of, saved
from tests.io.tables.test_fuzz import ROUNDS, damaged

ROWS = 600
TEXTS = [f"Café {row} is shut. " * (1 + row % 9) for row in range(ROWS)]
TABLE = pa.table({"id": range(100, 100 + ROWS), "text": TEXTS, "tags": [["a"], None, []] * 200})
SMALL_PAGES = {"data_page_size": 2000, "write_batch_size": 10, "dictionary_pagesize_limit": 3000}


@pytest.fixture(autouse=True)
def decoded_apart(monkeypatch):
    """Makes a small file count as large, and lists the rows of each run that is decoded."""
    monkeypatch.setattr(parquet, "_LARGE_GROUP_BYTES", 20_000)
    limits = {"RUN_SHARE": 5000 / CHUNK_BYTES, "_LARGEST_PAGE": 10_000, "_SMALLEST_MEAN_PAGE": 100}
    for name, limit in (limits | {"_DATA_BYTES_A_FOOTER_BYTE": 1}).items():
        monkeypatch.setattr(parquet_pages, name, limit)
    runs, values = {}, parquet_pages.StoredText.values

    def listed(self):
        runs[self] = len(found := values(self))
        return found

    monkeypatch.setattr(parquet_pages.StoredText, "values", listed)
    return runs.values()


def written(folder, table=TABLE, **options):
    pq.write_table(table, path := folder / "a.parquet", **SMALL_PAGES | options)
    return path


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_dictionary": False, "compression": "none"},
        {"compression": "zstd", "data_page_version": "2.0"},
        {"compression": "gzip", "write_page_checksum": True, "write_page_index": True},
        {"use_dictionary": False, "column_encoding": {"text": "DELTA_LENGTH_BYTE_ARRAY"}},
        {"row_group_size": 280},
    ],
)
@pytest.mark.parametrize("reading", [{}, {"keep": "tags"}, {"ignore": "id"}, {"batch_size": 7}])
def test_ways_of_writing_and_reading(tmp_path, options, reading, decoded_apart):
    assert clean(written(tmp_path, **options), **reading) == clean(TABLE, **reading)
    assert len(decoded_apart) > 5 and sum(decoded_apart) > 0.7 * ROWS


@pytest.mark.parametrize(
    "field",
    [
        pa.field("text", pa.string(), nullable=False),
        pa.field("Body", pa.large_string()),
        pa.field("text", pa.binary()),
    ],
)
def test_types_of_text(tmp_path, field, decoded_apart):
    texts = [None if field.nullable and row % 7 == 0 else text for row, text in enumerate(TEXTS)]
    nested = pa.array([{"text": "No.", "size": 3}] * ROWS)
    table = pa.table([nested, texts], pa.schema([("meta", nested.type), field]))
    assert clean(written(tmp_path, table)) == clean(table)
    assert decoded_apart


@pytest.mark.parametrize(
    ("options", "reading"),
    [
        ({"dictionary_pagesize_limit": 1 << 20}, {}),
        ({"data_page_size": 1 << 20}, {}),
        ({"use_dictionary": False, "column_encoding": {"text": "DELTA_BYTE_ARRAY"}}, {}),
        ({}, {"keep": "text"}),
    ],
)
def test_pages_that_may_swell_and_text_that_is_kept_are_read_in_turn(
    tmp_path, options, reading, decoded_apart
):
    assert clean(written(tmp_path, **options), **reading) == clean(TABLE, **reading)
    assert not decoded_apart


def test_a_compressed_file_is_read_in_turn(tmp_path, decoded_apart):
    path = saved(tmp_path / "a.parquet.gz", gzip.compress(written(tmp_path).read_bytes()))
    assert clean(path) == clean(TABLE)
    assert not decoded_apart


def test_a_huge_page_and_those_before_it_are_read_in_turn(tmp_path, decoded_apart):
    table = pa.table({"text": [*TEXTS[:300], "Go on. " * 5000, *TEXTS[300:]]})
    assert clean(written(tmp_path, table)) == clean(table)
    assert 250 < sum(decoded_apart) <= 300


def test_reading_leaves_the_decoding_to_any_thread_in_any_order(tmp_path, decoded_apart):
    with corpus_of(written(tmp_path), batch_size=5) as corpus:
        chunks = list(corpus.chunks())
        assert not decoded_apart
        with ThreadPoolExecutor(4) as pool:
            parts = list(pool.map(lambda chunk: rows_of(corpus, [chunk])[0], chunks[::-1]))
    assert [row["text"] for part in parts[::-1] for row in part] == TEXTS


def test_a_whole_run_and_the_place_of_a_bad_row(tmp_path):
    path = written(tmp_path, row_group_size=280)
    assert sentrank.summarize(path, threads=2).equals(sentrank.summarize(TABLE))
    texts = [b"Caf\xe9." if row == 500 else text.encode() for row, text in enumerate(TEXTS)]
    table = pa.table({"text": pa.array(texts).view(pa.string())})
    rows, (rejected,) = load(written(tmp_path, table, row_group_size=280))
    assert len(rows) == ROWS - 1
    assert "a.parquet, row 500" in rejected and "UTF-8" in rejected


def test_a_wrong_checksum_names_the_file(tmp_path):
    path = written(tmp_path, compression="none", write_page_checksum=True, write_statistics=False)
    with pytest.raises(InputError, match=r"a\.parquet: cannot read this Parquet file.*CRC"):
        load(saved(path, path.read_bytes().replace("Café 500".encode(), b"Cafe  500")))


@pytest.mark.filterwarnings("ignore")
def test_damage_never_loses_a_row_in_silence(tmp_path):
    path, rng = written(tmp_path, TABLE.select(["text"]), compression="zstd"), random.Random(0)
    data = path.read_bytes()
    for _ in range(ROUNDS):
        with suppress(InputError):
            rows, rejected = load(saved(path, damaged(data, rng)))
            assert len(rows) + len(rejected) == pq.read_metadata(path).row_group(0).num_rows
