"""Damaged files give rejections or an InputError, and never lose a sound row in silence."""

import os
import random
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from tests.io.loading import clean, load, saved
from tests.io.validation.test_tables import CONFORMED

pytestmark = pytest.mark.filterwarnings("ignore")

ROUNDS = int(os.environ.get("SENTRANK_EXAMPLES", "60"))
SCRAPS = [
    *(bytes([byte]) for byte in b'",;\t\r\n\\[]{}<>\0\xff\xc3'),
    b"null",
    b"\xff\xfe",
    b"1e999",
]
PAGE = "# Café\n\n> - *one*\n\n<meta charset=latin1><table><tr><td>Two &amp; <b>three</b></table>"


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        scrap = rng.choice([rng.choice(SCRAPS), rng.randbytes(1)])
        data[at : at + rng.choice([len(scrap)] * 6 + [0, 9, len(data)])] = scrap
    return data


TEXTS = [f"Café {row} is shut. " * 3 for row in range(12)]
TABLE = pa.Table.from_pylist(
    [
        CONFORMED | {"id": f"r{row}", "text": text, "units": None, "note": ["é"]}
        for row, text in enumerate(TEXTS)
    ]
)


def outcomes(path, rounds=ROUNDS, keep="note"):
    """For each damaged copy that is not refused: its bytes, its rows and its rejections."""
    data, rng = path.read_bytes(), random.Random(path.name)
    for _ in range(rounds):
        copy = bytes(damaged(data, rng))
        try:
            yield copy, *load(saved(path, copy), keep=rng.choice([None, None, keep]))
        except InputError as error:
            assert path.name in str(error) or re.search("no column|empty|no id", str(error))


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv"])
def test_damage_to_text_costs_only_the_rows_that_it_touches(tmp_path, ending):
    sentrank.write(TABLE, path := tmp_path / f"a.{ending}")
    lines = [line for line in path.read_bytes().splitlines() if b"Caf" in line]
    found, rejections = list(outcomes(path)), 0
    for copy, rows, rejected in found:
        whole = {text for text, line in zip(TEXTS, lines, strict=True) if line in copy.split(b"\n")}
        # A quote or a bracket that never closes takes later rows along, in a rejection.
        assert whole <= {row["text"] for row in rows} or (rejected and ending != "jsonl")
        rejections += bool(rejected)
    assert len(found) > ROUNDS // 2 and rejections > ROUNDS // 5


@pytest.mark.parametrize("ending", ["arrow", "parquet"])
def test_a_damaged_binary_table_is_refused_or_accounts_for_every_row(tmp_path, ending):
    sentrank.write(TABLE, path := tmp_path / f"a.{ending}")
    if ending == "parquet":  # Else the file is nearly all footer.
        table = TABLE.select(["text", "note"])
        pq.write_table(table, path, compression="none", store_schema=False)
    counts = [len(rows) + len(rejected) for _, rows, rejected in outcomes(path)]
    assert set(counts) == {len(TABLE)} and ROUNDS // 10 < len(counts) < ROUNDS


def test_a_damaged_arrow_stream_gives_whole_batches(tmp_path):
    sentrank.write(TABLE, path := tmp_path / "a.arrows")
    counts = [len(rows) + len(rejected) for _, rows, rejected in outcomes(path)]
    assert set(counts) <= {0, len(TABLE)} and counts.count(len(TABLE)) > ROUNDS // 10


@pytest.mark.parametrize("ending", ["gz", "xz"])
def test_damage_to_compressed_data_never_passes(tmp_path, ending):
    sentrank.write(TABLE, path := tmp_path / f"a.jsonl.{ending}")
    assert [row["text"] for row in clean(path)] == TEXTS
    for copy, rows, rejected in outcomes(path):  # Without its first bytes, it is taken for text.
        assert [row["text"] for row in rows] == TEXTS or (not rows and (rejected or not copy))


@pytest.mark.parametrize("ending", ["md", "html"])
def test_a_damaged_page_is_one_document_or_one_rejection(tmp_path, ending):
    found = list(outcomes(saved(tmp_path / f"a.{ending}", PAGE), ROUNDS // 2, None))
    assert [len(rows) + len(rejected) for _, rows, rejected in found] == [1] * (ROUNDS // 2)
    assert sum("one" in row["text"] for _, rows, _ in found for row in rows) > ROUNDS // 4
