"""What the default model knows of a phrase, and the log of the odds that it is a key phrase."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Floats, Ids, Ints, inline, kernel, signed, step
from sentrank.jit.simd import BLOCK, count_bits, items_above, low_bits, write_places
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.phrases.candidates import LONGEST, Phrases, words_of
from sentrank.kernels.phrases.notes import (
    BOUND_WORDS,
    CAPITAL,
    CAPITAL_WORDS,
    CLOSES_RUN,
    COMMON,
    COMMON_WORDS,
    CUTS_AFTER,
    CUTS_BEFORE,
    LETTER_COUNT,
    NAMED,
    NUMBERS,
    OPENS_RUN,
    SHORT_WORDS,
    TERMS,
    Notes,
    Text,
    log,
    note_words,
)
from sentrank.kernels.phrases.tokens import VARIANTS

NAMES = (
    *("constant", "count", "repeated", "earliness", "opening", "position", "spread"),
    *("two", "three", "more", "compound", "stop_words", "letters", "short_word", "number"),
    *("fills", "opens", "closes", "nested", "cohesion", "frequency", "last_frequency"),
    *("name", "acronym", "cut_name", "common_first", "common_last", "common", "single_count"),
)
CONSTANT, COUNT, REPEATED, EARLINESS, EARLY, POSITION, SPREAD = range(7)
TWO, THREE, MORE, COMPOUND, STOP_WORDS, LETTERS, SHORT_WORD, HAS_NUMBER = range(7, 15)
FILLS, OPENS, CLOSES, NESTED, COHESION, FREQUENCY, LAST_FREQUENCY = range(15, 22)
NAME, ACRONYM, CUT_NAME, COMMON_FIRST, COMMON_LAST, COMMON_ALL, SINGLE_COUNT, WIDTH = range(22, 30)
TOTAL = WIDTH  # A further column has the score.
_AT_ONCE, _STRIDE = 64, 72  # Phrases whose features are stored, a column after another.

HALF_LONG = 800  # The words of a text that takes half of each set of weights.
# What is counted over a phrase's occurrences.
_FILLS, _OPENS, _CLOSES, _NAMES, _CUT_NAMES, _FIRST, _LAST, _LONGER, _SUMS = range(9)
# Further facts of a phrase. Two have the halves of its tallies, and two the flags of its edges.
_TIMES, _WORDS, _RAREST, _LOW, _HIGH, _OPENING, _CLOSING, _FACTS = range(_SUMS, _SUMS + 8)
_SHARES = (
    *((FILLS, _FILLS), (OPENS, _OPENS), (CLOSES, _CLOSES)),
    *((NESTED, _LONGER), (NAME, _NAMES), (CUT_NAME, _CUT_NAMES)),
)
_WITHIN = np.repeat([0.0, 1.0], LONGEST)  # Looked up, so that a word past the end counts 0.
_LISTED = 16 * BLOCK  # Entries of `Phrases.numbers` whose occurrences are listed at once.


class Model(NamedTuple):
    choices: Ints  # For each row: its set of weights.
    weights: Floats  # For each set: `WIDTH` for a short text, and then as many for a long one.
    edges: Floats  # For each entry, a weight for each role.


class Room(NamedTuple):
    sums: Ids  # `_SUMS` for each of the row's phrases.
    edges: np.ndarray  # For each: the weights of the words at the edges of its occurrences.
    listed: Ids
    facts: Ids  # Of the phrases whose features are being made, a column after another.


@kernel(writes="scores table")
def phrase_odds(text: Text, phrases: Phrases, model: Model, scores: Floats, table: Floats) -> None:
    """Fill in the `scores`. A `table` that is not empty gets `WIDTH` features for each phrase."""
    size, most = longest_group(text.words) + LONGEST, longest_group(phrases.offsets)
    notes = Notes(
        np.zeros(VARIANTS * text.vocabulary_size, np.uint32),
        np.zeros(size, np.uint32),
        np.zeros(size, np.uint32),
        np.zeros(size),
        np.zeros(size, np.uint64),
        np.zeros(size, np.uint8),
        np.zeros(size),
        np.zeros(size),
    )
    room = Room(
        np.empty(_SUMS * most, np.uint32),
        np.empty(most, np.float32),
        np.empty(_LISTED + BLOCK, np.uint32),
        np.empty(cell(_FACTS, 0), np.uint32),
    )
    weights, cells = np.empty(WIDTH), np.empty(cell(TOTAL + 1, 0))
    scores[0] = 0.0
    for row in range(len(text.rows) - 1):
        start, end = text.words[row], text.words[row + 1]
        length = note_words(text, model.edges, row, notes)
        add_occurrences(phrases, row, start, end, notes, room)
        own = model.weights[2 * WIDTH * model.choices[row] :]
        longness = (end - start) / (end - start + HALF_LONG)
        for feature in range(WIDTH):
            weights[feature] = own[feature] + longness * (own[WIDTH + feature] - own[feature])
        lowest, highest = phrases.offsets[row], phrases.offsets[row + 1]
        for first in range(lowest, highest, _AT_ONCE):
            count = min(_AT_ONCE, highest - first)
            read_phrases(phrases, first, count, start, first - lowest, notes, room, cells)
            finish_features(room.facts, count, 1 / length, cells)
            weigh_features(cells, count, weights)
            for index in range(count):
                scores[first + index] = cells[cell(TOTAL, index)]
            for item in range(count * WIDTH if len(table) else 0):
                table[first * WIDTH + item] = cells[cell(item % WIDTH, item // WIDTH)]


@step
def add_occurrences(
    phrases: Phrases, row: int, start: int, end: int, notes: Notes, room: Room
) -> None:
    """Fill the sums of the phrases of a row, whose words are those from `start` to `end`."""
    (sums, edges, listed, _), lowest, numbers = room, phrases.offsets[row], phrases.numbers
    for phrase in range(phrases.offsets[row + 1] - lowest):
        for at in range(_SUMS):
            sums[_SUMS * phrase + at] = 0xFFFFFFFF * (at == _FIRST)
        edges[phrase] = 0
    base, size, shorter, before = LONGEST * start, LONGEST * (end - start), 0, -1
    for stretch in range(0, size, _LISTED):
        count = 0
        for at in range(stretch, min(stretch + _LISTED, size), BLOCK):
            mask = items_above(numbers, base + at, np.uint32(0)) & low_bits(size - at)
            write_places(listed, count, mask, at, BLOCK // 2)
            count += count_bits(mask)
        for index in listed[:count]:
            first = signed(index // np.uint32(LONGEST))
            last, phrase = index - (LONGEST - 1) * first, signed(numbers[base + index])
            at, opening, closing = _SUMS * (phrase - lowest), notes.flags[first], notes.flags[last]
            opens, closes = opening & OPENS_RUN != 0, closing & CLOSES_RUN != 0
            may_name = opening & (CAPITAL if last > first else NAMED) != 0
            sums[at + _FILLS] += opens & closes
            sums[at + _OPENS] += opens
            sums[at + _CLOSES] += closes
            sums[at + _NAMES] += may_name & (closing & CAPITAL != 0)
            sums[at + _CUT_NAMES] += opening & CUTS_BEFORE | closing & CUTS_AFTER != 0
            sums[at + _FIRST] = min(sums[at + _FIRST], notes.places[first])
            sums[at + _LAST] = max(sums[at + _LAST], notes.places[first])
            edges[phrase - lowest] += notes.openings[first] + notes.closings[last]
            times = phrases.counts[phrase]
            if (times > 1) & (last > first):  # Its parts are nested in a phrase that recurs.
                later = signed(numbers[base + index + LONGEST - 1])
                for part in (shorter * (before == first), later):
                    if part:
                        longer = _SUMS * (part - lowest) + _LONGER
                        sums[longer] = max(sums[longer], times)
            shorter, before = phrase, first


@step
def read_phrases(
    phrases: Phrases,
    lowest: int,
    count: int,
    start: int,
    place: int,
    notes: Notes,
    room: Room,
    cells: Floats,
) -> None:
    """What `finish_features` makes the features of, for the row's phrases from a `place` on.

    No step depends on a phrase's length, which the CPU could not foresee.
    """
    facts = room.facts
    for at in range(count):
        first, last = words_of(phrases, lowest + at)
        first, last = first - start, last - start
        frequency, rarest = notes.logs[first], notes.counts[first]
        for further in range(1, LONGEST):
            frequency += notes.logs[first + further] * _WITHIN[LONGEST + last - first - further]
            rarest = min(rarest, notes.counts[min(first + further, last)])
        cells[cell(FREQUENCY, at)], cells[cell(LAST_FREQUENCY, at)] = frequency, notes.logs[last]
        tallies = notes.tallies[last + 1] - notes.tallies[first]
        facts[cell(_LOW, at)], facts[cell(_HIGH, at)] = tallies, tallies >> np.uint64(32)
        facts[cell(_WORDS, at)], facts[cell(_RAREST, at)] = last + 1 - first, rarest
        facts[cell(_OPENING, at)], facts[cell(_CLOSING, at)] = notes.flags[first], notes.flags[last]
    for at in range(count):
        for column in range(_SUMS):
            facts[cell(column, at)] = room.sums[_SUMS * (place + at) + column]
    for at in range(count):
        facts[cell(_TIMES, at)] = phrases.counts[lowest + at]
        cells[cell(TOTAL, at)] = room.edges[place + at]
    for at in range(count):  # The rare call would take the registers of the loops above.
        cells[cell(COUNT, at)] = log(signed(facts[cell(_TIMES, at)]))
        cells[cell(EARLINESS, at)] = log(signed(facts[cell(_FIRST, at)]) + 8)


@step
def finish_features(facts: Ids, count: int, step_size: float, cells: Floats) -> None:
    """The loop is so plain that it runs in vector steps."""
    for at in range(count):
        times, first = fact(facts, _TIMES, at), fact(facts, _FIRST, at)
        size, bound = tally(facts, TERMS, at), tally(facts, BOUND_WORDS, at)
        words, share = fact(facts, _WORDS, at) - bound, 1 / times
        opening, closing = facts[cell(_OPENING, at)], facts[cell(_CLOSING, at)]
        cells[cell(CONSTANT, at)], cells[cell(REPEATED, at)] = 1, times > 1
        cells[cell(EARLY, at)], cells[cell(POSITION, at)] = 10 / (10 + first), first * step_size
        cells[cell(SPREAD, at)] = (fact(facts, _LAST, at) - first) * step_size
        cells[cell(TWO, at)], cells[cell(THREE, at)] = words == 2, words == 3
        cells[cell(MORE, at)], cells[cell(COMPOUND, at)] = words > 3, bound > 0
        cells[cell(STOP_WORDS, at)] = (opening & closing & CAPITAL == 0) & (size < words)
        cells[cell(LETTERS, at)] = tally(facts, LETTER_COUNT, at) / (12 * size)
        cells[cell(SHORT_WORD, at)] = tally(facts, SHORT_WORDS, at) > 0
        cells[cell(HAS_NUMBER, at)] = tally(facts, NUMBERS, at) > 0
        cells[cell(COHESION, at)] = times / fact(facts, _RAREST, at) * (size > 1)
        cells[cell(FREQUENCY, at)] /= size
        cells[cell(ACRONYM, at)] = tally(facts, CAPITAL_WORDS, at) == size
        cells[cell(COMMON_FIRST, at)] = opening & COMMON != 0
        cells[cell(COMMON_LAST, at)] = closing & COMMON != 0
        cells[cell(COMMON_ALL, at)] = tally(facts, COMMON_WORDS, at) == size
        cells[cell(SINGLE_COUNT, at)] = cells[cell(COUNT, at)] * (size == 1)
        cells[cell(TOTAL, at)] *= share
        for feature, column in _SHARES:
            cells[cell(feature, at)] = fact(facts, column, at) * share


@step
def weigh_features(cells: Floats, count: int, weights: Floats) -> None:
    for feature in range(1, WIDTH, 4):
        one, two = weights[feature], weights[feature + 1]
        three, four = weights[feature + 2], weights[feature + 3]
        own, totals = cells[cell(feature, 0) :], cells[cell(TOTAL, 0) :]
        constant = weights[CONSTANT] * (feature == 1)
        for at in range(count):
            pair = one * own[cell(0, at)] + two * own[cell(1, at)]
            totals[at] += constant + pair + (three * own[cell(2, at)] + four * own[cell(3, at)])


@inline
def cell(column: int, index: int) -> int:
    return _STRIDE * column + index


@inline
def fact(facts: Ids, column: int, index: int) -> float:
    """As a signed number it converts in one step."""
    return np.int32(facts[cell(column, index)]) + 0.0


@inline
def tally(facts: Ids, shift: int, index: int) -> float:
    return np.int32(facts[cell(_LOW + shift // 32, index)] >> shift % 32 & 0xFF) + 0.0
