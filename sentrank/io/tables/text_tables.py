"""What CSV and JSON share: text that is cut into records at once, and parsed on worker threads."""

import codecs
import struct
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.buffers import offsets_of, scratch
from sentrank.errors import InputError, warn
from sentrank.io.arrow_types import check_utf8
from sentrank.io.files import encodings
from sentrank.io.files.sources import Source
from sentrank.io.reader import (
    CHUNK_BYTES,
    MAX_RECORD_BYTES,
    TOO_LARGE,
    Chunk,
    Reader,
    Request,
    Rows,
    Span,
    part_limit,
)
from sentrank.jit.compiler import Ints
from sentrank.kernels.formats.records import byte_places
from sentrank.schema import MAX_DOCUMENT_BYTES
from sentrank.threads import available_cores, lazy, read_ahead

HEAD_BYTES = 1 << 18
_ENDLESS = 1 << 62
_SHARED_FROM_BYTES = 4 * CHUNK_BYTES
_WINDOW_BYTES = 1 << 13
_WORKERS_A_READER = 8  # Reading takes a twentieth of the time, and each reader holds a chunk.

Text = bytes | memoryview


@dataclass
class Records:
    """Some records of a file, as UTF-8 unless the file is faulty."""

    data: Text
    starts: Ints
    ends: Ints
    used: int = 0  # Where the rest of `data` begins, which holds no whole record.
    notes: Any = None  # A row for each record, of what the format found out on the way.
    newline: int = ord("\n")
    first_line: int = 1  # Of `data`.
    notice: str | None = None  # Of what was passed over among them.

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Any) -> "Records":
        notes = None if self.notes is None else self.notes[rows]
        some = object.__new__(Records)  # `replace` is slower, and would forget the line ends.
        vars(some).update(vars(self), starts=self.starts[rows], ends=self.ends[rows], notes=notes)
        return some

    def line(self, row: int) -> int:
        return self.first_line + int(self.line_ends.searchsorted(self.starts[row]))

    def drop_text(self) -> None:
        """Let go of the bytes. Lines can still be told."""
        self.line_ends, self.data = self.line_ends, b""

    def count_lines(self) -> int:
        """How many lines end before the rest."""
        return int(self.line_ends.searchsorted(self.used))

    def texts(self) -> list[bytes]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [bytes(self.data[start:end]) for start, end in spans]

    def joined(self) -> pa.Buffer:
        """The records on lines of their own, copied only if something lies between them."""
        if (self.starts[1:] == self.ends[:-1]).all() and self.data[self.ends[-1] - 1] in b"\r\n":
            return pa.py_buffer(self.data)[self.starts[0] : self.ends[-1]]
        return pa.py_buffer(b"\n".join([*self.texts(), b""]))

    @lazy
    def line_ends(self) -> Ints:
        return byte_places(np.frombuffer(self.data, np.uint8), self.newline)


