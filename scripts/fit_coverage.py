"""Fit the parameters by which `blend` covers a group, and write them.

    python scripts/fit_coverage.py CORPORA

CORPORA has a folder with a documents.jsonl for each name in `WORDS`.
"""

import json
import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

import sentrank
from sentrank.engine.signals import blend_mixture
from sentrank.engine.signals.coverage_model import BUILT_IN, Parameters

WORDS = {"opinosis": 20, "multinews": 250, "fewsum": 55}
FOLDS = 5
# The search starts from the middle of each.
CHOICES = {
    "lead": (0, 0.5, 1, 2, 4),
    "reach": (1, 3, 10),
    "ceiling": (1, 2, 4, 8, 16),
    "terms": (5, 10, 20, 40, 80),
    "pairs": (0, 0.25, 0.5, 1, 2),
    "length": (0.4, 0.6, 0.8, 0.9, 1.0),
    "opening": (0, 0.1, 0.2, 0.4, 0.8),
}


def search(merit: Callable[[Parameters], float]) -> Parameters:
    """Change one parameter at a time, for as long as that helps."""
    best, before = Parameters(**{name: own[len(own) // 2] for name, own in CHOICES.items()}), None
    while best != before:
        before = best
        for name, own in CHOICES.items():
            best = max([best, *(best._replace(**{name: value}) for value in own)], key=merit)
    return best


def main(corpora: Path) -> None:
    warnings.simplefilter("ignore")
    tables = {name: sentrank.read(corpora / name / "documents.jsonl") for name in WORDS}

    @cache
    def rouge(parameters: Parameters, name: str) -> np.ndarray:
        """Stemmed ROUGE-1 and ROUGE-2, in a row for each group."""
        options = {"group_by": "group", "words": WORDS[name], "rouge_stem": True}
        with patch.object(blend_mixture, "built_in_parameters", lambda: parameters):
            table = sentrank.evaluate(
                tables[name], "blend", measures="rouge1,rouge2", per_document=True, **options
            )
        return table["value"].to_numpy().reshape(-1, 2)

    def fitted(held_out: int | None) -> Parameters:
        def merit(parameters: Parameters) -> float:
            rows = (rouge(parameters, name) for name in WORDS)
            return sum(own[np.arange(len(own)) % FOLDS != held_out].mean() for own in rows)

        return search(merit)

    models, found = [fitted(fold) for fold in range(FOLDS)], {}
    for name in WORDS:
        rows = np.vstack([rouge(model, name)[fold::FOLDS] for fold, model in enumerate(models)])
        found[name] = round(float(rows[:, 0].mean()), 3)
    record = {"cross_validation": found, "parameters": fitted(None)._asdict()}
    BUILT_IN.write_text(text := json.dumps(record, indent=2) + "\n")
    print(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
