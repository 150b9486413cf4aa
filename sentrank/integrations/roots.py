"""The files that a tool may read: those under some folders, wherever links lead."""

import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa

import sentrank
from sentrank.errors import InputError, collecting, excerpt, warn

LARGEST_FILE = 256 << 20
_NO_WAITING = getattr(os, "O_NONBLOCK", 0)  # A named pipe would block for good.


class Roots:
    def __init__(self, folders: Sequence[str]) -> None:
        self._folders = [Path(os.path.realpath(folder)) for folder in folders]

    def read(self, name: str) -> pa.Table:
        """Readers get a copy, as some would open the files beside the one that was named."""
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            copy = Path(folder, Path(name).name or "file")
            try:
                self._copy(name, copy)
                notes = stack.enter_context(collecting())
                table = sentrank.read(copy)
            except InputError as error:
                raise InputError(str(error).replace(str(copy), name)) from None
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                raise InputError(f"cannot read {excerpt(name, 200)}: {cause}") from None
        for note in notes:
            warn(note.replace(str(copy), name))
        return table

    def _copy(self, name: str, copy: Path) -> None:
        path = self._located(name)
        if path.is_dir():
            raise InputError(f"{excerpt(name, 200)} is a folder; name its files")
        with open(path, "rb", opener=lambda at, how: os.open(at, how | _NO_WAITING)) as file:
            status = os.fstat(file.fileno())
            # A link may have been put in its way since it was located.
            if not os.path.samestat(status, self._located(name).lstat()):
                raise InputError(f"{excerpt(name, 200)} changed while it was being opened")
            if not stat.S_ISREG(status.st_mode):
                raise InputError(f"{excerpt(name, 200)} is no plain file")
            if status.st_size > LARGEST_FILE:
                raise InputError(f"{excerpt(name, 200)} has more than {LARGEST_FILE >> 20} MiB")
            with copy.open("wb") as target:
                shutil.copyfileobj(file, target)

    def _located(self, name: str) -> Path:
        """The refusal is the same whether or not there is such a file."""
        if not self._folders:
            raise InputError("this server reads no files; give the text, or start it with --root")
        paths = (Path(os.path.realpath(folder / name)) for folder in self._folders)
        inside = [path for path in paths if any(map(path.is_relative_to, self._folders))]
        if not inside:
            raise InputError(f"{excerpt(name, 200)} is outside the folders that --root allows")
        return next((path for path in inside if path.exists()), inside[0])
