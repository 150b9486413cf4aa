"""What CSV and JSON share: text that is cut into records at once, and parsed on worker threads."""

import codecs
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.buffers import offsets_of, scratch
from sentrank.errors import InputError, warn
from sentrank.io.files.encodings import encoding_of, undecodable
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
)
from sentrank.jit.compiler import Ints
from sentrank.kernels.arrays import Strings
from sentrank.kernels.formats.records import places_of
from sentrank.kernels.formats.utf8 import are_utf8

HEAD_BYTES = 1 << 18
_OPENING_BYTES = 1 << 10
_ENDLESS = 1 << 62

Text = bytes | memoryview


@dataclass
class Records:
    """Some records of a file, as UTF-8 unless the file is faulty."""

    data: Text
    line_ends: Ints
    starts: Ints
    ends: Ints
    used: int = 0  # Where the rest of `data` begins, which holds no whole record.
    notes: Any = None  # A row for each record, of what the format found out on the way.
    first_line: int = 1  # Of `data`.
    notice: str | None = None  # Of what was passed over among them.

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Any) -> "Records":
        notes = None if self.notes is None else self.notes[rows]
        return replace(self, starts=self.starts[rows], ends=self.ends[rows], notes=notes)

    def line(self, row: int) -> int:
        return self.first_line + int(self.line_ends.searchsorted(self.starts[row]))

    def texts(self) -> list[bytes]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [bytes(self.data[start:end]) for start, end in spans]

    def joined(self) -> pa.Buffer:
        """The records on lines of their own, copied only if something lies between them."""
        if (self.starts[1:] == self.ends[:-1]).all() and self.data[self.ends[-1] - 1] in b"\r\n":
            return pa.py_buffer(self.data)[self.starts[0] : self.ends[-1]]
        return pa.py_buffer(b"\n".join([*self.texts(), b""]))


# From some text, its line ends and whether the file ends there, to its records.
Framer = Callable[[Text, Ints, bool], Records]


