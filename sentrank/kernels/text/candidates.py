"""Listing the places where a sentence may end, a block of bytes at a time."""

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, inline, step
from sentrank.jit.simd import (
    AHEAD,
    BLOCK,
    ONE,
    bytes_within,
    count_bits,
    leading_zeros,
    low_bits,
    lowest_bit,
    masks_of,
    prefetch,
    write_places,
)
from sentrank.kernels.characters import (
    CAPITAL_A,
    CAPITAL_Z,
    COLON,
    DOT,
    EXCLAMATION_MARK,
    FIRM_STOP,
    LINE_BREAK,
    NINE,
    QUESTION_MARK,
    SEMICOLON,
    SMALL_BYTES,
    SPACE_BYTES,
    STOP,
    ZERO,
    is_capital,
    is_small,
    kind_at,
)
from sentrank.kernels.text.cues import Page
from sentrank.kernels.text.lines import FEED_BYTES, ROMAN_DIGITS
from sentrank.kernels.text.marks import bare_note_end

MARGIN = 6  # The masks look this far ahead, so near the end of a document they rule nothing out.
STEP = BLOCK - MARGIN
STRETCH = 64 * STEP  # Bytes whose candidates are listed at once.
GREEK_LEADS = (0xCE, 0xCF)  # After one of their letters, ";" is a question mark.
ARMENIAN_LEADS = (0xD5, 0xD6)  # After one of theirs, ":" is typed for the full stop.

DOT_BYTES, COLON_BYTES = ((DOT, DOT),), ((COLON, SEMICOLON),)
BORROWING_BYTES = (GREEK_LEADS, ARMENIAN_LEADS)
MARK_BYTES = ((EXCLAMATION_MARK, EXCLAMATION_MARK), (QUESTION_MARK, QUESTION_MARK))
# The first bytes of the other stops and line breaks. Those of Latin, Greek, Cyrillic, Chinese and
# most Korean letters are not among them.
RARE_BYTES = ((0x0B, 0x0D), (0xC2, 0xC2), (0xCD, 0xCD), (0xD6, 0xE3), (0xEA, 0xEA), (0xED, 0xF0))
ODD_BYTES = ((0x0B, 0x0D), (0x80, 0xFF))
USUAL_CLASSES = (
    DOT_BYTES,
    MARK_BYTES,
    FEED_BYTES,
    SMALL_BYTES,
    ((ZERO, NINE),),
    ((CAPITAL_A, CAPITAL_Z),),
    ODD_BYTES,
)
NO_STOP_CLASSES = (*(((b, b),) for b in b"\xe2\xe3\xef\x80\xbc\x81\x8c"), ((0x90, 0x9F),))
ROMAN_BYTES = tuple((digit, digit) for digit in ROMAN_DIGITS)
TWO = np.uint64(2)


@step
def list_candidates(page: Page, start: int, is_wrapped: bool, places: Ids) -> int:
    """Write the places in a stretch that may hold a stop or a line break, and count them.

    Left out are full stops inside a token, line feeds in the white space after another candidate,
    and in wrapped text the line feeds after which a sentence plainly carries on.
    """
    data, count = page.data, 0
    for at in range(start, min(start + STRETCH, page.end), STEP):
        prefetch(data, at + AHEAD)
        dots, marks, feeds, smalls, digits, capitals, odd = masks_of(data, at, USUAL_CLASSES)
        inner = (
            ~np.uint64(0) if at + BLOCK <= page.end else low_bits(max(page.end - at - MARGIN, 0))
        )
        in_token = (
            smalls | digits & ~(smalls << TWO | low_bits(2)) | capitals & dots >> ONE
        ) >> ONE
        mask = dots & ~(in_token & inner) | marks
        feeds &= ~((mask | feeds) << ONE)
        if is_wrapped:
            feeds &= ~(carrying_on(data, at, smalls) >> ONE & inner)
        if odd != 0:
            mask |= bytes_within(data, at, RARE_BYTES) & ~no_stops(data, at) | borrowed_stops(
                data, at
            )
        elif at >= 2 and data[at - 1] >= 0x80:
            mask |= borrowed_stops(data, at)
        mask = (mask | feeds) & low_bits(min(page.end - at, STEP))
        write_places(places, count, mask, at, 4)
        count += count_bits(mask)
    return count


@inline
def no_stops(data: Bytes, at: int) -> np.uint64:
    """A mask of the commonest marks that start with a rare byte: "，", "、", dashes and quotes."""
    e2, e3, ef, x80, xbc, x81, x8c, quotes = masks_of(data, at, NO_STOP_CLASSES)
    general = x80 >> ONE & (e3 & x81 >> TWO | e2 & quotes >> TWO)
    return general | ef & xbc >> ONE & x8c >> TWO


@inline
def borrowed_stops(data: Bytes, at: int) -> np.uint64:
    leads, colons = masks_of(data, at, (BORROWING_BYTES, COLON_BYTES))
    return colons & (leads << TWO | low_bits(2))


@inline
def carrying_on(data: Bytes, at: int, smalls: np.uint64) -> np.uint64:
    """A mask of the places where `carries_on` holds for any line, after up to three spaces."""
    romans, spaces = masks_of(data, at, (ROMAN_BYTES, SPACE_BYTES))
    mask = smalls & (smalls & ~romans) >> ONE
    mask |= spaces & mask >> ONE
    return mask | spaces & spaces >> ONE & mask >> TWO


@inline
def last_wrap(data: Bytes, line: int, indent: int, end: int) -> tuple[int, int]:
    """The start and indent of the line that `end` is on. Feeds since `line` were not listed."""
    while end > line:
        start = max(end - BLOCK, line)
        feeds = bytes_within(data, start, FEED_BYTES) & low_bits(end - start)
        if feeds != 0:
            line = start + BLOCK - leading_zeros(feeds)
            indent = lowest_bit(~bytes_within(data, line, SPACE_BYTES))
            return line + indent, indent
        end = start
    return line, indent


@inline
def is_stop_or_break(page: Page, at: int) -> bool:
    """Whether a listed place is what it seemed to be."""
    data = page.data
    if data[at] == DOT:
        return (
            at + 2 >= page.end or not is_inside_token(data, at + 1) or bare_note_end(page, at) > at
        )
    if data[at] == COLON:
        return at - 2 >= page.start and data[at - 2] in ARMENIAN_LEADS and is_armenian(data, at - 2)
    if data[at] == SEMICOLON:
        return at - 2 >= page.start and data[at - 2] in GREEK_LEADS
    kind = kind_at(data, page.kinds, at, page.end)[0]
    return STOP <= kind <= FIRM_STOP or kind == LINE_BREAK


@inline
def is_armenian(data: Bytes, at: int) -> bool:
    """Hebrew's marks share the second of its leads."""
    return data[at] == ARMENIAN_LEADS[0] or data[at + 1] < 0x88


@inline
def is_inside_token(data: Bytes, at: int) -> bool:
    """Whether what follows a full stop makes it part of "4.75", "example.org" or "U.S."."""
    if is_capital(data[at]):
        return data[at + 1] == DOT
    return is_small(data[at]) or ZERO <= data[at] <= NINE
