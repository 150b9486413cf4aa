"""Labelled documents: what a sentence should score, and how good a set of scores is."""

from functools import partial
from typing import Any, Literal

import numpy as np
from scipy import sparse

from sentrank.buffers import decoded, lengths_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.models.document import TOLERANCE
from sentrank.engine.models.document_features import COLUMNS, features, interest_sums
from sentrank.engine.models.genres import document_scores
from sentrank.engine.models.weights import Weights
from sentrank.engine.reductions import any_within
from sentrank.engine.select.preference import Preference
from sentrank.engine.select.selection import select_by
from sentrank.errors import InputError, warn
from sentrank.evaluation.columns import read_ratings
from sentrank.evaluation.correlation import Correlation
from sentrank.evaluation.plan import Plan
from sentrank.evaluation.ratings import group_means
from sentrank.evaluation.references import References
from sentrank.fitting import targets
from sentrank.fitting.cross_validation import FOLDS
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.scoring.features import ADDED_WORDS
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.run.job import open_run
from sentrank.run.pipeline import Progress
from sentrank.settings import Budget, Settings
from sentrank.threads import lazy

Word = tuple[str, str]  # A language and a term.
Target = Literal["auto", "ratings", "references"]

MOST_DOCUMENTS = 20_000  # They are held in memory.


class Examples:
    """A batch of documents. Each learns from its ratings if they vary, else from its references."""

    def __init__(self, batch: Batch, budget: Budget) -> None:
        self.batch, self.budget = batch, budget
        self.features, offsets = features(batch), batch.sentences.offsets
        raters = read_ratings(batch, "ratings")
        self._ratings = group_means(raters.sentences, raters.values, offsets[-1])
        self.targets = targets.from_ratings(offsets, self._ratings)  # NaN where there is none.
        self.rated = any_within(offsets, ~np.isnan(self.targets))
        if not self.rated.all():
            overlaps = targets.from_references(batch, self.features, budget)
            self.targets = np.where(self.rated[owners(offsets)], self.targets, overlaps)
        self.labelled = any_within(offsets, ~np.isnan(self.targets))
        self.words, self.word_shares = _word_shares(batch)
        self.folds = np.zeros(batch.size, np.int64)
        batch.note(
            "had no ratings or references that tell sentences apart, and took no part",
            np.flatnonzero(~self.labelled),
        )

    def scores(self, weights: Weights) -> Floats:
        return document_scores(self.batch, weights, interest_sums(self.batch))

    def measure(self, weights: Weights) -> Floats:
        """Spearman's ρ or ROUGE-1 of each document."""
        batch, offsets, scores = self.batch, self.features.offsets, self.scores(weights)
        ranks = rank_scores(offsets, scores, TOLERANCE)
        values = np.nan_to_num(Correlation(offsets, scores, self._ratings).spearman())
        if self.rated.all() or self._references is None:
            return values
        summaries = select_by(batch, Preference(scores, ranks, is_strict=True), self.budget)
        overlaps = dict(self._references.measure(summaries.texts, ~self.rated))
        return np.where(self.rated, values, overlaps["rouge1"])

    @lazy
    def _references(self) -> References | None:
        plan = Plan("blend", self.budget, measures="rouge1", rouge_stem=True)
        return References.of(self.batch, plan)


def read_examples(
    documents: Any,
    settings: Settings,
    budget: Budget,
    target: Target = "auto",
    progress: Progress | None = None,
) -> list[Examples]:
    """The batches that hold labelled documents. Those are dealt into folds in turn."""
    labels = ["ratings", "references"] if target == "auto" else [target]
    found, count = [], 0
    with open_run(documents, settings, (), [*COLUMNS, *labels], progress=progress) as run:
        for examples in run.map(partial(Examples, budget=budget)):
            numbers = count + np.cumsum(examples.labelled) - 1
            count += int(examples.labelled.sum())
            examples.folds = numbers % FOLDS
            examples.labelled &= numbers < MOST_DOCUMENTS
            if examples.labelled.any():
                found.append(examples)
            if count > MOST_DOCUMENTS:
                warn(f"only the first {MOST_DOCUMENTS:,} labelled documents were used")
                break
    if count < 2:
        raise InputError(
            f"fitting needs at least 2 documents with {' or '.join(labels)} that tell their "
            f"sentences apart, and the input has {count}"
        )
    return found


def sums_by_group(offsets: Ints) -> sparse.csr_array:
    """The matrix that adds up the rows of each group."""
    size = int(offsets[-1])
    return sparse.csr_array((np.ones(size), np.arange(size), offsets), (len(offsets) - 1, size))


def scaled(rows: sparse.csr_array, scales: Floats) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(scales) @ rows)


def in_columns(shares: sparse.csr_array, columns: Ints, width: int) -> sparse.csr_array:
    """Add each column of `shares` to the one that `columns` names, or leave it out for -1."""
    kept = np.flatnonzero(columns >= 0)
    return shares @ sparse.csr_array(
        (np.ones(len(kept)), (kept, columns[kept])), (len(columns), width)
    )


def _word_shares(batch: Batch) -> tuple[list[Word], sparse.csr_array]:
    """The batch's words, and for each sentence what their weights are multiplied by."""
    (offsets, terms, size), (codes, indices) = batch.terms, batch.languages
    languages = indices[owners(batch.sentences.offsets)][owners(offsets)]
    keys, columns = np.unique(languages * size + terms, return_inverse=True)
    spelt = decoded(batch.vocabulary)
    words = [(codes[key // size], spelt[key % size]) for key in keys.tolist()]
    scales = 1 / np.sqrt(lengths_of(batch.words.offsets) + ADDED_WORDS)
    return words, scaled(
        targets.term_counts(offsets, columns.astype(np.uint32), len(words)), scales
    )
