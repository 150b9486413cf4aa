"""Ridge regression within documents, where every document counts the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentrank.fitting.examples import FOLDS, Examples
from sentrank.kernels.compiler import Floats
from sentrank.kernels.scoring.features import WIDTH

_TIE = 0.03  # Draws a feature's weights for short and for long documents together.
_LEAST_VARIANCE = 0.01  # So that a feature that the data lack keeps its prior weight.


class Moments(NamedTuple):
    """The normal equations of some documents, as means over them."""

    inputs: Floats
    targets: Floats
    documents: int


def training_moments(batches: Sequence[Examples]) -> list[Moments]:
    """The moments without each fold in turn, and then those of all the documents."""
    inputs, targets = np.zeros((FOLDS, 2 * WIDTH, 2 * WIDTH)), np.zeros((FOLDS, 2 * WIDTH))
    counts = np.zeros(FOLDS, np.int64)
    for examples in batches:
        for fold, table, longness, wanted in examples.documents():
            table, mix = table - table.mean(axis=0), np.array([1 - longness, longness])
            wanted = (wanted - wanted.mean()) / wanted.std()
            inputs[fold] += np.kron(table.T @ table / len(table), np.outer(mix, mix))
            targets[fold] += np.kron(table.T @ wanted / len(table), mix)
            counts[fold] += 1
    moments = []
    for left_out in range(FOLDS + 1):
        used = np.arange(FOLDS) != left_out
        count = int(counts[used].sum())
        moments.append(Moments(inputs[used].sum(0) / count, targets[used].sum(0) / count, count))
    return moments


def solve(moments: Moments, prior: Floats, penalty: float) -> Floats:
    """The weights that fit best, where each is drawn to its `prior` by its feature's variance."""
    variances = moments.inputs.reshape(WIDTH, 2, WIDTH, 2).sum(axis=(1, 3)).diagonal()
    pair = penalty / 2 * np.eye(2) + _TIE * np.array([[1, -1], [-1, 1]])
    ridge = np.kron(np.diag(variances + _LEAST_VARIANCE), pair)
    unexplained = moments.targets - moments.inputs @ prior.ravel()
    return prior + np.linalg.solve(moments.inputs + ridge, unexplained).reshape(WIDTH, 2)
