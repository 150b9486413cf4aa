"""What a genre weighs in a sentence beside the features of any document."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Floats, Ids, Ints, inline, kernel
from sentrank.kernels.arrays import Sentences, Words
from sentrank.kernels.characters import COMMA, is_small
from sentrank.kernels.scoring.features import ADDED_WORDS

SHAPES = ("density", "brevity", "start", "beginning", "end", "stumbles", "unfinished")
DENSITY, BREVITY, START, BEGINNING, END, STUMBLES, UNFINISHED, WIDTH = range(8)


class Texts(NamedTuple):
    """The documents of a batch that are of one genre."""

    documents: Ints
    shares: Floats  # For each, how much the genre counts.
    words: Words  # The terms that the genre counts.
    is_packed: bool  # Whether `words` holds only the sentences of these documents.
    above: Ints  # For each sentence of the batch, the number of its heading, or -1.
    headings: Ints  # The first sentence of each heading.


class Prose(NamedTuple):
    data: Bytes
    spans: Sentences
    word_offsets: Ints  # Groups all words by sentence.
    terms: Words  # Without the stop words.


class GenreWeights(NamedTuple):
    shapes: Floats
    words: Floats  # For each term of `Texts.words`.
    headings: Floats  # For each of `Prose.terms`.


@kernel(writes="scores table", usual=0.7)
def add_genre(
    prose: Prose, texts: Texts, weights: GenreWeights, scores: Floats, table: Floats
) -> None:
    """Add to the `scores`. Unless it is empty, `table` gets `WIDTH` shapes for each sentence."""
    shapes, row, heading, of_heading = np.empty(WIDTH), 0, -1, 0.0
    for text in range(len(texts.documents)):
        first = prose.spans.offsets[texts.documents[text]]
        last = prose.spans.offsets[texts.documents[text] + 1]
        for sentence in range(first, last):
            number = row if texts.is_packed else sentence
            own = texts.words.terms[texts.words.offsets[number] : texts.words.offsets[number + 1]]
            words = prose.word_offsets[sentence + 1] - prose.word_offsets[sentence]
            fill_shapes(prose, first, sentence, last, words, own, shapes)
            total = sum_of(own, weights.words) / np.sqrt(words + ADDED_WORDS)
            for shape in range(WIDTH):
                total += weights.shapes[shape] * shapes[shape]
            for shape in range(WIDTH if len(table) else 0):
                table[WIDTH * row + shape] = shapes[shape]
            if texts.above[sentence] != heading:
                heading, of_heading = texts.above[sentence], 0.0
                if heading >= 0:
                    bounds = prose.terms.offsets[texts.headings[heading] :]
                    named = prose.terms.terms[bounds[0] : bounds[1]]
                    of_heading = sum_of(named, weights.headings) / max(len(named), 1)
            scores[sentence] += texts.shares[text] * (total + of_heading)
            row += 1


@inline
def fill_shapes(
    prose: Prose, first: int, sentence: int, last: int, words: int, own: Ids, shapes: Floats
) -> None:
    """A word stumbles if it repeats one of the three before it.

    A sentence is unfinished if it ends in a letter or a comma, as when a speaker is cut off.
    """
    terms = prose.terms.offsets[sentence + 1] - prose.terms.offsets[sentence]
    shapes[DENSITY] = terms / (words + 3)
    shapes[BREVITY], shapes[START] = 12 / (12 + words), 10 / (10 + sentence - first)
    shapes[BEGINNING], shapes[END] = 40 / (40 + sentence - first), 10 / (10 + last - sentence)
    again, one, two, three = 0, -1, -1, -1
    for term in own:
        again += (term == one) | (term == two) | (term == three)
        one, two, three = term + 0, one, two
    shapes[STUMBLES] = again / (len(own) + ADDED_WORDS)
    start, end = prose.spans.starts[sentence], prose.spans.ends[sentence]
    mark = 0 if start == end else prose.data[end - 1] + 0
    shapes[UNFINISHED] = (mark == COMMA) | is_small(mark)


@inline
def sum_of(terms: Ids, weights: Floats) -> float:
    total = 0.0
    for term in terms:
        total += weights[term]
    return total
