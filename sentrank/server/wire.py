"""The bodies of requests and answers, as JSON or as Arrow IPC streams."""

import json
import struct
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
from pyarrow import types

from sentrank.errors import InputError, excerpt
from sentrank.io.arrow_types import row_sizes
from sentrank.io.files.sources import one_line
from sentrank.io.tables.arrow_ipc import (
    flatbuffer_field,
    flatbuffer_items,
    flatbuffer_root,
    streams_in,
)
from sentrank.io.writers.json_text import json_lines
from sentrank.server.limits import MOST_DOCUMENTS, at_most

JSON = "application/json"
ARROW = "application/vnd.apache.arrow.stream"

_ROWS_AT_ONCE = 1 << 14
# Positions of fields in Arrow's Message.fbs.
_HEADER, _DICTIONARY_DATA, _NODES, _BUFFERS, _COMPRESSION = 2, 1, 1, 2, 3
_PAIR = struct.Struct("<QQ")


def read_json(body: bytes) -> dict[str, Any]:
    try:
        content = json.loads(body)
    except ValueError as error:
        raise InputError(f"the body is not JSON: {error}; for Arrow, send {ARROW}") from None
    if not isinstance(content, dict):
        raise InputError('the body must be a JSON object, such as {"documents": ["Some text."]}')
    return content


def read_arrow(body: bytes, limit: int) -> pa.Table:
    """A table that takes at most `limit` bytes however its compression and encodings expand."""
    try:
        schema = pa.ipc.open_stream(body).schema
        messages = _in_all_streams(body, schema, pa.ipc.MessageReader.open_stream)
        at_most(limit, sum(map(_declared_size, messages)), "bytes once unpacked")
        table = pa.Table.from_batches(_in_all_streams(body, schema, pa.ipc.open_stream), schema)
        at_most(MOST_DOCUMENTS, len(table), "documents")
        table.validate()
        for field in table.schema:
            if _hides_its_size(field.type):
                raise InputError(f"column {excerpt(field.name)}: send {field.type} decoded")
        arrays = (array for column in table.columns for array in column.chunks)
        at_most(limit, sum(int(row_sizes(array).sum()) for array in arrays), "bytes once unpacked")
    except (pa.ArrowException, OSError, UnicodeError, struct.error) as error:
        raise InputError(f"the body is no sound Arrow IPC stream: {one_line(error)}") from None
    return table


def write_json(table: pa.Table, warnings: list[str]) -> bytes:
    lines = b"".join(json_lines(batch) for batch in table.to_batches(_ROWS_AT_ONCE) if len(batch))
    rest = b',"warnings":' + json.dumps(warnings).encode() if warnings else b""
    return b'{"rows":[%b]%b}' % (lines[:-1].replace(b"\n", b","), rest)


def write_arrow(table: pa.Table, warnings: list[str]) -> bytes:
    if warnings:
        metadata = {**(table.schema.metadata or {}), b"warnings": json.dumps(warnings)}
        table = table.replace_schema_metadata(metadata)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    body: bytes = sink.getvalue().to_pybytes()
    return body


def _in_all_streams(body: bytes, schema: pa.Schema, read: Callable[[Any], Any]) -> Iterator[Any]:
    for stream in streams_in(pa.BufferReader(body), schema):
        yield from read(stream)


def _hides_its_size(kind: pa.DataType) -> bool:
    """Whether its rows can share values in a way that `row_sizes` does not follow."""
    if types.is_dictionary(kind):
        return _hides_its_size(kind.value_type)
    if isinstance(kind, pa.BaseExtensionType):
        return _hides_its_size(kind.storage_type)
    tests = types.is_run_end_encoded, types.is_list_view, types.is_large_list_view, types.is_union
    children = (kind.field(index).type for index in range(kind.num_fields))
    return any(test(kind) for test in tests) or any(map(_hides_its_size, children))


def _declared_size(message: pa.ipc.Message) -> int:
    """The bytes of a message's buffers once decompressed, or the number of its values if more.

    pyarrow tells neither without allocating that much, so this reads the message's flatbuffer.
    """
    if message.type not in ("record batch", "dictionary"):
        return 0
    header = message.metadata.to_pybytes()
    batch = flatbuffer_field(header, flatbuffer_root(header), _HEADER)
    if message.type == "dictionary":
        batch = flatbuffer_field(header, batch, _DICTIONARY_DATA)
    values = sum(length for length, _ in _pairs(header, batch, _NODES))
    size = 0
    is_compressed = flatbuffer_field(header, batch, _COMPRESSION)
    for offset, length in _pairs(header, batch, _BUFFERS):
        if is_compressed and length:
            length = max(length, *struct.unpack_from("<q", message.body or b"", offset % 2**62))
        size += length
    return max(size, values)


def _pairs(header: bytes, batch: int, field: int) -> Iterator[tuple[int, ...]]:
    return flatbuffer_items(header, flatbuffer_field(header, batch, field), _PAIR)
