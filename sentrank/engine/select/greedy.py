"""Declaring a method that builds its summary by a published greedy procedure."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.method import Method
from sentrank.engine.refusals import MOST_SENTENCES, refuse
from sentrank.engine.select.preference import Choice, Greedy
from sentrank.engine.select.turns import all_candidates, scores_in_turn, with_room_for_one
from sentrank.jit.compiler import Floats
from sentrank.kernels.selection.candidates import Candidates


def greedy_method(**traits: Any) -> Callable[[Callable[..., Greedy]], Method]:
    """Declare a method from a function that takes a batch and options, and gives a `Greedy`."""
    return lambda function: _method_of(function, traits)


def _method_of(function: Callable[..., Greedy], traits: dict[str, Any]) -> Method:
    def scores(batch: Batch, **options: Any) -> Floats:
        turns = function(batch, **options)(all_candidates(batch))
        return scores_in_turn(batch.sentences.offsets, turns)

    def choose(batch: Batch, candidates: Candidates, **options: Any) -> Choice:
        counts = np.diff(batch.sentences.offsets)
        refuse(
            counts * np.minimum(counts, candidates.budgets) > MOST_SENTENCES**2,
            lambda row: (
                f"it has {counts[row]:,} sentences, too many for {function.__name__} to fill so "
                "large a budget; blend has no limit"
            ),
        )
        candidates = with_room_for_one(candidates, np.ones(batch.size, np.bool_))
        return Choice.in_turn(function(batch, **options)(candidates))

    update_wrapper(scores, function).__kwdefaults__ = function.__kwdefaults__  # type: ignore[attr-defined]
    return Method(scores, pairwise=True, procedure=choose, **traits)
