"""The `sentrank` command: finding subcommands, and turning failures into one line."""

import errno
import gc
import os
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

import click

from sentrank import __version__
from sentrank.cli import commands
from sentrank.cli.messages import say
from sentrank.cli.signals import catch_signals, exit_interrupted, signalled
from sentrank.errors import InputError, InputWarning, ReadError, unknown

_EXHAUSTED = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as error:  # click would print an empty line.
            raise click.Abort from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            raise click.UsageError(unknown("command", cmd_name, self.list_commands(ctx)))
        command: click.Command = getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sentrank")
def sentrank() -> None:
    """Score every sentence of a corpus for importance; make and evaluate extractive summaries."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit with 0 on success, 2 for a wrong call or bad input, and 1 for anything else."""
    try:
        catch_signals()
        _spare_start_up()
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = _show_warning
        status = _status_of(arguments)
    except BaseException as error:  # An interrupt may have become any error on its way.
        if signalled or isinstance(error, click.Abort | KeyboardInterrupt):
            exit_interrupted()
        raise
    gc.freeze()  # Nothing needs to be collected at the exit.
    sys.exit(status or 0)


def _status_of(arguments: Sequence[str] | None) -> int | None:
    try:
        status: int | None = sentrank.main(
            arguments,
            prog_name="sentrank",
            standalone_mode=False,
            windows_expand_args=False,  # It would take a query such as "why?" for a glob.
        )
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        return _fail(error.format_message(), 2)
    except (InputError, MemoryError, OSError) as error:
        return _explain(error)
    return status


def _explain(error: Exception) -> int:
    """Where memory or room ran out, that is the cause, whatever was being read."""
    causes: list[BaseException] = [error]
    while (earlier := causes[-1].__cause__ or causes[-1].__context__) and earlier not in causes:
        causes.append(earlier)
    numbers = {each.errno for each in causes if isinstance(each, OSError)}
    if errno.ENOMEM in numbers or any(isinstance(each, MemoryError) for each in causes):
        return _fail("out of memory; try fewer --threads", 1)
    if isinstance(error, InputError):
        is_the_system = isinstance(error, ReadError) or numbers & _EXHAUSTED
        return _fail(str(error), 1 if is_the_system else 2)
    _drop_output()
    if isinstance(error, BrokenPipeError) or not isinstance(error, OSError):
        return 1  # The reader has what it wanted, as with `| head`.
    is_known = error.errno and error.errno > 0
    cause = os.strerror(error.errno or 0) if is_known else error.strerror or str(error)
    return _fail(f"{error.filename}: {cause}" if error.filename else cause, 1)


def _spare_start_up() -> None:
    """Change two settings of the whole process, which the library must leave alone."""
    gc.set_threshold(500_000)  # The imports make nearly that many objects, and no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin.


def _fail(message: str, status: int) -> int:
    if signalled:
        exit_interrupted()
    say(f"error: {message}")
    return status


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def _drop_output() -> None:
    """Keep Python from failing again when it flushes standard output at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
