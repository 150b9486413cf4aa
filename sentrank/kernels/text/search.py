"""Finding given sentences in their documents."""

import numpy as np

from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import LINE_BREAK, LINE_FEED, SPACE, kind_at, skip, skip_gap, trim
from sentrank.kernels.compiler import Bytes, Ints, inline, kernel
from sentrank.kernels.simd import same_bytes
from sentrank.kernels.text.lines import ends_paragraph

_BASE = np.uint64(0x9E3779B97F4A7C15)


@kernel()
def find_sentences(
    text: Strings, kinds: Bytes, given: Strings, offsets: Ints, styles: Ints
) -> Sentences:
    """Find each document's `given` sentences in order. From a missing one on, starts are -1."""
    size = offsets[-1]
    found = Sentences(
        np.empty(len(offsets), np.int64),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.zeros(size, np.int64),
    )
    for document in range(len(offsets)):
        found.offsets[document] = offsets[document]
    for document in range(len(offsets) - 1):
        at, end = text.offsets[document], text.offsets[document + 1]
        first, paragraph, seen = at, 0, False
        for sentence in range(offsets[document], offsets[document + 1]):
            start = -1
            if at >= 0:
                start, after = find_passage(text.data, kinds, at, end, given, sentence)
                if after > start:
                    if seen:
                        paragraph += parts(text.data, kinds, first, at, start, styles[document])
                    seen = True
                at = after
            found.starts[sentence], found.ends[sentence] = start, at
            found.paragraphs[sentence] = paragraph
    return found


@inline
def find_passage(
    data: Bytes, kinds: Bytes, at: int, end: int, given: Strings, index: int
) -> tuple[int, int]:
    """The first span from `at` on that equals a given string, white space aside; or -1, -1."""
    first, last = trim(given.data, kinds, given.offsets[index], given.offsets[index + 1])
    if first == last:
        return at, at
    at = skip(data, kinds, at, end, SPACE, LINE_BREAK)
    if at + last - first <= end and same_bytes(data, at, given.data, first, last - first):
        return at, at + last - first
    return rolling_search(data, kinds, at, end, given.data, first, last)


@inline
def rolling_search(
    data: Bytes, kinds: Bytes, start: int, end: int, wanted: Bytes, first: int, last: int
) -> tuple[int, int]:
    """Karp and Rabin's search over the bytes that are not white space, so time is linear."""
    target = window = np.uint64(0)
    scale = np.uint64(1)
    at, ahead = first, start
    while at < last:
        ahead = skip_white(data, kinds, ahead, end)
        if ahead == end:
            return -1, -1
        target = target * _BASE + np.uint64(wanted[at])
        window = window * _BASE + np.uint64(data[ahead])
        scale *= _BASE
        at, ahead = skip_white(wanted, kinds, at + 1, last), ahead + 1
    while window != target or not same_print(data, kinds, start, ahead, wanted, first, last):
        ahead = skip_white(data, kinds, ahead, end)
        if ahead == end:
            return -1, -1
        window = window * _BASE + np.uint64(data[ahead]) - scale * np.uint64(data[start])
        start, ahead = skip_white(data, kinds, start + 1, end), ahead + 1
    return start, ahead


@inline
def same_print(
    data: Bytes, kinds: Bytes, at: int, end: int, other: Bytes, other_at: int, other_end: int
) -> bool:
    """Whether two spans are equal but for white space."""
    while at < end and other_at < other_end and data[at] == other[other_at]:
        at = skip_white(data, kinds, at + 1, end)
        other_at = skip_white(other, kinds, other_at + 1, other_end)
    return at >= end and other_at >= other_end


@inline
def skip_white(data: Bytes, kinds: Bytes, at: int, end: int) -> int:
    """Go over white space from any byte, one inside a character too."""
    if at < end and not 0x20 < data[at] < 0xC2:
        return skip(data, kinds, at, end, SPACE, LINE_BREAK)
    return at


@inline
def parts(data: Bytes, kinds: Bytes, first: int, at: int, start: int, style: int) -> bool:
    """Whether a paragraph ends between `at` and `start`, in the document from `first`."""
    while at < start:
        after, breaks, indent = skip_gap(data, kinds, at, start)
        deeper = breaks == 1 and indent > 0 and indent > last_indent(data, kinds, first, at)
        if ends_paragraph(style, breaks, deeper):
            return True
        at = max(after, kind_at(data, kinds, at, start)[1])
    return False


@inline
def last_indent(data: Bytes, kinds: Bytes, start: int, end: int) -> int:
    """The indent of the line that `end` is on; lines are short where this matters."""
    for at in range(end - 1, max(end - 256, start) - 1, -1):
        if data[at] == LINE_FEED:
            return skip_gap(data, kinds, at, end)[2]
    return 0
