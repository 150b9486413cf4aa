"""What a sentence should score, going by a document's ratings or references."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sentrank.buffers import lengths_of, offsets_of, owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.models.document_features import Features
from sentrank.engine.reductions import sums_within
from sentrank.engine.text.rouge_tokens import Passages, Tokenizer, lines_of
from sentrank.evaluation.columns import read_references
from sentrank.evaluation.ratings import group_means
from sentrank.jit.compiler import Floats, Ids, Ints
from sentrank.kernels.evaluation.correlation import average_ranks
from sentrank.kernels.scoring.features import ADDED_WORDS, FEATURES, FRAGMENT, HEADING
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.settings import Budget

# The other sentences of a summary are taken by these weights, so that no fit depends on another.
_GUESSES = {"length": 0.1, "frequency": 0.1, "centrality": 0.05, "reach": 0.2, "opening": 0.1}
_GUESSES |= {"lead": 0.6, "first_paragraph": 0.15, "heading": -1.1, "fragment": -1, "excess": -0.5}
FIRST_GUESS = np.array([_GUESSES.get(feature, 0.0) for feature in FEATURES])
SUMMARY_WEIGHTS = (1.0, 1.0, 1.5)  # Of the summaries of one, two and three sentences.
_OPENING_SHARE = 0.2


class _Pairs(NamedTuple):
    """Each sentence with each reference of its document."""

    offsets: Ints  # Groups pairs by reference.
    sentences: Ints
    wanted: sparse.csr_array  # The counts of each reference's tokens.
    held: sparse.csr_array  # Those of each pair's sentence.
    lengths: Ints


def from_ratings(offsets: Ints, ratings: Floats) -> Floats:
    """Standardised ranks, and NaN where there is no rating or none that differ."""
    known, ranks = ~np.isnan(ratings), ratings.copy()
    ranks[known] = -average_ranks(offsets_of(known)[offsets], ratings[known])
    return _standardised(offsets, ranks)


def from_references(batch: Batch, features: Features, budget: Budget) -> Floats:
    """How much of the references each sentence brings beside the best others; else NaN.

    A long sentence pays for its length. A title shares words with a reference but is no
    sentence for a summary, so a heading or a scrap loses a standard deviation.
    """
    ranks = rank_scores(features.offsets, features.table @ FIRST_GUESS, 0.0)
    headings, fragments = features.table[:, HEADING], features.table[:, FRAGMENT]
    if not (pairs := _pairs(batch)):
        return np.full(len(ranks), np.nan)
    values = (
        _overlaps(pairs, ranks) if budget.words is None else _yields(pairs, ranks, budget.words)
    )
    means = group_means(pairs.sentences, values, len(ranks))
    return _standardised(features.offsets, means) - np.maximum(headings, 2 * fragments - 1)


def term_counts(offsets: Ints, terms: Ids, width: int) -> sparse.csr_array:
    """A row for each group of `terms`, with how often it holds each."""
    counts = sparse.csr_array(
        (np.ones(len(terms)), terms, offsets), (len(offsets) - 1, width), copy=True
    )
    counts.sum_duplicates()
    return counts


def _pairs(batch: Batch) -> "_Pairs | None":
    texts, documents = read_references(batch, "references")
    offsets, starts, ends, _ = batch.sentences
    each = offsets_of(np.diff(offsets)[documents])
    sentences = offsets[documents[owners(each)]] + places(each)
    if not len(sentences):
        return None
    tokenizer = Tokenizer(stem=True)
    own = tokenizer(Passages(batch.text.data, np.arange(len(starts) + 1), starts, ends))
    theirs = tokenizer(lines_of(texts))
    bounds, width = theirs.lines[theirs.offsets], tokenizer.vocabulary_size
    wanted, held = (
        term_counts(bounds, theirs.words, width),
        term_counts(own.lines, own.words, width),
    )
    return _Pairs(each, sentences, wanted, held[sentences], lengths_of(own.lines)[sentences])


def _yields(pairs: _Pairs, ranks: Ints, words: int) -> Floats:
    """What a sentence adds for each of its words, to the start of a summary of so many words.

    It is squared, as a summary takes only the best few of a long text.
    """
    each, sentences, wanted, held, lengths = pairs
    references, entries = owners(each), owners(held.indptr)
    places_by_rank = each[references] + ranks[sentences] - 1
    spent = offsets_of(lengths[np.argsort(places_by_rank)])
    is_taken = spent[places_by_rank + 1] - spent[each[references]] <= _OPENING_SHARE * words
    unmet = wanted - sparse.csr_array((1.0 * is_taken, np.arange(len(is_taken)), each)) @ held
    left = unmet[references[entries], held.indices] if held.nnz else held.data
    hits = np.minimum(held.data, (left + held.data * is_taken[entries]).clip(0))
    return (np.bincount(entries, hits, len(sentences)) / (lengths + ADDED_WORDS)) ** 2


def _overlaps(pairs: _Pairs, ranks: Ints) -> Floats:
    """The stemmed ROUGE-1 of short summaries with each sentence."""
    each, sentences, unmet, held, lengths = pairs
    references, entries, ranks = owners(each), owners(held.indptr), ranks[sentences]
    met, total = np.zeros(len(sentences)), np.zeros(len(sentences))
    spent = unmet.sum(axis=1)[references]

    def of_rank(rank: int, values: np.ndarray) -> Floats:
        return sums_within(each, values * (ranks == rank))[references]

    for size, weight in enumerate(SUMMARY_WEIGHTS, start=1):
        wanted = unmet[references[entries], held.indices] if held.nnz else held.data
        gains = np.bincount(entries, np.minimum(held.data, wanted), len(sentences))
        with_next = (met + of_rank(size, gains)) / (spent + of_rank(size, lengths)).clip(1)
        total += (
            2
            * weight
            * np.where(ranks < size, with_next, (met + gains) / (spent + lengths).clip(1))
        )
        met, spent = met + of_rank(size, gains), spent + of_rank(size, lengths)
        picks = sparse.csr_array((1.0 * (ranks == size), np.arange(len(ranks)), each))
        unmet = (unmet - picks @ held).maximum(0)
    return total


def _standardised(offsets: Ints, values: Floats) -> Floats:
    rows, known, size = owners(offsets), ~np.isnan(values), len(offsets) - 1
    deviations = values - group_means(rows[known], values[known], size)[rows]
    spreads = np.sqrt(group_means(rows[known], deviations[known] ** 2, size))[rows]
    return deviations / np.where(spreads > 1e-12, spreads, np.nan)
