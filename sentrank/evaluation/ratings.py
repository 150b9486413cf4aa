"""Rankings against people's ratings, as in Wolf and Gibson (2004)."""

from collections.abc import Iterator

import numpy as np

from sentrank.buffers import offsets_of
from sentrank.engine.batch import Batch
from sentrank.evaluation.columns import Raters, read_ratings
from sentrank.evaluation.correlation import Correlation
from sentrank.evaluation.plan import Plan, Series
from sentrank.jit.compiler import Floats, Ints

SIGNIFICANCE = 0.05
SIGNIFICANT = "significant"  # Stands for a measure: 1 where `point_biserial` is, else 0.
AGREEMENT = "spearman"

Values = Iterator[tuple[Series, Floats]]


class Ratings:
    """The rating columns of a batch: all raters together and, if there are several, each alone."""

    def __init__(self, batch: Batch, plan: Plan) -> None:
        self._batch, self._plan = batch, plan
        read = {name: read_ratings(batch, name) for role, name in plan.labels if role == "ratings"}
        self._raters: dict[str | None, Raters] = {}
        if columns := {name: raters for name, raters in read.items() if len(raters.documents)}:
            self._raters[None] = Raters(*map(np.concatenate, zip(*columns.values(), strict=True)))
            self._raters.update(columns.items() if len(read) > 1 else ())
        self._means = {
            name: group_means(raters.sentences, raters.values, batch.sentences.offsets[-1])
            for name, raters in self._raters.items()
        }
        self.many_valued: set[str] = set()  # Methods that `point_biserial` does not suit.

    def __bool__(self) -> bool:
        return bool(self._means)

    def measure(self, method: str, scores: Floats) -> Values:
        """Correlate a method's scores, which are NaN in documents that it has none for."""
        for name, ratings in self._means.items():
            correlation = Correlation(self._batch.sentences.offsets, scores, ratings)
            if not correlation.has_two_values():
                self.many_valued.add(method)
            if "spearman" in self._plan.measures:
                yield Series(method, "spearman", name), correlation.spearman()
            if "kendall" in self._plan.measures:
                yield Series(method, "kendall", name), correlation.kendall()
            if "point_biserial" in self._plan.measures and method not in self.many_valued:
                values = correlation.point_biserial()
                yield Series(method, "point_biserial", name), values
                yield Series(method, SIGNIFICANT, name), _significant(values, correlation.offsets)

    def agreement(self) -> Values:
        """The mean, over a document's raters, of Spearman's ρ with the mean of the others."""
        for name, raters in self._raters.items():
            if np.bincount(raters.documents).max() > 1:
                others = _others(raters, self._batch.size)
                each = Correlation(offsets_of(raters.lengths), raters.values, others).spearman()
                means = group_means(raters.documents, each, self._batch.size)
                yield Series(None, AGREEMENT, name), means


def group_means(groups: Ints, values: Floats, size: int) -> Floats:
    """The mean of each group's values that are not NaN; NaN if there are none."""
    known = ~np.isnan(values)
    counts = np.bincount(groups[known], minlength=size)
    return np.bincount(groups[known], values[known], size) / np.where(counts, counts, np.nan)


def _others(raters: Raters, documents: int) -> Floats:
    """For each rating, in a scale of its document's, the other raters' mean for that sentence."""
    known, values = ~np.isnan(raters.values), np.nan_to_num(raters.values)
    sums, counts = (
        np.bincount(raters.sentences, part)[raters.sentences] for part in (values, known)
    )
    owners, scales = np.repeat(raters.documents, raters.lengths), np.zeros(documents)
    np.maximum.at(scales, owners, np.abs(values))
    with np.errstate(invalid="ignore", divide="ignore"):
        # Subtracting leaves rounding errors, which would break ties.
        return np.round((sums - values) / (counts - 1) / scales[owners], 11)


def _significant(correlations: Floats, offsets: Ints) -> Floats:
    """By the two-sided t test. Two points always lie on a line, so they are never significant."""
    from scipy.special import betainc

    freedom = np.diff(offsets) - 2
    p = betainc(freedom.clip(1) / 2, 0.5, 1 - correlations**2)
    return np.where(np.isnan(correlations), np.nan, (p < SIGNIFICANCE) & (freedom > 0))
