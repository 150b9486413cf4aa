"""Web archives: the pages of a WARC file, and the texts of a WET file."""

import base64
import hashlib
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import pyarrow as pa
from w3lib.encoding import http_content_type_encoding
from warcio.recordloader import ArcWarcRecordLoader

from sentrank.errors import InputError, counted, excerpt, warn
from sentrank.io.documents.archives import PIECE_BYTES, ArchiveReader, Record, lines_of, pieces_of
from sentrank.io.documents.charsets import decode_labelled, decode_page
from sentrank.io.documents.conversion import Job, cause_of
from sentrank.io.files.sources import Source
from sentrank.io.formats import BY_MEDIA_TYPE, HTML, WARC, WHOLE_HTML, Format
from sentrank.io.reader import MAX_RECORD_BYTES, TOO_LARGE, Request

_VERSION = re.compile(rb"WARC/\d\.\d+\r?\n")
_NEXT_RECORD = re.compile(rb"WARC/\d\.\d+\r?\n(?=WARC-|Content-)")
_GZIP = b"\x1f\x8b\x08"
_LOST = b"\nWARC/0.0\n"  # Stands where gzip data could not be unpacked.
_MOST_HEADER_LINES = 256
_HELD_BYTES = 8 << 20


class WarcReader(ArchiveReader):
    """Records are found here, since warcio's own iterator ends at the first that is damaged."""

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request, WARC)

    def records(self, stream: Any, file: Any) -> Iterator[Record]:
        name, others = self._source.name, Counter[str]()
        pieces = _gzip_members(file) if file.peek(3).startswith(_GZIP) else pieces_of(stream)
        for number, (content, fault) in enumerate(_framed(lines_of(pieces)), 1):
            place = f"{name}, record {number}"
            if (record := self._record(content, fault, place, others)) is not None:
                yield record
        if others:
            kinds = ", ".join(excerpt(kind) for kind, _ in others.most_common(3))
            warn(f"{name}: passed over {counted(others.total(), 'response')}, such as {kinds}")

    def _record(
        self, content: bytes, fault: str | None, place: str, others: Counter[str]
    ) -> Record | None:
        """None for a record that is no document, such as a request, a redirection or a picture."""
        columns: dict[str, Any] = {}
        try:
            record = ArcWarcRecordLoader(verify_http=False).parse_record_stream(
                io.BytesIO(content), known_format="warc", no_record_parse=fault is not None
            )
            header = record.rec_headers.get_header
            columns = {"id": header("WARC-Record-ID"), "url": header("WARC-Target-URI")}
            columns["date"] = _date(header("WARC-Date", ""))
            if fault is not None:
                return Record(place, columns, fault)
            if record.rec_type not in ("response", "resource", "conversion"):
                return None
            http = record.http_headers
            media = http.get_header("Content-Type", "text/html") if http else record.content_type
            status = http.get_statuscode() if http else "200"
            plain_media = (media or "").partition(";")[0].strip().lower()
            is_log = (columns["url"] or "").startswith(("metadata:", "dns:"))
            kind = BY_MEDIA_TYPE.get(plain_media)
            if is_log:
                return None
            if kind is None or not status.startswith("2"):
                others[plain_media if status.startswith("2") else f"status {status}"] += 1
                return None
            return Record(place, columns, self._job(kind, _payload(record), media, place))
        except InputError as error:
            return Record(place, columns, cause_of(error, place))
        except MemoryError:
            raise
        except Exception:  # The library has no error of its own for each kind of damage.
            return Record(place, columns, fault or "its headers are damaged")

    def _job(self, kind: Format, payload: bytes, media: str, place: str) -> Job:
        settings, label = self._request.settings, http_content_type_encoding(media)
        kind.require()
        if kind.is_binary:
            return Job(kind, payload, place)
        decode = decode_page if kind == HTML else decode_labelled
        kind = WHOLE_HTML if kind == HTML and settings.markup == "html-all" else kind
        return Job(kind, decode(payload, place, settings.encoding, label), place)


