"""Mihalcea and Tarau, "TextRank: Bringing Order into Texts" (2004)."""

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.engine.weighting.random_walk import TOLERANCE, Alpha
from sentrank.engine.weighting.similarity import centrality, overlap_graph
from sentrank.jit.compiler import Floats


@method(tolerance=TOLERANCE, pairwise=True)
def textrank(batch: Batch, *, alpha: Alpha = 0.85) -> Floats:
    """PageRank on edges of shared terms / max(ln a + ln b, 1), for sentence lengths a and b."""
    return centrality(batch.sentences.offsets, batch.shared(overlap_graph), alpha)
