"""Erkan and Radev, "LexRank: Graph-based Lexical Centrality as Salience" (2004)."""

from typing import Annotated

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.engine.weighting.random_walk import TOLERANCE, Alpha
from sentrank.engine.weighting.similarity import centrality, cosine_graph
from sentrank.jit.compiler import Floats
from sentrank.options import About


@method(tolerance=TOLERANCE, pairwise=True)
def lexrank(
    batch: Batch,
    *,
    threshold: Annotated[float, About("The cosine that an edge must exceed.", 0, 1)] = 0.1,
    continuous: Annotated[bool, About("Weigh all edges by cosine, with no threshold.")] = False,
    alpha: Alpha = 0.85,
) -> Floats:
    """PageRank on edges between sentences whose term vectors are alike."""
    graph = cosine_graph(batch, None if continuous else threshold)
    return centrality(batch.sentences.offsets, graph, alpha)
