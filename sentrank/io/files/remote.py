"""A file in a remote store, which is asked again when it fails."""

import io
from collections.abc import Callable
from typing import Any, TypeVar

from sentrank.errors import ReadError
from sentrank.io.files.failures import is_denial, one_line, retrying

T = TypeVar("T")

SMALLEST_REQUEST = 1 << 16  # A request takes longer than so many bytes do.


class RemoteFile(io.RawIOBase):
    """`failure` keeps the store's error, whatever a decoder makes of it."""

    failure: ReadError | None = None

    def __init__(self, filesystem: Any, path: str, name: str, was_listed: bool) -> None:
        self._name, self._position = name, 0
        # Credentials that were good for the listing have expired if they are refused now.
        self._expects_access = was_listed and filesystem.type_name != "local"
        self._file = self._ask(lambda: filesystem.open_input_file(path))
        self._size: int = self._ask(self._file.size)

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), self._size - self._position)
        data = self._ask(lambda: self._file.read_at(size, self._position)) if size > 0 else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _ask(self, request: Callable[[], T]) -> T:
        try:
            return retrying(self._name, "cannot read it", request)
        except ReadError as error:
            self.failure = error
        except OSError as error:
            if not (self._expects_access and is_denial(error)):
                raise
            self.failure = ReadError(f"{self._name}: cannot read it: {one_line(error)}")
        raise self.failure
