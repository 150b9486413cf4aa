"""The sentence-by-term matrix of each document, by rows and by columns."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Floats, Ids, Ints, kernel
from sentrank.jit.simd import all_bits_if
from sentrank.kernels.arrays import Words


class TermMatrix(NamedTuple):
    """A block-diagonal CSR matrix: each document has columns of its own, one for each term."""

    rows: Ints  # Groups entries by sentence.
    columns: Ids  # For each entry.
    counts: Ids  # For each entry: how often the sentence holds the term.
    blocks: Ints  # Groups columns by document.
    terms: Ids  # For each column: its number in the batch's vocabulary.
    spread: Ids  # For each column: how many sentences hold the term.


class Postings(NamedTuple):
    """The entries of a `TermMatrix` by column. In each list, sentences are in text order."""

    lists: Ids  # Groups postings by column.
    sentences: Ids  # For each posting, counted from 0 in its document.
    places: Ids  # For each entry of the `TermMatrix`: its posting.


@kernel(writes="matrix")
def fill_term_matrix(offsets: Ints, words: Words, matrix: TermMatrix) -> None:
    """Fill a matrix that has room for an entry and a column for each word. None is a stop word."""
    rows, columns, counts, blocks, terms, spread = matrix
    # Each term's latest column and entry, plus 1. Older documents' and sentences' are too low.
    column_of = np.zeros(words.vocabulary_size, np.uint32)
    entry_of = np.zeros(words.vocabulary_size, np.uint32)
    entries = width = rows[0] = blocks[0] = 0
    for document in range(len(offsets) - 1):
        first_column = width
        for sentence in range(offsets[document], offsets[document + 1]):
            first_entry = entries
            for term in words.terms[words.offsets[sentence] : words.offsets[sentence + 1]]:
                if entry_of[term] > first_entry:
                    counts[entry_of[term] - 1] += 1
                    continue
                known = all_bits_if(column_of[term] > first_column)
                terms[width], spread[width] = term, 0
                column = width + ((column_of[term] - 1 - width) & known)
                spread[column] += 1
                columns[entries], counts[entries] = column, 1
                width, entries = width + 1 + known, entries + 1
                column_of[term], entry_of[term] = column + 1, entries
            rows[sentence + 1] = entries
        blocks[document + 1] = width


@kernel(writes="postings")
def fill_postings(offsets: Ints, matrix: TermMatrix, postings: Postings) -> None:
    """Transpose the matrix."""
    # Until its list is filled, `ends` holds the next free posting of each column.
    ends = postings.lists[1:]
    total = postings.lists[0] = 0
    for column in range(len(matrix.spread)):
        ends[column] = total
        total += matrix.spread[column]
    for document in range(len(offsets) - 1):
        for sentence in range(offsets[document], offsets[document + 1]):
            for entry in range(matrix.rows[sentence], matrix.rows[sentence + 1]):
                column = matrix.columns[np.uint64(entry)]
                postings.places[np.uint64(entry)] = ends[column]
                postings.sentences[ends[column]] = sentence - offsets[document]
                ends[column] += 1


@kernel(writes="values")
def fill_unit_vectors(offsets: Ints, matrix: TermMatrix, logs: Floats, values: Floats) -> None:
    """For each entry, count · (1 + ln(n / spread)), scaled so that each row has length 1.

    `logs[k]` is ln k, up to the most sentences that a document has.
    """
    for document in range(len(offsets) - 1):
        ceiling = 1 + logs[offsets[document + 1] - offsets[document]]
        for sentence in range(offsets[document], offsets[document + 1]):
            start, end = matrix.rows[sentence], matrix.rows[sentence + 1]
            row, columns, counts = (
                values[start:end],
                matrix.columns[start:end],
                matrix.counts[start:end],
            )
            square = 0.0
            for entry in range(len(row)):
                row[entry] = counts[entry] * (ceiling - logs[matrix.spread[columns[entry]]])
                square += row[entry] ** 2
            scale = 1 / np.sqrt(square)
            for entry in range(len(row)):
                row[entry] *= scale


@kernel()
def cosine_sums(matrix: TermMatrix, vectors: Floats, forward: bool) -> Floats:
    """For each sentence, the sum of its cosines with the later ones, or with the earlier ones.

    A dot product with the running sum of vectors gives that in linear time.
    """
    size = len(matrix.rows) - 1
    sums, passed = np.empty(size), np.zeros(len(matrix.terms))
    for step in range(size):
        sentence = size - 1 - step if forward else step
        total = 0.0
        for entry in range(matrix.rows[sentence], matrix.rows[sentence + 1]):
            column, value = matrix.columns[np.uint64(entry)], vectors[np.uint64(entry)]
            total += value * passed[column]
            passed[column] += value
        sums[sentence] = total
    return sums
