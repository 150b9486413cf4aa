"""The paragraph-based approach of Wolf and Gibson (2004)."""

import numpy as np

from sentrank.buffers import places
from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.jit.compiler import Floats


@method(alone=True)
def paragraph(batch: Batch) -> Floats:
    """1 for the first sentence of a paragraph, else 0."""
    sentences = batch.sentences
    opens = places(sentences.offsets) == 0
    opens[1:] |= sentences.paragraphs[1:] != sentences.paragraphs[:-1]
    return opens.astype(np.float64)
