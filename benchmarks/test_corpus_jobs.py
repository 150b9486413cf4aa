"""Enriching in one scan, and how shards, files and counts of sentences grow."""

import sys

import numpy as np
import pytest

from benchmarks import corpora
from benchmarks.growth import assert_linear
from benchmarks.revisions import TIMER, figures

FILE_BYTES = 180e6
MOST_OF_SEPARATE_RUNS = 0.7

_SET_UP = """import json, tempfile
scratch = tempfile.TemporaryDirectory()

def corpus(files, rows):
    folder = pathlib.Path(tempfile.mkdtemp(dir=scratch.name), "in")
    folder.mkdir()
    for file in range(files):
        with (folder / f"{file}.jsonl").open("w") as lines:
            for row in range(rows):
                text = " ".join(f"Port {file} {row} shut at {hour}." for hour in range(20))
                print(json.dumps({"text": text}), file=lines)
    return folder

def shards(folder, n, **options):
    for shard in range(n):
        sentrank.enrich(folder, parts=folder.with_name("out"), shard=f"{shard}/{n}", **options)
"""
# For each: what to do with a folder, the folder for a size n, the smaller size, and the most MiB.
DIMENSIONS = {
    "files": ("shards(folder, 1, per_file=True)", "corpus(n, 5)", 200, 200),
    "shards of one file": ("shards(folder, n)", "corpus(1, 500 * n)", 10, 400),
    "shards of files": ("shards(folder, n, per_file=True)", "corpus(n, 500)", 10, 200),
    "shards of the same files": ("shards(folder, n, per_file=True)", "corpus(100, 50)", 10, 200),
    "distinct sentences": (
        "sentrank.idf(folder, folder.with_name('counts.parquet'), threads=2)",
        "corpus(1, n // 20)",
        500_000,
        600,
    ),
}


@pytest.mark.parametrize("ending", ["parquet", "jsonl"])
def test_enrich_against_separate_runs(ending, corpus_once, tmp_path, figure):
    source = tmp_path / f"in.{ending}"
    corpora.save_repeated(corpus_once, FILE_BYTES, source)

    def seconds(*job):
        return figures(sys.executable, TIMER, *job, source, "-o", source.with_stem("out"))[0]

    def both():
        separate = sum(map(seconds, ["summarize", "keyphrases", "rank"]))
        return seconds("enrich", "--add", "summary,keyphrases,sentence_scores"), separate

    together, separate = np.array([both() for _ in range(6)][1:]).T
    share = np.median(together / separate)
    figure("enrich", ending, share=share)
    assert share <= MOST_OF_SEPARATE_RUNS


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_ten_times_as_many(dimension, report):
    job, folder, size, most_mebibytes = DIMENSIONS[dimension]
    program = f"{_SET_UP}\nwork = lambda n: (lambda folder={folder}: {job})"
    assert_linear(program, size, most_mebibytes, report, tiny=max(size // 1000, 2))
