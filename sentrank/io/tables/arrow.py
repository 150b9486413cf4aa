"""Record batches, from memory or from Arrow IPC files, in chunks that copy nothing."""

import json
import mmap
import os
import tempfile
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sentrank.errors import InputError, excerpt
from sentrank.io import arrow_types
from sentrank.io.files.failures import temporary_files
from sentrank.io.files.sources import Source, blaming
from sentrank.io.reader import CHUNK_BYTES, CHUNK_ROWS, Chunk, Reader, Request, Rows, Span, cuts
from sentrank.io.tables.arrow_ipc import FILE_MAGIC, refuse_joined_files, streams_in
from sentrank.io.tables.partitions import partition_values
from sentrank.io.validation.column_names import at, match_columns
from sentrank.io.validation.dotted import Dotted, type_at
from sentrank.schema import METADATA_KEY, SCHEMA_VERSION

_MAPPED_FROM_BYTES = 64 << 20
_CAN_MAP = hasattr(mmap, "MADV_DONTNEED")


class Sized(NamedTuple):
    """A record batch and the input bytes that it came from."""

    batch: pa.RecordBatch
    size: int | None = None  # None where that is its size in memory.


class BatchReader(Reader):
    """A table whose columns are Arrow arrays already."""

    def __init__(self, schema: pa.Schema, request: Request, source: Source | None = None) -> None:
        place = source.name if source else ""
        if source is not None:
            self.sources, self.size = [source], source.size
        check_version(schema, place)
        self.request, self.place, self.names = request, place, schema.names
        kinds = {field.name: field.type for field in schema}

        def type_of(name: str) -> pa.DataType:
            kind = (
                type_at(kinds[name.column], name.path) if isinstance(name, Dotted) else kinds[name]
            )
            return pa.string() if kind == arrow_types.VERBATIM else kind  # Only ours are trusted.

        elsewhere = partition_values(source) if source else ()
        self.columns = roles, kept = match_columns(
            self.names, request, place, lambda name: type_of(name) is not None, elsewhere
        )
        self.kept_types = {key: type_of(name) for key, name in kept.items()}
        if "id" in roles:
            self.id_type = _id_type(type_of(roles["id"]))
        if "text" in roles:
            _check_text_type(type_of(roles["text"]), roles["text"], place)

    @abstractmethod
    def batches(self, bounds: tuple[int, ...] | None) -> Iterator[Sized]:
        """At least the chosen columns. Bounds are (first part, last part + 1, first row)."""

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        row = bounds[2] if bounds else 0
        for parts, size in self._gather(self.batches(bounds)):
            count = sum(map(len, parts))
            yield Chunk(count, size, partial(self._rows, parts, row))
            row += count

    def _gather(self, batches: Iterable[Sized]) -> Iterator[tuple[list[pa.RecordBatch], int]]:
        """Cut large batches and group small ones."""
        parts: list[pa.RecordBatch] = []
        rows = weight = size = 0
        for part, part_weight, part_size in self._slices(batches):
            if parts and (
                weight + part_weight > CHUNK_BYTES or rows + len(part) > self.request.max_rows
            ):
                yield parts, size
                parts, rows, weight, size = [], 0, 0, 0
            parts.append(part)
            rows, weight, size = rows + len(part), weight + part_weight, size + part_size
        if parts:
            yield parts, size

    def _slices(self, batches: Iterable[Sized]) -> Iterator[tuple[pa.RecordBatch, int, int]]:
        """Slices of at most a chunk, each with its decoded bytes and its share of the input."""
        sources = self.columns.sources
        for batch, size in batches:
            with blaming(self.place, "corrupt Arrow data"):
                batch = batch.select(sources)
                batch.validate()
            weight = arrow_types.batch_bytes(batch)
            size = weight if size is None else size
            if weight <= CHUNK_BYTES and 0 < len(batch) <= self.request.max_rows:
                yield batch, weight, size
                continue
            for first in range(0, len(batch), CHUNK_ROWS):
                window = batch.slice(first, CHUNK_ROWS)
                sizes = np.sum([arrow_types.row_sizes(column) for column in window.columns], axis=0)
                for start, stop in cuts(sizes, self.request.max_rows):
                    before, after = (size * (first + row) // len(batch) for row in (start, stop))
                    part = window.slice(start, stop - start)
                    yield part, int(sizes[start:stop].sum()), after - before

    def _rows(self, parts: list[pa.RecordBatch], first_row: int) -> Rows:
        columns = {}
        for name in self.columns.sources:
            with blaming(self.place, f"column {excerpt(name)} is corrupt"):
                arrays = [part[name] for part in parts]
                for array in arrays:
                    arrow_types.check_structure(array)
                columns[name] = self._join(arrays)
        parts.clear()  # Those that were joined can be freed.
        return Rows(
            *self.columns.among(columns, self.place),
            {},
            lambda row: f"{self.place}, row {first_row + row}" if self.place else "",
            self.sources,
        )

    def _join(self, arrays: list[pa.Array]) -> pa.Array:
        return arrays[0] if len(arrays) == 1 else pa.concat_arrays(arrays)


class TableReader(BatchReader):
    """A table in memory."""

    def __init__(self, table: pa.Table, request: Request) -> None:
        super().__init__(table.schema, request)
        self._table = table.select(self.columns.sources)
        with blaming("", "corrupt Arrow data"):
            self._table.validate()
            self.size = sum(map(arrow_types.batch_bytes, self._table.to_batches()))

    def batches(self, bounds: tuple[int, ...] | None) -> Iterator[Sized]:
        return map(Sized, self._table.to_batches())


class StreamReader(BatchReader):
    """A stream of batches in this process, which gives its rows only once."""

    def __init__(self, stream: pa.RecordBatchReader, request: Request) -> None:
        super().__init__(stream.schema, request)
        self._stream = stream
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._copy: Path | None = None

    def batches(self, bounds: tuple[int, ...] | None) -> Iterator[Sized]:
        with blaming("", "cannot read the Arrow stream"):
            if self._copy is None:
                yield from map(Sized, self._stream)
            else:
                with pa.OSFile(os.fsencode(self._copy)) as file:
                    yield from map(Sized, pa.ipc.open_stream(file))

    def make_replayable(self) -> None:
        """Copy the columns in use to a temporary file."""
        if self._copy is not None:
            return
        # Windows does not let a temporary file be opened again while it is open.
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        copy = Path(self._folder.name, "copy.arrows")
        schema = pa.schema([self._stream.schema.field(name) for name in self.columns.sources])
        with (
            temporary_files("a stream"),
            copy.open("wb") as file,
            pa.ipc.new_stream(file, schema) as writer,
        ):
            for batch, _ in self.batches(None):
                with blaming("", "corrupt Arrow data"):
                    batch = batch.select(schema.names)
                    for column in batch.columns:
                        arrow_types.check_structure(column)
                writer.write_batch(batch)
        self._copy = copy

    def close(self) -> None:
        if self._folder is not None:
            self._folder.cleanup()


class ArrowReader(BatchReader):
    """An Arrow IPC file or stream, whichever the bytes are."""

    def __init__(self, source: Source, request: Request) -> None:
        self.source = source
        self._is_file = source.head(len(FILE_MAGIC)) == FILE_MAGIC
        with self._open() as stream:
            self._schema = (pa.ipc.open_file if self._is_file else pa.ipc.open_stream)(
                stream
            ).schema
            if self._is_file:
                refuse_joined_files(stream)
            super().__init__(self._schema, request, source)
        # One batch can be the whole file. Mapped, only the pages in use take up memory.
        self._mapped = (
            (source.size or 0) >= _MAPPED_FROM_BYTES and _CAN_MAP and source.is_plain_file()
        )

    def batches(self, bounds: tuple[int, ...] | None) -> Iterator[Sized]:
        for batch, pages in self._whole_batches(bounds):
            for part, _, size in self._slices([Sized(batch, batch.get_total_buffer_size())]):
                if pages is not None:
                    pages.madvise(mmap.MADV_DONTNEED)
                yield Sized(part, size)

    def spans(self, size: int) -> Iterator[Span]:
        if not self._is_file:
            yield from super().spans(size)
            return
        row = 0
        for index, (batch, _) in enumerate(self._whole_batches(None)):
            yield Span(self, len(batch), batch.get_total_buffer_size(), (index, index + 1, row))
            row += len(batch)

    def _whole_batches(
        self, bounds: tuple[int, ...] | None
    ) -> Iterator[tuple[pa.RecordBatch, mmap.mmap | None]]:
        with self._open() as stream:
            pages = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if self._mapped else None
            # Asked for only some fields, Arrow would copy them out of a mapped file.
            sources = set() if pages else set(self.columns.sources)
            wanted = [index for index, name in enumerate(self.names) if name in sources]
            options = pa.ipc.IpcReadOptions(included_fields=wanted, use_threads=False)
            stream = pa.BufferReader(pages) if pages else stream
            if self._is_file:
                file = pa.ipc.open_file(stream, options=options)
                indexes = range(*bounds[:2]) if bounds else range(file.num_record_batches)
                batches: Iterable[pa.RecordBatch] = map(file.get_batch, indexes)
            else:
                parts = streams_in(stream, self._schema)
                batches = chain.from_iterable(pa.ipc.open_stream(p, options=options) for p in parts)
            yield from ((batch, pages) for batch in batches)

    def _open(self) -> AbstractContextManager[Any]:
        return (self.source.open_seekable if self._is_file else self.source.open)("Arrow file")

    def _join(self, arrays: list[pa.Array]) -> pa.Array:
        # Results must not point into a file that their user may overwrite.
        return pa.concat_arrays(arrays) if self._mapped else super()._join(arrays)


def check_version(schema: pa.Schema, place: str) -> None:
    """Refuse a table that a later sentrank wrote."""
    try:
        version = json.loads((schema.metadata or {})[METADATA_KEY])["schema_version"]
        newer = version > SCHEMA_VERSION
    except (KeyError, TypeError, ValueError, RecursionError):
        return
    if newer:
        cause = f"it has schema version {version}, and this sentrank reads up to {SCHEMA_VERSION}"
        raise InputError(at(place, f"{cause}; upgrade sentrank"))


def _id_type(kind: pa.DataType) -> pa.DataType | None:
    kind = arrow_types.value_type(kind)
    if pa.types.is_null(kind):
        return None
    if pa.types.is_floating(kind):  # What pandas makes of integers with a gap.
        return pa.int64()
    return kind if pa.types.is_integer(kind) else pa.string()


def _check_text_type(kind: pa.DataType, name: str, place: str) -> None:
    kind = arrow_types.value_type(getattr(kind, "storage_type", kind))
    # A float column is what pandas makes of nothing but missing values.
    if not (arrow_types.holds_bytes(kind) or pa.types.is_null(kind) or pa.types.is_floating(kind)):
        hint = "name it 'sentences'" if arrow_types.holds_lists(kind) else "give --text-column"
        raise InputError(at(place, f"column {excerpt(name)} holds {kind}, not strings; {hint}"))
