"""The command as a whole: start-up, the first run, and file to file."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sentrank
from benchmarks.corpora import text_bytes

COMMAND = Path(sys.executable).with_name("sentrank")


def run(*command, **environment):
    # An installed package has its bytecode, so a source tree may write its own.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **environment}
    return subprocess.run(command, check=True, capture_output=True, text=True, env=environment)


@pytest.fixture
def text_file(corpus_once, tmp_path):
    path = tmp_path / "one.txt"
    path.write_text(corpus_once["text"][0].as_py(), "utf-8")
    return path


def test_start_up(text_file, seconds_of, report, figure):
    imports = seconds_of(lambda: run(sys.executable, "-c", "import numba, pyarrow"), 9)
    usage = seconds_of(lambda: run(COMMAND, "--help"), 9)
    summary = seconds_of(lambda: run(COMMAND, "summarize", text_file), 9)
    report(f"importing numba and pyarrow takes {imports:.2f} s")
    report(f"--help {usage / imports:.2f}x; summarising one file {summary / imports:.2f}x")
    figure("start", "later run", seconds=summary)
    assert usage <= 0.6 * imports
    assert summary <= 3 * imports


def test_first_run(text_file, tmp_path, report):
    start = time.perf_counter()
    result = run(COMMAND, "summarize", text_file, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    report(f"{time.perf_counter() - start:.1f} s")
    assert "compiling" in result.stderr


def test_one_short_document(corpus_once, seconds_of, report):
    text = corpus_once["text"][0].as_py()[:1000]
    for function in (sentrank.rank, sentrank.summarize):
        seconds = seconds_of(lambda f=function: [f(text) for _ in range(100)]) / 100
        report(f"{function.__name__} takes {seconds * 1e3:.2f} ms")
        assert seconds < 2e-3


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("rank", "arrow"),
        ("rank", "parquet"),
        ("rank", "jsonl"),
        ("rank", "csv"),
        ("summarize", "parquet"),
    ],
)
def test_file_to_file(command, ending, corpus, tmp_path, timed, report):
    source, target = tmp_path / "in.parquet", tmp_path / f"out.{ending}"
    pq.write_table(corpus, source)
    method = "luhn" if command == "rank" else "blend"
    seconds = timed(lambda: run(COMMAND, command, source, "-m", method, "-o", target), 3)
    report(f"{method}: {seconds:.2f} s for {text_bytes(corpus) / 1e6:.0f} MB, start-up included")
    assert target.stat().st_size > 0
