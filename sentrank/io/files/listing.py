"""From what a user typed to files: paths, folders, patterns, URLs and standard input."""

import os
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sentrank.errors import InputError, counted, warn
from sentrank.io.files.failures import blaming, status_of
from sentrank.io.files.sources import Source, Spool
from sentrank.io.files.urls import display_name, is_url


class Listing(NamedTuple):
    sources: list[Source]  # Those of a folder or a pattern have `within`.
    passed: list[str]  # Files that are left out and deserve a warning, each with the reason.


def list_location(location: str) -> Listing:
    """The files that one argument stands for, as the program that wrote them means it."""
    if location == "-":
        if sys.stdin is None:
            raise InputError("standard input is closed")
        return Listing([Source("standard input", "", None, spool=Spool(sys.stdin.buffer))], [])
    name = display_name(location)
    if "\0" in location or not location:
        raise InputError(f"{name!r} is no file name")
    with blaming(name, "cannot open it"):
        if is_url(location):
            return _search(location)
        path = location if os.path.lexists(location) else os.path.expanduser(location)  # noqa: PTH111
        if (status := status_of(path, name)) is None or stat.S_ISDIR(status.st_mode):
            return _search(path)
        if stat.S_ISREG(status.st_mode):
            return Listing([Source.local(path, status)], [])
        pipe = Spool(Path(path).open("rb"), owned=True)  # noqa: SIM115
        return Listing([Source(name, path, None, spool=pipe)], [])


def _search(location: str) -> Listing:
    from sentrank.io.files.bookkeeping import is_record, is_unfinished
    from sentrank.io.files.managed import counting_files
    from sentrank.io.files.paths import natural_order
    from sentrank.io.files.stores import LocalStore, RemoteStore

    store = RemoteStore(location) if is_url(location) else LocalStore(location)
    sources = sorted(store.files(), key=lambda source: natural_order(source.within or ""))
    if len(sources) == 1 and sources[0].within is None:
        return Listing(sources, [])
    sources = [source for source in sources if not is_record(source)]
    passed = [f"{s.within} (unfinished output)" for s in sources if s.size and is_unfinished(s)]
    finished = [source for source in sources if not is_unfinished(source)]
    return Listing(list(counting_files(finished, store, passed)), passed)


def live_locations(locations: Sequence[str]) -> Sequence[str]:
    """Several locations may be a pattern that the shell expanded, so what the pattern would leave
    out, such as the old files of a Delta table, is left out of them too.
    """
    if len(locations) < 2:
        return locations
    from sentrank.io.files.bookkeeping import is_record, is_unfinished
    from sentrank.io.files.managed import counting_files
    from sentrank.io.files.stores import LocalStore

    local = {name: str(Path(name).absolute()) for name in locations if os.path.lexists(name)}
    local.pop("-", None)
    if len(set(local.values())) < 2:
        return locations
    try:
        store = LocalStore(os.path.commonpath([*map(os.path.dirname, local.values())]))
    except ValueError:  # They lie on several drives, so they are no pattern.
        return locations
    folders = set(filter(os.path.isdir, local.values()))
    # A folder gets a slash at its end. Its own records are followed once it is listed.
    named = [store.file(path + os.sep * (path in folders)) for path in set(local.values())]
    passed = [f"{source.within} (unfinished output)" for source in named if is_unfinished(source)]
    live = [source for source in named if not (is_record(source) or is_unfinished(source))]
    files = [source for source in live if not source.path.endswith(os.sep)]
    paths = {source.path for source in counting_files(files, store, [])}
    passed += [f"{s.within} (no live part of its table)" for s in files if s.path not in paths]
    paths |= {source.path[:-1] for source in live}.intersection(folders)
    left = [name for name in locations if name not in local or local[name] in paths]
    examples = ", ".join(sorted(passed)[:5]) + (", …" if passed[5:] else "")
    if not left:
        raise InputError(
            f"none of the files that were named holds live rows: {examples}".strip(": ")
        )
    if passed:
        warn(f"passed over {counted(len(passed), 'file')}: {display_name(examples)}")
    return left


def list_sources(location: str) -> list[Source]:
    return list_location(location).sources


def is_pipe(location: str) -> bool:
    """Whether a location gives its bytes only once."""
    try:
        mode = Path(location).stat().st_mode
    except (OSError, ValueError):
        return location == "-"
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
