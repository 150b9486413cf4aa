"""A small cache of short spellings, which spares common words the large table.

A word's hash is its bytes, moved to the top of a number, times an odd one. So no two words share a
hash, and its lowest byte is 0. Its highest bits choose the entry, which holds the others, and
below them the language and the number of the term.
"""

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, Keys, inline, signed, step
from sentrank.jit.simd import BLOCK, count_bits, load_inside, write_places

SLOT_BITS = 16
ENTRIES = 1 << SLOT_BITS
LONGEST = 7  # Bytes.
MOST_LANGUAGES = 63  # Words of any further one are not kept.
NUMBERS = 1 << SLOT_BITS + 8 - MOST_LANGUAGES.bit_length()  # Terms that are met later are rare.
# By length. A word that is too long has the hash 0, which is never kept.
_FACTORS = np.array(
    [(0x9E3779B97F4A7C15 << 64 - 8 * length) % 2**64 for length in range(LONGEST + 1)] + [0],
    np.uint64,
)
_UP, _DOWN = np.uint64(SLOT_BITS), np.uint64(64 - SLOT_BITS)


@step
def number_short_words(
    cache: Keys, data: Bytes, bounds: Ids, language: int, numbers: Ids, missed: Ids, digests: Keys
) -> int:
    """Number the words that the cache has. List the others in `missed`, which needs a block to
    spare, and count them."""
    count, left, tag = len(bounds) // 2 * (language < MOST_LANGUAGES), 0, tag_of(language)
    while count and bounds[2 * count - 2] + 8 > len(data):
        count -= 1
    for word in range(count):  # In a loop of their own, more entries are fetched at once.
        digests[word] = hash_of(data, bounds, word)
    for first in range(0, count, BLOCK):
        misses = np.uint64(0)
        for word in range(min(first + BLOCK, count) - 1, first - 1, -1):
            digest = digests[word]
            numbers[word] = number = cache[digest >> _DOWN] ^ (digest << _UP) + tag
            misses += misses + np.uint64(number >= np.uint64(NUMBERS))
        write_places(missed, left, misses, first, BLOCK // 2)
        left += count_bits(misses)
    for word in range(count, len(bounds) // 2):
        missed[left], left = word, left + 1
    return left


@inline
def keep_short_word(
    cache: Keys, data: Bytes, bounds: Ids, language: int, word: int, number: int
) -> None:
    """Put a word in the place of whichever has its entry. One that is too long clears entry 0."""
    if (number < NUMBERS) & (language < MOST_LANGUAGES) & (bounds[2 * word] + 8 <= len(data)):
        digest = hash_of(data, bounds, word)
        entry = (digest << _UP) + tag_of(language) + np.uint64(number)
        cache[digest >> _DOWN] = entry * np.uint64(digest != 0)


@inline
def hash_of(data: Bytes, bounds: Ids, word: int) -> np.uint64:
    start = signed(bounds[2 * word])
    length = min(signed(bounds[2 * word + 1]) - start, LONGEST + 1)
    return np.uint64(load_inside(data, start) * _FACTORS[length])


@inline
def tag_of(language: int) -> np.uint64:
    """Never 0, so no word meets an empty entry."""
    return np.uint64((language + 1) * NUMBERS)
