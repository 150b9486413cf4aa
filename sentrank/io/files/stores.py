"""The folders of this machine and of remote stores, behind one interface."""

import os
import posixpath
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from types import ModuleType
from typing import Any

from sentrank.errors import InputError, ReadError
from sentrank.io.files.bookkeeping import is_hidden
from sentrank.io.files.failures import blaming, retrying, status_of
from sentrank.io.files.paths import WILDCARD, below, matches, split_pattern
from sentrank.io.files.sources import Source, Spool
from sentrank.io.files.urls import display_name, resolve_url


class Store(ABC):
    """What one location holds. `root` is the folder that it names, or where its pattern starts."""

    rules: ModuleType  # How its paths are joined and split.
    root: str
    filesystem: Any = None

    @abstractmethod
    def files(self) -> Iterator[Source]:
        """The one file that the location names, or those of its folder or pattern."""

    @abstractmethod
    def names(self, folder: str) -> set[str]:
        """All names in a folder; none if it is missing or closed to us."""

    @abstractmethod
    def display(self, path: str) -> str:
        """A path as messages show it."""

    def file(self, *parts: str) -> Source:
        path = self.rules.join(*parts)
        return Source(self.display(path), path, None, filesystem=self.filesystem)


class LocalStore(Store):
    def __init__(self, location: str) -> None:
        self.rules, self._location = os.path, location
        exists = os.path.lexists(location)
        self._path = self._top = location if exists else os.path.expanduser(location)  # noqa: PTH111
        self._steps: list[str] = []
        if not (exists or os.path.lexists(self._path)):
            self._top, self._steps = split_pattern(self._path, _is_folder, os.path)
        self.root = _absolute(self._top)

    def files(self) -> Iterator[Source]:
        if self._steps:
            yield from self._matching_files()
            return
        status = Path(self._path).stat()
        if stat.S_ISDIR(status.st_mode):
            yield from self._files_below(self._path)
        elif stat.S_ISREG(status.st_mode):
            yield Source.local(self._path, status)
        else:
            pipe = Path(self._path).open("rb")  # noqa: SIM115
            yield Source(display_name(self._path), self._path, None, spool=Spool(pipe, owned=True))

    def names(self, folder: str) -> set[str]:
        try:
            return set(_names(folder))
        except ReadError:
            raise
        except InputError:
            return set()

    def display(self, path: str) -> str:
        if path.startswith(self.root):
            rest = path[len(self.root) :].lstrip(os.sep)
            path = self.rules.join(self._top, rest) if rest else self._top or os.curdir
        return display_name(path)

    def _matching_files(self) -> Iterator[Source]:
        """`glob` would take a folder that fails for one that is empty."""
        found = [self._top]
        takes_all = self._steps[-1] == "**"  # As every folder that is found is read whole.
        for step in self._steps[: -1 if takes_all else None]:
            found = [path for folder in found for path in self._step(folder, step)]
        if takes_all or self._path.endswith(("/", os.sep)):
            found = list(filter(_is_folder, found))
        if not found:
            raise InputError(f"{display_name(self._location)}: no file matches this pattern")
        files = (source for path in sorted(found) for source in self._files_below(path))
        yield from {source.path: source for source in files}.values()

    def _step(self, folder: str, step: str) -> list[str]:
        if step == "**":
            return list(self._folders_below(folder))
        if not WILDCARD.search(step):
            path = self.rules.join(folder, step)
            return [path] if _status(path) or os.path.lexists(path) else []
        names = (name for name in self.names(folder) if step[0] == "." or not is_hidden(name))
        return [self.rules.join(folder, name) for name in names if fnmatch(name, step)]

    def _folders_below(self, top: str) -> Iterator[str]:
        pending, seen = [top], set[Any]()
        while pending:
            folder = pending.pop()
            status = _status(folder)
            if status and stat.S_ISDIR(status.st_mode) and _is_new(folder, status, seen):
                yield folder
                names = sorted(self.names(folder), reverse=True)
                pending += [self.rules.join(folder, name) for name in names if not is_hidden(name)]

    def _files_below(self, top: str) -> Iterator[Source]:
        """The files at or below `top`. Links are followed, but not in circles."""
        pending, seen = [top], set[Any]()
        while pending:
            path = pending.pop()
            status, within = _status(path), below(path, self._top, self.rules)
            if status is None:  # A broken link is reported when it is read or passed over.
                yield Source(display_name(path), _absolute(path), 0, within=within)
            elif stat.S_ISREG(status.st_mode):
                yield Source.local(path, status, within)
            elif stat.S_ISDIR(status.st_mode) and _is_new(path, status, seen):
                names = sorted(_names(path), reverse=True)
                pending += [self.rules.join(path, name) for name in names if not is_hidden(name)]


