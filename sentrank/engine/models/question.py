"""The model by which `blend` finds the sentences that answer a query."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import lengths_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.interests import prompts, queries
from sentrank.engine.models.envelope import ModelKind
from sentrank.engine.models.question_features import Features, coverage, question_features
from sentrank.engine.reductions import any_within, least_of_group, logistic, sums_within
from sentrank.jit.compiler import Bools, Floats, Ints

_MOST_PIECES = 0.5  # With more of the best share of pieces, a word in a compound has matched.
_MARGIN = 0.1


class QuestionModel(NamedTuple):
    weights: dict[str, float]  # They order the sentences of a row.
    chances: dict[str, float]  # They give the log of the odds that a sentence holds the answer.


QUESTION: ModelKind[QuestionModel] = ModelKind(
    "question", 2, lambda content: QuestionModel(content["weights"], content["chances"])
)


def question_scores(batch: Batch) -> Floats:
    """About the log of the odds that a sentence holds the answer, against its row's others."""
    features, offsets = question_features(batch), batch.sentences.offsets
    scores = prompts.passed_on(batch, _weighted(features, QUESTION.of(batch).weights))
    if batch.members is batch:
        return scores
    # A document that has nothing of the query is lowered as far as it takes to stand last.
    documents = batch.members.sentences.offsets
    signs = (features["share"] > 0) | (features["named"] > 0) | (features["pieces"] > _MOST_PIECES)
    is_titled = batch.shared(queries.title_matches).hits > 0
    is_related = (any_within(documents, signs) | is_titled).repeat(lengths_of(documents))
    lowest = least_of_group(offsets, scores, is_related, np.inf)
    excess = -least_of_group(offsets, -scores, ~is_related, np.inf) - lowest + _MARGIN
    return np.where(is_related, scores, scores - excess.clip(0))


def matching_rows(batch: Batch) -> Bools:
    """Which share a term with their query, in their text or a title."""
    own = batch.shared(coverage)
    return (own["sentence"] > 0) | (own["title"] > 0)


def question_chances(batch: Batch) -> Floats:
    features = chance_features(batch, batch.shared(question_scores))
    return logistic(_weighted(features, QUESTION.of(batch).chances))


def chance_features(batch: Batch, scores: Floats) -> Features:
    """How a sentence stands among its row's others, and how much of the query the row has."""
    offsets = batch.sentences.offsets
    rows, below = owners(offsets), below_best(offsets, scores)
    return {
        "constant": np.ones(len(scores)),
        "share": below - np.log(sums_within(offsets, np.exp(below))[rows]),
        **{name: values[rows] for name, values in batch.shared(coverage).items()},
    }


def below_best(offsets: Ints, scores: Floats) -> Floats:
    """Each score, less the highest of its group."""
    return scores + least_of_group(offsets, -scores, np.ones(len(scores), np.bool_), np.inf)


def _weighted(features: Features, weights: dict[str, float]) -> Floats:
    """Not by a matrix product, whose last digits would depend on the size of the batch."""
    return np.add.reduce([weights[name] * values for name, values in features.items()])
