"""Parquet files, a few pages at a time however large their row groups are."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow.parquet as pq

from sentrank.io.files.sources import Source
from sentrank.io.formats.arrow import BatchReader, Sized
from sentrank.io.reader import CHUNK_BYTES, Request, Span

_FIRST_ROWS, _MOST_ROWS = 8, 4096


class ParquetReader(BatchReader):
    def __init__(self, source: Source, request: Request) -> None:
        self.source, self.size = source, source.size
        with self._open() as file:
            super().__init__(file.schema_arrow, request, source.name)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            self._group_bytes = sum(max(group.total_byte_size, 0) for group in groups)

    def batches(self, bounds: tuple[int, ...] | None) -> Iterator[Sized]:
        rows = _FIRST_ROWS
        with self._open() as file:
            for index in range(*bounds[:2]) if bounds else range(file.num_row_groups):
                group = file.metadata.row_group(index)
                if group.num_rows <= 0:
                    continue
                size, total = self._stored_size(group), group.num_rows
                most = min(_MOST_ROWS, CHUNK_BYTES * total // max(group.total_byte_size, 1))
                rows = max(min(rows, most), 1)
                for batch in file.iter_batches(rows, [index], self.columns.sources, False):
                    yield Sized(batch, size * len(batch) // total)
                    # Dictionaries hide the decoded size from the metadata, so go by what came.
                    fitting = CHUNK_BYTES * len(batch) // (batch.get_total_buffer_size() + 1)
                    rows = max(min(fitting * 7 // 8, most, 8 * rows), 1)
                    file.reader.set_batch_size(rows)

    def spans(self, size: int) -> Iterator[Span]:
        row = 0
        with self._open() as file:
            for index in range(file.num_row_groups):
                group = file.metadata.row_group(index)
                yield Span(self, group.num_rows, self._stored_size(group), (index, index + 1, row))
                row += group.num_rows

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with self.source.open_seekable("Parquet file, which may be cut short or corrupt") as stream:
            yield pq.ParquetFile(
                stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            )

    def _stored_size(self, group: Any) -> int:
        # Its columns' own sizes are not asked for: on corrupt ones, pyarrow aborts the process.
        return (self.size or 0) * max(group.total_byte_size, 0) // max(self._group_bytes, 1)
