"""The records of a text that is JSON as a whole, or JSON Lines."""

import numpy as np

from sentrank.jit.compiler import Bytes, inline, step
from sentrank.kernels.characters import BLANK, COLON, COMMA, DOUBLE_QUOTE, LEFT_BRACKET, NINE, ZERO

LEFT_BRACE, RIGHT_BRACE, BACKSLASH = b"{}\\"
LONGEST_WHOLE = 500  # Bytes. A longer object that is no record is cut into its members.
DEEPEST_CUT = 6  # Containers around a record. Each is read once more.
_BARE = np.isin(np.arange(256), list(b" \t\r\n,:+-.0123456789eEtruefalsnNaIinfity"))


@inline
def is_opener(byte: int) -> bool:
    return byte | 0x20 == LEFT_BRACE


@inline
def is_closer(byte: int) -> bool:
    return byte | 0x20 == RIGHT_BRACE


@inline
def next_token(data: Bytes, at: int, end: int) -> int:
    while at < end and data[at] <= BLANK:
        at += 1
    return at


@inline
def string_end(data: Bytes, at: int, end: int) -> int:
    at += 1
    while at < end and data[at] != DOUBLE_QUOTE:
        at += 1 + (data[at] == BACKSLASH)
    return min(at + 1, end)


@step
def container_end(data: Bytes, at: int, end: int) -> tuple[int, bool, bool]:
    """Where an array or object ends, or -1 if it is no JSON; whether it holds records, and keys.

    One that is cut off, as the output of a tool often is, ends with the text.
    """
    depth, previous, has_records, has_keys = 0, 0, False, False
    while at < end:
        byte = data[at] + 0
        if byte == DOUBLE_QUOTE:
            at, previous = string_end(data, at, end), byte
            continue
        if is_opener(byte):
            depth, has_records = depth + 1, has_records | (previous == LEFT_BRACKET)
        elif is_closer(byte):
            depth -= 1
        elif not _BARE[byte]:
            return -1, False, False
        has_keys |= byte == COLON and previous == DOUBLE_QUOTE
        at, previous = at + 1, byte if byte > BLANK else previous
        if depth == 0:
            return at, has_records, has_keys
    return end, has_records, has_keys


@step
def count_values(data: Bytes, start: int, end: int) -> int:
    """How many arrays and objects make up a text. It is 0 for others, and for "[1]" or "[sit]"."""
    count, at, is_data = 0, start, False
    while at < end:
        if not is_opener(data[at]):
            return 0
        inner = next_token(data, at + 1, end)
        at, has_records, has_keys = container_end(data, at, end)
        if at < 0:
            return 0
        is_closed = is_closer(data[at - 1])
        is_data |= has_keys or (is_closed and (has_records or data[inner] == DOUBLE_QUOTE))
        count, at = count + 1, next_token(data, at, end)
    return count * is_data


@step
def record_end(data: Bytes, at: int, end: int, around: int, is_alone: bool) -> tuple[int, int]:
    """Where the record from `at` ends, with the brackets and the comma after it.

    `around` has a bit for each open container, which is set for an array, under a leading 1. Its
    new value is returned too. `is_alone` says that the text is one value, and not JSON Lines.
    """
    previous = COMMA + 0
    while at < end:
        byte, after = data[at] + 0, at + 1
        if byte == DOUBLE_QUOTE:
            after = string_end(data, at, end)
        elif is_opener(byte):
            after, has_records, _ = container_end(data, at, end)
            following = next_token(data, after, end)
            is_only = previous == LEFT_BRACKET and following < end and is_closer(data[following])
            is_record = not is_alone if around == 1 else around & 1 == 1 and not is_only
            is_list = around == 1 and byte == LEFT_BRACKET
            is_cut = has_records or is_list or after - at > LONGEST_WHOLE
            if is_cut and not is_record and around < 1 << DEEPEST_CUT:
                around, after = 2 * around + (byte == LEFT_BRACKET), at + 1
            elif around == 1:
                return after, around
        elif is_closer(byte):
            around = max(around >> 1, 1)
        elif byte == COMMA and not (around & 1 and ZERO <= previous <= NINE):
            return after, around  # Numbers stay together.
        at, previous = after, data[after - 1] + 0 if byte > BLANK else previous
    return end, around
