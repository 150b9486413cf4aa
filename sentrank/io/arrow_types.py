"""Arrow's many layouts of strings and lists: telling them apart, measuring and checking them.

All work here is in proportion to the slice that is passed, not to the array that it is cut from.
"""

import numpy as np
import pyarrow as pa
from pyarrow import types

from sentrank.buffers import lengths_of, lists_of, offsets_of, present, strings_of, values_of
from sentrank.jit.compiler import Ints
from sentrank.kernels.formats.utf8 import are_utf8

# The JSON text of a kept value on its way to JSON output. A null is a key that the row lacks.
VERBATIM = pa.opaque(pa.string(), "json", "sentrank")

_BINARY_TWINS = {
    pa.string().id: pa.binary(),
    pa.large_string().id: pa.large_binary(),
    pa.string_view().id: pa.binary_view(),
}
_BYTES_IDS = frozenset([*_BINARY_TWINS, *(kind.id for kind in _BINARY_TWINS.values())])
_LARGE_TWINS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
_OFFSET_WIDTHS = {
    **{kind.id: 4 for kind in (pa.string(), pa.binary(), pa.list_(pa.null()))},
    **{kind.id: 8 for kind in (pa.large_string(), pa.large_binary(), pa.large_list(pa.null()))},
    pa.map_(pa.string(), pa.null()).id: 4,
}
_LIST_KINDS = (
    pa.ListType | pa.LargeListType | pa.FixedSizeListType | pa.ListViewType | pa.LargeListViewType
)


def holds_bytes(kind: pa.DataType) -> bool:
    """Whether this is a string or binary type, in any layout."""
    return kind.id in _BYTES_IDS


def holds_lists(kind: pa.DataType) -> bool:
    return isinstance(kind, _LIST_KINDS) and not types.is_map(kind)


def value_type(kind: pa.DataType) -> pa.DataType:
    """The type behind a dictionary or run-end encoding."""
    return kind.value_type if types.is_dictionary(kind) or types.is_run_end_encoded(kind) else kind


def bounds_of(array: pa.Array) -> Ints:
    """The offsets of a string, binary or list array that has them."""
    return _offsets(array).astype(np.int64) if len(array) else np.zeros(1, np.int64)


def _offsets(array: pa.Array) -> np.ndarray:
    width = _OFFSET_WIDTHS[array.type.id]
    dtype = np.int32 if width == 4 else np.int64
    return np.frombuffer(array.buffers()[1], dtype, len(array) + 1, width * array.offset)


def items_of(array: pa.Array) -> tuple[Ints, pa.Array]:
    """What `lists_of` gives, for any layout of lists."""
    if types.is_list(array.type):
        return lists_of(array)
    return offsets_of(values_of(array.value_lengths().cast(pa.int64()))), array.flatten()


def row_sizes(array: pa.Array) -> Ints:
    """About how many bytes each row takes once decoded. Corrupt offsets only make it wrong."""
    sizes = lengths_of(_bytes_before(array, np.arange(len(array) + 1)))
    return np.minimum(np.maximum(sizes, 0), 1 << 40)


def batch_bytes(batch: pa.RecordBatch) -> int:
    """About how many bytes its columns take once decoded, which `nbytes` does not tell."""
    return sum(map(array_bytes, batch.columns)) + 8 * len(batch) * batch.num_columns


def array_bytes(array: pa.Array) -> int:
    """The sum of its `row_sizes`."""
    if isinstance(array, pa.NumericArray) or not len(array):
        return 0
    if type(array) is pa.StringArray:
        offsets = _offsets(array)
        first, last = offsets.item(0), offsets.item(-1)
    else:
        first, last = _bytes_before(array, np.array([0, len(array)])).tolist()
    return int(max(last - first, 0))


