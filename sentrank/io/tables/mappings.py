"""Rows that are Python mappings, as lists and JSON give them, turned into columns."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sentrank.errors import excerpt
from sentrank.io.reader import Column, Request
from sentrank.io.validation.column_names import (
    TEXT_ROLES,
    USUAL_TEXT_NAMES,
    ColumnNames,
    match_columns,
    plain_name,
)
from sentrank.io.validation.dotted import ABSENT, Dotted, column_of, value_at
from sentrank.io.validation.from_python import describe, is_missing


def keys_of(items: Iterable[Any]) -> list[str]:
    """The column names of some rows, in order of appearance."""
    keys: dict[Any, Any] = {}
    for item in items:
        if isinstance(item, Mapping):
            keys.update(item)
    return [key for key in keys if isinstance(key, str)]


def match_keys(
    names: Sequence[str], items: Sequence[Any], request: Request, place: str, **options: Any
) -> ColumnNames:
    """`match_columns`, where a dotted name counts if one of these rows has it."""

    def holds(name: Dotted) -> bool:
        cells = (item.get(name.column) for item in items if isinstance(item, Mapping))
        return any(value_at(cell, name.path) is not ABSENT for cell in cells)

    return match_columns(names, request, place, holds, **options)


def keys_beside_text(items: Iterable[Any], chosen: ColumnNames) -> set[str]:
    """The keys that rows with a text have values for, and that are therefore no text."""
    texts = [chosen.roles[role] for role in TEXT_ROLES if role in chosen.roles]
    keys: set[str] = set()
    for item in items:
        is_new = isinstance(item, Mapping) and not keys.issuperset(item)
        if is_new and any(item.get(column_of(name)) is not None for name in texts):
            keys.update(key for key, value in item.items() if value is not None)
    return {key for key in keys if plain_name(str(key)) not in USUAL_TEXT_NAMES}


def columns_of(
    items: Sequence[Any],
    chosen: ColumnNames,
    faults: dict[int, str],
    beside_text: Collection[str] = (),
    verbatim: Collection[str] = (),
) -> tuple[dict[str, Column], dict[str, Column]]:
    """The columns and the kept columns. The `verbatim` ones tell ABSENT from None."""
    roles = {"text": "text"} | chosen.roles
    rows = _spelt_alike(items, chosen.sources, roles["text"], faults)

    def cells(name: str, absent: Any = None) -> list[Any]:
        if not isinstance(name, Dotted):
            return [row.get(name, absent) for row in rows]
        values = (value_at(row.get(name.column), name.path) for row in rows)
        return [absent if value is ABSENT else value for value in values]

    columns: dict[str, Column] = {role: cells(name) for role, name in roles.items()}
    texts = [columns[role] for role in TEXT_ROLES if role in columns]
    for row, text in enumerate(columns["text"]):
        if text is None and all(column[row] is None for column in texts):
            for key in _possible_texts(rows[row], {*beside_text, *roles.values()}):
                cause = f"it has no {excerpt(chosen.text_name)}, but has {excerpt(key)}"
                faults.setdefault(row, f"{cause}; give the text the same key in every row")
    kept = chosen.kept.items()
    return columns, {key: cells(name, ABSENT if key in verbatim else None) for key, name in kept}


def _spelt_alike(
    items: Sequence[Any], names: list[str], text: str, faults: dict[int, str]
) -> list[Mapping[Any, Any]]:
    """Each row as a mapping that has these names, however it spells them itself."""
    by_plain_name = {plain_name(name): name for name in names}
    spellings: dict[Any, str | None] = {name: name for name in names}
    rows = []
    for row, item in enumerate(items):
        if isinstance(item, str | bytes):
            item = {text: item}
        elif not isinstance(item, Mapping):
            if not is_missing(item):
                cause = f"a document must be a string or an object, not {describe(item)}"
                faults.setdefault(row, cause)
            item = {}
        elif not all(name in item for name in names):
            for key in item:
                if key not in spellings:
                    spellings[key] = by_plain_name.get(plain_name(str(key)))
            item = {spellings[key]: value for key, value in item.items()} | dict(item)
        rows.append(item)
    return rows


def _possible_texts(row: Mapping[Any, Any], known: Collection[str]) -> Iterable[str]:
    for key, value in row.items():
        if isinstance(key, str) and key not in known and isinstance(value, str | list) and value:
            is_usual = plain_name(key) in (*TEXT_ROLES, *USUAL_TEXT_NAMES)
            if is_usual or (isinstance(value, str) and " " in value.strip()):
                yield key
