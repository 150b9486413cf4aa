"""Pairing documents with the files of a `structures` folder."""

import os
import stat
from pathlib import Path, PurePath

import pyarrow as pa

from sentrank.errors import InputError, ReadError
from sentrank.io.documents.discourse.alignment import locate_units
from sentrank.io.documents.discourse.analysis import Row
from sentrank.io.documents.discourse.files import read_analysis
from sentrank.io.documents.discourse.names import ENDINGS
from sentrank.io.files.failures import is_failure, one_line, status_of
from sentrank.io.files.urls import display_name
from sentrank.schema import DOCUMENT_TYPES, MAX_DOCUMENT_BYTES
from sentrank.settings import Settings

_MAX_FILE_BYTES = 4 * MAX_DOCUMENT_BYTES
_SPELLINGS = [*ENDINGS, *map(str.upper, ENDINGS)]


def attach_structures(
    table: pa.RecordBatch, folder: str, settings: Settings
) -> tuple[pa.RecordBatch, dict[int, str]]:
    """Set `units`, `tree` and `edges` from each document's file, and say which rows failed.

    A document with no file keeps the structure that it has, if any.
    """
    root = Path(os.path.realpath(Path(folder).expanduser()))
    status = status_of(root, display_name(folder))
    if status is None or not stat.S_ISDIR(status.st_mode):
        raise InputError(f"{display_name(folder)}: structures must be a folder, and this is none")
    own = {name: _column(table, name) for name in ("units", "tree", "edges")}
    reasons: dict[int, str] = {}
    paths: dict[int, Path] = {}
    rows: list[Row] = [{} for _ in range(len(table))]
    for row, (name, text) in enumerate(zip(table["id"], table["text"], strict=True)):
        if not (text.as_py() or "").strip():
            continue
        try:
            if path := _find_file(root, str(name.as_py())):
                paths[row] = Path(folder, path.relative_to(root))
                analysis, columns = read_analysis(str(path), _read, settings.encoding)
                rows[row] = columns | {"units": analysis.units}
            elif not (settings.induce or own["tree"][row].is_valid or own["edges"][row].is_valid):
                raise InputError(
                    f"{folder} has no file named by its id and one of {', '.join(ENDINGS)}; "
                    "add one for --structures, or build a structure with --induce"
                )
        except ReadError:
            raise
        except InputError as error:
            reasons[row] = str(error)

    texts = pa.array([row.get("units") for row in rows], pa.list_(pa.string()))
    units, mismatches = locate_units(table["text"], texts)
    reasons |= {row: f"{paths[row]}: {reason}" for row, reason in mismatches.items()}
    choice = pa.array([n + len(rows) * bool(row) for n, row in enumerate(rows)], pa.int64())
    for name, given in own.items():
        read = units if name == "units" else pa.array([row.get(name) for row in rows], given.type)
        if name in table.schema.names:
            read, table = pa.concat_arrays([given, read]).take(choice), table.drop_columns(name)
        table = table.append_column(name, read)
    return table, reasons


def _column(table: pa.RecordBatch, name: str) -> pa.Array:
    return table[name] if name in table.schema.names else pa.nulls(len(table), DOCUMENT_TYPES[name])


def _find_file(root: Path, name: str) -> Path | None:
    if "\0" in name:
        return None
    stem = root / f"{name}.x"
    home = Path(os.path.realpath(stem.parent))
    if PurePath(name).anchor or ".." in stem.parts or not home.is_relative_to(root):
        raise InputError("its id leads out of the structures folder")
    candidates = (root / f"{name}{ending}" for ending in _SPELLINGS)
    return next(filter(_is_file, candidates), None)


def _is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, this also answers for a name that is too long."""
    status = status_of(path, str(path))
    return status is not None and stat.S_ISREG(status.st_mode)


def _read(location: str) -> bytes:
    try:
        if Path(location).stat().st_size > _MAX_FILE_BYTES:
            raise InputError(f"{location}: it is over the limit of {_MAX_FILE_BYTES >> 20} MiB")
        return Path(location).read_bytes()
    except OSError as error:
        kind = ReadError if is_failure(error) else InputError
        raise kind(f"{location}: {one_line(error)}") from None
