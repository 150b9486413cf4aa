"""Hashing terms into buckets. Weights files depend on this function, so it never changes."""

import numpy as np

from sentrank.jit.compiler import Ints, kernel
from sentrank.kernels.arrays import Strings

_BASIS, _PRIME = 0x811C9DC5, 0x01000193  # Of the 32-bit FNV-1a hash.


@kernel()
def buckets_of(terms: Strings, count: int) -> Ints:
    buckets = np.empty(len(terms.offsets) - 1, np.int64)
    for term in range(len(buckets)):
        digest = _BASIS
        for byte in terms.data[terms.offsets[term] : terms.offsets[term + 1]]:
            digest = (digest ^ byte) * _PRIME & 0xFFFFFFFF
        buckets[term] = (digest ^ digest >> 16) % count
    return buckets
