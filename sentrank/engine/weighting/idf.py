"""The inverse document frequency of a batch's terms."""

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.frequency import document_frequencies


def idf_of(batch: Batch) -> Floats:
    """ln(N / df) for each term. In an input of one document, sentences stand in for documents."""
    if (frequencies := batch.context.frequencies) is not None:
        return frequencies.idf(batch.vocabulary)
    sentences = batch.sentences.offsets[-1]
    counts = document_frequencies(np.arange(sentences + 1), batch.terms)
    return np.log(max(sentences, 1) / np.maximum(counts, 1))
