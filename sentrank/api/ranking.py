"""Scoring and summarising a corpus."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Unpack, cast

import pyarrow as pa

from sentrank.api.signatures import takes_options
from sentrank.engine.outputs.sentences import SentenceTable
from sentrank.engine.outputs.summaries import SummaryTable
from sentrank.engine.outputs.tables import OutputTable
from sentrank.errors import InputError
from sentrank.run.job import open_table, table_rows, whole_table
from sentrank.run.options import (
    NOT_FOR_ENRICH,
    USUAL_ADDITIONS,
    EnrichOptions,
    PhraseFolderOptions,
    Placing,
    RankFolderOptions,
    RankShardOptions,
    SummaryFolderOptions,
)
from sentrank.run.summaries import summary_table
from sentrank.settings import DEFAULT_METHOD, AnyPath, Methods, Settings

if TYPE_CHECKING:
    from distributed import Client


@takes_options
def rank(
    documents: Any,
    methods: Methods = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    **options: Unpack[RankShardOptions],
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
    table = SentenceTable.of(methods, options)
    return _whole(documents, table, Settings.of(options), client, None, options)


@takes_options
def rank_batches(
    documents: Any,
    methods: Methods = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    parts: AnyPath | None = None,
    **options: Unpack[RankFolderOptions],
) -> pa.RecordBatchReader:
    """Score every sentence as a stream, so that neither corpus nor result has to fit in memory.

    With `parts`, a folder or its URL, the call writes all rows there as Parquet, and the stream
    reads them back if it is used. With `per_file`, the stream lists each `file` and its `rows`.

    >>> [len(batch) for batch in rank_batches(["Go. Stop.", "Wait."], "lead", batch_size=1)]
    [2, 1]
    """
    table = SentenceTable.of(methods, options)
    schema, batches = _rows(documents, table, Settings.of(options), client, parts, options)
    return pa.RecordBatchReader.from_batches(schema, batches)


@takes_options
def summarize(
    documents: Any,
    method: Methods = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    parts: AnyPath | None = None,
    **options: Unpack[SummaryFolderOptions],
) -> pa.Table:
    """Make an extractive summary of each document: one row each.

    The budget is a number of `sentences` (3 by default), `words`, `chars` or `tokens`, or a `ratio`
    of the document's sentences. With `group_by`, each group has one row and one budget.
    `diversity`, from 0 to 1, trades score against likeness to the sentences
    chosen already. `client` and `parts` are those of `rank_batches`.

    >>> summarize("Storms hit. Nobody minded.", "lead", sentences=1)["summary"].to_pylist()
    ['Storms hit.']
    """
    kinds = {type(method), *map(type, options.values())}
    if kinds <= {str, int, float, bool} and "tokenizer" not in options:  # Its file may change.
        table, settings = _usual_summary_table(method, **cast("dict[str, Any]", options))
    else:
        table, settings = summary_table(method, options, Settings.of(options))
    return _whole(documents, table, settings, client, parts, options)


@takes_options
def keyphrases(
    documents: Any,
    method: str = DEFAULT_METHOD,
    *,
    client: "Client | None" = None,
    parts: AnyPath | None = None,
    **options: Unpack[PhraseFolderOptions],
) -> pa.Table:
    """Find the `top` key phrases of each document or group: one row each.

    A phrase is spelt as at its first occurrence, which `start` and `end` give. The methods are
    "blend", "textrank" and "tfidf". `client` and `parts` are those of `rank_batches`.

    >>> text = "Winter storms shut the port. The ferry fears a winter storm."
    >>> keyphrases(text, top=1).select(["phrase", "count"]).to_pylist()
    [{'phrase': 'Winter storms', 'count': 2}]
    """
    from sentrank.engine.outputs.phrases import PhraseTable

    table = PhraseTable.of(method, options)
    return _whole(documents, table, Settings.of(options), client, parts, options)


@partial(takes_options, but=NOT_FOR_ENRICH)
def enrich(
    documents: Any,
    add: str | Sequence[str] = USUAL_ADDITIONS,
    *,
    method: Methods = DEFAULT_METHOD,
    client: "Client | None" = None,
    parts: AnyPath | None = None,
    **options: Unpack[EnrichOptions],
) -> pa.Table:
    """Give every row of the input, with all its columns, and add others to it in one scan.

    `add` takes any of "summary", "keyphrases" (a list of strings), "sentence_scores" (a list of
    `start`, `end` and `score`) and "language". `method` scores the sentences. `client` and `parts`
    are those of `rank_batches`.

    >>> row = {"url": "a.html", "text": "Storms hit. Nobody minded."}
    >>> enrich([row], "summary", method="lead", sentences=1).to_pylist()
    [{'url': 'a.html', 'text': 'Storms hit. Nobody minded.', 'summary': 'Storms hit.'}]
    """
    from sentrank.run.enriching import enriched_table

    table, settings = enriched_table(add, method, options, Settings.of(options))
    return _whole(documents, table, settings, client, parts, options)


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
    options: Mapping[str, Any],
) -> pa.Table:
    if parts is None and options.keys().isdisjoint(Placing.options):
        return whole_table(documents, settings, table, client)
    schema, batches = _rows(documents, table, settings, client, parts, options)
    return pa.Table.from_batches(list(batches), schema)


def _rows(
    documents: Any,
    table: OutputTable,
    settings: Settings,
    client: "Client | None",
    parts: AnyPath | None,
    options: Mapping[str, Any],
) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    if not isinstance(parts, str | os.PathLike | None):
        raise InputError(f"parts must be a folder or its URL, not {type(parts).__name__}")
    placing = Placing.of(options)
    if parts is None:
        placing.refuse_without_folder("parts")
        return table_rows(
            open_table(documents, settings, table, placing.task, client=client), table
        )
    from sentrank.run.folders import write_folder

    return write_folder(documents, settings, table, os.fspath(parts), placing, client=client)
