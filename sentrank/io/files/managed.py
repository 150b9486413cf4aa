"""Folders whose own records say which files count: Delta, Hugging Face and Spark's output."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from sentrank.errors import InputError, ReadError
from sentrank.io.files import delta
from sentrank.io.files.paths import below
from sentrank.io.files.sources import Source
from sentrank.io.files.stores import Store

_DELTA_LEFTOVERS = re.compile(r".*\.parquet|(.*/)?deletion_vector_[^/]*|_[^=/]*/.*|metadata/.*")
_HUGGING_FACE = "Hugging Face data set"
_HUGGING_FACE_LEFTOVERS = re.compile(
    r"state\.json|dataset_(info|dict)\.json|cache-[^/]*\.arrow|tmp\w{8}|[^/]*\.lock"
)
_ICEBERG_VERSION = re.compile(r"(v[0-9]+|[0-9]{5}(-.*)?)(\.gz)?\.metadata\.json(\.gz)?")
_NOTHING = re.compile(r"(?!)")
_STREAM_LOG = re.compile(r"[0-9]+(\.compact)?")


class _Table(NamedTuple):
    """Its functions take a path below its folder."""

    folder: str
    kind: str
    partition_of: Callable[[str], delta.Partition | None]  # None for a file that does not count.
    leftovers: re.Pattern[str]  # What the format itself leaves there, which needs no warning.
    has_splits: bool = False  # Whether each of its folders is a table of that split.


def counting_files(sources: list[Source], store: Store, passed: list[str]) -> Iterator[Source]:
    """The files that their tables count, and those outside any. Strays are added to `passed`."""
    rules = store.rules

    @cache
    def table_around(folder: str) -> _Table | None:
        parent, name = rules.split(folder)
        # Above the folder that was named, only a table of which that is a part matters.
        climbs = len(folder) > len(store.root) or "=" in name or name == "data"
        outer = table_around(parent) if climbs and parent not in ("", folder) else None
        if outer and outer.kind == _HUGGING_FACE:  # A folder that it disowns is no split of it.
            is_disowned = outer.partition_of(below(folder, outer.folder, rules)) is None
            if is_disowned or (table := _table_at(folder, store)) is None:
                return outer
            is_split = outer.has_splits and len(folder) > len(store.root)
            return _as_split(table, name) if is_split else table
        return _table_at(folder, store) or outer

    for source in sources:
        if (table := table_around(rules.dirname(source.path))) is None:
            yield source
            continue
        path = below(source.path, table.folder, rules)
        if (partition := table.partition_of(path)) is not None:
            yield replace(source, partition=partition)
        elif not table.leftovers.fullmatch(path):
            passed.append(f"{source.within} (no part of the {table.kind})")


def _table_at(folder: str, store: Store) -> _Table | None:
    names = store.names(folder)
    if "_delta_log" in names:
        if store.filesystem is not None and store.filesystem.type_name != "local":
            raise InputError(
                f"{store.display(folder)}: sentrank reads a Delta table only from a local folder; "
                f"copy it there, or {delta.ADVICE}"
            )
        files = delta.live_files(folder, store.display(folder))
        return _Table(folder, "Delta table", files.get, _DELTA_LEFTOVERS)
    if kind := _unreadable_kind(folder, names, store):
        raise InputError(
            f"{store.display(folder)}: this is an Apache {kind} table, whose files may hold "
            f"deleted rows; {delta.ADVICE}"
        )
    is_saved = "state.json" in names and any(name.endswith(".arrow") for name in names)
    if is_saved or "dataset_dict.json" in names or "dataset_info.json" in names:
        counts = _hugging_face_files(folder, names, store)
        return _Table(
            folder,
            _HUGGING_FACE,
            _plain(counts),
            _HUGGING_FACE_LEFTOVERS,
            "dataset_dict.json" in names,
        )
    if any(name.startswith(("_started_", "_committed_")) for name in names):
        counts = _databricks_files(folder, names, store)
        return _Table(folder, "committed output", _plain(counts), _NOTHING)
    if "_spark_metadata" in names:
        committed = _committed_files(folder, store)
        is_logged = _plain(lambda path: path.rpartition("/")[2] in committed)
        return _Table(folder, "stream's committed output", is_logged, _NOTHING)
    return None


def _as_split(table: _Table, name: str) -> _Table:
    split = (("split", pa.scalar(name)),)
    return table._replace(partition_of=lambda p: None if table.partition_of(p) is None else split)


def _databricks_files(folder: str, names: set[str], store: Store) -> Callable[[str], bool]:
    """A file names its transaction, whose mark lists the files that it added and removed."""
    added, removed = set[str](), set[str]()
    marks = (re.fullmatch(r"_(started|committed)_(\w+)", name) for name in names)
    transactions = set()
    for mark in filter(None, marks):
        transactions.add(mark[2])
        if mark[1] == "committed":
            with _record(store.file(f"{folder}/{mark[0]}")) as record:
                added.update(record.get("added", ()))
                removed.update(record.get("removed", ()))

    def counts(path: str) -> bool:
        # Old marks are deleted in time, and the files that they added stay.
        named = re.search(r"tid-([0-9]+)", path)
        is_marked = "/" not in path and named is not None and named[1] in transactions
        return path not in removed and (path in added or not is_marked)

    return counts


def _plain(counts: Callable[[str], bool]) -> Callable[[str], delta.Partition | None]:
    return lambda path: () if counts(path) else None


def _unreadable_kind(folder: str, names: set[str], store: Store) -> str | None:
    def inside(name: str) -> set[str]:
        return store.names(store.rules.join(folder, name)) if name in names else set()

    if any(name.startswith(".hoodie") for name in names):
        return "Hudi"
    if any(map(_ICEBERG_VERSION.fullmatch, inside("metadata"))):
        return "Iceberg"
    return "Paimon" if "snapshot" in names and "schema-0" in inside("schema") else None


def _hugging_face_files(folder: str, names: set[str], store: Store) -> Callable[[str], bool]:
    if "dataset_dict.json" in names:
        with _record(store.file(f"{folder}/dataset_dict.json")) as record:
            splits = set(record["splits"])
        _check_present(splits - names, folder, store)
        return lambda path: path.partition("/")[0] in splits
    if "state.json" not in names:  # The library's cache, or a copy of a repository.
        return lambda path: not _HUGGING_FACE_LEFTOVERS.fullmatch(path)
    with _record(store.file(f"{folder}/state.json")) as record:
        files = {file["filename"] for file in record["_data_files"]}
        has_indices = record.get("_indices_data_files") or record.get("_indices_files")
    if has_indices:
        raise InputError(
            f"{store.display(folder)}: this Hugging Face data set selects its rows by an index "
            "file; load it with `datasets.load_from_disk` and save it again"
        )
    _check_present(files - names, folder, store)
    return files.__contains__


def _check_present(missing: set[str], folder: str, store: Store) -> None:
    if missing:
        lacked = min(map(str, missing))
        raise InputError(f"{store.display(folder)}: this Hugging Face data set lacks {lacked}")


def _committed_files(folder: str, store: Store) -> set[str]:
    """The names in the log of a Spark stream. Its paths are those of where it was written."""
    log, committed = store.rules.join(folder, "_spark_metadata"), set()
    batches = {
        int(name.partition(".")[0]): name
        for name in store.names(log)
        if _STREAM_LOG.fullmatch(name)
    }
    for number in sorted(batches, reverse=True):
        source = store.file(f"{log}/{batches[number]}")
        with source.open() as stream, _understanding(source):
            entries = [json.loads(line) for line in stream.read().splitlines()[1:] if line]
            committed |= {unquote(entry["path"]).rpartition("/")[2] for entry in entries}
        if batches[number].endswith(".compact"):  # It repeats all earlier ones.
            break
    return committed


@contextmanager
def _record(source: Source) -> Iterator[Any]:
    with source.open() as stream, _understanding(source):
        yield json.loads(stream.read())


@contextmanager
def _understanding(source: Source) -> Iterator[None]:
    try:
        yield
    except ReadError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError(
            f"{source.name}: cannot tell from it which files count; copy the data files elsewhere"
        ) from None
