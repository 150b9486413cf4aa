"""The tf.idf approach of Wolf and Gibson (2004)."""

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.engine.weighting.idf import idf_of
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.frequency import weighted_tf_sums


@method(needs_frequencies=True, uses=["idf"])
def tfidf(batch: Batch) -> Floats:
    """Sum of tf · ln(N / df) over the occurrences of terms; N and df are those of the corpus."""
    return weighted_tf_sums(batch.sentences.offsets, batch.terms, idf_of(batch))
