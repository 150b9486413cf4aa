"""Scoring and summarising a corpus."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import pyarrow as pa

from sentrank.api.signatures import takes_options
from sentrank.engine.method import parse_calls, parse_one_call
from sentrank.engine.outputs import OutputTable, SentenceTable, SummaryTable
from sentrank.engine.selection import Budget
from sentrank.errors import InputError
from sentrank.run.pipeline import Run
from sentrank.settings import DEFAULT_METHOD, AnyPath, Options, Settings

if TYPE_CHECKING:
    from distributed import Client


@takes_options()
def rank(
    documents: Any,
    methods: str | Sequence[str] = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    **options: Unpack[Options],
) -> pa.Table:
    """Score every sentence: one row each, with a score and a rank for each method.

    `documents` is one text, a list of texts or dicts, a `pathlib.Path`, or any Arrow table
    (pyarrow, pandas, polars, DuckDB). A method's options follow colons: "lexrank:threshold=0.2".
    With a Dask `client`, its workers do the work.

    >>> rank("Storms closed the port. The port expects more storms.", "luhn")["luhn"].to_pylist()
    [1.0, 1.0]
    """
    schema, batches = _rows(documents, SentenceTable(parse_calls(methods)), options, client)
    return pa.Table.from_batches(list(batches), schema)


@takes_options()
def rank_batches(
    documents: Any,
    methods: str | Sequence[str] = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    parts: AnyPath | None = None,
    resume: bool = False,
    **options: Unpack[Options],
) -> pa.RecordBatchReader:
    """Like `rank`, as a stream: neither the corpus nor the result has to fit in memory.

    With `parts`, a folder or its URL, the call writes all rows there as Parquet, and the stream
    reads them back if it is used. `resume` writes only the parts that an earlier call left undone.
    """
    table = SentenceTable(parse_calls(methods))
    return pa.RecordBatchReader.from_batches(
        *_rows(documents, table, options, client, parts, resume)
    )


@takes_options()
def summarize(
    documents: Any,
    method: str = DEFAULT_METHOD,
    *,
    sentences: int | None = None,
    words: int | None = None,
    chars: int | None = None,
    ratio: float | None = None,
    diversity: float = 0.0,
    client: "Client | None" = None,
    parts: AnyPath | None = None,
    resume: bool = False,
    **options: Unpack[Options],
) -> pa.Table:
    """Make an extractive summary of each document: one row each.

    The budget is a number of `sentences` (3 by default), `words` or `chars`, or a `ratio` of the
    document's sentences. `diversity`, from 0 to 1, trades score against likeness to the sentences
    chosen already. `client`, `parts` and `resume` are those of `rank_batches`.

    >>> summarize("Storms hit. Nobody minded.", "lead", sentences=1)["summary"].to_pylist()
    ['Storms hit.']
    """
    table = SummaryTable(
        [parse_one_call(method)], Budget(sentences, words, chars, ratio, diversity)
    )
    schema, batches = _rows(documents, table, options, client, parts, resume)
    return pa.Table.from_batches(list(batches), schema)


def _rows(
    documents: Any,
    table: OutputTable,
    options: Options,
    client: "Client | None",
    parts: AnyPath | None = None,
    resume: bool = False,
) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    if not isinstance(parts, str | os.PathLike | None):
        raise InputError(f"parts must be a folder or its URL, not {type(parts).__name__}")
    if resume and parts is None:
        raise InputError("resume needs the folder to go on with: give parts")
    if client is None:
        run = Run(documents, Settings.of(options), table.calls)
    else:
        from sentrank.run.cluster import ClusterRun

        run = ClusterRun(documents, Settings.of(options), table.calls, client)
    if parts is None:
        return run.output(table)
    from sentrank.run.parts import write_parts

    with run:
        return run.schema(table), write_parts(run, table, os.fspath(parts), resume).batches()
