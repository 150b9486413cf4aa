"""What `blend` reads from a sentence and its document, in time linear in the text."""

from typing import NamedTuple

import numpy as np

from sentrank.kernels.arrays import Sentences, Words
from sentrank.kernels.characters import (
    CASELESS,
    DIGIT,
    FIRM_STOP,
    KATAKANA,
    LOWER,
    MARK,
    PAUSE,
    SPACE,
    STOP,
    UNSPACED,
    kind_at,
    kind_before,
)
from sentrank.kernels.compiler import Bytes, Floats, Ids, Ints, inline, kernel, step
from sentrank.kernels.offsets import count_bytes_outside

FEATURES = (
    *("length", "frequency", "centrality", "reach", "opening", "novelty", "neighbours"),
    *("lead", "position", "last", "first_paragraph", "paragraph"),
    *("heading", "fragment", "excess", "tree", "interest"),
)
LENGTH, FREQUENCY, CENTRALITY, REACH, OPENING, NOVELTY, NEIGHBOURS = range(7)  # Standardised.
LEAD, POSITION, LAST, FIRST_PARAGRAPH, PARAGRAPH, HEADING, FRAGMENT, EXCESS = range(7, 15)
TREE, INTEREST, WIDTH = range(15, 18)  # The engine fills these in.

LONGEST_HEADING = 20  # Words.
LONG_SENTENCE = 30  # Words, unless the document's sentences are long as a rule.
LONGEST_LEAD_PARAGRAPH = 8  # Sentences.
MIDDLE_LENGTH = 16  # Whole sentences in a document that is as much short as long.
PLAIN_WORDS = 3  # With fewer words in lower case, a sentence looks like a name or a date.

# Length leaves out CR and combining accents, so that it is the same however the text was saved.
UNCOUNTED_BYTES = ((0x0D, 0x0D), (0x80, 0xBF), (0xCC, 0xCD))


class Text(NamedTuple):
    data: Bytes
    kinds: Bytes
    sentences: Sentences
    word_offsets: Ints  # Groups all words by sentence.
    terms: Words  # Without the stop words.
    specificity: Floats  # For each term.


class Tallies(NamedTuple):
    """How each term is used in the current document."""

    counts: Ids
    spreads: Ids  # How many sentences hold it.
    firsts: Ids  # The first and the last that does, numbered through the batch from 1.
    lasts: Ids
    latest: Ids  # The last that it was summed for.


@kernel(writes="table")
def fill_features(text: Text, table: Floats) -> Floats:
    """Fill `table`, a row of `WIDTH` a sentence, as far as `TREE`.

    Returns how long each document is, from 0 for a few sentences to 1 for many.
    """
    offsets, size = text.sentences.offsets, text.terms.vocabulary_size
    tallies = Tallies(
        np.zeros(size, np.uint32),
        np.zeros(size, np.uint32),
        np.zeros(size, np.uint32),
        np.zeros(size, np.uint32),
        np.zeros(size, np.uint32),
    )
    longness, earliness = np.empty(len(offsets) - 1), np.empty(offsets[-1] + 1)
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        words = text.word_offsets[last] - text.word_offsets[first]
        longest = max(LONG_SENTENCE, 1.25 * words / max(last - first, 1))
        for sentence in range(first, last):
            read_form(text, sentence, last, longest, table[sentence * WIDTH :])
            tally(text.terms, sentence, first, tallies)
        whole = read_places(text.sentences.paragraphs, first, last, table, earliness)
        longness[document] = whole**4 / (whole**4 + MIDDLE_LENGTH**4)
        for sentence in range(first, last):
            row = table[sentence * WIDTH :]
            echo = row[NEIGHBOURS] = sum_terms(text, sentence, tallies, earliness, row)
            if sentence > first:
                table[(sentence - 1) * WIDTH + NEIGHBOURS] += echo
        for feature in range(LEAD):
            standardise(table[first * WIDTH : last * WIDTH], feature)
    return longness


@inline
def read_form(text: Text, sentence: int, last: int, longest: float, row: Floats) -> None:
    data, kinds, (_, starts, ends, _) = text.data, text.kinds, text.sentences
    start, end = starts[sentence], ends[sentence]
    words = text.word_offsets[sentence + 1] - text.word_offsets[sentence]
    is_heading = words <= LONGEST_HEADING and not is_punctuated(data, kinds, start, end)
    if is_heading and sentence + 1 < last:  # A clause goes on in lower case.
        is_heading = kind_at(data, kinds, starts[sentence + 1], ends[sentence + 1])[0] != LOWER
    # A sentence is a fragment up to 3 words, and whole from 10.
    wholeness = min(max(words - 3, 0) / 7, 1.0) * plain_words(data, kinds, start, end) / PLAIN_WORDS
    row[LENGTH] = np.sqrt(count_bytes_outside(data, start, end, UNCOUNTED_BYTES))
    row[HEADING], row[FRAGMENT] = is_heading, 1 - wholeness
    row[EXCESS] = 1 - longest / max(words, longest)


@inline
def is_punctuated(data: Bytes, kinds: Bytes, start: int, end: int) -> bool:
    """Whether a span ends in a pause, or has a stop after its last letter, as in `so." [3]`."""
    at, in_number = end, False
    while at > start:
        kind, before = kind_before(data, kinds, at, start)
        if kind <= KATAKANA and kind != DIGIT:
            break
        if kind == FIRM_STOP or (kind == STOP and not in_number) or (kind == PAUSE and at == end):
            return True
        at, in_number = before, kind == DIGIT
    return False


