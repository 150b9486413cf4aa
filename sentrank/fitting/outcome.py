"""A fit to a user's documents, and whether it beats the built-in weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sentrank.engine.models.document import Weights, built_in_weights
from sentrank.errors import counted, warn
from sentrank.evaluation.statistics import Totals, intervals
from sentrank.fitting.examples import FOLDS, Examples
from sentrank.fitting.ridge import Penalties, Regression, document_counts
from sentrank.jit.compiler import Floats

# For one document. With more, the built-in weights count for less: those of the features as much
# as 10 documents.
PENALTIES = Penalties(features=10, words=0.2)
FEWEST_HOLDERS = 5  # A word in fewer documents gets no weight of its own.
MOST_WORDS = 20_000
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
    weights: Weights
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
    *held_out, weights = fitted_by_fold(batches, prior)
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


def fitted_by_fold(batches: Sequence[Examples], prior: Weights) -> list[Weights]:
    """The weights fitted without each fold in turn, and then those for all the documents."""
    counts = document_counts(batches)
    common = sorted((-count, word) for word, count in counts.items() if count >= FEWEST_HOLDERS)
    words = {word for _, word in common[:MOST_WORDS]}
    words.update(word for word in counts if word[1] in prior.words.get(word[0], ()))
    regression = Regression([(batches, 1.0)], sorted(words))
    return [
        regression.solve(prior, Penalties(*np.divide(PENALTIES, regression.documents(fold))), fold)
        for fold in range(FOLDS + 1)
    ]


def _compared(measure: str, before: Floats, after: Floats) -> Comparison:
    gains = after - before
    low, high = intervals([Totals(np.ones(len(gains)), gains, gains**2)], seed=0)[0]
    built_in, fitted = float(before.mean()), float(after.mean())
    return Comparison(measure, len(gains), built_in, fitted, fitted - built_in, low, high)
