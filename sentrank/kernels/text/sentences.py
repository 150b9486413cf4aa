"""Splitting documents into paragraphs and sentences."""

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, Ints, inline, kernel, signed, step
from sentrank.jit.simd import BLOCK, bytes_within, count_bits, leading_zeros, low_bits, lowest_bit
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import (
    BLANK,
    CAPITAL_A,
    CAPITAL_Z,
    DOT,
    DOUBLE_QUOTE,
    EXCLAMATION_MARK,
    LINE_BREAK,
    LINE_FEED,
    QUESTION_MARK,
    SMALL_BYTES,
    SPACE,
    SPACE_BYTES,
    is_capital,
    kind_at,
    skip_back,
    skip_gap,
    trim,
)
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.text.candidates import STRETCH, is_stop_or_break, last_wrap, list_candidates
from sentrank.kernels.text.cues import RESTART, Cues, Page, flags_of
from sentrank.kernels.text.lines import (
    DOUBLE_SPACED,
    FEED_BYTES,
    VERBATIM,
    WHOLE,
    WRAPPED,
    carries_on,
    ends_paragraph,
    ends_unwrapped,
    line_at,
    unspaced_breaks,
)
from sentrank.kernels.text.marks import marks_end
from sentrank.kernels.text.parts import Parts, Shape, list_parts, most_parts
from sentrank.kernels.text.stops import ends_sentence
from sentrank.kernels.text.wrapping import Stretches

LETTER_BYTES = (*SMALL_BYTES, (CAPITAL_A, CAPITAL_Z))
SHORTEST_RUN, LONGEST_RUN = 200, 500  # Bytes of code: up to a blank line, and up to any line's end.


@kernel(writes="found", usual=9)
def split_documents(
    text: Strings,
    kinds: Bytes,
    cues: Cues,
    languages: Ints,
    shape: Shape,
    found: Sentences,
) -> int:
    """Fill `found` with the sentences that there is room for, and return how many exist."""
    data, count, places = text.data, 0, np.empty(STRETCH + BLOCK, np.uint32)
    room = most_parts(longest_group(text.offsets), longest_group(shape.blocks.offsets))
    run = Stretches(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64))
    bounds, styles = np.empty(room, np.int64), np.empty(room, np.int64)
    parts = Parts(Stretches(bounds, styles, np.empty(room, np.int64)), np.empty(room, np.bool_))
    found.offsets[0] = 0
    for document in range(len(languages)):
        start, end = text.offsets[document], text.offsets[document + 1]
        whole = Page(data, kinds, start, end, cues, languages[document])
        paragraph, last_end, opens = -1, 0, True
        for part in range(list_parts(whole, shape, document, run, parts)):
            start, end = trim(data, kinds, bounds[part], bounds[part + 1])
            style, width = styles[part], parts.stretches.widths[part]
            opens |= parts.opens[part]
            if start == end:
                continue
            if not opens:
                unwrapped = min(style, styles[part - 1])
                opens = ends_paragraph(unwrapped, skip_gap(data, kinds, last_end, start)[1], False)
            page = Page(data, kinds, start, end, cues, languages[document])
            paragraph, last_end, opens = paragraph + opens, end, False
            if style == WHOLE:
                count = record(found, count, start, end, paragraph)
            elif style == VERBATIM:
                count = split_code(page, found, count, paragraph)
            else:
                count, paragraph = split_page(page, style, width, places, found, count, paragraph)
        found.offsets[document + 1] = count
    return count


@step
def split_code(page: Page, found: Sentences, count: int, paragraph: int) -> int:
    """Short code is one unit, and no run is left that is little more than the closing fence."""
    first = at = page.start
    while page.end - first > LONGEST_RUN:
        end, at, breaks = line_at(page, at)
        if page.end - at < SHORTEST_RUN // 4:
            break
        if end - first >= (SHORTEST_RUN if breaks > 1 else LONGEST_RUN):
            count, first = record(found, count, first, end, paragraph), at
    return record(found, count, first, page.end, paragraph)


