"""An evaluation's work on one batch: every measure of every method, for each document."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sentrank.engine.batch import Batch
from sentrank.evaluation.columns import read_scores, read_summaries
from sentrank.evaluation.plan import Plan, Series
from sentrank.evaluation.ratings import Ratings
from sentrank.evaluation.references import References
from sentrank.kernels.compiler import Bools, Floats, Ints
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
    for method, scores, ranks, given in _rankings(plan, batch):
        known = np.repeat(given, np.diff(batch.sentences.offsets))
        values.update(ratings.measure(method, np.where(known, scores, np.nan)))
        if references:
            found = references.measure_scores(scores, ranks, given)
            values.update((Series(method, name), each) for name, each in found)
    if references:
        for method in plan.summaries:
            found = references.measure_summaries(*read_summaries(batch, method))
            values.update((Series(method, name), each) for name, each in found)
    kept = [batch.kept[name] for name in keep]
    return Measured(batch.documents["id"], kept, values, ratings.many_valued)


def _rankings(plan: Plan, batch: Batch) -> Iterator[tuple[str, Floats, Ints, Bools]]:
    """Each method's and column's scores and ranks, and the documents that it has them for."""
    for call in plan.calls:
        yield call.label, batch.scores(call), batch.ranks(call), np.ones(batch.size, bool)
    for name in plan.scores:
        scores, given = read_scores(batch, name)
        offsets = batch.sentences.offsets
        # Ranking merges scores that are very close, which another system's must not be.
        ranks = rank_scores(offsets, -average_ranks(offsets, scores), 0.0)
        yield name, scores, ranks, given
