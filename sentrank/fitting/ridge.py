"""Ridge regression within documents, of the features and of the words together."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from sentrank.buffers import offsets_of, owners
from sentrank.engine.models.document import Weights
from sentrank.fitting.examples import FOLDS, Examples, Word
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.scoring.features import WIDTH

LEAST_WORD_WEIGHT = 0.02  # A smaller one is left out of the model.
_LONGEST_WORD = 30  # Letters.
_TIE = 0.003  # Draws a feature's weights for short and for long documents together.
_LEAST_VARIANCE = 0.01  # So that a feature that the data lack keeps its prior weight.


class Penalties(NamedTuple):
    """How hard weights are drawn to their priors, where all the documents together count as 1."""

    features: float  # Times a feature's variance.
    words: float


def document_counts(batches: Sequence[Examples]) -> Counter[Word]:
    """How many labelled documents hold each word. Numbers and codes are no words."""
    counts: Counter[Word] = Counter()
    for each in batches:
        offsets = each.features.offsets
        held = (_sums_by_group(offsets) @ each.word_shares)[np.flatnonzero(each.labelled)]
        found = zip(
            each.words, np.bincount(held.indices, minlength=len(each.words)).tolist(), strict=True
        )
        counts.update({word: count for word, count in found if _is_word(word[1])})
    return counts


class Regression:
    """The sentences that have a target. Only differences within a document count."""

    def __init__(
        self, corpora: Sequence[tuple[Sequence[Examples], float]], words: Sequence[Word]
    ) -> None:
        """Each corpus comes with its share of the fit, which its documents split evenly."""
        self._words, columns = words, {word: column for column, word in enumerate(words)}
        parts = [
            _rows(each, share / sum(int(own.labelled.sum()) for own in batches), columns)
            for batches, share in corpora
            for each in batches
        ]
        tables, shares, targets, lengths, folds, portions = zip(*parts, strict=True)
        self._lengths: Ints = np.concatenate(lengths)
        self._sums = _sums_by_group(offsets_of(self._lengths))
        self._folds, self._portions = np.concatenate(folds), np.concatenate(portions)
        self._table, self._targets = self._centred(np.concatenate(tables)), np.concatenate(targets)
        self._shares = sparse.vstack(shares, "csr")

    def documents(self, without_fold: int = FOLDS) -> int:
        return int((self._folds != without_fold).sum())

    def solve(self, prior: Weights, penalties: Penalties, without_fold: int = FOLDS) -> Weights:
        """The weights that fit best. Words that are not in the regression keep their priors."""
        portions = self._portions * (self._folds != without_fold)
        counted = (portions / portions.sum() / self._lengths).repeat(self._lengths)
        table, shares = self._table, self._shares
        words = np.array(
            [prior.words.get(language, {}).get(term, 0.0) for language, term in self._words]
        )
        unexplained = counted * self._centred(
            self._targets - table @ prior.features.ravel() - shares @ words
        )
        weighted = table * counted[:, None]
        products, across = table.T @ weighted, shares.T @ weighted
        inverse = np.linalg.inv(products + _ridge(products, penalties.features))
        pull = table.T @ unexplained

        def product(values: Floats) -> Floats:
            """The words' normal equations, once the features are solved for."""
            own = shares.T @ (counted * self._centred(shares @ values)) + penalties.words * values
            return np.asarray(own - across @ (inverse @ (values @ across)))

        shape, scales = (len(words), len(words)), shares.power(2).T @ counted + penalties.words
        moves = np.zeros(0)
        if len(words):
            wanted = shares.T @ unexplained - across @ (inverse @ pull)
            operator = LinearOperator(shape, product, dtype=np.float64)
            moves = cg(operator, wanted, rtol=1e-9, M=sparse.diags_array(1 / scales))[0]
        features = prior.features + (inverse @ (pull - moves @ across)).reshape(WIDTH, 2)
        return Weights(features, _merged(prior, self._words, words + moves))

    def _centred(self, values: Floats) -> Floats:
        means = ((self._sums @ values).T / self._lengths).T
        return np.asarray(values - means.repeat(self._lengths, axis=0))


def _rows(
    examples: Examples, portion: float, columns: dict[Word, int]
) -> tuple[Floats, sparse.csr_array, Floats, Ints, Ints, Floats]:
    """Features, words and targets by sentence, then sentences, folds and portions by document."""
    (offsets, table, longness), labelled = examples.features, examples.labelled
    rows = np.flatnonzero(labelled[owners(offsets)] & ~np.isnan(examples.targets))
    documents = owners(offsets)[rows]
    mix = np.column_stack([1 - longness, longness])[documents]
    numbers = np.array([columns.get(word, -1) for word in examples.words], np.int64)
    kept = np.flatnonzero(numbers >= 0)
    renumbering = sparse.csr_array(
        (np.ones(len(kept)), (kept, numbers[kept])), (len(numbers), len(columns))
    )
    return (
        (table[rows, :, None] * mix[:, None, :]).reshape(len(rows), -1),
        examples.word_shares[rows] @ renumbering,
        examples.targets[rows],
        np.bincount(documents, minlength=len(labelled))[labelled],
        examples.folds[labelled],
        np.full(labelled.sum(), portion),
    )


def _ridge(products: Floats, penalty: float) -> Floats:
    variances = products.reshape(WIDTH, 2, WIDTH, 2).sum(axis=(1, 3)).diagonal()
    pair = penalty / 2 * np.eye(2) + _TIE * np.array([[1, -1], [-1, 1]])
    return np.kron(np.diag(variances + _LEAST_VARIANCE), pair)


def _merged(prior: Weights, words: Sequence[Word], values: Floats) -> dict[str, dict[str, float]]:
    merged = {language: dict(own) for language, own in prior.words.items()}
    for (language, term), value in zip(words, values.tolist(), strict=True):
        if abs(value) >= LEAST_WORD_WEIGHT:
            merged.setdefault(language, {})[term] = value
        else:
            merged.get(language, {}).pop(term, None)
    return merged


def _sums_by_group(offsets: Ints) -> sparse.csr_array:
    """The matrix that adds up the rows of each group."""
    size = int(offsets[-1])
    return sparse.csr_array((np.ones(size), np.arange(size), offsets), (len(offsets) - 1, size))


def _is_word(term: str) -> bool:
    return len(term) <= _LONGEST_WORD and term.isprintable() and not any(map(str.isdigit, term))
