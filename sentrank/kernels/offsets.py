"""Positions in UTF-8 text, as bytes and as code points, and copies of spans."""

import numpy as np

from sentrank.jit.compiler import Bytes, Ints, inline, kernel
from sentrank.jit.simd import AHEAD, BLOCK, bytes_within, copy_bytes, count_bits, low_bits, prefetch
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import CONTINUATION_BYTES

SHORT_SPAN = 32


@inline
def count_code_points(data: Bytes, start: int, end: int) -> int:
    return count_bytes_outside(data, start, end, CONTINUATION_BYTES)


@inline
def count_bytes_outside(
    data: Bytes, start: int, end: int, ranges: tuple[tuple[int, int], ...]
) -> int:
    count = end - start
    for at in range(start, end, BLOCK):
        count -= count_bits(bytes_within(data, at, ranges) & low_bits(end - at))
    return count


@kernel()
def code_point_spans(text: Strings, sentences: Sentences) -> tuple[Ints, Ints]:
    """Where each sentence starts and ends, in code points from the start of its document."""
    starts = np.empty(len(sentences.starts), np.int64)
    ends = np.empty(len(sentences.starts), np.int64)
    before = np.empty(longest_group(text.offsets) // BLOCK + 1, np.int64)
    for document in range(len(text.offsets) - 1):
        first, end = text.offsets[document], text.offsets[document + 1]
        continuing = 0
        for block in range((end - first) // BLOCK + 1):
            at, before[block] = first + BLOCK * block, continuing
            prefetch(text.data, at + AHEAD)
            continuing += count_bits(bytes_within(text.data, at, CONTINUATION_BYTES))
        for sentence in range(sentences.offsets[document], sentences.offsets[document + 1]):
            start, end = sentences.starts[sentence] - first, sentences.ends[sentence] - first
            if continuing:
                start = _code_point_at(text.data, first, start, before)
                end = _code_point_at(text.data, first, end, before)
            starts[sentence], ends[sentence] = start, end
    return starts, ends


@inline
def _code_point_at(data: Bytes, first: int, byte: int, before: Ints) -> int:
    """`before` counts the continuation bytes before each block of the document from `first`."""
    block, rest = divmod(byte, BLOCK)
    mask = bytes_within(data, first + BLOCK * block, CONTINUATION_BYTES)
    return byte - before[block] - count_bits(mask & low_bits(rest))


@kernel()
def byte_positions(text: Strings, offsets: Ints, code_points: Ints) -> Ints:
    """Positions in `text.data` for code points that `offsets` group by document.

    One outside its document gives -1. Time is linear where each document's are in rising order.
    """
    positions = np.empty(len(code_points), np.int64)
    for document in range(len(offsets) - 1):
        start, end = text.offsets[document], text.offsets[document + 1]
        if offsets[document] == offsets[document + 1]:
            continue
        length = count_code_points(text.data, start, end)
        at, count = start, 0
        for item in range(offsets[document], offsets[document + 1]):
            wanted = code_points[item]
            if not 0 <= wanted <= length:
                positions[item] = -1
                continue
            if length == end - start:
                positions[item] = start + wanted
                continue
            while count > wanted:
                at -= 1
                count -= text.data[at] & 0xC0 != 0x80
            while count < wanted:  # No code point is under a byte, so this cannot overshoot.
                ahead = at + wanted - count
                count += count_code_points(text.data, at, ahead)
                at = ahead
            while at < end and text.data[at] & 0xC0 == 0x80:
                at += 1
            positions[item] = at
    return positions


@kernel(writes="target", usual=0.1)
def copy_spans(data: Bytes, starts: Ints, ends: Ints, target: Bytes, positions: Ints) -> None:
    """Copy each span of `data` to its position in `target`. Those are in rising order."""
    for span in range(len(starts)):
        at, start, size = positions[span], starts[span], ends[span] - starts[span]
        # A fixed size needs no call. What it copies too much, the next spans overwrite.
        if (
            (size <= SHORT_SPAN)
            & (at + SHORT_SPAN <= len(target))
            & (start + SHORT_SPAN <= len(data))
        ):
            copy_bytes(target, at, data, start, SHORT_SPAN)
        else:
            copy_bytes(target, at, data, start, size)


@inline
def longest_group(offsets: Ints) -> int:
    longest = 0
    for group in range(len(offsets) - 1):
        longest = max(longest, offsets[group + 1] - offsets[group])
    return longest
