"""An evaluation's results as Arrow tables."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from sentrank.buffers import encode, number_array, offsets_of, repeated, string_array
from sentrank.evaluation.results import Results, Row
from sentrank.jit.compiler import Bools
from sentrank.kernels.arrays import Strings

_NAMES = [("method", pa.string()), ("measure", pa.string())]
_INTERVAL = [("low", pa.float64()), ("high", pa.float64()), ("documents", pa.int64())]
_VALUE = ("value", pa.float64())

MEANS = pa.schema([*_NAMES, ("mean", pa.float64()), *_INTERVAL])
VALUES = pa.schema([*_NAMES, _VALUE])  # Between the id and the kept columns.
STATISTICS = pa.schema(
    [
        ("statistic", pa.string()),
        *_NAMES,
        ("ratings", pa.string()),
        ("other", pa.string()),
        _VALUE,
        *_INTERVAL,
        ("df_between", pa.int64()),
        ("df_within", pa.int64()),
        ("p", pa.float64()),
        ("p_corrected", pa.float64()),
    ]
)

_ROWS_AT_ONCE = 1 << 16


def batch_of(rows: Sequence[Row], schema: pa.Schema) -> pa.RecordBatch:
    """Build a batch from rows without `from_pylist`, which would import pandas."""
    columns = []
    for field in schema:
        values = [row.get(field.name) for row in rows]
        if field.type == pa.string():
            array = string_array(encode(value or "" for value in values))
        else:
            dtype = np.int64 if field.type == pa.int64() else np.float64
            array = number_array(np.array([value or 0 for value in values], dtype))
        columns.append(_with_nulls(array, np.array([value is None for value in values], bool)))
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def value_batches(results: Results, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """A row for each document, method and measure. An undefined value is null."""
    if not (series := results.series()):
        return
    step = min(max(_ROWS_AT_ONCE // len(series), 1), results.documents)
    names = [_tiled([getattr(each, name) for each in series], step) for name, _ in _NAMES]
    for ids, kept, values, _ in results.batches:
        undefined = np.full(len(ids), np.nan)
        table = np.column_stack([values.get(each, undefined) for each in series])
        for first in range(0, len(ids), step):
            flat = table[first : first + step].ravel()
            rows = np.arange(first, min(first + step, len(ids))).repeat(len(series))
            columns = [
                repeated(ids, rows),
                *(column[: len(rows)] for column in names),
                _with_nulls(number_array(flat), np.isnan(flat)),
                *(repeated(column, rows) for column in kept),
            ]
            yield pa.RecordBatch.from_arrays(columns, schema=schema)


def _tiled(names: list[str], times: int) -> pa.Array:
    data, offsets = encode(names)
    return string_array(Strings(np.tile(data, times), offsets_of(np.tile(np.diff(offsets), times))))


def _with_nulls(array: pa.Array, nulls: Bools) -> pa.Array:
    validity = pa.py_buffer(np.packbits(~nulls, bitorder="little"))
    return pa.Array.from_buffers(array.type, len(array), [validity, *array.buffers()[1:]])
