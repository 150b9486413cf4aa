"""Finding given sentences in their documents."""

import numpy as np

from sentrank.jit.compiler import Bytes, Ints, inline, kernel
from sentrank.jit.simd import AHEAD, BLOCK, prefetch, same_bytes
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import LINE_BREAK, LINE_FEED, SPACE, kind_at, skip, skip_gap, trim
from sentrank.kernels.text.cues import Cues, Page
from sentrank.kernels.text.lines import ends_paragraph, judged_style

UNJUDGED = -1

_USUAL_BYTES = 3 * BLOCK  # Few sentences are longer.
_BASE = np.uint64(0x9E3779B97F4A7C15)


@kernel()
def find_sentences(
    text: Strings,
    kinds: Bytes,
    cues: Cues,
    languages: Ints,
    given: Strings,
    offsets: Ints,
    style: int,
    lines_end_paragraphs: bool,
) -> Sentences:
    """Find each document's `given` sentences in order. From a missing one on, starts are -1.

    With the style `UNJUDGED`, a document's lines are judged once a line break lies between two.
    """
    size = offsets[-1]
    found = Sentences(
        np.empty(len(offsets), np.int64),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
    )
    for document in range(len(offsets)):
        found.offsets[document] = offsets[document]
    for document in range(len(offsets) - 1):
        at, end = text.offsets[document], text.offsets[document + 1]
        page = Page(text.data, kinds, at, end, cues, languages[document])
        own_style, paragraph, seen = style, 0, False
        for sentence in range(offsets[document], offsets[document + 1]):
            start = -1
            if at >= 0:
                for line in range(0, _USUAL_BYTES, BLOCK):
                    prefetch(text.data, at + AHEAD + line)
                    prefetch(given.data, given.offsets[sentence] + AHEAD + line)
                start, after = find_passage(text.data, kinds, at, end, given, sentence)
                if after > start:
                    if seen:
                        is_new, own_style = parts(page, at, start, own_style, lines_end_paragraphs)
                        paragraph += is_new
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
def parts(
    page: Page, at: int, start: int, style: int, lines_end_paragraphs: bool
) -> tuple[bool, int]:
    """Whether a paragraph ends between `at` and `start`, and the style as far as it is known."""
    data, kinds = page.data, page.kinds
    while at < start:
        after, breaks, indent = skip_gap(data, kinds, at, start)
        if breaks == 1 and style == UNJUDGED:
            style = judged_style(page, lines_end_paragraphs)[0]
        deeper = breaks == 1 and indent > 0 and indent > last_indent(data, kinds, page.start, at)
        if ends_paragraph(style, breaks, deeper):
            return True, style
        at = max(after, kind_at(data, kinds, at, start)[1])
    return False, style


@inline
def last_indent(data: Bytes, kinds: Bytes, start: int, end: int) -> int:
    """The indent of the line that `end` is on; lines are short where this matters."""
    for at in range(end - 1, max(end - 256, start) - 1, -1):
        if data[at] == LINE_FEED:
            return skip_gap(data, kinds, at, end)[2]
    return 0
