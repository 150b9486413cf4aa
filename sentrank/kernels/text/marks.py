"""Which marks after a stop still belong to its sentence."""

from sentrank.jit.compiler import inline, step
from sentrank.kernels.characters import (
    APOSTROPHE,
    BLANK,
    CASELESS,
    CLOSER,
    COMMA,
    DIGIT,
    DOT,
    DOUBLE_QUOTE,
    EMOJI,
    FIRM_STOP,
    HYPHEN,
    INVISIBLE,
    KATAKANA,
    LEFT_BRACKET,
    LINE_FEED,
    LOWER,
    MARK,
    NINE,
    OPENER,
    QUOTE,
    RIGHT_BRACKET,
    SINGLE_QUOTE,
    SPACE,
    STOP,
    ZERO,
    decode,
    is_small,
    kind_at,
    skip,
    skip_back,
)
from sentrank.kernels.text.cues import LONGEST_CUE, RESTART, Page, flags_of

REACH = 400  # How many bytes are searched for the other half of a pair of quotes or brackets.
SUPERSCRIPTS = tuple(map(ord, "⁰¹²³⁴⁵⁶⁷⁸⁹"))
CLOSING_QUOTES = tuple(map(ord, "”’»›"))


@step
def marks_end(page: Page, first: int, at: int) -> tuple[int, int]:
    """From a stop: the end of its run of stops, and the end of what closes the sentence after."""
    data, kinds = page.data, page.kinds
    end = stops_end = skip(data, kinds, decode(data, at)[1], page.end, STOP, FIRM_STOP)
    if bare_note_end(page, at) > at:
        return stops_end, bare_note_end(page, at)
    while True:
        start = skip(data, kinds, end, page.end, SPACE, SPACE)
        kind, after = kind_at(data, kinds, start, page.end)
        if kind <= KATAKANA:
            if start > end or kind != DIGIT or decode(data, start)[0] not in SUPERSCRIPTS:
                return stops_end, end
        elif STOP <= kind <= FIRM_STOP:
            after = skip(data, kinds, after, page.end, STOP, FIRM_STOP)
            if start > end and kind_at(data, kinds, after, page.end)[0] <= KATAKANA:
                return stops_end, end  # ".NET", "...and"
            stops_end = after if stops_end == end else stops_end
        elif kind == EMOJI:
            after = emoji_end(page, after)
        elif kind == OPENER:
            after = footnote_end(page, start, start == end)
            if after == start:
                return stops_end, end
        elif kind != CLOSER and not (kind <= QUOTE and closes_quote(page, first, end, start)):
            return stops_end, end
        end = after


@inline
def emoji_end(page: Page, at: int) -> int:
    while True:
        kind, after = kind_at(page.data, page.kinds, at, page.end)
        if kind not in (EMOJI, INVISIBLE, MARK):
            return at
        at = after


@inline
def footnote_end(page: Page, at: int, touches: bool) -> int:
    """The end of a note mark such as "[ 2, 3 ]", or `at`. One that `touches` may have words."""
    data = page.data
    if data[at] == LEFT_BRACKET:
        for close in range(at + 1, min(page.end, at + 32 if touches else at + 16)):
            if data[close] == RIGHT_BRACKET and close > at + 1:
                word = skip(data, page.kinds, close + 1, page.end, SPACE, SPACE)
                is_subject = kind_at(data, page.kinds, word, page.end)[0] == LOWER
                return at if is_subject else close + 1
            is_letter = touches and is_small(data[close] | 0x20)
            if not (COMMA <= data[close] <= NINE or data[close] == BLANK or is_letter):
                break
    return at


@step
def bare_note_end(page: Page, at: int) -> int:
    """The end of the numbers in "colonies.12 Egrets", from its stop; or `at` if it is no such."""
    data, end = page.data, at + 1
    if end >= page.end or not ZERO <= data[end] <= NINE or data[at] != DOT:
        return at
    start = skip_back(data, page.kinds, at, max(page.start, at - LONGEST_CUE), LOWER, CASELESS)
    is_word = at - start >= 4 and (start == page.start or data[start - 1] <= BLANK)
    while end < min(page.end, at + 12) and (
        ZERO <= data[end] <= NINE or COMMA <= data[end] <= HYPHEN
    ):
        end += 1
    is_ended = end + 1 < page.end and data[end] <= BLANK and not is_small(data[end + 1])
    return (
        end
        if is_word
        and is_ended
        and data[end - 1] >= ZERO
        and flags_of(page, start, at) & ~RESTART == 0
        else at
    )


@step
def closes_quote(page: Page, first: int, end: int, at: int) -> bool:
    """Whether the quotation mark at `at` closes the sentence that so far ends at `end`."""
    data = page.data
    code, after = decode(data, at)
    after = skip(data, page.kinds, after, min(page.end, after + 8), APOSTROPHE, QUOTE)
    following = kind_at(data, page.kinds, after, page.end)[0]
    if at == end:
        if following > KATAKANA or code in CLOSING_QUOTES:
            return True
    elif following <= KATAKANA or following == OPENER:
        return False
    if code != DOUBLE_QUOTE:
        return code == SINGLE_QUOTE or code in CLOSING_QUOTES
    # A straight quote with nothing to lean on closes if an odd number came before it.
    count = 0
    for before in range(at - 1, max(page.start, at - REACH) - 1, -1):
        if data[before] == LINE_FEED and before < first:
            break
        count += data[before] == DOUBLE_QUOTE
    return count % 2 == 1
