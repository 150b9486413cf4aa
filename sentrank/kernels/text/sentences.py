"""Splitting documents into paragraphs and sentences."""

import numpy as np

from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import (
    BLANK,
    CAPITAL_A,
    CAPITAL_Z,
    DOT,
    DOUBLE_QUOTE,
    EXCLAMATION_MARK,
    FIRM_STOP,
    LINE_BREAK,
    LINE_FEED,
    NINE,
    QUESTION_MARK,
    SEMICOLON,
    SMALL_BYTES,
    SPACE,
    SPACE_BYTES,
    STOP,
    ZERO,
    is_capital,
    is_small,
    kind_at,
    skip_back,
    skip_gap,
    trim,
)
from sentrank.kernels.compiler import Bytes, Ints, inline, kernel
from sentrank.kernels.simd import (
    BLOCK,
    bytes_within,
    count_bits,
    leading_zeros,
    low_bits,
    lowest_bit,
)
from sentrank.kernels.text.cues import Cues, Page, flags_of
from sentrank.kernels.text.lines import (
    ROMAN_DIGITS,
    WRAPPED,
    LineStyles,
    carries_on,
    ends_paragraph,
    ends_unwrapped,
)
from sentrank.kernels.text.stops import ends_sentence, marks_end

# The first bytes of every stop and line break. Those of Latin, Greek, Cyrillic, Chinese and most
# Korean letters are not among them, and ";" is there for the Greek question mark.
CANDIDATE_BYTES = (
    (0x0A, 0x0D),
    (EXCLAMATION_MARK, EXCLAMATION_MARK),
    (DOT, DOT),
    (SEMICOLON, SEMICOLON),
    (QUESTION_MARK, QUESTION_MARK),
    (0xC2, 0xC2),
    (0xCD, 0xCD),
    (0xD6, 0xE3),
    (0xEA, 0xEA),
    (0xED, 0xF0),
)
ROMAN_BYTES = tuple((digit, digit) for digit in ROMAN_DIGITS)
LETTER_BYTES = (*SMALL_BYTES, (CAPITAL_A, CAPITAL_Z))
FEED_BYTES = ((LINE_FEED, LINE_FEED),)
GREEK_LEADS = (0xCE, 0xCF)


@kernel(writes="found", usual=7)
def split_documents(
    text: Strings, kinds: Bytes, cues: Cues, languages: Ints, lines: LineStyles, found: Sentences
) -> int:
    """Fill `found` with the sentences that there is room for, and return how many exist."""
    count = 0
    for document in range(len(languages)):
        start, end = trim(text.data, kinds, text.offsets[document], text.offsets[document + 1])
        page = Page(text.data, kinds, start, end, cues, languages[document])
        count = split_page(page, lines.styles[document], lines.widths[document], found, count)
        found.offsets[document + 1] = count
    return count


@inline
def split_page(page: Page, style: int, width: int, found: Sentences, count: int) -> int:
    data, kinds = page.data, page.kinds
    first = line = at = page.start
    paragraph, indent = 0, 0
    while True:
        at, wrapped = next_candidate(page, at, style >= WRAPPED)
        if at >= page.end:
            break
        if wrapped > 0:
            line, indent = wrapped, 0
        stop = stops_end = at
        end, at, breaks, next_indent = plain_ending(page, first, stop)
        is_plain = end > stop
        if not is_plain:
            if kind_at(data, kinds, stop, page.end)[0] == LINE_BREAK:
                stops_end = end = skip_back(data, kinds, stop, first, SPACE, SPACE)
            else:
                stops_end, end = marks_end(page, first, stop)
            at, breaks, next_indent = skip_gap(data, kinds, end, page.end)
        if at == page.end:
            break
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
    return record(found, count, first, page.end, paragraph) if first < page.end else count


@inline
def next_candidate(page: Page, at: int, is_wrapped: bool) -> tuple[int, int]:
    """The position of the next stop or line break, or one at or past the end.

    In wrapped text, lines that plainly carry on are passed over. The second result is the start
    of the last such line, or 0.
    """
    data, wrapped = page.data, 0
    while at < page.end:
        wraps = plain_wraps(data, at) & low_bits(max(page.end - at - 3, 0) * is_wrapped)
        ahead = lowest_bit(bytes_within(data, at, CANDIDATE_BYTES) & ~wraps)
        wraps &= low_bits(ahead)
        wrapped = max(wrapped, (at + BLOCK - leading_zeros(wraps)) * (wraps != 0))
        at += ahead
        if ahead < BLOCK and at < page.end:
            kind, after = kind_at(data, page.kinds, at, page.end)
            if data[at] == DOT:
                is_candidate = after + 1 >= page.end or not is_inside_token(data, after)
            elif data[at] == SEMICOLON:
                is_candidate = at - 2 >= page.start and data[at - 2] in GREEK_LEADS
            else:
                is_candidate = STOP <= kind <= FIRM_STOP or kind == LINE_BREAK
            if is_candidate:
                break
            at = after
    return at, wrapped


@inline
def plain_wraps(data: Bytes, at: int) -> np.uint64:
    """A mask of the line feeds of a block after which `carries_on` holds for any line."""
    second = bytes_within(data, at + 2, SMALL_BYTES) & ~bytes_within(data, at + 2, ROMAN_BYTES)
    return bytes_within(data, at, FEED_BYTES) & bytes_within(data, at + 1, SMALL_BYTES) & second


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
    if not (is_stop & is_word & is_capital(initial)) or flags_of(page, start, stop) != 0:
        return stop, stop, 0, 0
    feeds &= low_bits(gap)
    return end, end + gap, count_bits(feeds), gap - BLOCK + leading_zeros(feeds)


@inline
def is_inside_token(data: Bytes, at: int) -> bool:
    """Whether what follows a full stop makes it part of "4.75", "example.org" or "U.S."."""
    if is_capital(data[at]):
        return data[at + 1] == DOT
    return is_small(data[at]) or ZERO <= data[at] <= NINE


@inline
def record(found: Sentences, count: int, start: int, end: int, paragraph: int) -> int:
    if count < len(found.starts):
        found.starts[count], found.ends[count], found.paragraphs[count] = start, end, paragraph
    return count + 1
