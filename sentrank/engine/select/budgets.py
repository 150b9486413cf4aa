"""What sentences cost in words, characters or tokens, and what a summary may spend."""

from collections.abc import Callable

import numpy as np

from sentrank.buffers import decoded, gather, lengths_of, offsets_of, owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.reductions import any_within, sums_within
from sentrank.engine.select.preference import Choice, Need
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.offsets import code_point_spans
from sentrank.kernels.selection.candidates import NEVER, Candidates
from sentrank.settings import Budget

_COUNTING_ROUNDS = 4  # After so many, only the sentences that were counted are candidates.

Chooser = Callable[[Candidates], Choice]


def limits_of(batch: Batch, budget: Budget, offsets: Ints) -> Ints:
    """The most that each summary may have, of the sentences that `offsets` group."""
    if budget.ratio is None:
        return np.full(len(offsets) - 1, vars(budget)[budget.unit], np.int64)
    whole = lengths_of(offsets) if budget.unit == "sentences" else _characters(batch, offsets)
    # 0.29 · 100 is just under 29 in floating point.
    return (whole * budget.ratio + 1e-9).astype(np.int64).clip(1)


def costs_of(batch: Batch, budget: Budget, limits: Ints) -> tuple[Ints, Ints]:
    """What each sentence costs, and what each summary may spend."""
    if (unit := budget.unit) == "words":
        return np.maximum(lengths_of(batch.words.offsets), 1), limits
    if unit == "chars":  # Each sentence pays for a joining space; the last needs none.
        starts, ends = batch.code_points
        return ends - starts + 1, limits + 1
    if unit == "tokens":  # A low guess, until a sentence is counted.
        return (lengths_of(batch.words.offsets) * 3 // 4).clip(1), limits
    return np.empty(0, np.int64), limits


def need_of(batch: Batch, budget: Budget, offsets: Ints) -> Need:
    least = budget.min_relevance if budget.ratio == 1 else None

    def holds(order: Ints) -> Ints:
        costs, budgets = costs_of(batch, budget, limits_of(batch, budget, offsets))
        if least is not None or not len(costs):
            return budgets * (least is None)
        spent, rows = offsets_of(costs[order]), owners(offsets)
        fits = spent[1:] - spent[offsets[rows]] <= budgets[rows]
        return sums_within(offsets, fits).astype(np.int64)

    return Need(offsets, holds, least)


def sizes_of(batch: Batch, budget: Budget, texts: Strings, documents: Ints) -> Ints:
    """The sizes of texts that come from these documents, in the budget's unit."""
    if budget.unit == "words":
        return lengths_of(batch.words_of(texts, documents).offsets)
    if budget.unit == "chars":
        return _code_points(texts)
    return np.array(budget.tokenizer(decoded(texts)), np.int64)


def counting_tokens(
    budget: Budget, choose: Chooser, candidates: Candidates
) -> tuple[Choice, Candidates]:
    """A choice by true costs, and those costs. Only sentences that would be chosen are counted."""
    spans, costs = candidates.sentences, candidates.costs.copy()
    counted, candidates = np.zeros(len(costs), np.bool_), candidates._replace(costs=costs)

    def count(new: Ints) -> None:
        texts = decoded(gather(candidates.data, spans.starts[new], spans.ends[new]))
        costs[new], counted[new] = np.maximum(budget.tokenizer([f" {t}" for t in texts]), 1), True

    for rounds_left in range(_COUNTING_ROUNDS, -1, -1):
        choice = choose(candidates)
        is_new = (choice.turns > 0) & ~counted & (costs <= budget.tokens)
        if not is_new.any():
            return choice, candidates
        if rounds_left:
            count(np.flatnonzero(is_new))
    rows = owners(spans.offsets)
    is_unsettled = any_within(spans.offsets, is_new)[rows] & (costs <= budget.tokens)
    # Where nothing has fitted so far, all that may is counted, so that none is cut in vain.
    has_fitted = any_within(spans.offsets, is_unsettled & counted)[rows]
    count(np.flatnonzero(is_unsettled & ~has_fitted))
    known = np.where(is_unsettled & ~counted, NEVER - 1, costs)
    return choose(candidates._replace(costs=known)), candidates


def _characters(batch: Batch, offsets: Ints) -> Floats:
    """Those of the sentences that `offsets` group, with the white space between them."""
    (starts, ends), follows = batch.code_points, places(batch.members.sentences.offsets) > 0
    return sums_within(offsets, ends - np.where(follows, np.roll(ends, 1), starts))


def _code_points(texts: Strings) -> Ints:
    each, bounds = np.arange(len(texts.offsets)), texts.offsets
    return code_point_spans(texts, Sentences(each, bounds[:-1], bounds[1:], each[1:]))[1]
