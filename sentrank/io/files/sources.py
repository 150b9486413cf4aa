"""A file to read: local, behind a URL or a pipe, and maybe compressed."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from sentrank.io.files.compression import COMPRESSIONS, unpacked
from sentrank.io.files.failures import blaming, one_line, temporary_files
from sentrank.io.files.urls import display_name, is_url, resolve_url

__all__ = [
    "COMPRESSIONS",
    "Source",
    "Spool",
    "blaming",
    "display_name",
    "is_url",
    "one_line",
    "resolve_url",
    "split_ending",
]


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
            with temporary_files("a pipe"):
                self._copy.seek(self._copied)
                self._copied += self._copy.write(data)
                self._copy.flush()
        return data

    def close(self) -> None:
        with suppress(OSError):  # What a full disk did not take is of no use now.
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
    # Its path below the folder or pattern that it was found through, with "/" on any platform.
    within: str | None = None
    partition: tuple[tuple[str, pa.Scalar], ...] = ()  # Columns that its table's log gives it.
    content: bytes | None = None  # Of a file that exists only in memory.

    @classmethod
    def local(cls, path: str, status: os.stat_result, within: str | None = None) -> "Source":
        absolute = str(Path(path).absolute())  # Another process may have another working folder.
        return cls(display_name(path), absolute, status.st_size, status.st_mtime_ns, within=within)

    @property
    def relative_name(self) -> str:
        """Its path below the folder or pattern that was named, or else its own name."""
        return display_name(self.within) if self.within else Path(self.name).name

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
        with blaming(self.name, f"cannot read this {what}"), self._open_raw() as raw:
            yield unpacked(raw), raw

    @contextmanager
    def open_seekable(self, what: str) -> Iterator[pa.NativeFile]:
        """Open a format that is read from its end. A stream is copied to disk first."""
        with self.open(what) as stream, ExitStack() as stack:
            if not stream.seekable():
                # Windows does not let an open temporary file be opened again.
                copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
                with temporary_files("a stream"), copy.open("wb") as file:
                    while block := self._read(stream, what):
                        file.write(block)
                stream = stack.enter_context(pa.OSFile(os.fsencode(copy)))
            elif self.filesystem is None:
                stream = stack.enter_context(pa.OSFile(os.fsencode(self.path)))
            else:
                stream = pa.PythonFile(stream, "r")
            yield stream

    def is_plain_file(self) -> bool:
        """Whether it is local and not compressed, so that any part is quick to read."""
        if self.filesystem is not None:
            return False
        with self.open() as stream:
            return bool(stream.seekable())

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def _read(self, stream: Any, what: str) -> bytes:
        with blaming(self.name, f"cannot read this {what}"):
            return stream.read(1 << 20)

    @contextmanager
    def _open_raw(self) -> Iterator[Any]:
        if self.filesystem is None:
            given = _Replay(self.spool) if self.spool else self.content and io.BytesIO(self.content)
            with io.BufferedReader(given) if given else open(self.path, "rb") as file:  # noqa: PTH123
                yield file
            return
        from sentrank.io.files import remote

        raw = remote.RemoteFile(self.filesystem, self.path, self.name, self.size is not None)
        try:
            with io.BufferedReader(raw, remote.SMALLEST_REQUEST) as file:
                yield file
        except Exception as error:
            raise raw.failure or error from None


def split_ending(path: str) -> tuple[str, str, str | None]:
    """A path without its endings, the format's ending in lower case, and the compression."""
    stem, ending = os.path.splitext(path)  # noqa: PTH122
    compression = COMPRESSIONS.get(ending.lower())
    if compression:
        stem, ending = os.path.splitext(stem)  # noqa: PTH122
    return stem, ending.lower(), compression
