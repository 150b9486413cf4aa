"""Processes that read documents for one run, since the readers' libraries hold Python's lock.

The pools of `multiprocessing` and loky fork, run the caller's main module again, or leave a
tracker behind that holds standard error open. These processes end with their pipe.
"""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")

LEAST_SHARED_BYTES = 2 << 20  # Less is done sooner than processes start.
_PROGRAM = f"""
import sys
sys.path[:] = sys.argv[1:]
from {__name__} import serve
serve()
"""


class ProcessDiedError(OSError):
    """A library crashed, or the system ended the process."""


class ReaderProcesses:
    """The threads of a run share them. They start when work comes, and `close` ends them."""

    def __init__(self, is_closed: bool = False) -> None:
        self._is_closed, self._owner = is_closed, os.getpid()
        self._started: list[Any] = []
        self._idle: list[Any] = []
        self._changed = threading.Condition()
        self._documents = self._size = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return ReaderProcesses, (True,)  # Nobody would close a copy, so it starts none.

    def are_worthwhile(self, documents: int, size: int) -> bool:
        """Count this much more work, and say whether the run has had enough to share it out."""
        self._documents, self._size = self._documents + documents, self._size + size
        is_usable = not self._is_closed and self._owner == os.getpid() and bool(sys.executable)
        return is_usable and self._documents > 1 and self._size >= LEAST_SHARED_BYTES

    def call(self, function: Callable[[Any], Result], argument: Any, most: int) -> Result:
        """Wait for one of at most so many processes, and let it do the work."""
        process = self._take(most)
        try:
            pickle.dump((function, argument), process.stdin)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise ProcessDiedError from None
        finally:
            with self._changed:
                self._idle.append(process)
                self._changed.notify()
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        if self._is_closed or self._owner != os.getpid():
            return
        with self._changed:
            self._is_closed = True
            started, self._started = self._started, []
            self._changed.notify_all()
        for process in started:
            process.kill()
        for process in started:
            with suppress(OSError), process:  # This closes its pipes and waits for it.
                pass

    def _take(self, most: int) -> Any:
        import subprocess

        with self._changed:
            self._changed.wait_for(
                lambda: self._is_closed or self._idle or len(self._started) < most
            )
            if self._is_closed:
                raise ProcessDiedError
            if self._idle:
                return self._idle.pop()
            process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C in the terminal is for the parent to answer.
            )
            self._started.append(process)
            return process


NO_PROCESSES = ReaderProcesses(is_closed=True)  # For runs that have nothing to convert.


def serve() -> None:
    """Answer calls until the pipe closes, as it does when the parent is killed."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the answers.
    calls: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, argument = calls.get()
        try:
            answer: tuple[Any, Exception | None] = function(argument), None
        except Exception as error:
            answer = None, error
        pickle.dump(answer, answers)
        answers.flush()
