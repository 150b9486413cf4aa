"""Where a text wraps. Its first lines set the rule, and later stretches may differ from them."""

from typing import NamedTuple

from sentrank.jit.compiler import Ints, inline, step
from sentrank.jit.simd import BLOCK, ONE, bytes_within, count_bits, lowest_bit
from sentrank.kernels.characters import COLON, COMMA, DOT, LINE_BREAK, LOWER, SPACE, kind_at, skip
from sentrank.kernels.offsets import count_bytes_outside, count_code_points
from sentrank.kernels.text.block_signs import FEWEST_SMALL_STARTS
from sentrank.kernels.text.cues import Page
from sentrank.kernels.text.lines import (
    DOUBLE_SPACED,
    FEED_BYTES,
    NARROWEST_WRAP,
    PARAGRAPH_LINES,
    SENTENCE_LINES,
    WIDEST_WRAP,
    WRAPPED,
    WRAPPED_INDENTED,
    ends_with_stop,
    judged_style,
    line_at,
    marker_end,
    runs_on,
)

WIDE = 40  # Code points. Narrower lines show wrapping only if they are even.
FEWEST_SIGNS = (
    FEWEST_SMALL_STARTS  # Lines that break inside a sentence, before a stretch counts as wrapped.
)
NEAR = 4  # Lines between two of those first signs.
QUIET_LINES = 24  # So many without a sign end a wrapped stretch.
STRIDE = 16  # Lines that are passed over after each sign, while a text goes on wrapping.

_PROSE_BYTES = ((COMMA, COMMA), (DOT, DOT), (0xE0, 0xEF))


class Stretches(NamedTuple):
    """Each reaches to the start of the next."""

    starts: Ints
    styles: Ints  # What its line breaks mean; see `lines`.
    widths: Ints  # The longest line that may have been wrapped, in code points.


@step
def cut_page(
    page: Page, lines_end_paragraphs: bool, has_small_starts: bool, found: Stretches
) -> int:
    """Fill `found` with the stretches of a page, and count them.

    Without lines that start with a small letter, no later stretch shows wrapping.
    """
    style, width = judged_style(page, lines_end_paragraphs)
    count = record(found, 0, page.start, style, width)
    at, fewest = skip(page.data, page.kinds, page.start, page.end, SPACE, LINE_BREAK), FEWEST_SIGNS
    if style >= WRAPPED:
        last_sign, at = wrapping_end(page, at, width, STRIDE)
        if at == page.end:
            return count
        at, fewest = wrapping_end(page, last_sign, width, 0)[1], 1
        style = PARAGRAPH_LINES if lines_end_paragraphs else SENTENCE_LINES
        count = record(found, count, at, style, 0)
    elif not has_small_starts:
        return count
    while at < page.end:
        start, at, spacing, width = next_wrapping(page, at, fewest, 1 + lines_end_paragraphs)
        if start < at:
            single = WRAPPED_INDENTED if lines_end_paragraphs else WRAPPED
            count = record(found, count, start, DOUBLE_SPACED if spacing == 2 else single, width)
            count, fewest = record(found, count, at, style, 0) if at < page.end else count, 1
    return count


@step
def wrapping_end(page: Page, at: int, width: int, stride: int) -> tuple[int, int]:
    """The last line that shows wrapping before many do not, and where those others start."""
    last_sign, first_quiet, quiet = at, -1, 0
    while at < page.end:
        end, following, breaks = line_at(page, at)
        length = count_code_points(page.data, at, end)
        if breaks == 1 and length <= WIDEST_WRAP and looks_wrapped(page, at, end, following, width):
            last_sign, first_quiet, quiet = at, -1, 0
            at = after_lines(page, following, stride)
            continue
        first_quiet = following if first_quiet < 0 else first_quiet
        quiet += (breaks == 1) * (QUIET_LINES // 3 if length > WIDEST_WRAP else 1)
        if quiet >= QUIET_LINES:
            return last_sign, first_quiet
        at = following
    return last_sign, page.end


@inline
def looks_wrapped(page: Page, start: int, end: int, following: int, width: int) -> bool:
    """Whether its sentence goes on, or it is full and has punctuation, as headlines do not."""
    if ends_with_stop(page, end):
        return False
    is_full = 10 * count_code_points(page.data, start, end) >= 7 * width
    return runs_on(page, end, following) or (
        is_full and count_bytes_outside(page.data, start, end, _PROSE_BYTES) < end - start
    )


@inline
def after_lines(page: Page, at: int, lines: int) -> int:
    """Where the text goes on after so many line feeds."""
    while lines > 0 and at < page.end:
        feeds = bytes_within(page.data, at, FEED_BYTES)
        if count_bits(feeds) >= lines:
            for _ in range(lines - 1):
                feeds &= feeds - ONE
            at += lowest_bit(feeds)
            break
        at, lines = at + BLOCK, lines - count_bits(feeds)
    return skip(page.data, page.kinds, min(at, page.end), page.end, SPACE, LINE_BREAK)


@step
def next_wrapping(page: Page, at: int, fewest: int, most_breaks: int) -> tuple[int, int, int, int]:
    """The start and end of the next wrapped stretch, the breaks after each line, and its width."""
    opening, unsure = at, 0  # The last place where a sentence plainly starts, and the lines since.
    start = end = signs = quiet = spacing = width = total = uneven = last_length = 0
    is_open = has_stops = False
    while at < page.end:
        line_end, following, breaks = line_at(page, at)
        length, stops = count_code_points(page.data, at, line_end), ends_with_stop(page, line_end)
        may_wrap = (
            0 < breaks <= most_breaks and NARROWEST_WRAP <= length <= WIDEST_WRAP and not stops
        )
        if may_wrap and (signs == 0 or breaks == spacing) and goes_on(page, line_end, following):
            if signs == 0:
                start, spacing = opening if unsure < NEAR else at, breaks
                width, total, uneven, last_length, has_stops = 0, 0, 0, length, False
            signs, quiet, is_open = signs + 1, 0, True
            uneven += 4 * abs(length - last_length) > max(length, last_length)
            width, total, last_length = max(width, length), total + length, length
        elif signs:
            quiet += 1
            if is_open and (not may_wrap or quiet == NEAR):
                end, is_open, has_stops = following, False, has_stops | stops
            # A blank line ends a paragraph, unless the lines are as even as wrapped ones.
            is_even = (spacing == 1 and width >= WIDE) or 3 * uneven < signs
            is_sure = signs >= fewest and has_stops and is_even
            if breaks == 0 or length > WIDEST_WRAP or quiet > (QUIET_LINES if is_sure else NEAR):
                if is_sure:
                    return start, end, spacing, min(width, 9 * total // (8 * signs))
                signs = 0
        opening, unsure = (opening, unsure + 1) if may_wrap else (following, 0)
        at = following
    return page.end, page.end, 0, 0


@inline
def goes_on(page: Page, end: int, following: int) -> bool:
    return (
        kind_at(page.data, page.kinds, following, page.end)[0] == LOWER
        and page.data[end - 1] != COLON
        and marker_end(page, following) == following
    )


@inline
def record(found: Stretches, count: int, start: int, style: int, width: int) -> int:
    found.starts[count], found.styles[count], found.widths[count] = start, style, width
    return count + 1
