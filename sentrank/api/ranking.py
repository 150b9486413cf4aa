"""Scoring and summarising a corpus."""

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Unpack, cast

import pyarrow as pa

from sentrank.api.signatures import takes_options
from sentrank.engine.method import parse_calls
from sentrank.engine.outputs.tables import OutputTable, SentenceTable, SummaryTable
from sentrank.errors import InputError
from sentrank.run.job import open_run, table_rows, whole_table
from sentrank.run.summaries import summary_table
from sentrank.settings import (
    DEFAULT_METHOD,
    AnyPath,
    Methods,
    PhraseOptions,
    RankOptions,
    Settings,
    SummaryOptions,
)

if TYPE_CHECKING:
    from distributed import Client


@takes_options
def rank(
    documents: Any,
    methods: Methods = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    **options: Unpack[RankOptions],
) -> pa.Table:
    """Score every sentence: one row each, with a score and a rank for each method.

    `documents` is one text, a list of texts or dicts, a `pathlib.Path`, or any Arrow table
    (pyarrow, pandas, polars, DuckDB). A method's options follow colons: "lexrank:threshold=0.2".
    A method may also be a function, which gets a batch with the attributes of `matrices` and with
    `sentences`, and gives a number for each sentence.
    With a Dask `client`, its workers do the work.

    >>> rank("Storms closed the port. The port expects more storms.", "luhn")["luhn"].to_pylist()
    [1.0, 1.0]
    """
    return whole_table(documents, Settings.of(options), SentenceTable(parse_calls(methods)), client)


@takes_options
def rank_batches(
    documents: Any,
    methods: Methods = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    parts: AnyPath | None = None,
    resume: bool = False,
    **options: Unpack[RankOptions],
) -> pa.RecordBatchReader:
    """Score every sentence as a stream, so that neither corpus nor result has to fit in memory.

    With `parts`, a folder or its URL, the call writes all rows there as Parquet, and the stream
    reads them back if it is used. `resume` writes only the parts that an earlier call left undone.

    >>> [len(batch) for batch in rank_batches(["Go. Stop.", "Wait."], "lead", batch_size=1)]
    [2, 1]
    """
    table = SentenceTable(parse_calls(methods))
    schema, batches = _rows(documents, table, Settings.of(options), client, parts, resume)
    return pa.RecordBatchReader.from_batches(schema, batches)


@takes_options
def summarize(
    documents: Any,
    method: Methods = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    parts: AnyPath | None = None,
    resume: bool = False,
    **options: Unpack[SummaryOptions],
) -> pa.Table:
    """Make an extractive summary of each document: one row each.

    The budget is a number of `sentences` (3 by default), `words`, `chars` or `tokens`, or a `ratio`
    of the document's sentences. With `group_by`, each group has one row and one budget.
    `diversity`, from 0 to 1, trades score against likeness to the sentences
    chosen already. `client`, `parts` and `resume` are those of `rank_batches`.

    >>> summarize("Storms hit. Nobody minded.", "lead", sentences=1)["summary"].to_pylist()
    ['Storms hit.']
    """
    kinds = {type(method), *map(type, options.values())}
    if kinds <= {str, int, float, bool} and "tokenizer" not in options:  # Its file may change.
        table, settings = _usual_summary_table(method, **cast(dict[str, Any], options))
    else:
        table, settings = summary_table(method, options, Settings.of(options))
    return _whole(documents, table, settings, client, parts, resume)


@takes_options
def keyphrases(
    documents: Any,
    method: str = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    parts: AnyPath | None = None,
    resume: bool = False,
    **options: Unpack[PhraseOptions],
) -> pa.Table:
    """Find the `top` key phrases of each document or group: one row each.

    A phrase is spelt as at its first occurrence, which `start` and `end` give. The methods are
    "blend", "textrank" and "tfidf". `client`, `parts` and `resume` are those of `rank_batches`.

    >>> text = "Winter storms shut the port. The ferry fears a winter storm."
    >>> keyphrases(text, top=1).select(["phrase", "count"]).to_pylist()
    [{'phrase': 'Winter storms', 'count': 2}]
    """
    from sentrank.engine.outputs.phrases import PhraseTable

    table = PhraseTable.of(method, options)
    return _whole(documents, table, Settings.of(options), client, parts, resume)


@lru_cache(64, typed=True)
def _usual_summary_table(method: str, /, **options: Any) -> tuple[SummaryTable, Settings]:
    """Backends repeat the same plain keywords, and checking them takes a tenth of a short call."""
    return summary_table(method, options, Settings.of(options))


def _whole(
    documents: Any,
    table: OutputTable,
    settings: Settings,
    client: "Client | None",
    parts: AnyPath | None,
    resume: bool,
) -> pa.Table:
    if parts is None and not resume:
        return whole_table(documents, settings, table, client)
    schema, batches = _rows(documents, table, settings, client, parts, resume)
    return pa.Table.from_batches(list(batches), schema)


def _rows(
    documents: Any,
    table: OutputTable,
    settings: Settings,
    client: "Client | None",
    parts: AnyPath | None = None,
    resume: bool = False,
) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    if not isinstance(parts, str | os.PathLike | None):
        raise InputError(f"parts must be a folder or its URL, not {type(parts).__name__}")
    if resume and parts is None:
        raise InputError("resume needs the folder to go on with: give parts")
    run = open_run(documents, settings, table.calls, client=client)
    return table_rows(run, table, None if parts is None else os.fspath(parts), resume)
