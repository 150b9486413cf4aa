"""Compressed files, which are told by their first bytes, as endings are often wrong."""

import io
import re
from typing import Any

import pyarrow as pa

COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd"}
COMPRESSIONS |= {".bz2": "bz2", ".xz": "xz"}
_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
    rb"|(?P<bz2>BZh[1-9]1AY&SY)|(?P<xz>\xfd7zXZ\0)"
)
_PACKED_BYTES = 1 << 17


def unpacked(file: Any) -> Any:
    """A buffered file's bytes, decompressed if they need it. Such a stream cannot seek."""
    if (magic := _MAGIC.match(file.peek(10))) is None:
        return file
    if magic.lastgroup in ("gzip", "xz"):
        return io.BufferedReader(_Members(file, magic.lastgroup))
    return pa.CompressedInputStream(file, magic.lastgroup)


def compressed(data: Any, compression: str) -> Any:
    """A block's bytes. Compressed blocks that follow one another are one valid file."""
    if compression == "gzip":
        from isal import igzip

        return igzip.compress(data, mtime=0)
    if compression == "xz":
        import lzma

        return lzma.compress(data)
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, compression) as stream:
        stream.write(data)
    return sink.getvalue()


class _Members(io.RawIOBase):
    """All members of a file in turn. `lzma.open` would end in silence at a damaged one."""

    def __init__(self, file: Any, compression: str) -> None:
        self._file, self._member, self._rest = file, None, b""
        self._new: Any
        self._error: Any
        if compression == "gzip":  # ISA-L is about three times as fast as Arrow's zlib.
            from isal import igzip_lib

            self._new = lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
            self._error = igzip_lib.IsalError
        else:
            import lzma

            self._new, self._error = lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ), lzma.LZMAError

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            while self._member is None and not self._rest:
                if not (packed := self._file.read(_PACKED_BYTES)):
                    return 0
                self._rest = packed.lstrip(b"\0")  # Members may be padded.
            member: Any = self._member or self._new()
            packed = self._rest or (self._file.read(_PACKED_BYTES) if member.needs_input else b"")
            is_starved = member.needs_input and not packed
            try:
                data = member.decompress(packed, len(buffer))
            except self._error as error:
                raise OSError(f"its compressed data is damaged ({error})") from None
            if is_starved and not (data or member.eof):
                raise OSError("its compressed data is cut short")
            self._member = None if member.eof else member
            self._rest = member.unused_data.lstrip(b"\0") if member.eof else b""
        buffer[: len(data)] = data
        return len(data)
