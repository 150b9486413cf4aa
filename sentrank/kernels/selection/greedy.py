"""Methods that build a summary a sentence at a time. Each gives every sentence its turn, or 0."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Floats, Ints, Keys, inline, kernel, signed
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.scoring.postings import Postings, TermMatrix
from sentrank.kernels.selection.candidates import Candidates, clear, cost_of, fits, is_new
from sentrank.kernels.selection.cosines import add_cosines

_ROUNDING = 1e-11  # Closer values tie, and the earlier sentence wins.
_SHORT = 256  # Terms of a sentence whose cost of length is looked up.


class Running(NamedTuple):
    """The state of one document's summary."""

    open: Bools  # For each of its sentences: whether it may still be chosen.
    seen: Keys


@inline
def start(candidates: Candidates, document: int, running: Running) -> tuple[int, int, int]:
    """The first sentence, the number of sentences and the budget."""
    offsets = candidates.sentences.offsets
    first, size = offsets[document], offsets[document + 1] - offsets[document]
    for index in range(size):
        running.open[index] = True
    clear(running.seen[: 2 * size])
    return first, size, candidates.budgets[document]


@inline
def is_open(candidates: Candidates, running: Running, first: int, index: int, left: int) -> bool:
    return running.open[index] and fits(candidates, first + index, left)


@inline
def admit(candidates: Candidates, running: Running, first: int, size: int, index: int) -> bool:
    running.open[index] = False
    return is_new(candidates, first + index, running.seen[: 2 * size])


@inline
def beats(value: float, best: float) -> bool:
    return value - _ROUNDING * abs(value) > best


@kernel()
def centroid_turns(
    candidates: Candidates, matrix: TermMatrix, postings: Postings, vectors: Floats
) -> Ints:
    """`vectors` are the sentences' unit vectors, by posting."""
    offsets = candidates.sentences.offsets
    turns, longest = np.zeros(offsets[-1], np.int64), longest_group(offsets)
    running = Running(np.empty(longest, np.bool_), np.empty(2 * longest, np.uint64))
    central, overlaps = np.empty(longest), np.empty(longest)  # Dot products with either sum.
    for document in range(len(offsets) - 1):
        first, size, left = start(candidates, document, running)
        for index in range(size):
            central[index] = overlaps[index] = 0.0
        for column in range(matrix.blocks[document], matrix.blocks[document + 1]):
            total = 0.0
            for posting in range(postings.lists[column], postings.lists[column + 1]):
                total += vectors[posting]
            for posting in range(postings.lists[column], postings.lists[column + 1]):
                central[postings.sentences[posting]] += total * vectors[posting]
        product, square, turn = 0.0, 0.0, 0
        while left > 0:
            best, best_value = -1, -np.inf
            for index in range(size):
                if is_open(candidates, running, first, index, left):
                    value = -1.0  # A sentence without terms comes last.
                    if central[index] > 0:
                        value = (product + central[index]) ** 2 / (square + 2 * overlaps[index] + 1)
                    if beats(value, best_value):
                        best, best_value = index, value
            if best < 0:
                break
            if admit(candidates, running, first, size, best):
                turn, left = turn + 1, left - cost_of(candidates, first + best)
                turns[first + best], product = turn, product + central[best]
                square += 2 * overlaps[best] + (central[best] > 0)
                add_cosines(matrix, postings, vectors, first + best, overlaps)
    return turns


@kernel()
def sumbasic_turns(candidates: Candidates, matrix: TermMatrix, postings: Postings) -> Ints:
    offsets = candidates.sentences.offsets
    turns, longest = np.zeros(offsets[-1], np.int64), longest_group(offsets)
    running = Running(np.empty(longest, np.bool_), np.empty(2 * longest, np.uint64))
    chances, is_spent = np.zeros(len(matrix.terms)), np.zeros(len(matrix.terms), np.bool_)
    for document in range(len(offsets) - 1):
        first, size, left = start(candidates, document, running)
        fill_chances(matrix, document, first, size, chances)
        turn = rest = 0
        while left > 0 and rest < size:
            top, top_chance = -1, -1.0
            for column in range(matrix.blocks[document], matrix.blocks[document + 1]):
                if beats(chances[column], top_chance) and not is_spent[column]:
                    top, top_chance = column, chances[column]
            best, best_value = -1, -np.inf
            if top >= 0:
                for index in postings.sentences[postings.lists[top] : postings.lists[top + 1]]:
                    if is_open(candidates, running, first, index, left):
                        value = mean_chance(matrix, first + index, chances)
                        if beats(value, best_value):
                            best, best_value = signed(index), value
                is_spent[top] = best < 0
            else:  # Only sentences without terms are left.
                best, rest = (
                    rest if is_open(candidates, running, first, rest, left) else -1,
                    rest + 1,
                )
            if best >= 0 and admit(candidates, running, first, size, best):
                turn, left = turn + 1, left - cost_of(candidates, first + best)
                turns[first + best] = turn
                for entry in range(matrix.rows[first + best], matrix.rows[first + best + 1]):
                    chances[matrix.columns[entry]] **= 2
                spend_terms(candidates, running, matrix, postings, first, best, left, is_spent)
    return turns


