"""The `sentrank` command: finding subcommands, and turning failures into one line."""

import gc
import os
import pkgutil
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

import click

from sentrank import __version__
from sentrank.cli import commands
from sentrank.cli.messages import say
from sentrank.errors import InputError, InputWarning, ReadError, unknown


class _Commands(click.Group):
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
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # It cleans up as Ctrl-C does.
    _spare_start_up()
    warnings.simplefilter("always", InputWarning)
    warnings.showwarning = _show_warning
    try:
        status = sentrank.main(  # On Windows, click would take a query such as "why?" for a glob.
            arguments, prog_name="sentrank", standalone_mode=False, windows_expand_args=False
        )
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.ClickException as error:
        status = _fail(error.format_message(), 2)
    except InputError as error:
        status = _fail(str(error), 1 if isinstance(error, ReadError) else 2)
    except (click.Abort, KeyboardInterrupt):
        _fail("interrupted", 1)
        sys.stderr.flush()
        os._exit(1)  # All is cleaned up, and Python would wait for the kernels that still run.
    except BrokenPipeError:  # The reader has what it wanted, as with `| head`.
        _drop_output()
        status = 1
    except MemoryError:
        status = _fail("out of memory; try fewer --threads", 1)
    except OSError as error:
        is_known = error.errno and error.errno > 0
        cause = os.strerror(error.errno or 0) if is_known else error.strerror or str(error)
        status = _fail(f"{error.filename}: {cause}" if error.filename else cause, 1)
        _drop_output()
    gc.freeze()  # Nothing needs to be collected at the exit.
    sys.exit(status or 0)


def _spare_start_up() -> None:
    """Change two settings of the whole process, which the library must leave alone."""
    gc.set_threshold(500_000)  # The imports make nearly that many objects, and no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin.


def _fail(message: str, status: int) -> int:
    say(f"error: {message}")
    return status


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def _drop_output() -> None:
    """Keep Python from failing again when it flushes standard output at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
