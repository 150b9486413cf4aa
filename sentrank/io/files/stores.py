"""The files that a folder or a pattern stands for, on this machine or in a remote store."""

import os
import posixpath
import stat
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from sentrank.errors import InputError, ReadError
from sentrank.io.files.failures import blaming, retrying, status_of
from sentrank.io.files.paths import Pattern, below, split_pattern
from sentrank.io.files.sources import Source
from sentrank.io.files.urls import display_name, resolve_url


class Store(ABC):
    """What one location holds. `root` is the folder that it names, or where its pattern starts."""

    rules: ModuleType  # How its paths are joined and split.
    root: str
    filesystem: Any = None
    _name: str  # Of the root, in messages.
    _steps: list[str]  # Of the pattern.

    @abstractmethod
    def _list(self, folder: str) -> list[str]: ...

    @abstractmethod
    def _entry(self, path: str) -> Any:
        """A file's Source, or what identifies a folder; None for anything else."""

    def files(self) -> Iterator[Source]:
        """Those of the folder or the pattern. Links are followed, but not in circles."""
        pending: list[Any] = [(self.root, Pattern.of(self._steps, self.rules), ())]
        seen, is_matched = set(), not self._steps
        while pending:
            path, pattern, above = pending.pop()
            entry, is_matched = self._entry(path), is_matched or pattern.is_matched
            if isinstance(entry, Source):
                yield from [entry] * pattern.is_matched
            elif entry is not None and entry not in above and (entry, pattern) not in seen:
                seen.add((entry, pattern))
                for name in sorted((self._list if pattern.is_matched else self.names)(path))[::-1]:
                    if (rest := pattern.after(name)).reached:
                        pending.append((self.rules.join(path, name), rest, (*above, entry)))
        if not is_matched:
            name = self.display(self.rules.join(self.root, *self._steps))
            raise InputError(f"{name}: no file matches this pattern")

    def names(self, folder: str) -> set[str]:
        """All names in a folder; none if it is missing or closed to us."""
        try:
            return set(self._list(folder))
        except ReadError:
            raise
        except InputError:
            return set()

    def display(self, path: str) -> str:
        """A path as messages show it."""
        if path.startswith(self.root):
            rest = path[len(self.root) :].lstrip(self.rules.sep)
            return display_name(self.rules.join(self._name, rest) if rest else self._name or ".")
        if self.filesystem is None:
            return display_name(path)
        return self._name.rsplit("/", self.root.count("/") - path.count("/"))[0]

    def file(self, path: str, size: int | None = None, modified: int | None = None) -> Source:
        within = below(path, self.root, self.rules) or None
        return Source(self.display(path), path, size, modified, self.filesystem, within=within)


class LocalStore(Store):
    def __init__(self, path: str) -> None:
        self.rules, self._name, self._steps = os.path, path, []
        if not os.path.lexists(path):
            self._name, self._steps = split_pattern(path, os.path.isdir, os.path)
        if not self._steps:
            Path(path).stat()
        elif path.endswith(("/", os.sep)):  # Only folders match.
            self._steps.append("*")
        self.root = str(Path(self._name).absolute())

    def _list(self, folder: str) -> list[str]:
        with blaming(self.display(folder), "cannot list it"):
            return os.listdir(folder)  # noqa: PTH208

    def _entry(self, path: str) -> Any:
        status = status_of(path, self.display(path))
        if status is None:  # A broken link is reported when it is read or passed over.
            return self.file(path, 0)
        if stat.S_ISDIR(status.st_mode):  # Some drives on Windows number no files.
            return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
        is_file = stat.S_ISREG(status.st_mode)
        return self.file(path, status.st_size, status.st_mtime_ns) if is_file else None


class RemoteStore(Store):
    """All that lies below the root is listed at once, in as few requests as the store needs."""

    def __init__(self, url: str) -> None:
        self.rules, self._name, self._steps = posixpath, display_name(url), []
        self.filesystem, path = resolve_url(url)
        info = None if "*" in path else self._info(path)
        self._files = {path: info} if info and info.is_file else {}
        if not (info and info.type.name in ("File", "Directory")):
            path, self._steps = split_pattern(
                path, lambda folder: self._info(folder).type.name == "Directory", posixpath
            )
            if not self._steps:
                raise InputError(f"{self._name}: no such file or folder")
        self.root = path.rstrip("/") or "/"
        self._name = self._name.rstrip("/").rsplit("/", len(self._steps))[0]
        self._listed: dict[str, set[str]] = defaultdict(set)
        for info in [] if self._files else self._select(self.root, recursive=True):
            path = self.root
            for part in below(info.path, self.root, posixpath).rstrip("/").split("/"):
                self._listed[path].add(part)
                path = posixpath.join(path, part)
            self._files |= {path: info} if info.is_file else {}

    def _list(self, folder: str) -> list[str]:
        if folder.startswith(self.root):
            return list(filter(None, self._listed.get(folder, ())))
        with blaming(self.display(folder), "cannot list it"):
            return [info.base_name for info in self._select(folder, recursive=False)]

    def _entry(self, path: str) -> Any:
        if (info := self._files.get(path)) is None or (path in self._listed and not info.size):
            return path
        return self.file(path, info.size, info.mtime_ns)

    def _info(self, path: str) -> Any:
        return retrying(self._name, "cannot open it", lambda: self.filesystem.get_file_info(path))

    def _select(self, folder: str, recursive: bool) -> list[Any]:
        from pyarrow.fs import FileSelector

        below = FileSelector(folder, recursive=recursive)
        return retrying(self._name, "cannot list it", lambda: self.filesystem.get_file_info(below))
