"""The table of features that `blend` weighs, and that `sentrank fit` learns from."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import offsets_of, owners, scratch
from sentrank.engine.batch import Batch
from sentrank.engine.signals.interests import interests
from sentrank.engine.text.unicode import character_kinds
from sentrank.kernels.compiler import Floats, Ints
from sentrank.kernels.scoring.features import (
    HEADING,
    INTEREST,
    TREE,
    WIDTH,
    Text,
    fill_features,
    weigh_features,
)
from sentrank.kernels.scoring.keywords import keyword_sums

COLUMNS = ("units", "tree", "highlights", "query")
LONGEST_TERM = 14  # Letters that count. Anything longer is an address or a code, not a rare word.


class Features(NamedTuple):
    offsets: Ints  # Groups sentences by document.
    table: Floats  # A row a sentence, and a column a feature.
    longness: Floats  # For each document, from 0 to 1.

    def scores(self, weights: Floats) -> Floats:
        """`weights` has a row a feature, with a column for short and one for long documents."""
        return weigh_features(self.offsets, self.table.ravel(), self.longness, weights.ravel())


def features(batch: Batch) -> Features:
    sentences = batch.sentences
    text = Text(
        batch.text.data,
        character_kinds(),
        sentences,
        batch.words.offsets,
        batch.terms,
        _specificity(batch),
    )
    table = scratch(sentences.offsets[-1] * WIDTH, np.float64).reshape(-1, WIDTH)
    longness = fill_features(text, table.ravel())
    table[:, TREE], table[:, INTEREST] = _tree(batch), _interest(batch, table[:, HEADING])
    return Features(sentences.offsets, table, longness)


def _specificity(batch: Batch) -> Floats:
    """A term's length stands in for its idf: in every language, rare words are the longer ones."""
    data, offsets = batch.vocabulary
    letters = np.diff(offsets_of(data & 0xC0 != 0x80)[offsets])
    return np.minimum(letters, LONGEST_TERM).astype(np.float64)


def _tree(batch: Batch) -> Floats | float:
    """Marcu's score on a given tree, as a share of the document's best."""
    if not batch.has("units", "tree"):
        return 0.0
    from sentrank.engine.discourse import structure
    from sentrank.engine.discourse.coherence import placed_units
    from sentrank.kernels.discourse.trees import marcu_scores
    from sentrank.kernels.discourse.units import MAX, reduce_scores

    trees = batch.shared(structure.trees)
    levels = marcu_scores(trees.forest, trees.order, np.empty(0, np.int64))
    return _shares(batch, reduce_scores(levels, placed_units(batch, trees.given), MAX))


def _interest(batch: Batch, headings: Floats) -> Floats | float:
    """The weight of a reader's keywords, as a share of the document's best."""
    wanted = batch.shared(interests)
    if not len(wanted.terms):
        return 0.0
    sums = keyword_sums(batch.sentences.offsets, batch.words, wanted, 0.0)
    return _shares(batch, sums * (1 - headings / 2))  # A heading names a topic but says nothing.


def _shares(batch: Batch, values: Floats) -> Floats:
    """Each value over the best of its document, or over 1 if that is more."""
    documents, best = owners(batch.sentences.offsets), np.ones(batch.size)
    np.maximum.at(best, documents, values)
    return values / best[documents]
