"""The record of what decided a run's rows: in each output, and for resuming."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from types import FunctionType
from typing import Any

from sentrank import __version__
from sentrank.engine.method import Call
from sentrank.engine.outputs.tables import OutputTable
from sentrank.io.files.sources import display_name
from sentrank.io.reference_files import source_at
from sentrank.run.options import Placing
from sentrank.run.pipeline import Run
from sentrank.schema import METADATA_KEY, SCHEMA_VERSION, stemmer_version
from sentrank.settings import PATH_OPTIONS, Settings

MANIFEST_VERSION = 2
_RECORDED = [name for name, option in Settings.options.items() if option.about.recorded]
_PRIVATE = ("query", "highlights", "reader", "stopwords", "bonus_words", "stigma_words")


def metadata_of(
    given: Settings, calls: Sequence[Call], table: str, **details: Any
) -> dict[bytes, bytes]:
    """What an output's schema records of how it was made.

    Outputs are passed on, so it tells neither what somebody looked for nor where files lie.
    """
    settings = {name: vars(given)[name] for name in _RECORDED}
    settings |= {name: _base_name(path) for name in PATH_OPTIONS if (path := settings[name])}
    settings |= {name: _digest(value) for name in _PRIVATE if (value := settings[name])}
    methods = {each.label: {"method": each.method.name, **dict(each.options)} for each in calls}
    record = {
        "table": table,
        "schema_version": SCHEMA_VERSION,
        "package_version": __version__,
        "settings": {"methods": methods, **settings, **details},
    }
    return {METADATA_KEY: json.dumps(record).encode()}


def manifest_of(run: Run, table: OutputTable, placing: Placing) -> dict[str, Any]:
    """Files that settings name are known by what they hold, and functions by what they do."""
    from sentrank.run.fingerprint import fingerprint

    record = json.loads(
        metadata_of(run.settings, run.calls, table.name, **table.settings)[METADATA_KEY]
    )
    digests = {
        name: (_folder_digest if Path(path).expanduser().is_dir() else _file_digest)(path)
        for name, option in PATH_OPTIONS.items()
        if isinstance(path := vars(run.settings)[name], str)
        and (object not in option.types or Path(path).expanduser().is_dir())
    }
    return {
        "manifest_version": MANIFEST_VERSION,
        "package_version": record["package_version"],
        "stemmer": stemmer_version() if run.settings.stem else None,
        "table": record["table"],
        "shards": placing.task and placing.task.total,
        "per_file": placing.per_file,
        **record["settings"],
        **digests,
        "functions": [fingerprint(function) for function in _own_functions(run, table)],
        "input": run.corpus.fingerprint() if run.corpus.divisible else None,
    }


def _own_functions(run: Run, table: OutputTable) -> Iterator[Any]:
    """The caller's methods, and any tokenizer or model that was given as an object."""
    for call in run.calls:
        if not isinstance(call.method.function, FunctionType):
            yield call.method.function
    tables = [table, *(getattr(each, "table", None) for each in getattr(table, "additions", ()))]
    for budget in filter(None, (getattr(each, "budget", None) for each in tables)):
        if budget.tokenizer is not None:
            yield budget.tokenizer.identity
    values = (vars(run.settings)[name] for name in _RECORDED)
    yield from (each for each in values if not isinstance(each, str | int | float | tuple | None))


def _base_name(path: Any) -> Any:
    """A URL also loses its credentials."""
    return PurePath(display_name(path)).name if isinstance(path, str) else _kind_of(path)


def _digest(value: Any) -> str:
    return f"sha256:{hashlib.sha256(json.dumps(value).encode()).hexdigest()}"


def _kind_of(value: Any) -> str:
    return str(getattr(value, "__qualname__", type(value).__qualname__))


def difference(saved: dict[str, Any], wanted: dict[str, Any]) -> str | None:
    """Why a run cannot go on from another, in words."""
    changed = [name for name in wanted if saved.get(name) != wanted[name]]
    if not changed:
        return None
    if changed[0].endswith("_version"):
        return "another version of sentrank started it"
    if changed[0] == "stemmer" and saved.get("stemmer") and wanted["stemmer"]:
        return f"it was started with PyStemmer {saved['stemmer']}, and this is {wanted['stemmer']}"
    if "table" in changed:
        return f"it holds {saved.get('table')}, not {wanted['table']}"
    if "shards" in changed:
        before, now = (each.get("shards") or "no" for each in (saved, wanted))
        return f"it was started with {before} shards, and this run has {now} shards"
    if changed[0] == "functions":
        return "a function or tokenizer has changed, or holds what cannot be compared"
    if changed[0] == "input":
        return "the input has changed (the files' names, sizes or modification times)"
    names = [name for name in changed if name != "stemmer"] or changed
    return f"the settings have changed ({', '.join(names)})"


def _file_digest(location: str) -> str:
    digest = hashlib.sha256()
    with source_at(location).open() as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _folder_digest(folder: str) -> str:
    root = Path(folder).expanduser()
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, root.rglob("*"))):
        status = path.stat()
        digest.update(ascii((path.relative_to(root), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()
