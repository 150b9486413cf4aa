"""Splitting documents into paragraphs and sentences."""

from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import (
    DOT,
    EXCLAMATION_MARK,
    FIRM_STOP,
    LINE_BREAK,
    NINE,
    QUESTION_MARK,
    SEMICOLON,
    SPACE,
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
from sentrank.kernels.simd import BLOCK, bytes_within, lowest_bit
from sentrank.kernels.text.cues import Cues, Page
from sentrank.kernels.text.lines import (
    WRAPPED,
    LineStyles,
    carries_on,
    ends_paragraph,
    ends_unwrapped,
)
from sentrank.kernels.text.stops import ends_sentence, is_plain_full_stop, marks_end

# The first bytes of every stop and line break. Latin, Greek and Cyrillic letters are not among
# them, and ";" is there for the Greek question mark.
CANDIDATE_BYTES = (
    (0x0A, 0x0D),
    (EXCLAMATION_MARK, EXCLAMATION_MARK),
    (DOT, DOT),
    (SEMICOLON, SEMICOLON),
    (QUESTION_MARK, QUESTION_MARK),
    (0xC2, 0xC2),
    (0xCD, 0xCD),
    (0xD6, 0xF0),
)
GREEK_LEADS = (0xCE, 0xCF)


@kernel(writes="found")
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
        stop = at = next_candidate(page, at)
        if at >= page.end:
            break
        is_break = kind_at(data, kinds, at, page.end)[0] == LINE_BREAK
        is_plain = not is_break and is_plain_full_stop(page, first, at)
        if is_break:
            stops_end = end = skip_back(data, kinds, at, first, SPACE, SPACE)
        elif is_plain:
            stops_end = end = at + 1
        else:
            stops_end, end = marks_end(page, first, at)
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
def next_candidate(page: Page, at: int) -> int:
    """The position of the next stop or line break, or one at or past the end."""
    data = page.data
    while at < page.end:
        ahead = lowest_bit(bytes_within(data, at, CANDIDATE_BYTES))
        at += ahead
        if ahead < BLOCK and at < page.end:
            kind, after = kind_at(data, page.kinds, at, page.end)
            if data[at] == SEMICOLON:
                is_candidate = at - 2 >= page.start and data[at - 2] in GREEK_LEADS
            elif data[at] == DOT:
                is_candidate = after + 1 >= page.end or not is_inside_token(data, after)
            else:
                is_candidate = STOP <= kind <= FIRM_STOP or kind == LINE_BREAK
            if is_candidate:
                break
            at = after
    return at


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