@inline
def plain_words(data: Bytes, kinds: Bytes, at: int, end: int) -> int:
    """How many words start with no capital or digit, up to `PLAIN_WORDS`."""
    count, previous = 0, SPACE
    while at < end and count < PLAIN_WORDS:
        kind, at = kind_at(data, kinds, at, end)
        count += UNSPACED <= kind <= KATAKANA or (previous > MARK and kind in (LOWER, CASELESS))
        previous = kind
    return count


@step
def read_places(paragraphs: Ints, first: int, last: int, table: Floats, earliness: Floats) -> float:
    """Position counts whole sentences, so a byline takes no lead. Returns how many there are."""
    total = 0.0
    for sentence in range(first, last):
        total += wholeness_of(table[sentence * WIDTH :])
    has_form = total > 0  # In a text of nothing but fragments, each counts as whole.
    total = total if has_form else last - first
    before, lead_paragraph = 0.0, -1
    for sentence in range(first, last):
        row, paragraph = table[sentence * WIDTH :], paragraphs[sentence]
        wholeness = wholeness_of(row) if has_form else 1.0
        if lead_paragraph < 0 and wholeness >= 0.5:
            lead_paragraph = paragraph
        row[LEAD], row[POSITION] = wholeness / (1 + (before / 2) ** 3), before / total
        row[LAST] = wholeness * (sentence == last - 1)
        is_lead = paragraph == lead_paragraph < paragraphs[last - 1]
        row[FIRST_PARAGRAPH] = wholeness * (is_lead and before < LONGEST_LEAD_PARAGRAPH)
        row[PARAGRAPH] = wholeness * (sentence == first or paragraph != paragraphs[sentence - 1])
        earliness[sentence + 1] = 1 / (1 + before)
        before += wholeness
    return total


@inline
def wholeness_of(row: Floats) -> float:
    return (1 - row[HEADING]) * (1 - row[FRAGMENT])


@inline
def tally(words: Words, sentence: int, first: int, tallies: Tallies) -> None:
    counts, spreads, firsts, lasts, _ = tallies
    for term in words.terms[words.offsets[sentence] : words.offsets[sentence + 1]]:
        is_known = lasts[term] > first  # Else the tallies are an earlier document's.
        counts[term] = counts[term] * is_known + 1
        spreads[term] = spreads[term] * is_known + (lasts[term] <= sentence)
        firsts[term] += (sentence + 1 - firsts[term]) * (not is_known)
        lasts[term] = sentence + 1


@inline
def sum_terms(text: Text, sentence: int, tallies: Tallies, earliness: Floats, row: Floats) -> float:
    """Fill in the features that come from terms. Returns the overlap with the sentence before."""
    counts, spreads, firsts, lasts, latest = tallies
    start, end = text.terms.offsets[sentence], text.terms.offsets[sentence + 1]
    frequency = shared = reach = opening = novelty = echo = 0.0
    for term in text.terms.terms[start:end]:
        frequency += counts[term] * text.specificity[term]
        # A term that other sentences hold too counts once.
        weight = text.specificity[term] * ((latest[term] <= sentence) & (spreads[term] > 1))
        is_new, distance = firsts[term] > sentence, np.float64(lasts[term] - firsts[term])
        shared += (spreads[term] - 1) * (weight > 0)
        reach += weight * distance
        opening += weight * earliness[firsts[term]]
        novelty += weight * distance * is_new
        echo += weight * ((latest[term] == sentence) & (not is_new))
        latest[term] = sentence + 1
    scale = 1 / np.sqrt(text.word_offsets[sentence + 1] - text.word_offsets[sentence] + 5)
    row[FREQUENCY], row[NOVELTY] = np.sqrt(frequency), np.sqrt(novelty)
    row[CENTRALITY], row[REACH], row[OPENING] = shared * scale, reach * scale, opening * scale
    return echo


@step
def standardise(table: Floats, feature: int) -> None:
    """Turn one document's values, none negative, into z-scores that level off at ±2."""
    size, mean, variance = len(table) // WIDTH, 0.0, 0.0
    for at in range(feature, len(table), WIDTH):
        mean += table[at]
    mean /= size
    for at in range(feature, len(table), WIDTH):
        variance += (table[at] - mean) ** 2
    variance = variance / size + (mean / 20) ** 2  # Values that barely differ stay close.
    for at in range(feature, len(table), WIDTH):
        deviation = table[at] - mean
        table[at] = deviation / np.sqrt(variance + deviation**2 / 4) if variance > 0 else 0.0


@kernel()
def weigh_features(offsets: Ints, table: Floats, longness: Floats, weights: Floats) -> Floats:
    """`weights` has two for each feature: in a short document, and in a long one."""
    scores, own = np.empty(offsets[-1]), np.empty(WIDTH)
    for document in range(len(offsets) - 1):
        for feature in range(WIDTH):
            short, long = weights[2 * feature], weights[2 * feature + 1]
            own[feature] = short + longness[document] * (long - short)
        for sentence in range(offsets[document], offsets[document + 1]):
            total = 0.0
            for feature in range(WIDTH):
                total += own[feature] * table[sentence * WIDTH + feature]
            scores[sentence] = total
    return scores
