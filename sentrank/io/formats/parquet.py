"""Parquet files, a few pages at a time however large their row groups are."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentrank.buffers import offsets_of
from sentrank.io.files.sources import Source
from sentrank.io.formats.arrow import BatchReader, Sized
from sentrank.io.formats.parquet_seams import refuse_joined_files
from sentrank.io.reader import CHUNK_BYTES, Request, Span, cuts

_FIRST_ROWS, _MOST_ROWS = 8, 4096


class ParquetReader(BatchReader):
    is_indexed = True

    def __init__(self, source: Source, request: Request) -> None:
        self.source, self.size = source, source.size
        self._footer: Any = None  # Kept while row groups are being read, as it can be large.
        with self._open() as (file, stream):
            refuse_joined_files(stream, file.metadata)
            super().__init__(file.schema_arrow, request, source.name)
            # Columns' own sizes are not asked for: on corrupt ones, pyarrow aborts the process.
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            self._groups = [(max(g.num_rows, 0), max(g.total_byte_size, 1)) for g in groups]
        self._stored_share = (self.size or 0) / max(sum(size for _, size in self._groups), 1)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_footer": None}

    def batches(self, bounds: tuple[int, ...] | None) -> Iterator[Sized]:
        rows, indexes = _FIRST_ROWS, range(*bounds[:2]) if bounds else range(len(self._groups))
        with self._open() as (file, _):
            self._footer = file.metadata if indexes.stop < len(self._groups) else None
            for index in indexes:
                total, size = self._groups[index]
                most = min(_MOST_ROWS, CHUNK_BYTES * total // size)
                rows, count = max(min(rows, most), 1), 0
                for batch in (
                    file.iter_batches(rows, [index], self.columns.sources, False) if total else ()
                ):
                    yield Sized(batch, int(size * self._stored_share) * len(batch) // total)
                    # Dictionaries hide the decoded size from the metadata, so go by what came.
                    fitting = CHUNK_BYTES * len(batch) // (batch.get_total_buffer_size() + 1)
                    rows, count = max(min(fitting * 7 // 8, most, 8 * rows), 1), count + len(batch)
                    file.reader.set_batch_size(rows)
                if count != total:
                    raise pa.ArrowInvalid(f"row group {index} has {count:,} rows, not {total:,}")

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
    def _open(self) -> Iterator[tuple[Any, pa.NativeFile]]:
        with self.source.open_seekable("Parquet file, which may be cut short or corrupt") as stream:
            file = pq.ParquetFile(
                stream,
                metadata=self._footer,
                buffer_size=1 << 20,
                pre_buffer=False,
                page_checksum_verification=True,
            )
            yield file, stream
