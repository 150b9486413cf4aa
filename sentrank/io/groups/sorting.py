"""Putting rows in the order of their groups' numbers. Those of one group keep their order."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from sentrank.buffers import number_array, offsets_of, repeated, values_of
from sentrank.errors import import_extra
from sentrank.io import arrow_types
from sentrank.io.files.sources import one_line
from sentrank.io.reader import CHUNK_BYTES, cuts
from sentrank.kernels.compiler import Ints
from sentrank.schema import COLUMN_TYPES

NUMBER = "number"

_WINDOWS, _LARGEST_WINDOW = 16, 256 << 20  # Each window takes its rows from every batch.
_SORT_BYTES, _SORT_THREADS = 256 << 20, 2
_ROWS_IN_MEMORY = 12  # How many of the largest row DuckDB must have room for.
_NATIVE = {pa.bool_(), pa.int64(), pa.float64(), *COLUMN_TYPES.values()}


def sorted_in_memory(batches: Sequence[pa.RecordBatch], size: int) -> Iterator[pa.RecordBatch]:
    order = np.argsort(np.concatenate([values_of(each[NUMBER]) for each in batches]), kind="stable")
    firsts = offsets_of(np.array([len(batch) for batch in batches]))
    columns = zip(*(batch.columns for batch in batches), strict=True)
    sizes = sum(np.concatenate([*map(arrow_types.row_sizes, parts)]) for parts in columns)
    window = min(max(size // _WINDOWS, CHUNK_BYTES), _LARGEST_WINDOW)
    for start, stop in cuts(np.asarray(sizes)[order], len(order), window):
        rows = np.sort(order[start:stop])
        bounds = rows.searchsorted(firsts)
        parts = [
            _taken(batch, rows[low:high] - first)
            for batch, first, low, high in zip(batches, firsts, bounds, bounds[1:], strict=False)
            if low < high
        ]
        yield _taken(pa.concat_batches(parts), rows.searchsorted(order[start:stop]))


def _taken(batch: pa.RecordBatch, rows: Ints) -> pa.RecordBatch:
    columns = [repeated(column, rows) for column in batch.columns]
    return pa.RecordBatch.from_arrays(columns, schema=batch.schema)


def sorted_on_disk(
    stream: pa.RecordBatchReader, folder: str, largest_row: int
) -> Iterator[pa.RecordBatch]:
    """DuckDB sorts in bounded memory, and keeps the rest in `folder`."""
    duckdb = import_extra("duckdb", "groups", "a large input whose groups are scattered")
    schema, row_type = stream.schema, pa.field("row", pa.int64())
    packed = pa.schema([*(field.with_type(_packed_type(field.type)) for field in schema), row_type])

    def numbered() -> Iterator[pa.RecordBatch]:
        first = 0
        for batch in stream:
            rows = number_array(np.arange(first, first := first + len(batch)))
            yield pa.RecordBatch.from_arrays([*map(_packed, batch.columns), rows], schema=packed)

    memory = _SORT_BYTES + _ROWS_IN_MEMORY * largest_row
    config = {
        "memory_limit": f"{memory}B",
        "threads": _SORT_THREADS,
        "temp_directory": str(Path(folder, "sorting")),
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            source = pa.RecordBatchReader.from_batches(packed, numbered())
            relation = connection.from_arrow(source.__arrow_c_stream__()).order(f'{NUMBER}, "row"')
            count = max(min(4 * CHUNK_BYTES // largest_row, 1 << 14), 1)
            for batch in relation.to_arrow_reader(count):
                columns = [_unpacked(batch[field.name], field.type) for field in schema]
                yield pa.RecordBatch.from_arrays(columns, schema=schema)
    except duckdb.Error as error:
        raise OSError(f"cannot sort the groups in {folder}: {one_line(error)}") from None


def _packed_type(kind: pa.DataType) -> pa.DataType:
    """DuckDB would change some values, such as nanoseconds in a time zone, so it gets bytes."""
    return kind if kind in _NATIVE else pa.large_binary()


def _packed(array: pa.Array) -> pa.Array:
    kind = array.type
    if kind in _NATIVE:
        return array
    if arrow_types.holds_bytes(kind):
        return array.cast(pa.large_binary())
    if _is_fixed(kind):
        return array.view(pa.binary(kind.byte_width)).cast(pa.large_binary())
    rows = (array[row : row + 1] for row in range(len(array)))
    return pa.array(map(_serialised, rows), pa.large_binary())


def _unpacked(array: pa.Array, kind: pa.DataType) -> pa.Array:
    if kind in _NATIVE or arrow_types.holds_bytes(kind):
        return array.cast(kind)
    if _is_fixed(kind):
        return array.cast(pa.binary(kind.byte_width)).view(kind)
    rows = (pa.ipc.open_stream(row.as_buffer()).read_next_batch().column(0) for row in array)
    return pa.concat_arrays(list(rows))


def _is_fixed(kind: pa.DataType) -> bool:
    is_number = pa.types.is_primitive(kind) and kind != pa.null()
    return is_number or pa.types.is_decimal(kind) or pa.types.is_fixed_size_binary(kind)


def _serialised(row: pa.Array) -> bytes:
    """One value of any type. A slice or a dictionary would take the other rows' data along."""
    if pa.types.is_dictionary(row.type):
        row = arrow_types.expanded(row).dictionary_encode().cast(row.type)
    batch, sink = (
        pa.record_batch([repeated(row, np.zeros(1, np.int64))], [""]),
        pa.BufferOutputStream(),
    )
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue().to_pybytes()
