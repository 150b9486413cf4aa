"""Fit the built-in weights of `blend`, and measure them on held-out documents.

    python scripts/fit_blend.py CORPORA

CORPORA holds a folder for each of the `SHARES`, with a documents.jsonl, and the trees in pcc/rs3/
and gum/rs4/. The script prints figures from cross-validation by document beside those of the first
model, then writes the weights fitted to all documents into the package.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sentrank.engine.models.document import (
    BUILT_IN,
    VERSION,
    Weights,
    built_in_weights,
    weights_json,
)
from sentrank.fitting.examples import FOLDS, Examples, Word, read_examples
from sentrank.fitting.ridge import Penalties, Regression, document_counts
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.features import INTEREST, LEAD, WIDTH
from sentrank.settings import Budget, Settings

# What each corpus counts in the fit. Abstracts and dialogues are the least like other text.
SHARES = {
    "gum": 1,
    "cnndm": 2,
    "scitldr": 0.7,
    "orangesum": 2,
    "dialogsum": 0.3,
    "aclsum": 1,
    "pcc": 2,
}
LANGUAGES = {"orangesum": "fr", "pcc": "de"}
TREES = {"pcc": "rs3", "gum": "rs4"}
PENALTIES = Penalties(features=0.07, words=2.5e-4)
LEAD_STEPS = np.linspace(0, 0.5, 11)
READERS_WEIGHT = 4.0  # No corpus has highlights. What a reader asks for outweighs everything else.

# A word needs so many documents. In English, it needs a few in each of two corpora too, or it
# would stand for a topic. The German corpus is too small for any.
FEWEST_HOLDERS = {"en": 10, "fr": 30}
FEWEST_IN_A_CORPUS = 3

Corpora = dict[tuple[str, bool], list[Examples]]  # By name, and by whether it has its trees.


def read_corpora(folder: Path) -> Corpora:
    """A corpus with trees is there twice, so that the model is good with and without them."""
    corpora = {}
    for name in SHARES:
        for trees in dict.fromkeys([None, TREES.get(name)]):
            options = {
                "language": LANGUAGES.get(name, "en"),
                "structures": trees and folder / name / trees,
            }
            documents = folder / name / "documents.jsonl"
            corpora[name, bool(trees)] = read_examples(
                documents, Settings.of(options), Budget(sentences=2)
            )
    return corpora


def cue_words(corpora: Corpora) -> list[Word]:
    counts = [document_counts(corpora[name, False]) for name in SHARES]
    return sorted(
        word
        for word, count in sum(counts, Counter[Word]()).items()
        if count >= FEWEST_HOLDERS.get(word[0], np.inf)
        and (word[0] != "en" or sum(own[word] >= FEWEST_IN_A_CORPUS for own in counts) >= 2)
    )


def fitted_by_fold(corpora: Corpora) -> list[Weights]:
    shared = [
        (batches, SHARES[name] / (1 + (name in TREES))) for (name, _), batches in corpora.items()
    ]
    regression, prior = Regression(shared, cue_words(corpora)), Weights(np.zeros((WIDTH, 2)))
    prior.features[INTEREST] = READERS_WEIGHT
    return [
        with_best_lead(corpora, regression.solve(prior, PENALTIES, fold), fold)
        for fold in range(FOLDS + 1)
    ]


def with_best_lead(corpora: Corpora, weights: Weights, without_fold: int) -> Weights:
    """The regression fits whole rankings, but a summary takes only the top, where the lead counts
    for more. So its weight in long documents is the one that gives the best default summaries.
    """

    def merit(tried: Weights) -> float:
        total = 0.0
        for (_, has_trees), batches in corpora.items():
            if not (has_trees or batches[0].rated.any()):
                folds = np.concatenate([each.folds[each.labelled] for each in batches])
                values = measured(batches, [tried] * FOLDS, sentences=3)
                total += values[folds != without_fold].mean()
        return total

    more = np.zeros((WIDTH, 2))
    more[LEAD, 1] = 1
    tries = [Weights(weights.features + step * more, weights.words) for step in LEAD_STEPS]
    # A parabola through the merits evens out their noise.
    curve = np.polynomial.Polynomial.fit(LEAD_STEPS, list(map(merit, tries)), 2)
    return tries[np.argmax(curve(LEAD_STEPS))]


def measured(batches: list[Examples], weights: Sequence[Weights], sentences: int) -> Floats:
    for examples in batches:
        examples.budget = Budget(sentences=sentences)
    return np.concatenate([examples.measure(weights) for examples in batches])


def cross_validated(corpora: Corpora, held_out: Sequence[Weights]) -> dict[str, float]:
    figures = {}
    for (name, has_trees), batches in corpora.items():
        is_rated = batches[0].rated.any()
        for size in (2,) if is_rated or has_trees else (1, 2, 3):
            first, own = (
                measured(batches, each, size) for each in ([built_in_weights(1)] * FOLDS, held_out)
            )
            measure = "spearman" if is_rated else f"rouge1 of {size}"
            label, gains = f"{name}{' with trees' * has_trees}, {measure}", own - first
            figures[label] = round(float(own.mean()), 3)
            gain = f"{gains.mean():+.4f} ± {gains.std() / len(gains) ** 0.5:.4f}"
            print(f"{label:30} {own.mean():.3f}, first model {first.mean():.3f}, {gain}")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the built-in weights of blend.")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=BUILT_IN[VERSION])
    arguments = parser.parse_args()
    corpora = read_corpora(arguments.corpora)
    *held_out, weights = fitted_by_fold(corpora)
    record = {"folds": FOLDS, "cross_validation": cross_validated(corpora, held_out)}
    arguments.output.write_text(weights_json(weights, record), encoding="utf-8")


if __name__ == "__main__":
    main()
