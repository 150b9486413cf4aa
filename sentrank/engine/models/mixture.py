"""Which of `blend`'s models scores each row of a batch.

A row whose query meets any of its terms gets the model for questions. Any other group of several
documents gets the one for coverage, and a single document the weighted sum.
"""

import numpy as np

from sentrank.buffers import owners
from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.models import question as question_model
from sentrank.engine.models.document import TOLERANCE, built_in_weights
from sentrank.engine.models.document_features import interest_sums, weighted_sums
from sentrank.engine.models.group import built_in_parameters, concepts_of
from sentrank.engine.reductions import any_within, share_of_best
from sentrank.engine.select.admission import readable_choice
from sentrank.engine.select.budgets import NEVER, Choice
from sentrank.engine.select.turns import Greedy, choice_in_turn, scores_in_turn
from sentrank.jit.compiler import Bools, Floats
from sentrank.kernels.scoring.coverage import coverage_turns
from sentrank.kernels.scoring.queries import Queries, match_queries
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.kernels.scoring.selection import Candidates, choose_best

# No corpus of ours can teach these. Each weighs a share from 0 to 1.
TITLE = 1.0  # The terms of its document's title that a sentence has.
TITLE_IN_GROUP = 0.5
HIGHLIGHTS = 4.0
_OVERHEAD = 20  # Bytes that are added to a sentence's, so that scraps do not come first.
_BARRED = 1000.0  # Puts a sentence below all that may be chosen.


def scores(batch: Batch) -> Floats:
    if not (covered := batch.shared(_covered)).any():
        return batch.shared(_plain_scores)
    in_turn = scores_in_turn(batch, batch.shared(_greedy))
    if covered.all():
        return in_turn
    return np.where(covered[owners(batch.sentences.offsets)], in_turn, batch.shared(_plain_scores))


def choice(batch: Batch, candidates: Candidates) -> Choice:
    """Coverage depends on what fits the budget, and needs no order for the other sentences."""
    covered, offsets = batch.shared(_covered), batch.sentences.offsets
    if not covered.any():
        return _plain_choice(batch, candidates)
    in_turn = choice_in_turn(candidates, batch.shared(_greedy))
    if covered.all():
        return in_turn
    pairs = zip(in_turn, _plain_choice(batch, candidates), strict=True)
    return Choice._make(np.where(covered[owners(offsets)], *pair) for pair in pairs)


def barred(batch: Batch) -> Bools | None:
    if not queries.has_queries(batch):
        return None
    return queries.barred_sentences(batch, batch.shared(question_model.matching))


def _asking(batch: Batch) -> Bools:
    """The rows for the model of questions."""
    if not queries.has_queries(batch):
        return np.zeros(batch.size, np.bool_)
    asking = any_within(batch.member_offsets, batch.shared(question_model.matching))
    batch.note(queries.UNMATCHED, np.flatnonzero(batch.shared(queries.wording).has_query & ~asking))
    return asking


def _covered(batch: Batch) -> Bools:
    """The rows for the model of coverage."""
    return (np.diff(batch.member_offsets) > 1) & ~batch.shared(_asking)


def _plain_choice(batch: Batch, candidates: Candidates) -> Choice:
    """Where sentences differ in cost, an answer is sought by its odds for the room it takes."""
    (offsets, starts, ends, _), costs = batch.sentences, candidates.costs
    plain = batch.shared(_plain_scores).copy()
    ranks = rank_scores(offsets, plain, TOLERANCE)
    if not (asking := batch.shared(_asking)).any():
        return Choice(readable_choice(batch, candidates, ranks), ranks, plain)
    if len(costs):
        is_thrifty = asking & any_within(offsets, (costs > 1) & (costs < NEVER))
        room = np.log(ends - starts + _OVERHEAD) * is_thrifty[owners(offsets)]
        ranks = rank_scores(offsets, batch.shared(_plain_scores) - room, TOLERANCE)
    chosen = choose_best(candidates, ranks)
    if not asking.all():
        chosen = np.where(
            asking[owners(offsets)], chosen, readable_choice(batch, candidates, ranks)
        )
    return Choice(chosen, ranks, plain)


def _plain_scores(batch: Batch) -> Floats:
    """The scores of the rows that are not covered."""
    asking, interest = batch.shared(_asking), interest_sums(batch, with_query=False)
    first = weighted_sums(batch, built_in_weights(), interest)
    if batch.has("title"):
        first = first + TITLE * _title_shares(batch)
    if not asking.any():
        return first
    answering = question_model.question_scores(batch) + HIGHLIGHTS * _highlight_shares(batch)
    if (left_out := batch.shared(barred)) is not None:
        answering -= _BARRED * left_out
    return np.where(asking[owners(batch.sentences.offsets)], answering, first)


def _greedy(batch: Batch) -> Greedy:
    boosts = 1 + HIGHLIGHTS * _highlight_shares(batch)
    if batch.has("title"):
        boosts = boosts + TITLE_IN_GROUP * _title_shares(batch)
    concepts = concepts_of(batch, boosts, built_in_parameters())
    return lambda candidates: coverage_turns(candidates, concepts)


def _highlight_shares(batch: Batch) -> Floats | float:
    interest = interest_sums(batch, with_query=False)
    return share_of_best(batch.sentences.offsets, interest) if len(interest) else 0.0


def _title_shares(batch: Batch) -> Floats:
    """The title stands in for a query of its own document."""
    members = np.arange(batch.members.size)
    titles = Queries(batch.shared(queries.wording).titles, members, members)
    return match_queries(batch.members.sentences.offsets, batch.terms, titles, 0.0, 0.0).shares
