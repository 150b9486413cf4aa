"""Ridge regression within documents, of the features and of sparse cues together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from sentrank.buffers import offsets_of, owners
from sentrank.fitting.examples import Examples, sums_by_group
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.scoring.features import WIDTH

_TIE = 0.003  # Draws a feature's weights for short and for long documents together.
_LEAST_VARIANCE = 0.01  # So that a feature that the data lack keeps its prior weight.


class Penalties(NamedTuple):
    """How hard weights are drawn to 0, where all the documents together count as 1."""

    features: float  # Times a feature's variance.
    cues: float


class Observed(NamedTuple):
    """A batch of examples as the regression sees it."""

    examples: Examples
    targets: Floats  # For each sentence, and NaN where it has none.
    cues: sparse.csr_array  # A row a sentence. All batches have the same columns.
    portion: float  # How much each of its documents counts.


class Regression:
    """The sentences that have a target. Only differences within a document count."""

    def __init__(self, batches: Sequence[Observed]) -> None:
        tables, cues, targets, lengths, folds, portions = zip(*map(_rows, batches), strict=True)
        self._lengths: Ints = np.concatenate(lengths)
        self._sums = sums_by_group(offsets_of(self._lengths))
        self._folds, self._portions = np.concatenate(folds), np.concatenate(portions)
        self._table = self._centred(np.concatenate(tables))
        self._targets = self._centred(np.concatenate(targets))
        self._cues = sparse.vstack(cues, "csr")

    def documents(self, held_out: int) -> int:
        return int((self._folds != held_out).sum())

    def solve(self, penalties: Penalties, held_out: int) -> tuple[Floats, Floats]:
        """The weights of the features, with a row for each, and those of the cues."""
        portions = self._portions * (self._folds != held_out)
        counted = (portions / portions.sum() / self._lengths).repeat(self._lengths)
        table, cues, targets = self._table, self._cues, counted * self._targets
        weighted = table * counted[:, None]
        products, across = table.T @ weighted, cues.T @ weighted
        inverse = np.linalg.inv(products + _ridge(products, penalties.features))
        pull = table.T @ targets

        def product(values: Floats) -> Floats:
            """The cues' normal equations, once the features are solved for."""
            own = cues.T @ (counted * self._centred(cues @ values)) + penalties.cues * values
            return np.asarray(own - across @ (inverse @ (values @ across)))

        scales, found = cues.power(2).T @ counted + penalties.cues, np.zeros(0)
        if len(scales):
            wanted = cues.T @ targets - across @ (inverse @ pull)
            operator = LinearOperator((len(scales),) * 2, product, dtype=np.float64)
            found = cg(operator, wanted, rtol=1e-7, M=sparse.diags_array(1 / scales))[0]
        return (inverse @ (pull - found @ across)).reshape(WIDTH, 2), found

    def _centred(self, values: Floats) -> Floats:
        means = ((self._sums @ values).T / self._lengths).T
        return np.asarray(values - means.repeat(self._lengths, axis=0))


def _rows(observed: Observed) -> tuple[Floats, sparse.csr_array, Floats, Ints, Ints, Floats]:
    """Features, cues and targets by sentence, then sentences, folds and portions by document."""
    examples, targets, cues, portion = observed
    (offsets, table, longness), labelled = examples.features, examples.labelled
    rows = np.flatnonzero(labelled[owners(offsets)] & ~np.isnan(targets))
    documents = owners(offsets)[rows]
    mix = np.column_stack([1 - longness, longness])[documents]
    return (
        (table[rows, :, None] * mix[:, None, :]).reshape(len(rows), -1),
        cues[rows],
        targets[rows],
        np.bincount(documents, minlength=len(labelled))[labelled],
        examples.folds[labelled],
        np.full(labelled.sum(), portion),
    )


def _ridge(products: Floats, penalty: float) -> Floats:
    variances = products.reshape(WIDTH, 2, WIDTH, 2).sum(axis=(1, 3)).diagonal()
    pair = penalty / 2 * np.eye(2) + _TIE * np.array([[1, -1], [-1, 1]])
    return np.kron(np.diag(variances + _LEAST_VARIANCE), pair)
