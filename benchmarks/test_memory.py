"""The command's peak memory on a corpus, and on ten times as much.

SENTRANK_MEGABYTES sets the smaller size, 90 by default. Each input is deleted once it is measured.
"""

import os
import shutil
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import sentrank
from benchmarks import corpora

SMALL = int(os.environ.get("SENTRANK_MEGABYTES", "90"))
SIZES = SMALL, 10 * SMALL
MOST_MEGABYTES, MOST_GROWTH = 1000, 1.3

# A child's peak starts at that of its parent, so the command gets a small parent.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def one_row_group(table, path):
    pq.write_table(table, path, row_group_size=len(table))


def one_batch(table, path):
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table.combine_chunks())


def with_category(table, path):
    """As pandas saves a category: each row group has a dictionary of several MB."""
    urls = pa.array(f"https://example.org/{row:020}" for row in range(100_000))
    codes = pa.array(np.arange(len(table)) % len(urls), pa.int32())
    pq.write_table(table.set_column(0, "id", pa.DictionaryArray.from_arrays(codes, urls)), path)


def text_files(table, path):
    """Twenty documents make a file."""
    path.mkdir()
    for number, batch in enumerate(table.to_batches(20)):
        (path / f"{number}.txt").write_text("\n\n".join(batch["text"].to_pylist()))


ENDINGS = ("parquet", "arrow", "arrows", "jsonl", "jsonl.gz", "jsonl.xz", "json", "csv", "csv.zst")
INPUTS = {f"corpus.{ending}": sentrank.write for ending in ENDINGS} | {
    "one-row-group.parquet": one_row_group,
    "category.parquet": with_category,
    "one-batch.arrow": one_batch,
    "text-files": text_files,
}


def with_new_words(table):
    """Each document gains ten words that no other has."""

    def texts():
        for first in range(0, len(table), 10_000):
            text = table["text"][first : first + 10_000]
            words = (pa.array(np.arange(len(text)) * 10 + 10 * first + n) for n in range(10))
            yield from pc.binary_join_element_wise(
                text, *(w.cast("string") for w in words), " q"
            ).chunks

    return table.set_column(1, "text", pa.chunked_array(texts()))


@pytest.fixture
def peaks(corpus_once, tmp_path, report):
    """The megabytes that a command takes at both sizes."""

    def peak(megabytes, name, write, methods, output="out.parquet", piped=False, job=("rank",)):
        (folder := tmp_path / "run").mkdir()
        try:
            write(corpora.repeated(corpus_once, megabytes * 1e6), folder / name)
            command = [sys.executable, "-m", "sentrank", *job, "-" if piped else folder / name]
            command += ["-m", methods, "-o", f"{folder}/{output}", "--threads", "2"]
            with (folder / name if piped else folder / "empty").open("a+b") as given:
                given.seek(0)
                printed = subprocess.check_output(
                    [sys.executable, "-c", PEAK, *command], stdin=given
                )
        finally:
            shutil.rmtree(folder)
        return int(printed) * RSS_UNIT / 1e6

    def measure(*arguments, **options):
        peak(1, *arguments, **options)  # Compiling takes memory too.
        small, large = (peak(size, *arguments, **options) for size in SIZES)
        report(f"{small:.0f} MB on {SIZES[0]} MB, {large:.0f} on {SIZES[1]}: {large / small:.2f}×")
        return small, large

    return measure


def assert_bounded(small, large):
    assert large < MOST_MEGABYTES and large < MOST_GROWTH * small


@pytest.mark.parametrize("name", INPUTS)
def test_input(peaks, name):
    assert_bounded(*peaks(name, INPUTS[name], "blend,tfidf"))


def test_standard_input(peaks):
    assert_bounded(*peaks("corpus.jsonl", sentrank.write, "blend,tfidf", piped=True))


@pytest.mark.parametrize("output", ["parts/", "out.jsonl"])
def test_output(peaks, output):
    assert_bounded(*peaks("corpus.parquet", sentrank.write, "blend,tfidf", output))


@pytest.mark.parametrize("name", ["corpus.parquet", "corpus.jsonl.gz"])
def test_enrich(peaks, name):
    job = "enrich", "--add", "summary,keyphrases,sentence_scores", "--per-file"
    assert_bounded(*peaks(name, sentrank.write, "blend", "out/", job=job))


def test_questions(peaks):
    job = "summarize", "--query", "Who won the election?"
    assert_bounded(*peaks("corpus.parquet", sentrank.write, "blend", job=job))


@pytest.mark.parametrize("methods", ["blend,textrank", "tfidf"])
def test_growing_vocabulary(peaks, methods):
    def write(table, path):
        sentrank.write(with_new_words(table), path)

    small, large = peaks("corpus.parquet", write, methods)
    if methods == "tfidf":  # Its counts may grow.
        assert large < MOST_MEGABYTES
    else:
        assert_bounded(small, large)
