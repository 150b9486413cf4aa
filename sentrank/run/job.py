"""The one way through: open a run, on threads or on Dask, and get a table's rows."""

import struct
import sys
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.buffers import number_array
from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.method import Call
from sentrank.engine.outputs.tables import OutputTable
from sentrank.errors import BadDocumentsError, InputError, warn
from sentrank.io.corpus import open_corpus
from sentrank.kernels.arrays import Strings
from sentrank.run.manifest import metadata_of
from sentrank.run.options import Shard
from sentrank.run.pipeline import QUICK_BYTES, STRUCTURE_COLUMNS, Progress, Run
from sentrank.run.progress import ProgressBar
from sentrank.run.reference import context_for
from sentrank.run.unused import unused_settings, warn_of_unused
from sentrank.settings import PATH_OPTIONS, Settings

_RERANKED_AT_ONCE = 32  # Questions. They fill a model's batches, and let progress show.
_ONE_TEXT = pa.schema([("id", pa.int64()), ("text", pa.string())])
_FIRST_ID = number_array(np.zeros(1, np.int64))


def open_run(
    documents: Any,
    settings: Settings,
    calls: Sequence[Call] = (),
    columns: Collection[str] = (),
    *,
    client: Any = None,
    address: str | None = None,
    context: Context | None = None,
    progress: Progress | None = None,
    shard: Shard | None = None,
    **reading: bool,
) -> Run:
    """Open any input for these methods, and to read `columns` beside the ones that they need.

    With a Dask `client`, or the `address` of a cluster, its workers do the work. `reading` is for
    `open_corpus`.
    """
    for name in unused_settings(settings, calls, columns):
        if context is None or name not in PATH_OPTIONS:  # A server's files are for all requests.
            warn_of_unused(name, calls)
    if context is None:
        if settings.reranker is not None:
            settings = settings.replace(batch_size=settings.batch_size or _RERANKED_AT_ONCE)
        context = context_for(settings)
    if settings.shortlist and context.reranker is None:
        warn("shortlist has no effect without a reranker")
    context.lists_terms = not calls or any(
        call.method.needs_frequencies or call.method.lists_terms for call in calls
    )
    wanted = {*columns, *(column for call in calls for column in call.method.reads)}
    if settings.level == "unit":
        wanted.update(STRUCTURE_COLUMNS)
    is_local = client is None and address is None
    if not is_local:
        from sentrank.run import cluster

        settings = cluster.for_workers(settings)
    with ExitStack() as stack:
        if progress is None and settings.reranker and sys.stderr and sys.stderr.isatty():
            progress = stack.enter_context(closing(ProgressBar()))
        corpus = stack.enter_context(open_corpus(documents, settings, wanted, **reading))
        if shard is not None:
            from sentrank.run.sharding import shard_of

            corpus = shard_of(corpus, shard)
        if is_local:
            run = Run(corpus, context, calls, progress)
        else:
            if address is not None:
                client = stack.enter_context(cluster.connect(address, settings.threads))
            run = cluster.ClusterRun(corpus, context, calls, progress, client)
        run.resources = stack.pop_all()
    return run


def open_table(
    documents: Any,
    settings: Settings,
    table: OutputTable,
    shard: Shard | None = None,
    **running: Any,
) -> Run:
    """Open the run that makes an output table."""
    keep_input = adds_to_input(table)
    if any(call.method.borrows for call in table.calls):  # It needs values, not their JSON text.
        running["to_json"] = False
    run = open_run(documents, settings, table.calls, shard=shard, keep_input=keep_input, **running)
    with ExitStack() as on_failure:
        on_failure.enter_context(run)
        if shard is not None and shard.total > 1:
            run.refuse_counting()
        on_failure.pop_all()
    return run


def adds_to_input(table: OutputTable) -> bool:
    """Whether a table's rows are those of the input, with more columns."""
    return table.name == "enriched"


