"""Readers' processes give what one process gives, and none outlives its run."""

import os
import signal
import subprocess
import sys

import pytest

import sentrank
from sentrank.errors import collecting
from sentrank.io.documents import processes
from tests.io.loading import saved


def test_threads_share_the_processes_and_none_is_left(tmp_path, monkeypatch):
    for number, content in enumerate(["<h1>A", "<p>B<script>", "\0" * 99, "<p>C"] * 3):
        saved(tmp_path / f"{number}.html", content)

    def read():
        with collecting() as warnings:
            return sentrank.read(tmp_path, threads=2, batch_size=2, on_error="skip"), warnings

    def start(*arguments, real=subprocess.Popen, **options):
        started.append(real(*arguments, **options))
        return started[-1]

    expected, started = read(), []
    monkeypatch.setattr(subprocess, "Popen", start)
    monkeypatch.setattr(processes, "LEAST_SHARED_BYTES", 0)
    assert read() == expected
    assert len(started) == 2 and None not in [each.returncode for each in started]


def test_a_process_that_dies_is_noticed():
    pool = processes.ReaderProcesses()
    with pytest.raises(ZeroDivisionError):
        pool.call(eval, "1 / 0", 1)
    with pytest.raises(processes.ProcessDiedError):
        pool.call(os._exit, 1, 1)
    pool.close()


PARENT = """
import sys
from sentrank.io.documents.processes import ReaderProcesses
work = f"pipe = open({sys.argv[1]!r}, 'w'); print('busy', file=pipe, flush=True)\\nwhile True: pass"
ReaderProcesses().call(exec, work, 1)
"""


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs a named pipe")
def test_a_busy_process_ends_when_its_parent_is_killed(tmp_path):
    import select

    os.mkfifo(path := tmp_path / "pipe")
    with subprocess.Popen([sys.executable, "-c", PARENT, path]) as parent, path.open() as pipe:
        assert pipe.readline() == "busy\n"
        parent.send_signal(signal.SIGKILL)
        assert select.select([pipe], [], [], 60)[0] and pipe.read() == ""