class RemoteStore(Store):
    def __init__(self, url: str) -> None:
        self.rules, self._name = posixpath, display_name(url)
        self.filesystem, self.root = resolve_url(url)
        self._listed: dict[str, set[str]] = {}

    def files(self) -> Iterator[Source]:
        from pyarrow.fs import FileType

        path, steps = self.root, list[str]()
        info = None if "*" in path else self._info(path)
        if info is not None and info.type == FileType.File:
            yield Source(self._name, path, info.size, info.mtime_ns, self.filesystem)
            return
        if info is None or info.type != FileType.Directory:
            path, steps = split_pattern(
                path, lambda folder: self._info(folder).type == FileType.Directory, posixpath
            )
            if not steps:
                raise InputError(f"{self._name}: no such file or folder")
        self.root = path.rstrip("/") or "/"
        found = self._list(self.root, recursive=True)
        self._name = self._name.rstrip("/").rsplit("/", len(steps))[0]
        for info in found:
            within = below(info.path, self.root, posixpath).rstrip("/")
            parts, folder = within.split("/"), self.root
            for part in parts:
                self._listed.setdefault(folder, set()).add(part)
                folder = posixpath.join(folder, part)
            if info.is_file and not any(map(is_hidden, parts)) and matches(parts, steps):
                name = self.display(info.path)
                yield Source(
                    name, info.path, info.size, info.mtime_ns, self.filesystem, None, within
                )

    def names(self, folder: str) -> set[str]:
        if folder in self._listed or folder.startswith(self.root):
            return self._listed.get(folder, set())
        try:
            return {info.base_name for info in self._list(folder, recursive=False)}
        except ReadError:
            raise
        except OSError:
            return set()

    def display(self, path: str) -> str:
        if path.startswith(self.root):
            return f"{self._name}/{below(path, self.root, posixpath)}".rstrip("/")
        return self._name.rsplit("/", self.root.count("/") - path.count("/"))[0]

    def _info(self, path: str) -> Any:
        return retrying(self._name, "cannot open it", lambda: self.filesystem.get_file_info(path))

    def _list(self, folder: str, recursive: bool) -> list[Any]:
        from pyarrow.fs import FileSelector

        everything = FileSelector(folder, recursive=recursive)
        return retrying(
            self._name, "cannot list it", lambda: self.filesystem.get_file_info(everything)
        )


def _status(path: str) -> os.stat_result | None:
    return status_of(path or os.curdir, display_name(path))


def _is_folder(path: str) -> bool:
    status = _status(path)
    return status is not None and stat.S_ISDIR(status.st_mode)


def _is_new(folder: str, status: os.stat_result, seen: set[Any]) -> bool:
    # Some drives on Windows number no files.
    identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)
    is_new = identity not in seen
    seen.add(identity)
    return is_new


def _names(folder: str) -> list[str]:
    with blaming(display_name(folder), "cannot list it"):
        return os.listdir(folder or os.curdir)  # noqa: PTH208


def _absolute(path: str) -> str:
    return str(Path(path).absolute())
