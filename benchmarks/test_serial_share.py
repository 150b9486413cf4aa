"""The share of the command's processor time that more cores would not shorten."""

import subprocess
import sys

import numpy as np
import pytest

from benchmarks import corpora
from benchmarks.revisions import ROOT

FILE_BYTES = 1.8e9
MANY_CORES = 16


def seconds_for(source, count):
    """Of processor time: in order, with the GIL besides, and in all. The first run may compile."""
    output = source.with_stem("out")
    sampler = [sys.executable, "-m", "benchmarks.serial_sampler"]
    command = [*sampler, "summarize", source, "-o", output, "--threads", "2"]
    runs = []
    for _ in range(1 + count):
        runs.append(list(map(float, subprocess.check_output(command, cwd=ROOT).split())))
        output.unlink()
    source.unlink()
    return np.median(runs[1:], axis=0)


@pytest.mark.skipif(sys.platform != "linux", reason="the sampler is made for Linux")
@pytest.mark.parametrize("ending", ["parquet", "jsonl"])
def test_serial_share(ending, corpus_once, tmp_path, report):
    source = tmp_path / f"in.{ending}"
    corpora.save_repeated(corpus_once, corpora.text_bytes(corpus_once), source)
    start_up = seconds_for(source, 11)  # With what is done only once, such as stemming each word.
    corpora.save_repeated(corpus_once, FILE_BYTES, source)
    whole = seconds_for(source, 5)
    report(f"{whole[:2].sum() / whole[2]:.1%} of the whole run is serial")
    in_order, with_gil, _ = (whole - start_up) / (whole - start_up)[2]
    serial = in_order + with_gil
    gain = 1 / (serial + (1 - serial) / MANY_CORES)
    report(f"after start-up, {in_order:.1%} in order and {with_gil:.1%} more with the GIL")
    report(f"{serial:.1%} serial, which predicts {gain:.1f}x on {MANY_CORES} cores")
    assert serial < 0.05
