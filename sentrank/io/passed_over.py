"""Files that lie beside a corpus and are no part of it: notes, and what sentrank wrote there."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from posixpath import basename, dirname
from typing import Any, NamedTuple

import pyarrow as pa

from sentrank.errors import InputError, ReadError, counted, warn
from sentrank.io.files.bookkeeping import is_underscored
from sentrank.io.files.paths import natural_order
from sentrank.io.files.sources import Source, display_name, split_ending
from sentrank.io.formats import ARROW, CSV, HTML, JSON, PARQUET, Format
from sentrank.io.reader import Reader
from sentrank.io.validation.column_names import NoTextError
from sentrank.schema import METADATA_KEY, PHRASE_FIELDS, SENTENCE_FIELDS, SUMMARY_FIELDS

_NOTE = re.compile(
    r"((read[-_]?me|licen[cs]e)([-_. ].*)?|licenses|copying|copyright|notice|authors|contributors"
    r"|contributing|change(s|log)|citation|code_of_conduct|data(set)?[-_]?(card|sheet)|manifest"
    r"|requirements|version|checksums?|(md5|sha[0-9]+)sums?)\.(txt|text|md|markdown|html?|pdf|docx)"
    r"|dataset_infos\.json",
    re.IGNORECASE,
)
_PART = re.compile(r"part-([0-9]{5}-)?[0-9]{12}\.parquet")
# The first columns, or keys, of each kind of result.
_SIGNATURES = (
    ["id", *(field.name for field in SENTENCE_FIELDS)],
    ["id", *(field.name for field in SUMMARY_FIELDS)],
    ["id", *(field.name for field in PHRASE_FIELDS)],
    ["method", "measure", "mean", "low", "high", "documents"],
    ["id", "method", "measure", "value"],
    ["statistic", "method", "measure", "ratings", "other"],
    ["model", "version", "package_version"],
)
_REPORT_MARK = b'<meta name="generator" content="sentrank '
_FIRST_ROW_BYTES = 1 << 20


class Candidate(NamedTuple):
    """A file of a folder. A table has a reader, or a fault that matters only if it is wanted."""

    source: Source
    kind: Format
    is_shard: bool  # Whether it is named as a part of a data set.
    reader: Reader | None
    fault: InputError | None

    @property
    def is_table(self) -> bool:
        return self.kind.is_table

    @property
    def folder(self) -> str:
        return dirname(self.source.within or "")


def corpus_files(files: list[Candidate], passed: list[str]) -> list[Candidate]:
    """The files that hold a folder's documents. The others are added to `passed`."""

    def without(left_out: list[Candidate], reason: str) -> list[Candidate]:
        passed.extend(f"{file.source.within} ({reason})" for file in left_out)
        paths = {file.source.path for file in left_out}
        return [file for file in files if file.source.path not in paths]

    files = without(_results_beside_documents(files), "written by sentrank")
    files = without(_underscored_beside_shards(files), "a name in its path starts with _")
    is_mixed = len({file.kind.name for file in files}) > 1
    files = without(_notes_beside_tables(files), "a note beside tables")
    textless = [file for file in files if isinstance(file.fault, NoTextError)]
    if is_mixed and len(textless) < len(files):
        files = without(textless, "no text column")
    for file in files:
        if file.fault is not None:
            raise file.fault
    return files


def is_note(source: Source) -> bool:
    """Whether a file is named as one that describes data, such as README.md."""
    stem, ending, _ = split_ending(basename(source.within or ""))
    return _NOTE.fullmatch(stem + ending) is not None


def is_own_part(source: Source) -> bool:
    return _PART.fullmatch(basename(source.within or "")) is not None


def holds_results(schema: pa.Schema, readable: Sequence[str] = ("documents",)) -> bool:
    """Whether sentrank wrote it, as another kind of table than these."""
    try:
        return bool(json.loads((schema.metadata or {})[METADATA_KEY])["table"] not in readable)
    except (KeyError, TypeError, ValueError, RecursionError):
        return False


