"""Fit the parameters by which `blend` covers a group, and write them.

    python scripts/fit_coverage.py CORPORA

CORPORA has a folder with a documents.jsonl for each name in `WORDS`.
"""

import json
import sys
import warnings
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from scipy.stats.qmc import Sobol

import sentrank
from sentrank.engine.models import mixture as blend_mixture
from sentrank.engine.models.group import BUILT_IN, Parameters

WORDS = {"opinosis": 20, "multinews": 250, "fewsum": 55}
SHORT_NEWS, SHORT_WORDS = "short multinews", 50  # The openings of its references are the aim.
FOLDS = 5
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


def parameters_at(point: np.ndarray) -> Parameters:
    """A point of the unit cube stands for a value in each range."""
    low, high = np.log(list(RANGES.values())).T
    values = np.exp(low + point * (high - low)).round(2).tolist()
    return Parameters(**dict(zip(RANGES, values, strict=True)))


def smooth_best(points: np.ndarray, merits: np.ndarray) -> Parameters:
    """The mean of the best trials. On corpora this small, the very best would be mostly luck."""
    return parameters_at(points[np.argsort(merits)[-BEST_TRIALS:]].mean(axis=0))


def with_short_references(table: pa.Table) -> pa.Table:
    short = [
        [" ".join(text.split()[:SHORT_WORDS]) for text in own or ()]
        for own in table["references"].to_pylist()
    ]
    return table.drop_columns("references").append_column("references", pa.array(short))


def main(corpora: Path) -> None:
    warnings.simplefilter("ignore")
    tables = {name: sentrank.read(corpora / name / "documents.jsonl") for name in WORDS}
    tables[SHORT_NEWS] = with_short_references(tables["multinews"])
    budgets = WORDS | {SHORT_NEWS: SHORT_WORDS}

    @cache
    def rouge(parameters: Parameters, name: str) -> np.ndarray:
        """Stemmed ROUGE-1 and ROUGE-2, in a row for each group."""
        options = {"group_by": "group", "words": budgets[name], "rouge_stem": True}
        with patch.object(blend_mixture, "built_in_parameters", lambda: parameters):
            table = sentrank.evaluate(
                tables[name], "blend", measures="rouge1,rouge2", per_document=True, **options
            )
        return table["value"].to_numpy().reshape(-1, 2)

    points = Sobol(len(RANGES), seed=0).random(TRIALS)

    def fitted(held_out: int | None) -> Parameters:
        def merit(parameters: Parameters) -> float:
            rows = (rouge(parameters, name) for name in tables)
            return np.mean([own[np.arange(len(own)) % FOLDS != held_out].mean() for own in rows])

        return smooth_best(points, np.array([merit(parameters_at(point)) for point in points]))

    models, found = [fitted(fold) for fold in range(FOLDS)], {}
    for name in tables:
        rows = np.vstack([rouge(model, name)[fold::FOLDS] for fold, model in enumerate(models)])
        found[name] = round(float(rows[:, 0].mean()), 3)
    record = {"cross_validation": found, "parameters": fitted(None)._asdict()}
    BUILT_IN.write_text(text := json.dumps(record, indent=2) + "\n")
    print(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