class RecordReader(Reader):
    """A table in a text file. Bounds are (first byte, last byte + 1, first line)."""

    splittable = True

    def __init__(self, source: Source, request: Request) -> None:
        self.source, self.sources, self.request, self.size = source, [source], request, source.size
        with source.open() as stream:
            head, seekable = stream.read(HEAD_BYTES), stream.seekable()
        self.opening = head[:_OPENING_BYTES]
        lines, given = head[: head.rfind(b"\n") + 1 or None], request.settings.encoding
        is_utf8 = given is None and b"\0" not in head and _is_utf8(lines)
        # Of the rows that are not UTF-8. If the head is all ASCII, it is yet to be seen.
        self._encoding = None if is_utf8 and lines.isascii() else "utf-8"
        self._transcode_from: str | None = None
        if not is_utf8:
            self._choose_encoding(head if b"\0" in head else lines, given)
        self._seekable = seekable and self._transcode_from is None
        self.start, self.first_line = 0, 1  # Of the first record.
        head = head if self._transcode_from is None else self.head()
        self.start = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
        self.newline = ord("\r" if b"\n" not in head and b"\r" in head[:-1] else "\n")

    def _choose_encoding(self, head: bytes, given: str | None) -> None:
        """Rows that are valid UTF-8 stay so, unless the whole file must be converted."""
        lines = [head] if b"\0" in head else [x for x in head.split(b"\n") if not x.isascii()]
        others = b"\n".join(line for line in lines if b"\0" in line or not _is_utf8(line))
        self._encoding = encoding_of(others, given, self.source.name)
        # Where a character has several bytes, one of them may look like a separator.
        is_wide = "一".encode(self._encoding, "ignore") and 2 * len(others) > sum(map(len, lines))
        if self._encoding != "utf-8" and (given or is_wide):
            self._transcode_from, self._encoding = self._encoding, "utf-8"

    @abstractmethod
    def framer(self) -> Framer:
        """A framer for one pass."""

    @abstractmethod
    def parse(self, records: Records, faults: dict[int, str]) -> tuple[dict, dict]:
        """The columns and the kept columns. Rows in `faults` are null."""

    def rows_among(self, records: Records) -> Records:
        """The records that are rows. This comes before they are counted."""
        return records

    def head(self, size: int = HEAD_BYTES) -> bytes:
        """The start of the text, from where the first record is taken to be."""
        with self._open(self.start) as (stream, _):
            return stream.read(size)

    def chunks(
        self, bounds: tuple[int, ...] | None = None, lines_before: Callable[[], int] = int
    ) -> Iterator[Chunk]:
        step = self.request.max_rows
        # Each thread may unpack a file of its own. Smaller chunks make up for that memory.
        most = CHUNK_BYTES if self._seekable else CHUNK_BYTES - CHUNK_BYTES // 4
        for records, _, size in self.read(bounds, most, lines_before):
            count = len(records)
            for start in range(0, count, step):
                stop = min(start + step, count)
                share = size * stop // count - size * start // count
                parse = partial(self._rows, records[start:stop], lines_before)
                yield Chunk(stop - start, share, parse)

    def chunks_between(self, start: int, stop: int) -> Iterator[Chunk]:
        @cache
        def lines_before() -> int:
            with self._open(0) as (stream, _):
                sizes = (min(CHUNK_BYTES, first - at) for at in range(0, first, CHUNK_BYTES))
                return sum(stream.read(size).count(self.newline) for size in sizes)

        first = self._line_from(start)
        return self.chunks((first, self._line_from(stop), 1), lines_before)

    def spans(self, size: int) -> Iterator[Span]:
        if not (self.splittable and self._seekable):
            yield from super().spans(size)
            return
        for records, (start, stop), _ in self.read(None, min(size, CHUNK_BYTES)):
            yield Span(self, len(records), stop - start, (start, stop, records.first_line))

    def read(
        self,
        bounds: tuple[int, ...] | None = None,
        step: int = CHUNK_BYTES,
        lines_before: Callable[[], int] = int,
    ) -> Generator[tuple[Records, tuple[int, int], int], None, None]:
        """Runs of records, each with its range in the text and the bytes of file that it took."""
        position, stop, line = bounds or (self.start, _ENDLESS, self.first_line)
        frame_of, rest, final = self.framer(), b"", False
        with self._open(position) as (stream, file):
            told = position if bounds else 0
            while not final:
                if len(rest) > MAX_RECORD_BYTES:
                    place = f"{self.source.name}, line {lines_before() + line}"
                    raise InputError(f"{place}: {TOO_LARGE}")
                # Doubling keeps the work on a long record linear.
                wanted = min(max(step, len(rest)), MAX_RECORD_BYTES + 1 - len(rest))
                wanted = min(wanted, stop - position - len(rest))
                text = scratch(len(rest) + wanted, np.uint8)
                text.data[: len(rest)] = rest
                text = text[: len(rest) + stream.readinto(text.data[len(rest) :])]
                data, final = text.data, len(text) == len(rest)
                line_ends = places_of(text, self.newline)
                records = frame_of(data, line_ends, final)
                records.first_line = line
                records, used = self.rows_among(records), records.used
                line += int(line_ends.searchsorted(used))
                if len(records):
                    yield records, (position, position + used), file.tell() - told
                    told = file.tell()
                elif records.notice:
                    warn(records.notice)
                position, rest = position + used, bytes(data[used:])

    def as_utf8(self, records: Records, faults: dict[int, str]) -> Records:
        """Convert the records that are not UTF-8. One that cannot be decoded is emptied."""
        if _is_utf8(memoryview(records.data)[records.starts[0] : records.ends[-1]]):
            return records
        texts = records.texts()
        others = [row for row, text in enumerate(texts) if not _is_utf8(text)]
        sample = b"".join(texts[row] for row in others)
        encoding = encoding_of(sample, self._encoding, self.source.name)
        for row in others:
            try:
                texts[row] = texts[row].decode(encoding).encode()
            except UnicodeDecodeError as error:
                texts[row], faults[row] = b"", undecodable(error)
        offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
        return replace(records, data=b"".join(texts), starts=offsets[:-1], ends=offsets[1:])

    def _rows(self, records: Records, lines_before: Callable[[], int]) -> Rows:
        if records.notice:
            warn(records.notice)
        faults: dict[int, str] = {}
        columns, kept = self.parse(self.as_utf8(records, faults), faults)
        records.data = b""  # Its lines can still be told.

        def place(row: int) -> str:
            return f"{self.source.name}, line {lines_before() + records.line(row)}"

        return Rows(columns, kept, faults, place, self.sources)

    def _line_from(self, position: int) -> int:
        """Where the first line begins that does so at a position or after it."""
        if position <= self.start:
            return self.start
        with self._open(position - 1) as (stream, _):
            while (window := stream.read(HEAD_BYTES)) and self.newline not in window:
                position += len(window)
        return position + max(window.find(self.newline), 0)

    @contextmanager
    def _open(self, position: int) -> Iterator[tuple[Any, Any]]:
        """The text in UTF-8 from a position on, and the file below it."""
        with self.source.open_with_file() as (stream, file):
            if self._transcode_from is not None:
                stream = pa.PythonFile(stream, "r")
                stream = pa.transcoding_input_stream(stream, self._transcode_from, "utf-8")
            (stream.seek if self._seekable else stream.read)(position)
            yield stream, file


def _is_utf8(data: Text) -> bool:
    return are_utf8(Strings(np.frombuffer(data, np.uint8), np.array([0, len(data)])))
