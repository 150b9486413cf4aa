"""Reading several parts of an input at once gives what reading them in turn does."""

import subprocess
import sys
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.run import pipeline
from sentrank.run.lanes import map_lanes
from tests.support import documents, save


@given(st.lists(st.lists(st.integers(0, 3), max_size=6), max_size=6), st.integers(2, 4))
def test_results_come_in_the_order_of_the_lanes(delays, threads):
    def task(item):
        time.sleep(item[2] / 5000)
        return item

    lanes = [[(lane, *item) for item in enumerate(some)] for lane, some in enumerate(delays)]
    results = map_lanes(task, map(iter, lanes), threads, lambda _: 1.0)
    assert list(results) == [item for lane in lanes for item in lane]


def test_two_lanes_are_read_at_once():
    both = threading.Barrier(2, timeout=30)

    def lane(name):
        both.wait()
        yield name

    assert list(map_lanes(str.upper, map(lane, "ab"), 2, lambda _: 1.0)) == ["A", "B"]


@pytest.mark.parametrize("fails_in_reading", [False, True])
def test_an_error_comes_after_the_results_before_it(fails_in_reading):
    faulty = (1 // n for n in [1, 0]) if fails_in_reading else iter([1, 0])
    results = map_lanes(lambda n: 6 // n, [iter([2, 3]), faulty, iter([6])], 2, lambda _: 1.0)
    assert [next(results) for _ in range(3)] == [3, 2, 6]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_results_that_nobody_takes_stop_the_reading():
    done = []
    results = map_lanes(done.append, (iter(range(50)) for _ in range(9)), 2, lambda _: 1.0)
    next(results)
    time.sleep(0.1)
    results.close()
    assert len(done) <= 8


def test_row_groups_are_numbered_through_the_files(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "_LANE_BYTES", 2000)
    rows = [{"text": row["text"]} for row in documents(300)]
    for name, some in (("a", rows[:110]), ("b", rows[110:])):
        save(tmp_path / f"{name}.parquet", some, row_group_size=13)
    found = sentrank.rank(tmp_path, "blend,tfidf", threads=3)
    assert found.equals(sentrank.rank(rows, "blend,tfidf", threads=1))


def test_a_program_that_leaves_a_stream_unread_still_exits(tmp_path):
    corpus = save(tmp_path / "corpus.parquet", documents(60))
    program = (
        "import pathlib, sys, sentrank\n"
        "rows = sentrank.rank_batches(pathlib.Path(sys.argv[1]), 'lead', batch_size=1, threads=2)\n"
        "print(next(rows)['id'][0])"
    )
    done = subprocess.run([sys.executable, "-c", program, corpus], capture_output=True, timeout=120)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"d0", b"")
