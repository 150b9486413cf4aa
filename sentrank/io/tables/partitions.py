"""Columns that a partitioned data set keeps in its folder names, as in `language=de/`."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

import pyarrow as pa

from sentrank.io.files.sources import Source
from sentrank.io.reader import Chunk, Reader, Request, Rows, Span
from sentrank.io.validation.column_names import plain_name
from sentrank.threads import lazy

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
        self.added = list(added)
        self.is_indexed, self.has_lines = table.is_indexed, table.has_lines
        self.opening, self.sources = table.opening, table.sources
        roles = {
            role: plain_name(request.named_roles.get(role, role))
            for role in ("id", "language", "query")
        }
        self._roles = {
            role: by_plain_name[name].cast(pa.string())
            for role, name in roles.items()
            if name in by_plain_name and role not in request.ignored
        }
        keep = request.to_keep
        if request.keeps_unnamed:
            taken = {*roles.values(), *request.ignored} if request.keep_rest else {roles["id"]}
            keep |= {k: k for k in added if request.keep_input or plain_name(k) not in taken}
        self._kept = {
            key: by_plain_name[plain_name(name)]
            for key, name in keep.items()
            if plain_name(name) in by_plain_name
        }

    @lazy
    def id_type(self) -> pa.DataType | None:
        return pa.string() if "id" in self._roles else self._table.id_type

    @lazy
    def kept_types(self) -> dict[str, pa.DataType]:
        own = self._table.kept_types
        return own | {key: value.type for key, value in self._kept.items() if key not in own}

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        return map(self._widened, self._table.chunks(bounds))

    def chunks_between(self, start: int, stop: int) -> Iterator[Chunk]:
        return map(self._widened, self._table.chunks_between(start, stop))

    def spans(self, size: int) -> Iterator[Span]:
        return (span._replace(reader=self) for span in self._table.spans(size))

    def _widened(self, chunk: Chunk) -> Chunk:
        return chunk._replace(parse=partial(self._rows, chunk))

    def _rows(self, chunk: Chunk) -> Rows:
        rows = chunk.parse()
        for columns, values in ((rows.columns, self._roles), (rows.kept, self._kept)):
            for name, value in values.items():
                columns.setdefault(name, pa.repeat(value, chunk.rows))
        return rows


def _typed(text: str) -> pa.Scalar:
    value = unquote(text)
    return pa.scalar(None if text == _NULL else int(value) if _INTEGER.fullmatch(value) else value)
