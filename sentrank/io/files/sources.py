"""A file to read: local, behind a URL or a pipe, and maybe compressed."""

import errno
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa

from sentrank.errors import InputError

COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2"}
_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
    rb"|(?P<bz2>BZh[1-9]1AY&SY)"
)
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+://)(?:[^/]*@)?([^?]*)")


class Spool:
    """Input that can be read only once, with a copy of what has been read from it."""

    def __init__(self, stream: IO[bytes], owned: bool = False) -> None:
        self.recording = True  # Off for the last pass.
        self._stream, self._owned = stream, owned
        self._copy = tempfile.SpooledTemporaryFile(8 << 20)  # noqa: SIM115
        self._copied = 0

    def read_at(self, position: int, size: int) -> bytes:
        if position < self._copied:
            self._copy.seek(position)
            return self._copy.read(size)
        data = self._stream.read(size)
        if self.recording:
            self._copy.seek(self._copied)
            self._copied += self._copy.write(data)
        return data

    def close(self) -> None:
        self._copy.close()
        if self._owned:
            self._stream.close()


class _Replay(io.RawIOBase):
    """One pass over a spool."""

    def __init__(self, spool: Spool) -> None:
        self._spool, self._position = spool, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._spool.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@dataclass(frozen=True, slots=True)
class Source:
    """One file of the input, which may be local, remote or a pipe."""

    name: str  # For messages; a URL has lost its credentials and its query.
    path: str
    size: int | None
    modified: int | None = None  # Nanoseconds.
    filesystem: Any = None  # None for a local file.
    spool: Spool | None = None
    within: str | None = None  # Its path below the folder or pattern that it was found through.

    @property
    def ending(self) -> str:
        return split_ending(self.path)[1]

    @contextmanager
    def open(self, what: str = "file") -> Iterator[Any]:
        """The bytes, decompressed. Whatever goes wrong while they are read is an InputError."""
        with self.open_with_file(what) as (stream, _):
            yield stream

    @contextmanager
    def open_with_file(self, what: str = "file") -> Iterator[tuple[Any, Any]]:
        """Open the decompressed bytes, and the file below them, whose position is the progress."""
        with blaming(self.name, f"cannot read this {what}"), self._raw() as raw:
            compression = self._compression(raw)
            yield pa.CompressedInputStream(raw, compression) if compression else raw, raw

    @contextmanager
    def open_seekable(self, what: str) -> Iterator[pa.NativeFile]:
        """Open a format that is read from its end. A stream is copied to disk first."""
        with self.open(what) as stream, ExitStack() as stack:
            if not stream.seekable():
                copy = stack.enter_context(tempfile.NamedTemporaryFile())
                shutil.copyfileobj(stream, copy, 1 << 20)
                copy.flush()
                stream = stack.enter_context(pa.OSFile(copy.name))
            elif self.filesystem is None:
                stream = stack.enter_context(pa.OSFile(os.fsencode(self.path)))
            yield stream

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def _raw(self) -> Any:
        if self.spool is not None:
            return io.BufferedReader(_Replay(self.spool))
        if self.filesystem is not None:
            return self.filesystem.open_input_file(self.path)
        return open(self.path, "rb")  # noqa: PTH123

    def _compression(self, raw: Any) -> str | None:
        """The compression is told by the first bytes, as endings are often wrong."""
        magic = _MAGIC.match(raw.peek(10) if self.filesystem is None else raw.read(10))
        if self.filesystem is not None:
            raw.seek(0)
        return magic.lastgroup if magic else None


def split_ending(path: str) -> tuple[str, str, str | None]:
    """A path without its endings, the format's ending in lower case, and the compression."""
    stem, ending = os.path.splitext(path)  # noqa: PTH122
    compression = COMPRESSIONS.get(ending.lower())
    if compression:
        stem, ending = os.path.splitext(stem)  # noqa: PTH122
    return stem, ending.lower(), compression


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def display_name(location: str) -> str:
    """A location as messages may show it: no secrets, and no bytes that are not Unicode."""
    if url := _URL.match(location):
        location = url[1] + url[2]
    return location.encode(errors="backslashreplace").decode()


def resolve_url(url: str) -> tuple[Any, str]:
    """The pyarrow file system of a URL, and the path in it."""
    from pyarrow.fs import FileSystem

    try:
        return FileSystem.from_uri(url)
    except (OSError, ImportError, ValueError, pa.ArrowException) as error:
        name = display_name(url)
        cause = one_line(error).replace(url, name)
        raise InputError(f"{name}: pyarrow cannot open this URL: {cause}") from None


@contextmanager
def blaming(name: str, cause: str) -> Iterator[None]:
    """Turn the errors of a file system or a decoder into InputError."""
    try:
        yield
    except (OSError, UnicodeError, pa.ArrowException) as error:
        if getattr(error, "errno", None) == errno.ENOSPC:  # Of a temporary copy.
            raise
        raise InputError(": ".join(filter(None, [name, cause, one_line(error)]))) from None


def one_line(error: BaseException) -> str:
    """The cause of a library's error, without its stack."""
    if isinstance(error, OSError) and error.errno and error.errno > 0:
        return os.strerror(error.errno)
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:300]
