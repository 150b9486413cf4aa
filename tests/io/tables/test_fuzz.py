"""Damaged files give rejections or an InputError, and nothing else."""

import os
import random
from contextlib import suppress

import pyarrow as pa
import pytest

import sentrank
from sentrank import InputError
from tests.io.loading import load, saved
from tests.io.validation.test_tables import CONFORMED

ROUNDS = 2 * int(os.environ.get("SENTRANK_EXAMPLES", "60"))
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


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "ending",
    ["jsonl", "json", "csv", "tsv", "jsonl.gz", "arrow", "arrows", "parquet", "md", "html"],
)
def test_damaged_files(tmp_path, ending):
    path, rng = saved(tmp_path / f"a.{ending}", PAGE), random.Random(ending)
    if ending not in ("md", "html"):
        sentrank.write(pa.Table.from_pylist([CONFORMED | {"note": ["é"]}] * 3), path)
    data = path.read_bytes()
    for _ in range(ROUNDS):
        with suppress(InputError):
            load(saved(path, damaged(data, rng)), keep=rng.choice([None, None, "note"]))
