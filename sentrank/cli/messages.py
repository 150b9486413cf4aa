"""What a command says on standard error: warnings, errors and progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import click

from sentrank.run.progress import ProgressBar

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
