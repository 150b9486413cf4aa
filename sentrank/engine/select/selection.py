"""From what a method prefers to the summaries of a batch."""

from functools import partial

import numpy as np

from sentrank.buffers import lengths_of, owners
from sentrank.engine.annotate.sections import sections
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.reductions import any_within, best_of_group, least_of_group, sums_within
from sentrank.engine.refusals import refuse_items
from sentrank.engine.select.budgets import Chooser, costs_of, counting_tokens, limits_of, need_of
from sentrank.engine.select.preference import Choice, Preference
from sentrank.engine.select.rules import rules_of
from sentrank.engine.select.structure import barred_by_kind
from sentrank.engine.select.summary_text import Style
from sentrank.engine.select.trimming import Selection, listed, within_budget
from sentrank.engine.select.turns import choose
from sentrank.engine.text.unicode import character_kinds
from sentrank.errors import InputError
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.kernels.selection.candidates import NEVER, Candidates
from sentrank.kernels.selection.flaws import SCRAP_WORDS
from sentrank.settings import Budget

_PLAIN = Style()
_NO_PREFERENCE = Preference(np.empty(0), np.empty(0, np.int64))


def select(
    batch: Batch, call: Call, budget: Budget, style: Style = _PLAIN, parts: Ints | None = None
) -> Selection:
    """A method's summary of each row, or of each of the `parts` that group a row's sentences."""
    method, options = call.method, dict(call.options)
    if method.procedure and not budget.diversity and parts is None:
        chooser = partial(method.procedure, batch, **options)
        return _selection(batch, _NO_PREFERENCE, budget, style, batch.sentences.offsets, chooser)
    if method.prefers:
        need = need_of(batch, budget, batch.sentences.offsets if parts is None else parts)
        return select_by(batch, method.prefers(batch, need, **options), budget, style, parts)
    return select_by(batch, Preference(call.scores(batch), call.ranks(batch)), budget, style, parts)


def select_by(
    batch: Batch,
    preference: Preference,
    budget: Budget,
    style: Style = _PLAIN,
    parts: Ints | None = None,
) -> Selection:
    offsets = batch.sentences.offsets
    if parts is not None:
        preference, offsets = _within(parts, batch, preference), parts
    chooser = partial(
        choose, batch, preference, rules_of(batch, preference, offsets), budget.diversity
    )
    return _selection(batch, preference, budget, style, offsets, chooser)


def _selection(
    batch: Batch,
    preference: Preference,
    budget: Budget,
    style: Style,
    offsets: Ints,
    chooser: Chooser,
) -> Selection:
    limits = limits_of(batch, budget, offsets)
    costs, budgets = costs_of(batch, budget, limits)
    for barred in _barred(batch, preference, budget, offsets):
        costs = np.where(barred, NEVER, costs if len(costs) else 1)
    spans = Sentences(offsets, *batch.sentences[1:])
    candidates = Candidates(batch.text.data, character_kinds(), spans, costs, budgets)
    if budget.unit == "sentences":
        return listed(batch, candidates, chooser(candidates), style)
    chooser = partial(_without_padding, batch, preference.wanted, chooser)
    if budget.unit == "tokens":
        choice, candidates = counting_tokens(budget, chooser, candidates)
    else:
        choice = chooser(candidates)
    if preference.answering and budget.truncate:
        choice = _with_long_answers(preference.answering.rows, candidates, choice)
    return within_budget(batch, candidates, choice, budget, limits, style)


def _barred(batch: Batch, preference: Preference, budget: Budget, offsets: Ints) -> list[Bools]:
    masks = [preference.barred, barred_by_kind(batch, preference, offsets)]
    if budget.min_relevance is not None:
        if preference.answering is None:
            raise InputError("min_relevance needs a query, and the default method to answer it")
        chances = preference.answering.chances(batch)
        cause = "it has no query, which min_relevance needs"
        refuse_items(batch.sentences.offsets, np.isnan(chances), lambda *_: cause)
        masks.append(chances < budget.min_relevance)
    return [mask for mask in masks if mask is not None]


def _within(parts: Ints, batch: Batch, preference: Preference) -> Preference:
    ranks, answering = (
        rank_scores(parts, -preference.ranks.astype(np.float64), 0.0),
        preference.answering,
    )
    if answering is not None:
        rows = batch.sentences.offsets.searchsorted(parts[:-1], "right") - 1
        answering = answering._replace(rows=answering.rows.take(rows, mode="clip"))
    is_heading = batch.shared(sections).is_heading
    barred = is_heading & any_within(parts, ~is_heading).repeat(lengths_of(parts))
    if preference.barred is not None:
        barred |= preference.barred
    return preference._replace(ranks=ranks, answering=answering, barred=barred)


def _without_padding(
    batch: Batch, wanted: Bools, chooser: Chooser, candidates: Candidates
) -> Choice:
    """If a better sentence did not fit, its room stays empty and is not filled with a scrap."""
    choice, offsets = chooser(candidates), candidates.sentences.offsets
    chosen = choice.turns > 0
    is_scrap = chosen & (lengths_of(batch.words.offsets) <= SCRAP_WORDS)
    if not np.count_nonzero(is_scrap := is_scrap & ~wanted if len(wanted) else is_scrap):
        return choice
    is_passed = ~chosen & (candidates.costs > 1) & (candidates.costs < NEVER)
    # A greedy method ranks only what it chose, and is taken to have passed the rest at once.
    ranks = np.where(choice.ranks > len(choice.ranks), 0, choice.ranks)
    best = partial(least_of_group, offsets, ranks, otherwise=NEVER)
    is_padding = is_scrap & (ranks > best(is_passed))
    is_only = (best(chosen & ~is_padding) == NEVER) & (ranks == best(chosen))
    return choice._replace(turns=choice.turns * ~(is_padding & ~is_only))


def _with_long_answers(asking: Bools, candidates: Candidates, choice: Choice) -> Choice:
    """A sentence too long for the budget is cut, if it is likelier than all that were chosen."""
    offsets, costs, rows = (
        candidates.sentences.offsets,
        candidates.costs,
        owners(candidates.sentences.offsets),
    )
    is_long = asking[rows] & (costs > candidates.budgets[rows]) & (costs < NEVER)
    if not np.count_nonzero(is_long):
        return choice
    odds: Floats = np.exp(choice.scores - best_of_group(offsets, choice.scores))
    wins = is_long & (odds == best_of_group(offsets, odds * is_long))
    wins &= odds > sums_within(offsets, odds * (choice.turns > 0))[rows]
    first = least_of_group(offsets, np.arange(len(costs)), wins, NEVER)
    return choice._replace(
        turns=np.where(first == NEVER, choice.turns, np.arange(len(costs)) == first)
    )
