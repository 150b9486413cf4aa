"""What a genre weighs in a sentence beside the features of any document."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Floats, Ints, kernel
from sentrank.kernels.arrays import Sentences, Words
from sentrank.kernels.characters import COMMA, is_small
from sentrank.kernels.scoring.features import ADDED_WORDS

SHAPES = ("density", "brevity", "start", "beginning", "end", "stumbles", "unfinished")
DENSITY, BREVITY, START, BEGINNING, END, STUMBLES, UNFINISHED, WIDTH = range(8)


class Counted(NamedTuple):
    """The sentences of some documents."""

    documents: Ints
    words: Words  # The terms that the genre counts.
    numbers: Ints  # For each of those sentences, its number in `words`.


@kernel(usual=0.5)
def shapes_of(
    data: Bytes, spans: Sentences, word_offsets: Ints, term_offsets: Ints, counted: Counted
) -> Floats:
    """`WIDTH` numbers for each sentence. A word stumbles if it repeats one of the three before it.

    A sentence is unfinished if it ends in a letter or a comma, as when a speaker is cut off.
    """
    shapes, row, (bounds, terms, _) = np.empty(WIDTH * len(counted.numbers)), 0, counted.words
    for document in counted.documents:
        first, last = spans.offsets[document], spans.offsets[document + 1]
        for sentence in range(first, last):
            own, words = shapes[WIDTH * row :], word_offsets[sentence + 1] - word_offsets[sentence]
            own[DENSITY] = (term_offsets[sentence + 1] - term_offsets[sentence]) / (words + 3)
            own[BREVITY], own[START] = 12 / (12 + words), 10 / (10 + sentence - first)
            own[BEGINNING], own[END] = 40 / (40 + sentence - first), 10 / (10 + last - sentence)
            start, end = bounds[counted.numbers[row]], bounds[counted.numbers[row] + 1]
            again, one, two, three = 0, -1, -1, -1
            for term in terms[start:end]:
                again += (term == one) | (term == two) | (term == three)
                one, two, three = term + 0, one, two
            own[STUMBLES] = again / (end - start + ADDED_WORDS)
            is_empty = spans.starts[sentence] == spans.ends[sentence]
            mark = 0 if is_empty else data[spans.ends[sentence] - 1] + 0
            own[UNFINISHED], row = (mark == COMMA) | is_small(mark), row + 1
    return shapes


@kernel(usual=0.2)
def term_sums(words: Words, numbers: Ints, weights: Floats) -> Floats:
    """The sum of the weights of the terms of each of some sentences."""
    sums = np.empty(len(numbers))
    for row in range(len(numbers)):
        total = 0.0
        for at in range(words.offsets[numbers[row]], words.offsets[numbers[row] + 1]):
            total += weights[words.terms[at]]
        sums[row] = total
    return sums
