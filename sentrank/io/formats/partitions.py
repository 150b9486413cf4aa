"""Columns that a partitioned data set keeps in its folder names, as in `language=de/`."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

import pyarrow as pa

from sentrank.io.reader import Chunk, Reader, Request, Rows, Span
from sentrank.io.validation.column_names import plain_name

_PAIR = re.compile(r"([^/=]+)=([^/]*)/")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")  # Not 007, which would lose its zeros.
_NULL = "__HIVE_DEFAULT_PARTITION__"


def partition_values(path: str) -> dict[str, str | None]:
    pairs = _PAIR.findall(path)
    return {unquote(key): None if value == _NULL else unquote(value) for key, value in pairs}


class PartitionReader(Reader):
    """A table with more columns, each of one value. The table's own columns come first."""

    def __init__(self, table: Reader, values: dict[str, str | None], request: Request) -> None:
        own = set(map(plain_name, table.names))
        added = {key: value for key, value in values.items() if plain_name(key) not in own}
        by_plain_name = {plain_name(key): value for key, value in added.items()}
        self._table, self.size, self.names = table, table.size, [*table.names, *added]
        self.is_indexed = table.is_indexed
        roles = {"id": plain_name(request.settings.id_column or "id"), "language": "language"}
        roles["query"] = "query"
        self._roles = {
            role: by_plain_name[name] for role, name in roles.items() if name in by_plain_name
        }
        self.id_type = pa.string() if "id" in self._roles else table.id_type
        keep = request.settings.keep or ()
        if request.keep_rest:
            keep = tuple(key for key in added if plain_name(key) not in roles.values())
        self._kept = {
            name: _typed(by_plain_name[plain_name(name)])
            for name in keep
            if plain_name(name) in by_plain_name
        }
        kinds = {str: pa.string(), int: pa.int64(), type(None): pa.null()}
        self.kept_types = table.kept_types | {
            name: kinds[type(value)] for name, value in self._kept.items()
        }

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        for chunk in self._table.chunks(bounds):
            yield chunk._replace(parse=partial(self._rows, chunk))

    def spans(self, size: int) -> Iterator[Span]:
        return (span._replace(reader=self) for span in self._table.spans(size))

    def _rows(self, chunk: Chunk) -> Rows:
        rows = chunk.parse()
        for columns, values in ((rows.columns, self._roles), (rows.kept, self._kept)):
            for name, value in values.items():
                columns.setdefault(name, pa.repeat(value, chunk.rows))
        return rows


def _typed(value: str | None) -> str | int | None:
    return int(value) if value and _INTEGER.fullmatch(value) else value
