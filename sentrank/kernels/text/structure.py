"""The block that each sentence stands in, and the heading that it stands under."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ints, inline, kernel, signed
from sentrank.kernels.arrays import HEADING, PARAGRAPH, TITLE, Blocks, Sentences
from sentrank.kernels.characters import UNSPACED, UPPER, kind_at
from sentrank.kernels.offsets import count_code_points
from sentrank.kernels.scoring.forms import IS_HEADING, form_of

LONGEST_HEADING = 100  # Characters, where it is not marked as one.
PLAIN_LEVEL = 2


class Placed(NamedTuple):
    """For each sentence."""

    blocks: Ints  # The one in which it starts, or -1.
    kinds: Bytes  # It is empty if no document has blocks.


class Sections(NamedTuple):
    is_heading: Bools  # For each sentence.
    numbers: Ints  # For each sentence: its own heading or the last above it, and -1 if none is.
    firsts: Ints  # For each heading: its first sentence.
    starts: Ints  # For each heading: byte positions.
    ends: Ints
    levels: Ints


@kernel(usual=0.3)
def place_sentences(sentences: Sentences, blocks: Blocks) -> Placed:
    """An empty sentence goes with the block before it."""
    size = len(sentences.starts)
    found = Placed(np.empty(size, np.int64), np.empty(size, np.uint8))
    for sentence in range(size):
        found.blocks[sentence], found.kinds[sentence] = -1, PARAGRAPH
    for document in range(len(blocks.offsets) - 1):
        block, last = blocks.offsets[document], blocks.offsets[document + 1]
        for sentence in range(sentences.offsets[document], sentences.offsets[document + 1]):
            at = sentences.starts[sentence] - (
                sentences.starts[sentence] == sentences.ends[sentence]
            )
            while block < last and blocks.ends[block] <= at:
                block += 1
            if block == last:
                break
            if blocks.starts[block] <= at:
                found.blocks[sentence], found.kinds[sentence] = block, blocks.kinds[block]
    return found


@kernel(usual=1)
def find_sections(
    data: Bytes, kinds: Bytes, spans: Sentences, blocks: Blocks, placed: Placed, documents: Ints
) -> Sections:
    """Only these `documents` are read. Where none of a document's blocks is a heading, its text
    outside blocks may look like one."""
    size, count = len(spans.starts), 0
    is_heading, numbers = np.empty(size, np.bool_), np.empty(size, np.int64)
    firsts, starts = np.empty(size, np.int64), np.empty(size, np.int64)
    ends, levels = np.empty(size, np.int64), np.empty(size, np.int64)
    for sentence in range(size):
        is_heading[sentence], numbers[sentence] = False, -1
    for document in documents:
        first, last, number = spans.offsets[document], spans.offsets[document + 1], -1
        has_marked = False
        for sentence in range(first, last if len(placed.kinds) else first):
            is_heading[sentence] = TITLE <= placed.kinds[sentence] <= HEADING
            has_marked |= is_heading[sentence]
        for sentence in range(first, last):
            block, end, level = placed.blocks[sentence], -1, PLAIN_LEVEL
            if is_heading[sentence] and (sentence == first or placed.blocks[sentence - 1] != block):
                end = blocks.ends[block]
                level = blocks.levels[block] or level - (placed.kinds[sentence] == TITLE)
            elif (
                block < 0 and not has_marked and is_plain(data, kinds, spans, first, sentence, last)
            ):
                end, is_heading[sentence] = spans.ends[sentence], True
            if end >= 0:
                firsts[count], starts[count] = sentence, spans.starts[sentence]
                ends[count], levels[count] = end, signed(level)
                number, count = count, count + 1
            numbers[sentence] = number
    return Sections(
        is_heading, numbers, firsts[:count], starts[:count], ends[:count], levels[:count]
    )


@inline
def is_plain(data: Bytes, kinds: Bytes, spans: Sentences, first: int, at: int, last: int) -> bool:
    """A plain heading is a short paragraph with no stop, which opens with a capital or a number."""
    _, starts, ends, paragraphs = spans
    is_alone = (at + 1 < last) & (paragraphs[min(at + 1, last - 1)] != paragraphs[at])
    is_alone &= (at == first) | (paragraphs[max(at - 1, first)] != paragraphs[at])
    return (
        is_alone & (ends[at] - starts[at] <= 4 * LONGEST_HEADING)
        and form_of(data, kinds, spans, at, last, 0) >= IS_HEADING
        and UPPER <= kind_at(data, kinds, starts[at], ends[at])[0] <= UNSPACED
        and count_code_points(data, starts[at], ends[at]) <= LONGEST_HEADING
    )
