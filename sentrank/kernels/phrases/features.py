"""What the default model knows of a phrase, and the log of the odds that it is a key phrase."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Floats, Ids, Ints, inline, kernel, signed, step
from sentrank.jit.simd import ONE, lowest_bit
from sentrank.kernels.arrays import STOP
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.phrases.candidates import LONGEST, Phrases, words_of
from sentrank.kernels.phrases.edges import closing_weight, opening_weight
from sentrank.kernels.phrases.tokens import (
    BOUND,
    CAPITALISED,
    CAPITALS,
    LINKING,
    NUMBER,
    OPENING,
    SPACED,
    VARIANTS,
    Tokens,
)

NAMES = (
    *("constant", "count", "repeated", "earliness", "opening", "position", "spread"),
    *("two", "three", "more", "compound", "stop_words", "letters", "short_word", "number"),
    *("fills", "opens", "closes", "nested", "cohesion", "frequency", "last_frequency"),
    *("name", "acronym", "cut_name", "common_first", "common_last", "common", "single_count"),
)
CONSTANT, COUNT, REPEATED, EARLINESS, EARLY, POSITION, SPREAD = range(7)
TWO, THREE, MORE, COMPOUND, STOP_WORDS, LETTERS, SHORT_WORD, HAS_NUMBER = range(7, 15)
FILLS, OPENS, CLOSES, NESTED, COHESION, FREQUENCY, LAST_FREQUENCY = range(15, 22)
NAME, ACRONYM, CUT_NAME, COMMON_FIRST, COMMON_LAST, COMMON, SINGLE_COUNT, WIDTH = range(22, 30)

HALF_LONG = 800  # The words of a text that takes half of each set of weights.
_LOGS = np.log(np.arange(1024).clip(1))
# The sums over a phrase's occurrences.
_FILLS, _OPENS, _CLOSES, _NAMES, _CUT_NAMES, _EDGES, _FIRST, _LAST, _LONGER, _SUMS = range(10)


class Text(NamedTuple):
    rows: Ints  # Groups words by document or group.
    places: Ids  # For each word: its number in its own document.
    tokens: Tokens
    common: Bools  # For each word: whether the fuller stop list has it.
    entries: Ids  # For each word: its entry in `Model.edges`.
    vocabulary_size: int


class Model(NamedTuple):
    choices: Ints  # For each row: its set of weights.
    weights: Floats  # For each set: `WIDTH` for a short text, and then as many for a long one.
    edges: Floats  # For each entry, a weight for each role.


class Room(NamedTuple):
    counts: Ids  # Of each term in the row.
    sums: np.ndarray  # `_SUMS` for each of the row's phrases.
    features: Floats
    weights: Floats


@kernel(writes="table")
def phrase_odds(text: Text, phrases: Phrases, model: Model, table: Floats) -> Floats:
    """A `table` that is not empty gets the features, `WIDTH` for each phrase."""
    scores, counts = (
        np.zeros(len(phrases.counts)),
        np.zeros(VARIANTS * text.vocabulary_size, np.uint32),
    )
    sums = np.empty(_SUMS * longest_group(phrases.offsets), np.float32)
    features, weights = np.empty(WIDTH), np.empty(WIDTH)
    for row in range(len(text.rows) - 1):
        score_row(text, phrases, model, row, Room(counts, sums, features, weights), scores, table)
    return scores


@step
def score_row(
    text: Text, phrases: Phrases, model: Model, row: int, room: Room, scores: Floats, table: Floats
) -> None:
    counts, sums, features, weights = room
    terms, lowest = text.tokens.terms[text.rows[row] : text.rows[row + 1]], phrases.offsets[row]
    for term in terms:
        counts[term] += 1
    step_size = 1 / add_occurrences(text, phrases, model.edges, row, sums)
    own = model.weights[2 * WIDTH * model.choices[row] :]
    longness = len(terms) / (len(terms) + HALF_LONG)
    for feature in range(WIDTH):
        weights[feature] = own[feature] + longness * (own[WIDTH + feature] - own[feature])
    for phrase in range(lowest, phrases.offsets[row + 1]):
        found, share = sums[_SUMS * (phrase - lowest) :], 1 / phrases.counts[phrase]
        describe_words(text, phrases, counts, phrase, features)
        features[EARLINESS] = log(signed(found[_FIRST]) + 8)
        features[EARLY], features[POSITION] = 10 / (10 + found[_FIRST]), found[_FIRST] * step_size
        features[SPREAD] = (found[_LAST] - found[_FIRST]) * step_size
        features[FILLS], features[NESTED] = found[_FILLS] * share, found[_LONGER] * share
        features[OPENS], features[CLOSES] = found[_OPENS] * share, found[_CLOSES] * share
        features[NAME], features[CUT_NAME] = found[_NAMES] * share, found[_CUT_NAMES] * share
        scores[phrase] = found[_EDGES] * share + dot(weights, features)
        for feature in range(WIDTH if len(table) else 0):
            table[WIDTH * phrase + feature] = features[feature]
    for term in terms:
        counts[term] = 0


@step
def add_occurrences(text: Text, phrases: Phrases, edges: Floats, row: int, sums: np.ndarray) -> int:
    """Fill the `sums` of a row's phrases, and return the words of its longest document."""
    tokens, lowest, end, length = text.tokens, phrases.offsets[row], text.rows[row + 1], 1
    terms, links, shapes = tokens.terms, tokens.links, tokens.shapes
    for at in range(_SUMS * (phrases.offsets[row + 1] - lowest)):
        sums[at] = 0
    for phrase in range(phrases.offsets[row + 1] - lowest):
        sums[_SUMS * phrase + _FIRST] = np.inf
    for first in range(text.rows[row], end):
        length = max(length, text.places[first] + 1)
        lengths = np.uint64(0)
        for further in range(LONGEST):
            is_phrase = phrases.numbers[LONGEST * first + further] != 0
            lengths |= np.uint64(is_phrase) << np.uint64(further)
        if not lengths:
            continue
        opens = (links[first] < SPACED) | (terms[max(first - 1, 0)] == STOP)
        opening = opening_weight(tokens, text.entries, edges, first)
        is_name = is_capitalised(tokens, first) & (links[first] != OPENING)
        cuts_name = is_name and name_goes_on(tokens, first, -1)
        shorter = 0
        while lengths:
            last, lengths = first + lowest_bit(lengths), lengths & lengths - ONE
            phrase = signed(phrases.numbers[LONGEST * first + last - first])
            at, count = _SUMS * (phrase - lowest), phrases.counts[phrase]
            closes = last + 1 == end or (links[last + 1] < SPACED) | (terms[last + 1] == STOP)
            is_cut = is_capitalised(tokens, last) and name_goes_on(tokens, last, 1)
            sums[at + _FILLS] += opens & closes
            sums[at + _OPENS] += opens
            sums[at + _CLOSES] += closes
            sums[at + _NAMES] += is_capitalised(tokens, last) and (
                is_name or (last > first and CAPITALISED <= shapes[first] <= CAPITALS)
            )
            sums[at + _CUT_NAMES] += cuts_name or is_cut
            sums[at + _EDGES] += opening + closing_weight(tokens, text.entries, edges, last)
            sums[at + _FIRST] = min(sums[at + _FIRST], text.places[first])
            sums[at + _LAST] = max(sums[at + _LAST], text.places[first])
            if count > 1 and last > first:  # Its parts are nested in a phrase that recurs.
                later = signed(phrases.numbers[LONGEST * (first + 1) + last - first - 1])
                for part in (shorter, later):
                    if part:
                        longer = _SUMS * (part - lowest) + _LONGER
                        sums[longer] = max(sums[longer], count)
            shorter = phrase
    return length


