"""Reading back the tables that sentrank writes: scores, summaries and evaluations."""

from collections.abc import Sequence

import pyarrow as pa

from sentrank.errors import InputError
from sentrank.io.files.bookkeeping import is_underscored
from sentrank.io.files.listing import is_pipe, list_location
from sentrank.io.files.sources import Source, display_name
from sentrank.io.formats import ARROW, BY_ENDING, PARQUET
from sentrank.io.passed_over import holds_results, is_note, is_own_part, open_table, warn_of
from sentrank.io.tables.arrow import check_version


def read_results(locations: Sequence[str]) -> pa.Table | None:
    """The rows of these files if all are marked as results; None if they are documents."""
    tables, passed_over = [], {}
    for location in locations:
        if is_pipe(location):
            return None
        sources, passed = list_location(location)
        has_parts = any(map(is_own_part, sources))
        for source in sources:
            if has_parts and (is_note(source) or is_underscored(source)):
                passed.append(f"{source.within} (no part of the results)")
            elif (table := _own_table(source)) is None:
                return None
            else:
                tables.append(table)
        passed_over[display_name(location)] = passed
    if not tables:
        return None
    if len({table.schema.remove_metadata() for table in tables}) > 1:
        names = ", ".join(passed_over)
        raise InputError(f"{names}: these tables of results have different columns")
    for name, passed in passed_over.items():
        warn_of(passed, name)
    return pa.concat_tables(tables)


def _own_table(source: Source) -> pa.Table | None:
    if BY_ENDING.get(source.ending) not in (PARQUET, ARROW) or not source.head(1):
        return None
    with source.open_seekable("file, which may be cut short or corrupt") as stream:
        schema, read_all = open_table(source, stream)
        if not holds_results(schema):
            return None
        check_version(schema, source.name)
        table = read_all()
        table.validate(full=True)
        return table
