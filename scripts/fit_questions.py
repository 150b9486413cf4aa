"""Fit the model by which `blend` answers a query, and write its weights.

    python scripts/fit_questions.py CORPORA

CORPORA has a folder with a documents.jsonl for each name in `NAMES`.
"""

import json
import sys
import warnings
import zlib
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from scipy.optimize import minimize

import sentrank
from sentrank.buffers import decoded, gather, owners
from sentrank.engine.batch import Batch
from sentrank.engine.models import question as question_model
from sentrank.run.job import open_run
from sentrank.settings import Settings

NAMES = ("nq_open", "xquad_en", "xquad_de", "xquad_zh")  # Each weighs the same.
FOLDS, CHARS, PENALTY = 5, 500, 1e-4
Question = tuple[dict[str, np.ndarray], np.ndarray, float]  # Features, hits and weight.


def folds_of(table: pa.Table) -> np.ndarray:
    """Questions about one article share a fold, in all languages."""
    articles = {}
    for group, title in zip(table["group"].to_pylist(), table["title"].to_pylist(), strict=True):
        articles.setdefault(group, title)
    titles = (articles[group] for group in table["group"].to_pylist())
    return np.array([zlib.crc32(title.encode()) % FOLDS for title in titles])


def questions_of(table: pa.Table, weight: float) -> list[Question]:
    """Each comes with titles and without, as users may have none."""

    def read(batch: Batch) -> list[Question]:
        offsets, starts, ends, _ = batch.sentences
        answers, texts = batch.column("answers").to_pylist(), gather(batch.text.data, starts, ends)
        pairs = zip(decoded(texts), owners(offsets), strict=True)
        hits = np.array([any(a.lower() in t.lower() for a in answers[row]) for t, row in pairs])
        features = question_model.question_features(batch)
        rows = map(slice, offsets, offsets[1:])
        return [({n: v[r] for n, v in features.items()}, hits[r], weight) for r in rows]

    found = []
    for title in ("title", None):
        settings = Settings(group_by="group", title_column=title)
        with open_run(table, settings, columns=["query", "answers"]) as run:
            found += [question for some in run.map(read) for question in some if question[1].any()]
    return found


def fit(questions: list[Question]) -> dict[str, float]:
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


def recalls(table: pa.Table, weights: dict[str, float], title: str | None) -> list[float]:
    with patch.object(question_model, "built_in_weights", lambda: weights):
        options = {"group_by": "group", "title_column": title, "chars": CHARS, "per_document": True}
        return sentrank.evaluate(table, "blend", **options)["value"].to_pylist()


def main(corpora: Path) -> None:
    warnings.simplefilter("ignore")
    parts = {}
    for name in NAMES:
        table = sentrank.read(corpora / name / "documents.jsonl")
        folds = folds_of(table)
        for fold in np.unique(folds):
            some = table.filter(folds == fold)
            parts[name, fold] = (
                some,
                questions_of(some, 1 / len(set(table["group"].to_pylist()))),
            )
    found: dict[str, list[float]] = {}
    for held_out in range(FOLDS):
        weights = fit(
            [q for (_, fold), (_, some) in parts.items() if fold != held_out for q in some]
        )
        for (name, fold), (table, _) in parts.items():
            for label, title in ((name, "title"), (f"{name} without titles", None)):
                if fold == held_out:
                    found.setdefault(label, []).extend(recalls(table, weights, title))
    record = {
        "cross_validation": {name: round(float(np.mean(found[name])), 3) for name in sorted(found)},
        "weights": fit([question for _, some in parts.values() for question in some]),
    }
    question_model.BUILT_IN.write_text(text := json.dumps(record, indent=2) + "\n")
    print(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
