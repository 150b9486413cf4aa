"""From the turns of sentences to their numbers, and to the text that they make."""

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ids, Ints, kernel
from sentrank.jit.simd import copy_bytes
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.characters import BLANK, LINE_FEED
from sentrank.kernels.selection.candidates import NEVER, Candidates, cost_of
from sentrank.kernels.text.words import SLACK, find_words


@kernel(usual=0.2)
def list_chosen(candidates: Candidates, turns: Ints, ranks: Ints) -> tuple[Ints, Ints]:
    """Offsets that group the chosen sentences by summary, and their numbers.

    Where none was chosen, as none fits, the best that has any text is taken anyway.
    """
    sentences = candidates.sentences
    offsets, numbers = (
        np.empty(len(sentences.offsets), np.int64),
        np.empty(len(ranks) + 1, np.int64),
    )
    count = offsets[0] = 0
    for row in range(len(offsets) - 1):
        first, last = sentences.offsets[row], sentences.offsets[row + 1]
        for sentence in range(first, last):
            numbers[count] = sentence
            count += turns[sentence] > 0
        if count == offsets[row]:
            best = NEVER
            for sentence in range(first, last):
                is_empty = sentences.starts[sentence] == sentences.ends[sentence]
                place = ranks[sentence] + (len(ranks) + 1) * is_empty
                if place < best and cost_of(candidates, sentence) != NEVER:
                    best, numbers[count] = place, sentence
            count += best != NEVER
        offsets[row + 1] = count
    return offsets, numbers[:count]


@kernel(usual=0.2)
def join_chosen(
    data: Bytes, sentences: Sentences, offsets: Ints, chosen: Ints, ends_line: Bools
) -> tuple[Bytes, Ints]:
    """The sentences of each summary, joined by spaces: the bytes, and their offsets.

    `ends_line` is empty, or says which of the `chosen` get a line break after them.
    """
    size = 0
    for sentence in chosen:
        size += sentences.ends[sentence] - sentences.starts[sentence] + 1
    text, bounds = np.empty(size, np.uint8), np.empty(len(offsets), np.int64)
    at = bounds[0] = 0
    for row in range(len(offsets) - 1):
        for item in range(offsets[row], offsets[row + 1]):
            start, end = sentences.starts[chosen[item]], sentences.ends[chosen[item]]
            copy_bytes(text, at, data, start, end - start)
            text[at + end - start] = LINE_FEED if len(ends_line) and ends_line[item] else BLANK
            at += end - start + (item + 1 < offsets[row + 1])
        bounds[row + 1] = at
    return text[:at], bounds


@kernel()
def word_starts(data: Bytes, kinds: Bytes, start: int, end: int) -> Ids:
    """Where each word of a sentence starts."""
    bounds = np.empty(end - start + 1 + SLACK, np.uint32)
    return bounds[: find_words(data, kinds, start, end, bounds, 0) : 2]
