"""Parquet files, a few pages at a time however large their row groups are."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentrank.buffers import offsets_of
from sentrank.io.arrow_types import holds_bytes
from sentrank.io.files.sources import Source, blaming
from sentrank.io.reader import CHUNK_BYTES, Chunk, Request, Rows, Span, cuts, part_limit
from sentrank.io.tables.arrow import BatchReader, Sized
from sentrank.io.tables.parquet_pages import StoredText, TextColumn
from sentrank.io.tables.parquet_seams import refuse_joined_files

_FIRST_ROWS, _MOST_ROWS = 8, 4096
_LARGE_GROUP_BYTES = 4 * CHUNK_BYTES
_WHAT = "Parquet file, which may be cut short or corrupt"


class ParquetReader(BatchReader):
    is_indexed = True

    def __init__(self, source: Source, request: Request) -> None:
        self.source, self.size = source, source.size
        self._footer: Any = None  # Kept while row groups are being read, as it can be large.
        with self._open() as (file, stream):
            refuse_joined_files(stream, file.metadata)
            super().__init__(schema := file.schema_arrow, request, source.name)
            # Columns' own sizes are not asked for: on corrupt ones, pyarrow aborts the process.
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            self._groups = [(max(g.num_rows, 0), max(g.total_byte_size, 1)) for g in groups]
        roles, kept = self.columns
        kind = schema.field(roles["text"]).type if "text" in roles else pa.null()
        is_only_text = [*roles.values(), *kept.values()].count(roles.get("text", "")) == 1
        self._can_defer = holds_bytes(kind) and is_only_text
        self._holds_strings = kind in (pa.string(), pa.large_string(), pa.string_view())
        self._text: TextColumn | None = None
        rows, size = (max(sum(group[side] for group in self._groups), 1) for side in (0, 1))
        self._stored_share = (self.size or 0) / size
        self.most_part_bytes = part_limit(size // rows)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_footer": None, "_text": None}

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        """The text of a large row group is left to the threads that parse its chunks."""
        first, stop, row = bounds or (0, len(self._groups), 0)
        rows = offsets_of(np.array([rows for rows, _ in self._groups[first:stop]], np.int64)) + row
        for is_large, some in groupby(range(first, stop), self._is_large):
            start, end = (indexes := list(some))[0], indexes[-1] + 1
            if not is_large:
                yield from super().chunks((start, end, int(rows[start - first])))
                continue
            with self._open(end) as (file, stream):
                for index in indexes:
                    yield from self._large_chunks(file, stream, index, int(rows[index - first]))

    def batches(self, bounds: tuple[int, ...] | None) -> Iterator[Sized]:
        rows, indexes = _FIRST_ROWS, range(*bounds[:2]) if bounds else range(len(self._groups))
        with self._open(indexes.stop) as (file, _):
            for index in indexes:
                cursor = self._cursor(file, index, rows)
                yield from cursor.take(cursor.total)
                rows = cursor.rows_at_once

    def _is_large(self, index: int) -> bool:
        is_large = self._can_defer and self._groups[index][1] >= _LARGE_GROUP_BYTES
        # Over a network, a request for each page's header would cost more than the decoding.
        return is_large and self.source.is_plain_file()

    def _cursor(
        self, file: Any, index: int, rows: int = _FIRST_ROWS, blank: str | None = None
    ) -> "_Cursor":
        total, size = self._groups[index]
        most = _MOST_ROWS if blank else min(_MOST_ROWS, CHUNK_BYTES * total // size)
        names = [name for name in self.columns.sources if name != blank]
        return _Cursor(file, index, total, int(size * self._stored_share), names, blank, rows, most)

    def _large_chunks(
        self, file: Any, stream: pa.NativeFile, index: int, row: int
    ) -> Iterator[Chunk]:
        """The first rows, whose text often needs a dictionary, and then those of each run."""
        name, total = self.columns.roles["text"], self._groups[index][0]
        column = self._text = self._text or TextColumn(stream, file.metadata, name)
        runs = column.runs(stream, index, total, self.part_bytes)
        before = total - sum(run.rows for run in runs)
        yield from self.chunks_of(self._cursor(file, index).take(before), row)
        others = self._cursor(file, index, blank=name)
        deque(others.take(before if runs else 0), maxlen=0)
        for run in runs:
            text, start = StoredText(self.source.path, column.footer(index, run)), 0
            for chunk in self.chunks_of(others.take(run.rows), row + others.taken):
                yield chunk._replace(parse=partial(self._with_text, chunk, text, start))
                start += chunk.rows

    def _with_text(self, chunk: Chunk, text: StoredText, start: int) -> Rows:
        rows = chunk.parse()
        with blaming(self.place, f"cannot read this {_WHAT}"):
            values = text.values().slice(start, chunk.rows)
        rows.columns["text"] = values.view(pa.string()) if self._holds_strings else values
        return rows

    def spans(self, size: int) -> Iterator[Span]:
        rows, sizes = np.array(self._groups, np.int64).reshape(-1, 2).T
        stored, first_rows = (
            (sizes * self._stored_share).astype(np.int64),
            offsets_of(rows).tolist(),
        )
        for start, stop in cuts(stored, len(rows), size):
            count, bounds = first_rows[stop] - first_rows[start], (start, stop, first_rows[start])
            yield Span(self, count, int(stored[start:stop].sum()), bounds)

    @contextmanager
    def _open(self, stop: int | None = None) -> Iterator[tuple[Any, pa.NativeFile]]:
        """Open the file, to read row groups up to `stop`."""
        with self.source.open_seekable(_WHAT) as stream:
            file = pq.ParquetFile(
                stream,
                metadata=self._footer,
                buffer_size=1 << 20,
                pre_buffer=False,
                page_checksum_verification=True,
            )
            if stop is not None:
                self._footer = file.metadata if stop < len(self._groups) else None
            yield file, stream


@dataclass
class _Cursor:
    """A place in some columns of a row group. A `blank` column is not read, and is all null."""

    file: Any
    index: int
    total: int
    stored_bytes: int
    names: list[str]
    blank: str | None
    rows_at_once: int
    most_at_once: int
    taken: int = 0
    _batches: Iterator[pa.RecordBatch] | None = None

    def take(self, count: int) -> Iterator[Sized]:
        """Exactly the next `count` rows, in batches that fit a chunk."""
        stop = self.taken + count
        while self.taken < stop:
            rows = max(min(self.rows_at_once, self.most_at_once), 1)
            if not (batch := self._next(min(rows, stop - self.taken))):
                cause = f"row group {self.index} has {self.taken:,} rows, not {self.total:,}"
                raise pa.ArrowInvalid(cause)
            self.taken += len(batch)
            # Dictionaries hide the decoded size from the metadata, so go by what came.
            fitting = CHUNK_BYTES * len(batch) // (batch.get_total_buffer_size() + 1)
            self.rows_at_once = min(fitting * 7 // 8, 8 * rows)
            yield Sized(batch, self.stored_bytes * len(batch) // self.total)

    def _next(self, rows: int) -> pa.RecordBatch | None:
        if not self.names:
            return pa.RecordBatch.from_arrays([pa.nulls(rows)], [self.blank])
        self._batches = self._batches or self.file.iter_batches(
            rows, [self.index], self.names, False
        )
        self.file.reader.set_batch_size(rows)
        batch = next(self._batches, None)
        if batch is None or self.blank is None:
            return batch
        return batch.append_column(self.blank, pa.nulls(len(batch)))
