"""A run whose output is a folder: of Parquet parts, or of a file for each input file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from sentrank.engine.outputs.tables import OutputTable
from sentrank.errors import InputError
from sentrank.io.corpus import locations_of
from sentrank.io.files.folder import Folder
from sentrank.io.files.sources import display_name
from sentrank.run.job import adds_to_input, open_table
from sentrank.run.options import Placing
from sentrank.run.parts import write_parts
from sentrank.run.per_file import write_per_file
from sentrank.settings import Settings


def write_folder(
    documents: Any,
    settings: Settings,
    table: OutputTable,
    location: str,
    placing: Placing,
    escape_formulas: bool = True,
    **running: Any,
) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    """Write all rows now. Gives a stream that reads the parts back, or that lists the files."""
    if placing.per_file or adds_to_input(table):
        _refuse_nesting(documents, location)
    if placing.per_file:
        with open_table(documents, settings, table, to_json=True, **running) as run:
            listing = write_per_file(run, table, location, placing, escape_formulas)
        return listing.schema, iter(listing.to_batches())
    with open_table(documents, settings, table, placing.task, **running) as run:
        parts = write_parts(run, table, location, placing)
    return parts.schema, parts.batches()


def _refuse_nesting(documents: Any, location: str) -> None:
    """The next task or attempt would take these outputs for input."""
    out = Path(Folder(location).path)
    for name in locations_of(documents) or ():
        folder = Path(name).expanduser()
        if name != "-" and folder.is_dir() and out.is_relative_to(folder.resolve()):
            raise InputError(
                f"{display_name(location)}: it lies within the input {display_name(name)}; "
                "write to a folder outside it"
            )
