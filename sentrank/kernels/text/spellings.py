"""Numbering the words of a text by their spelling, while the text is still in the cache."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, Ints, Keys, inline, kernel, signed
from sentrank.jit.simd import (
    BLOCK,
    KEY_BYTES,
    KEY_LANES,
    ONE,
    hash_key,
    items_above,
    lowest_bit,
    prefetch,
    same_key,
    write_key,
)
from sentrank.kernels.text.short_words import keep_short_word, number_short_words
from sentrank.kernels.text.words import SLACK, find_words

GROUP = 64  # Words whose slots are all asked for before the first is read: the bits of a mask.
SAMPLE = 4  # Words of a group that go into the cache. By chance, common ones get there first.
STRETCH = 512  # Words that are found before any is looked up.
PIECE = 2 * STRETCH  # The most that are looked up at once.
TERM = KEY_LANES - 1  # The lane of a slot that holds the number of its spelling's term.
TAG = TERM - 1  # The lane that ends with the language, and is 0 only in a free slot.
FRESH = 1 << 31  # Until their terms are known, new spellings are numbered from here.
NO_SLOT = 2**32 - 1
TOO_LONG = KEY_BYTES + 1
# For each length, the bytes of a key that a word fills. One that is too long fills none.
_LENGTHS = np.arange(TOO_LONG + 1)[:, None] % TOO_LONG
MASKS = ((np.arange(4 * KEY_LANES) < _LENGTHS) * np.uint8(255)).ravel().view(np.uint32)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Table(NamedTuple):
    """A hash table in which a lookup reads one cache line. It is at most half full."""

    slots: Ids  # `KEY_LANES` for each: a spelling, its language and its term.
    salt: Ids  # Random, so that no text can be made to collide on purpose.
    short: Keys  # The cache of short spellings. It holds none that is fresh.


class Spans(NamedTuple):
    data: Bytes
    kinds: Bytes
    starts: Ints
    ends: Ints
    languages: Ints  # For each span, a number below 255.


class Found(NamedTuple):
    offsets: Ints  # Groups words by span.
    numbers: Ids  # Of each word's term.
    fresh: Ids  # The start, end, language and slot of each spelling that was new.


class Work(NamedTuple):
    missed: Ids  # The words of a piece that the cache does not have.
    digests: Keys
    keys: Ids  # Of a group.
    homes: Ids
    tag: Ids  # The part of a key that tells the language.
    fresh: Ids  # As much of `Found.fresh` as the table has room for.


@kernel(writes="table found", usual=2)
def number_words(
    table: Table, size: int, spans: Spans, first: int, found: Found
) -> tuple[int, int]:
    """Number the words of the spans from `first` on, where `size` slots are in use.

    Returns how many spans are done, which is not all if there was no more room in the table or in
    `found`, and how many spellings were new. A word too long for a key is new every time.
    """
    data, kinds, starts, ends, languages = spans
    longest = 0
    for span in range(first, len(starts)):
        longest = max(longest, ends[span] - starts[span])
    bounds = np.empty(longest + 2 * STRETCH + SLACK, np.uint32)
    work = Work(
        np.empty(PIECE + BLOCK, np.uint32),
        np.empty(PIECE, np.uint64),
        np.empty(GROUP * KEY_LANES, np.uint32),
        np.empty(GROUP, np.uint32),
        np.empty(KEY_LANES, np.uint32),
        found.fresh[: 4 * (len(table.slots) // (2 * KEY_LANES) - size)],
    )
    added = 0
    while first < len(starts):
        span, filled, done, language = first, 0, found.offsets[first], languages[first]
        while span < len(starts) and filled < 2 * STRETCH and languages[span] == language:
            filled = find_words(data, kinds, starts[span], ends[span], bounds, filled)
            span += 1
            found.offsets[span] = done + filled // 2
        if done + filled // 2 > len(found.numbers):
            break
        for at in range(0, filled, 2 * PIECE):
            piece, numbers = (
                bounds[at : min(at + 2 * PIECE, filled)],
                found.numbers[done + at // 2 :],
            )
            added, has_room = number_piece(table, data, piece, language, numbers, added, work)
            if not has_room:
                return first, added
        first = span
    return first, added


@inline
def number_piece(
    table: Table, data: Bytes, bounds: Ids, language: int, numbers: Ids, added: int, work: Work
) -> tuple[int, bool]:
    """Number some words, if there is room, and count on the spellings that were `added`."""
    missed, digests, keys, homes, tag, fresh = work
    for lane in range(KEY_LANES):  # The language goes in the byte after the word's.
        tag[lane] = (language + 1 << 24) * (lane == TAG)
    left = number_short_words(table.short, data, bounds, language, numbers, missed, digests)
    for group in range(0, left, GROUP):
        words = missed[group : min(group + GROUP, left)]
        find_homes(table, data, bounds, words, tag, keys, homes)
        misses = read_homes(table.slots, words, keys, homes, numbers)
        while misses:
            if 4 * added == len(fresh):
                return added, False
            index, number, slot = lowest_bit(misses), FRESH + added, NO_SLOT
            misses &= misses - ONE
            start, end = bounds[2 * words[index]], bounds[2 * words[index] + 1]
            if end - start < TOO_LONG:
                slot = settle(table.slots, signed(homes[index]), keys, KEY_LANES * index, number)
                number = signed(table.slots[slot + TERM])
            if number == FRESH + added:
                fresh[4 * added], fresh[4 * added + 1] = start, end
                fresh[4 * added + 2], fresh[4 * added + 3] = language, slot
                added += 1
            numbers[words[index]] = number
        for word in words[:SAMPLE]:
            keep_short_word(
                table.short, data, bounds, language, signed(word), signed(numbers[word])
            )
    return added, True


@inline
def find_homes(
    table: Table, data: Bytes, bounds: Ids, words: Ids, tag: Ids, keys: Ids, homes: Ids
) -> None:
    """Make the keys of some words, and start to fetch their slots so that cache misses overlap."""
    for word in range(len(words)):
        start = signed(bounds[2 * words[word]])
        length = min(bounds[2 * words[word] + 1] - start, TOO_LONG)
        write_key(keys, KEY_LANES * word, data, start, MASKS, KEY_LANES * length, tag)
        homes[word] = home = home_of(table, keys, KEY_LANES * word)
        prefetch(table.slots, home)


@inline
def read_homes(slots: Ids, words: Ids, keys: Ids, homes: Ids, numbers: Ids) -> np.uint64:
    """Number the words that are in their first slot, and return a mask of the others."""
    misses = np.uint64(0)
    for word in range(len(words)):
        numbers[words[word]] = slots[homes[word] + TERM]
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
def settle(slots: Ids, slot: int, keys: Ids, at: int, term: int) -> int:
    """The slot of a key, by linear probing from its first. A new key is stored with `term`."""
    while slots[slot + TAG] != 0:
        if same_key(slots, slot, keys, at):
            return slot
        slot = (slot + KEY_LANES) & (len(slots) - 1)
    for lane in range(TERM):
        slots[slot + lane] = keys[at + lane]
    slots[slot + TERM] = term
    return slot


@kernel(writes="table old", usual=0.2)
def move_spellings(old: Ids, table: Table) -> None:
    """Put the spellings of the slots `old` into an empty table."""
    for at in range(0, len(old), KEY_LANES):
        if old[at + TAG] != 0:
            term, old[at + TERM] = old[at + TERM], 0
            settle(table.slots, home_of(table, old, at), old, at, signed(term))


@kernel(writes="slots numbers", usual=0.2)
def fill_in_terms(slots: Ids, numbers: Ids, fresh: Ids, terms: Ids) -> None:
    """Put the `terms` of the `fresh` spellings in the places of their numbers."""
    for index in range(len(terms)):
        if fresh[4 * index + 3] != NO_SLOT:
            slots[fresh[4 * index + 3] + TERM] = terms[index]
    for at in range(0, len(numbers), BLOCK):
        mask = items_above(numbers, at, np.uint32(FRESH - 1))
        while mask:
            index, mask = at + lowest_bit(mask), mask & mask - ONE
            numbers[index] = terms[numbers[index] - FRESH]


@kernel(writes="numbers places", usual=0.2)
def number_by_appearance(numbers: Ids, places: Ids) -> Ints:
    """Number terms anew, by first appearance, and return the old number of each. 0 stays 0.

    `places` has an entry for each term, and is all 0 before and after.
    """
    used = np.empty(min(len(places), len(numbers)) + 1, np.int64)
    used[0], places[0], count = 0, 1, 1  # A place is one more than the new number.
    for index in range(len(numbers)):
        term = numbers[index]
        if places[term] == 0:
            used[count] = term
            count = places[term] = count + 1
        numbers[index] = places[term] - 1
    for index in range(count):
        places[used[index]] = 0
    return used[:count]
