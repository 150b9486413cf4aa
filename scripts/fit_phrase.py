"""Fit the model of key phrases: a logistic regression on whether people chose a phrase."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from refitting import Task, documents, refit
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from sentrank.buffers import owners
from sentrank.engine.batch import Batch
from sentrank.engine.models import phrase as model
from sentrank.engine.outputs.phrases import spans_at
from sentrank.engine.phrases import candidates
from sentrank.evaluation.keyphrases import KeyPhrases
from sentrank.fitting.corpora import Corpus
from sentrank.kernels.phrases.edges import ENDING, LONGEST_SPELLING
from sentrank.kernels.phrases.features import HALF_LONG, NAMES, WIDTH
from sentrank.kernels.phrases.tokens import SPACED

# How much each corpus counts for each set of weights.
SHARES = {
    "english": {"inspec": 1, "semeval2010": 1, "wikinews_fr": 0.3},
    "other": {"inspec": 0.2, "semeval2010": 0.4, "wikinews_fr": 1},
}
WORDS, ENDINGS = 400, 300
PENALTY, EDGE_PENALTY = 1e-4, 1e-3
KEPT_SHARE = 0.08  # Of the phrases of a long text that occur once and are wrong.


class Examples(NamedTuple):
    features: sparse.csr_array  # Those for short texts, for long ones, and of the edges.
    hits: np.ndarray
    weights: np.ndarray
    folds: np.ndarray


def usual_spellings(tables: list[pa.Table]) -> list[str]:
    """Words that are frequent in every corpus, so that no topic's are learned, and endings."""
    shares = []
    for table in tables:
        texts = [
            set(re.findall("[a-z]+", text.lower()[:1000])) for text in table["text"].to_pylist()
        ]
        counts = Counter(word for words in texts for word in words)
        shares.append({word: count / len(texts) for word, count in counts.items()})
    shared = {word: min(own.get(word, 0) for own in shares) for word in sorted(shares[0])}
    words = Counter({w: share for w, share in shared.items() if len(w) <= LONGEST_SPELLING})
    endings = Counter(f"-{word[-ENDING:]}" for word in shared if len(word) > ENDING)
    return sorted(dict(words.most_common(WORDS) + endings.most_common(ENDINGS)))


def record_of(spellings: list[str], english: np.ndarray, other: np.ndarray) -> dict:
    def named(weights: np.ndarray) -> dict[str, list[float]]:
        pairs = weights[: 2 * WIDTH].reshape(2, -1).T.round(2).tolist()
        return dict(zip(NAMES, pairs, strict=True))

    edges = english[2 * WIDTH :].reshape(-1, 4).round(2).tolist()
    return {
        "english": named(english),
        "other": named(other),
        "edges": dict(zip(spellings, edges, strict=True)),
    }


def edge_shares(batch: Batch, blank: model.Weights) -> sparse.csr_array:
    """For each phrase, the share of its occurrences that have each spelling in each role."""
    phrases, text = batch.shared(candidates.phrases), model.text_of(batch, blank.spellings)
    indexes = np.flatnonzero(phrases.numbers)
    numbers, (firsts, lasts) = phrases.numbers[indexes], candidates.words_at(indexes)
    entries, joined = np.append(text.entries, 0), np.append(text.tokens.links >= SPACED, False)
    roles = (
        entries[firsts - 1] * joined[firsts],
        entries[firsts],
        entries[lasts],
        entries[lasts + 1] * joined[lasts + 1],
    )
    columns = np.concatenate([4 * own + role for role, own in enumerate(roles)])
    shares, shape = np.tile(1 / phrases.counts[numbers], 4), (len(phrases.counts), len(blank.edges))
    return sparse.csr_array((shares, (np.tile(numbers, 4), columns)), shape)[1:, 4:]


def examples_of(corpus: Corpus, blank: model.Weights) -> Examples:
    def read(batch: Batch) -> Examples:
        phrases, people = batch.shared(candidates.phrases), KeyPhrases(batch)
        rows, features = owners(phrases.offsets), np.zeros((len(phrases.counts), WIDTH))
        model.odds(batch, blank, features.ravel())
        keys = people.keys(batch.text.data, *spans_at(batch, phrases.firsts[1:]), rows)
        hits, words = np.isin(keys, people.wanted), np.diff(candidates.word_rows(batch))[rows]
        longness = (words / (words + HALF_LONG))[:, None]
        is_sampled = ~hits & (phrases.counts[1:] == 1) & (words > HALF_LONG)
        kept = ~is_sampled | (np.random.default_rng(0).random(len(hits)) < KEPT_SHARE)
        dense = np.hstack([features[1:] * (1 - longness), features[1:] * longness])[kept]
        both = sparse.hstack([sparse.csr_array(dense), edge_shares(batch, blank)[kept]], "csr")
        folds = batch.kept["fold"].to_numpy()[rows]
        return Examples(
            both, hits[kept], np.where(is_sampled, 1 / KEPT_SHARE, 1)[kept], folds[kept]
        )

    return joined(corpus.map(read, ["keyphrases"]))


def joined(parts: list[Examples]) -> Examples:
    features, *others = zip(*parts, strict=True)
    return Examples(sparse.vstack(features, "csr"), *map(np.concatenate, others))


def regression(corpora: dict[str, Examples], name: str, held_out: int) -> np.ndarray:
    """Logistic regression, in which a corpus counts by its share and not by its size."""
    features, hits, weights, folds = joined(
        [
            own._replace(weights=own.weights * SHARES[name][n] / own.hits.sum())
            for n, own in corpora.items()
        ]
    )
    features, weights = (
        features if name == "english" else features[:, : 2 * WIDTH],
        weights * (folds != held_out),
    )
    penalties = np.where(np.arange(features.shape[1]) < 2 * WIDTH, PENALTY, EDGE_PENALTY)
    scales = 1 / np.sqrt(features.power(2).T @ (weights * np.where(hits, 1, 0.02)) + penalties)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        values = scaled * scales
        odds = features @ values
        total = weights @ (np.logaddexp(0, odds) - hits * odds) + penalties @ values**2
        return total, (
            (weights * (expit(odds) - hits)) @ features + 2 * penalties * values
        ) * scales

    return (
        minimize(loss, 0 * scales, jac=True, method="L-BFGS-B", options={"maxiter": 120}).x * scales
    )


def task(folder: Path) -> Task:
    corpora = {
        name: Corpus.of(documents(folder, name), measures="keyphrase_f1")
        for name in SHARES["other"]
    }
    spellings = usual_spellings([corpora["inspec"].table, corpora["semeval2010"].table])
    zeros = np.zeros(2 * WIDTH + 4 * len(spellings))
    blank = model.weights_of(record_of(spellings, zeros, zeros))
    examples = {name: examples_of(corpus, blank) for name, corpus in corpora.items()}

    def fit(held_out: int) -> dict:
        return record_of(spellings, *(regression(examples, name, held_out) for name in model.SETS))

    return fit, corpora


if __name__ == "__main__":
    refit(model.PHRASE, task)
