"""Every run of a few words that could be a phrase. Runs of the same terms are one phrase."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ids, Ints, Keys, inline, kernel, signed, step
from sentrank.kernels.arrays import STOP
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.phrases.tokens import (
    BOUND,
    BREAK_WITHIN,
    LINKING,
    NUMBER,
    SPACED,
    VARIANTS,
    Tokens,
)

LONGEST = 5  # Words, where each part of "state-of-the-art" is one.
_MOST_STOP_WORDS = 2  # Within a phrase, as in "law of the sea".
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Phrases(NamedTuple):
    """They are numbered from 1 through the batch, in order of first occurrence."""

    offsets: Ints  # Groups them by row, from 1 on.
    numbers: Ids  # `LONGEST` for each word: the phrase of each length that starts there, or 0.
    firsts: Ids  # For each phrase: the index in `numbers` of its first unbroken occurrence.
    counts: Ids
    broken: Bools  # Whether a line break lies in every occurrence, so that none can be shown.


class Tables(NamedTuple):
    singles: Ids  # For each term, the phrase that it makes alone.
    slots: Ids  # The longer phrases, by their hashes.
    keys: Keys  # The hash of each phrase of the row.


@kernel(writes="phrases")
def fill_phrases(rows: Ints, tokens: Tokens, vocabulary_size: int, phrases: Phrases) -> None:
    """Fill arrays that have room for `LONGEST` phrases a word. `rows` group the words.

    Phrases are told apart by a hash of 64 bits.
    """
    longest = LONGEST * longest_group(rows)
    singles, slots = (
        np.zeros(VARIANTS * vocabulary_size, np.uint32),
        np.zeros(longest + 1, np.uint32),
    )
    tables = Tables(singles, slots, np.empty(longest + 1, np.uint64))
    phrases.offsets[0], phrases.firsts[0], phrases.counts[0] = 1, 0, 0
    phrases.broken[0] = False
    for row in range(len(rows) - 1):
        lowest = phrases.offsets[row]
        phrases.offsets[row + 1] = add_row(
            tokens, rows[row], rows[row + 1], lowest, tables, phrases
        )


@step
def add_row(
    tokens: Tokens, start: int, end: int, lowest: int, tables: Tables, phrases: Phrases
) -> int:
    """Returns the next number. What earlier rows left in the tables is below `lowest`, so free."""
    terms, links, (singles, slots, keys) = tokens.terms, tokens.links, tables
    (_, numbers, firsts, counts, broken), count, size = (
        phrases,
        lowest,
        LONGEST * (end - start) + 1,
    )
    for index in range(LONGEST * start, LONGEST * end):
        numbers[index] = 0
    for first in range(start, end):
        if links[first] == BOUND or (terms[first] == STOP and not is_bound(links, first + 1)):
            continue
        key, stop_words, has_word, is_broken = np.uint64(0), 0, False, False
        for last in range(first, min(first + LONGEST, end)):
            stop_words += terms[last] == STOP
            if (last > first and links[last] < SPACED) or stop_words > _MOST_STOP_WORDS:
                break
            is_joined = last == first or links[last] == BOUND or tokens.shapes[last] == LINKING
            if terms[last] == STOP and not is_joined and terms[last - 1] != STOP:
                break
            key = (key ^ key >> np.uint64(29) ^ np.uint64(terms[last] + 1)) * _MIXER
            is_broken |= tokens.wraps[last] >= (BREAK_WITHIN if last == first else 1)
            has_word |= terms[last] != STOP and is_word(tokens, last)
            # A hyphen before a lone stop word is likelier a dash.
            is_cut = is_bound(links, last + 1) and (
                terms[last + 1] != STOP or is_bound(links, last + 2)
            )
            if terms[last] == STOP or is_cut or not has_word:
                continue
            if last == first:
                table, slot = singles, signed(terms[first])
            else:
                table, slot = (
                    slots,
                    signed((key >> np.uint64(32)) * np.uint64(size) >> np.uint64(32)),
                )
                while slots[slot] >= lowest and keys[slots[slot] - lowest] != key:
                    slot = slot + 1 if slot + 1 < size else 0
            index = LONGEST * first + last - first
            if table[slot] < lowest:
                table[slot], keys[count - lowest] = count, key
                firsts[count], counts[count], broken[count] = index, 0, is_broken
                count += 1
            elif broken[table[slot]] and not is_broken:
                firsts[table[slot]], broken[table[slot]] = index, False
            numbers[index] = table[slot]
            counts[table[slot]] += 1
    return count


@kernel()
def flags_of_terms(flags: Bools, terms: Ids) -> Bools:
    """`flags[terms]`, for which numpy would first widen the `terms`."""
    taken = np.empty(len(terms), np.bool_)
    for word in range(len(terms)):
        taken[word] = flags[terms[word]]
    return taken


@inline
def is_bound(links: Bytes, word: int) -> bool:
    return word < len(links) and links[word] == BOUND


@inline
def is_word(tokens: Tokens, word: int) -> bool:
    """A number or a lone letter makes no phrase."""
    return tokens.shapes[word] != NUMBER and tokens.ends[word] - tokens.starts[word] > 1


@inline
def words_of(phrases: Phrases, phrase: int) -> tuple[int, int]:
    """The first and the last word of its first occurrence."""
    first, further = divmod(signed(phrases.firsts[phrase]), LONGEST)
    return first, first + further
