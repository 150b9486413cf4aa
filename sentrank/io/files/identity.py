"""Whether a file is still the one that was listed, and whether an output is one of the inputs."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from sentrank.errors import InputError
from sentrank.io.files.sources import Source, blaming, display_name, is_url, resolve_url

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1


def changed(sources: Iterable[Source]) -> Iterator[tuple[Source, int | None]]:
    """The files that are gone, or no longer have the size and time as listed, with their sizes."""
    files = (source for source in sources if source.spool is None)
    for filesystem, group in groupby(files, lambda source: source.filesystem):
        some = list(group)
        with blaming(some[0].name, "cannot check that it is unchanged"):
            stamps = _stamps(filesystem, [source.path for source in some])
        for source, stamp in zip(some, stamps, strict=True):
            if not _is_as_listed(source, stamp):
                yield source, stamp[0]


def refuse_overwriting(outputs: Iterable[str], sources: Sequence[Source]) -> None:
    """Refuse an output that is one of these files, however it is spelt, "-" included."""
    for output in outputs:
        for source in _same_files(output, sources):
            name = "standard output" if output == "-" else display_name(output)
            raise InputError(
                f"{name}: this output is also the input {source.name}; write to another file"
            )


def _same_files(output: str, sources: Sequence[Source]) -> Iterator[Source]:
    filesystem, path = resolve_url(output) if is_url(output) else (None, output)
    if _is_local(filesystem):
        target = _status(_STANDARD_OUTPUT if output == "-" else os.path.expanduser(path))  # noqa: PTH111
        if target is None or not stat.S_ISREG(target.st_mode):
            return
        for source in sources:
            if _is_local(source.filesystem) and source.size in (None, target.st_size):
                found = _status(source.path if source.spool is None else _STANDARD_INPUT)
                if found is not None and os.path.samestat(found, target):
                    yield source
        return
    for source in sources:
        if source.path == path and not _is_local(source.filesystem):
            with blaming(display_name(output), "cannot write it"):
                stamps = [_stamps(store, [path]) for store in (filesystem, source.filesystem)]
            if stamps[0] == stamps[1]:  # Two stores may have the same path.
                yield source


def _is_local(filesystem: Any) -> bool:
    return filesystem is None or filesystem.type_name == "local"


def _status(file: str | int) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        return os.stat(file)  # noqa: PTH116
    return None


def _stamps(filesystem: Any, paths: list[str]) -> list[tuple[int | None, int | None]]:
    """The size and the modification time of each file."""
    if filesystem is not None:
        return [(info.size, info.mtime_ns) for info in filesystem.get_file_info(paths)]
    found = map(_status, paths)
    return [(each.st_size, each.st_mtime_ns) if each else (None, None) for each in found]


def _is_as_listed(source: Source, stamp: tuple[int | None, int | None]) -> bool:
    size, modified = stamp
    if source.filesystem is None or modified is None or source.modified is None:
        return (size, modified) == (source.size, source.modified)
    # S3 lists times in milliseconds, but gives one file's in whole seconds.
    return size == source.size and abs(modified - source.modified) < 10**9
