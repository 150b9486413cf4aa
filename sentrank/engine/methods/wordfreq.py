"""The published core of Microsoft Word's AutoSummarize (US patent 5,924,108); not that product."""

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.frequency import weighted_tf_sums


@method()
def wordfreq(batch: Batch) -> Floats:
    """The mean tf of the occurrences of terms."""
    terms = batch.terms
    sums = weighted_tf_sums(batch.sentences.offsets, terms, np.ones(terms.vocabulary_size))
    return sums / np.maximum(np.diff(terms.offsets), 1)
