"""Thrift's compact protocol, as far as Parquet's footers use it."""

from io import BytesIO
from typing import Any

Struct = dict[int, tuple[int, Any]]  # For the number of each field, its type and its value.

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = *range(1, 10), 12
MALFORMED = (LookupError, OverflowError, RecursionError, TypeError)  # What damaged bytes raise.


def parsed(stream: BytesIO, kind: int) -> Any:
    """A value. Whole numbers are decoded, a list is its items' type and the items."""
    if kind in (I16, I32, I64):
        number = _read_varint(stream)
        return number >> 1 ^ -(number & 1)
    if kind == LIST:
        size, item = divmod(stream.read(1)[0], 16)
        return item, [
            parsed(stream, item) for _ in range(size if size < 15 else _read_varint(stream))
        ]
    if kind == STRUCT:
        struct, field = {}, 0
        while header := stream.read(1)[0]:
            step, kind = divmod(header, 16)
            field = field + step if step else parsed(stream, I16)
            struct[field] = kind, b"" if kind in (TRUE, FALSE) else parsed(stream, kind)
        return struct
    size = _read_varint(stream) if kind == BINARY else 8 if kind == DOUBLE else 1
    if len(content := stream.read(size)) < size:
        raise IndexError("a value is cut short")
    return content


def spelt(kind: int, value: Any) -> bytes:
    """The reverse of `parsed`. A struct may be given as the bytes that it is spelt in."""
    if isinstance(value, bytes):
        return _varint(len(value)) + value if kind == BINARY else value
    if kind == LIST:
        item, items = value
        size = _varint(len(items)) if len(items) >= 15 else b""
        return (
            bytes([min(len(items), 15) << 4 | item])
            + size
            + b"".join(spelt(item, each) for each in items)
        )
    if kind != STRUCT:
        return _varint(value << 1 ^ value >> 63)
    pieces, previous = [], 0
    for field, (kind, content) in sorted(value.items()):
        is_near = field - previous < 16
        pieces.append(bytes([(field - previous) * is_near << 4 | kind]))
        pieces += [b"" if is_near else spelt(I16, field), spelt(kind, content)]
        previous = field
    return b"".join(pieces) + b"\0"


def _read_varint(stream: BytesIO) -> int:
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 | _read_varint(stream) << 7


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
