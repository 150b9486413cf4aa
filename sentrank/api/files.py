"""Reading and writing tables."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack

import pyarrow as pa

from sentrank.api.signatures import takes_options
from sentrank.engine.annotate.language import language_codes
from sentrank.engine.batch import Batch
from sentrank.engine.discourse.induction import structure_columns
from sentrank.errors import InputError
from sentrank.io.corpus import Locations
from sentrank.io.files.sources import blaming
from sentrank.io.result_files import read_results
from sentrank.io.writers.batches import write_batches
from sentrank.run.job import open_run
from sentrank.run.manifest import metadata_of
from sentrank.schema import DOCUMENT_TYPES
from sentrank.settings import ALL_COLUMNS, AUTO, AnyPath, ReadOptions, Settings
from sentrank.threads import available_cores


@takes_options
def read(path: AnyPath | Sequence[AnyPath], **options: Unpack[ReadOptions]) -> pa.Table:
    """Read files, folders, patterns or URLs into one table of documents, with all their columns.

    `keep` limits the columns beside the documents' own, and `structures` or `induce` add those of
    discourse structure. Naming `language="auto"` adds the languages. An Arrow or Parquet file of
    results, such as scores or summaries, comes back as it was written.

    >>> read("examples/documents.jsonl")["id"].to_pylist()
    ['harbour-storm', 'sourdough', 'library-hours']
    """
    settings = Settings.of(options)
    if ALL_COLUMNS in (settings.keep or ()):
        settings = settings.replace(keep=None)
    locations = Locations(map(_location, path if isinstance(path, list | tuple) else [path]))
    if (results := read_results(locations)) is not None:
        return results
    with open_run(
        locations, settings, columns=DOCUMENT_TYPES, keep_rest=settings.keep is None
    ) as run:
        corpus = run.corpus
        kept = [field for field in corpus.kept_schema if field.name not in ("id", *DOCUMENT_TYPES)]
        tables = list(run.map(partial(_document_table, kept, options.get("language") == AUTO)))
    found = {"text", *(name for table in tables for name in table.column_names)}
    own = [(name, kind) for name, kind in DOCUMENT_TYPES.items() if name in found]
    empty = pa.schema([("id", corpus.id_type), *own, *kept]).empty_table()
    table = pa.concat_tables([empty, *tables], promote_options="default")
    return table.replace_schema_metadata(metadata_of(run.settings, run.calls, "documents"))


def write(table: Any, path: AnyPath, *, escape_formulas: bool = True) -> None:
    """Write an Arrow table or stream, or a data frame. The file appears whole or not at all.

    The ending picks the format: .parquet, .arrow, .jsonl, .json, .csv or .tsv; "-" is JSON Lines
    on standard output. With `escape_formulas`, CSV text that a spreadsheet would run as a formula
    gets an apostrophe before it. The result of `evaluate` may also go to .md or .tex.

    >>> write(pa.table({"id": [7], "summary": ["Storms hit."]}), "-")
    {"id":7,"summary":"Storms hit."}
    """
    if not hasattr(table, "__arrow_c_stream__"):
        raise InputError(f"table must be an Arrow table or data frame, not {type(table).__name__}")
    target = _location(path)
    if _is_evaluation(table):
        from sentrank.evaluation.paper import is_for_paper, write_for_paper

        if is_for_paper(target):
            return write_for_paper(table, target)
    if isinstance(table, pa.Table):
        stream = table.to_reader()
    elif isinstance(table, pa.RecordBatchReader):  # The C interface would lose its errors' types.
        stream = table
    else:
        stream = pa.RecordBatchReader.from_stream(table)
    batches, threads = map(_validated, stream), available_cores()
    write_batches(stream.schema, batches, target, escape_formulas=escape_formulas, threads=threads)


def _document_table(kept: list[pa.Field], adds_language: bool, batch: Batch) -> pa.Table:
    columns = dict(zip(batch.documents.schema.names, batch.documents.columns, strict=True))
    if adds_language:
        columns["language"] = language_codes(batch)
    if batch.settings.induce:
        columns |= structure_columns(batch)
    return pa.table(columns | {field.name: batch.kept[field.name] for field in kept})


def _is_evaluation(table: Any) -> bool:
    return isinstance(table, pa.Table) and table.column_names[:3] == ["method", "measure", "mean"]


def _location(path: Any) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be a string or a pathlib.Path, not {type(path).__name__}")
    return os.fsdecode(path)


def _validated(batch: pa.RecordBatch) -> pa.RecordBatch:
    with blaming("", "corrupt Arrow data"):
        batch.validate(full=True)
    return batch
