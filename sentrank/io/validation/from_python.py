"""Python values to document columns, one row at a time, with a cause for each that will not go.

This is the one definition of what a column may hold. `from_arrow` has faster ways for the usual
Arrow types, and hands everything else over.
"""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.buffers import encode, number_array, string_array
from sentrank.errors import excerpt, warn
from sentrank.io.arrow_types import VERBATIM
from sentrank.io.reader import TOO_LARGE
from sentrank.io.validation.dotted import ABSENT
from sentrank.io.validation.sparse_keys import field_count, too_deep
from sentrank.kernels.arrays import Strings
from sentrank.schema import EDGE, HIGHLIGHT, MAX_DOCUMENT_BYTES

LABELS = ("id", "reader", "relation", "speaker", "title")  # Strings that may be given as numbers.
TEXT_LISTS = ("references", "answers", "keyphrases")
ONE_OR_MANY = (*TEXT_LISTS, "highlights")  # Lists that may be given as their item.
CONVERSION_ERRORS = (pa.ArrowException, ValueError, TypeError, OverflowError)
_MOST_JOINED_FIELDS = 1024
_PAIRS = {EDGE: ("source", "target", "weight")}


class WrongValueError(Exception):
    """A value does not fit its column."""


def column_of(values: list[Any], name: str, kind: pa.DataType, faults: dict[int, str]) -> pa.Array:
    """Convert a column. A row that does not fit becomes null and gets an entry in `faults`."""
    # Texts and ids go round `pa.array`, which imports pandas.
    if kind == pa.string() and (strings := _plain_strings(values)) is not None:
        return string_array(strings)
    if kind == pa.int64() and all(type(value) is int for value in values):
        with suppress(OverflowError):
            return number_array(np.array(values, np.int64))
    convert = _converter(name, kind)
    converted = []
    for row, value in enumerate(values):
        try:
            converted.append(convert(value))
        except WrongValueError as error:
            converted.append(None)
            faults.setdefault(row, str(error))
    return pa.array(converted, kind)


def id_type_of(values: Sequence[Any]) -> pa.DataType | None:
    """Integers if every id is one, else strings; None if there are no ids."""
    if set(map(type, values)) == {int}:
        values = [min(values), max(values)]
    given = [value for value in values if not is_missing(value)]
    if not given:
        return None
    whole = all(_is_whole(value) and -(2**63) <= value < 2**63 for value in given)
    return pa.int64() if whole else pa.string()


def common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    """The type of a kept column that has one type in some inputs and another in others."""
    if (kind := holding_both(first, second)) is not None:
        return kind
    warn(f"a kept column has over {_MOST_JOINED_FIELDS:,} different keys, and is kept as JSON text")
    return pa.string()


def holding_both(first: pa.DataType, second: pa.DataType) -> pa.DataType | None:
    """A type for the values of two, or None if each brings keys of its own and they are many."""
    if first == second or pa.types.is_null(first):
        return second
    for text in (VERBATIM, pa.json_()):
        if text in (first, second):
            return text
    try:
        schemas = [pa.schema([("", first)]), pa.schema([("", second)])]
        kind = pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
    most = max(_MOST_JOINED_FIELDS, field_count(first), field_count(second))
    return kind if field_count(kind) <= most else None


def kept_column_of(
    values: list[Any], name: str, kind: pa.DataType, faults: dict[int, str]
) -> pa.Array:
    """Convert a kept column to the type that was found for it."""

    def convert(some: list[Any]) -> pa.Array:
        if kind == pa.string():
            return pa.array([_as_text(value) for value in some], kind)
        if kind in (VERBATIM, pa.json_()):
            absent = (ABSENT,) if kind == VERBATIM else (ABSENT, None)
            texts = [None if any(v is a for a in absent) else json_text_of(v) for v in some]
            return pa.array(texts, pa.string()).view(kind)
        if too_deep(some):
            raise ValueError
        return pa.array(some).cast(kind)

    with suppress(*CONVERSION_ERRORS, RecursionError):
        return convert(values)
    rows = []
    for row, value in enumerate(values):
        try:
            rows.append(convert([value]))
        except MemoryError:
            raise
        except (*CONVERSION_ERRORS, RecursionError):
            rows.append(pa.nulls(1, kind))
            faults.setdefault(row, f"{excerpt(name)} cannot be kept as {kind}: {describe(value)}")
    return pa.concat_arrays(rows)


