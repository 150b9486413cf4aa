"""An evaluation's work on one batch: every measure of every method, for each document."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sentrank.engine.batch import Batch
from sentrank.engine.selection import select
from sentrank.evaluation.columns import read_scores, read_summaries
from sentrank.evaluation.plan import Plan, Series
from sentrank.evaluation.ratings import Ratings
from sentrank.evaluation.references import References
from sentrank.kernels.compiler import Floats
from sentrank.kernels.evaluation.correlation import average_ranks
from sentrank.kernels.scoring.ranking import rank_scores


class Measured(NamedTuple):
    """The values of a batch's documents. NaN is undefined, and so is a series that is absent."""

    ids: pa.Array
    kept: list[pa.Array]
    values: dict[Series, Floats]
    many_valued: set[str]  # Methods with more than two distinct scores in some rated document.


def measure(plan: Plan, keep: tuple[str, ...], batch: Batch) -> Measured:
    """Whatever the batch's columns allow. `keep` names the columns to carry through."""
    ratings, references = Ratings(batch, plan), References.of(batch, plan)
    values = dict(ratings.agreement())

    def add(method: str, found: Iterable[tuple[str, Floats]]) -> None:
        values.update((Series(method, name), each) for name, each in found)

    for call in plan.calls:
        values.update(ratings.measure(call.label, batch.scores(call)))
        if references:
            selection = select(batch, call, plan.budget)
            add(call.label, references.measure_extracts(selection, np.ones(batch.size, bool)))
    for name in plan.scores:
        (scores, given), offsets = read_scores(batch, name), batch.sentences.offsets
        known = np.repeat(given, np.diff(offsets))
        values.update(ratings.measure(name, np.where(known, scores, np.nan)))
        if references:  # Ranking merges close scores, which another system's must not be.
            ranks = rank_scores(offsets, -average_ranks(offsets, scores), 0.0)
            add(name, references.measure_scores(scores, ranks, given))
    if references:
        for name in plan.summaries:
            add(name, references.measure_summaries(*read_summaries(batch, name)))
    kept = [batch.kept[name] for name in keep]
    return Measured(batch.documents["id"], kept, values, ratings.many_valued)
