"""What a sentence should score, going by a document's ratings or references."""

import numpy as np
from scipy import sparse

from sentrank.buffers import lengths_of, offsets_of, owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.models.document import built_in_weights
from sentrank.engine.models.document_features import Features
from sentrank.engine.reductions import sums_within
from sentrank.engine.text.rouge_tokens import Passages, Tokenizer, lines_of
from sentrank.evaluation.columns import read_references
from sentrank.evaluation.ratings import group_means
from sentrank.jit.compiler import Floats, Ids, Ints
from sentrank.kernels.evaluation.correlation import average_ranks
from sentrank.kernels.scoring.features import FRAGMENT, HEADING
from sentrank.kernels.scoring.ranking import rank_scores

SUMMARY_WEIGHTS = (1.0, 1.0, 1.5)  # Of the summaries of one, two and three sentences.


def from_ratings(offsets: Ints, ratings: Floats) -> Floats:
    """Standardised ranks, and NaN where there is no rating or none that differ."""
    known, ranks = ~np.isnan(ratings), ratings.copy()
    ranks[known] = -average_ranks(offsets_of(known)[offsets], ratings[known])
    return _standardised(offsets, ranks)


def from_references(batch: Batch, features: Features) -> Floats:
    """Standardised ROUGE-1 of each sentence, alone and beside the best others; else NaN.

    The others make a long sentence pay for its length. A title shares words with a reference but
    is no sentence for a summary, so a heading or a scrap loses a standard deviation.
    """
    ranks = rank_scores(features.offsets, features.scores(built_in_weights(1).features), 0.0)
    headings, fragments = features.table[:, HEADING], features.table[:, FRAGMENT]
    overlaps = _standardised(features.offsets, _overlaps(batch, ranks))
    return overlaps - np.maximum(headings, 2 * fragments - 1)


def term_counts(offsets: Ints, terms: Ids, width: int) -> sparse.csr_array:
    """A row for each group of `terms`, with how often it holds each."""
    counts = sparse.csr_array(
        (np.ones(len(terms)), terms, offsets), (len(offsets) - 1, width), copy=True
    )
    counts.sum_duplicates()
    return counts


def _overlaps(batch: Batch, ranks: Ints) -> Floats:
    """The stemmed ROUGE-1 of short summaries with each sentence, as a mean over references."""
    texts, documents = read_references(batch, "references")
    offsets, starts, ends, _ = batch.sentences
    each = offsets_of(np.diff(offsets)[documents])  # Groups pairs by reference.
    references = owners(each)
    sentences = offsets[documents[references]] + places(each)
    if not len(sentences):
        return np.full(len(starts), np.nan)
    tokenizer = Tokenizer(stem=True)
    own = tokenizer(Passages(batch.text.data, np.arange(len(starts) + 1), starts, ends))
    theirs = tokenizer(lines_of(texts))
    bounds, width = theirs.lines[theirs.offsets], tokenizer.vocabulary_size
    unmet, held = (
        term_counts(bounds, theirs.words, width),
        term_counts(own.lines, own.words, width)[sentences],
    )
    entries, lengths, ranks = (
        owners(held.indptr),
        lengths_of(own.lines)[sentences],
        ranks[sentences],
    )
    met, spent, total = (
        np.zeros(len(sentences)),
        lengths_of(bounds)[references] + 0.0,
        np.zeros(len(sentences)),
    )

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
    return group_means(sentences, total, len(starts))


def _standardised(offsets: Ints, values: Floats) -> Floats:
    rows, known, size = owners(offsets), ~np.isnan(values), len(offsets) - 1
    deviations = values - group_means(rows[known], values[known], size)[rows]
    spreads = np.sqrt(group_means(rows[known], deviations[known] ** 2, size))[rows]
    return deviations / np.where(spreads > 1e-12, spreads, np.nan)
