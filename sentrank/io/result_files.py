"""Reading back the tables that sentrank writes: scores, summaries and evaluations."""

import json
from collections.abc import Sequence

import pyarrow as pa

from sentrank.errors import InputError
from sentrank.io.files.listing import is_pipe, list_sources
from sentrank.io.files.sources import Source
from sentrank.io.formats.arrow import check_version
from sentrank.io.formats.detection import FORMATS, is_bookkeeping
from sentrank.schema import METADATA_KEY


def read_results(locations: Sequence[str]) -> pa.Table | None:
    """The rows of these files if all are marked as results; None if they are documents."""
    tables = []
    for location in locations:
        if is_pipe(location):
            return None
        for source in list_sources(location):
            if not is_bookkeeping(source):
                tables.append(_own_table(source))
                if tables[-1] is None:
                    return None
    if len({table.schema.remove_metadata() for table in tables if table is not None}) > 1:
        raise InputError(f"{', '.join(locations)}: these tables of results have different columns")
    return pa.concat_tables(tables) if tables else None


def _holds_results(schema: pa.Schema) -> bool:
    try:
        return bool(json.loads((schema.metadata or {})[METADATA_KEY])["table"] != "documents")
    except (KeyError, TypeError, ValueError, RecursionError):
        return False


def _own_table(source: Source) -> pa.Table | None:
    magic = source.head(6) if FORMATS.get(source.ending) in ("parquet", "arrow") else b""
    if not magic:
        return None
    with source.open_seekable("file, which may be cut short or corrupt") as stream:
        if magic.startswith(b"PAR1"):
            import pyarrow.parquet as pq

            file = pq.ParquetFile(stream)
            schema, read_all = file.schema_arrow, file.read
        else:
            file = (pa.ipc.open_file if magic == b"ARROW1" else pa.ipc.open_stream)(stream)
            schema, read_all = file.schema, file.read_all
        if not _holds_results(schema):
            return None
        check_version(schema, source.name)
        table = read_all()
        table.validate(full=True)
        return table
