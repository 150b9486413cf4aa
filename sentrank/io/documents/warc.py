"""Web archives: the pages of a WARC file, and the texts of a WET file."""

import io
import logging
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
from w3lib.encoding import http_content_type_encoding
from warcio.recordloader import ArcWarcRecordLoader

from sentrank.errors import InputError, counted, excerpt, warn
from sentrank.io.documents.archives import PIECE_BYTES, ArchiveReader, Record, pieces_of
from sentrank.io.documents.charsets import decode_labelled, decode_page
from sentrank.io.documents.conversion import Job, cause_of
from sentrank.io.documents.warc_records import GZIP, gzip_members, records_in
from sentrank.io.files.sources import Source
from sentrank.io.formats import BY_MEDIA_TYPE, HTML, WARC, WHOLE_HTML, Format
from sentrank.io.reader import MAX_RECORD_BYTES, TOO_LARGE, Request

logging.getLogger("warcio").addHandler(logging.NullHandler())  # It reports what it mends.


class WarcReader(ArchiveReader):
    """warcio parses each record's headers and its response."""

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request, WARC)

    def records(self, stream: Any, file: Any) -> Iterator[Record]:
        name, others = self._source.name, Counter[str]()
        pieces = gzip_members(pieces_of(file)) if file.peek(3)[:3] == GZIP else pieces_of(stream)
        for number, (content, fault) in enumerate(records_in(pieces), 1):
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
                media = header("WARC-Identified-Payload-Type", "text/html")
                is_other = fault == TOO_LARGE and media not in BY_MEDIA_TYPE
                others.update([media] * is_other)
                return None if is_other else Record(place, columns, fault)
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
        decode = decode_page if kind == HTML else partial(decode_labelled, default="utf-8")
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


def _date(text: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(text)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
