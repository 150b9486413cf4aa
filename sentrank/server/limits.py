"""How much one request may ask for. Its work is measured before any of it is done."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sentrank.buffers import lists_of
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.outputs.enriched import EnrichedTable
from sentrank.engine.outputs.tables import OutputTable
from sentrank.errors import InputError
from sentrank.evaluation.plan import Plan
from sentrank.evaluation.statistics import GROUPS
from sentrank.io.arrow_types import row_sizes
from sentrank.io.validation.column_names import plain_name
from sentrank.jit.compiler import Floats, Ints
from sentrank.rerankers import Pairs, Scorer
from sentrank.run.pipeline import Run
from sentrank.settings import ALL_COLUMNS, Budget, Settings

MOST_DOCUMENTS = 50_000
MOST_METHODS = MOST_COLUMNS = 32
_MOST_INPUT_COLUMNS = 1024  # Of rows that are given back whole.
LONGEST_KEYWORD = 4096  # Characters, in a value such as that of `methods`.

_ANSWER_GROWTH = 16  # An answer may be this many times the largest body.
_ROW_BYTES, _CELL_BYTES = 100, 40  # In JSON, beside any text.

# All work that outgrows the text is counted in pairs of sentences, at these rates.
_SENTENCE_BYTES = 256  # Longer sentences count as several, as they share more terms.
_LINE_BYTES = 32  # Of a reference or a given summary.
_PAIRS_A_PERMUTED_VALUE = 50
_PAIRS_A_TOKENIZED_BYTE = 3
_PAIRS_A_RERANKED_BYTE = 100
_LEAST_RERANKED = 100  # Bytes that a query and its sentence count as.
_PHRASES_A_PAIR = 20
_USUAL_ALPHA = 0.85
_WORK = "pairs of sentences to compare, or work like that"


class TooLargeError(InputError):
    """A request is over a limit."""


@dataclass(frozen=True)
class Limits:
    """What the server was started with."""

    body_bytes: int
    pairs: int
    requests: int
    reranks: bool = True

    def metered(self, reranker: Scorer) -> Scorer:
        """The reranker for one request. A round that would pass the limit is refused whole."""
        spent = 0

        def score(pairs: Pairs) -> Floats:
            nonlocal spent
            sizes = (len(query.encode()) + len(text.encode()) for query, text in pairs)
            spent += _PAIRS_A_RERANKED_BYTE * sum(max(size, _LEAST_RERANKED) for size in sizes)
            at_most(self.pairs * self.reranks, spent, _WORK)
            return reranker(pairs)

        return score

    def check_input(self, documents: Any, settings: Settings, named: Sequence[str] = ()) -> None:
        """Refuse too many documents or cells, before the columns that are named are read."""
        columns = [
            *(settings.keep or ()),
            *named,
            *filter(None, [settings.group_by, settings.title_column]),
        ]
        at_most(MOST_COLUMNS, len(columns), "named columns")
        if isinstance(documents, list):
            at_most(MOST_DOCUMENTS, len(documents), "documents")
            if columns:
                at_most(self.body_bytes, _cells(documents, columns), "cells in named columns")

    def check_work(
        self, run: Run, plan: Plan | None = None, table: OutputTable | None = None
    ) -> None:
        """Split the documents into sentences, and refuse what takes too long or too much room."""
        at_most(MOST_METHODS, len(plan.methods if plan else run.calls), "methods")
        if ALL_COLUMNS in (run.settings.keep or ()):
            at_most(MOST_COLUMNS, len(run.corpus.kept_schema), "named columns")
        totals, budget = np.zeros(3), plan.budget if plan else getattr(table, "budget", None)
        top = plan.top if plan else getattr(table, "top", 0)
        cost_of = partial(_cost, run.calls, budget, plan, top)
        if isinstance(table, EnrichedTable):
            at_most(_MOST_INPUT_COLUMNS, len(run.corpus.kept_schema), "columns")
            cost_of = partial(_enriching_cost, table)
        for cost, _ in run.survey(cost_of, "measuring"):
            documents, pairs, answer = totals = totals + cost
            pairs += _test_pairs(plan, documents) if plan else 0
            at_most(self.pairs, pairs, _WORK)
            at_most(_ANSWER_GROWTH * self.body_bytes, answer, "bytes in an answer")


def at_most(limit: int, amount: float, what: str) -> None:
    if amount > limit:
        raise TooLargeError(f"the request is over this server's limit of {limit:,} {what}")


def _cost(
    calls: Sequence[Call], budget: Budget | None, plan: Plan | None, top: int, batch: Batch
) -> list[float]:
    """A batch's documents, its pairs, and the most bytes that its rows can take."""
    sentences = np.diff(batch.sentences.offsets).astype(np.float64)
    lengths = np.maximum(sentences, np.diff(batch.text.offsets) / _SENTENCE_BYTES)
    pairs = sum(_scoring_pairs(batch, call, sentences, lengths) for call in calls)
    if budget is not None:
        summaries = len(plan.methods if plan else calls)
        pairs += summaries * bool(budget.diversity) * float(sentences @ lengths) / 2
        pairs += summaries * bool(budget.tokens) * _PAIRS_A_TOKENIZED_BYTE * len(batch.text.data)
    documents = batch if plan else batch.members
    rows = np.maximum(np.diff(documents.sentences.offsets), 1)
    if top:  # A phrase is compared with those chosen before it. Each may lie in any document.
        rows = np.minimum(np.diff(documents.text.offsets), top)
        pairs += (
            (not plan or batch.has("keyphrases"))
            * len(calls)
            * len(batch.text.data)
            * top
            / _PHRASES_A_PAIR
        )
    names = [call.label for call in calls] * 2  # Of a score and of its rank.
    if plan:
        pairs += _measuring_pairs(batch, plan, lengths)
        rows = np.full(batch.size, len(plan.methods) * len(plan.measures) * plan.per_document)
        names = [max(plan.methods, key=len)]
    repeated = sum(map(row_sizes, [documents.documents["id"], *documents.kept.values()]))
    if documents is not batch:  # A group's value is repeated too.
        repeated += row_sizes(documents.documents["group"])
    fixed = _ROW_BYTES + sum(len(name) + _CELL_BYTES for name in [*names, *batch.kept])
    return [batch.size, pairs, float(rows @ (repeated + fixed))]


