"""Columns that a partitioned data set keeps in its folder names, as in `language=de/`."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

import pyarrow as pa

from sentrank.io.files.sources import Source
from sentrank.io.reader import Chunk, Reader, Request, Rows, Span
from sentrank.io.validation.column_names import plain_name

_PAIR = re.compile(r"([^/=]+)=([^/]*)/")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")  # Not 007, which would lose its zeros.
_NULL = "__HIVE_DEFAULT_PARTITION__"


def partition_values(source: Source) -> dict[str, pa.Scalar]:
    """Those of the folders below the one that was named, and those in its table's log."""
    pairs = _PAIR.findall(source.within or "")
    return {unquote(key): _typed(value) for key, value in pairs} | dict(source.partition)


class PartitionReader(Reader):
    """A table with more columns, each of one value. The table's own columns come first."""

    def __init__(self, table: Reader, values: dict[str, pa.Scalar], request: Request) -> None:
        own = set(map(plain_name, table.names))
        added = {key: value for key, value in values.items() if plain_name(key) not in own}
        by_plain_name = {plain_name(key): value for key, value in added.items()}
        self._table, self.size, self.names = table, table.size, [*table.names, *added]
        self.is_indexed, self.may_grow, self.sources = (
            table.is_indexed,
            table.may_grow,
            table.sources,
        )
        settings = request.settings
        roles = {"id": plain_name(settings.id_column or "id"), "language": "language"}
        roles["query"] = "query"
        self._roles = {
            role: by_plain_name[name].cast(pa.string())
            for role, name in roles.items()
            if name in by_plain_name and role not in request.ignored
        }
        self.id_type = pa.string() if "id" in self._roles else table.id_type
        keep = request.to_keep
        if request.keep_rest or request.keeps_all:
            taken = {*roles.values(), *request.ignored} if request.keep_rest else {roles["id"]}
            keep |= {key: key for key in added if plain_name(key) not in taken}
        self._kept = {
            key: by_plain_name[plain_name(name)]
            for key, name in keep.items()
            if plain_name(name) in by_plain_name
        }
        self.kept_types = table.kept_types | {key: value.type for key, value in self._kept.items()}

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


def _typed(text: str) -> pa.Scalar:
    value = unquote(text)
    return pa.scalar(None if text == _NULL else int(value) if _INTEGER.fullmatch(value) else value)
