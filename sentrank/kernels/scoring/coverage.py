"""Covering what the documents of a group share. A concept is a term or a stop word."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Floats, Ints, inline, kernel
from sentrank.kernels.arrays import STOP, Words
from sentrank.kernels.scoring.postings import TermMatrix

_LEAST_GAIN = 1e-4  # So that worthless sentences have an order too.


class Concepts(NamedTuple):
    """What the sentences of the groups say, and what that is worth."""

    matrix: TermMatrix
    chances: Floats  # For each column: that a summary has it once more.
    values: Floats  # For each column: the gain of covering it first.
    appeals: Floats  # For each sentence: a factor of its gain.


@kernel()
def list_concepts(words: Words, spelt: Words) -> Words:
    """Each sentence's terms, and then its stop words, whose numbers follow those of the terms.

    `spelt` has the same `words`, with a number for every stop word.
    """
    concepts, filled = np.empty(len(words.terms) + 1, np.uint32), 0
    for sentence in range(len(words.offsets) - 1):
        first, last = words.offsets[sentence], words.offsets[sentence + 1]
        for word in range(first, last):
            concepts[filled] = words.terms[word]
            filled += words.terms[word] != STOP
        for word in range(first, last):
            concepts[filled] = words.vocabulary_size + spelt.terms[word]
            filled += words.terms[word] == STOP
    return Words(words.offsets, concepts[:filled], words.vocabulary_size + spelt.vocabulary_size)


@kernel()
def concept_counts(
    documents: Ints, matrix: TermMatrix, weights: Floats, ceiling: float, unshared: float
) -> Floats:
    """For each column, its count, in which each sentence has one of the `weights`.

    What one of the `documents` adds levels off at `ceiling`, so that no single one decides.
    A count that comes from one document alone is multiplied by `unshared`.
    """
    totals, own = np.zeros(len(matrix.terms)), np.zeros(len(matrix.terms))
    holders = np.zeros(len(matrix.terms), np.uint32)
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        for sentence in range(first, last):
            for entry in range(matrix.rows[sentence], matrix.rows[sentence + 1]):
                own[matrix.columns[entry]] += weights[sentence] * matrix.counts[entry]
        for column in matrix.columns[matrix.rows[first] : matrix.rows[last]]:
            totals[column] += own[column] * ceiling / (own[column] + ceiling)
            holders[column] += own[column] > 0
            own[column] = 0.0
    for column in range(len(totals)):
        totals[column] *= unshared if holders[column] == 1 else 1.0
    return totals


@inline
def coverage_gain(concepts: Concepts, values: Floats, sentence: int) -> float:
    matrix, total = concepts.matrix, _LEAST_GAIN
    for column in matrix.columns[matrix.rows[sentence] : matrix.rows[sentence + 1]]:
        total += values[column]
    return total * concepts.appeals[sentence]


@inline
def cover(concepts: Concepts, values: Floats, sentence: int) -> None:
    matrix = concepts.matrix
    for column in matrix.columns[matrix.rows[sentence] : matrix.rows[sentence + 1]]:
        values[column] *= concepts.chances[column]
