"""Running the pipeline for a command, and sending its rows where the flags say."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from sentrank.cli.messages import reporting
from sentrank.cli.options import settings_of
from sentrank.cli.show_rows import show
from sentrank.engine.method import Call
from sentrank.engine.outputs import OutputTable
from sentrank.errors import InputError
from sentrank.io.corpus import Locations
from sentrank.io.files.folder import names_folder
from sentrank.io.formats.writers import write_batches
from sentrank.run.pipeline import Run
from sentrank.settings import Settings


def deliver(table: OutputTable, flags: Mapping[str, Any]) -> None:
    """Write an output table. Without -o, a terminal gets something to read."""
    if flags["pretty"] and flags["output"]:
        raise InputError("--pretty prints for reading, so it cannot go with -o")
    target = flags["output"] or "-"
    if flags["resume"] and not names_folder(target):
        raise InputError("--resume needs a folder of parts to go on with: -o DIR/")
    on_screen = target == "-" and sys.stdout.isatty()
    settings, cluster = settings_of(flags), flags["cluster"]
    with running(flags["inputs"], settings, table.calls, cluster, not on_screen) as run:
        if names_folder(target):
            from sentrank.run.parts import write_parts

            write_parts(run, table, target, flags["resume"])
            return
        schema, rows = run.output(table)
        with closing(rows):
            if flags["pretty"] or (on_screen and flags["output"] is None):
                show(table, rows)
            else:
                write_batches(schema, rows, target, escape_formulas=flags["escape_formulas"])


@contextmanager
def running(
    inputs: Sequence[str],
    settings: Settings,
    calls: Sequence[Call],
    cluster: str | None,
    show_progress: bool = True,
) -> Iterator[Run]:
    """A command's run, on threads or on the cluster that --cluster names."""
    with ExitStack() as stack:
        progress = stack.enter_context(reporting(show_progress))
        if cluster is None:
            run = Run(Locations(inputs), settings, calls, progress=progress)
        else:
            from sentrank.run.cluster import ClusterRun, connect

            client = stack.enter_context(connect(cluster, settings.threads))
            run = ClusterRun(Locations(inputs), settings, calls, client, progress)
        yield stack.enter_context(run)
