"""Documents that are Python objects: strings, dicts, data frames and Arrow streams."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.errors import InputError, counted, excerpt
from sentrank.io.files.sources import blaming, one_line
from sentrank.io.reader import Chunk, Column, Reader, Request, Rows, cuts
from sentrank.io.tables.arrow import StreamReader, TableReader
from sentrank.io.validation import from_python
from sentrank.io.validation.column_names import ColumnNames, match_columns, plain_name
from sentrank.io.validation.kept_types import kept_type_of
from sentrank.io.validation.sparse_keys import Fill

_KINDS = "a string, a list of strings or dicts, a pathlib.Path or an Arrow table"


class ListReader(Reader):
    """A list of texts or of mappings."""

    def __init__(self, items: Sequence[Any], request: Request) -> None:
        self.request, self.kept_types = request, {}
        if all(type(item) is str for item in items):
            self.names, self._rows = ["text"], Rows({"text": list(items)}, {}, {}, _position)
            self.kept_types = dict.fromkeys([] if items else request.to_keep, pa.string())
        else:
            self.names = keys_of(items) or ["text"]
            chosen = match_columns(self.names, request, "")
            faults: dict[int, str] = {}
            self._rows = Rows(*columns_of(items, chosen, faults), faults, _position)
            self.id_type = from_python.id_type_of(self._rows.columns.get("id", ()))
            self.kept_types = {
                name: kept_type_of(column, name) for name, column in self._rows.kept.items()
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
    if isinstance(documents, str):
        return ListReader([documents], request)
    if isinstance(documents, Mapping):
        return _mapping_reader(documents, request)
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
            for key in item:
                if key not in spellings:
                    spellings[key] = (
                        by_plain_name.get(plain_name(key)) if isinstance(key, str) else None
                    )
            item = {spellings[key]: value for key, value in item.items()} | dict(item)
        rows.append(item)
    columns = {name: [row.get(name) for row in rows] for name in {*sources, text}}
    roles = {role: columns[name] for role, name in ({"text": text} | chosen.roles).items()}
    return roles, {name: columns[source] for name, source in chosen.kept.items()}


def _mapping_reader(mapping: Mapping[Any, Any], request: Request) -> Reader:
    """One document, or a table as a dict of columns, which has a list where a text would be."""
    names = keys_of([mapping]) or ["text"]
    chosen = match_columns(names, request, "")
    text, sentences = (
        _cells(mapping.get(chosen.roles[role])) if role in chosen.roles else None
        for role in ("text", "sentences")
    )
    first = text if text is not None else sentences
    if first is None or (text is None and not any(map(from_python.is_list, first))):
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
        used = set(match_columns(names, request, "").sources)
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
    chosen = match_columns(names, request, "")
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
    return sum(len(s) for s in value if isinstance(s, str)) if from_python.is_list(value) else 0


def _position(row: int) -> str:
    return f"item {row}"
