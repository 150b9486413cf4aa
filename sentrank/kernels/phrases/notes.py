"""What the features of phrases need to know of each word of a row, worked out once."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Floats, Ids, Ints, Keys, inline, signed, step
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
    return length


@step
def note_edges(text: Text, edges: Floats, start: int, end: int, notes: Notes) -> None:
    """The first word of a row has no link, so none reaches into another row."""
    tokens, entries = text.tokens, text.entries
    for word in range(start, end):
        before, after = max(word - 1, start), min(word + 1, end - 1)
        follows = tokens.links[word] >= SPACED
        goes_on = (tokens.links[after] >= SPACED) & (after > word)
        own, is_capital = 4 * signed(entries[word]), is_capitalised(tokens, word)
        notes.openings[word - start] = (
            edges[4 * entries[before] * follows + BEFORE] + edges[own + FIRST]
        )
        notes.closings[word - start] = (
            edges[own + LAST] + edges[4 * entries[after] * goes_on + AFTER]
        )
        flags = OPENS_RUN * ((not follows) | (tokens.terms[before] == STOP))
        flags |= CLOSES_RUN * ((not goes_on) | (tokens.terms[after] == STOP))
        flags |= COMMON * text.common[word]
        if is_capital:
            is_name = tokens.links[word] != OPENING
            flags |= CAPITAL | NAMED * is_name | CUTS_AFTER * name_goes_on(tokens, word, 1)
            flags |= CUTS_BEFORE * (is_name and name_goes_on(tokens, word, -1))
        notes.flags[word - start] = flags


@inline
def name_goes_on(tokens: Tokens, word: int, direction: int) -> bool:
    """Whether the neighbour has a capital too, or the one beyond a word such as "of"."""
    for _ in range(2):
        link, word = max(word, word + direction), word + direction
        if link == len(tokens.links) or tokens.links[link] < SPACED:
            return False
        if tokens.shapes[word] != LINKING:
            return is_capitalised(tokens, word) & (tokens.terms[word] != STOP)
    return False


@inline
def is_capitalised(tokens: Tokens, word: int) -> bool:
    return (tokens.shapes[word] == CAPITALISED) | (tokens.shapes[word] == CAPITALS)


@inline
def log(count: int) -> float:
    return _LOGS[count] if count < len(_LOGS) else long_log(count + 0.0)


@step
def long_log(value: float) -> float:
    return np.log(value)
