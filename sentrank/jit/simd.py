"""Reading many bytes a step. What each intrinsic does is said in `intrinsics`."""

from typing import Any

import numpy as np

from sentrank.jit.compiler import Deferred, Ids, inline, signed
from sentrank.jit.cpus import compiles_for

BLOCK = 64
ONE = np.uint64(1)
# A key is one vector of 32-bit lanes, and holds so many bytes of text.
KEY_LANES, KEY_BYTES = 8, 27
AHEAD = 4096  # Bytes. A scan asks for them so early, as a CPU's own guesses stop at each page.

_FEW_PLACES = 4
# For each byte, the indices of its bits, with those that are set first.
_BITS_OF_BYTES = (
    (~np.arange(256)[:, None] >> np.arange(8) & 1).argsort(stable=True).astype(np.uint8)
)


def _intrinsic(name: str) -> Any:
    def find() -> Any:
        from sentrank.jit import intrinsics

        return getattr(intrinsics, name)

    return Deferred(find)


count_bits = _intrinsic("count_bits")
lowest_bit = _intrinsic("lowest_bit")
leading_zeros = _intrinsic("leading_zeros")
all_bits_if = _intrinsic("all_bits_if")
bytes_within = _intrinsic("bytes_within")
masks_of = _intrinsic("masks_of")
items_above = _intrinsic("items_above")
half_above = _intrinsic("half_above")
load_eight = _intrinsic("load_eight")
load_inside = _intrinsic("load_inside")
copy_bytes = _intrinsic("copy_bytes")
same_bytes = _intrinsic("same_bytes")
prefetch = _intrinsic("prefetch")
write_key = _intrinsic("write_key")
hash_key = _intrinsic("hash_key")
same_key = _intrinsic("same_key")
_look_up_places = _intrinsic("look_up_places")


@inline
def low_bits(count: int) -> np.uint64:
    """A mask of the lowest `count` bits; all of them from 64 on."""
    return (ONE << np.uint64(count)) - ONE if count < 64 else ~np.uint64(0)


@inline
def bit_at(mask: np.uint64, place: int) -> int:
    return signed(mask >> np.uint64(place) & ONE)


@inline
def _write_each_place(places: Ids, at: int, mask: np.uint64, first: int, usual: int) -> None:
    if usual > _FEW_PLACES:
        _look_up_places(places, at, mask, first, _BITS_OF_BYTES)
        return
    while True:  # One group is nearly always enough, so this loop is not mispredicted.
        for place in range(at, at + _FEW_PLACES):
            places[place] = first + lowest_bit(mask)
            mask &= mask - ONE
        if not mask:
            return
        at += _FEW_PLACES


# From `places[at]` on, write `first` plus the index of each bit of `mask` that is set. Up to a
# whole block of entries is overwritten. More than the `usual` number of bits take longer.
write_places = _intrinsic("compress_places") if compiles_for("avx512vbmi2") else _write_each_place