@inline
def spend_terms(
    candidates: Candidates,
    running: Running,
    matrix: TermMatrix,
    postings: Postings,
    first: int,
    chosen: int,
    left: int,
    is_spent: Bools,
) -> None:
    """Retire the chosen sentence's terms that no other can bring, which saves a search each."""
    for column in matrix.columns[matrix.rows[first + chosen] : matrix.rows[first + chosen + 1]]:
        is_spent[column] = True
        for index in postings.sentences[postings.lists[column] : postings.lists[column + 1]]:
            if is_open(candidates, running, first, index, left):
                is_spent[column] = False
                break


@inline
def fill_chances(matrix: TermMatrix, document: int, first: int, size: int, chances: Floats) -> None:
    """Each term's share of its document's occurrences."""
    total = 0
    for entry in range(matrix.rows[first], matrix.rows[first + size]):
        chances[matrix.columns[entry]] += matrix.counts[entry]
        total += matrix.counts[entry]
    for column in range(matrix.blocks[document], matrix.blocks[document + 1]):
        chances[column] /= total


@inline
def mean_chance(matrix: TermMatrix, sentence: int, chances: Floats) -> float:
    total, count = 0.0, 0
    for entry in range(matrix.rows[sentence], matrix.rows[sentence + 1]):
        total += matrix.counts[entry] * chances[matrix.columns[entry]]
        count += matrix.counts[entry]
    return total / count


@kernel()
def kl_turns(
    candidates: Candidates, matrix: TermMatrix, postings: Postings, counts: Floats, smoothing: float
) -> Ints:
    """`counts` are the matrix's, by posting. A sentence's `gains` are kept up as others join."""
    offsets = candidates.sentences.offsets
    turns, longest = np.zeros(offsets[-1], np.int64), longest_group(offsets)
    running = Running(np.empty(longest, np.bool_), np.empty(2 * longest, np.uint64))
    chances, held = np.zeros(len(matrix.terms)), np.full(len(matrix.terms), smoothing)
    gains, lengths, dilutions = np.empty(longest), np.empty(longest, np.int64), np.empty(_SHORT)
    for document in range(len(offsets) - 1):
        first, size, left = start(candidates, document, running)
        fill_chances(matrix, document, first, size, chances)
        for index in range(size):
            gains[index], lengths[index] = 0.0, 0
            for entry in range(matrix.rows[first + index], matrix.rows[first + index + 1]):
                count = matrix.counts[entry]
                gains[index] += chances[matrix.columns[entry]] * np.log1p(count / smoothing)
                lengths[index] += count
        mass, turn = smoothing * (matrix.blocks[document + 1] - matrix.blocks[document]), 0
        while left > 0:
            for length in range(_SHORT):
                dilutions[length] = -1.0
            best, best_value = -1, -np.inf
            for index in range(size):
                if is_open(candidates, running, first, index, left):
                    value = -1e9  # A sentence without terms comes last.
                    if lengths[index]:
                        value = gains[index] - dilution(lengths[index], mass, dilutions)
                    if value - _ROUNDING > best_value:
                        best, best_value = index, value
            if best < 0:
                break
            if not admit(candidates, running, first, size, best):
                continue
            turn, left = turn + 1, left - cost_of(candidates, first + best)
            turns[first + best], mass = turn, mass + lengths[best]
            for entry in range(matrix.rows[first + best], matrix.rows[first + best + 1]):
                column = matrix.columns[entry]
                before, after = held[column], held[column] + matrix.counts[entry]
                held[column], usual = after, np.log1p(1 / after) - np.log1p(1 / before)
                for posting in range(postings.lists[column], postings.lists[column + 1]):
                    count, change = counts[posting], usual
                    if count != 1:
                        change = np.log1p(count / after) - np.log1p(count / before)
                    gains[postings.sentences[posting]] += chances[column] * change
    return turns


@inline
def dilution(length: int, mass: float, known: Floats) -> float:
    """How much the divergence grows as a summary of this mass gets longer."""
    if length >= len(known):
        return np.log1p(length / mass)
    if known[length] < 0:
        known[length] = np.log1p(length / mass)
    return known[length]
