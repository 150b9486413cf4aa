"""The summary that a greedy search finds nearest the references, by ROUGE-1 + ROUGE-2."""

import numpy as np

from sentrank.jit.compiler import Floats, Ints, inline, kernel, step
from sentrank.kernels.arrays import Words
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.selection.candidates import Candidates, cost_of
from sentrank.kernels.selection.greedy import Running, admit, beats, is_open, start


@kernel()
def oracle_turns(candidates: Candidates, references: Ints, singles: Words, pairs: Words) -> Ints:
    """Both `Words` have the sentences and then the references, which `references` group by row.

    It ends when no sentence raises the sum, so a summary may be shorter than its budget.
    """
    offsets = candidates.sentences.offsets
    turns, longest = np.zeros(offsets[-1], np.int64), longest_group(offsets)
    running = Running(np.empty(longest, np.bool_), np.empty(2 * longest, np.uint64))
    unused = np.zeros(max(singles.vocabulary_size, pairs.vocabulary_size), np.int64)
    values, chosen = np.empty(longest), np.empty(longest, np.int64)
    for document in range(len(offsets) - 1):
        first, size, left = start(candidates, document, running)
        turn, reached = 0, -1.0
        while left > 0:
            for index in range(size):
                values[index] = 0.0
            for reference in range(references[document], references[document + 1]):
                add_f1(singles, singles, 0, reference, chosen[:turn], first, values[:size], unused)
                add_f1(pairs, singles, 1, reference, chosen[:turn], first, values[:size], unused)
            best = -1
            for index in range(size):
                if is_open(candidates, running, first, index, left) and beats(
                    values[index], reached if best < 0 else values[best]
                ):
                    best = index
            if best < 0:
                break
            if admit(candidates, running, first, size, best):
                chosen[turn], reached = first + best, values[best]
                turn, left = turn + 1, left - cost_of(candidates, first + best)
                turns[first + best] = turn
    return turns


@step
def add_f1(
    grams: Words,
    singles: Words,
    fewer: int,
    reference: int,
    chosen: Ints,
    first: int,
    values: Floats,
    unused: Ints,
) -> None:
    """Add the F1 that each sentence would bring. A text has `fewer` grams than words."""
    give(grams, reference, unused, 1)
    hits = words = 0
    for sentence in chosen:
        hits, words = hits + take(grams, sentence, unused), words + length(singles, sentence)
    for index in range(len(values)):
        total = max(words + length(singles, first + index) - fewer, 0) + length(grams, reference)
        values[index] += 2 * (hits + take(grams, first + index, unused)) / max(total, 1)
        give(grams, first + index, unused, 1)
    for sentence in chosen:
        give(grams, sentence, unused, 1)
    give(grams, reference, unused, -1)


@inline
def take(grams: Words, line: int, unused: Ints) -> int:
    """Use up a line's grams, and count those that the reference still had."""
    hits = 0
    for gram in grams.terms[grams.offsets[line] : grams.offsets[line + 1]]:
        hits += unused[gram] > 0
        unused[gram] -= 1
    return hits


@inline
def give(grams: Words, line: int, unused: Ints, amount: int) -> None:
    for gram in grams.terms[grams.offsets[line] : grams.offsets[line + 1]]:
        unused[gram] += amount


@inline
def length(grams: Words, line: int) -> int:
    return grams.offsets[line + 1] - grams.offsets[line]
