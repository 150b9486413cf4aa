"""How well a phrase starts or ends at each word. Spellings and endings stand in for a tagger."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Floats, Ids, Keys, inline, kernel, signed
from sentrank.kernels.phrases.tokens import SPACED, Tokens, packed

BEFORE, FIRST, LAST, AFTER = range(4)  # The roles of a word to a phrase.
LONGEST_SPELLING, ENDING = 7, 3  # Bytes. A longer word is known by its ending alone.
SLOT_BITS = 12
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_IS_ENDING = np.uint64(1 << 63)


class Spellings(NamedTuple):
    """A hash table. Entry 0 stands for all that it lacks."""

    keys: Keys
    entries: Ids


@kernel()
def spelling_table(data: Bytes, starts: Ids, ends: Ids) -> Spellings:
    """Entries count from 1. One that starts with a hyphen is an ending."""
    table = Spellings(np.zeros(1 << SLOT_BITS, np.uint64), np.zeros(1 << SLOT_BITS, np.uint32))
    for entry in range(len(starts)):
        is_ending = data[starts[entry]] == 0x2D
        key = packed(data, signed(starts[entry]) + is_ending, signed(ends[entry]))
        key = key | _IS_ENDING if is_ending else key
        slot = slot_of(table, key)
        table.keys[slot], table.entries[slot] = key, entry + 1
    return table


@kernel()
def spelling_entries(data: Bytes, tokens: Tokens, table: Spellings) -> Ids:
    """For each word, the entry of its spelling, or else that of its ending."""
    entries = np.empty(len(tokens.terms), np.uint32)
    for word in range(len(entries)):
        start, end, entry = signed(tokens.starts[word]), signed(tokens.ends[word]), np.uint32(0)
        if end - start <= LONGEST_SPELLING:
            entry = table.entries[slot_of(table, packed(data, start, end))]
        if entry == 0 and end - start > ENDING:
            entry = table.entries[slot_of(table, packed(data, end - ENDING, end) | _IS_ENDING)]
        entries[word] = entry
    return entries


@inline
def slot_of(table: Spellings, key: np.uint64) -> int:
    slot = signed(key * _MIXER >> np.uint64(64 - SLOT_BITS))
    while table.keys[slot] != 0 and table.keys[slot] != key:
        slot = (slot + 1) % (1 << SLOT_BITS)
    return slot


@inline
def opening_weight(tokens: Tokens, entries: Ids, weights: Floats, word: int) -> float:
    before = entries[word - 1] if tokens.links[word] >= SPACED else np.uint32(0)
    return weights[4 * before + BEFORE] + weights[4 * entries[word] + FIRST]


@inline
def closing_weight(tokens: Tokens, entries: Ids, weights: Floats, word: int) -> float:
    goes_on = word + 1 < len(entries) and tokens.links[word + 1] >= SPACED
    after = entries[word + 1] if goes_on else np.uint32(0)
    return weights[4 * entries[word] + LAST] + weights[4 * after + AFTER]
