"""Several processes that answer on one socket. Forked, they share kernels and reference files."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait

_RESTART_SECONDS = 1.0  # So that a worker that cannot start does not keep a core busy.


def supervise(
    work: Callable[[], None], count: int, on_stop: Callable[[], None], say: Callable[[str], None]
) -> None:
    """Keep `count` processes at `work` until Ctrl-C or SIGTERM, and then let them finish."""
    context = multiprocessing.get_context("fork")
    workers: list[multiprocessing.process.BaseProcess] = []
    try:
        while True:
            while len(workers) < count:
                workers.append(context.Process(target=_until_orphaned, args=[work, os.getpid()]))
                workers[-1].start()
            ended = wait([worker.sentinel for worker in workers])
            time.sleep(_RESTART_SECONDS)
            for worker in [each for each in workers if each.sentinel in ended]:
                worker.join()
                workers.remove(worker)
                say(f"warning: a worker ended with the status {worker.exitcode}; starting another")
    finally:
        on_stop()
        started = [worker for worker in workers if worker.pid]
        for worker in started:
            worker.terminate()
        for worker in started:
            worker.join()


def _until_orphaned(work: Callable[[], None], parent: int) -> None:
    """A worker must not hold the port after its parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_RESTART_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)

    with suppress(KeyboardInterrupt):
        threading.Thread(target=watch, daemon=True).start()
        work()