@inline
def split_page(
    page: Page, style: int, width: int, places: Ids, found: Sentences, count: int, paragraph: int
) -> tuple[int, int]:
    """Returns the new count, and the number of the last paragraph."""
    data, kinds = page.data, page.kinds
    first = line = at = scanned = page.start
    indent = taken = listed = 0
    while True:
        while taken == listed and scanned < page.end:
            taken, listed = 0, list_candidates(page, scanned, style >= WRAPPED, places)
            scanned += STRETCH
        if taken == listed:
            break
        stop = stops_end = signed(places[taken])
        taken += 1
        if stop < at:
            continue
        end, following, breaks, next_indent = plain_ending(page, first, stop)
        is_plain = end > stop
        if not is_plain:
            if not is_stop_or_break(page, stop):
                continue
            if kind_at(data, kinds, stop, page.end)[0] == LINE_BREAK:
                stops_end = end = skip_back(data, kinds, stop, first, SPACE, SPACE)
            else:
                stops_end, end = marks_end(page, first, stop)
            following, breaks, next_indent = skip_gap(data, kinds, end, page.end)
        if (at := following) == page.end:
            break
        if (breaks == 2) & (style == DOUBLE_SPACED):
            breaks = unspaced_breaks(page, width, line, end, at)
        if (breaks == 1) & (style >= WRAPPED):
            line, indent = last_wrap(data, line, indent, stop)
        if is_plain or breaks > 1 or (breaks == 1 and style < WRAPPED):
            is_end = True
        elif end > stop:
            is_end = ends_sentence(page, first, stop, stops_end, end, at)
        else:
            is_end = False
        if not is_end and breaks == 1 and not carries_on(page, at, line == first):
            is_end = ends_unwrapped(page, width, first, line, end, at)
        if is_end:
            count = record(found, count, first, end, paragraph)
            paragraph += ends_paragraph(style, breaks, next_indent > indent)
            first = at
        if breaks > 0:
            line, indent = at, next_indent
    return record(found, count, first, page.end, paragraph), paragraph


@inline
def plain_ending(page: Page, first: int, stop: int) -> tuple[int, int, int, int]:
    """The usual end of an English sentence, which needs none of the rules in `stops`.

    That is a stop after a word of ASCII letters that is no cue, maybe a closing quote after a
    full stop, and then white space and a capital, maybe in quotes. Returns the end of the
    sentence, or `stop` if it is not plain, and what `skip_gap` would.
    """
    data = page.data
    if stop + 4 > page.end:
        return stop, stop, 0, 0
    is_dot = data[stop] == DOT
    end = stop + 1 + (is_dot & (data[stop + 1] == DOUBLE_QUOTE))
    feeds = bytes_within(data, end, FEED_BYTES)
    gap = lowest_bit(~(feeds | bytes_within(data, end, SPACE_BYTES)))
    window = min(stop, BLOCK - 1)  # The bytes before the stop.
    others = ~bytes_within(data, stop - window, LETTER_BYTES) & low_bits(window)
    start = stop - window + BLOCK - leading_zeros(others)
    if not (0 < gap < BLOCK) & (end + gap + 1 < page.end) & (first < start) & (start < stop - 1):
        return stop, stop, 0, 0
    initial = data[end + gap + (data[end + gap] == DOUBLE_QUOTE)]
    is_stop = is_dot | (data[stop] == QUESTION_MARK) | (data[stop] == EXCLAMATION_MARK)
    is_word = (data[start - 1] == BLANK) | (data[start - 1] == LINE_FEED)
    if not (is_stop & is_word & is_capital(initial)) or flags_of(page, start, stop) & ~RESTART:
        return stop, stop, 0, 0
    feeds &= low_bits(gap)
    return end, end + gap, count_bits(feeds), gap - BLOCK + leading_zeros(feeds)


@inline
def record(found: Sentences, count: int, start: int, end: int, paragraph: int) -> int:
    if count < len(found.starts):
        found.starts[count], found.ends[count], found.paragraphs[count] = start, end, paragraph
    return count + 1
