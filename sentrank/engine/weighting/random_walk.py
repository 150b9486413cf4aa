"""What the methods that use PageRank, and `sentrank.pagerank`, have in common."""

from typing import Annotated

import numpy as np

from sentrank.engine.refusals import refuse
from sentrank.jit.compiler import Bools, Floats
from sentrank.kernels.arrays import Graph
from sentrank.kernels.scoring.pagerank import pagerank_scores
from sentrank.options import About

TOLERANCE = 1e-6  # Closer scores tie.
EVEN = np.empty(0)  # No node is preferred.

Alpha = Annotated[float, About("The damping factor.", 0, 0.999999)]


def converged_pagerank(graph: Graph, alpha: float, personal: Floats = EVEN) -> Floats:
    """The scores of every block, or an error for the blocks that do not converge."""
    return if_converged(*pagerank_scores(graph, alpha, personal), alpha)


def if_converged(scores: Floats, converged: Bools, alpha: float) -> Floats:
    refuse(
        ~converged, lambda _: f"PageRank did not converge with alpha={alpha}; choose a smaller one"
    )
    return scores
