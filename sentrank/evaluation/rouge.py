"""ROUGE (Lin 2004), equal to the rouge-score package on ASCII text."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.evaluation import rouge as kernels
from sentrank.kernels.evaluation.rouge import STRIP, Pairs, Strips

VARIANTS = ("rouge1", "rouge2", "rougeL", "rougeLsum")


class Overlap(NamedTuple):
    """How much of each pair's summary, and of its reference, the two have in common."""

    f1: Floats
    precision: Floats
    recall: Floats

    @classmethod
    def of(cls, precision: Floats, recall: Floats) -> "Overlap":
        total = precision + recall
        return cls(2 * precision * recall / np.where(total > 0, total, 1), precision, recall)


def rouge(pairs: Pairs, variant: str) -> Overlap:
    """One of the `VARIANTS`, for texts from one `Tokenizer`. An empty side scores 0."""
    summaries, references = pair_lengths(pairs)
    longest_summary = int(summaries.max(initial=0))
    longest_reference = int(references.max(initial=0))
    if variant == "rouge1":
        hits = kernels.unigram_hits(pairs)
    elif variant == "rouge2":
        hits = kernels.bigram_hits(pairs, longest_summary)
        summaries, references = summaries - 1, references - 1
    else:
        rows = (longest_reference // STRIP).bit_length() + 2
        strips = Strips(
            np.zeros(pairs.vocabulary_size, np.uint64),
            np.empty(longest_summary, np.uint64),
            np.zeros(rows * longest_summary, np.uint8),
        )
        if variant == "rougeL":
            hits = kernels.lcs_hits(pairs, strips)
        else:
            hits = kernels.union_lcs_hits(pairs, strips, longest_reference)
    return Overlap.of(hits / summaries.clip(1), hits / references.clip(1))


def pair_lengths(pairs: Pairs) -> tuple[Ints, Ints]:
    """The number of words in each pair's summary, and in its reference."""
    summaries, references = (np.diff(texts.lines[texts.offsets]) for texts in pairs[:2])
    return summaries[pairs.summary_of], references[pairs.reference_of]
