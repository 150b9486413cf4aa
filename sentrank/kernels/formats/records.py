"""Finding where the records of CSV and JSON text start and end, so that threads can share them."""

from typing import Any

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ints, inline, kernel
from sentrank.jit.simd import BLOCK, ONE, bytes_within, count_bits, lowest_bit

TAB, LF, CR, SPACE, QUOTE, COMMA, COLON, BACKSLASH = b'\t\n\r ",:\\'
END_OF_FILE = 0x1A  # Some Windows programs still write it.
OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT = b"[]{}"
UNFINISHED, MISQUOTED = -1, -2


@kernel()
def places_of(data: Bytes, byte: int) -> Ints:
    """`np.flatnonzero(data == byte)` for a byte that is not 0, without the array between."""
    count, wanted = 0, ((byte, byte),)
    for at in range(0, len(data), BLOCK):
        count += count_bits(bytes_within(data, at, wanted))
    places, count = np.empty(count, np.int64), 0
    for at in range(0, len(data), BLOCK):
        found = bytes_within(data, at, wanted)
        while found:
            places[count], count, found = at + lowest_bit(found), count + 1, found & found - ONE
    return places


@kernel()
def filled_lines(data: Bytes, line_ends: Ints, final: bool) -> tuple[Ints, Ints, int]:
    """The spans of the whole lines that are not blank, and where the rest begins."""
    starts, ends = np.empty(len(line_ends) + 1, np.int64), np.empty(len(line_ends) + 1, np.int64)
    count = start = 0
    for line in range(len(line_ends) + final):
        end, at = line_ends[line] + 1 if line < len(line_ends) else len(data), start
        while at < end and _is_blank(data[at]):
            at += 1
        starts[count], ends[count] = start, end
        count += at < end and (end > start + 1 or data[at] > SPACE)  # A file may end with a NUL.
        start = end
    return starts[:count], ends[:count], start


@inline
def _is_blank(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB) | (byte == LF) | (byte == CR) | (byte == END_OF_FILE)


@kernel()
def csv_records(
    data: Bytes, delimiter: int, quoting: bool, final: bool
) -> tuple[Ints, Ints, Ints, Bools]:
    """For each whole record: its end, its cells, its cells less trailing blank ones, and whether
    its quotes are sound. If they are not, the record is one line and its quotes are plain text.
    """
    most = 1
    for byte in data:
        most += (byte == LF) | (byte == CR)
    ends, cells = np.empty(most, np.int64), np.empty(most, np.int64)
    filled, sound = np.empty(most, np.int64), np.empty(most, np.bool_)
    count = start = 0
    while start < len(data):
        end, cells[count], filled[count] = _record(data, start, delimiter, quoting, final)
        sound[count] = end != MISQUOTED
        if end == MISQUOTED:
            end, cells[count], filled[count] = _record(data, start, delimiter, False, final)
        if end == UNFINISHED:
            break
        ends[count] = start = end
        count += 1
    return ends[:count], cells[:count], filled[:count], sound[:count]


@inline
def _record(
    data: Bytes, at: int, delimiter: int, quoting: bool, final: bool
) -> tuple[int, int, int]:
    size, cells, filled = len(data), 0, 0
    while True:
        cells += 1
        if quoting and at < size and data[at] == QUOTE:
            opening, at = at, _past_quotes(data, at)
            if at == UNFINISHED:
                return (MISQUOTED if final else UNFINISHED), 0, 0
            if at < size and not _ends_cell(data[at], delimiter):
                return MISQUOTED, 0, 0
            filled = cells if at > opening + 2 else filled
        while at < size and not _ends_cell(data[at], delimiter):
            filled = cells if data[at] > SPACE else filled
            at += 1
        if at == size or (at == size - 1 and data[at] == CR):
            return (size if final else UNFINISHED), cells, filled
        if data[at] != delimiter:
            return at + (2 if data[at] == CR and data[at + 1] == LF else 1), cells, filled
        at += 1


@inline
def _ends_cell(byte: int, delimiter: int) -> bool:
    return (byte == delimiter) | (byte == LF) | (byte == CR)


