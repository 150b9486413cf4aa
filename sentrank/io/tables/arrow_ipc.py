"""Arrow IPC data that was joined end to end, of which pyarrow would read one part in silence."""

import io
import struct
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

FILE_MAGIC = b"ARROW1"
_MESSAGE_MARK = b"\xff\xff\xff\xff"
_BATCH_BLOCKS = 3  # The position of this field in the footer; see Arrow's File.fbs.
_BLOCK = struct.Struct("<qi4xq")  # A batch's start, and the lengths of its header and its body.
_MOST_PADDING = 128


def streams_in(file: Any, schema: pa.Schema) -> Iterator[Any]:
    """Something to open for each stream in a file. Read it to its end before taking the next."""
    yield file
    number = 1
    while start := file.read(8):
        length = int.from_bytes(start[4:], "little", signed=True)
        if not start.startswith(_MESSAGE_MARK) or length <= 0:
            raise pa.ArrowInvalid("after the end of the stream come bytes that start no other")
        start += file.read(length)
        number += 1
        if not pa.ipc.read_schema(pa.py_buffer(start)).equals(schema):
            raise pa.ArrowInvalid(
                f"stream {number} has other columns or types than the first; give them apart"
            )
        if file.seekable():
            file.seek(file.tell() - len(start))
        yield file if file.seekable() else _Rejoined(start, file)


def refuse_joined_files(file: pa.NativeFile) -> None:
    """The footer of the last file would be taken to describe the data of the first."""
    footer_end = file.size() - 4 - len(FILE_MAGIC)
    length = int.from_bytes(file.read_at(4, footer_end), "little")
    footer = file.read_at(length, footer_end - length)
    vector = flatbuffer_field(footer, flatbuffer_root(footer), _BATCH_BLOCKS)
    data_end = max(map(sum, flatbuffer_items(footer, vector, _BLOCK)), default=0)
    # The bytes that the footer does not account for are about as many as precede its own file.
    unexplained = footer_end - length - data_end
    if unexplained > _MOST_PADDING:
        first = max(unexplained - length - _MOST_PADDING, 0)
        if 2 * FILE_MAGIC in file.read_at(unexplained + len(FILE_MAGIC) - first, first):
            raise pa.ArrowInvalid(
                "it is several files joined into one, which only streams can be; give them apart"
            )


def flatbuffer_root(data: bytes) -> int:
    return int.from_bytes(data[:4], "little")


def flatbuffer_field(data: bytes, table: int, index: int) -> int:
    """Where a flatbuffer table's field points, or 0 if it is absent."""
    if not table:
        return 0
    slots = table - struct.unpack_from("<i", data, table)[0]
    if 4 + 2 * index >= struct.unpack_from("<H", data, slots)[0]:
        return 0
    place: int = struct.unpack_from("<H", data, slots + 4 + 2 * index)[0]
    return place and table + place + struct.unpack_from("<I", data, table + place)[0]


def flatbuffer_items(data: bytes, vector: int, item: struct.Struct) -> Iterator[tuple[int, ...]]:
    count = struct.unpack_from("<I", data, vector)[0] if vector else 0
    return item.iter_unpack(data[vector + 4 : vector + 4 + item.size * count])


class _Rejoined(io.RawIOBase):
    """A file that cannot seek, with the bytes that were taken from it put back."""

    def __init__(self, taken: bytes, rest: Any) -> None:
        self._taken, self._rest = io.BytesIO(taken), rest

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self._taken.read(size) or self._rest.read(size)
