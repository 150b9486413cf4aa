"""Ctrl-C, SIGTERM and SIGHUP: the command cleans up, says one line, and leaves nothing running."""

import os
import signal
import sys
import threading
import time
from _thread import interrupt_main
from contextlib import suppress
from typing import Any, NoReturn

from sentrank.cli.messages import say

_AGAIN_SECONDS, _PATIENT_SECONDS = 0.05, 60

signalled: list[float] = []  # When each signal came.


def catch_signals() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _interrupt)
    sys.unraisablehook = _raise_again


def exit_interrupted() -> NoReturn:
    """All is cleaned up by now, and Python would wait for the kernels that still run."""
    if precompile := sys.modules.get("sentrank.jit.precompile"):
        precompile.stop_helpers()
    with suppress(OSError):  # After SIGHUP there is no terminal.
        say("error: interrupted")
        sys.stderr.flush()
    os._exit(1)


def _interrupt(*_: Any) -> None:
    """A wrapper may pass a signal on at once, which must not cut the cleaning up short."""
    now = time.monotonic()
    signalled.append(now)
    if now - signalled[0] > _PATIENT_SECONDS:
        exit_interrupted()
    error = sys.exception()
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    if error is None:
        raise KeyboardInterrupt


def _raise_again(unraisable: Any) -> None:
    """An interrupt that lands in a finaliser or a callback, as of the compiler, would be lost."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        threading.Timer(_AGAIN_SECONDS, interrupt_main, [signal.SIGTERM]).start()
    elif not signalled:
        sys.__unraisablehook__(unraisable)
