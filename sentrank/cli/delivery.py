"""Sending a command's output where the flags say."""

import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from sentrank.cli.messages import reporting
from sentrank.cli.options import documents_of
from sentrank.engine.outputs.tables import OutputTable
from sentrank.errors import InputError
from sentrank.io.files.folder import names_folder
from sentrank.io.writers.batches import write_batches
from sentrank.run.job import open_run, table_rows
from sentrank.settings import Settings
from sentrank.threads import available_cores


def is_shown(flags: Mapping[str, Any]) -> bool:
    """Whether the output is for a person to read."""
    return flags["pretty"] or (flags["output"] is None and sys.stdout.isatty())


def deliver(
    table: OutputTable, settings: Settings, show: Callable[[Any], None], flags: Mapping[str, Any]
) -> None:
    """Write an output table. Without -o, `show` prints the rows for a terminal."""
    if flags["pretty"] and flags["output"]:
        raise InputError("--pretty prints for reading, so it cannot go with -o")
    target = flags["output"] or "-"
    if flags["resume"] and not names_folder(target):
        raise InputError("--resume needs a folder of parts to go on with: -o DIR/")
    on_screen = target == "-" and sys.stdout.isatty()
    documents, address = documents_of(flags), flags["cluster"]
    with (
        reporting(not on_screen) as progress,
        open_run(documents, settings, table.calls, address=address, progress=progress) as run,
    ):
        if names_folder(target):
            table_rows(run, table, target, flags["resume"])
            return
        schema, rows = table_rows(run, table)
        with closing(rows):
            if is_shown(flags):
                show(rows)
            else:
                escape, threads = flags["escape_formulas"], settings.threads or available_cores()
                write_batches(schema, rows, target, escape_formulas=escape, threads=threads)
