"""The model by which `blend` finds the sentences that answer a query."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import changes, owners
from sentrank.engine.batch import Batch
from sentrank.engine.interests import prompts
from sentrank.engine.models.envelope import Content, ModelKind
from sentrank.engine.models.question_features import coverage, matching, weighted_features
from sentrank.engine.reductions import any_within, best_of_group, logistic, sums_within
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.scoring.question import FEATURES, lower_unrelated


class QuestionModel(NamedTuple):
    weights: Floats  # They order the sentences of a row.
    chances: dict[str, float]  # They give the log of the odds that a sentence holds the answer.


def _parsed(content: Content) -> QuestionModel:
    weights = np.array([content["weights"][name] for name in FEATURES], np.float64)
    return QuestionModel(weights, content["chances"])


QUESTION = ModelKind("question", 2, _parsed)


def question_scores(batch: Batch) -> Floats:
    """About the log of the odds that a sentence holds the answer, against its row's others."""
    own, is_related = batch.shared(_own_scores)
    scores = prompts.passed_on(batch, own.copy())
    lower_unrelated(batch.member_offsets, batch.members.sentences.offsets, is_related, scores)
    return scores


def near_the_query(batch: Batch) -> Bools:
    """Which sentences have something of the query, or follow a sentence or a prompt that may."""
    is_related = batch.shared(_own_scores)[1]
    is_near: Bools = is_related | (batch.shared(prompts.prompts).above >= 0)
    is_near[1:] |= is_related[:-1] & ~changes(owners(batch.members.sentences.offsets))[1:]
    return is_near


def _own_scores(batch: Batch) -> tuple[Floats, Bools]:
    return weighted_features(batch, QUESTION.of(batch).weights)


def matching_rows(batch: Batch) -> Bools:
    """Which share a term with their query, in their text or a title."""
    passages, found = batch.shared(matching)
    hits = found.passages.hits + found.titles.hits[passages.titles]
    return any_within(passages.offsets, hits > 0)


def question_chances(batch: Batch) -> Floats:
    features = chance_features(batch, batch.shared(question_scores))
    weights = QUESTION.of(batch).chances
    return logistic(np.add.reduce([weights[name] * values for name, values in features.items()]))


def chance_features(batch: Batch, scores: Floats) -> dict[str, Floats]:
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
    return scores - best_of_group(offsets, scores)
