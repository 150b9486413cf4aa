"""Groups against single documents: speed, growth with a group's size, and memory."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import sentrank
from benchmarks import corpora
from benchmarks.revisions import TIMER, figures

pytestmark = pytest.mark.filterwarnings("ignore")


def grouped(table, size, scattered=False):
    groups = np.arange(len(table)) // size
    groups = np.random.default_rng(0).permutation(groups) if scattered else groups
    return table.append_column("group", pa.array(groups))


@pytest.mark.parametrize("size", [10, 1000])
@pytest.mark.parametrize("scattered", [False, True])
def test_against_single_documents(corpus, size, scattered, ratio_of, report):
    table = grouped(corpus, size, scattered)
    alone, together, ratio = ratio_of(
        lambda: sentrank.summarize(table, words=100),
        lambda: sentrank.summarize(table, words=100, group_by="group"),
    )
    megabytes = corpora.text_bytes(table) / 1e6
    report(f"{megabytes / together:.0f} MB/s, {ratio:.2f}× the {megabytes / alone:.0f} ungrouped")
    assert ratio >= 1 / 3


@pytest.mark.parametrize("function", [sentrank.summarize, sentrank.rank])
def test_reviews_of_one_product(corpus, function, seconds_of, report):
    """Each review is 400 characters of the corpus."""
    starts = range(0, 2400, 400)
    parts = (pc.utf8_slice_codeunits(corpus["text"], at, at + 400) for at in starts)
    reviews = [text for part in parts for text in part.to_pylist() if len(text) > 200]
    tables = (grouped(corpora.table_of(reviews[:count]), count) for count in (10_000, 100_000))
    few, many = (seconds_of(lambda own=table: function(own, group_by="group")) for table in tables)
    report(f"{few:.2f} s for 10,000, {many:.2f} s for 100,000")
    assert len(reviews) >= 100_000
    assert many / few <= 20


@pytest.mark.parametrize("scattered", [False, True])
def test_memory(corpus_once, scattered, tmp_path, report):
    source, output = tmp_path / "in.parquet", tmp_path / "out.parquet"
    flags = "summarize", source, "--group-by", "group", "-o", output, "--threads", 2
    for megabytes in (1, 900):  # Compiling takes memory too.
        pq.write_table(
            grouped(corpora.repeated(corpus_once, megabytes * 1e6), 10, scattered), source
        )
        seconds, peak, _ = figures(sys.executable, TIMER, *flags)
    source.unlink()
    report(f"{peak:.0f} MB of memory and {seconds:.0f} s for 900 MB")
    assert peak < 1200
