"""Zhang, Chen, Ma and Cai, "A Study for Documents Summarization based on Personal Annotation"."""

from typing import Annotated

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.interests.keywords import SETTINGS, interests, no_interests
from sentrank.engine.method import method
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.keywords import keyword_sums
from sentrank.options import About

SHORTEST = 8  # Words. A shorter sentence counts as this long, or fragments would be densest.


@method(reads=["highlights", "query"], uses=SETTINGS)
def annotation(
    batch: Batch,
    *,
    personal: Annotated[bool, About("Whether highlights and the query count.")] = True,
) -> Floats:
    """Keywords per word: frequent terms, and above them those of a reader's highlights or query."""
    wanted = batch.shared(interests, True) if personal else no_interests(batch)
    sums = keyword_sums(batch.sentences.offsets, batch.words, wanted, 1.0)
    return sums / np.maximum(np.diff(batch.words.offsets), SHORTEST)
