"""What a command says on standard error: warnings, errors and progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import click

_QUIET_SECONDS = 1.0  # A run shorter than this shows no progress.

# C0 and C1 controls start escape sequences; bidirectional overrides reorder what follows them.
_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_VISIBLE = {code: ascii(chr(code))[1:-1] for code in _CONTROLS if chr(code) not in "\t\n"}


def printable(text: str) -> str:
    r"""Spell control characters out (`\x1b`), all but tabs and line ends."""
    return text.replace("\r\n", "\n").translate(_VISIBLE)


def show(text: str) -> None:
    """Print on standard output, with a question mark for what the terminal cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "replace").decode(encoding))


def say(message: str) -> None:
    """Print one line on standard error, in place of any progress bar."""
    erase = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(f"{erase}sentrank: {printable(' '.join(message.splitlines()))}", file=sys.stderr)


class ProgressBar:
    """Documents, MB/s and time left, for one pass after another."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._documents = 0

    def start(self, activity: str, size: int | None) -> None:
        from tqdm import tqdm

        self.close()
        self._documents = 0
        self._bar = tqdm(
            desc=activity, total=size, unit="B", unit_scale=True, leave=False, delay=_QUIET_SECONDS
        )

    def advance(self, documents: int, size: int) -> None:
        self._documents += documents
        self._bar.set_postfix_str(f"{self._documents:,} documents", refresh=False)
        self._bar.update(size)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def reporting(show_progress: bool = True) -> Iterator[ProgressBar | None]:
    """Say so if kernels have to be compiled, and give a progress bar if there is a terminal."""
    from sentrank.jit.compiler import listeners

    @cache
    def announce() -> None:
        say("compiling kernels for this machine; each is compiled only once")

    bar = ProgressBar()
    listeners.append(announce)
    try:
        yield bar if show_progress and sys.stderr.isatty() else None
    finally:
        listeners.remove(announce)
        bar.close()
