"""Columns as the text of JSON Lines and CSV, a whole array at a time."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from sentrank.buffers import encode, list_array, present, scratch, string_array, strings_of, taken
from sentrank.errors import InputError, excerpt
from sentrank.io import arrow_types
from sentrank.io.arrow_types import VERBATIM
from sentrank.io.files.sources import one_line
from sentrank.io.validation.from_python import json_text_of
from sentrank.kernels.arrays import Strings
from sentrank.kernels.formats.quoting import LONGEST_ESCAPE, SPARE_BYTES, quote_json

# What makes a spreadsheet take a cell for a formula, also after it has trimmed the cell.
_FORMULA = r"^([\t\r]|\s*[=+\-@])"
_FORMULA_STARTS = np.isin(np.arange(256), list(b"\t\n\v\f\r =+-@"))
_TEXT_IDS = {kind.id for kind in (pa.string(), pa.large_string(), pa.string_view())}
_INDICES, _SPELLING = pa.list_(pa.int64()), pc.CastOptions(pa.list_(pa.string()))
_USUAL_GROWTH = 1.125


def json_lines(batch: pa.RecordBatch) -> Any:
    """The bytes of one JSON object and a line end for each row."""
    texts = []
    for field, column in zip(batch.schema, batch.columns, strict=True):
        with writing_as_text(field):
            texts.append(_member(column))
    names = batch.schema.names
    if any(column.type == VERBATIM and column.null_count for column in batch.columns):
        return strings_of(_sparse_objects(names, texts, batch.columns)).data
    return strings_of(_objects(names, texts, len(batch), "}\n")).data


def json_values(array: pa.Array, spell_nulls: bool) -> pa.Array:
    """The JSON text of each value."""
    return _or_null(array) if spell_nulls else _json(array)


@contextmanager
def writing_as_text(field: pa.Field) -> Iterator[None]:
    """Name the column of a value that has no spelling, such as a time in an unknown zone."""
    try:
        yield
    except MemoryError:
        raise
    except (pa.ArrowException, ValueError, ArithmeticError, LookupError) as error:
        raise InputError(
            f"column {excerpt(field.name)} holds a value of type {excerpt(str(field.type))} that "
            f"cannot be written as text ({one_line(error)}); Arrow output can hold it"
        ) from None


def csv_cells(array: pa.Array, escape_formulas: bool) -> pa.Array:
    """A column as Arrow's CSV writer can take it: lists and structs are JSON."""
    array = _plain(array)
    if not (array.type.num_fields or _is_text(array.type)):
        return array
    text = arrow_types.as_string(array) if _is_text(array.type) else _json(array)
    if not escape_formulas:
        return text
    data, offsets = strings_of(text)
    if not _FORMULA_STARTS[data[offsets[:-1][np.diff(offsets) > 0]]].any():
        return text
    return pc.replace_substring_regex(text, _FORMULA, r"'\1", max_replacements=1)


def _plain(array: pa.Array) -> pa.Array:
    """Decode an array, and spell as strings the types that neither format has."""
    if _is_text(array.type) or types.is_integer(array.type):
        return array
    array = arrow_types.expanded(array)
    kind = array.type
    if types.is_decimal(kind) and abs(kind.scale) > kind.precision:
        _cast_to_text(array)  # Its scale may have no spelling.
    if _is_text(kind) or kind.num_fields or _is_literal(kind):
        return array.cast(pa.float32()) if types.is_float16(kind) else array
    if types.is_timestamp(kind) or types.is_date(kind) or types.is_time(kind):
        if types.is_timestamp(kind) and kind.tz:  # With a zone, Arrow checks no range.
            _cast_to_text(array.view(pa.timestamp(kind.unit)))
        return pc.replace_substring(_cast_to_text(array), " ", "T", max_replacements=1)
    if types.is_null(kind):
        return pa.nulls(len(array), pa.string())
    if getattr(kind, "storage_type", None) is not None and kind != pa.uuid():
        return _plain(array.storage)
    return pa.array(
        [cell if cell is None else _spelt(cell) for cell in array.to_pylist()], "string"
    )


def _cast_to_text(array: pa.Array) -> pa.Array:
    """Arrow does not fail on a value out of range, but writes a remark in its place."""
    text = array.cast(pa.string())
    if pc.any(pc.starts_with(text, "<")).as_py():
        raise OverflowError("it is out of range")
    return text


