"""Parquet files, a few pages at a time however large their row groups are."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentrank.buffers import number_array, offsets_of, values_of
from sentrank.io.arrow_types import batch_bytes
from sentrank.io.files.sources import Source
from sentrank.io.reader import CHUNK_BYTES, Request, Span, cuts
from sentrank.io.tables.arrow import BatchReader, Sized
from sentrank.io.tables.parquet_seams import refuse_joined_files

_FIRST_ROWS, _MOST_ROWS = 8, 4096
_SMALL_DICTIONARY_BYTES = 1 << 16


class ParquetReader(BatchReader):
    is_indexed = True

    def __init__(self, source: Source, request: Request) -> None:
        self._footer: Any = None  # Kept while row groups are being read, as it can be large.
        with self._open(source) as (file, stream):
            refuse_joined_files(stream, file.metadata)
            super().__init__(file.schema_arrow, request, source)
            # Columns' own sizes are not asked for: on corrupt ones, pyarrow aborts the process.
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            self._groups = [(max(g.num_rows, 0), max(g.total_byte_size, 1)) for g in groups]
            if (rows := sum(rows for rows, _ in self._groups)) != (total := file.metadata.num_rows):
                raise pa.ArrowInvalid(f"its row groups have {rows:,} rows, not {total:,}")
        self._stored_share = (self.size or 0) / max(sum(size for _, size in self._groups), 1)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_footer": None}

    def batches(self, bounds: tuple[int, ...] | None) -> Iterator[Sized]:
        rows, indexes = _FIRST_ROWS, range(*bounds[:2]) if bounds else range(len(self._groups))
        with self._open(self.sources[0]) as (file, _):
            self._footer = file.metadata if indexes.stop < len(self._groups) else None
            for index in indexes:
                (total, size), taken = self._groups[index], 0
                most = max(min(_MOST_ROWS, CHUNK_BYTES * total // size), 1)
                rows = min(rows, most)
                for batch in file.iter_batches(rows, [index], self.columns.sources, False):
                    taken, batch = taken + len(batch), _without_unused_values(batch)
                    yield Sized(batch, int(size * self._stored_share) * len(batch) // max(total, 1))
                    # Dictionaries hide the decoded size from the metadata, so go by what came.
                    fitting = CHUNK_BYTES * len(batch) // (batch_bytes(batch) + 1)
                    rows = max(min(fitting * 7 // 8, 8 * rows, most), 1)
                    file.reader.set_batch_size(rows)
                if taken != total:
                    raise pa.ArrowInvalid(f"row group {index} has {taken:,} rows, not {total:,}")

    def spans(self, size: int) -> Iterator[Span]:
        rows, sizes = np.array(self._groups, np.int64).reshape(-1, 2).T
        stored = (sizes * self._stored_share).astype(np.int64)
        first_rows = offsets_of(rows).tolist()
        for start, stop in cuts(stored, len(rows), size):
            count, bounds = first_rows[stop] - first_rows[start], (start, stop, first_rows[start])
            yield Span(self, count, int(stored[start:stop].sum()), bounds)

    @contextmanager
    def _open(self, source: Source) -> Iterator[tuple[Any, pa.NativeFile]]:
        with source.open_seekable("Parquet file, which may be cut short or corrupt") as stream:
            options = {"buffer_size": 1 << 20, "pre_buffer": False, "metadata": self._footer}
            yield pq.ParquetFile(stream, page_checksum_verification=True, **options), stream


def _without_unused_values(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Each batch comes with its own copy of a whole dictionary. A large one is cut to its use."""
    for at, kind in enumerate(batch.schema.types):
        if not pa.types.is_dictionary(kind):
            continue
        array = batch.column(at)
        if array.dictionary.get_total_buffer_size() > _SMALL_DICTIONARY_BYTES:
            import pyarrow.compute as pc

            used = number_array(np.unique(values_of(array.indices.cast(pa.int64()))))
            indices = pc.index_in(array.indices, used).cast(kind.index_type)
            values = array.dictionary.take(used)
            array = pa.DictionaryArray.from_arrays(indices, values, ordered=kind.ordered)
            batch = batch.set_column(at, batch.schema.field(at), array)
    return batch
