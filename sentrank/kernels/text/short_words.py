"""A small cache of short spellings, which spares common words the large table."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, Keys, inline, signed, step
from sentrank.jit.simd import BLOCK, count_bits, load_eight, write_places

SLOT_BITS = 13
ENTRIES = 2 << SLOT_BITS  # A slot has a key and the number of its term.
LONGEST = 7  # Bytes. The lowest of a key has the language.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_EMPTY_KEYS = np.uint64(256)


class Lookups(NamedTuple):
    """An entry for each word that is looked up at once."""

    keys: Keys  # That of a word that is too long has the language alone.
    slots: Ids
    missed: Ids  # The words that the cache does not have, with a block to spare.


@step
def number_short_words(
    cache: Keys, data: Bytes, bounds: Ids, language: int, numbers: Ids, lookups: Lookups
) -> int:
    """Number the words that the cache has, and count the others.

    In loops of their own, the keys are made in vector steps, and many slots are read at once.
    """
    (keys, slots, missed), count, left = lookups, len(bounds) // 2, 0
    for word in range(count):
        keys[word] = load_eight(data, signed(bounds[2 * word]))
    for word in range(count):
        length = signed(bounds[2 * word + 1]) - bounds[2 * word]
        letters = keys[word] << np.uint64(8 * (8 - length) & 63)
        keys[word] = key = letters * np.uint64(length <= LONGEST) | np.uint64(language + 1)
        slots[word] = 2 * signed(key * _MIXER >> np.uint64(64 - SLOT_BITS))
    for first in range(0, count, BLOCK):
        misses = np.uint64(0)
        for word in range(min(first + BLOCK, count) - 1, first - 1, -1):
            slot, key = slots[word], keys[word]
            misses += misses + np.uint64(cache[slot] != key)
            numbers[word] = cache[slot + 1]
        write_places(missed, left, misses, first, BLOCK // 2)
        left += count_bits(misses)
    return left


@inline
def keep_short_word(cache: Keys, lookups: Lookups, word: int, number: int) -> None:
    """Put a word in the place of whichever has its slot. One that is too long clears that."""
    key, slot = lookups.keys[word], lookups.slots[word]
    cache[slot], cache[slot + 1] = key * np.uint64(key >= _EMPTY_KEYS), number
