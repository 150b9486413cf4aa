"""Writing a table's rows to one file."""

from collections.abc import Iterable

import pyarrow as pa

from sentrank.engine.outputs.tables import OutputTable
from sentrank.io.formats import LAYOUTS, Layout
from sentrank.io.writers.batches import write_batches
from sentrank.run.job import adds_to_input
from sentrank.run.pipeline import Run

JSON_LAYOUTS = ("lines", "array")
_SHEET_LAYOUTS = ("csv", "tsv")


def write_rows(
    run: Run,
    table: OutputTable,
    schema: pa.Schema,
    rows: Iterable[pa.RecordBatch],
    target: str,
    form: tuple[Layout, str | None],
    escape_formulas: bool,
) -> None:
    """Cells that go from one CSV file to another are not escaped: -5 has to stay -5."""
    layouts = {form[0], *(LAYOUTS.get(source.ending) for source in run.corpus.sources)}
    if escape_formulas and adds_to_input(table) and layouts <= {*_SHEET_LAYOUTS}:
        own, escape_formulas = len(schema) - len(table.fields(pa.null(), None, ())), False
        schema = _escaped(pa.RecordBatch.from_pylist([], schema), own).schema
        rows = (_escaped(batch, own) for batch in rows)
    write_batches(
        schema, rows, target, escape_formulas=escape_formulas, threads=run.threads, output=form
    )


def _escaped(batch: pa.RecordBatch, first: int) -> pa.RecordBatch:
    from sentrank.io.writers.json_text import csv_cells

    added = (csv_cells(column, True) for column in batch.columns[first:])
    return pa.RecordBatch.from_arrays([*batch.columns[:first], *added], batch.schema.names)