@inline
def describe_words(
    text: Text, phrases: Phrases, counts: Ids, phrase: int, features: Floats
) -> None:
    """The features that one occurrence tells."""
    (first, last), tokens, count = words_of(phrases, phrase), text.tokens, phrases.counts[phrase]
    size = bound = letters = numbers = capitals = common = 0
    frequency, rarest, shortest = 0.0, 1 << 32, 1 << 32
    for word in range(first, last + 1):
        bound += (word > first) & (tokens.links[word] == BOUND)
        if tokens.terms[word] != STOP:
            length, own = (
                signed(tokens.ends[word] - tokens.starts[word]),
                signed(counts[tokens.terms[word]]),
            )
            size, letters, frequency = size + 1, letters + min(length, 12), frequency + log(own)
            rarest, shortest = min(rarest, own), min(shortest, length)
            numbers += tokens.shapes[word] == NUMBER
            capitals += tokens.shapes[word] == CAPITALS
            common += text.common[word]
    words = last + 1 - first - bound
    features[CONSTANT], features[COUNT], features[REPEATED] = 1, log(count), count > 1
    features[TWO], features[THREE], features[MORE] = words == 2, words == 3, words > 3
    is_name = is_capitalised(tokens, first) & is_capitalised(tokens, last)
    features[COMPOUND], features[STOP_WORDS] = bound > 0, (size < words) & (not is_name)
    features[LETTERS], features[SHORT_WORD] = letters / (12 * size), shortest < 3
    features[HAS_NUMBER], features[ACRONYM] = numbers > 0, capitals == size
    features[COHESION], features[FREQUENCY] = count / rarest * (size > 1), frequency / size
    features[LAST_FREQUENCY] = log(counts[tokens.terms[last]])
    features[COMMON_FIRST], features[COMMON_LAST] = text.common[first], text.common[last]
    features[COMMON], features[SINGLE_COUNT] = common == size, features[COUNT] * (size == 1)


@inline
def dot(weights: Floats, features: Floats) -> float:
    """Four sums need not wait for one another."""
    one, two, three, four = weights[CONSTANT], 0.0, 0.0, 0.0
    for at in range(1, WIDTH, 4):
        one += weights[at] * features[at]
        two += weights[at + 1] * features[at + 1]
        three += weights[at + 2] * features[at + 2]
        four += weights[at + 3] * features[at + 3]
    return one + two + (three + four)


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