def is_missing(value: Any) -> bool:
    """None, or one of pandas' spellings of it."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def describe(value: Any) -> str:
    """Name a wrong value in a message."""
    if isinstance(value, str):
        return f"the string {excerpt(value)}"
    if isinstance(value, float | bool) or (isinstance(value, int) and abs(value) < 10**40):
        return repr(value)
    if isinstance(value, Mapping):
        return "an object"
    return "a list" if is_list(value) else f"a value of type {type(value).__name__}"


def _plain_strings(values: list[Any]) -> Strings | None:
    try:
        if sum(map(str.__len__, values)) > MAX_DOCUMENT_BYTES:
            return None
        strings = encode(values)
    except (TypeError, UnicodeError):
        return None
    return strings if len(strings.data) <= MAX_DOCUMENT_BYTES else None


def _converter(name: str, kind: pa.DataType) -> Callable[[Any], Any]:
    """A function that brings a value to the form that `pa.array` takes for `kind`."""
    convert: Callable[[Any], Any]
    if pa.types.is_list(kind):
        convert = _list_converter(name, kind.value_type)
    elif pa.types.is_struct(kind):
        convert = _struct_converter(name, kind)
    elif name.startswith("weight"):  # A weight of NaN is a fault, not the default weight.
        return lambda value: None if value is None else _number(value, name)
    else:
        scalar = {pa.string(): _string, pa.float64(): _number, pa.bool_(): _flag}.get(kind, _whole)
        return lambda value: None if is_missing(value) else scalar(value, name)
    return lambda value: None if is_missing(value) else convert(value)


def _list_converter(name: str, item: pa.DataType) -> Callable[[Any], Any]:
    convert_item = _converter(name if item.num_fields else f"each item of {name}", item)

    def convert(value: Any) -> list[Any]:
        if name in ONE_OR_MANY and isinstance(value, str | Mapping):
            value = [value]
        if not is_list(value):
            raise WrongValueError(f"{name} must be a list, not {describe(value)}")
        if pa.types.is_list(item) and len(value) and not any(map(is_list, value)):
            value = [value]  # The ratings of a single rater.
        return [convert_item(each) for each in value]

    return convert


def _struct_converter(name: str, kind: pa.DataType) -> Callable[[Any], Any]:
    fields = {field.name: _converter(f"{field.name} in {name}", field.type) for field in kind}
    positions = _PAIRS.get(kind, ("start", "end") if "start" in fields else ())

    def convert(value: Any) -> dict[str, Any]:
        if kind == HIGHLIGHT and isinstance(value, str):
            value = {"text": value}
        if is_list(value) and 2 <= len(value) <= len(positions):
            value = dict(zip(positions, value, strict=False))
        if not isinstance(value, Mapping) or (value and fields.keys().isdisjoint(value)):
            wanted = f"an object with keys among {', '.join(fields)}"
            raise WrongValueError(f"each item of {name} must be {wanted}, not {describe(value)}")
        return {key: convert_field(value.get(key)) for key, convert_field in fields.items()}

    return convert


def _string(value: Any, name: str) -> bytes:
    if name.split()[0] in LABELS and not isinstance(value, str | bytes | Mapping | bool):
        with suppress(ValueError):  # Python refuses to print an integer of thousands of digits.
            value = value if is_list(value) else str(int(value) if _is_whole(value) else value)
    if not isinstance(value, str | bytes):
        raise WrongValueError(f"{name} must be a string, not {describe(value)}")
    try:
        if len(value) <= MAX_DOCUMENT_BYTES:
            value = (value if isinstance(value, str) else value.decode()).encode()
    except UnicodeError as error:
        where = getattr(error, "start", 0)
        raise WrongValueError(f"{name} is not valid UTF-8 (at position {where})") from None
    if len(value) > MAX_DOCUMENT_BYTES:
        raise WrongValueError(f"{name} is {TOO_LARGE}")
    return value


def _is_whole(value: Any) -> bool:
    if isinstance(value, float):
        return value.is_integer() and abs(value) <= 2**53
    return isinstance(value, Integral) and not isinstance(value, bool)


def _whole(value: Any, name: str) -> int:
    if not _is_whole(value) or not -(2**63) <= value < 2**63:
        like = ", like the ids before it (or write every id as a string)" if name == "id" else ""
        raise WrongValueError(f"{name} must be a whole number{like}, not {describe(value)}")
    return int(value)


def _number(value: Any, name: str) -> float:
    with suppress(OverflowError):
        if isinstance(value, Real | Decimal | np.bool_):
            return float(value)
    raise WrongValueError(f"{name} must be a number, not {describe(value)}")


def _flag(value: Any, name: str) -> bool:
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise WrongValueError(f"{name} must be true or false, not {describe(value)}")
    return bool(value)


def _as_text(value: Any) -> str | None:
    if isinstance(value, str) or is_missing(value):
        return value if isinstance(value, str) else None
    return json.dumps(value, ensure_ascii=False, default=_for_json)


def json_text_of(value: Any) -> str:
    """Where some character is not printable, all beyond ASCII are escaped. JSON has no NaN."""
    text = json.dumps(value, ensure_ascii=False, default=_for_json, separators=(",", ":"))
    if text.isprintable() and "NaN" not in text and "Infinity" not in text:
        return text
    return json.dumps(json.loads(text, parse_constant=lambda _: None), separators=(",", ":"))


def _for_json(value: Any) -> Any:
    if is_missing(value) or isinstance(value, date | time):
        return None if is_missing(value) else value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
