"""Fit the model by which `blend` answers a query: a softmax over a question's sentences."""

import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
from refitting import Task, documents, refit
from scipy.optimize import minimize

from sentrank.buffers import decoded, gather, owners
from sentrank.engine.batch import Batch
from sentrank.engine.models import question as question_model
from sentrank.fitting.corpora import Corpus
from sentrank.fitting.cross_validation import FOLDS

NAMES = ("nq_open", "xquad_en", "xquad_de", "xquad_zh")  # Each weighs the same.
CHARS, PENALTY = 500, 1e-4
Question = tuple[dict[str, np.ndarray], np.ndarray, float]  # Features, hits and weight.


def folds_of(table: pa.Table) -> np.ndarray:
    """Questions about one article share a fold, in all languages."""
    articles = {}
    for group, title in zip(table["group"].to_pylist(), table["title"].to_pylist(), strict=True):
        articles.setdefault(group, title)
    titles = (articles[group] for group in table["group"].to_pylist())
    return np.array([zlib.crc32(title.encode()) % FOLDS for title in titles])


def questions_of(corpus: Corpus, weight: float) -> list[Question]:
    def read(batch: Batch) -> list[Question]:
        offsets, starts, ends, _ = batch.sentences
        answers, texts = batch.column("answers").to_pylist(), gather(batch.text.data, starts, ends)
        pairs = zip(decoded(texts), owners(offsets), strict=True)
        hits = np.array([any(a.lower() in t.lower() for a in answers[row]) for t, row in pairs])
        features = question_model.question_features(batch)
        rows = map(slice, offsets, offsets[1:])
        return [({n: v[r] for n, v in features.items()}, hits[r], weight) for r in rows]

    return [
        each for some in corpus.map(read, ["query", "answers"]) for each in some if each[1].any()
    ]


def softmax_weights(questions: list[Question]) -> dict[str, float]:
    """Maximise the softmax probability of the sentences that hold an answer."""
    names = list(questions[0][0])
    table = np.array([np.concatenate([q[0][name] for q in questions]) for name in names]).T
    hits, shares = np.concatenate([q[1] for q in questions]), np.array([q[2] for q in questions])
    rows, shares = (
        np.repeat(range(len(questions)), [len(q[1]) for q in questions]),
        shares / shares.sum(),
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(table @ weights)
        total, right = np.bincount(rows, odds), np.bincount(rows, odds * hits)
        slopes = shares[rows] * odds * (1 / total[rows] - hits / right[rows])
        value = shares @ np.log(total / right) + PENALTY * weights @ weights
        return value, slopes @ table + 2 * PENALTY * weights

    best = minimize(loss, np.zeros(len(names)), jac=True, method="BFGS").x
    return dict(zip(names, best.round(3).tolist(), strict=True))


def task(folder: Path) -> Task:
    """Each corpus is there with titles and without, as users may have none."""
    corpora, by_fold = {}, [[] for _ in range(FOLDS)]
    for name in NAMES:
        table = documents(folder, name)
        corpus = Corpus.of(
            table, folds_of(table), group_by="group", chars=CHARS, measures="answer_recall"
        )
        both = {name: corpus.using(title_column="title"), f"{name} without titles": corpus}
        corpora |= both
        weight = 1 / len(table["group"].unique())
        for fold, questions in enumerate(by_fold):
            questions += (
                q for each in both.values() for q in questions_of(each.fold(fold), weight)
            )

    def fit(held_out: int) -> dict:
        seen = [q for fold, questions in enumerate(by_fold) if fold != held_out for q in questions]
        return {"weights": softmax_weights(seen)}

    return fit, corpora


if __name__ == "__main__":
    refit(question_model.QUESTION, task)
