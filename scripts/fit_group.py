"""Fit the model by which `blend` covers a group: a search for the best ROUGE-1 plus ROUGE-2."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from refitting import Task, documents, refit
from scipy.stats.qmc import Sobol

from sentrank.engine.models.envelope import Content
from sentrank.engine.models.group import GROUP
from sentrank.fitting.corpora import Corpus
from sentrank.fitting.cross_validation import FOLDS

WORDS = {"opinosis": 20, "multinews": 250, "fewsum": 55}
SHORT_NEWS, SHORT_WORDS = "short multinews", 50  # The openings of its references are the aim.
TRIALS, BEST_TRIALS = 256, 24
RANGES = {  # Each is searched on a scale of logarithms.
    "lead": (0.3, 5),
    "reach": (2, 20),
    "ceiling": (3, 40),
    "unshared": (0.3, 1),
    "terms": (8, 50),
    "sharpness": (1, 1.6),
    "stop_words": (0.15, 0.8),
    "length": (0.7, 1),
    "opening": (0.03, 0.6),
}


def content_at(point: np.ndarray) -> Content:
    """A point of the unit cube stands for a value in each range."""
    low, high = np.log(list(RANGES.values())).T
    values = np.exp(low + point * (high - low)).round(2).tolist()
    return {"parameters": dict(zip(RANGES, values, strict=True))}


def with_short_references(table: pa.Table) -> pa.Table:
    short = [
        [" ".join(text.split()[:SHORT_WORDS]) for text in own or ()]
        for own in table["references"].to_pylist()
    ]
    return table.drop_columns("references").append_column("references", pa.array(short))


def task(folder: Path) -> Task:
    tables = {name: documents(folder, name) for name in WORDS}
    tables[SHORT_NEWS] = with_short_references(tables["multinews"])
    corpora = {
        name: Corpus.of(tables[name], group_by="group", words=words, rouge_stem=True)
        for name, words in (WORDS | {SHORT_NEWS: SHORT_WORDS}).items()
    }
    points = Sobol(len(RANGES), seed=0).random(TRIALS)
    merits = [  # For each corpus, a row a trial and a column a group.
        np.array([both.measure(GROUP, content_at(at)).reshape(-1, 2).mean(1) for at in points])
        for both in (corpus.using(measures="rouge1,rouge2") for corpus in corpora.values())
    ]

    def fit(held_out: int) -> Content:
        """The mean of the best trials. On corpora this small, the very best is mostly luck."""
        total = sum(own[:, np.arange(own.shape[1]) % FOLDS != held_out].mean(1) for own in merits)
        return content_at(points[np.argsort(total)[-BEST_TRIALS:]].mean(axis=0))

    return fit, {name: corpus.using(measures="rouge1") for name, corpus in corpora.items()}


if __name__ == "__main__":
    refit(GROUP, task)
