"""The table of features that `blend` weighs, and that `sentrank fit` learns from."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sentrank.buffers import owners
from sentrank.engine.batch import Batch
from sentrank.engine.interests.keywords import has_highlights, interests
from sentrank.engine.interests.queries import has_queries
from sentrank.engine.models.document import Weights
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.scoring.features import WIDTH, Text, WordWeights, blend_scores
from sentrank.kernels.scoring.keywords import keyword_sums
from sentrank.kernels.scoring.tallies import count_letters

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


def weighted_sums(batch: Batch, weights: Weights, interest: Floats = _NONE) -> Floats:
    """The scores alone, for which no table is stored. Each document of a group is read alone."""
    if len(interest) and batch.members is not batch:  # Else each would have its own best match.
        rows = owners(batch.sentences.offsets)
        best = np.ones(batch.size)
        np.maximum.at(best, rows, interest * (np.diff(batch.member_offsets) > 1)[rows])
        interest = interest / best[rows]
    text, words = batch.by_member(_text, interest), batch.by_member(_word_weights, weights)
    return blend_scores(text, weights.features.ravel(), words, _NONE)[0]


def features(batch: Batch) -> Features:
    offsets = batch.sentences.offsets
    table = np.empty((offsets[-1], WIDTH))
    nothing = Weights(np.zeros(2 * WIDTH))
    text, words = _text(batch, interest_sums(batch)), _word_weights(batch, nothing)
    return Features(offsets, table, blend_scores(text, nothing.features, words, table.ravel())[1])


def _word_weights(batch: Batch, weights: Weights) -> WordWeights:
    """The languages that have no weights share the last row, of zeros."""
    (codes, indices), size = batch.languages, batch.words.vocabulary_size
    weighted = [code for code in codes if code in weights.words]
    rows = [
        batch.scan.by_term(partial(weights.of_terms, code), (weights.key, code))
        for code in weighted
    ]
    if len(rows) < len(codes):
        rows.append(np.zeros(size))
    if len(rows) == 1:
        return WordWeights(rows[0], np.zeros(batch.size, np.int64))
    numbers = [weighted.index(code) if code in weighted else len(weighted) for code in codes]
    return WordWeights(np.concatenate([_NONE, *rows]), size * np.array(numbers, np.int64)[indices])


def _text(batch: Batch, interest: Floats) -> Text:
    return Text(
        batch.text.data,
        character_kinds(),
        batch.sentences,
        batch.words.offsets,
        batch.terms,
        batch.scan.by_term(count_letters, "letters"),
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
    with_query = with_query and has_queries(batch)
    if not (with_query or has_highlights(batch)):
        return _NONE
    # Some corpora call their reference summaries "highlights", and these must not leak in.
    wanted = batch.shared(interests, False, with_query)
    return keyword_sums(batch.sentences.offsets, batch.words, wanted, 0.0)
