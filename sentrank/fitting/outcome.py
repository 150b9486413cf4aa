"""A fit to a user's documents, and whether it beats the built-in weights."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sentrank.buffers import encode
from sentrank.engine.models.document import DOCUMENT, content_of
from sentrank.engine.models.weights import Weights
from sentrank.errors import counted, warn
from sentrank.evaluation.statistics import Totals, intervals
from sentrank.fitting.cross_validation import cross_validate
from sentrank.fitting.examples import Examples, in_columns
from sentrank.fitting.ridge import Observed, Penalties, Regression
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.buckets import buckets_of

# For one document. With more, the built-in weights count for less: those of the features as much
# as 10 documents.
PENALTIES = Penalties(features=10, cues=0.2)
BUCKETS = 8192  # For each language. So many words share each that none can be read from them.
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

    @property
    def file(self) -> bytes:
        return DOCUMENT.text(content_of(self.weights), self.record).encode()


def fit_weights(batches: Sequence[Examples]) -> Fit:
    """Move the built-in weights towards the data, unless cross-validation shows no gain."""
    prior = DOCUMENT.built_in

    def measure(weights: Weights, fold: int) -> dict[str, Floats]:
        parts: dict[str, list[np.ndarray]] = {
            "before": built_in,
            "after": [each.measure(weights) for each in batches],
            "rated": [each.rated for each in batches],
        }
        is_held_out = np.concatenate([each.labelled & (each.folds == fold) for each in batches])
        return {name: np.concatenate(own)[is_held_out] for name, own in parts.items()}

    built_in = [each.measure(prior) for each in batches]
    weights, values = cross_validate(_fitter(batches, prior), measure)
    before, after, rated = values["before"], values["after"], values["rated"] > 0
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


def _fitter(batches: Sequence[Examples], prior: Weights) -> Callable[[int], Weights]:
    """The regression explains what the prior leaves of the targets."""
    languages = sorted({language for each in batches for language, _ in each.words})

    def observed(examples: Examples) -> Observed:
        firsts = BUCKETS * np.array([languages.index(code) for code, _ in examples.words], np.int64)
        columns = firsts + buckets_of(encode(term for _, term in examples.words), BUCKETS)
        cues = in_columns(examples.word_shares, columns, BUCKETS * len(languages))
        return Observed(examples, examples.targets - examples.scores(prior), cues, 1.0)

    regression = Regression([*map(observed, batches)])

    def fit(held_out: int) -> Weights:
        penalties = Penalties(*np.divide(PENALTIES, regression.documents(held_out)))
        features, cues = regression.solve(penalties, held_out)
        buckets = dict(zip(languages, cues.reshape(-1, BUCKETS), strict=True))
        return replace(prior, features=prior.features + features, buckets=buckets)

    return fit


def _compared(measure: str, before: Floats, after: Floats) -> Comparison:
    gains = after - before
    low, high = intervals([Totals(np.ones(len(gains)), gains, gains**2)], seed=0)[0]
    built_in, fitted = float(before.mean()), float(after.mean())
    return Comparison(measure, len(gains), built_in, fitted, fitted - built_in, low, high)
