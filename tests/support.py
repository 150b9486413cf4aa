"""A corpus, and ways to run the command, for the tests of large runs."""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from sentrank import cli
from sentrank.errors import collecting

COMMAND = [sys.executable, "-m", "sentrank"]
WORDS = [f"{a}{b}ing" for a in ("st", "br", "fl", "gr", "w") for b in ("orm", "ead", "ash", "ind")]


def documents(count, seed=0):
    """Each has words of its own, so that frequencies depend on the whole corpus."""
    generator = random.Random(seed)

    def sentence(number):
        words = generator.choices([*WORDS, "the", "café", f"w{number // 7}"], k=9)
        return " ".join(words).capitalize() + "."

    return [
        {"id": f"d{n}", "text": " ".join(sentence(n) for _ in range(generator.randint(2, 6)))}
        for n in range(count)
    ]


def save(path, rows, **options):
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), path, **options)
    else:
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def command(*arguments):
    """Run it in this process. Returns its warnings, and raises its errors."""
    with collecting() as warnings:
        cli.sentrank.main(list(map(str, arguments)), standalone_mode=False)
    return warnings


def parts_in(folder):
    return sorted(folder.glob("*.parquet"))


@contextmanager
def serving(*flags, token=""):
    """A server on a free port of loopback: its process and its URL."""
    arguments = [*COMMAND, "serve", "--port", "0", *map(str, flags)]
    environment = {**os.environ, "SENTRANK_TOKEN": token}
    with subprocess.Popen(arguments, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            while "listening on" not in (line := process.stderr.readline()):
                assert "compiling" in line, line + process.stderr.read()
            yield process, line.split()[-1]
        finally:
            process.kill()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)


def save_tokenizer(path):
    """A small tokenizer.json for these words, in which any other character is a token."""
    merges = [["i", "n"], ["in", "g"], ["o", "r"], ["e", "a"], ["▁", "s"], ["▁", "w"], ["s", "h"]]
    tokens = ["?", "▁", *"abcdefghijklmnopqrstuvwxyz", *map("".join, merges)]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    model = {"type": "BPE", "vocab": vocabulary, "merges": merges, "unk_token": "?"}
    spaces = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": True}
    content = {"version": "1.0", "added_tokens": [], "model": model, "pre_tokenizer": spaces}
    path.write_text(json.dumps(content))
    return str(path)
