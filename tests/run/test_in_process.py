"""What a program that embeds sentrank can rely on."""

import gc
import multiprocessing
import os
import re
import subprocess
import sys
import termios
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import sentrank
from sentrank.engine.batch import Batch
from sentrank.engine.groups import GroupBatch
from sentrank.run.pipeline import Run
from tests.support import documents, save

ROWS = documents(200)
METHODS = "luhn,tfidf,textrank,pagerank"

SNAPSHOTS = """
import gc, locale, logging, os, random, signal, sys, threading, warnings
import numba, numpy as np, pandas, pyarrow as pa, pyarrow.compute, scipy.sparse, scipy.stats

def state():
    return {
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "warnings": (list(warnings.filters), warnings.showwarning),
        "logging": (list(logging.root.handlers), logging.root.level),
        "random": (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]),
        "numpy": (np.geterr(), np.get_printoptions()),
        "numba": {name: value for name, value in vars(numba.config).items() if name.isupper()},
        "arrow": (pa.cpu_count(), pa.io_thread_count(), pa.default_memory_pool().backend_name),
        "python": (sys.getrecursionlimit(), sys.getswitchinterval(), gc.isenabled(), sys.stdout),
        "locale": locale.setlocale(locale.LC_ALL),
        "threads": threading.enumerate(),
    }

numba.njit(lambda: 0)()  # numba's own first compilation imports more.
before = state()
import sentrank
texts = [{"text": "Rain fell. Rain and wind fell. Boats sank.", "references": "Rain fell."}] * 9
sentrank.rank(texts, sys.argv[1], induce=True, threads=2, batch_size=2)
sentrank.summarize(texts)
sentrank.evaluate(texts, "luhn")
sentrank.matrices(texts)
next(sentrank.rank_batches(texts, threads=2, batch_size=1))
assert not (changed := [name for name, value in state().items() if value != before[name]]), changed
"""

# The command, with a bar that does not wait for a second before it shows.
EAGER = (
    "import sentrank.cli, sentrank.run.progress as bar; bar._QUIET_SECONDS = 0\nsentrank.cli.main()"
)


def rank(seed):
    rows = documents(40, seed)
    return sentrank.rank(rows, METHODS, induce=True, stem=seed % 2 == 0, threads=2, batch_size=7)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{}, {"query": "storming"}, {"group_by": "group"}])
@pytest.mark.parametrize("function", [sentrank.rank, sentrank.summarize])
def test_a_call_frees_its_batches_without_the_garbage_collector(function, options):
    rows = [row | {"group": number // 4} for number, row in enumerate(ROWS[:20])]

    def alive():
        return {each for each in gc.get_objects() if type(each) in (Batch, GroupBatch, Run)}

    function(rows, **options)  # Compiling leaves garbage of its own.
    of_other_calls = alive()
    gc.disable()
    try:
        function(rows, **options)
        assert not alive() - of_other_calls
    finally:
        gc.enable()


def test_many_threads_get_what_one_gets():
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(rank, range(24))) == list(map(rank, range(24)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_works_when_forked_in_the_middle_of_other_calls():
    expected, stop = [rank(seed) for seed in range(3)], threading.Event()

    def keep_busy():
        for _ in range(10_000):
            if not stop.is_set():
                rank(9)

    with ThreadPoolExecutor(2) as busy:
        calls = [busy.submit(keep_busy) for _ in range(2)]
        try:
            with multiprocessing.get_context("fork").Pool(3) as children:
                assert children.map_async(rank, range(3), 1).get(120) == expected
        finally:
            stop.set()
    assert [call.exception() for call in calls] == [None, None]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_works_when_forked_while_a_tokenizer_function_runs():
    entered, forked = threading.Event(), threading.Event()

    def stalling(texts):
        entered.set()
        forked.wait(60)
        return [1] * len(texts)

    def summarize(tokenizer):
        sentrank.summarize("Rain fell. It stopped.", "lead", tokens=9, tokenizer=tokenizer)

    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=summarize, args=[lambda texts: [1] * len(texts)], daemon=True)
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(summarize, stalling)
        entered.wait(60)
        child.start()
        forked.set()
    child.join(30)
    assert (child.exitcode, call.exception()) == (0, None)


@pytest.mark.slow
def test_no_global_state_changes_and_nothing_is_printed():
    done = subprocess.run(
        [sys.executable, "-c", SNAPSHOTS, METHODS], capture_output=True, text=True
    )
    assert (done.stderr, done.stdout, done.returncode) == ("", "", 0)


def test_progress_shows_on_a_terminal_only(tmp_path):
    sentrank.rank(corpus := save(tmp_path / "c.jsonl", ROWS), "tfidf")  # Compiles.
    arguments = [sys.executable, "-c", EAGER, "rank", corpus, "-m", "tfidf", "--batch-size", "50"]
    environment = {**os.environ, "TQDM_MININTERVAL": "0", "TQDM_MINITERS": "1"}
    piped = subprocess.run(arguments, env=environment, capture_output=True, check=True)
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    with (tmp_path / "rows").open("wb") as rows:
        process = subprocess.Popen(arguments, env=environment, stdout=rows, stderr=terminal)
    os.close(terminal)
    shown = b""
    with (
        process,
        os.fdopen(screen, "rb", 0) as reader,
        suppress(OSError),
    ):  # Raised when it hangs up.
        while block := reader.read(4096):
            shown += block
    assert piped.stderr == b"" and (tmp_path / "rows").read_bytes() == piped.stdout
    for activity in ("counting", "scoring"):
        rate_and_time_left = r"\[\d\d:\d\d<\d\d:\d\d, *[\d.]+[kMG]?B/s, 100 documents\]"
        assert re.search(f"{activity}: +\\d+%[^\r]*{rate_and_time_left}", shown.decode())
    assert b"\n" not in shown  # The bar leaves nothing behind.
