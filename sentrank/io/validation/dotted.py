"""Names such as `metadata.url`, which reach into a struct, a map or a JSON object."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa

from sentrank.io import arrow_types

ABSENT: Any = object()  # Stands for a key that is not there, which a null is not.


class Dotted(str):
    """A name that stands for the value at `path` within `column`."""

    column: str
    path: str

    @classmethod
    def of(cls, name: str, column: str, path: str) -> "Dotted":
        dotted = cls(name)
        dotted.column, dotted.path = column, path
        return dotted


def column_of(name: str) -> str:
    """The column that must be read for a name."""
    return name.column if isinstance(name, Dotted) else name


def splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as a key and a path below it. A key may hold dots itself."""
    return ((name[:at], name[at + 1 :]) for at in range(len(name))[::-1] if name[at] == ".")


def value_at(value: Any, path: str) -> Any:
    """The value at a path within an object or its JSON text, or ABSENT."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value, strict=False)
    if not isinstance(value, Mapping):
        return ABSENT
    if path in value:
        return value[path]
    found = (value_at(value[key], rest) for key, rest in splits(path) if key in value)
    return next((each for each in found if each is not ABSENT), ABSENT)


def type_at(kind: pa.DataType, path: str) -> pa.DataType | None:
    """The type at a path, or None if there is no such path. JSON text gives strings."""
    return None if (found := column_at(pa.nulls(0, kind), path)) is None else found.type


def column_at(array: pa.Array, path: str) -> pa.Array | None:
    """The values at a path within each row, or None if the array's type has no such path."""
    array = arrow_types.expanded(array)
    array = array.storage if isinstance(array, pa.ExtensionArray) else array
    kind = array.type
    if arrow_types.holds_bytes(kind):
        cells = arrow_types.as_string(array).view(pa.binary()).to_pylist()
        values = (value_at(cell and cell.decode(errors="replace"), path) for cell in cells)
        return pa.array(map(_as_text, values), pa.string())
    if pa.types.is_map(kind) and arrow_types.holds_bytes(kind.key_type):
        import pyarrow.compute as pc

        return pc.map_lookup(array, pa.scalar(path, kind.key_type), "last")
    if not pa.types.is_struct(kind):
        return None
    fields = dict(zip(kind.names, array.flatten(), strict=True))
    if path in fields:
        return fields[path]
    found = (column_at(fields[key], rest) for key, rest in splits(path) if key in fields)
    return next((each for each in found if each is not None), None)


def _as_text(value: Any) -> bytes | None:
    if value is None or value is ABSENT:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="backslashreplace")
