"""Means with intervals, and tests between methods, in memory that does not grow with a corpus."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sentrank.evaluation.plan import Series
from sentrank.jit.compiler import Floats
from sentrank.kernels.evaluation.resampling import random_groups, resampled_sums
from sentrank.threads import drain

GROUPS = 2048
RESAMPLES = 2000
PERMUTATIONS = 4999
_SERIES_AT_ONCE = 32  # So that their table stays in cache.
_ROUNDING = 1e-12


class Totals(NamedTuple):
    """The sums of a series' defined values, for each group of documents."""

    counts: Floats
    sums: Floats
    squares: Floats

    @property
    def documents(self) -> int:
        return int(self.counts.sum())

    @property
    def mean(self) -> float:
        return float(self.sums.sum()) / self.documents if self.documents else np.nan


class Pool:
    """Adds up series, batch by batch, into the groups that are resampled.

    A group is one document while there are at most `GROUPS`. Beyond that, documents fall into the
    groups at random, which leaves the spread of a resampled mean as it was.
    """

    def __init__(self, seed: int) -> None:
        self._seed, self._documents = seed, 0
        self._waiting: deque[tuple[int, int, Mapping[Series, Floats]]] = deque()
        self._totals: dict[Series, Totals] = defaultdict(
            lambda: Totals(*np.zeros((3, min(self._documents, GROUPS))))
        )

    def add(self, documents: int, values: Mapping[Series, Floats]) -> None:
        self._waiting.append((self._documents, documents, values))
        self._documents += documents
        if self._documents > GROUPS:
            self._add_waiting()

    def totals(self) -> dict[Series, Totals]:
        """The totals of each series, once the last batch has been added."""
        self._add_waiting()
        return dict(self._totals)

    def _add_waiting(self) -> None:
        for first, count, series in drain(self._waiting):
            groups = np.arange(first, first + count)
            if self._documents > GROUPS:
                groups = random_groups(first, count, GROUPS, self._seed)
            for key, values in series.items():
                defined = ~np.isnan(values)
                values = np.where(defined, values, 0)
                parts = defined.astype(np.float64), values, values * values
                for total, part in zip(self._totals[key], parts, strict=True):
                    np.add.at(total, groups, part)  # One by one, so batches do not show in a sum.


def intervals(series: Sequence[Totals], seed: int) -> list[tuple[float, float]]:
    """The 95% percentile bootstrap interval of each mean. All see the same resamples."""
    found = []
    for start in range(0, len(series), _SERIES_AT_ONCE):
        some = series[start : start + _SERIES_AT_ONCE]
        sums = _resampled([part for each in some for part in each[:2]], RESAMPLES, seed, flip=False)
        for each, counts, totals in zip(some, sums[::2], sums[1::2], strict=True):
            means = totals[counts > 0] / counts[counts > 0]
            low, high = np.quantile(means, [0.025, 0.975]) if len(means) else (np.nan, np.nan)
            found.append((min(float(low), each.mean), max(float(high), each.mean)))
    return found


def permutation_tests(differences: Sequence[Totals], seed: int) -> list[tuple[float, float]]:
    """For each series of paired differences, the two-sided p, and p corrected for all of them.

    Signs are flipped at random. The correction is the step-down max-T of Westfall and Young.
    """
    columns = [each.sums / (np.sqrt(np.square(each.sums).sum()) or 1) for each in differences]
    observed = np.abs([column.sum() for column in columns]) - _ROUNDING
    found, largest = np.empty((2, len(columns))), np.zeros(PERMUTATIONS)
    order = np.argsort(observed, kind="stable")
    for start in range(0, len(order), 2 * _SERIES_AT_ONCE):
        some = order[start : start + 2 * _SERIES_AT_ONCE]
        flipped = np.abs(
            _resampled([columns[index] for index in some], PERMUTATIONS, seed, flip=True)
        )
        for index, own in zip(some, flipped, strict=True):
            largest = np.maximum(largest, own)
            found[:, index] = np.count_nonzero(np.array([own, largest]) >= observed[index], axis=1)
    found[1, order[::-1]] = np.maximum.accumulate(found[1, order[::-1]])
    return list(zip(*((found + 1) / (PERMUTATIONS + 1)).tolist(), strict=True))


def anova(methods: Sequence[Totals]) -> tuple[float, int, int, float]:
    """One-way, over two or more series with values: F, its two degrees of freedom, and p.

    F and p are NaN where no value differs from its series' mean.
    """
    from scipy.special import fdtrc

    counts, sums, squares = np.sum(methods, axis=2).T
    means = sums / counts
    between = (counts * (means - sums.sum() / counts.sum()) ** 2).sum()
    within = (squares - sums * means).sum()
    df_between, df_within = len(methods) - 1, int(counts.sum()) - len(methods)
    if within <= _ROUNDING * squares.sum():
        return np.nan, df_between, df_within, np.nan
    ratio = float(between / df_between / (within / df_within))
    return ratio, df_between, df_within, float(fdtrc(df_between, df_within, ratio))


def _resampled(columns: Sequence[Floats], resamples: int, seed: int, *, flip: bool) -> Floats:
    """A row for each column, with its sum in each resample."""
    sums = resampled_sums(np.column_stack(columns).ravel(), len(columns), resamples, seed, flip)
    return sums.reshape(resamples, len(columns)).T
