"""Scores and summaries from a greedy method, which gives each sentence its turn to be chosen."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any

import numpy as np

from sentrank.buffers import offsets_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.method import Method
from sentrank.engine.reductions import any_within
from sentrank.engine.refusals import MOST_SENTENCES, refuse
from sentrank.engine.select.budgets import Choice
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.scoring.selection import Candidates

Greedy = Callable[[Candidates], Ints]


def scores_in_turn(batch: Batch, greedy: Greedy) -> Floats:
    """1, 1/2, 1/3 and so on in the order of choice. Repeats and empty sentences come last."""
    offsets, costs = batch.sentences.offsets, np.empty(0, np.int64)
    turns = greedy(
        Candidates(batch.text.data, character_kinds(), batch.sentences, costs, np.diff(offsets))
    )
    rows, passed = owners(offsets), offsets_of(turns == 0)
    last = np.diff(offsets)[rows] - (passed[offsets[1:]][rows] - passed[1:])
    return 1 / np.where(turns > 0, turns, last)


def choice_in_turn(candidates: Candidates, greedy: Greedy) -> Choice:
    """Where no sentence fits, the one that would come first is chosen."""
    _, _, (offsets, starts, ends, _), costs, budgets = candidates
    if len(costs):
        allowed = budgets[owners(offsets)]
        is_stuck = ~any_within(offsets, (costs <= allowed) & (starts < ends))
        candidates = candidates._replace(costs=np.where(is_stuck[owners(offsets)], allowed, costs))
    turns = greedy(candidates)
    return Choice(
        turns > 0, np.where(turns > 0, turns, len(turns) + 1), (turns > 0) / turns.clip(1)
    )


def greedy_method(**traits: Any) -> Callable[[Callable[..., Greedy]], Method]:
    """Declare a method from a function that takes a batch and options, and gives a `Greedy`."""
    return lambda function: _method_of(function, traits)


def _method_of(function: Callable[..., Greedy], traits: dict[str, Any]) -> Method:
    def scores(batch: Batch, **options: Any) -> Floats:
        return scores_in_turn(batch, function(batch, **options))

    def select(batch: Batch, candidates: Candidates, **options: Any) -> Choice:
        counts = np.diff(batch.sentences.offsets)
        refuse(
            counts * np.minimum(counts, candidates.budgets) > MOST_SENTENCES**2,
            lambda row: (
                f"it has {counts[row]:,} sentences, too many for {function.__name__} to fill so "
                "large a budget; blend has no limit"
            ),
        )
        return choice_in_turn(candidates, function(batch, **options))

    update_wrapper(scores, function).__kwdefaults__ = function.__kwdefaults__  # type: ignore[attr-defined]
    return Method(scores, pairwise=True, select=select, **traits)
