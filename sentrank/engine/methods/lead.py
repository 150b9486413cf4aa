"""The position baseline."""

from sentrank.buffers import places
from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.jit.compiler import Floats


@method(alone=True, follows_input=True)
def lead(batch: Batch) -> Floats:
    """A baseline that falls with position: 1, 1/2, 1/3 and so on."""
    return 1.0 / (places(batch.sentences.offsets) + 1)
