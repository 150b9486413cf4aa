"""Wolf and Gibson, "Paragraph-, word-, and coherence-based approaches to sentence ranking"."""

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.discourse.coherence import Secondary, coherence_graph
from sentrank.engine.method import method
from sentrank.jit.compiler import Floats


@method(alone=True, reads=["units", "tree", "edges"], uses=["structures", "induce"])
def indegree(batch: Batch, *, secondary: Secondary = True) -> Floats:
    """How many other sentences have an edge to it in the coherence graph."""
    graph = batch.shared(coherence_graph, secondary)
    return np.bincount(graph.targets, minlength=graph.offsets[-1]).astype(np.float64)
