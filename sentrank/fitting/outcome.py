"""A fit to a user's documents, and whether it beats the built-in weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sentrank.engine.signals.blend_weights import built_in_weights
from sentrank.errors import counted, warn
from sentrank.evaluation.statistics import Totals, intervals
from sentrank.fitting.examples import FOLDS, Examples
from sentrank.fitting.ridge import solve, training_moments
from sentrank.kernels.compiler import Floats

PRIOR_DOCUMENTS = 10  # The built-in weights count as much as this many of the user's documents.
FEW_DOCUMENTS = 20  # With fewer, the interval of a gain is itself unreliable.


class Comparison(NamedTuple):
    """Means over documents. Each was scored with weights that were fitted without it."""

    measure: str
    documents: int
    built_in: float
    fitted: float
    gain: float
    low: float  # The 95% interval of the gain.
    high: float


class Fit(NamedTuple):
    weights: Floats
    comparisons: list[Comparison]
    improved: bool  # If not, the weights are the built-in ones.

    @property
    def record(self) -> dict[str, Any]:
        """What the weights file says about how they were fitted."""
        figures = {
            measure: {n: round(v, 4) for n, v in zip(Comparison._fields[1:], rest, strict=True)}
            for measure, *rest in self.comparisons
        }
        return {"improved": self.improved, "cross_validation": figures}


def fit_weights(batches: Sequence[Examples]) -> Fit:
    """Move the built-in weights towards the data, unless cross-validation shows no gain."""
    prior = built_in_weights()
    *held_out, weights = (
        solve(moments, prior, PRIOR_DOCUMENTS / moments.documents)
        for moments in training_moments(batches)
    )
    before, after = (
        np.concatenate([examples.measure(each) for examples in batches])
        for each in ([prior] * FOLDS, held_out)
    )
    rated = np.concatenate([examples.rated[examples.labelled] for examples in batches])
    comparisons = [
        _compared(measure, before[rows], after[rows])
        for measure, rows in (("spearman", rated), ("rouge1", ~rated))
        if rows.any()
    ]
    if (after - before).sum() <= 0:
        warn("fitting gained nothing under cross-validation, so the built-in weights are kept")
        return Fit(prior, comparisons, improved=False)
    if len(rated) < FEW_DOCUMENTS or any(comparison.low <= 0 for comparison in comparisons):
        warn(
            f"with {counted(len(rated), 'document')} the gain may be chance, and the fitted "
            "weights may do worse than the built-in ones; label more documents to be sure"
        )
    return Fit(weights, comparisons, improved=True)


def _compared(measure: str, before: Floats, after: Floats) -> Comparison:
    gains = after - before
    low, high = intervals([Totals(np.ones(len(gains)), gains, gains**2)], seed=0)[0]
    built_in, fitted = float(before.mean()), float(after.mean())
    return Comparison(measure, len(gains), built_in, fitted, fitted - built_in, low, high)