class RecordReader(Reader):
    """A table in a text file. Bounds are (first byte, last byte + 1, first line)."""

    splittable = True
    has_line_records = False  # Whether every line end is that of a record.

    def __init__(self, source: Source, request: Request) -> None:
        self.source, self.request, self.size = source, request, source.size
        with source.open() as stream:
            head, seekable = stream.read(HEAD_BYTES), stream.seekable()
        encoding = encodings.head_encoding(head, given := request.settings.encoding)
        # Windows-1252 may first show far into a file, so each chunk of it is converted later.
        as_it_is = encoding == "utf-8" or (encoding == "cp1252" and given is None)
        self._transcode_from = None if as_it_is else encoding
        self._is_settled = given is not None or (
            not head.isascii() and _is_utf8(head[: head.rfind(b"\n")])
        )
        self._seekable = seekable and as_it_is
        self.start, self.first_line = 0, 1  # Of the first record.
        head = self.head()
        self.start = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
        self.newline = ord("\r" if b"\n" not in head and b"\r" in head[:-1] else "\n")
        line_bytes = len(head) // (head.count(self.newline) + 1)
        self.most_part_bytes = part_limit(line_bytes)

    @abstractmethod
    def framer(self) -> Callable[[Any, bool], Records]:
        """For one pass, a function from some text, and whether the file ends there, to records."""

    @abstractmethod
    def parse(self, records: Records, faults: dict[int, str]) -> tuple[dict, dict]:
        """The columns and the kept columns, valid as the text is. Rows in `faults` are null."""

    def rows_among(self, records: Records) -> Records:
        """The records that are rows. This comes before they are counted."""
        return records

    def head(self, size: int = HEAD_BYTES) -> bytes:
        """The start of the text, from where the first record is taken to be."""
        with self.source.open() as stream:
            return self._utf8(stream)(size + self.start)[self.start :]

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        step = self.request.max_rows
        for records, _, size in self.read(bounds) if bounds else self._read_on_threads():
            count, chunks = len(records), []
            for start in range(0, count, step):
                stop = min(start + step, count)
                share = size * stop // count - size * start // count
                chunks.append(Chunk(stop - start, share, partial(self._rows, records[start:stop])))
            records.drop_text()
            yield from chunks

    def spans(self, size: int) -> Iterator[Span]:
        if not (self.splittable and self._seekable):
            yield from super().spans(size)
            return
        for records, (start, stop), _ in self.read(None, min(size, CHUNK_BYTES)):
            yield Span(self, len(records), stop - start, (start, stop, records.first_line))

    def read(
        self, bounds: tuple[int, ...] | None = None, step: int = CHUNK_BYTES
    ) -> Iterator[tuple[Records, tuple[int, int], int]]:
        """Runs of records, each with its range in the text and the bytes of file that it took."""
        position, stop, line = bounds or (self.start, _ENDLESS, self.first_line)
        _let_chunks_reuse_memory()
        frame_of, rest, final = self.framer(), b"", False
        with self.source.open_with_file() as (stream, file):
            read, told = self._utf8(stream), position if bounds else 0
            if position and not self._seekable:
                read(position)
            while not final:
                if len(rest) > MAX_RECORD_BYTES:
                    raise InputError(f"{self.source.name}, line {line}: {TOO_LARGE}")
                # Doubling keeps the work on a long record linear.
                wanted = min(max(step, len(rest)), MAX_RECORD_BYTES + 1 - len(rest))
                wanted = min(wanted, stop - position - len(rest))
                if self._seekable:  # Reading the rest again is quicker than joining it on.
                    stream.seek(position)
                    data = read(len(rest) + wanted)
                else:
                    data = rest + read(wanted)
                final = len(data) <= len(rest)
                del rest
                records = frame_of(data, final)
                records.newline, records.first_line = self.newline, line
                records, used = self.rows_among(records), records.used
                line += records.count_lines()
                if len(records):
                    yield records, (position, position + used), file.tell() - told
                    told = file.tell()
                elif records.notice:
                    warn(records.notice)
                position, rest = position + used, data[used:]

    def _read_on_threads(self) -> Iterator[tuple[Records, tuple[int, int], int]]:
        """Like `read`. Where lines are records, only finding the cuts and counting go in turn."""
        threads = self.request.settings.threads or available_cores()
        is_worth_it = threads > 1 and (self.size or 0) >= _SHARED_FROM_BYTES
        is_local = self._seekable and self.source.filesystem is None
        if not (self.has_line_records and is_worth_it and is_local):
            yield from self.read()
            return
        position, line, told = self.start, self.first_line, 0
        ahead = 1 + threads // _WORKERS_A_READER
        for records, stop in read_ahead(self._framed, self._line_ranges(), ahead):
            records.first_line = line
            if len(records):
                yield records, (position, stop), stop - told
                told = stop
            position, line = stop, line + records.count_lines()
        yield from self.read((position, _ENDLESS, line))

    def _line_ranges(self) -> Iterator[range]:
        """Whole lines of about a chunk's bytes, until the end or a very long line is near."""
        start, newline = self.start, bytes([self.newline])
        with self.source.open() as stream:
            while True:
                stream.seek(stop := start + self.part_bytes)
                windows = (stream.read(_WINDOW_BYTES) for _ in range(CHUNK_BYTES // _WINDOW_BYTES))
                for window in windows:
                    if (found := window.find(newline)) >= 0:
                        break
                    stop += len(window)
                else:
                    return
                yield range(start, start := stop + found + 1)

    def _framed(self, place: range) -> tuple[Records, int]:
        with self.source.open() as stream:
            stream.seek(place.start)
            data = scratch(len(place), np.uint8).data  # Scoring reuses it, once it is parsed.
            records = self.framer()(data[: stream.readinto(data)], True)
        records.newline = self.newline
        return records, place.stop

    def as_utf8(self, records: Records, faults: dict[int, str]) -> Records:
        """Convert the records that are not UTF-8. One that cannot be decoded is emptied."""
        if _is_utf8(memoryview(records.data)[records.starts[0] : records.ends[-1]]):
            return records
        texts = records.texts()
        others = [row for row, text in enumerate(texts) if not _is_utf8(text)]
        sample, given = (
            b"".join(texts[row] for row in others),
            "utf-8" if self._is_settled else None,
        )
        encoding = encodings.encoding_of(sample, given, self.source.name)
        for row in others:
            try:
                texts[row] = texts[row].decode(encoding).encode()
            except UnicodeDecodeError as error:
                texts[row], faults[row] = b"", encodings.undecodable(error)
        offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
        return replace(records, data=b"".join(texts), starts=offsets[:-1], ends=offsets[1:])

    def _rows(self, records: Records) -> Rows:
        if records.notice:
            warn(records.notice)
        faults: dict[int, str] = {}
        valid = self.as_utf8(records, faults)
        columns, kept = self.parse(valid, faults)
        name, is_within_limit = self.source.name, len(valid.data) <= MAX_DOCUMENT_BYTES
        records.drop_text()
        return Rows(
            columns, kept, faults, lambda row: f"{name}, line {records.line(row)}", is_within_limit
        )

    def _utf8(self, stream: Any) -> Callable[[int], bytes]:
        """A function that reads so many bytes of the text in UTF-8, or what is left."""
        if self._transcode_from is None:
            return stream.read
        decoder, pending = codecs.getincrementaldecoder(self._transcode_from)(), bytearray()

        def read(size: int) -> bytes:
            while len(pending) < size:
                data = stream.read(HEAD_BYTES)
                pending.extend(decoder.decode(data, not data).encode(errors="surrogatepass"))
                if not data:
                    break
            text = bytes(pending[:size])
            del pending[:size]
            return text

        return read


@cache
def _let_chunks_reuse_memory() -> None:
    """Once it has freed so large a block, glibc reuses smaller ones and does not unmap each."""
    bytes(4 * CHUNK_BYTES)


def _is_utf8(data: Text) -> bool:
    bounds = pa.py_buffer(struct.pack("=ii", 0, len(data)))
    try:
        check_utf8(pa.Array.from_buffers(pa.string(), 1, [None, bounds, pa.py_buffer(data)]))
    except pa.ArrowInvalid:
        return False
    return True
