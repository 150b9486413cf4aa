"""The one way through: open a run, on threads or on Dask, and get a table's rows."""

import sys
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa

from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.method import Call
from sentrank.engine.outputs.tables import OutputTable
from sentrank.errors import InputError, warn
from sentrank.io.corpus import open_corpus
from sentrank.run.manifest import metadata_of
from sentrank.run.options import Shard
from sentrank.run.pipeline import STRUCTURE_COLUMNS, Progress, Run
from sentrank.run.progress import ProgressBar
from sentrank.run.reference import context_for
from sentrank.run.unused import unused_settings, warn_of_unused
from sentrank.settings import PATH_OPTIONS, Settings

_RERANKED_AT_ONCE = 32  # Questions. They fill a model's batches, and let progress show.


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
    context.lists_terms, wanted = not calls, set(columns)
    for call in calls:
        context.lists_terms |= call.method.needs_frequencies or call.method.lists_terms
        wanted.update(call.method.reads)
    if settings.level == "unit":
        wanted.update(STRUCTURE_COLUMNS)
    is_local = client is None and address is None
    if not is_local:
        from sentrank.run import cluster

        settings = cluster.for_workers(settings)
    run = Run(open_corpus(documents, settings, wanted, **reading), context, calls, progress)
    try:
        if progress is None and settings.reranker and sys.stderr and sys.stderr.isatty():
            run.progress = run.resources.enter_context(closing(ProgressBar()))
        if shard is not None:
            from sentrank.run.sharding import shard_of

            run.corpus = shard_of(run.corpus, shard)
        if address is not None:
            client = run.resources.enter_context(cluster.connect(address, settings.threads))
        return run if is_local else cluster.ClusterRun(run, client)
    except BaseException:
        with run:
            raise


def open_table(
    documents: Any,
    settings: Settings,
    table: OutputTable,
    shard: Shard | None = None,
    **running: Any,
) -> Run:
    """Open the run that makes an output table."""
    keep_input = adds_to_input(table)
    if running.get("to_json") and any(call.method.borrows for call in table.calls):
        running["to_json"] = False  # It needs values, not their JSON text.
    run = open_run(documents, settings, table.calls, shard=shard, keep_input=keep_input, **running)
    if shard is not None and shard.total > 1 and run.must_count:
        with run:
            run.refuse_counting()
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
    with open_table(documents, settings, table, client=client) as run:
        schema, work = table_work(run, table)
        return pa.Table.from_batches([*run.map(work)], schema)


def schema_of(run: Run, table: OutputTable) -> pa.Schema:
    """A table's own columns, and then the corpus's kept ones."""
    corpus, settings = run.corpus, run.settings
    # A caller's model is not to be kept alive by a cache, and may have no hash.
    make = _own_schema if settings.reranker is None else _own_schema.__wrapped__
    own = make(table, settings, corpus.id_type, corpus.group_type, *corpus.kept_schema.names)
    if not corpus.kept_schema:
        return own
    if adds_to_input(table):
        return pa.schema([*corpus.kept_schema, *own], own.metadata)
    borrowed = {name for call in table.calls for name in call.method.borrows}
    kept = kept_beside(own, (f for f in corpus.kept_schema if f.name not in borrowed), settings)
    return pa.schema([*own, *kept], own.metadata)


@lru_cache(16)
def _own_schema(
    table: OutputTable, settings: Settings, id_type: pa.DataType, group_type: Any, *kept: str
) -> pa.Schema:
    """Backends repeat one call, of which this would be a fifth."""
    group = None if group_type is None else pa.field(settings.group_by, group_type)
    metadata = metadata_of(settings, table.calls, table.name, **table.settings)
    return pa.schema(table.fields(id_type, group, kept), metadata)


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
