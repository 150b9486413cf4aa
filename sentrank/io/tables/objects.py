"""Documents that are Python objects: strings, dicts, data frames and Arrow streams."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.errors import InputError, counted, excerpt
from sentrank.io.files.sources import blaming, one_line
from sentrank.io.reader import CHUNK_BYTES, Chunk, Reader, Request, Rows, cuts
from sentrank.io.tables.arrow import StreamReader, TableReader
from sentrank.io.tables.mappings import columns_of, keys_beside_text, keys_of, match_keys
from sentrank.io.tables.partitions import PartitionReader
from sentrank.io.validation import from_python
from sentrank.io.validation.column_names import TEXT_ROLES, ColumnNames, match_columns
from sentrank.io.validation.dotted import column_of
from sentrank.io.validation.kept_types import kept_type_of
from sentrank.io.validation.sparse_keys import Fill

_KINDS = "a string, a list of strings or dicts, a pathlib.Path or an Arrow table"


class ListReader(Reader):
    """A list of texts or of mappings."""

    def __init__(self, items: Sequence[Any], request: Request) -> None:
        self.request, self.kept_types = request, {}
        if not request.keep_input and {*map(type, items)} <= {str}:
            self.names, self._rows = ["text"], Rows({"text": list(items)}, {}, {}, _position)
            self.kept_types = dict.fromkeys([] if items else request.to_keep, pa.string())
            self._sizes = [*map(len, items)]
        else:
            self.names = keys_of(items) or ["text"]
            chosen, faults = match_keys(self.names, items, request, ""), dict[int, str]()
            verbatim = set(filter(request.is_verbatim, chosen.kept))
            roles, kept = columns_of(
                items, chosen, faults, keys_beside_text(items, chosen), verbatim
            )
            self._rows = Rows(roles, kept, faults, _position)
            self.id_type = from_python.id_type_of(roles.get("id", ()))
            self.kept_types = {
                key: kept_type_of(kept[key], key, name, request)
                for key, name in chosen.kept.items()
            }
            texts = (roles[name] for name in TEXT_ROLES if name in roles)
            self._sizes = [*map(sum, zip(*(map(_size, each) for each in texts), strict=True))]
        self.size: int = sum(self._sizes)

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        count, most = len(self._sizes), self.request.max_rows
        is_one = 0 < count <= most and self.size <= CHUNK_BYTES
        for start, stop in [(0, count)] if is_one else cuts(np.array(self._sizes, np.int64), most):
            size = sum(self._sizes[start:stop])
            yield Chunk(stop - start, size, partial(self._rows.cut, start, stop))


def object_readers(documents: Any, request: Request) -> list[Reader]:
    """The readers of anything that is not a path. Hugging Face's splits each have one."""
    if not has_splits(documents):
        return [object_reader(documents, request)]
    return [
        PartitionReader(object_reader(rows, request), {"split": pa.scalar(str(name))}, request)
        for name, rows in documents.items()
    ]


def has_splits(documents: Any) -> bool:
    if type(documents) in (str, list):  # A `Mapping` is slow to tell.
        return False
    parts = documents.values() if isinstance(documents, Mapping) else ()
    return bool(parts) and all("datasets" in _libraries(each) for each in parts)


def _libraries(documents: Any) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(documents).__mro__}


def object_reader(documents: Any, request: Request) -> Reader:
    """The reader for anything that is not a path."""
    if isinstance(documents, str):
        return ListReader([documents], request)
    if isinstance(documents, list | tuple):
        return ListReader(documents, request)
    if isinstance(documents, Mapping):
        return _mapping_reader(documents, request)
    if isinstance(documents, pa.Array | pa.ChunkedArray):
        if pa.types.is_struct(documents.type):
            return TableReader(pa.Table.from_struct_array(documents), request)
        return TableReader(pa.table({request.settings.text_column or "text": documents}), request)
    if isinstance(documents, pa.RecordBatch):
        documents = pa.Table.from_batches([documents])
    if isinstance(documents, pa.Table):
        return TableReader(documents, request)
    libraries = _libraries(documents)
    if "datasets" in libraries and hasattr(documents, "num_rows"):  # Its rows are Arrow's already.
        return TableReader(documents.with_format("arrow")[:], request)
    if "pandas" in libraries:
        return _pandas_reader(documents, request)
    if "polars" in libraries and hasattr(documents, "collect_schema"):
        return _polars_reader(documents, request)
    if "pyarrow" in libraries and hasattr(documents, "scanner"):  # A data set.
        with blaming("", "cannot read the Arrow data set"):
            return StreamReader(documents.scanner().to_reader(), request)
    if "polars" in libraries and hasattr(documents, "__arrow_c_stream__"):
        return object_reader(pa.chunked_array(documents), request)
    if hasattr(documents, "__arrow_c_stream__"):
        with blaming("", "cannot read the Arrow stream"):
            return StreamReader(pa.RecordBatchReader.from_stream(documents), request)
    if isinstance(documents, bytes | bytearray) or not isinstance(documents, Iterable):
        raise InputError(f"documents must be {_KINDS}, not {type(documents).__name__}")
    items, columns = list(documents), getattr(documents, "columns", None)
    if isinstance(columns, Iterable) and items and items == list(columns):  # Dask's frames do so.
        raise InputError(
            f"this {type(documents).__name__} gives the names of its columns, not its rows; "
            "pass it as a pandas or Arrow table, or as the path of its files"
        )
    return ListReader(items, request)


