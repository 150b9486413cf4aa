"""Numbering the words of a text by their spelling, while the text is still in the cache."""

from typing import NamedTuple

import numpy as np

from sentrank.kernels.compiler import Bytes, Ids, Ints, inline, kernel, signed
from sentrank.kernels.simd import (
    KEY_BYTES,
    KEY_LANES,
    ONE,
    hash_key,
    lowest_bit,
    prefetch,
    same_key,
    write_key,
)
from sentrank.kernels.text.words import SLACK, find_words

GROUP = 64  # Words whose slots are all asked for before the first is read: the bits of a mask.
STRETCH = 512  # Words that are found before any is looked up.
NUMBER = KEY_LANES - 1  # The lane of a slot that holds its spelling's number, or 0 if it is free.
TOO_LONG = KEY_BYTES + 1
# For each length, the bytes of a key that a word fills. One that is too long fills none.
_LENGTHS = np.arange(TOO_LONG + 1)[:, None] % TOO_LONG
MASKS = ((np.arange(4 * KEY_LANES) < _LENGTHS) * np.uint8(255)).ravel().view(np.uint32)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Table(NamedTuple):
    """A hash table in which a lookup reads one cache line. It is at most half full."""

    slots: Ids  # `KEY_LANES` for each: a spelling, its language and its number.
    salt: Ids  # Random, so that no text can be made to collide on purpose.


class Spans(NamedTuple):
    data: Bytes
    kinds: Bytes
    starts: Ints
    ends: Ints
    languages: Ints  # For each span, a number below 255.


class Found(NamedTuple):
    offsets: Ints  # Groups words by span.
    numbers: Ids  # Of each word's spelling.
    fresh: Ids  # The start, end and language of each spelling that was new.


@kernel(writes="table found", usual=1.5)
def number_words(
    table: Table, size: int, spans: Spans, first: int, found: Found
) -> tuple[int, int]:
    """Number the words of the spans from `first` on, where `size` numbers are in use.

    Returns how many spans are done, which is not all if there was no more room in the table or in
    `found.fresh`, and how many spellings were new. A word too long for a key is new every time.
    """
    data, kinds, starts, ends, languages = spans
    longest = 0
    for span in range(first, len(starts)):
        longest = max(longest, ends[span] - starts[span])
    bounds = np.empty(longest + 2 * STRETCH + SLACK, np.uint32)
    keys, homes = np.empty(GROUP * KEY_LANES, np.uint32), np.empty(GROUP, np.uint32)
    tag = np.empty(KEY_LANES, np.uint32)
    room, added = min(len(table.slots) // (2 * KEY_LANES) - size, len(found.fresh) // 3), 0
    while first < len(starts):
        span, filled, done, language = first, 0, found.offsets[first], languages[first]
        while span < len(starts) and filled < 2 * STRETCH and languages[span] == language:
            filled = find_words(data, kinds, starts[span], ends[span], bounds, filled)
            span += 1
            found.offsets[span] = done + filled // 2
        for lane in range(KEY_LANES):  # The language goes in the byte after the word's.
            tag[lane] = (language + 1 << 24) * (lane == NUMBER - 1)
        for group in range(0, filled // 2, GROUP):
            count, numbers = min(GROUP, filled // 2 - group), found.numbers[done + group :]
            find_homes(table, data, bounds[2 * group :], count, tag, keys, homes)
            misses = read_homes(table.slots, count, keys, homes, numbers)
            while misses:
                if added == room:
                    return first, added
                word, number = lowest_bit(misses), size + added
                misses &= misses - ONE
                start, end = bounds[2 * (group + word)], bounds[2 * (group + word) + 1]
                if end - start < TOO_LONG:
                    number = settle(table, keys, signed(KEY_LANES * word), number)
                if number == size + added:
                    found.fresh[3 * added], found.fresh[3 * added + 1] = start, end
                    found.fresh[3 * added + 2] = language
                    added += 1
                numbers[word] = number
        first = span
    return first, added


@inline
def find_homes(
    table: Table, data: Bytes, bounds: Ids, count: int, tag: Ids, keys: Ids, homes: Ids
) -> None:
    """Make the keys of some words, and start to fetch their slots so that cache misses overlap."""
    for word in range(count):
        start = signed(bounds[2 * word])
        length = min(bounds[2 * word + 1] - start, TOO_LONG)
        write_key(keys, KEY_LANES * word, data, start, MASKS, KEY_LANES * length, tag)
        homes[word] = home = home_of(table, keys, KEY_LANES * word)
        prefetch(table.slots, home)


@inline
def read_homes(slots: Ids, count: int, keys: Ids, homes: Ids, numbers: Ids) -> np.uint64:
    """Number the words that are in their first slot, and return a mask of the others."""
    misses = np.uint64(0)
    for word in range(count):
        numbers[word] = slots[homes[word] + NUMBER]
        misses |= np.uint64(not same_key(slots, homes[word], keys, KEY_LANES * word)) << np.uint64(
            word
        )
    return misses


@inline
def home_of(table: Table, keys: Ids, at: int) -> int:
    """Where a key's first slot starts. Their number is a power of two."""
    mixed = hash_key(keys, at, table.salt) * _MIXER
    return signed(mixed >> np.uint64(32)) & (len(table.slots) - KEY_LANES)


@inline
def settle(table: Table, keys: Ids, at: int, number: int) -> int:
    """The number of a key, by linear probing. A new one is stored with `number`."""
    slots, slot = table.slots, home_of(table, keys, at)
    while slots[slot + NUMBER] != 0:
        if same_key(slots, slot, keys, at):
            return signed(slots[slot + NUMBER])
        slot = (slot + KEY_LANES) & (len(slots) - 1)
    for lane in range(NUMBER):
        slots[slot + lane] = keys[at + lane]
    slots[slot + NUMBER] = number
    return number


@kernel(writes="table old", usual=0.2)
def move_spellings(old: Ids, table: Table) -> None:
    """Put the spellings of the slots `old` into an empty table."""
    for at in range(0, len(old), KEY_LANES):
        number, old[at + NUMBER] = old[at + NUMBER], 0
        if number != 0:
            settle(table, old, at, signed(number))


@kernel(writes="numbers places", usual=0.2)
def number_terms(numbers: Ids, terms: Ids, places: Ids) -> Ids:
    """Replace the numbers of spellings with new ones for their `terms`, by first appearance.

    Term 0 stays 0. Returns the term of each new number. `places` has two entries for each
    spelling or term, and is all 0 before and after.
    """
    used = np.empty(min(len(terms), len(numbers)) + 1, np.uint32)
    seen = np.empty(len(used), np.uint32)
    half, count, spellings = len(places) // 2, 1, 0
    used[0], places[half] = 0, 1  # A place is one more than the new number.
    for index in range(len(numbers)):
        spelling = numbers[index]
        if places[spelling] == 0:
            if places[half + terms[spelling]] == 0:
                used[count] = terms[spelling]
                count = places[half + terms[spelling]] = count + 1
            places[spelling], seen[spellings] = places[half + terms[spelling]], spelling
            spellings += 1
        numbers[index] = places[spelling] - 1
    for index in range(spellings):
        places[seen[index]] = places[half + terms[seen[index]]] = 0
    return used[:count]
