"""The table of features that `blend` weighs, and that `sentrank fit` learns from."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sentrank.buffers import owners
from sentrank.engine.batch import Batch
from sentrank.engine.interests.keywords import has_highlights, interests
from sentrank.engine.models.weights import Weights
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


def weighted_sums(
    batch: Batch, weights: Weights, interest: Floats = _NONE, added: Floats = _NONE
) -> Floats:
    """The scores alone, for which no table is stored. Each document of a group is read alone.

    `added` is empty, or has `WIDTH` further weights for each of `batch.members`.
    """
    if len(interest) and batch.members is not batch:  # Else each would have its own best match.
        rows = owners(batch.sentences.offsets)
        best = np.ones(batch.size)
        np.maximum.at(best, rows, interest * (np.diff(batch.member_offsets) > 1)[rows])
        interest = interest / best[rows]
    text, words = batch.by_member(_text, interest), batch.by_member(_word_weights, weights)
    return blend_scores(text, weights.features.ravel(), added, words, _NONE)[0]


def features(batch: Batch) -> Features:
    offsets = batch.sentences.offsets
    table, nothing = np.empty((offsets[-1], WIDTH)), Weights(np.zeros(2 * WIDTH))
    text, words = _text(batch, interest_sums(batch)), _word_weights(batch, nothing)
    found = blend_scores(text, nothing.features, _NONE, words, table.ravel())
    return Features(offsets, table, found[1])


def _word_weights(batch: Batch, weights: Weights) -> WordWeights:
    """The languages that have no weights share the last row, of zeros."""
    (codes, indices), size = batch.languages, batch.words.vocabulary_size
    weighted = [code for code in codes if code in weights.words or code in weights.buckets]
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
        batch.sentence_kinds,
        batch.words.offsets,
        batch.terms,
        batch.scan.by_term(count_letters, "letters"),
        *_tree(batch),
        interest,
    )


def _tree(batch: Batch) -> tuple[Floats, Floats]:
    if not batch.has("units", "tree"):
        return _NONE, _NONE
    from sentrank.engine.discourse import structure
    from sentrank.engine.discourse.coherence import placed_units
    from sentrank.kernels.discourse.trees import marcu_scores, scopes_of
    from sentrank.kernels.discourse.units import MAX, reduce_scores

    trees = batch.shared(structure.trees)
    levels = marcu_scores(trees.forest, trees.order, np.empty(0, np.int64))
    scopes, placed = scopes_of(trees.forest, trees.order), placed_units(batch, trees.given)
    return reduce_scores(levels, placed, MAX), reduce_scores(scopes, placed, MAX)


def interest_sums(batch: Batch) -> Floats:
    """For each sentence, the weight of the terms of highlights. It is empty if there are none."""
    if not has_highlights(batch):
        return _NONE
    # Some corpora call their reference summaries "highlights", and these must not leak in.
    wanted = batch.shared(interests, False, False)
    return keyword_sums(batch.sentences.offsets, batch.words, wanted, 0.0)
