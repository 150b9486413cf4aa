"""Fit the model of `induce`: a ridge regression on the ranks that GUM's true trees give."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from refitting import Task, documents, refit
from scipy.stats import rankdata

import sentrank
from sentrank.engine.batch import Batch
from sentrank.engine.models import induction
from sentrank.engine.models.envelope import Content
from sentrank.fitting.corpora import Corpus
from sentrank.kernels.discourse.induction import CUES

OPENERS = {
    "pronoun": "he she it they his her its their",
    "demonstrative": "this that these those such",
    "contrast": "but however yet instead nevertheless still",
    "addition": "and also or moreover furthermore additionally another",
    "sequence": "then first second third finally next later now after when",
    "result": "so thus therefore hence",
    "reason": "for because",
    "speaker": "i we my our",
    "hearer": "you if",
    "interjection": "yeah yes oh okay mhm no well right um uh",
    "preposition": "in on at by during",
    "article": "the a an",
}
NAMES = [*CUES, *(f"opens with {name}" for name in OPENERS)]
METHODS = ["marcu", "pagerank:secondary=false", "indegree:secondary=false"]
RIDGE = 3e-3


def by_document(table: pa.Table, values: NDArray) -> list[NDArray]:
    return np.split(values, np.flatnonzero(table["sentence_index"].to_numpy() == 0)[1:])


def standard_ranks(table: pa.Table) -> list[NDArray]:
    """For each document, a column a method. The mean of a product of two is Spearman's rho."""
    scores = np.column_stack([table[method] for method in METHODS])
    ranks = (rankdata(own, axis=0) for own in by_document(table, scores))
    return [(own - own.mean(axis=0)) / (own.std(axis=0) + 1e-12) for own in ranks]


def with_neighbours(cues: NDArray) -> NDArray:
    """Each sentence's cues between its neighbours', centred on the document."""
    padded = np.pad(cues, ((1, 1), (0, 0)))
    inputs = np.hstack([padded[:-2], cues, padded[2:]])
    return inputs - inputs.mean(axis=0)


def regression(inputs: list[NDArray], ranks: list[NDArray]) -> NDArray:
    """Ridge regression, each document counting the same: a row a cue, as the model holds them."""
    gram = np.mean([own.T @ own / len(own) for own in inputs], axis=0)
    moments = np.mean([x.T @ y / len(x) for x, y in zip(inputs, ranks, strict=True)], axis=0)
    weights = np.linalg.solve(
        gram + RIDGE * np.eye(len(gram)), moments[:, : len(induction.TARGETS)]
    )
    by_cue = weights.reshape(len(induction.NEIGHBOURS), len(NAMES), -1).transpose(1, 2, 0)
    return by_cue.reshape(len(NAMES), -1).round(3)


def cues_of(batch: Batch) -> NDArray:
    return induction.apply_model(batch, induction.build_model(OPENERS, np.eye(len(NAMES))))


def task(folder: Path) -> Task:
    table = documents(folder, "gum").select(["id", "text", "sentences", "language"])
    truth = sentrank.rank(table, METHODS, structures=folder / "gum" / "rs4")
    corpus = Corpus.of(table, induce=True, measures="spearman")
    inputs = list(map(with_neighbours, by_document(truth, np.vstack(corpus.map(cues_of)))))
    ranks, folds = standard_ranks(truth), corpus.table["fold"].to_numpy()

    def fit(held_out: int) -> Content:
        rows = np.flatnonzero(folds != held_out)
        weights = regression([inputs[row] for row in rows], [ranks[row] for row in rows])
        columns = [f"{one}: {side}" for one in induction.TARGETS for side in induction.NEIGHBOURS]
        by_name = dict(zip(NAMES, weights.tolist(), strict=True))
        return {"openers": OPENERS, "columns": columns, "weights": by_name}

    def rated_by_truth(method: str) -> Corpus:
        ratings = pa.array(by_document(truth, truth[method].to_numpy()))
        return replace(corpus, table=corpus.table.append_column("ratings", ratings), method=method)

    return fit, {f"gum, {method.partition(':')[0]}": rated_by_truth(method) for method in METHODS}


if __name__ == "__main__":
    refit(induction.INDUCTION, task)
