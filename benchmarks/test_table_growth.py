"""How time and memory grow with a table's columns, keys and cells."""

import json
import subprocess
import sys

import pyarrow as pa
import pytest

import sentrank

MOST_MEBIBYTES = 400
_NOISE_SECONDS, _NOISE_MEBIBYTES = 0.02, 10

# Prints the processor seconds and the kibibytes that a file costs beyond a tiny one of its kind.
ONE_FILE = """
import json, pathlib, re, sys, time, warnings, sentrank
warnings.simplefilter("ignore")
def cost(path):
    start = time.process_time()
    sentrank.read(path, on_error="skip", threads=1, **json.loads(sys.argv[3]))
    status = pathlib.Path("/proc/self/status").read_text()
    return time.process_time() - start, int(re.search("VmHWM:(.*)kB", status)[1])
_, base = cost(sys.argv[1])
seconds, peak = min(cost(sys.argv[2]) for _ in range(2))
print(seconds, peak - base)
"""


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def wide(count):
    return pa.table({"text": ["One."] * 5, **{f"c{n}": [n] * 5 for n in range(count)}})


def own_keys(count):
    return lines({"text": "One.", f"k{n}": 1} for n in range(count))


def sparse_objects(count):
    return lines({"text": "One.", "m": {f"k{n}": 1}} for n in range(count))


def printed_list(count):
    return "id,sentences\n1,[" + "'Go on.' " * count + "]\n"


# The ending, the content at a size, the smaller size, and the keywords.
TABLES = {
    **{f"{end} columns": (end, wide, 1_000, {}) for end in ("csv", "jsonl", "parquet", "arrow")},
    "keys in a kept object": ("jsonl", sparse_objects, 8_000, {"keep": "m"}),
    "keys of rows": ("jsonl", own_keys, 8_000, {}),
    "keys of rows, one kept": ("jsonl", own_keys, 8_000, {"keep": "k0"}),
    "cells in a row": ("csv", lambda count: f"id,text\n1,One.{',' * count}\n", 500_000, {}),
    "blank cells": ("csv", lambda count: "id,text\n" + f"1,One.{',' * count}\n" * 20, 6_000, {}),
    "repeated headers": ("csv", lambda count: "id,text\n1,One.\n" * count, 10_000, {}),
    "items in a cell": ("csv", printed_list, 20_000, {}),
}


@pytest.mark.parametrize("kind", TABLES)
def test_table_at_ten_times_the_size(kind, tmp_path, report):
    ending, content_of, size, keywords = TABLES[kind]

    def saved(count):
        path, content = tmp_path / f"{count}.{ending}", content_of(count)
        path.write_text(content) if isinstance(content, str) else sentrank.write(content, path)
        return path

    def cost(count):
        command = [sys.executable, "-c", ONE_FILE, saved(2), saved(count), json.dumps(keywords)]
        seconds, kibibytes = map(float, subprocess.check_output(command).split())
        return seconds, kibibytes / 1024

    (seconds, memory), (more_seconds, more_memory) = cost(size), cost(10 * size)
    report(
        f"{size:,} in {seconds:.2f} s and {memory:.0f} MiB; "
        f"{10 * size:,} in {more_seconds:.2f} s and {more_memory:.0f} MiB"
    )
    assert more_seconds <= 20 * max(seconds, _NOISE_SECONDS)
    assert more_memory <= min(20 * max(memory, _NOISE_MEBIBYTES), MOST_MEBIBYTES)
