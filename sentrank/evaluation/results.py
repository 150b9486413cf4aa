"""An evaluation's findings, gathered from its batches, as rows."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

from sentrank.evaluation.measuring import Measured
from sentrank.evaluation.plan import Plan, Series
from sentrank.evaluation.ratings import AGREEMENT, SIGNIFICANT
from sentrank.evaluation.statistics import Pool, Totals, anova, intervals, permutation_tests
from sentrank.threads import lazy

MOST_COMPARED = 32  # More methods than this are each compared with the first alone.

Row = dict[str, Any]  # An undefined value is None.


class Results:
    """Give it every batch, in order, before reading anything."""

    def __init__(self, plan: Plan, noun: str = "document") -> None:
        self.plan, self.noun, self.documents = plan, noun, 0
        self.batches: list[Measured] = []  # Held only if the plan is `per_document`.
        self._pool = Pool(plan.seed)
        self._seen: set[Series] = set()
        self._many_valued: set[str] = set()
        first, *rest = plan.methods
        few = len(plan.methods) <= MOST_COMPARED
        self._pairs = list(combinations(plan.methods, 2)) if few else [(first, m) for m in rest]

    def add(self, measured: Measured) -> None:
        self.documents += len(measured.ids)
        self._seen.update(measured.values)
        self._many_valued |= measured.many_valued
        if self.plan.per_document:
            self.batches.append(measured)
        else:
            self._add_to_pool(measured)

    def series(self, ratings: str | None = None) -> list[Series]:
        """What was measured of the methods: in all, or on one of several rating columns."""
        plan = self.plan
        wanted = (
            Series(method, measure, ratings) for method in plan.methods for measure in plan.measures
        )
        return [
            series
            for series in wanted
            if series in self._seen
            and (series.measure != "point_biserial" or series.method not in self._many_valued)
        ]

    @lazy
    def means(self) -> list[Row]:
        """The rows of the main table."""
        return [
            _row(method=series.method, measure=series.measure, mean=mean, **rest)
            for series, mean, rest in self._estimates(self.series())
        ]

    @lazy
    def statistics(self) -> list[Row]:
        """The tests and the raters' agreement, as rows of `tables.STATISTICS`."""
        rows: list[Row] = []
        for ratings in (None, *self.plan.ratings):
            series = self.series(ratings)
            agreement = {Series(None, AGREEMENT, ratings)} & self._seen
            for name, some in (("agreement", agreement), ("mean", series if ratings else [])):
                rows += (
                    _about(name, each, mean, **rest) for each, mean, rest in self._estimates(some)
                )
            rows += (self._significant(each) for each in series if each.measure == "point_biserial")
            for measure in self.plan.main_measures:
                rows += self._anova([each for each in series if each.measure == measure])
        for measure in self.plan.main_measures:
            rows += self._differences(measure)
        return rows

    def _add_to_pool(self, measured: Measured) -> None:
        values = dict(measured.values)
        for measure in self.plan.main_measures:
            for method, other in self._pairs:
                own, others = Series(method, measure), Series(other, measure)
                if own in values and others in values:
                    values[own._replace(other=other)] = values[own] - values[others]
        self._pool.add(len(measured.ids), values)

    @lazy
    def _totals(self) -> dict[Series, Totals]:
        for measured in self.batches:
            self._add_to_pool(measured)
        return self._pool.totals()

    def _estimates(self, series: Iterable[Series]) -> Iterator[tuple[Series, float, Row]]:
        totals = {each: self._totals[each] for each in series}
        bounds = intervals(list(totals.values()), self.plan.seed)
        for (each, own), (low, high) in zip(totals.items(), bounds, strict=True):
            yield each, own.mean, {"low": low, "high": high, "documents": own.documents}

    def _significant(self, series: Series) -> Row:
        totals = self._totals[series._replace(measure=SIGNIFICANT)]
        return _about("significant", series, float(totals.sums.sum()), documents=totals.documents)

    def _anova(self, series: list[Series]) -> Iterator[Row]:
        totals = [self._totals[each] for each in series if self._totals[each].documents]
        if len(totals) > 1:
            ratio, between, within, p = anova(totals)
            all_methods = series[0]._replace(method=None)
            yield _about("anova", all_methods, ratio, df_between=between, df_within=within, p=p)

    def _differences(self, measure: str) -> Iterator[Row]:
        measured = {each.method for each in self.series() if each.measure == measure}
        pairs = [Series(a, measure, other=b) for a, b in self._pairs if {a, b} <= measured]
        totals = {each: self._totals[each] for each in pairs if self._totals[each].documents}
        tests = permutation_tests(list(totals.values()), self.plan.seed)
        for (each, own), (p, corrected) in zip(totals.items(), tests, strict=True):
            yield _about(
                "difference", each, own.mean, documents=own.documents, p=p, p_corrected=corrected
            )


def _about(statistic: str, series: Series, value: float, **fields: Any) -> Row:
    return _row(statistic=statistic, **series._asdict(), value=value, **fields)


def _row(**fields: Any) -> Row:
    return {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in fields.items()
    }
