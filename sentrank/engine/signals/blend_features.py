"""The table of features that `blend` weighs, and that `sentrank fit` learns from."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import owners
from sentrank.engine.batch import Batch
from sentrank.engine.signals.interests import has_highlights, interests
from sentrank.engine.signals.queries import has_queries
from sentrank.engine.text.unicode import character_kinds
from sentrank.kernels.compiler import Floats, Ints
from sentrank.kernels.scoring.features import WIDTH, Text, blend_scores
from sentrank.kernels.scoring.keywords import keyword_sums

COLUMNS = ("units", "tree", "highlights", "query")
_NONE = np.empty(0)


class Features(NamedTuple):
    offsets: Ints  # Groups sentences by document.
    table: Floats  # A row a sentence, and a column a feature.
    longness: Floats  # For each document, from 0 to 1.

    def scores(self, weights: Floats) -> Floats:
        """`weights` has a row a feature, with a column for short and one for long documents."""
        longness, total = self.longness[owners(self.offsets)], np.zeros(len(self.table))
        for values, (short, long) in zip(self.table.T, weights, strict=True):
            total += (short + longness * (long - short)) * values  # In the kernel's order.
        return total


def weighted_sums(batch: Batch, weights: Floats, interest: Floats = _NONE) -> Floats:
    """The scores alone, for which no table is stored. Each document of a group is read alone."""
    if len(interest) and batch.members is not batch:  # Else each would have its own best match.
        rows = owners(batch.sentences.offsets)
        best = np.ones(batch.size)
        np.maximum.at(best, rows, interest * (np.diff(batch.member_offsets) > 1)[rows])
        interest = interest / best[rows]
    return blend_scores(batch.by_member(_text, interest), weights.ravel(), _NONE)[0]


def features(batch: Batch) -> Features:
    offsets = batch.sentences.offsets
    table = np.empty((offsets[-1], WIDTH))
    _, longness = blend_scores(
        _text(batch, interest_sums(batch)), np.zeros(2 * WIDTH), table.ravel()
    )
    return Features(offsets, table, longness)


def _text(batch: Batch, interest: Floats) -> Text:
    words, used, spelt = batch.scan
    return Text(
        batch.text.data,
        character_kinds(),
        batch.sentences,
        words.offsets,
        batch.terms,
        used,
        spelt,
        _tree(batch),
        interest,
    )


def _tree(batch: Batch) -> Floats:
    if not batch.has("units", "tree"):
        return _NONE
    from sentrank.engine.discourse import structure
    from sentrank.engine.discourse.coherence import placed_units
    from sentrank.kernels.discourse.trees import marcu_scores
    from sentrank.kernels.discourse.units import MAX, reduce_scores

    trees = batch.shared(structure.trees)
    levels = marcu_scores(trees.forest, trees.order, np.empty(0, np.int64))
    return reduce_scores(levels, placed_units(batch, trees.given), MAX)


def interest_sums(batch: Batch, with_query: bool = True) -> Floats:
    """For each sentence, the weight of a reader's keywords. It is empty if there are none."""
    if not (has_highlights(batch) or (with_query and has_queries(batch))):
        return _NONE
    # Some corpora call their reference summaries "highlights", and these must not leak in.
    wanted = batch.shared(interests, False, with_query)
    return keyword_sums(batch.sentences.offsets, batch.words, wanted, 0.0)
