"""A file in a remote store, which is asked again when it fails."""

import io
from collections.abc import Callable
from typing import Any, TypeVar

from sentrank.errors import ReadError
from sentrank.io.files.failures import is_denial, one_line, retrying

T = TypeVar("T")

SMALLEST_REQUEST = 1 << 16  # A request takes longer than so many bytes do.


class RemoteFile(io.RawIOBase):
    """Leaving its `with` block raises the store's failure, whatever a decoder made of that."""

    def __init__(self, filesystem: Any, path: str, name: str, was_listed: bool) -> None:
        self._name, self._position = name, 0
        self._fetched, self._fetched_from = b"", 0
        self._file: Any = None
        self._failure: ReadError | None = None
        # Credentials that were good for the listing have expired if they are refused now.
        self._expects_access = was_listed and filesystem.type_name != "local"
        self._file = self._ask(lambda: filesystem.open_input_file(path))
        self._size: int = self._ask(self._file.size)

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        self.close()
        if self._failure is not None and isinstance(error, Exception | None):
            raise self._failure from None

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
        super().close()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def peek(self, size: int) -> bytes:
        size, start = min(size, self._size - self._position), self._position - self._fetched_from
        if size <= 0:
            return b""
        if start >= 0 and start + size <= len(self._fetched):
            return self._fetched[start : start + size]
        wanted = min(max(size, SMALLEST_REQUEST), self._size - self._position)
        data: bytes = self._ask(lambda: self._file.read_at(wanted, self._position))
        if wanted > size:
            self._fetched, self._fetched_from = data, self._position
        return data[:size]

    def read(self, size: int | None = -1) -> bytes:
        data = self.peek(self._size if size is None or size < 0 else size)
        self._position += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _ask(self, request: Callable[[], T]) -> T:
        try:
            return retrying(self._name, "cannot read it", request)
        except ReadError as error:
            self._failure = error
        except OSError as error:
            if not (self._expects_access and is_denial(error)):
                raise
            self._failure = ReadError(f"{self._name}: cannot read it: {one_line(error)}")
        raise self._failure
