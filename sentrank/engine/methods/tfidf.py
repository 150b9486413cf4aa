"""The tf.idf approach of Wolf and Gibson (2004)."""

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.kernels.compiler import Floats
from sentrank.kernels.scoring.frequency import document_frequencies, weighted_tf_sums


@method(needs_frequencies=True, uses=["idf"])
def tfidf(batch: Batch) -> Floats:
    """Sum of tf · ln(N / df) over the occurrences of terms; N and df are those of the corpus."""
    offsets, frequencies = batch.sentences.offsets, batch.context.frequencies
    if frequencies is not None:
        idf = frequencies.idf(batch.vocabulary)
    else:  # The input is one document, whose sentences stand in for documents.
        counts = document_frequencies(np.arange(offsets[-1] + 1), batch.terms)
        idf = np.log(max(offsets[-1], 1) / np.maximum(counts, 1))
    return weighted_tf_sums(offsets, batch.terms, idf)