def table_work(run: Run, table: OutputTable) -> tuple[pa.Schema, Callable[[Batch], pa.RecordBatch]]:
    """The schema of a table, and the function that makes a batch's rows."""
    schema = schema_of(run, table)
    return schema, partial(_batch_rows, table, schema)


def table_rows(
    run: Run, table: OutputTable
) -> tuple[pa.Schema, Generator[pa.RecordBatch, None, None]]:
    """The schema and the rows of a table. The run is closed after the last row."""
    with ExitStack() as on_failure:
        schema, work = table_work(on_failure.enter_context(run), table)
        on_failure.pop_all()

    def rows() -> Generator[pa.RecordBatch, None, None]:
        with run:
            yield from run.map(work)

    return schema, rows()


def whole_table(
    documents: Any, settings: Settings, table: OutputTable, client: Any = None
) -> pa.Table:
    """All rows of a table at once."""
    is_short_text = type(documents) is str and len(documents) < QUICK_BYTES and client is None
    if is_short_text and (schema := _text_schema(settings, table)) is not None:
        # Backends call once for each text, and a run's set-up would take most of their time.
        with suppress(UnicodeError, BadDocumentsError):
            data = documents.encode()
            bounds = pa.py_buffer(struct.pack("=ii", 0, len(data)))
            text = pa.Array.from_buffers(pa.string(), 1, [None, bounds, pa.py_buffer(data)])
            batch = Batch(
                pa.RecordBatch.from_arrays([_FIRST_ID, text], schema=_ONE_TEXT),
                Context.of(settings),
                text=Strings(np.frombuffer(data, np.uint8), np.array((0, len(data)))),
            )
            rows = _batch_rows(table, schema, batch)
            if not batch.notes:  # Otherwise the run below words the warning, as it does an error.
                return pa.Table.from_batches([rows])
    schema, batches = table_rows(open_table(documents, settings, table, client=client), table)
    return pa.Table.from_batches(list(batches), schema)


@lru_cache(64)
def _text_schema(settings: Settings, table: OutputTable) -> pa.Schema | None:
    """The output's schema for one text, or None if the call reads files, counts or warns."""
    if unused_settings(settings, table.calls, ()) or adds_to_input(table):
        return None
    if settings.markup != "auto" or settings.source_column is not None:
        return None
    if any(vars(settings)[name] is not None for name in (*PATH_OPTIONS, "group_by")):
        return None
    with open_run("", settings, table.calls) as run:
        return None if run.must_count else schema_of(run, table)


def schema_of(run: Run, table: OutputTable) -> pa.Schema:
    """A table's own columns, and then the corpus's kept ones."""
    corpus, name = run.corpus, run.settings.group_by
    group = None if name is None else pa.field(name, corpus.group_type)
    own = table.fields(corpus.id_type, group, corpus.kept_schema.names)
    metadata = metadata_of(run, table.name, **table.settings)
    if adds_to_input(table):
        return pa.schema([*corpus.kept_schema, *own], metadata)
    borrowed = {name for call in table.calls for name in call.method.borrows}
    kept = kept_beside(own, (f for f in corpus.kept_schema if f.name not in borrowed), run.settings)
    return pa.schema([*own, *kept], metadata)


def kept_beside(
    own: Iterable[pa.Field], kept: Iterable[pa.Field], settings: Settings
) -> list[pa.Field]:
    """A column that only "*" keeps gives way to the output's of its name, under a new one."""
    fields, own_names = list(kept), {field.name for field in own}
    taken = own_names | {field.name for field in fields}
    for place, field in enumerate(fields):
        if (name := field.name) in own_names:
            if name in (*(settings.keep or ()), settings.source_column):
                raise InputError(
                    f"cannot keep the column {name!r}: the output has one of that name"
                )
            while name in taken:
                name = f"original_{name}"
            fields[place] = field.with_name(name)
            taken.add(name)
    return fields


def _batch_rows(table: OutputTable, schema: pa.Schema, batch: Batch) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(table.columns(batch), schema=schema)
