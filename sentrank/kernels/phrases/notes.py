"""What the features of phrases need to know of each word of a row, worked out once."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Floats, Ids, Ints, Keys, inline, signed, step
from sentrank.jit.simd import BLOCK, ONE, bit_at, items_above, low_bits, lowest_bit, masks_of
from sentrank.kernels.arrays import STOP
from sentrank.kernels.phrases.edges import AFTER, BEFORE, FIRST, LAST
from sentrank.kernels.phrases.tokens import (
    BOUND,
    CAPITALISED,
    CAPITALS,
    LINKING,
    NUMBER,
    OPENING,
    SPACED,
    Tokens,
)

# A word may open or close a run of terms, have a capital, be a name as it opens no sentence, go on
# a name that starts before it or after it, and be on the fuller stop list.
OPENS_RUN, CLOSES_RUN, CAPITAL, NAMED, CUTS_BEFORE, CUTS_AFTER, COMMON = (1 << n for n in range(7))
# Where each byte lies in `Notes.tallies`. Only the last counts stop words too.
TERMS, LETTER_COUNT, SHORT_WORDS, NUMBERS, CAPITAL_WORDS, COMMON_WORDS, BOUND_WORDS = range(
    0, 56, 8
)
_REACH = 2  # Words to each side that tell whether a name goes on.
_SHAPES = ((CAPITALISED, CAPITALS),), ((LINKING, LINKING),)
_LINKS = ((SPACED, BOUND),), ((OPENING, OPENING),)
_LOGS = np.log(np.arange(4096).clip(1))


class Text(NamedTuple):
    rows: Ints  # Groups documents by row.
    words: Ints  # Groups words by row.
    documents: Ints  # Groups words by document.
    tokens: Tokens
    common: Bools  # For each word: whether the fuller stop list has it.
    entries: Ids  # For each word: its entry among the weights of edges.
    vocabulary_size: int


class Notes(NamedTuple):
    """All but the first have an entry for each word of the row."""

    terms: Ids  # The count of each. It is all 0 between rows.
    places: Ids  # The word's number in its own document.
    counts: Ids  # That of its term, or the highest number for a stop word.
    logs: Floats  # Of that count, or 0.
    tallies: Keys  # Sums over the words before it. The bytes of a difference are a phrase's.
    flags: Bytes
    openings: Floats  # The weight of a phrase's start here.
    closings: Floats


@step
def note_words(text: Text, edges: Floats, row: int, notes: Notes) -> int:
    """Fill in the notes, and return the words of the row's longest document."""
    tokens, start, end, length = text.tokens, text.words[row], text.words[row + 1], 1
    terms, links, shapes, total = tokens.terms, tokens.links, tokens.shapes, np.uint64(0)
    for document in range(text.rows[row], text.rows[row + 1]):
        first, last = text.documents[document], text.documents[document + 1]
        length = max(length, last - first)
        for word in range(first, last):
            notes.places[word - start] = word - first
    for word in range(start, end):
        notes.terms[terms[word]] += 1
    notes.terms[STOP] = 1
    for word in range(start, end):
        at, count = word - start, notes.terms[terms[word]]
        notes.counts[at], notes.logs[at] = count | -signed(terms[word] == STOP), log(signed(count))
    for word in range(start, end):
        notes.terms[terms[word]] = 0
    for word in range(start, end):  # It runs in vector steps.
        size = signed(tokens.ends[word]) - signed(tokens.starts[word])
        own = 1 << TERMS | min(size, 12) << LETTER_COUNT | (size < 3) << SHORT_WORDS
        own |= (shapes[word] == NUMBER) << NUMBERS | (shapes[word] == CAPITALS) << CAPITAL_WORDS
        own = (own | text.common[word] << COMMON_WORDS) * (terms[word] != STOP)
        notes.tallies[word - start + 1] = own | (links[word] == BOUND) << BOUND_WORDS
    for at in range(1, end - start + 1):
        total += notes.tallies[at]
        notes.tallies[at] = total
    note_edges(text, edges, start, end, notes)
    note_names(tokens, start, end, notes.flags)
    return length


@step
def note_edges(text: Text, edges: Floats, start: int, end: int, notes: Notes) -> None:
    """The first word of a row has no link, so none reaches into another row."""
    tokens, entries = text.tokens, text.entries
    for word in range(start, end):
        before, after = max(word - 1, start), min(word + 1, end - 1)
        follows = tokens.links[word] >= SPACED
        goes_on = (tokens.links[after] >= SPACED) & (after > word)
        own = 4 * signed(entries[word])
        notes.openings[word - start] = (
            edges[4 * entries[before] * follows + BEFORE] + edges[own + FIRST]
        )
        notes.closings[word - start] = (
            edges[own + LAST] + edges[4 * entries[after] * goes_on + AFTER]
        )
        flags = OPENS_RUN * ((not follows) | (tokens.terms[before] == STOP))
        flags |= CLOSES_RUN * ((not goes_on) | (tokens.terms[after] == STOP))
        notes.flags[word - start] = flags | COMMON * text.common[word]


@step
def note_names(tokens: Tokens, start: int, end: int, flags: Bytes) -> None:
    """A name goes on if the neighbour has a capital too, or the one beyond a word such as "of"."""
    for first in range(start, end, BLOCK - 2 * _REACH):
        at = max(first - _REACH, start)
        is_capital, is_linking = masks_of(tokens.shapes, at, _SHAPES)
        is_linked, is_opening = masks_of(tokens.links, at, _LINKS)
        is_name = is_capital & items_above(tokens.terms, at, np.uint32(STOP))
        later, earlier = (is_linked & is_name) >> ONE, is_linked & is_name << ONE
        later |= (is_linked & is_linking & later) >> ONE
        earlier |= is_linked & (is_linking & earlier) << ONE
        own = (
            is_capital & low_bits(min(first + BLOCK - 2 * _REACH, end) - at) & ~low_bits(first - at)
        )
        while own:
            word, own = lowest_bit(own), own & own - ONE
            found = NAMED * bit_at(~is_opening, word) | CUTS_BEFORE * bit_at(earlier, word)
            flags[at + word - start] |= CAPITAL | found | CUTS_AFTER * bit_at(later, word)


@inline
def log(count: int) -> float:
    return _LOGS[count] if count < len(_LOGS) else long_log(count + 0.0)


@step
def long_log(value: float) -> float:
    return np.log(value)
