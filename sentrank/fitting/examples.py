"""Labelled documents: what a sentence should score, and how good a set of scores is."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy import sparse

from sentrank.buffers import decoded, lengths_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.models.document import TOLERANCE, Weights
from sentrank.engine.models.document_features import COLUMNS, features, interest_sums, weighted_sums
from sentrank.engine.reductions import any_within
from sentrank.engine.select.admission import readable_choice
from sentrank.engine.select.selection import select_by
from sentrank.errors import InputError, warn
from sentrank.evaluation.columns import read_ratings
from sentrank.evaluation.correlation import Correlation
from sentrank.evaluation.plan import Plan
from sentrank.evaluation.ratings import group_means
from sentrank.evaluation.references import References
from sentrank.fitting import targets
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.features import ADDED_WORDS
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.kernels.scoring.selection import choose_best
from sentrank.run.job import open_run
from sentrank.run.pipeline import Progress
from sentrank.settings import Budget, Settings

Word = tuple[str, str]  # A language and a term.
Target = Literal["auto", "ratings", "references"]

FOLDS = 5
MOST_DOCUMENTS = 20_000  # They are held in memory.


class Examples:
    """A batch of documents. Each learns from its ratings if they vary, else from its references."""

    def __init__(self, batch: Batch, budget: Budget) -> None:
        self._batch, self.budget = batch, budget
        self.features, offsets = features(batch), batch.sentences.offsets
        raters = read_ratings(batch, "ratings")
        self._ratings = group_means(raters.sentences, raters.values, offsets[-1])
        self.targets = targets.from_ratings(offsets, self._ratings)  # NaN where there is none.
        self.rated = any_within(offsets, ~np.isnan(self.targets))
        if not self.rated.all():
            overlaps = targets.from_references(batch, self.features)
            self.targets = np.where(self.rated[owners(offsets)], self.targets, overlaps)
        self.labelled = any_within(offsets, ~np.isnan(self.targets))
        self.words, self.word_shares = _word_shares(batch)
        self.folds = np.zeros(batch.size, np.int64)
        batch.note(
            "had no ratings or references that tell sentences apart, and took no part",
            np.flatnonzero(~self.labelled),
        )

    def measure(self, weights: Sequence[Weights]) -> Floats:
        """Spearman's ρ or ROUGE-1 of each labelled document, scored with its fold's weights."""
        batch, offsets = self._batch, self.features.offsets
        each = [weighted_sums(batch, own, interest_sums(batch)) for own in weights]
        scores = np.choose(self.folds[owners(offsets)], each)
        ranks = rank_scores(offsets, scores, TOLERANCE)
        values = np.nan_to_num(Correlation(offsets, scores, self._ratings).spearman())
        if not self.rated.all():
            by_rank = partial(readable_choice, batch) if weights[0].version > 1 else choose_best
            references = References.of(
                batch, Plan("blend", self.budget, measures="rouge1", rouge_stem=True)
            )
            if references is not None:
                summaries = select_by(batch, scores, ranks, self.budget, by_rank)
                overlaps = dict(references.measure_extracts(summaries, ~self.rated))
                values = np.where(self.rated, values, overlaps["rouge1"])
        return values[self.labelled]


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


def _word_shares(batch: Batch) -> tuple[list[Word], sparse.csr_array]:
    """The batch's words, and for each sentence what their weights are multiplied by."""
    (offsets, terms, size), (codes, indices) = batch.terms, batch.languages
    languages = indices[owners(batch.sentences.offsets)][owners(offsets)]
    keys, columns = np.unique(languages * size + terms, return_inverse=True)
    spelt = decoded(batch.vocabulary)
    words = [(codes[key // size], spelt[key % size]) for key in keys.tolist()]
    shares = targets.term_counts(offsets, columns.astype(np.uint32), len(words))
    shares.data /= np.sqrt(lengths_of(batch.words.offsets) + ADDED_WORDS)[owners(shares.indptr)]
    return words, shares
