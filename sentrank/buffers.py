"""Views between Arrow arrays and the numpy arrays that kernels take.

They go through raw buffers: `pyarrow.array` and `to_numpy` import pandas where it is installed,
which costs more than a short run does.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sentrank.jit.compiler import Bools, Bytes, Ints
from sentrank.kernels.arrays import Strings
from sentrank.kernels.offsets import copy_spans

_POOLED_ITEMS = 1 << 14
_DTYPES = {pa.int64().id: np.int64, pa.float64().id: np.float64, pa.bool_().id: np.bool_}
_arrow_type, _list_type = cache(pa.from_numpy_dtype), lru_cache(32)(pa.list_)


def scratch(length: int, dtype: type[np.generic]) -> NDArray[Any]:
    """An empty array from Arrow's pool, which reuses large blocks without page faults."""
    if length < _POOLED_ITEMS:
        return np.empty(length, dtype)
    return np.frombuffer(pa.allocate_buffer(int(length) * np.dtype(dtype).itemsize), dtype)


def enlarged(array: np.ndarray, length: int) -> np.ndarray:
    """A longer copy, filled up with zeros."""
    longer = np.zeros(length, array.dtype)
    longer[: len(array)] = array
    return longer


def present(array: pa.Array) -> Bools:
    """Which slots are not null."""
    if array.null_count in (0, len(array)):
        return np.full(len(array), array.null_count == 0)
    return _bits(array.buffers()[0], array)


def values_of(array: pa.Array, null: Any = 0) -> NDArray[Any]:
    """An array of int64, float64 or bool, with `null` in its null slots."""
    dtype = _DTYPES[array.type.id]
    if array.null_count == len(array):
        return np.full(len(array), null, dtype)
    if dtype is np.bool_:
        values: NDArray[Any] = _bits(array.buffers()[1], array)
    else:
        values = np.frombuffer(array.buffers()[1], dtype, len(array), 8 * array.offset)
    return np.where(present(array), values, dtype(null)) if array.null_count else values


def strings_of(array: pa.Array) -> Strings:
    """The bytes of a validated `string` array, where a null is empty."""
    buffers = array.buffers()
    bounds = _bounds(array, buffers[1])
    start = bounds.item(0)
    data = np.frombuffer(buffers[2] or b"", np.uint8, bounds.item(-1) - start, start)
    if array.null_count:
        lengths, kept = lengths_of(bounds), present(array)
        if lengths[~kept].any():  # Nulls can hold bytes.
            return Strings(data[np.repeat(kept, lengths)], offsets_of(lengths * kept))
    return Strings(data, bounds - start if start else bounds)


def lists_of(array: pa.Array) -> tuple[Ints, pa.Array]:
    """The offsets and the items of a validated `list` array, where a null is empty."""
    bounds = _bounds(array, array.buffers()[1])
    if array.null_count:
        return offsets_of(lengths_of(bounds) * present(array)), array.flatten()
    return bounds - bounds[0], array.values.slice(bounds[0], bounds[-1] - bounds[0])


def listed_texts(array: pa.Array) -> tuple[Strings, Ints]:
    """The strings of a validated array of lists, without the nulls, and the row of each."""
    offsets, items = lists_of(array)
    (data, bounds), given = strings_of(items), present(items)
    return Strings(data, offsets_of(lengths_of(bounds)[given])), owners(offsets)[given]


def fields_of(array: pa.Array) -> tuple[Ints, dict[str, pa.Array]]:
    """The offsets of a validated array of lists of structs, and the items' fields by name."""
    offsets, items = lists_of(array)
    return offsets, dict(zip(items.type.names, items.flatten(), strict=True))


def offsets_of(lengths: NDArray[Any]) -> Ints:
    """The offsets of groups of these lengths."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def lengths_of(offsets: Ints) -> Ints:
    """The reverse of `offsets_of`, in a fifth of `np.diff`'s time for a short array."""
    return offsets[1:] - offsets[:-1]


def changes(values: NDArray[Any]) -> Bools:
    """Which values differ from the one before. The first does."""
    found = np.empty(len(values), np.bool_)
    found[:1], found[1:] = True, values[1:] != values[:-1]
    return found


def owners(offsets: Ints) -> Ints:
    """The group of each item."""
    return np.arange(len(offsets) - 1).repeat(lengths_of(offsets))


def places(offsets: Ints) -> Ints:
    """The index of each item within its group."""
    return np.arange(offsets[-1]) - offsets[:-1].repeat(lengths_of(offsets))


