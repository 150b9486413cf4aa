"""Finding the blocks of plain texts."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Ints, inline, kernel, signed, step
from sentrank.jit.simd import ONE, count_bits
from sentrank.kernels.arrays import CODE, HEADING, ITEM, ROW, TURN, Blocks, Strings
from sentrank.kernels.characters import COLON, HYPHEN, SPACE, is_small, skip, trim
from sentrank.kernels.text.block_signs import (
    ENOUGH_POINTS,
    LABELS,
    MARKUP,
    line_points,
    may_have_label,
)
from sentrank.kernels.text.cues import Cues, Page
from sentrank.kernels.text.lines import ends_with_stop, line_at, marker_end
from sentrank.kernels.text.markup import (
    BACKTICK,
    FULL_LINE,
    NO_ITEM,
    PIPE,
    PLUS,
    TILDE,
    UNNUMBERED,
    continues_item,
    fence_end,
    header_end,
    heading_level,
    indent_of,
    is_row,
    item_number,
)
from sentrank.kernels.text.records import count_values, next_token, record_end
from sentrank.kernels.text.speakers import (
    SLOTS,
    Census,
    Labels,
    count_label,
    is_conversation,
    is_speaker,
    label_at,
)

NO_TURNS, LONG_TURNS, SHORT_TURNS = range(3)
PROSE = -1  # In place of a kind.


class Found(NamedTuple):
    blocks: Blocks
    bodies: Ints  # Where a block's text starts, after its label, list mark or hashes.
    name_starts: Ints  # Of its speaker.
    name_ends: Ints


@kernel(writes="found", usual=6)
def find_blocks(text: Strings, kinds: Bytes, fields: Cues, signs: Bytes, found: Found) -> int:
    """Fill `found` as far as there is room, and return how many the documents with `signs` have.

    `fields` has the words that label no speaker.
    """
    count, labels = 0, Labels(np.zeros(SLOTS, np.uint64), np.zeros(SLOTS, np.int64))
    for document in range(len(signs)):
        if signs[document]:
            start, end = trim(text.data, kinds, text.offsets[document], text.offsets[document + 1])
            page = Page(text.data, kinds, start, end, fields, 0)
            values = count_values(text.data, start, end)
            if values:
                count = add_records(page, values == 1, found, count)
            else:
                turns = judge_turns(page, labels) if signs[document] & LABELS else NO_TURNS
                if turns != NO_TURNS or signs[document] & MARKUP:
                    count = add_lines(page, labels, turns, found, count)
        found.blocks.offsets[document + 1] = count
    return count


@step
def add_records(page: Page, is_alone: bool, found: Found, count: int) -> int:
    at, around = page.start, 1
    while at < page.end:
        end, around = record_end(page.data, at, page.end, around, is_alone)
        count = add(found, count, at, at, end, ROW, 0, (at, at))
        at = next_token(page.data, end, page.end)
    return count


@step
def judge_turns(page: Page, labels: Labels) -> int:
    at, lines, opens_text = page.start, signed(0), False
    census = Census(lines, lines, lines, lines, lines)
    while at < page.end:
        end, following, breaks = line_at(page, at)
        is_fence = page.data[at] in (BACKTICK, TILDE)
        code_end = fence_end(page, at, end, following, breaks) if is_fence else at
        if code_end > at:
            following = line_at(page, code_end)[1]
        elif may_have_label(page.data, at, end):
            census = count_label(page, at, end, labels, census)
        opens_text |= at == page.start and census.turns > 0
        at, lines = following, lines + (census.turns > 0)
    if not is_conversation(page, census, lines, opens_text):
        return NO_TURNS
    return SHORT_TURNS if 4 * census.turns >= 3 * lines else LONG_TURNS


@step
def add_lines(page: Page, labels: Labels, turns: int, found: Found, count: int) -> int:
    """Code, tables, headings and lists may stand within a turn, and then have its speaker."""
    at, above, above_end = page.start, -1, 0  # `above` is -1 after a blank line.
    name, last_kind, indents = (signed(0), signed(0)), PROSE, np.uint64(0)
    while at < page.end:
        line_end, following, breaks = line_at(page, at)
        if turns == NO_TURNS and is_prose(page, at, following, last_kind):
            at, above, above_end, last_kind = following, at if breaks == 1 else -1, line_end, PROSE
            continue
        name_start, name_end, body = speaker_at(page, at, line_end, labels, turns)
        if body > at:
            name, kind, level, end = (name_start, name_end), TURN, 0, line_end
        else:
            kind, level, end = marked_block(page, at, line_end, following, breaks, above, last_kind)
        may_list = above < 0 or last_kind in (HEADING, ITEM) or ends_line(page, above, above_end)
        if kind == PROSE and may_list:
            last = item_end(page, at, labels, turns, last_kind == ITEM)
            if last > at:
                own = ONE << np.uint64(min(indent_of(page, at) // 2, 63))
                indents = indents * np.uint64(last_kind == ITEM) & own - ONE | own
                kind, level, end = ITEM, count_bits(indents), last
        if kind in (HEADING, ITEM):
            body = max(marker_end(page, at), at + 1)
            body = skip(page.data, page.kinds, body, end, SPACE, SPACE)
        kind = TURN if kind == PROSE and name[1] else kind
        if kind == last_kind == TURN and body == at:
            if count <= len(found.bodies):
                found.blocks.ends[count - 1] = end
        elif kind != PROSE:
            count = add(found, count, at, body, end, kind, level, name)
        if end > line_end:
            _, following, breaks = line_at(page, end)
        at, above, above_end, last_kind = following, at if breaks == 1 else -1, end, kind
    return count


@inline
def is_prose(page: Page, at: int, following: int, last_kind: int) -> bool:
    """Most lines start with a letter, and are neither under a row nor over a line of dashes."""
    is_ruled = following < page.end and page.data[following] in (PIPE, HYPHEN, COLON, PLUS)
    return is_small(page.data[at] | 0x20) and last_kind != ROW and not is_ruled


@inline
def marked_block(
    page: Page, at: int, line_end: int, following: int, breaks: int, above: int, last_kind: int
) -> tuple[int, int, int]:
    """The kind, level and end of the code, row or heading that a line opens."""
    end = fence_end(page, at, line_end, following, breaks)
    if end > at:
        return CODE, 0, end
    end = header_end(page, at, line_end, following, breaks)
    if end > at:
        return ROW, 1, end
    if is_row(page, at, line_end, following, breaks, last_kind == ROW and above >= 0):
        return ROW, 0, line_end
    level = heading_level(page, at, line_end, following, breaks, above)
    return HEADING if level else PROSE, level, line_end


@inline
def ends_line(page: Page, start: int, end: int) -> bool:
    """Whether a line break is no wrap, which could put a dash or a number first by chance."""
    return end - start < FULL_LINE or page.data[end - 1] == COLON or ends_with_stop(page, end)


@step
def speaker_at(page: Page, at: int, end: int, labels: Labels, turns: int) -> tuple[int, int, int]:
    if turns != NO_TURNS:
        start, name_end, body = label_at(page, at, end)
        if body > at and is_speaker(page, start, name_end, labels, turns == SHORT_TURNS):
            return start, name_end, body
    return at, at, at


@step
def item_end(page: Page, start: int, labels: Labels, turns: int, is_in_list: bool) -> int:
    """Where the item that a line opens ends, or `start`. One item alone makes no list."""
    at, indent = start, indent_of(page, start)
    end, following, breaks = line_at(page, start)
    number, next_number = item_number(page, start, end), NO_ITEM + 0
    while number != NO_ITEM and breaks > 0:
        next_end, after, next_breaks = line_at(page, following)
        next_number = item_number(page, following, next_end)
        if (
            breaks > 1
            or next_number != NO_ITEM
            or not continues_item(page, indent, at, end, following)
        ):
            break
        is_other = line_points(page.data, following, page.end) >= ENOUGH_POINTS
        if is_other or speaker_at(page, following, next_end, labels, turns)[2] > following:
            break
        at, end, following, breaks = following, next_end, after, next_breaks
    is_followed = (
        next_number in (UNNUMBERED, number + 1)
        or (number == UNNUMBERED and next_number == 1)
        or next_number == number == 1
    )
    return end if number != NO_ITEM and (is_in_list or is_followed) else start


@inline
def add(
    found: Found,
    count: int,
    start: int,
    body: int,
    end: int,
    kind: int,
    level: int,
    name: tuple[int, int],
) -> int:
    if count < len(found.bodies):
        blocks = found.blocks
        blocks.starts[count], blocks.ends[count], found.bodies[count] = start, end, body
        blocks.kinds[count], blocks.levels[count], blocks.pages[count] = kind, level, 0
        found.name_starts[count], found.name_ends[count] = name
    return count + 1
