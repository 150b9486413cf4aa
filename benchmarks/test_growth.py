"""How time and memory grow: with the corpus, with a document's length, and on odd text."""

import subprocess
import sys

import pyarrow as pa
import pytest

import sentrank
from benchmarks.corpora import table_of, text_bytes, zipf_texts

pytestmark = pytest.mark.filterwarnings("ignore")

ODD_TEXT = {
    "one word": "a",
    "full stops": ".",
    "tiny sentences": "Go. ",
    "line breaks": "a\n",
    "quotes": '. " ',
    "brackets": "(A.) ",
    "wide stops": "中。",
    "one sentence": "word after word ",
}

# Prints the seconds and the kibibytes that one document costs beyond a short one.
ONE_DOCUMENT = """
import pathlib, re, sys, time, sentrank
def cost(size):
    text = sys.argv[1] * (size // len(sys.argv[1].encode()))
    start = time.perf_counter()
    sentrank.summarize(text)
    status = pathlib.Path("/proc/self/status").read_text()  # getrusage has the parent's peak too.
    return time.perf_counter() - start, int(re.search("VmHWM:(.*)kB", status)[1])
_, base = cost(100)
seconds, peak = cost(int(sys.argv[2]))
print(seconds, peak - base)
"""


def stream(table, method):
    for _ in sentrank.rank_batches(table, method, threads=2):
        pass


def test_corpus_size(corpus_once, seconds_of, report):
    size, speeds = text_bytes(corpus_once), []
    for wanted in (1e7, 1e8, 1e9):
        table = pa.concat_tables([corpus_once] * (int(wanted / size) + 1))
        table = table.slice(0, int(wanted / size * len(corpus_once)))
        speeds.append(text_bytes(table) / 1e6 / seconds_of(lambda t=table: stream(t, "luhn"), 2))
        report(f"{wanted / 1e6:,.0f} MB at {speeds[-1]:.0f} MB/s")
    assert speeds[-1] >= 0.8 * max(speeds)


@pytest.mark.parametrize("method", ["luhn", "blend", "textrank"])
def test_document_length(method, seconds_of, report):
    speeds = {}
    for sentences in (2, 20, 200, 2_000, 20_000):
        table = table_of(zipf_texts(2e6 if sentences > 2_000 else 2e7, sentences))
        speeds[sentences] = (
            text_bytes(table) / 1e6 / seconds_of(lambda t=table: stream(t, method), 1)
        )
    report(
        "MB/s by sentences a document: " + ", ".join(f"{n:,}: {s:.3g}" for n, s in speeds.items())
    )
    assert speeds[2] >= 0.25 * speeds[20]


@pytest.mark.parametrize("kind", ODD_TEXT)
def test_odd_document_at_ten_times_the_size(kind, report):
    def cost(size):
        command = [sys.executable, "-c", ONE_DOCUMENT, ODD_TEXT[kind], str(size)]
        return map(float, subprocess.check_output(command).split())

    (seconds, memory), (more_seconds, more_memory) = cost(6_000_000), cost(60_000_000)
    report(
        f"6 MB in {seconds:.2f} s and {memory / 1024:.0f} MiB; "
        f"60 MB in {more_seconds:.2f} s and {more_memory / 1024:.0f} MiB"
    )
    assert more_seconds <= 30 * seconds  # Quadratic work would take 100 times as long.
    assert more_memory <= 20 * memory
