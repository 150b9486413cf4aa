"""Marcu, "The Theory and Practice of Discourse Parsing and Summarization" (2000)."""

from typing import Annotated, Literal

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.discourse import structure
from sentrank.engine.discourse.coherence import placed_units
from sentrank.engine.discourse.induction import induced_trees
from sentrank.engine.method import method
from sentrank.jit.compiler import Floats
from sentrank.kernels.discourse.trees import binary_drops, marcu_scores
from sentrank.kernels.discourse.units import MAX, MEAN, MIN, reduce_scores
from sentrank.options import About

_REDUCERS = {"min": MIN, "mean": MEAN, "max": MAX}
_ONE_UNIT = (
    "had an induced tree, whose units are whole sentences, so marcu's reduce={} changed nothing"
)


@method(alone=True, reads=["units", "tree"], uses=["structures", "induce"])
def marcu(
    batch: Batch,
    *,
    reduce: Annotated[
        Literal["min", "mean", "max"], About("How the scores of a sentence's units combine.")
    ] = "max",
    binarize: Annotated[bool, About("Whether n-ary nodes first branch to the right.")] = False,
) -> Floats:
    """The level of the highest node of the discourse tree that promotes a unit."""
    trees = batch.shared(structure.trees)
    missing = structure.rows_to_induce(batch, trees.given, "tree")
    placement = placed_units(batch, trees.given)
    scores = reduce_scores(_unit_scores(trees, binarize), placement, _REDUCERS[reduce])
    if missing.any():  # These have scored 0 so far, and the others score 0 here.
        if reduce != "max":
            batch.note(_ONE_UNIT.format(reduce), np.flatnonzero(missing))
        scores += _unit_scores(induced_trees(batch, missing), binarize)
    return scores


def _unit_scores(trees: structure.Trees, binarize: bool) -> Floats:
    drops = binary_drops(trees.forest) if binarize else np.empty(0, np.int64)
    return marcu_scores(trees.forest, trees.order, drops)