@inline
def _past_quotes(data: Bytes, opening: int) -> int:
    at = _next_quote(data, opening + 1)
    while at + 1 < len(data) and data[at + 1] == QUOTE:
        at = _next_quote(data, at + 2)
    return at + 1 if at < len(data) else UNFINISHED


@inline
def _next_quote(data: Bytes, at: int) -> int:
    while at < len(data):
        ahead = lowest_bit(bytes_within(data, at, ((QUOTE, QUOTE),)))
        at += ahead
        if ahead < BLOCK:
            break
    return min(at, len(data))


@kernel()
def json_values(data: Bytes) -> tuple[Ints, Ints]:
    """The spans of the whole values in a run that commas or white space divide.

    A bracket that closes nothing is a value of its own.
    """
    starts, ends = np.empty(1024, np.int64), np.empty(1024, np.int64)
    count = at = 0
    while at < len(data):
        if _divides(data[at]):
            at += 1
            continue
        if count == len(starts):
            old_starts, old_ends = starts, ends
            starts, ends = np.empty(2 * count, np.int64), np.empty(2 * count, np.int64)
            for index in range(count):
                starts[index], ends[index] = old_starts[index], old_ends[index]
        starts[count], at = at, _past_value(data, at)
        if at == UNFINISHED:
            break
        ends[count] = at
        count += 1
    return starts[:count], ends[:count]


@inline
def _divides(byte: int) -> bool:
    return (byte <= SPACE) | (byte == COMMA)


@inline
def _closes(byte: int) -> bool:
    return (byte == CLOSE_ARRAY) | (byte == CLOSE_OBJECT)


@inline
def _past_value(data: Bytes, at: int) -> int:
    size, depth = len(data), 0
    while at < size:
        byte = data[at]
        at += 1
        if byte == QUOTE:
            at = _next_quote(data, at)
            while at < size and _is_escaped(data, at):
                at = _next_quote(data, at + 1)
            if at == size:
                break
            at += 1
        elif (byte == OPEN_ARRAY) | (byte == OPEN_OBJECT):
            depth += 1
        elif _closes(byte):
            depth -= 1
        elif depth == 0 and (at == size or not (_divides(data[at]) or _closes(data[at]))):
            continue  # Within a number or a word.
        if depth <= 0:
            return at
    return UNFINISHED


@inline
def _is_escaped(data: Bytes, quote: int) -> bool:
    at = quote
    while data[at - 1] == BACKSLASH:  # The opening quote ends this.
        at -= 1
    return (quote - at) % 2 == 1


@kernel()
def json_members(data: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """For each member of the records that are whole objects: its record, and the spans of its key
    and of its value. A record that is a string is one member, whose key is empty.
    """
    most = len(starts)
    for byte in data[starts[0] : ends[-1]]:
        most += byte == COLON
    found, count = np.empty((5, most), np.int64), 0
    for row in range(len(starts)):
        record, at, first = data[: ends[row]], starts[row], count
        while at < len(record) and (record[at] <= SPACE or record[at] >= 0x80):  # Or a BOM.
            at += 1
        if at < len(record) and record[at] == QUOTE:
            count = _note(found, count, row, at, at, at, _past_value(record, at))
        elif at < len(record) and record[at] == OPEN_OBJECT:
            at = _past_dividers(record, at + 1)
            while at < len(record) and record[at] == QUOTE:
                key_end = _past_value(record, at)
                colon = len(record) if key_end == UNFINISHED else _past_dividers(record, key_end)
                if colon == len(record) or record[colon] != COLON:
                    break
                start = _past_dividers(record, colon + 1)
                end = _past_value(record, start)
                count = _note(found, count, row, at, key_end, start, end)
                at = len(record) if end == UNFINISHED else _past_dividers(record, end)
            count = count if at < len(record) and record[at] == CLOSE_OBJECT else first
    return found[0][:count], found[1][:count], found[2][:count], found[3][:count], found[4][:count]


@inline
def _note(found: Any, count: int, row: int, key: int, key_end: int, start: int, end: int) -> int:
    found[0, count], found[1, count], found[2, count] = row, key, key_end
    found[3, count], found[4, count] = start, end
    return count + (end != UNFINISHED)


@inline
def _past_dividers(data: Bytes, at: int) -> int:
    while at < len(data) and _divides(data[at]):
        at += 1
    return at
