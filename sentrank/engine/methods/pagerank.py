"""Wolf and Gibson, "Paragraph-, word-, and coherence-based approaches to sentence ranking"."""

from sentrank.engine.batch import Batch
from sentrank.engine.discourse.coherence import Secondary, coherence_graph
from sentrank.engine.method import method
from sentrank.engine.weighting.random_walk import TOLERANCE, Alpha, converged_pagerank
from sentrank.jit.compiler import Floats


@method(
    alone=True, reads=["units", "tree", "edges"], tolerance=TOLERANCE, uses=["structures", "induce"]
)
def pagerank(batch: Batch, *, alpha: Alpha = 0.85, secondary: Secondary = True) -> Floats:
    """PageRank on the coherence graph, where a satellite points to its nucleus."""
    return converged_pagerank(batch.shared(coherence_graph, secondary), alpha)
