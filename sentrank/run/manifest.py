"""The record of what decided a run's rows: in each output, and for resuming."""

import hashlib
import json
from pathlib import Path
from typing import Any

import pyarrow as pa

from sentrank import __version__
from sentrank.io.files.sources import display_name
from sentrank.io.reference_files import source_at
from sentrank.run.pipeline import Run
from sentrank.schema import METADATA_KEY, SCHEMA_VERSION, stemmer_version
from sentrank.settings import PATH_OPTIONS, Settings

MANIFEST_VERSION = 1
_RECORDED = [name for name, option in Settings.options.items() if option.about.recorded]


def metadata_of(run: Run, table: str, **details: Any) -> dict[bytes, bytes]:
    """What an output's schema records of how it was made."""
    settings = {name: vars(run.settings)[name] for name in _RECORDED}
    # A URL may hold credentials.
    settings |= {name: display_name(path) for name in PATH_OPTIONS if (path := settings[name])}
    methods = {each.label: {"method": each.method.name, **dict(each.options)} for each in run.calls}
    record = {
        "table": table,
        "schema_version": SCHEMA_VERSION,
        "package_version": __version__,
        "settings": {"methods": methods, **settings, **details},
    }
    return {METADATA_KEY: json.dumps(record).encode()}


def manifest_of(run: Run, schema: pa.Schema) -> dict[str, Any]:
    """Files that settings name are known by what they hold, wherever they lie."""
    record = json.loads(schema.metadata[METADATA_KEY])
    digests = {
        name: (_folder_digest if option.about.metavar == "DIR" else _file_digest)(path)
        for name, option in PATH_OPTIONS.items()
        if (path := vars(run.settings)[name])
    }
    return {
        "manifest_version": MANIFEST_VERSION,
        "package_version": record["package_version"],
        "stemmer": stemmer_version() if run.settings.stem else None,
        "table": record["table"],
        **record["settings"],
        **digests,
        "input": run.corpus.fingerprint() if run.corpus.divisible else None,
        "columns": [f"{field.name}: {field.type}" for field in schema],
    }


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
    if changed[0] == "input":
        return "the input has changed (the files' names, sizes or modification times)"
    names = [name for name in changed if name not in ("columns", "stemmer")] or changed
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
