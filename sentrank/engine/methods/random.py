"""The floor of a benchmark."""

import zlib
from itertools import pairwise
from typing import Annotated

import numpy as np

from sentrank.buffers import owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.jit.compiler import Floats, Keys
from sentrank.options import About


@method()
def random(
    batch: Batch, *, seed: Annotated[int, About("Another seed gives other scores.", 0)] = 0
) -> Floats:
    """A baseline of even chances from 0 to 1, which the seed and the document's text fix."""
    (data, bounds), offsets = batch.text, batch.sentences.offsets
    texts = np.array([zlib.crc32(data[a:b].data) for a, b in pairwise(bounds.tolist())], np.uint64)
    starts = _mixed(texts ^ _mixed(np.full(1, seed, np.uint64)))
    return (_mixed(starts[owners(offsets)] + places(offsets).astype(np.uint64)) >> 11) / 2.0**53


def _mixed(keys: Keys) -> Keys:
    """One step of SplitMix64 (Steele, Lea and Flood 2014)."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    return keys
