"""Fenced code, pipe tables, headings and list items, where a plain text plainly means them."""

from sentrank.jit.compiler import inline, step
from sentrank.kernels.characters import (
    BLANK,
    BULLET,
    COLON,
    DIGIT,
    HASH,
    HYPHEN,
    LOWER,
    SPACE,
    STAR,
    ZERO,
    kind_at,
    skip,
)
from sentrank.kernels.offsets import count_bytes_outside, count_code_points
from sentrank.kernels.text.cues import Page
from sentrank.kernels.text.lines import WIDEST_WRAP, line_at, marker_end

BACKTICK, TILDE, PIPE, PLUS, TAB = b"`~|+\t"
LONGEST_FENCE = 6  # A longer row of marks is a rule.
FULL_LINE = 50  # Code points. The line after a full one belongs to its item.
NO_ITEM, UNNUMBERED = -2, -1
_PIPE_BYTES = ((PIPE, PIPE),)
_RULE_BYTES = ((PIPE, PIPE), (HYPHEN, HYPHEN), (COLON, COLON), (PLUS, PLUS), (BLANK, BLANK))
_WORD_BYTES = ((0x30, 0x39), (0x41, 0x5A), (0x61, 0x7A), (0x80, 0xFF))


@inline
def holds(page: Page, start: int, end: int, ranges: tuple[tuple[int, int], ...]) -> bool:
    return count_bytes_outside(page.data, start, end, ranges) < end - start


@inline
def run_end(page: Page, at: int, end: int, byte: int) -> int:
    while at < end and page.data[at] == byte:
        at += 1
    return at


@step
def fence_end(page: Page, start: int, end: int, following: int, breaks: int) -> int:
    """Where the code that a line opens ends, or `start` if it opens none."""
    mark = page.data[start] + 0
    size = run_end(page, start, end, mark) - start
    if mark not in (BACKTICK, TILDE) or not 3 <= size <= LONGEST_FENCE or breaks == 0:
        return start
    is_named = start + size < end
    if holds(page, start + size, end, ((mark, mark),)) or (mark == TILDE and breaks > 1):
        return start
    while following < page.end:
        at = following
        end, following, _ = line_at(page, at)
        if end - at >= size and run_end(page, at, end, mark) == end:
            return end
    return page.end if is_named else start  # The answer of a model may be cut off.


@step
def header_end(page: Page, start: int, end: int, following: int, breaks: int) -> int:
    """The end of the line of dashes under a table's header, or `start` if there is none."""
    if breaks != 1 or not holds(page, start, end, _PIPE_BYTES):
        return start
    end = line_at(page, following)[0]
    is_rule = count_bytes_outside(page.data, following, end, _RULE_BYTES) == 0
    has_both = holds(page, following, end, _PIPE_BYTES) and holds(
        page, following, end, ((HYPHEN, HYPHEN),)
    )
    return end if is_rule and has_both else start


@step
def is_row(page: Page, start: int, end: int, following: int, breaks: int, goes_on: bool) -> bool:
    """A table with no header has at least two lines that pipes enclose."""
    if goes_on:
        return holds(page, start, end, _PIPE_BYTES)
    return (
        breaks == 1
        and is_enclosed(page, start, end)
        and is_enclosed(page, following, line_at(page, following)[0])
    )


@inline
def is_enclosed(page: Page, start: int, end: int) -> bool:
    return page.data[start] == page.data[end - 1] == PIPE and holds(
        page, start + 1, max(end - 1, start + 1), _PIPE_BYTES
    )


@step
def heading_level(
    page: Page, start: int, end: int, following: int, breaks: int, previous: int
) -> int:
    """The number of hashes, or 0. `previous` is the line right above, or -1.

    Comments in a script come in runs, or start with a small letter and touch their code.
    """
    data, after = page.data, run_end(page, start, end, HASH)
    level, body = after - start, skip(data, page.kinds, after, end, SPACE, SPACE)
    if not (0 < level <= 6 and after < body < end and holds(page, body, end, _WORD_BYTES)):
        return 0
    if count_code_points(data, start, end) > WIDEST_WRAP:
        return 0
    if previous >= 0 and run_end(page, previous, start, HASH) - previous == level:
        return 0
    if breaks == 1 and run_end(page, following, page.end, HASH) - following == level:
        return 0
    is_small = kind_at(data, page.kinds, body, end)[0] == LOWER
    return 0 if level == 1 and is_small and (previous >= 0 or breaks == 1) else level


@step
def item_number(page: Page, start: int, end: int) -> int:
    """The number of the item that a line opens, `UNNUMBERED`, or `NO_ITEM`."""
    data, body = page.data, marker_end(page, start)
    if not start < body < end or not holds(page, body, end, _WORD_BYTES):
        return UNNUMBERED if data[start] == PLUS and is_spaced(page, start + 1, end) else NO_ITEM
    if data[start] in (HYPHEN, STAR) or kind_at(data, page.kinds, start, end)[0] == BULLET:
        return UNNUMBERED
    if skip(data, page.kinds, start, end, DIGIT, DIGIT) != body - 1 or data[start] >= 0x80:
        return NO_ITEM
    number = 0
    for at in range(start, body - 1):
        number = 10 * number + (data[at] - ZERO)
    return number


@inline
def is_spaced(page: Page, at: int, end: int) -> bool:
    return at + 1 < end and page.data[at] == BLANK and holds(page, at, end, _WORD_BYTES)


@inline
def indent_of(page: Page, at: int) -> int:
    indent = 0
    while at > page.start and page.data[at - 1] in (BLANK, TAB):
        at, indent = at - 1, indent + (4 if page.data[at - 1] == TAB else 1)
    return indent


@inline
def continues_item(page: Page, indent: int, start: int, end: int, following: int) -> bool:
    """Whether the line at `following` belongs to the item that the one before is part of."""
    return (
        indent_of(page, following) > indent
        or kind_at(page.data, page.kinds, following, page.end)[0] == LOWER
        or FULL_LINE <= count_code_points(page.data, start, end) <= WIDEST_WRAP
    )
