"""From what a user typed to files: paths, folders, patterns, URLs and standard input."""

import glob
import os
import re
import stat
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from sentrank.errors import InputError
from sentrank.io.files.sources import Source, Spool, blaming, display_name, is_url, resolve_url

_WILDCARD = re.compile(r"[*?\[]")
_DIGITS = re.compile(r"([0-9]+)")


def list_sources(location: str) -> list[Source]:
    """The files that one argument stands for. Those of a folder or a pattern have `within`."""
    if location == "-":
        if sys.stdin is None:
            raise InputError("standard input is closed")
        return [Source("standard input", "", None, spool=Spool(sys.stdin.buffer))]
    if "\0" in location or not location:
        raise InputError(f"{location!r} is no file name")
    with blaming(display_name(location), "cannot open it"):
        sources = list(_remote(location) if is_url(location) else _local(location))
    return sorted(sources, key=lambda source: _natural_order(source.within or ""))


def is_pipe(location: str) -> bool:
    """Whether a location gives its bytes only once."""
    try:
        mode = Path(location).stat().st_mode
    except (OSError, ValueError):
        return location == "-"
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def _natural_order(path: str) -> tuple[list[Any], str]:
    """A sort key that puts part-2 before part-10."""
    parts = _DIGITS.split(path)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path


def _local(location: str) -> Iterator[Source]:
    path = location if os.path.lexists(location) else os.path.expanduser(location)  # noqa: PTH111
    if os.path.lexists(path) or not (wildcard := _WILDCARD.search(path)):
        status = Path(path).stat()
        if is_pipe(path):
            pipe = Path(path).open("rb")  # noqa: SIM115
            yield Source(display_name(path), path, None, spool=Spool(pipe, owned=True))
        elif stat.S_ISDIR(status.st_mode):
            yield from _walk(path, len(path.rstrip("/")) + 1)
        else:
            yield _file(path, status, None)
        return
    matches = sorted(glob.glob(path, recursive=True))  # noqa: PTH207
    if not matches:
        raise InputError(f"{display_name(location)}: no file matches this pattern")
    root = path.rfind("/", 0, wildcard.start()) + 1
    found = (source for match in matches for source in _walk(match, root))
    yield from {source.path: source for source in found}.values()


def _walk(top: str, root: int) -> Iterator[Source]:
    """The files at or below `top` that are not hidden. Links are followed, but not in circles."""
    pending, seen = [top], set()
    while pending:
        path = pending.pop()
        try:
            status = Path(path).stat()
        except OSError:  # A broken link is reported when it is read or passed over.
            yield Source(display_name(path), str(Path(path).absolute()), 0, within=path[root:])
            continue
        if stat.S_ISREG(status.st_mode):
            yield _file(path, status, path[root:])
        elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in seen:
            seen.add((status.st_dev, status.st_ino))
            with blaming(display_name(path), "cannot list it"), os.scandir(path) as entries:
                visible = [entry.path for entry in entries if not entry.name.startswith(".")]
            pending += sorted(visible, reverse=True)


def _file(path: str, status: os.stat_result, within: str | None) -> Source:
    absolute = str(Path(path).absolute())  # Another process may have another working folder.
    return Source(display_name(path), absolute, status.st_size, status.st_mtime_ns, within=within)


def _remote(url: str) -> Iterator[Source]:
    from pyarrow.fs import FileSelector, FileType

    filesystem, path = resolve_url(url)
    name = display_name(url)
    wildcard = _WILDCARD.search(path)
    info = None if wildcard and "*" in path else filesystem.get_file_info(path)
    if info is not None and info.type == FileType.File:
        yield Source(name, path, info.size, info.mtime_ns, filesystem)
        return
    if wildcard and (info is None or info.type == FileType.NotFound):
        root = path.rfind("/", 0, wildcard.start()) + 1
        path, pattern = path[:root], path[root:].rstrip("/").split("/")
        name = name.rstrip("/").rsplit("/", len(pattern))[0]
    elif info is not None and info.type == FileType.Directory:
        pattern = []
    else:
        raise InputError(f"{name}: no such file or folder")
    root = len(path.rstrip("/")) + 1
    for info in filesystem.get_file_info(FileSelector(path[: root - 1] or "/", recursive=True)):
        within = info.path[root:]
        if info.is_file and "/." not in f"/{within}" and _matches(within.split("/"), pattern):
            place = f"{name.rstrip('/')}/{within}"
            yield Source(place, info.path, info.size, info.mtime_ns, filesystem, within=within)


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """Whether a path, or a folder above it, matches. `**` stands for any number of folders."""
    reached = {0}
    for step in pattern:
        if step == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], step)}
    return bool(reached)