def _payload(record: Any) -> bytes:
    """The library would hand on a body that it cannot decompress, or the start of it."""
    http, coding = record.http_headers, ""
    if http:
        coding = http.get_header("Content-Encoding", "").strip().lower()
        http.remove_header("Content-Encoding")
    data = record.content_stream().read()
    if coding in ("", "identity", "none") or data.lstrip()[:1] == b"<":  # Stored unpacked.
        return data
    codec = {"br": "brotli", "x-gzip": "gzip", "deflate": "gzip"}.get(coding, coding)
    try:
        if coding == "deflate" and data[:1] != b"\x78":  # Without zlib's header.
            data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, MAX_RECORD_BYTES + 1)
        else:
            pieces = pieces_of(pa.CompressedInputStream(pa.BufferReader(data), codec))
            data = b"".join(islice(pieces, MAX_RECORD_BYTES // PIECE_BYTES + 1))
    except (OSError, ValueError, zlib.error):
        raise InputError(f"its body cannot be unpacked as {excerpt(coding)}") from None
    if len(data) > MAX_RECORD_BYTES:
        raise InputError(TOO_LARGE)
    return data


def _framed(stream: io.BufferedReader) -> Iterator[tuple[bytes, str | None]]:
    """Each record's bytes, and what is wrong with it. After damage, the next record is sought."""
    again = io.BytesIO()  # What a wrong length took from the records that follow.
    is_lost = False

    def read(size: int) -> bytes:
        data = again.read(size)
        return data + stream.read(size - len(data))

    def read_line() -> bytes:
        line = again.readline(PIECE_BYTES)
        return line if line.endswith(b"\n") else line + stream.readline(PIECE_BYTES)

    while line := read_line():
        if line == _LOST[1:] or not _VERSION.fullmatch(line):
            if line == _LOST[1:] or (line.strip() and not is_lost):
                is_lost = True
                yield b"", "it is damaged, or no WARC record"
            continue
        lines = [line]
        while lines[-1].strip() and len(lines) < _MOST_HEADER_LINES:
            lines.append(read_line())
        head = b"".join(lines)
        length = re.search(rb"(?im)^Content-Length:[ \t]*(\d{1,18})\s*$", head)
        size, is_lost = int(length[1]) if length else 0, True
        if length is None or size > MAX_RECORD_BYTES:
            yield head, TOO_LARGE if length else "its headers are damaged"
            continue
        block, end = read(size), read_line()
        if len(block) == size and not end.strip() and _LOST not in block:
            is_lost = False
            yield head + block, _wrong_digest(head, block)
            continue
        yield head, "it is cut short, or its length is wrong"
        following = _NEXT_RECORD.search(taken := block + end)
        again = io.BytesIO((taken[following.start() :] if following else b"") + again.read())


def _wrong_digest(head: bytes, block: bytes) -> str | None:
    found = re.search(rb"(?im)^WARC-Block-Digest:[ \t]*sha1:([A-Z2-7]{32})\s*$", head)
    if found and found[1].upper() != base64.b32encode(hashlib.sha1(block).digest()):
        return "it is damaged, as it does not match its digest"
    return None


def _gzip_members(file: Any) -> Iterator[bytes]:
    """Each record is packed by itself, so that a damaged one costs no other."""
    pieces, data = pieces_of(file), b""
    while data := data or next(pieces, b""):
        unpacker, held, taken, size = zlib.decompressobj(31), [], [data], 0
        with suppress(zlib.error):
            while not unpacker.eof:
                held.append(unpacker.decompress(data, _HELD_BYTES))
                if (size := size + len(held[-1])) >= _HELD_BYTES:  # It is one for the whole file.
                    yield from held
                    held, taken, size = [], [data], 0
                if not (unpacker.eof or (data := unpacker.unconsumed_tail)):
                    taken.append(data := next(pieces, b""))
                    if not data:
                        break
        if unpacker.eof:
            yield from held
            data = unpacker.unused_data.lstrip(b"\0")
            continue
        # Its checksum was not reached, but the records before the last may still be whole.
        unpacked = b"".join(held)
        starts = [found.start() for found in _NEXT_RECORD.finditer(unpacked)]
        yield unpacked[: starts[-1] if starts else 0] + _LOST
        data = b"".join(taken)[1:]
        while (start := data.find(_GZIP)) < 0 and (more := next(pieces, b"")):
            data = data[-2:] + more
        data = data[start:] if start >= 0 else b""


def _date(text: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(text)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
