"""Luhn, "The Automatic Creation of Literature Abstracts" (1958)."""

from typing import Annotated

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.frequency import luhn_scores
from sentrank.options import About


@method()
def luhn(
    batch: Batch,
    *,
    min_count: Annotated[int, About("How often a term must occur to be significant.", 1)] = 2,
    gap: Annotated[int, About("How many other words in a row end a cluster.", 1)] = 3,
) -> Floats:
    """Sum over clusters of significant words, each weighing significant² / words."""
    return luhn_scores(batch.sentences.offsets, batch.words, min_count, gap)