def ranges(starts: Ints, offsets: Ints) -> Ints:
    """For each group, as many numbers as it has items, counting on from its start."""
    return starts.repeat(lengths_of(offsets)) + places(offsets)


def encode(texts: Iterable[str]) -> Strings:
    """Lay Python strings out for a kernel."""
    encoded = [*map(str.encode, texts)]
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64, len(encoded) + 1)
    return Strings(np.frombuffer(b"".join(encoded), np.uint8), offsets)


def joined(first: Strings, second: Strings) -> Strings:
    offsets = np.concatenate([first.offsets, second.offsets[1:] + len(first.data)])
    return Strings(np.concatenate([first.data, second.data]), offsets)


def decoded(strings: Strings) -> list[str]:
    """The Python strings that a kernel's strings hold."""
    data, bounds = strings.data.tobytes(), strings.offsets.tolist()
    return [data[start:end].decode() for start, end in pairwise(bounds)]


def gather(data: Bytes, starts: Ints, ends: Ints, separator: bytes = b"") -> Strings:
    """Copy spans of bytes into strings, each followed by a `separator` of at most one byte."""
    offsets = offsets_of(ends - starts + 1 if separator else ends - starts)
    target = scratch(offsets[-1], np.uint8)
    copy_spans(data, starts, ends, target, offsets)
    if separator:
        target[offsets[1:] - 1] = ord(separator)
    return Strings(target, offsets)


def taken(strings: Strings, numbers: NDArray[Any]) -> Strings:
    """A copy of the strings with these numbers."""
    return gather(strings.data, strings.offsets[numbers], strings.offsets[1:][numbers])


def replaced(strings: Strings, numbers: Ints, others: Strings) -> Strings:
    """A copy in which the strings with these rising numbers are the `others`."""
    (data, offsets), lengths = strings, lengths_of(strings.offsets)
    starts, ends = [0, *offsets[numbers + 1].tolist()], [*offsets[numbers].tolist(), offsets[-1]]
    pieces = [data[start:end] for start, end in zip(starts, ends, strict=True) for _ in range(2)]
    pieces[1:-1:2] = (others.data[start:end] for start, end in pairwise(others.offsets.tolist()))
    lengths[numbers] = lengths_of(others.offsets)
    offsets = offsets_of(lengths)
    return Strings(np.concatenate(pieces[:-1], out=scratch(offsets[-1], np.uint8)), offsets)


def repeated(array: pa.Array, rows: Ints) -> pa.Array:
    """`array.take(rows)`. The usual types of id do without pyarrow.compute, a slow import."""
    if array.null_count == 0 and array.type == pa.int64():
        return number_array(values_of(array)[rows])
    if array.null_count == 0 and array.type == pa.string():
        return string_array(taken(strings_of(array), rows))
    try:
        return array.cast(_without_views(array.type)).take(number_array(rows)).cast(array.type)
    except pa.ArrowNotImplementedError:  # Such as run-end encoding.
        return pa.concat_arrays([array[:0], *(array[row : row + 1] for row in rows.tolist())])


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Replace the view types of polars, which have no `take`, with plain ones."""
    if pa.types.is_large_list(kind):
        return pa.large_list(kind.value_field.with_type(_without_views(kind.value_type)))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def number_array(values: NDArray[Any]) -> pa.Array:
    """Wrap numbers as an Arrow array."""
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(_arrow_type(values.dtype), len(values), [None, buffer])


def string_array(strings: Strings) -> pa.Array:
    """Wrap less than 2 GiB of strings as an Arrow array."""
    buffers = [None, _narrow(strings.offsets), pa.py_buffer(strings.data)]
    return pa.Array.from_buffers(pa.string(), len(strings.offsets) - 1, buffers)


def list_array(offsets: Ints, items: pa.Array) -> pa.Array:
    """Group items into an Arrow list array."""
    return pa.Array.from_buffers(
        _list_type(items.type), len(offsets) - 1, [None, _narrow(offsets)], children=[items]
    )


def _narrow(offsets: Ints) -> pa.Buffer:
    if offsets.item(-1) >= 2**31:
        raise OverflowError("a batch is too large for Arrow's 32-bit offsets")
    return pa.py_buffer(offsets.astype(np.int32))


def _bounds(array: pa.Array, offsets: pa.Buffer) -> Ints:
    if not len(array):
        return np.zeros(1, np.int64)
    return np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset).astype(np.int64)


def _bits(buffer: pa.Buffer, array: pa.Array) -> Bools:
    first, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(buffer, np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(bool)