def open_table(source: Source, stream: pa.NativeFile) -> tuple[pa.Schema, Any]:
    """The schema of a Parquet or Arrow file, and a function that reads all of it."""
    magic = stream.read_at(6, 0)
    stream.seek(0)
    if magic.startswith(b"PAR1"):
        import pyarrow.parquet as pq

        # A remote file is a Python object, which Arrow's own threads should not hold.
        is_local = source.filesystem is None
        parquet = pq.ParquetFile(stream, pre_buffer=is_local)
        return parquet.schema_arrow, lambda: parquet.read(use_threads=is_local)
    file = (pa.ipc.open_file if magic == b"ARROW1" else pa.ipc.open_stream)(stream)
    return file.schema, file.read_all


def examples_of(passed: Sequence[str]) -> str:
    first = sorted(passed, key=natural_order)[:5]
    return display_name(", ".join(first)) + (", …" if passed[5:] else "")


def warn_of(passed: Sequence[str], name: str) -> None:
    if passed:
        warn(f"{name}: passed over {counted(len(passed), 'file')}: {examples_of(passed)}")


def _results_beside_documents(files: list[Candidate]) -> list[Candidate]:
    """None where the results are all there is, as they are then what is asked for."""
    results, others = [], []
    for file in files:
        if _is_result(file):
            results.append(file)
        else:
            others.append(file.source)
    if any(is_own_part(file.source) and not file.folder for file in results):
        others = [source for source in others if not (is_note(source) or is_underscored(source))]
    return results if others else []


def _underscored_beside_shards(files: list[Candidate]) -> list[Candidate]:
    """Among other documents, those in a folder such as `_posts` are read."""
    plain = [file for file in files if not (is_note(file.source) or is_underscored(file.source))]
    if not any(file.kind is PARQUET or (file.is_table and file.is_shard) for file in plain):
        return []
    only_tables = all(file.is_table for file in plain)
    return [f for f in files if is_underscored(f.source) and (only_tables or f.is_table)]


def _notes_beside_tables(files: list[Candidate]) -> list[Candidate]:
    """Among other documents, a note is one more, unless a table lies in its own folder."""
    notes = [file for file in files if is_note(file.source)]
    data = [file for file in files if not is_note(file.source)]
    if data and all(file.is_table for file in data):
        return notes
    folders = {file.folder for file in data if file.reader}
    return [file for file in notes if file.is_table or file.folder in folders]


def _is_result(file: Candidate) -> bool:
    source, columns = file.source, file.reader.names if file.reader else None
    try:
        if file.kind is HTML:  # Remote pages are not each fetched twice for this.
            return source.filesystem is None and _REPORT_MARK in source.head(1024)
        if file.kind in (CSV, JSON):
            return _has_signature(_first_names(source, file.kind) if columns is None else columns)
        # The columns, where they are known, spare opening every shard again.
        if file.kind in (PARQUET, ARROW) and (columns is None or _has_signature(columns)):
            with source.open_seekable("file") as stream:
                return holds_results(open_table(source, stream)[0], ("documents", "enriched"))
    except ReadError:
        raise
    except InputError:  # Its reader says what is wrong.
        pass
    return False


def _has_signature(columns: Sequence[str]) -> bool:
    return any(list(columns[: len(signature)]) == signature for signature in _SIGNATURES)


def _first_names(source: Source, kind: Format) -> list[str]:
    head = source.head(_FIRST_ROW_BYTES).decode("utf-8-sig", "replace")
    if kind is CSV:
        return re.split(r"[,\t]", head.partition("\n")[0].strip().replace('"', ""))
    with suppress(ValueError, RecursionError):
        first = json.JSONDecoder().raw_decode(head.lstrip("[ \r\n"))[0]
        return list(first) if isinstance(first, dict) else []
    return []
