"""From scores to the sentences of a summary."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from sentrank.buffers import lengths_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.reductions import least_of_group
from sentrank.engine.refusals import refuse_long_documents
from sentrank.engine.select.budgets import (
    NEVER,
    Choice,
    Chooser,
    costs_of,
    cut_to_fit,
    within_tokens,
)
from sentrank.engine.text.unicode import character_kinds
from sentrank.engine.weighting.similarity import posted_vectors, postings, term_matrix
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.scoring.selection import Candidates, choose_best, choose_diverse, list_chosen
from sentrank.kernels.scoring.standing import SCRAP_WORDS
from sentrank.settings import Budget

ByRank = Callable[[Candidates, Ints], Bools]


class Selection(NamedTuple):
    """The chosen sentences, in the order of the input."""

    offsets: Ints  # Groups them by document.
    sentences: Ints  # Numbered through the batch.
    scores: Floats  # Of all sentences.
    spans: Sentences  # All sentences, where one that was cut ends earlier.


def select(batch: Batch, call: Call, budget: Budget, tidy: bool = False) -> Selection:
    """Each document's summary by a method: in its own way if it has one, else by its scores."""
    method, options = call.method, dict(call.options)

    def choose(candidates: Candidates) -> Choice:
        own_way = None if budget.diversity else method.select
        if own_way and (choice := own_way(batch, candidates, **options)):
            return Choice(*choice)
        return _by_scores(batch, call.scores(batch), call.ranks(batch), budget, candidates)

    return _selection(
        batch, budget, choose, method.barred and method.barred(batch, **options), tidy
    )


def select_by(
    batch: Batch, scores: Floats, ranks: Ints, budget: Budget, by_rank: ByRank = choose_best
) -> Selection:
    """Each document's summary by any finite scores and their ranks."""
    choose = partial(_by_scores, batch, scores, ranks, budget, by_rank=by_rank)
    return _selection(batch, budget, choose, None, False)


def input_places(batch: Batch) -> Ints:
    """For each sentence of some groups, its number in the order of the input."""
    order = np.asarray(batch.input_order)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def _by_scores(
    batch: Batch,
    scores: Floats,
    ranks: Ints,
    budget: Budget,
    candidates: Candidates,
    by_rank: ByRank = choose_best,
) -> Choice:
    if not budget.diversity:
        return Choice(by_rank(candidates, ranks), ranks, scores)
    refuse_long_documents(batch.sentences.offsets, "diversity")
    vectors = batch.shared(term_matrix), batch.shared(postings), batch.shared(posted_vectors)
    scaled = _without_outliers(candidates, scores)
    return Choice(choose_diverse(candidates, scaled, budget.diversity, *vectors), ranks, scores)


def _without_outliers(candidates: Candidates, scores: Floats) -> Floats:
    """Diversity scales scores by their range, which must be finite and that of real candidates."""
    offsets, scores = candidates.sentences.offsets, scores / 4
    if not (barred := candidates.costs == NEVER).any():
        return scores
    lowest = least_of_group(offsets, scores, ~barred, np.inf)
    return np.where(barred, np.nan_to_num(lowest, posinf=0), scores)


def _without_padding(batch: Batch, choose: Chooser, candidates: Candidates) -> Choice:
    """Room that a better sentence did not fit is left unused, and not filled with a scrap."""
    choice, offsets = choose(candidates), batch.sentences.offsets
    is_scrap = choice.chosen & (lengths_of(batch.words.offsets) <= SCRAP_WORDS)
    if not is_scrap.any():
        return choice
    is_passed = ~choice.chosen & (candidates.costs > 1) & (candidates.costs < NEVER)
    # A greedy method ranks only what it chose, and is taken to have passed the rest at once.
    ranks = np.where(choice.ranks > len(choice.ranks), 0, choice.ranks)
    best = partial(least_of_group, offsets, ranks, otherwise=NEVER)
    is_padding = is_scrap & (ranks > best(is_passed))
    is_only = (best(choice.chosen & ~is_padding) == NEVER) & (ranks == best(choice.chosen))
    return choice._replace(chosen=choice.chosen & ~(is_padding & ~is_only))


def _selection(
    batch: Batch, budget: Budget, choose: Chooser, barred: Bools | None, tidy: bool
) -> Selection:
    spans, (costs, budgets) = batch.sentences, costs_of(batch, budget)
    if barred is not None:
        costs = np.where(barred, NEVER, costs if len(costs) else 1)
    candidates = Candidates(batch.text.data, character_kinds(), spans, costs, budgets)

    def listed(choice: Choice) -> tuple[Ints, Ints]:
        offsets, chosen = list_chosen(spans, choice.chosen, choice.ranks)
        if batch.input_order is None:
            return offsets, chosen
        return offsets, chosen[np.argsort(input_places(batch)[chosen])]

    if not (budget.sentences or budget.ratio):
        choose = partial(_without_padding, batch, choose)
    if budget.tokens is not None:
        choice, too_long = within_tokens(batch, budget, candidates, choose, listed, tidy)
        offsets, chosen = listed(choice)
    else:
        offsets, chosen = listed(choice := choose(candidates))
        if budget.words is None and budget.chars is None:
            return Selection(offsets, chosen, choice.scores, spans)
        too_long = owners(offsets)[costs[chosen] > budgets[:1]]
    if not (budget.truncate or budget.tokens):
        advice = "--truncate cuts it"
        batch.note(f"had no sentence within the budget, and got a longer one\n{advice}", too_long)
    elif len(too_long):
        spans = cut_to_fit(batch, budget, chosen[offsets[too_long]], too_long)
    return Selection(offsets, chosen, choice.scores, spans)