def _mapping_reader(mapping: Mapping[Any, Any], request: Request) -> Reader:
    """One document, or a table as a dict of columns, which has a list where a text would be."""
    names = keys_of([mapping]) or ["text"]
    chosen = _possible_columns(names, request)
    role = next(role for role in TEXT_ROLES if role in chosen.roles)
    first = _cells(mapping.get(column_of(chosen.text_name)))
    if first is None or (role != "text" and not any(map(from_python.is_list, first))):
        return ListReader([mapping], request)
    columns = {}
    for name in chosen.sources:
        cells = columns[name] = _cells(mapping[name])
        if cells is None or len(cells) != len(first):
            found = from_python.describe(mapping[name]) if cells is None else f"{len(cells):,}"
            raise InputError(
                f"in a dict of columns, {excerpt(name)} must be a list of "
                f"{counted(len(first), 'value')}, one for each document, not {found}; "
                "the parts of a single document go in 'sentences'"
            )
    if not first:
        return TableReader(pa.table(dict.fromkeys(names, pa.nulls(0))), request)
    return _columns_reader(columns, names, request)


def _possible_columns(names: list[str], request: Request) -> ColumnNames:
    """Those to convert. Their reader will tell whether a dotted name reaches anything."""
    return match_columns(names, request, "", lambda name: True)


def _cells(column: Any) -> list[Any] | None:
    """The values of a list or of any library's column; None for anything else."""
    for method in ("to_pylist", "to_list"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column) if from_python.is_list(column) or isinstance(column, range) else None


def _columns_reader(columns: dict[str, Any], names: list[str], request: Request) -> Reader:
    rows = zip(*columns.values(), strict=True)
    reader = ListReader([dict(zip(columns, row, strict=True)) for row in rows], request)
    reader.names = names
    return reader


def _polars_reader(frame: Any, request: Request) -> Reader:
    """Of a LazyFrame, only the columns in use are computed."""
    if not hasattr(frame, "collect"):
        return TableReader(pa.table(frame), request)
    import polars

    try:
        names = frame.collect_schema().names()
        used = set(_possible_columns(names, request).sources)
        # By position, as polars takes some names for patterns.
        frame = frame.select(polars.nth([at for at, name in enumerate(names) if name in used]))
        table = pa.table(frame.collect())
    except (polars.exceptions.PolarsError, OSError) as error:
        raise InputError(f"cannot collect the LazyFrame: {one_line(error)}") from None
    reader = TableReader(table, request)
    reader.names = names
    return reader


def _pandas_reader(frame: Any, request: Request) -> Reader:
    """Convert only the columns in use, as one of mixed objects has no Arrow type."""
    if not hasattr(frame, "columns"):
        if not hasattr(frame, "to_frame"):
            return ListReader(list(frame), request)
        frame = frame.to_frame(request.settings.text_column or "text")
    series = [(str(name), column) for name, column in frame.items()]
    for name in frame.index.names:
        if isinstance(name, str) and name not in frame.columns:
            series.append((name, frame.index.get_level_values(name)))
    names = [name for name, _ in series]
    chosen = _possible_columns(names, request)
    sources, prose = set(chosen.sources), {chosen.roles.get("text"), chosen.roles.get("sentences")}
    used = {name: column for name, column in series if name in sources}
    objects = (each for name, each in used.items() if each.dtype == object and name not in prose)
    fills = (Fill(column.tolist()) for column in objects)
    if any(fill.is_sparse or fill.is_too_deep for fill in fills):
        return _columns_reader(used, names, request)
    try:
        arrays = {name: pa.array(column, from_pandas=True) for name, column in used.items()}
    except from_python.CONVERSION_ERRORS:
        return _columns_reader(used, names, request)
    reader = TableReader(pa.table(arrays), request)
    reader.names = names
    return reader


def _size(value: Any) -> int:
    if isinstance(value, str | bytes):
        return len(value)
    if not from_python.is_list(value):
        return 0
    parts = (each.get("content") if isinstance(each, dict) else each for each in value)
    return sum(len(part) for part in parts if isinstance(part, str))


def _position(row: int) -> str:
    return f"item {row}"
