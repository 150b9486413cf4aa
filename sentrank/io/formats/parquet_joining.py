"""Joining small Parquet files into one, without decoding their pages.

pyarrow encodes the row groups of a file one after another. With this, each thread can encode a
file of its own. Only the positions in the footers change; those are in Thrift's compact protocol.
"""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

Struct = dict[int, tuple[int, Any]]  # For the number of each field, its type and its value.

_MAGIC = b"PAR1"
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _STRUCT = *range(1, 10), 12
# Numbers of fields in parquet.thrift.
_ROW_COUNT, _ROW_GROUPS, _COLUMNS, _ORDINAL, _COLUMN_METADATA = 3, 4, 1, 7, 3
_GROUP_POSITIONS, _CHUNK_POSITIONS, _PAGE_POSITIONS = (5,), (2,), (9, 10, 11)


def join_files(parts: Iterable[Any], file: Any) -> None:
    """Write the row groups of one or more files, which have one schema and no page indexes."""
    file.write(_MAGIC)
    shift = rows = 0
    groups: list[bytes] = []
    for content in parts:
        part = memoryview(content)
        end = len(part) - 8 - int.from_bytes(part[-8:-4], "little")
        footer = _read(BytesIO(part[end:-8]), _STRUCT)
        file.write(part[len(_MAGIC) : end])
        groups += (_spelt(_STRUCT, _moved(group, shift)) for group in footer[_ROW_GROUPS][1][1])
        shift, rows = shift + end - len(_MAGIC), rows + footer[_ROW_COUNT][1]
    ending = _spelt(
        _STRUCT, footer | {_ROW_COUNT: (_I64, rows), _ROW_GROUPS: (_LIST, (_STRUCT, groups))}
    )
    file.write(ending + len(ending).to_bytes(4, "little") + _MAGIC)


def _moved(group: Struct, shift: int) -> Struct:
    places: list[tuple[Struct, tuple[int, ...]]] = [(group, _GROUP_POSITIONS)]
    for chunk in group[_COLUMNS][1][1]:
        places += [(chunk, _CHUNK_POSITIONS), (chunk[_COLUMN_METADATA][1], _PAGE_POSITIONS)]
    for struct, fields in places:
        for field in fields:
            if field in struct and struct[field][1] > 0:  # 0 stands for none.
                struct[field] = _I64, struct[field][1] + shift
    group.pop(_ORDINAL, None)  # It is optional, and only encryption needs it.
    return group


def _read(stream: BytesIO, kind: int) -> Any:
    """A value. Whole numbers are decoded, a list is its items' type and the items."""
    if kind in (_I16, _I32, _I64):
        number = _read_varint(stream)
        return number >> 1 ^ -(number & 1)
    if kind == _LIST:
        size, item = divmod(stream.read(1)[0], 16)
        return item, [
            _read(stream, item) for _ in range(size if size < 15 else _read_varint(stream))
        ]
    if kind == _STRUCT:
        struct, field = {}, 0
        while header := stream.read(1)[0]:
            step, kind = divmod(header, 16)
            field = field + step if step else _read(stream, _I16)
            struct[field] = kind, b"" if kind in (_TRUE, _FALSE) else _read(stream, kind)
        return struct
    return stream.read(_read_varint(stream) if kind == _BINARY else 8 if kind == _DOUBLE else 1)


def _spelt(kind: int, value: Any) -> bytes:
    """The reverse of `_read`. A struct may be given as the bytes that it is spelt in."""
    if isinstance(value, bytes):
        return _varint(len(value)) + value if kind == _BINARY else value
    if kind == _LIST:
        item, items = value
        size = _varint(len(items)) if len(items) >= 15 else b""
        return (
            bytes([min(len(items), 15) << 4 | item])
            + size
            + b"".join(_spelt(item, each) for each in items)
        )
    if kind != _STRUCT:
        return _varint(value << 1 ^ value >> 63)
    pieces, previous = [], 0
    for field, (kind, content) in sorted(value.items()):
        is_near = field - previous < 16
        pieces.append(bytes([(field - previous) * is_near << 4 | kind]))
        pieces += [b"" if is_near else _spelt(_I16, field), _spelt(kind, content)]
        previous = field
    return b"".join(pieces) + b"\0"


def _read_varint(stream: BytesIO) -> int:
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 | _read_varint(stream) << 7


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
