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
from sentrank.io.writers.batches import output_format
from sentrank.run.job import open_table, table_rows
from sentrank.run.options import Placing
from sentrank.run.writing import JSON_LAYOUTS, write_rows
from sentrank.settings import Settings


def is_shown(flags: Mapping[str, Any]) -> bool:
    """Whether the output is for a person to read."""
    return flags["pretty"] or (flags["output"] is None and sys.stdout.isatty())


def deliver(
    table: OutputTable,
    settings: Settings,
    show: Callable[[Any], None] | None,
    flags: Mapping[str, Any],
) -> None:
    """Write an output table. Without -o, `show` prints the rows for a terminal."""
    if flags.get("pretty") and flags["output"]:
        raise InputError("--pretty prints for reading, so it cannot go with -o")
    target, placing, escape = flags["output"] or "-", Placing.of(flags), flags["escape_formulas"]
    documents, show = documents_of(flags), show if show and is_shown(flags) else None
    with reporting(not (target == "-" and sys.stdout.isatty())) as progress:
        running = {"address": flags["cluster"], "progress": progress}
        if names_folder(target):
            from sentrank.run.folders import write_folder

            write_folder(documents, settings, table, target, placing, escape, **running)
            return
        placing.refuse_without_folder("-o DIR/")
        form = output_format(target)
        to_json = form[0] in JSON_LAYOUTS and not show
        with open_table(
            documents, settings, table, placing.task, to_json=to_json, **running
        ) as run:
            schema, rows = table_rows(run, table)
            with closing(rows):
                if show:
                    show(rows)
                else:
                    write_rows(run, table, schema, rows, target, form, escape)