def _enriching_cost(table: EnrichedTable, batch: Batch) -> list[float]:
    """Each document has one row, which holds its own columns and what is added."""
    pairs = 0.0
    for each in table.additions:
        made = getattr(each, "table", None)
        budget, top = getattr(made, "budget", None), getattr(made, "top", 0)
        pairs += _cost(each.calls, budget, None, top, batch)[1]
    names = sum(len(name) + _CELL_BYTES for name in [*batch.kept, *table.names])
    own = sum(row_sizes(column).sum() for column in batch.kept.values())
    added = 2 * len(batch.text.data) + _ROW_BYTES * int(batch.sentences.offsets[-1])
    return [batch.size, pairs, float(batch.size * names + own + added)]


def _scoring_pairs(batch: Batch, call: Call, sentences: Floats, lengths: Floats) -> float:
    pairs = sentences @ lengths / 2 * call.method.pairwise
    if "edges" in call.method.reads:
        pairs += _items(batch, "edges").sum() + sentences.sum()
    if "highlights" in call.method.reads:
        common = [*(batch.settings.highlights or ()), batch.settings.query or ""]
        passages = sum(math.ceil(len(text) / _LINE_BYTES) for text in common)
        pairs += (_items(batch, "highlights") + passages) @ np.maximum(lengths, 1)
    alpha = max(dict(call.options).get("alpha", 0), _USUAL_ALPHA)
    return float(pairs) * math.log(_USUAL_ALPHA) / math.log(alpha)  # PageRank's further rounds.


def _measuring_pairs(batch: Batch, plan: Plan, lengths: Floats) -> float:
    """A summary is taken to be as long as its document."""

    def lines(name: str) -> Floats:
        column = batch.kept[name] if name in batch.kept else batch.column(name)
        return row_sizes(column) / _LINE_BYTES

    summaries = lengths * (len(plan.calls) + len(plan.scores)) + sum(map(lines, plan.summaries))
    labels = (lines(name) if role != "ratings" else 1 for role, name in plan.labels)
    return float((summaries * sum(labels)).sum())


def _test_pairs(plan: Plan, documents: float) -> float:
    """Every two methods are compared on each main measure."""
    series = math.comb(len(plan.methods), 2) * len(plan.main_measures)
    return series * (documents + _PAIRS_A_PERMUTED_VALUE * min(documents, GROUPS))


def _items(batch: Batch, column: str) -> Ints:
    return np.diff(lists_of(batch.members.column(column))[0][batch.member_offsets])


def _cells(documents: list[Any], columns: Sequence[str]) -> int:
    """Objects become structs, which have a cell for every key that any of them has."""
    names, keys = set(map(plain_name, columns)), set[str]()
    rows = (document for document in documents if isinstance(document, dict))
    if ALL_COLUMNS in names:
        values: list[Any] = list(rows)
    else:
        values = [value for row in rows for key, value in row.items() if plain_name(key) in names]
    for value in values:  # It grows on the way.
        if isinstance(value, dict):
            keys.update(value)
            values += value.values()
        elif isinstance(value, list):
            values += value
    return len(values) * len(keys)
