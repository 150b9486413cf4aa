"""What a method says about sentences. Which of them a summary gets is decided elsewhere."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.scoring.coverage import Concepts
from sentrank.kernels.selection.candidates import Candidates

WANTED = 0.75  # With this share of the best match to highlights or a query, any sentence will do.

Greedy = Callable[[Candidates], Ints]  # A published procedure, which gives each sentence its turn.


class Coverage(NamedTuple):
    rows: Bools  # Those whose sentences are worth what they add, and not their scores.
    concepts: Concepts


class Answering(NamedTuple):
    rows: Bools  # Those whose scores are the logs of the odds that a sentence holds the answer.
    # For each sentence, and NaN in a row that has no query. It must not hold the batch, which holds
    # it: the garbage collector would free both only after many more.
    chances: Callable[[Batch], Floats]


class Need(NamedTuple):
    """How much of the sentences that `offsets` group a result will hold."""

    offsets: Ints
    holds: Callable[[Ints], Ints]  # How many of each group, if they come in the order of these.
    least: float | None = None  # The chance that alone decides, where there is no budget.


class Preference(NamedTuple):
    """The arrays have an entry for each sentence."""

    scores: Floats
    ranks: Ints
    is_strict: bool = False  # Whether the summary must read well, as the default's does.
    wanted: Bools = np.empty(0, np.bool_)  # What is asked for, and is taken however it reads.
    barred: Bools | None = None  # What no summary may have.
    coverage: Coverage | None = None
    answering: Answering | None = None


class Choice(NamedTuple):
    """For each sentence: its turn or 0, and what the method makes of it."""

    turns: Ints
    ranks: Ints
    scores: Floats

    @classmethod
    def in_turn(cls, turns: Ints) -> "Choice":
        """A greedy method ranks and scores only what it chose."""
        return cls(turns, np.where(turns > 0, turns, len(turns) + 1), (turns > 0) / turns.clip(1))
