"""Covering what the documents of a group share. A concept is a term or a stop word."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Floats, Ids, Ints, inline, kernel, signed, step
from sentrank.kernels.arrays import STOP, Words
from sentrank.kernels.heaps import Heap, drop_top, make_heap, sink
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.scoring.postings import TermMatrix
from sentrank.kernels.scoring.selection import Candidates, clear, cost_of, fits, is_new

_LEAST_GAIN = 1e-4  # So that worthless sentences have an order too.
_SLACK = 0.99  # A sentence this near the best bound is taken, which bounds the work for each.
_MOST_HOLDERS = 32  # Chosen sentences that a candidate is compared with.
_SEVERAL = 3  # Fewer shared terms may be just the name of the topic.
REPEAT = 0.75  # The share of a sentence's terms that one chosen sentence may not already have.


class Concepts(NamedTuple):
    """What the sentences of the groups say, and what that is worth."""

    matrix: TermMatrix  # In each row, the terms come first.
    term_count: int  # The numbers in `matrix.terms` that are lower are those of terms.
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


class Holders(NamedTuple):
    """For each column of a term: the first and the latest chosen sentence with it, plus 1."""

    first: Ids
    latest: Ids
    marks: Ids  # The latest candidate with it, plus 1.
    compared: Ids  # For each sentence: the latest candidate that it was compared with, plus 1.


@kernel()
def coverage_turns(candidates: Candidates, concepts: Concepts) -> Ints:
    """Take the sentence of most gain until the budget is spent; each sentence's turn, or 0.

    Gains only fall, so a sentence is weighed again only when its old gain is the highest.
    """
    offsets, matrix = candidates.sentences.offsets, concepts.matrix
    turns, longest = np.zeros(offsets[-1], np.int64), longest_group(offsets)
    heap = Heap(np.empty(longest), np.empty(longest, np.int64))  # By upper bounds of the gains.
    taken = np.empty(2 * longest, np.uint64)
    width, values = len(matrix.terms), np.empty(len(matrix.terms))
    holders = Holders(
        np.zeros(width, np.uint32),
        np.zeros(width, np.uint32),
        np.zeros(width, np.uint32),
        np.zeros(offsets[-1], np.uint32),
    )
    for column in range(width):
        values[column] = concepts.values[column]
    for group in range(len(offsets) - 1):
        left, size, turn = candidates.budgets[group], 0, 0
        seen = taken[: 2 * (offsets[group + 1] - offsets[group])]
        clear(seen)
        for sentence in range(offsets[group], offsets[group + 1]):
            if fits(candidates, sentence, left):
                heap.values[size], heap.items[size] = gain(concepts, values, sentence), sentence
                size += 1
        make_heap(heap, size)
        while size and left > 0:
            sentence, bound = heap.items[0], heap.values[0]
            is_fitting = fits(candidates, sentence, left)
            if is_fitting:
                heap.values[0] = gain(concepts, values, sentence)
                if heap.values[0] < _SLACK * bound:
                    sink(heap, size, 0)
                    continue
            size = drop_top(heap, size)
            if (
                is_fitting
                and not repeats(concepts, holders, sentence)
                and is_new(candidates, sentence, seen)
            ):
                turn, left = turn + 1, left - cost_of(candidates, sentence)
                turns[sentence] = turn
                for column in matrix.columns[matrix.rows[sentence] : matrix.rows[sentence + 1]]:
                    values[column] *= concepts.chances[column]
                    holders.latest[column] = sentence + 1
                    if holders.first[column] == 0:
                        holders.first[column] = sentence + 1
    return turns


@inline
def gain(concepts: Concepts, values: Floats, sentence: int) -> float:
    matrix, total = concepts.matrix, _LEAST_GAIN
    for column in matrix.columns[matrix.rows[sentence] : matrix.rows[sentence + 1]]:
        total += values[column]
    return total * concepts.appeals[sentence]


@step
def repeats(concepts: Concepts, holders: Holders, sentence: int) -> bool:
    """Whether a chosen sentence has most of this one's terms, or several with most of its value."""
    columns, comparisons, value = concepts.matrix.columns, 0, 0.0
    own = columns[term_entries(concepts, sentence)]
    for column in own:
        holders.marks[column], value = sentence + 1, value + concepts.values[column]
    for column in own:
        for holder in (holders.first[column], holders.latest[column]):
            if holder == 0 or holders.compared[holder - 1] == sentence + 1:
                continue
            holders.compared[holder - 1], shared, shared_value = sentence + 1, 0, 0.0
            for other in columns[term_entries(concepts, signed(holder) - 1)]:
                if holders.marks[other] == sentence + 1:
                    shared, shared_value = shared + 1, shared_value + concepts.values[other]
            comparisons += 1
            if shared >= REPEAT * len(own) or (
                shared >= _SEVERAL and shared_value >= REPEAT * value
            ):
                return True
            if comparisons == _MOST_HOLDERS:
                return False
    return False


@inline
def term_entries(concepts: Concepts, sentence: int) -> slice:
    matrix = concepts.matrix
    first = last = matrix.rows[sentence]
    while (
        last < matrix.rows[sentence + 1]
        and matrix.terms[matrix.columns[last]] < concepts.term_count
    ):
        last += 1
    return slice(first, last)