def _json(array: pa.Array) -> pa.Array:
    """The JSON text of each value; a null stays null."""
    if array.type == VERBATIM:
        return array.storage
    if isinstance(array.type, pa.JsonType):  # Nothing has checked that it is JSON, or on one line.
        return pa.array(map(_checked, array.storage.to_pylist()), pa.string())
    array = _plain(array)
    kind = array.type
    if _is_text(kind):
        return _nulls_like(_quoted(strings_of(arrow_types.as_string(array))), array)
    if types.is_floating(kind):
        return _floats(array)
    if _is_literal(kind):
        return array.cast(pa.string())
    if types.is_struct(kind):
        texts = [_member(field) for field in array.flatten()]
        return _nulls_like(_objects(kind.names, texts, len(array), "}"), array)
    if types.is_map(kind):
        return _json(array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))))
    if arrow_types.holds_lists(kind):
        offsets, items = arrow_types.items_of(array)
        listed = pc.binary_join(list_array(offsets, _or_null(items)), _literal(","))
        return _nulls_like(_joined("[", listed, "]"), array)
    cells = array.to_pylist()
    return pa.array([json.dumps(cell, default=_spelt, allow_nan=False) for cell in cells], "string")


def _checked(text: str | None) -> str | None:
    with suppress(ValueError, RecursionError):
        return None if text is None else json_text_of(json.loads(text))
    return json_text_of(text)


def _quoted(strings: Strings) -> pa.Array:
    """Prose has few escapes, so the room for a text of nothing else is taken only if need be."""
    for growth in (_USUAL_GROWTH, LONGEST_ESCAPE):
        room = int(growth * len(strings.data)) + 2 * len(strings.offsets) + SPARE_BYTES
        if len(offsets := quote_json(strings, target := scratch(room, np.uint8))):
            break
    return string_array(Strings(target, offsets))


def _floats(array: pa.Array) -> pa.Array:
    """Arrow writes 2.0 as 2, which a reader would take for an integer. JSON has no NaN."""
    text = array.cast(pa.string())
    whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
    text = pc.if_else(whole, _joined(text, ".0"), text)
    return pc.if_else(pc.is_finite(array), text, pa.nulls(1, pa.string())[0])


def _objects(names: list[str], texts: list[list[Any]], count: int, end: str) -> pa.Array:
    parts: list[Any] = []
    for name, text in zip(names, texts, strict=True):
        parts += [_opening(name, not parts), *text]
    return _joined(*parts, end) if parts else string_array(encode(["{" + end] * count))


def _sparse_objects(names: list[str], texts: list[list[Any]], columns: list[pa.Array]) -> pa.Array:
    """Lines that lack the keys which their rows lacked in the input."""
    parts: list[Any] = ["{"]
    has_any = np.zeros(len(columns[0]), np.int64)
    for name, text, column in zip(names, texts, columns, strict=True):
        has = present(column) | (column.type != VERBATIM)
        openings = encode(["", _opening(name, True)[1:], _opening(name, False)])
        parts.append(string_array(taken(openings, has * (1 + has_any))))
        parts += text if has.all() else [string_array(strings_of(column.storage))]
        has_any |= has
    return _joined(*parts, "}\n")


@lru_cache(256)
def _opening(name: str, is_first: bool) -> str:
    return f"{'{' if is_first else ','}{json.dumps(name, ensure_ascii=not name.isprintable())}:"


def _member(array: pa.Array) -> list[Any]:
    """The parts of each value's text. A summary's list of indices has a short way."""
    if array.type == _INDICES:
        listed = pc.binary_join(pc.call_function("cast", [array], _SPELLING), _literal(","))
        if not listed.null_count:
            return ["[", listed, "]"]
    return [_or_null(array)]


def _or_null(array: pa.Array) -> pa.Array:
    text = _json(array)
    return pc.coalesce(text, _literal("null")) if text.null_count else text


def _nulls_like(text: pa.Array, like: pa.Array) -> pa.Array:
    if not like.null_count:
        return text
    return pa.Array.from_buffers(
        text.type, len(text), [arrow_types.validity(like), *text.buffers()[1:]]
    )


def _joined(*parts: pa.Array | str) -> pa.Array:
    arguments = [_literal(part) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*arguments)


@cache
def _literal(text: str) -> pa.Scalar:
    return string_array(encode([text]))[0]


def _is_text(kind: pa.DataType) -> bool:
    return kind.id in _TEXT_IDS


def _is_literal(kind: pa.DataType) -> bool:
    tests = (types.is_integer, types.is_floating, types.is_decimal, types.is_boolean)
    return any(test(kind) for test in tests)


def _spelt(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
