"""Every run of a few words that could be a phrase. Runs of the same terms are one phrase."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ids, Ints, Keys, inline, kernel, signed, step
from sentrank.jit.simd import (
    BLOCK,
    ONE,
    all_bits_if,
    bit_at,
    items_above,
    low_bits,
    lowest_bit,
    masks_of,
    prefetch,
)
from sentrank.kernels.arrays import STOP
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.phrases.tokens import BOUND, BREAK_WITHIN, LINKING, NUMBER, SPACED, Tokens

LONGEST = 5  # Words, where each part of "state-of-the-art" is one.
_FIRSTS = BLOCK - LONGEST - 1  # Words of a block that may start a phrase. The rest can end it.
_LINKS = ((BOUND, BOUND),), ((SPACED, BOUND),)
_SHAPES = ((NUMBER, NUMBER),), ((LINKING, LINKING),)
_WRAPS = ((BREAK_WITHIN, 0xFF),), ((1, 0xFF),)
_BROKEN = 1 << 31  # Until a row is done, it puts an occurrence with a line break after all others.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.full(LONGEST, _MIXER).cumprod()


class Phrases(NamedTuple):
    """They are numbered from 1 through the batch, in order of first occurrence."""

    offsets: Ints  # Groups them by row, from 1 on.
    numbers: Ids  # `LONGEST` for each word: the phrase of each length that starts there, or 0.
    firsts: Ids  # For each phrase: the index in `numbers` of its first unbroken occurrence.
    counts: Ids
    broken: Bools  # Whether a line break lies in every occurrence, so that none can be shown.


class Tables(NamedTuple):
    slots: Ids  # The phrases, by their hashes.
    keys: Keys  # The hash of each phrase of the row.
    # For a block of words:
    endings: Keys  # For each length, a mask of the words at which such a phrase starts.
    listed: Ids  # Its phrases, each as 8 times its first word, plus its further words.
    prefixes: Keys  # The hash of all terms before each word.
    own_keys: Keys  # For each that is listed.
    numbers: Ids  # Likewise: its first slot, and then its number.


@kernel(writes="phrases")
def fill_phrases(rows: Ints, tokens: Tokens, phrases: Phrases) -> None:
    """Fill arrays that have room for `LONGEST` phrases a word. `rows` group the words.

    Phrases are told apart by a hash of 64 bits.
    """
    longest = LONGEST * longest_group(rows)
    tables = Tables(
        np.zeros(longest + 1, np.uint32),
        np.empty(longest + 1, np.uint64),
        np.empty(LONGEST, np.uint64),
        np.empty(LONGEST * BLOCK, np.uint32),
        np.zeros(BLOCK + 1, np.uint64),
        np.empty(LONGEST * BLOCK, np.uint64),
        np.empty(LONGEST * BLOCK, np.uint32),
    )
    phrases.offsets[0], phrases.firsts[0], phrases.counts[0] = 1, 0, 0
    phrases.broken[0] = False
    for row in range(len(rows) - 1):
        lowest = count = phrases.offsets[row]
        end, size = rows[row + 1], LONGEST * (rows[row + 1] - rows[row]) + 1
        for at in range(rows[row], end, _FIRSTS):
            listed = list_phrases(tokens, at, min(end - at, BLOCK), tables)
            for index in range(LONGEST * at, LONGEST * min(at + _FIRSTS, end)):
                phrases.numbers[index] = 0
            before, count = count, number_phrases(listed, lowest, count, size, tables)
            for phrase in range(before, count):
                phrases.firsts[phrase], phrases.counts[phrase] = 2 * _BROKEN - 1, 0
            count_phrases(tokens.wraps, at, listed, tables, phrases)
        for phrase in range(lowest, count):
            phrases.broken[phrase] = phrases.firsts[phrase] >= _BROKEN
            phrases.firsts[phrase] &= _BROKEN - 1
        phrases.offsets[row + 1] = count


@step
def list_phrases(tokens: Tokens, at: int, words: int, tables: Tables) -> int:
    """List and count those that start in a block. Each mask has a bit for each of its `words`."""
    is_long = prefix = np.uint64(0)
    for word in range(words):
        size = tokens.ends[at + word] - tokens.starts[at + word]
        is_long |= np.uint64(size > 1) << np.uint64(word)
        tables.prefixes[word + 1] = prefix = prefix * _MIXER + tokens.terms[at + word] + ONE
    is_term = items_above(tokens.terms, at, np.uint32(STOP))
    is_bound, is_linked = masks_of(tokens.links, at, _LINKS)
    is_number, is_linking = masks_of(tokens.shapes, at, _SHAPES)
    is_word = is_term & is_long & ~is_number  # A number or a lone letter makes no phrase.
    goes_on = is_linked & (is_term | is_bound | is_linking | ~is_term << ONE) & low_bits(words)
    # A hyphen before a lone stop word is likelier a dash.
    may_end = is_term & ~((is_bound & (is_term | is_bound >> ONE)) >> ONE)
    is_open = ~is_bound & (is_term | is_bound >> ONE) & low_bits(min(words, _FIRSTS))
    has_word = one_stop = two_stops = firsts = np.uint64(0)
    for further in range(LONGEST):
        shift = np.uint64(further)
        is_stop = ~is_term >> shift
        is_open &= ~(two_stops & is_stop)  # Two are allowed, as in "law of the sea".
        one_stop, two_stops = one_stop | is_stop, two_stops | one_stop & is_stop
        has_word |= is_word >> shift
        tables.endings[further] = is_open & has_word & may_end >> shift
        firsts |= tables.endings[further]
        is_open &= goes_on >> shift + ONE
    count = 0
    while firsts:
        first, firsts = lowest_bit(firsts), firsts & firsts - ONE
        for further in range(LONGEST):
            tables.listed[count] = 8 * first + further
            count += bit_at(tables.endings[further], first)
    return count


@step
def number_phrases(listed: int, lowest: int, count: int, size: int, tables: Tables) -> int:
    """Returns the next number. What earlier rows left in the tables is below `lowest`, so free.

    The CPU could not foresee which phrases are new, so each is written as if it were.
    """
    slots, keys, _, items, prefixes, own_keys, numbers = tables
    for item in range(listed):
        first, further = signed(items[item]) >> 3, signed(items[item]) & 7
        own_keys[item] = key = prefixes[first + further + 1] - prefixes[first] * _POWERS[further]
        numbers[item] = (key * _MIXER >> np.uint64(32)) * np.uint64(size) >> np.uint64(32)
        prefetch(slots, numbers[item])
    for item in range(listed):
        key, slot = own_keys[item], signed(numbers[item])
        while True:
            place = signed(slots[slot]) - lowest
            is_known = all_bits_if(place >= 0)
            if not is_known & all_bits_if(keys[place & is_known] != key):
                break
            slot = slot + 1 if slot + 1 < size else 0
        slots[slot] = numbers[item] = count + (place + lowest - count & is_known)
        keys[count - lowest] = key
        count += 1 + is_known
    return count


@step
def count_phrases(wraps: Bytes, at: int, listed: int, tables: Tables, phrases: Phrases) -> None:
    breaks_within, breaks = masks_of(wraps, at, _WRAPS)
    for item in range(listed):
        first, further = signed(tables.listed[item]) >> 3, signed(tables.listed[item]) & 7
        later = breaks >> np.uint64(first + 1) & low_bits(further)
        is_broken = bit_at(breaks_within, first) | (later != 0)
        index, number = LONGEST * (at + first) + further, tables.numbers[item]
        phrases.firsts[number] = min(phrases.firsts[number], index + _BROKEN * is_broken)
        phrases.counts[number] += 1
        phrases.numbers[index] = number


@kernel()
def flags_of_terms(flags: Bools, terms: Ids) -> Bools:
    """`flags[terms]`, for which numpy would first widen the `terms`."""
    taken = np.empty(len(terms), np.bool_)
    for word in range(len(terms)):
        taken[word] = flags[terms[word]]
    return taken


@inline
def words_of(phrases: Phrases, phrase: int) -> tuple[int, int]:
    """The first and the last word of its first occurrence."""
    first, further = divmod(signed(phrases.firsts[phrase]), LONGEST)
    return first, first + further
