"""What `blend` reads from a sentence and its document, in time linear in the text."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Floats, Ints, inline, kernel, signed, step
from sentrank.jit.simd import AHEAD, BLOCK, bytes_within, low_bits, prefetch
from sentrank.kernels import arrays
from sentrank.kernels.arrays import Sentences, Words
from sentrank.kernels.offsets import count_bytes_outside
from sentrank.kernels.scoring.forms import IS_HEADING, PLAIN_WORDS, form_of
from sentrank.kernels.scoring.tallies import TALLY, Tallies, sums_of, tally

FEATURES = (
    *("length", "frequency", "centrality", "reach", "opening", "novelty", "neighbours"),
    *("lead", "position", "last", "first_paragraph", "paragraph"),
    *("heading", "fragment", "excess", "tree", "scope", "interest", "data", "aside"),
)
LENGTH, FREQUENCY, CENTRALITY, REACH, OPENING, NOVELTY, NEIGHBOURS = range(7)  # Standardised.
LEAD, POSITION, LAST, FIRST_PARAGRAPH, PARAGRAPH, HEADING, FRAGMENT, EXCESS = range(7, 15)
TREE, SCOPE, INTEREST, DATA, APART, WIDTH = range(15, 21)  # Most texts have none of these.

LONG_SENTENCE = 30  # Words, unless the document's sentences are long as a rule.
LONGEST_LEAD_PARAGRAPH = 8  # Sentences.
MIDDLE_LENGTH = 16  # Whole sentences in a document that is as much short as long.
ADDED_WORDS = 5.0  # A sum over terms is divided by the root of a sentence's words plus these.

# Length leaves out CR and combining accents, so that it is the same however the text was saved.
UNCOUNTED_BYTES = ((0x0D, 0x0D), (0x80, 0xBF), (0xCC, 0xCD))
_ODD_BYTES = ((0x0D, 0x0D), (0x80, 0xFF))

# How much a sentence is a fragment, by its words and its plain words: wholly up to 3, not from 10.
WHOLE_WORDS = 10
_WHOLENESS = (np.arange(WHOLE_WORDS + 1) - 3).clip(0) / 7
FORMS = 2 * IS_HEADING
FRAGMENTS = 1 - np.outer(_WHOLENESS, np.arange(FORMS) % IS_HEADING).ravel() / PLAIN_WORDS
WHOLENESS = (1 - FRAGMENTS) * (np.arange(len(FRAGMENTS)) % FORMS < IS_HEADING)

ROWS = 4096  # A longer document's rows are computed again for each sweep, and not stored.
# Rows are stored a column after another. The odd distance keeps columns apart in the cache.
STRIDE, TOTAL = ROWS + 72, WIDTH  # The last column has the words' part, and then the score.

BINARY = np.array([0.0, 1.0])  # Looked up, so that no branch is made of a choice between them.

MEAN, VARIANCE, SCORE = range(3)  # The sweeps over a document's rows.


class Text(NamedTuple):
    data: Bytes
    kinds: Bytes
    sentences: Sentences
    blocks: Bytes  # For each sentence, the kind of its block. It may be empty.
    word_offsets: Ints  # Groups all words by sentence.
    terms: Words  # Without the stop words.
    letters: Bytes  # For each term, from `count_letters`.
    tree: Floats  # For each sentence, Marcu's score on a given tree. It may be empty.
    scope: Floats  # Likewise, the share of the tree's units that it is a nucleus of.
    interest: Floats  # For each sentence, the weight of a reader's keywords. It may be empty.


class WordWeights(NamedTuple):
    """What each term adds to a score. A row has an entry a term, and serves one language."""

    rows: Floats
    starts: Ints  # For each document, where its row starts.


class Notes(NamedTuple):
    """What is known of the current document before its features are."""

    tallies: Tallies
    forms: Bytes  # For each sentence.
    places: Floats  # For each sentence: the wholeness of those before it.
    earliness: Floats  # For each sentence: 1 / (1 + that).


class Shape(NamedTuple):
    """The sentences of a document, and what its features are measured against."""

    first: int
    last: int
    whole: float  # How many whole sentences it has, or 0 if it has nothing but fragments.
    longest: float  # The words beyond which a sentence is too long.
    lead: int  # The first sentence that is at least half whole, or `last`.
    best_tree: float
    best_interest: float
    is_ascii: bool  # And without CR, so that a sentence's length is its bytes.
    is_bare: bool  # Whether the features from `TREE` on are all 0.


@kernel(writes="table", usual=3)
def blend_scores(
    text: Text, weights: Floats, added: Floats, words: WordWeights, table: Floats
) -> tuple[Floats, Floats]:
    """Each sentence's score, and how long each document is, from 0 for short to 1 for long.

    `weights` has two for each feature: in a short document, and in a long one. Unless they are
    empty, `added` has one more for each document, and `table` gets `WIDTH` features a sentence.
    """
    offsets = text.sentences.offsets
    scores, longness = np.zeros(offsets[-1]), np.zeros(len(offsets) - 1)
    notes = Notes(
        Tallies(
            text.letters,
            np.empty(TALLY * text.terms.vocabulary_size, np.uint32),
            np.empty(len(text.terms.terms), np.uint8),
            np.empty(offsets[-1] + 1, np.uint32),
            scores,  # Each is read before it is replaced.
        ),
        np.empty(offsets[-1], np.uint8),
        np.empty(offsets[-1]),
        np.empty(offsets[-1]),
    )
    rows, own = np.empty(cell(TOTAL + 1, 0)), np.empty(WIDTH)
    means, variances = np.empty(LEAD), np.empty(LEAD)
    for document in range(len(longness)):
        first, last = offsets[document], offsets[document + 1]
        shape = read_document(text, first, last, notes)
        whole = size_of(shape)
        steepened, middle = fourth_power(whole), fourth_power(float(MIDDLE_LENGTH))
        longness[document] = steepened / (steepened + middle)
        for feature in range(WIDTH):
            short, long = weights[2 * feature], weights[2 * feature + 1]
            own[feature] = short + longness[document] * (long - short)
        for feature in range(WIDTH if len(added) else 0):
            own[feature] += added[WIDTH * document + feature]
        for feature in range(LEAD):
            means[feature] = variances[feature] = 0.0
        tally(text.terms, first, last, words.rows[words.starts[document] :], notes.tallies)
        for sweep in range(SCORE + 1):
            for start in range(first, last, ROWS):
                size = min(ROWS, last - start)
                if sweep == MEAN or last - first > ROWS:
                    fill_rows(text, shape, notes, start, size, rows)
                if sweep != SCORE:
                    add_moments(rows, size, means, variances, sweep)
                    continue
                weigh_rows(rows, padded(size), means, variances, own, shape.is_bare)
                for index in range(size):
                    scores[start + index] = rows[cell(TOTAL, index)]
                for item in range(size * WIDTH if len(table) else 0):
                    is_filled = item % WIDTH < TREE or not shape.is_bare
                    value = rows[cell(item % WIDTH, item // WIDTH)] if is_filled else 0.0
                    table[start * WIDTH + item] = value
            for feature in range(LEAD):
                if sweep == MEAN:
                    means[feature] /= last - first
                else:  # Values that barely differ stay close.
                    floor = square(means[feature] / 20)
                    variances[feature] = variances[feature] / (last - first) + floor
    return scores, longness


@inline
def square(value: float) -> float:
    return value * value


@inline
def fourth_power(value: float) -> float:
    return square(square(value))


@inline
def read_document(text: Text, first: int, last: int, notes: Notes) -> Shape:
    """Fill in the notes. Places count whole sentences, so a byline takes no lead."""
    whole, lead, best_tree, best_interest = 0.0, last, 1.0, 1.0
    _, starts, ends, _ = text.sentences
    is_ascii = first < last and has_only_ascii(text.data, starts[first], ends[last - 1])
    is_bare = not (len(text.tree) or len(text.interest))
    for sentence in range(first, last):
        words, block = words_in(text, sentence), block_of(text, sentence)
        form = form_of(text.data, text.kinds, text.sentences, sentence, last, words)
        if block in (arrays.TITLE, arrays.HEADING):
            form |= IS_HEADING
        elif block >= arrays.ROW:
            form, is_bare = form & IS_HEADING - 1, False
        wholeness = WHOLENESS[FORMS * min(words, WHOLE_WORDS) + form] if block < arrays.ROW else 0.0
        notes.forms[sentence], notes.places[sentence] = form, whole
        whole += wholeness
        if wholeness >= 0.5:
            lead = min(lead, sentence)
    for sentence in range(first, last if len(text.tree) else first):
        best_tree = max(best_tree, text.tree[sentence])
    for sentence in range(first, last if len(text.interest) else first):
        best_interest = max(best_interest, interest_of(text, notes, sentence))
    if whole == 0:  # In a text of nothing but fragments, each counts as whole.
        for sentence in range(first, last):
            notes.places[sentence], lead = sentence - first, first
    for sentence in range(first, last):
        notes.earliness[sentence] = 1 / (1 + notes.places[sentence])
    words = text.word_offsets[last] - text.word_offsets[first]
    longest = max(LONG_SENTENCE + 0.0, 1.25 * words / max(last - first, 1))
    return Shape(first, last, whole, longest, lead, best_tree, best_interest, is_ascii, is_bare)


@inline
def has_only_ascii(data: Bytes, start: int, end: int) -> bool:
    """It also brings a document into the cache."""
    found, tail = np.uint64(0), end - (end - start) % BLOCK
    for at in range(start, tail, BLOCK):
        prefetch(data, at + AHEAD)
        found |= bytes_within(data, at, _ODD_BYTES)
    return found | bytes_within(data, tail, _ODD_BYTES) & low_bits(end - tail) == 0


@inline
def size_of(shape: Shape) -> float:
    return shape.whole if shape.whole > 0 else shape.last - shape.first + 0.0


@inline
def words_in(text: Text, sentence: int) -> int:
    return text.word_offsets[sentence + 1] - text.word_offsets[sentence]


@inline
def block_of(text: Text, sentence: int) -> int:
    return signed(text.blocks[sentence]) if len(text.blocks) else arrays.PARAGRAPH


@inline
def interest_of(text: Text, notes: Notes, sentence: int) -> float:
    """A heading names a topic but says nothing, so its keywords count half."""
    if not len(text.interest):
        return 0.0
    return text.interest[sentence] * (0.5 if notes.forms[sentence] >= IS_HEADING else 1.0)


@inline
def padded(size: int) -> int:
    """Whole vectors, so that no loop needs scalar steps at its end. Spare rows are never read."""
    return size + 3 & ~3


@inline
def cell(column: int, index: int) -> int:
    return STRIDE * column + index


@inline
def fill_rows(text: Text, shape: Shape, notes: Notes, start: int, size: int, rows: Floats) -> None:
    """The features of some sentences, and what their words add."""
    sum_terms(text.terms, notes.tallies, notes.earliness, start, size, rows)
    read_sentences(text, shape, notes, start, size, rows)
    if not shape.is_bare:
        read_additions(text, shape, notes, start, size, rows)
    if not shape.is_ascii:
        count_lengths(text.data, text.sentences, start, size, rows)
    scale_rows(rows, padded(size), size_of(shape), shape.longest)


@step
def sum_terms(
    words: Words, tallies: Tallies, earliness: Floats, first: int, count: int, rows: Floats
) -> None:
    for index in range(count):
        frequency, shared, reach, opening, novelty = sums_of(
            words, tallies, earliness, first + index
        )
        rows[cell(FREQUENCY, index)], rows[cell(CENTRALITY, index)] = frequency, shared
        rows[cell(REACH, index)], rows[cell(OPENING, index)] = reach, opening
        rows[cell(NOVELTY, index)] = novelty


@inline
def read_sentences(
    text: Text, shape: Shape, notes: Notes, start: int, size: int, rows: Floats
) -> None:
    """Fill in what comes from form and place. `scale_rows` finishes some of it."""
    (_, starts, ends, paragraphs), echoes = text.sentences, notes.tallies.echoes
    lead_paragraph = paragraphs[min(shape.lead, shape.last - 1)]
    lead = shape.lead if lead_paragraph < paragraphs[shape.last - 1] else shape.last
    previous = paragraphs[start - 1] if start > shape.first else -1
    for index in range(size):
        sentence = start + index
        words, form, before = (
            words_in(text, sentence),
            notes.forms[sentence],
            notes.places[sentence],
        )
        entry, paragraph = FORMS * min(words, WHOLE_WORDS) + form, paragraphs[sentence]
        wholeness = WHOLENESS[entry] if block_of(text, sentence) < arrays.ROW else 0.0
        wholeness = wholeness if shape.whole > 0 else 1.0
        is_lead = (sentence >= lead) & (paragraph == lead_paragraph)
        is_lead &= before < LONGEST_LEAD_PARAGRAPH
        rows[cell(LENGTH, index)] = ends[sentence] - starts[sentence]
        rows[cell(NEIGHBOURS, index)] = signed(echoes[sentence]) + echoes[sentence + 1]
        rows[cell(LEAD, index)], rows[cell(POSITION, index)] = wholeness, before
        rows[cell(LAST, index)], rows[cell(EXCESS, index)] = 0.0, words
        rows[cell(FIRST_PARAGRAPH, index)] = wholeness * BINARY[signed(is_lead)]
        rows[cell(PARAGRAPH, index)] = wholeness * BINARY[signed(paragraph != previous)]
        rows[cell(HEADING, index)] = BINARY[form // IS_HEADING]
        rows[cell(FRAGMENT, index)] = FRAGMENTS[entry]
        rows[cell(TOTAL, index)], previous = notes.tallies.cues[sentence], paragraph
    if start + size == shape.last:
        rows[cell(LAST, size - 1)] = rows[cell(LEAD, size - 1)]


@step
def read_additions(
    text: Text, shape: Shape, notes: Notes, start: int, size: int, rows: Floats
) -> None:
    for index in range(size):
        sentence, has_tree = start + index, len(text.tree) > 0
        rows[cell(TREE, index)] = text.tree[sentence] / shape.best_tree if has_tree else 0.0
        rows[cell(SCOPE, index)] = text.scope[sentence] if has_tree else 0.0
        rows[cell(INTEREST, index)] = interest_of(text, notes, sentence) / shape.best_interest
        block = block_of(text, sentence)
        rows[cell(DATA, index)] = arrays.ROW <= block <= arrays.CODE
        rows[cell(APART, index)] = block >= arrays.CAPTION


@step
def count_lengths(data: Bytes, spans: Sentences, first: int, size: int, rows: Floats) -> None:
    for index in range(size):
        start, end = spans.starts[first + index], spans.ends[first + index]
        rows[cell(LENGTH, index)] = count_bytes_outside(data, start, end, UNCOUNTED_BYTES)


@inline
def scale_rows(rows: Floats, size: int, whole: float, longest: float) -> None:
    """The roots and quotients, in a loop so plain that it runs in vector steps."""
    for index in range(size):
        words, before = rows[cell(EXCESS, index)], rows[cell(POSITION, index)]
        scale = 1 / np.sqrt(words + ADDED_WORDS)
        for column in (LENGTH, FREQUENCY, NOVELTY):
            rows[cell(column, index)] = np.sqrt(rows[cell(column, index)])
        for column in (CENTRALITY, REACH, OPENING, TOTAL):
            rows[cell(column, index)] *= scale
        rows[cell(LEAD, index)] /= 1 + before / 2 * square(before / 2)
        rows[cell(POSITION, index)] = before / whole
        rows[cell(EXCESS, index)] = 1 - longest / max(words, longest)


@inline
def add_moments(rows: Floats, size: int, means: Floats, variances: Floats, sweep: int) -> None:
    for feature in range(LEAD):
        mean, variance = means[feature], variances[feature]
        if sweep == MEAN:
            for index in range(size):
                mean += rows[cell(feature, index)]
        else:
            for index in range(size):
                variance += square(rows[cell(feature, index)] - mean)
        means[feature], variances[feature] = mean, variance


@inline
def weigh_rows(
    rows: Floats, size: int, means: Floats, variances: Floats, weights: Floats, is_bare: bool
) -> None:
    """Turn the first features, none negative, into z-scores that level off at ±2, and sum all."""
    for index in range(size):
        total = 0.0
        for feature in range(LEAD):
            deviation, variance = rows[cell(feature, index)] - means[feature], variances[feature]
            score = deviation / np.sqrt(variance + square(deviation) / 4)
            rows[cell(feature, index)] = score = score if variance > 0 else 0.0
            total += weights[feature] * score
        for feature in range(LEAD, TREE):
            total += weights[feature] * rows[cell(feature, index)]
        rows[cell(TOTAL, index)] += total
    for index in range(0 if is_bare else size):
        for feature in range(TREE, WIDTH):
            rows[cell(TOTAL, index)] += weights[feature] * rows[cell(feature, index)]
