"""The length baseline."""

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.jit.compiler import Floats


@method()
def length(batch: Batch) -> Floats:
    """A baseline: the number of words, stop words included."""
    return np.diff(batch.words.offsets).astype(np.float64)
