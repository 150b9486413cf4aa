"""Labelled documents: what a sentence should score, and how good a set of scores is."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import numpy as np

from sentrank.buffers import offsets_of, owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.signals.blend_features import COLUMNS, features
from sentrank.engine.text.rouge_tokens import Passages, Tokenizer, lines_of
from sentrank.errors import InputError, warn
from sentrank.evaluation.columns import read_ratings, read_references
from sentrank.evaluation.correlation import Correlation
from sentrank.evaluation.plan import Plan
from sentrank.evaluation.ratings import group_means
from sentrank.evaluation.references import References
from sentrank.evaluation.rouge import rouge
from sentrank.kernels.compiler import Bools, Floats
from sentrank.kernels.evaluation.correlation import average_ranks
from sentrank.kernels.evaluation.rouge import Pairs
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.run.job import open_run
from sentrank.run.pipeline import Progress
from sentrank.settings import Budget, Settings

Target = Literal["auto", "ratings", "references"]

FOLDS = 5
MOST_DOCUMENTS = 20_000  # They are held in memory, and more would not move so few weights.


class Examples:
    """A batch of documents. Each learns from its ratings if they vary, else from its references."""

    def __init__(self, batch: Batch, budget: Budget) -> None:
        self.features, self._offsets = features(batch), batch.sentences.offsets
        raters = read_ratings(batch, "ratings")
        self._ratings = group_means(raters.sentences, raters.values, self._offsets[-1])
        self.rated = _varies(batch, self._ratings)
        self._targets = _ranks(batch, self._ratings)
        self.labelled = self.rated.copy()
        self._references: References | None = None
        if not self.rated.all():
            overlaps = _overlaps(batch)
            self.labelled |= _varies(batch, overlaps)
            self._targets = np.where(self.rated[owners(self._offsets)], self._targets, overlaps)
            plan = Plan("blend", budget, measures="rouge1", rouge_stem=True)
            self._references = References.of(batch, plan)
        self.folds = np.zeros(batch.size, np.int64)
        batch.note(
            "had no ratings or references that tell sentences apart, and took no part",
            np.flatnonzero(~self.labelled),
        )

    def documents(self) -> Iterator[tuple[int, Floats, float, Floats]]:
        """For each labelled one: its fold, features, longness and targets."""
        for row in np.flatnonzero(self.labelled):
            own = slice(*self._offsets[row : row + 2])
            table, targets = self.features.table[own], self._targets[own]
            known = ~np.isnan(targets)
            yield self.folds[row], table[known], self.features.longness[row], targets[known]

    def measure(self, weights: list[Floats]) -> Floats:
        """Spearman's ρ or ROUGE-1 of each labelled document, scored with its fold's weights."""
        folds = self.folds[owners(self._offsets)]
        scores = np.choose(folds, [self.features.scores(each) for each in weights])
        ranks = rank_scores(self._offsets, scores, 0.0)
        values = np.nan_to_num(Correlation(self._offsets, scores, self._ratings).spearman())
        if self._references is not None:
            overlaps = dict(self._references.measure_scores(scores, ranks, ~self.rated))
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


def _overlaps(batch: Batch) -> Floats:
    """Each sentence's stemmed ROUGE-1 on its own, as a mean over references; NaN with none."""
    texts, documents = read_references(batch, "references")
    offsets, starts, ends, _ = batch.sentences
    each = offsets_of(np.diff(offsets)[documents])  # Groups pairs by reference.
    references = owners(each)
    sentences = offsets[documents[references]] + places(each)
    tokenizer = Tokenizer(stem=True)
    own = tokenizer(Passages(batch.text.data, np.arange(len(starts) + 1), starts, ends))
    theirs = tokenizer(lines_of(texts))
    pairs = Pairs(own, theirs, sentences, references, tokenizer.vocabulary_size)
    return group_means(sentences, rouge(pairs, "rouge1").f1, len(starts))


def _ranks(batch: Batch, values: Floats) -> Floats:
    """Ranks within each document, where NaN stays."""
    known, ranks = ~np.isnan(values), values.copy()
    offsets = offsets_of(known)[batch.sentences.offsets]
    ranks[known] = -average_ranks(offsets, values[known])
    return ranks


def _varies(batch: Batch, values: Floats) -> Bools:
    documents = owners(batch.sentences.offsets)
    lowest, highest = np.full(batch.size, np.inf), np.full(batch.size, -np.inf)
    np.fmin.at(lowest, documents, values)
    np.fmax.at(highest, documents, values)
    return lowest < highest
