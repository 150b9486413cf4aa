"""Fit the built-in weights of `blend`, and measure them on held-out documents.

    python scripts/fit_blend.py CORPORA

CORPORA holds pcc/, aclsum/ and gum/, each with a documents.jsonl, and the trees in pcc/rs3/ and
gum/rs4/. The script prints figures from cross-validation by document, then writes the weights
fitted to all documents into the package.
"""

import argparse
from pathlib import Path

import numpy as np

from sentrank.engine.signals.blend_weights import BUILT_IN, weights_json
from sentrank.fitting.examples import FOLDS, read_examples
from sentrank.fitting.ridge import Moments, solve, training_moments
from sentrank.kernels.compiler import Floats
from sentrank.kernels.scoring.features import FEATURES, TREE
from sentrank.settings import Budget, Settings

TREES = {"pcc": "rs3", "aclsum": None, "gum": "rs4"}
PENALTY = 0.2

# Added after the fit, for short and for long documents, where the corpora cannot teach us.
ADJUSTMENTS = {
    "lead": (0.1, 0.6),  # They hold little news, which puts what matters first.
    "first_paragraph": (0.0, -0.2),  # In a third of the data it is an abstract, which is rare.
    "heading": (-1.0, -1.0),  # A title shares words with a reference, but is no sentence for one.
    "fragment": (-0.4, -0.4),
    "excess": (-0.4, -0.4),  # Sentences are fitted one by one, but share a summary's length.
    "interest": (4.0, 4.0),  # What a reader asks for outweighs everything else.
}


def fitted(corpora: tuple[Moments, ...]) -> Floats:
    """Weights for which each corpus counts the same, whatever its size."""
    inputs, targets, documents = zip(*corpora, strict=True)
    pooled = Moments(np.mean(inputs, axis=0), np.mean(targets, axis=0), sum(documents))
    adjustments = np.array([ADJUSTMENTS.get(feature, (0, 0)) for feature in FEATURES])
    return solve(pooled, np.zeros_like(adjustments), PENALTY) + adjustments


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the built-in weights of blend.")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=BUILT_IN)
    arguments = parser.parse_args()
    corpora = {}
    for name, trees in TREES.items():
        folder = arguments.corpora / name
        settings = Settings.of({"structures": trees and folder / trees})
        corpora[name] = read_examples(folder / "documents.jsonl", settings, Budget(sentences=2))
    *held_out, weights = map(fitted, zip(*map(training_moments, corpora.values()), strict=True))

    treeless = [each * (np.arange(len(FEATURES)) != TREE)[:, None] for each in held_out]
    figures = {}
    for name, batches in corpora.items():
        for suffix, models in (("", treeless), (" with trees", held_out))[: 1 + bool(TREES[name])]:
            values = np.concatenate([examples.measure(models) for examples in batches])
            label = f"{name}{suffix}, {'spearman' if batches[0].rated.any() else 'rouge1'}"
            figures[label] = round(float(values.mean()), 3)
            print(f"{label:26} {values.mean():.3f} ± {values.std() / len(values) ** 0.5:.3f}")
    record = {"folds": FOLDS, "cross_validation": figures}
    arguments.output.write_text(weights_json(weights, record))


if __name__ == "__main__":
    main()
