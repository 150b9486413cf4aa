"""Where the records of a WARC file start and end. warcio's iterator stops at a damaged one."""

import base64
import hashlib
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

from sentrank.io.reader import MAX_RECORD_BYTES, TOO_LARGE

GZIP = b"\x1f\x8b\x08"

_LOST = b"\nWARC/0.0\n\n"  # Stands where gzip data could not be unpacked.
_START = re.compile(rb"WARC/(?:0\.0\n\n|\d\.\d+\r?\n(?=[A-Za-z]))")
_BLANKS = re.compile(rb"[\r\n]*")
_HEAD_END = re.compile(rb"\n\r?\n")
_LENGTH = re.compile(rb"(?im)^Content-Length:[ \t]*(\d{1,18})\s*$")
_DIGEST = re.compile(rb"(?im)^WARC-Block-Digest:[ \t]*sha1:([A-Z2-7]{32})\s*$")
_LONGEST_HEAD, _LONGEST_START, _HELD_BYTES = 1 << 16, 32, 8 << 20


def records_in(pieces: Iterator[bytes]) -> Iterator[tuple[bytes, str | None]]:
    """Each record's bytes, and what is wrong with it. After damage, the next record is sought."""
    data = bytearray()  # Deleting its start copies nothing.

    def fill(size: int) -> None:
        while len(data) < size and (piece := next(pieces, None)) is not None:
            data.extend(piece)

    while True:
        fill(_LONGEST_HEAD)
        del data[: _after_blanks(data, 0)]
        fill(_LONGEST_HEAD)
        if not data:
            return
        head_end = _HEAD_END.search(data, 0, _LONGEST_HEAD)
        head = bytes(data[: head_end.end()]) if head_end else b""
        if not _START.match(head) or head == _LOST[1:]:
            head, fault = b"", "it is damaged, or no WARC record"
        elif not (length := _LENGTH.search(head)):
            fault = "its headers are damaged"
        elif int(length[1]) > MAX_RECORD_BYTES:
            fault = TOO_LARGE
        else:
            fill((end := len(head) + int(length[1])) + _LONGEST_START)
            if (found := _fault_of(data, head, end)) is None:
                yield bytes(data[:end]), None
                del data[:end]
                continue
            fault = found
        yield head, fault
        del data[:1]
        while not (following := _START.search(data)) and len(data) >= _LONGEST_START:
            del data[: 1 - _LONGEST_START]
            fill(_LONGEST_HEAD)
        del data[: following.start() if following else None]


def _after_blanks(data: bytearray, start: int) -> int:
    blanks = _BLANKS.match(data, start)
    return blanks.end() if blanks else start


def _fault_of(data: bytearray, head: bytes, end: int) -> str | None:
    following = _after_blanks(data, end)
    is_plain = end <= len(data) and (following == len(data) or _START.match(data, following))
    # Where damage follows, the record is whole only if its length took in no other.
    if not (is_plain or (following >= end + 2 and not _START.search(data, len(head), end))):
        return "it is cut short, or its length is wrong"
    if data.find(_LOST, len(head), end) >= 0:
        return "its gzip data is damaged"
    if digest := _DIGEST.search(head):
        own = hashlib.sha1(data[len(head) : end], usedforsecurity=False).digest()
        if digest[1].upper() != base64.b32encode(own):
            return "it is damaged, as it does not match its digest"
    return None


def gzip_members(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Each record is packed by itself, so that a damaged one costs no other."""
    data = b""
    while data := data or next(pieces, b""):
        unpacker, held, taken, size = zlib.decompressobj(31), [], [data], 0
        with suppress(zlib.error):
            while data and not unpacker.eof:
                held.append(unpacker.decompress(data, _HELD_BYTES))
                if (size := size + len(held[-1])) >= _HELD_BYTES:  # It is one for the whole file.
                    yield from held
                    held, taken, size = [], [data], 0
                if not (unpacker.eof or (data := unpacker.unconsumed_tail)):
                    taken.append(data := next(pieces, b""))
        if unpacker.eof:
            yield from held
            data = unpacker.unused_data.lstrip(b"\0")
            continue
        # Its checksum was not reached, but the records before the last may still be whole.
        unpacked = b"".join(held)
        yield unpacked[: max((each.start() for each in _START.finditer(unpacked)), default=0)]
        yield _LOST
        data = b"".join(taken)[1:]
        while (start := data.find(GZIP)) < 0 and (more := next(pieces, b"")):
            data = data[-2:] + more
        data = data[start:] if start >= 0 else b""