def _bytes_before(array: pa.Array, rows: Ints) -> Ints:
    """A running size at some rows. Where offsets give it, the items between are not visited."""
    array = array.storage if isinstance(array, pa.ExtensionArray) else array
    kind = array.type
    if not len(array) or not (holds_bytes(kind) or kind.num_fields or types.is_dictionary(kind)):
        return np.zeros(len(rows), np.int64)
    if types.is_struct(kind):
        return np.sum([_bytes_before(array.field(i), rows) for i in range(kind.num_fields)], axis=0)
    if kind.id in _OFFSET_WIDTHS:
        bounds = _offsets(array)[rows].astype(np.int64)
        if holds_bytes(kind):
            return bounds
        bounds = bounds.clip(0, len(array.values))
        return _bytes_before(array.values, bounds) + 4 * bounds
    if types.is_fixed_size_list(kind):
        bounds = ((rows + array.offset) * kind.list_size).clip(0, len(array.values))
        return _bytes_before(array.values, bounds) + 4 * bounds
    first = rows.min()
    return offsets_of(_scattered_sizes(array[first : rows.max()]))[rows - first]


def _scattered_sizes(array: pa.Array) -> Ints:
    """The size of each row, in the layouts that have no running offsets."""
    kind = array.type
    if len(array) and kind in _LARGE_TWINS:
        views = np.frombuffer(array.buffers()[1], np.uint32, 4 * len(array), 16 * array.offset)
        return views[::4].astype(np.int64) * present(array)
    if len(array) and types.is_dictionary(kind) and len(array.dictionary):
        indices, dtype = array.indices, np.dtype(str(kind.index_type))
        codes = np.frombuffer(
            indices.buffers()[1], dtype, len(array), dtype.itemsize * indices.offset
        )
        return row_sizes(array.dictionary).take(codes.astype(np.int64), mode="clip")
    return np.full(len(array), array.nbytes // max(len(array), 1))


def check_structure(array: pa.Array) -> None:
    """Raise ArrowInvalid unless all offsets and indexes are sound. UTF-8 is not looked at."""
    kind = array.type
    array.validate()
    if kind.id in _BINARY_TWINS:
        array.view(_BINARY_TWINS[kind.id]).validate(full=True)
    elif types.is_struct(kind):
        for index, _ in enumerate(kind.names):  # Reading the names checks that they are UTF-8.
            check_structure(array.field(index))
    elif types.is_dictionary(kind):
        check_structure(array.dictionary)
        pa.DictionaryArray.from_arrays(array.indices, array.dictionary, safe=True)
    elif kind.num_fields and kind.id in _OFFSET_WIDTHS:
        bounds = bounds_of(array)
        if bounds[0] < 0 or bounds[-1] > len(array.values) or (bounds[1:] < bounds[:-1]).any():
            raise pa.ArrowInvalid("the offsets of a list are out of order")
        check_structure(array.values[bounds[0] : bounds[-1]])
    else:
        array.validate(full=True)


def check_utf8(array: pa.Array) -> None:
    """Raise ArrowInvalid unless a sound `string` array is UTF-8."""
    if not are_utf8(strings_of(array)):
        raise pa.ArrowInvalid("a string is not UTF-8")


def as_string(array: pa.Array) -> pa.Array:
    """View any layout of strings or bytes as `string`, copying no text unless it is scattered."""
    if types.is_string(array.type):
        return array
    if array.type in _LARGE_TWINS:
        array = array.view(pa.binary_view()).cast(pa.large_binary())
    if _OFFSET_WIDTHS[array.type.id] == 4:
        return array.view(pa.string())
    # A cast would keep the slice's offsets, which can be past what 32 bits hold.
    bounds = bounds_of(array)
    data = (array.buffers()[2] or pa.py_buffer(b"")).slice(bounds[0], bounds[-1] - bounds[0])
    buffers = [validity(array), pa.py_buffer((bounds - bounds[0]).astype(np.int32)), data]
    return pa.Array.from_buffers(pa.string(), len(array), buffers)


def expanded(array: pa.Array) -> pa.Array:
    """Undo a dictionary or run-end encoding."""
    if types.is_run_end_encoded(array.type):
        import pyarrow.compute as pc

        return pc.run_end_decode(array)
    if not types.is_dictionary(array.type):
        return array
    values = array.dictionary
    if values.type in _LARGE_TWINS:  # Views have no `take`.
        values = values.cast(_LARGE_TWINS[values.type])
    return values.take(array.indices)


def validity(array: pa.Array) -> pa.Buffer | None:
    """The null bitmap of a slice, starting at its first row."""
    if not array.null_count:
        return None
    return pa.py_buffer(np.packbits(present(array), bitorder="little"))
