"""The live files of a Delta table, as its own library finds them."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from sentrank.errors import InputError, import_extra
from sentrank.io.files.failures import one_line, status_of

Partition = tuple[tuple[str, pa.Scalar], ...]

ADVICE = (
    "load it with a library that knows it, such as polars or DuckDB, and pass that table to "
    "sentrank in Python, or export it to Parquet"
)
# With these, a data file still holds its rows as they are. The last two are checked for use.
_HARMLESS_FEATURES = {
    *("timestampNtz", "typeWidening", "v2Checkpoint", "vacuumProtocolCheck", "variantType"),
    *("columnMapping", "deletionVectors"),
}


def live_files(folder: str, name: str) -> dict[str, Partition]:
    """The paths below a local table's folder that make its latest version."""
    deltalake = import_extra("deltalake", "delta", f"{name}: reading a Delta table")
    try:
        table = deltalake.DeltaTable(Path(folder).resolve().as_uri())
        actions = pa.table(table.get_add_actions(flatten=True))
    except Exception as error:  # For a damaged log, the library raises no narrower type.
        cause = f"cannot read this Delta table ({one_line(error)})"
        raise InputError(f"{name}: {cause}; {ADVICE}") from None
    if obstacle := _obstacle(table, actions):
        raise InputError(f"{name}: sentrank cannot read a Delta table with {obstacle}; {ADVICE}")
    columns = [(key, actions[f"partition.{key}"]) for key in table.metadata().partition_columns]
    return {
        _path_below(folder, logged, name): tuple((key, values[row]) for key, values in columns)
        for row, logged in enumerate(actions["path"].to_pylist())
    }


def _obstacle(table: Any, actions: pa.Table) -> str | None:
    features = set(table.protocol().reader_features or ())
    if table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none":
        return "column mapping"
    vectors = [actions[key] for key in actions.column_names if key.startswith("deletion_vector")]
    are_unused = vectors and all(column.null_count == len(column) for column in vectors)
    if "deletionVectors" in features and not are_unused:
        return "deletion vectors"
    unknown = sorted(features - _HARMLESS_FEATURES)
    return f"the feature {unknown[0]}" if unknown else None


def _path_below(folder: str, logged: str, name: str) -> str:
    path = unquote(logged)
    if (
        not Path(path).anchor
        and ".." not in Path(path).parts
        and status_of(Path(folder, path), name)
    ):
        return path
    file = path.rpartition("/")[2]
    raise InputError(f"{name}: this Delta table lists {file}, which is not in its folder; {ADVICE}")
