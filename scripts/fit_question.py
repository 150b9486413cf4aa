"""Fit the model by which `blend` answers a query.

A softmax over a question's sentences orders them. A logistic regression then gives each its chance,
and learns from questions that were given the passages of another what a small chance looks like.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from question_corpora import corpora, with_other_queries
from refitting import Task, refit
from scipy.optimize import minimize

from sentrank.buffers import decoded, gather, owners
from sentrank.engine.batch import Batch
from sentrank.engine.models import question
from sentrank.engine.models.question_features import weighted_features
from sentrank.engine.reductions import logistic
from sentrank.fitting.corpora import Corpus
from sentrank.kernels.scoring.question import FEATURES, WIDTH

PENALTY = 1e-4
# The weight of a corpus, where it is not 1. A small one would otherwise bring much noise.
SHARES = {"xquad_zh": 0.3, "hotpotqa": 0.5, "musique": 0.5, "retrievalqa": 0.3}


class Sample(NamedTuple):
    """The sentences of a batch of questions."""

    batch: Batch
    features: dict[str, np.ndarray]
    hits: np.ndarray  # Which hold an answer.
    folds: np.ndarray
    weight: float  # Of each question.


def samples_of(corpus: Corpus, share: float) -> list[Sample]:
    def read(batch: Batch) -> Sample:
        offsets, starts, ends, _ = batch.sentences
        answers, texts = batch.column("answers").to_pylist(), gather(batch.text.data, starts, ends)
        pairs = zip(decoded(texts), owners(offsets), strict=True)
        hits = np.array([any(a.lower() in t.lower() for a in answers[row]) for t, row in pairs])
        folds = batch.kept["fold"].to_numpy()[owners(offsets)]
        weighted_features(batch, np.zeros(WIDTH), (table := np.empty((len(hits), WIDTH))).ravel())
        return Sample(batch, dict(zip(FEATURES, table.T, strict=True)), hits, folds, weight)

    weight = share / len(corpus.table["group"].unique())
    return corpus.map(read, ["query", "answers"])


class Examples(NamedTuple):
    names: list[str]
    table: np.ndarray
    hits: np.ndarray
    questions: np.ndarray  # A number for each.
    shares: np.ndarray  # Each sentence has its question's weight.

    @classmethod
    def of(cls, samples: list[Sample], held_out: int) -> "Examples":
        names, seen = list(samples[0].features), [each.folds != held_out for each in samples]
        firsts = np.cumsum([0, *(each.batch.size for each in samples)])
        parts = [
            (
                np.column_stack([*each.features.values()])[own],
                each.hits[own],
                first + owners(each.batch.sentences.offsets)[own],
                np.full(own.sum(), each.weight),
            )
            for each, own, first in zip(samples, seen, firsts, strict=False)
        ]
        return cls(names, *map(np.concatenate, zip(*parts, strict=True)))

    def solve(self, loss: Callable[[np.ndarray], tuple[float, np.ndarray]]) -> dict[str, float]:
        """`loss` takes the scores of the sentences, and gives its slope for each too."""

        def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
            value, slopes = loss(self.table @ weights)
            return value + PENALTY * weights @ weights, slopes @ self.table + 2 * PENALTY * weights

        best = minimize(penalised, np.zeros(len(self.names)), jac=True, method="BFGS").x
        return dict(zip(self.names, best.round(3).tolist(), strict=True))


def softmax_weights(examples: Examples) -> dict[str, float]:
    """Maximise the softmax probability of the sentences that hold an answer."""
    _, _, hits, rows, shares = examples
    shares = shares * (np.bincount(rows, hits) > 0)[rows] / np.bincount(rows)[rows]
    weights = np.bincount(rows, shares)[rows] / shares.sum()

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(scores)
        total, right = np.bincount(rows, odds)[rows], np.bincount(rows, odds * hits)[rows] + 1e-300
        slopes = weights * odds * (1 / total - hits / right)
        return shares @ (np.log(total) - np.log(right)) / shares.sum(), slopes

    return examples.solve(loss)


def logistic_weights(examples: Examples) -> dict[str, float]:
    hits, shares = examples.hits, examples.shares / examples.shares[examples.hits].sum()

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        value = shares @ (np.logaddexp(0, scores) - hits * scores)
        return value, shares * (logistic(scores) - hits)

    return examples.solve(loss)


def with_chance_features(sample: Sample, weights: dict[str, float]) -> Sample:
    scores = sum(weights[name] * values for name, values in sample.features.items())
    return sample._replace(features=question.chance_features(sample.batch, scores))


def task(folder: Path) -> Task:
    found, samples, unrelated = corpora(folder), [], []
    for name, corpus in found.items():
        samples += samples_of(corpus, SHARES.get(name, 1))
        unrelated += samples_of(with_other_queries(corpus), SHARES.get(name, 1))

    def fit(held_out: int) -> dict:
        weights = softmax_weights(Examples.of(samples, held_out))
        both = [with_chance_features(each, weights) for each in samples + unrelated]
        return {"weights": weights, "chances": logistic_weights(Examples.of(both, held_out))}

    return fit, found


if __name__ == "__main__":
    refit(question.QUESTION, task)
