"""Rows of tables that only name the prose that follows them."""

import re

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.jit.compiler import Bools
from sentrank.kernels.arrays import ITEM, PARAGRAPH, ROW

_LABEL = re.compile(rb"\| [^|]+\|(?: \|)+")


def is_label(batch: Batch) -> Bools:
    """Which sentences are rows such as "| Fees | |", whose cells of prose stand after them."""
    (_, starts, ends, _), kinds = batch.sentences, batch.sentence_kinds
    found = np.zeros(len(starts), np.bool_)
    if len(kinds):
        is_prose = (kinds == PARAGRAPH) | (kinds == ITEM)
        for row in np.flatnonzero((kinds[:-1] == ROW) & is_prose[1:]).tolist():
            found[row] = bool(_LABEL.fullmatch(batch.text.data[starts[row] : ends[row]].tobytes()))
    return found
