"""An output folder, on this machine or behind a URL."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from sentrank.errors import InputError
from sentrank.io.files.atomic import replacing
from sentrank.io.files.sources import blaming, display_name, is_url, resolve_url


def names_folder(target: str) -> bool:
    """Whether an output is a folder: it ends in a slash, or is one already."""
    if is_url(target):
        return target.partition("?")[0].endswith("/")
    return target.endswith(("/", os.sep)) or (target not in ("", "-") and Path(target).is_dir())


class Folder:
    """The files directly in a folder. It means the same folder in any process."""

    def __init__(self, location: str) -> None:
        from pyarrow.fs import LocalFileSystem

        if "\0" in location or not location:
            raise InputError(f"{display_name(location)!r} is no folder name")
        self.name = display_name(location)
        self.filesystem: Any
        if is_url(location):
            self.filesystem, path = resolve_url(location)
            base, mark, query = location.partition("?")
            self.path, self._base, self._query = path.rstrip("/"), base.rstrip("/"), mark + query
        else:
            self.filesystem = LocalFileSystem()
            self.path = self._base = Path(location).expanduser().resolve().as_posix()
            self._query = ""

    def locate(self, name: str) -> str:
        """The path or URL of a file in it."""
        return f"{self._base}/{name}{self._query}"

    def create(self) -> None:
        with blaming(self.name, "cannot make this folder"):
            self.filesystem.create_dir(self.path)

    def names(self) -> list[str]:
        """The names of the files, in order. There are none if the folder does not exist."""
        from pyarrow.fs import FileSelector

        with blaming(self.name, "cannot list this folder"):
            found = self.filesystem.get_file_info(FileSelector(self.path, allow_not_found=True))
        return sorted(info.base_name for info in found)

    @contextmanager
    def locked(self, name: str) -> Iterator[bool]:
        """Hold a lock on a file in it, where there are locks. Gives False if another holds it."""
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            is_free = True
            try:
                if self.filesystem.type_name == "local":
                    stack.enter_context(FileLock(f"{self.path}/{name}", timeout=0))
            except Timeout:
                is_free = False
            except (NotImplementedError, OSError):  # As on some network file systems.
                pass
            yield is_free

    def open(self, name: str) -> Any:
        return self.filesystem.open_input_file(f"{self.path}/{name}")

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return file.read()

    def write(self, name: str, content: str) -> None:
        with replacing(self.locate(name)) as file:
            file.write(content.encode())

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self.filesystem.delete_file(f"{self.path}/{name}")
