"""Kinds of character, and stepping through valid UTF-8.

`kinds` is always the table with one kind for each code point; `engine/text/unicode.py` loads it.
"""

from sentrank.jit.compiler import Bytes, inline

# Kinds are tested by range, so their order matters.
LOWER, UPPER, CASELESS, DIGIT, MARK = range(5)  # These make up words.
UNSPACED, HIRAGANA, KATAKANA = range(5, 8)  # Letters of scripts that put no space between words.
APOSTROPHE, QUOTE, OPENER, CLOSER = range(8, 12)  # A QUOTE may open or close.
STOP, FIRM_STOP = range(12, 14)  # A FIRM_STOP, such as "。", has no other use and needs no space.
PAUSE, DASH, BULLET, EMOJI, INVISIBLE, OTHER = range(14, 20)
SPACE, LINE_BREAK = range(20, 22)

# ASCII codes have names because, inside a kernel, `ord` would be a call at run time.
LINE_FEED, FORM_FEED, CARRIAGE_RETURN, BLANK, HYPHEN = b"\n\f\r -"
DOT, COMMA, COLON, SEMICOLON, QUESTION_MARK, EXCLAMATION_MARK, HASH, STAR = b".,:;?!#*"
LEFT_PARENTHESIS, RIGHT_PARENTHESIS, LEFT_BRACKET, RIGHT_BRACKET = b"()[]"
SINGLE_QUOTE, DOUBLE_QUOTE = b"'\""
ZERO, NINE, CAPITAL_A, CAPITAL_I, CAPITAL_Z, SMALL_A, SMALL_Z = b"09AIZaz"

SPACE_BYTES, SMALL_BYTES = ((BLANK, BLANK),), ((SMALL_A, SMALL_Z),)
CONTINUATION_BYTES = ((0x80, 0xBF),)
PARAGRAPH_SEPARATOR = 0x2029


@inline
def is_capital(code: int) -> bool:
    return (code >= CAPITAL_A) & (code <= CAPITAL_Z)


@inline
def is_small(code: int) -> bool:
    return (code >= SMALL_A) & (code <= SMALL_Z)


@inline
def decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point that starts at a byte, and the position after it."""
    lead = data[at] + 0
    if lead < 0x80:
        return lead, at + 1
    code = (lead & 0x1F) << 6 | data[at + 1] & 0x3F
    if lead < 0xE0:
        return code, at + 2
    code = code << 6 | data[at + 2] & 0x3F
    if lead < 0xF0:
        return code, at + 3
    return (code & 0x7FFF) << 6 | data[at + 3] & 0x3F, at + 4


@inline
def kind_at(data: Bytes, kinds: Bytes, at: int, end: int) -> tuple[int, int]:
    """The kind of the character at a byte, and the position after it. The end is a line break."""
    if at >= end:
        return LINE_BREAK, end
    code, after = decode(data, at)
    return kinds[code] + 0, after


@inline
def kind_before(data: Bytes, kinds: Bytes, at: int, start: int) -> tuple[int, int]:
    """The kind of the character before a byte, and its position. The start is a line break."""
    if at <= start:
        return LINE_BREAK, start
    at -= 1
    while data[at] & 0xC0 == 0x80:
        at -= 1
    return kinds[decode(data, at)[0]] + 0, at


@inline
def skip(data: Bytes, kinds: Bytes, at: int, end: int, low: int, high: int) -> int:
    """Go forward over characters whose kind is from `low` to `high`."""
    while at < end:
        code, after = decode(data, at)
        if not low <= kinds[code] <= high:
            break
        at = after
    return at


@inline
def skip_back(data: Bytes, kinds: Bytes, at: int, start: int, low: int, high: int) -> int:
    """Go back over characters whose kind is from `low` to `high`."""
    while at > start:
        kind, before = kind_before(data, kinds, at, start)
        if not low <= kind <= high:
            break
        at = before
    return at


@inline
def trim(data: Bytes, kinds: Bytes, start: int, end: int) -> tuple[int, int]:
    """A span without the white space at its ends."""
    start = skip(data, kinds, start, end, SPACE, LINE_BREAK)
    return start, skip_back(data, kinds, end, start, SPACE, LINE_BREAK)


@inline
def skip_gap(data: Bytes, kinds: Bytes, at: int, end: int) -> tuple[int, int, int]:
    """Go over white space: where it ends, its line breaks, and the indent after the last one."""
    breaks = indent = previous = pages = 0
    while at < end:
        code, after = decode(data, at)
        if kinds[code] < SPACE:
            break
        indent += 1
        if kinds[code] == LINE_BREAK:
            indent = 0
            if code != LINE_FEED or previous != CARRIAGE_RETURN:
                breaks += 2 if code == PARAGRAPH_SEPARATOR else 1
        previous, at, pages = code, after, pages + (code == FORM_FEED)
    if pages:  # A new page is a new line, and no more than that before a small letter.
        breaks = 1 if kind_at(data, kinds, at, end)[0] == LOWER else max(breaks - pages, 1)
    return at, breaks, indent
