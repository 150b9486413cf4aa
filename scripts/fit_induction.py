"""Fit the parameters of `--induce` to GUM's trees, and measure them on held-out documents.

    python scripts/fit_induction.py DOCUMENTS.jsonl TREES_FOLDER

The documents need `id`, `text` and `sentences`. The script prints figures from cross-validation
by document, then writes the parameters fitted to all documents into the package.
"""

import argparse
import json
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.stats import rankdata

import sentrank
from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.discourse import induction
from sentrank.kernels.discourse.induction import CUES
from sentrank.settings import Settings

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
FOLDS = 5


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


def fit(inputs: list[NDArray], ranks: list[NDArray]) -> NDArray:
    """Ridge regression, each document counting the same: a row a cue, as the model holds them."""
    gram = np.mean([own.T @ own / len(own) for own in inputs], axis=0)
    moments = np.mean([x.T @ y / len(x) for x, y in zip(inputs, ranks, strict=True)], axis=0)
    weights = np.linalg.solve(
        gram + RIDGE * np.eye(len(gram)), moments[:, : len(induction.TARGETS)]
    )
    by_cue = weights.reshape(len(induction.NEIGHBOURS), len(NAMES), -1).transpose(1, 2, 0)
    return by_cue.reshape(len(NAMES), -1).round(3)


def held_out_correlations(
    documents: pa.Table, inputs: list[NDArray], ranks: list[NDArray]
) -> NDArray:
    """A row a document, from `sentrank.rank` with parameters fitted to the other folds."""
    correlations = np.empty((len(documents), len(METHODS)))
    folds = np.arange(len(documents)) % FOLDS
    for fold in range(FOLDS):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        weights = fit([inputs[row] for row in train], [ranks[row] for row in train])
        model = induction.build_model(OPENERS, weights)
        with patch.object(induction, "shipped_model", return_value=model):
            induced = standard_ranks(sentrank.rank(documents.take(test), METHODS, induce=True))
        for row, own in zip(test, induced, strict=True):
            correlations[row] = (own * ranks[row]).mean(axis=0)
    return correlations


def write_parameters(weights: NDArray) -> None:
    def lines(entries: dict[str, object]) -> str:
        rows = (f"    {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        return "{\n" + ",\n".join(rows) + "\n  }"

    columns = [f"{target}: {side}" for target in induction.TARGETS for side in induction.NEIGHBOURS]
    induction.PARAMETERS.write_text(
        f'{{\n  "openers": {lines(OPENERS)},\n  "columns": {json.dumps(columns)},\n'
        f'  "weights": {lines(dict(zip(NAMES, weights.tolist(), strict=True)))}\n}}\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("documents", type=Path)
    parser.add_argument("trees", type=Path)
    arguments = parser.parse_args()
    documents = sentrank.read(arguments.documents).select(["id", "text", "sentences"])
    truth = sentrank.rank(documents, METHODS, structures=arguments.trees)
    batch = Batch(documents.combine_chunks().to_batches()[0], Context.of(Settings()))
    cues = induction.apply_model(batch, induction.build_model(OPENERS, np.eye(len(NAMES))))
    inputs, ranks = list(map(with_neighbours, by_document(truth, cues))), standard_ranks(truth)

    correlations = held_out_correlations(documents, inputs, ranks)
    print(f"Mean Spearman with the true structures, {len(documents)} documents, {FOLDS} folds")
    for method, values in zip(METHODS, correlations.T, strict=True):
        print(f"{method:26} {values.mean():.3f} ± {values.std(ddof=1) / len(values) ** 0.5:.3f}")
    write_parameters(fit(inputs, ranks))


if __name__ == "__main__":
    main()
