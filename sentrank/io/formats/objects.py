"""Documents that are Python objects: strings, dicts, data frames and Arrow streams."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.errors import InputError
from sentrank.io.files.sources import blaming
from sentrank.io.formats.arrow import StreamReader, TableReader
from sentrank.io.reader import Chunk, Column, Reader, Request, Rows, cuts
from sentrank.io.validation import from_python
from sentrank.io.validation.column_names import ColumnNames, match_columns, plain_name

_KINDS = "a string, a list of strings or dicts, a pathlib.Path or an Arrow table"


class ListReader(Reader):
    """A list of texts or of mappings."""

    def __init__(self, items: Sequence[Any], request: Request) -> None:
        self.request, self.kept_types = request, {}
        if all(type(item) is str for item in items):
            self.names, self._rows = ["text"], Rows({"text": list(items)}, {}, {}, _position)
        else:
            self.names = keys_of(items) or ["text"]
            chosen = match_columns(self.names, request, "")
            faults: dict[int, str] = {}
            self._rows = Rows(*columns_of(items, chosen, faults), faults, _position)
            self.id_type = from_python.id_type_of(self._rows.columns.get("id", ()))
            self.kept_types = {
                name: from_python.kept_type_of(column) for name, column in self._rows.kept.items()
            }
        self._sizes = np.zeros(len(items), np.int64)
        for name in self._rows.columns.keys() & {"text", "sentences"}:
            self._sizes += np.fromiter(map(_size, self._rows.columns[name]), np.int64, len(items))
        self.size = int(self._sizes.sum())

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        for start, stop in cuts(self._sizes, self.request.max_rows):
            size = int(self._sizes[start:stop].sum())
            yield Chunk(stop - start, size, partial(self._rows.cut, start, stop))


def object_reader(documents: Any, request: Request) -> Reader:
    """The reader for anything that is not a path."""
    if isinstance(documents, str | Mapping):
        return ListReader([documents], request)
    if isinstance(documents, list | tuple):
        return ListReader(documents, request)
    if isinstance(documents, pa.Array | pa.ChunkedArray):
        if pa.types.is_struct(documents.type):
            return TableReader(pa.Table.from_struct_array(documents), request)
        return TableReader(pa.table({request.settings.text_column or "text": documents}), request)
    if isinstance(documents, pa.RecordBatch):
        documents = pa.Table.from_batches([documents])
    if isinstance(documents, pa.Table):
        return TableReader(documents, request)
    libraries = {kind.__module__.partition(".")[0] for kind in type(documents).__mro__}
    if "pandas" in libraries:
        return _pandas_reader(documents, request)
    if "polars" in libraries and hasattr(documents, "__arrow_c_stream__"):
        convert = pa.table if hasattr(documents, "columns") else pa.chunked_array
        return object_reader(convert(documents), request)
    if hasattr(documents, "__arrow_c_stream__"):
        with blaming("", "cannot read the Arrow stream"):
            return StreamReader(pa.RecordBatchReader.from_stream(documents), request)
    if isinstance(documents, bytes | bytearray) or not isinstance(documents, Iterable):
        raise InputError(f"documents must be {_KINDS}, not {type(documents).__name__}")
    return ListReader(list(documents), request)


def keys_of(items: Iterable[Any]) -> list[str]:
    """The column names of some rows, in order of appearance."""
    keys: dict[Any, Any] = {}
    for item in items:
        if isinstance(item, Mapping):
            keys.update(item)
    return [key for key in keys if isinstance(key, str)]


def columns_of(
    items: Sequence[Any], chosen: ColumnNames, faults: dict[int, str]
) -> tuple[dict[str, Column], dict[str, Column]]:
    """Turn rows into the columns and the kept columns that were chosen."""
    sources, text = chosen.sources, chosen.roles.get("text", "text")
    by_plain_name = {plain_name(name): name for name in sources}
    spellings: dict[Any, str | None] = {name: name for name in sources}
    rows = []
    for row, item in enumerate(items):
        if isinstance(item, str | bytes):
            item = {text: item}
        elif not isinstance(item, Mapping):
            if not from_python.is_missing(item):
                cause = (
                    f"a document must be a string or an object, not {from_python.describe(item)}"
                )
                faults.setdefault(row, cause)
            item = {}
        elif not all(name in item for name in sources):  # This row may spell them another way.
            for key in item.keys() - spellings.keys():
                spellings[key] = (
                    by_plain_name.get(plain_name(key)) if isinstance(key, str) else None
                )
            item = {spellings[key]: value for key, value in item.items()} | dict(item)
        rows.append(item)
    columns = {name: [row.get(name) for row in rows] for name in {*sources, text}}
    roles = {role: columns[name] for role, name in ({"text": text} | chosen.roles).items()}
    return roles, {name: columns[source] for name, source in chosen.kept.items()}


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
    sources = match_columns([name for name, _ in series], request, "").sources
    used = {name: column for name, column in series if name in sources}
    try:
        arrays = {name: pa.array(column, from_pandas=True) for name, column in used.items()}
    except (pa.ArrowException, ValueError, TypeError, OverflowError):
        rows = zip(*used.values(), strict=True)
        return ListReader([dict(zip(used, row, strict=True)) for row in rows], request)
    reader = TableReader(pa.table(arrays), request)
    reader.names = [name for name, _ in series]
    return reader


def _size(value: Any) -> int:
    if isinstance(value, str | bytes):
        return len(value)
    return sum(len(s) for s in value if isinstance(s, str)) if from_python.is_list(value) else 0


def _position(row: int) -> str:
    return f"item {row}"
