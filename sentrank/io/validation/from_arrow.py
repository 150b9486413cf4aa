"""Bring parsed rows to `DOCUMENT_TYPES`, and leave out those that cannot be brought there."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import types

from sentrank.buffers import (
    encode,
    list_array,
    lists_of,
    number_array,
    offsets_of,
    present,
    string_array,
    strings_of,
    values_of,
)
from sentrank.errors import collecting, excerpt
from sentrank.io import arrow_types
from sentrank.io.groups.keys import group_keys
from sentrank.io.reader import GROUP, TITLE, TOO_LARGE, Chunk, Column, Request
from sentrank.io.validation import from_python
from sentrank.io.validation.column_names import BESIDE
from sentrank.io.validation.documents import Documents
from sentrank.schema import COLUMN_TYPES, DOCUMENT_TYPES, HIGHLIGHT, MAX_DOCUMENT_BYTES

_ORDER = ("id", *COLUMN_TYPES, "group")


class _UnusualTypeError(Exception):
    """There is no way for a whole array; its rows are converted one by one."""


def load(chunk: Chunk, request: Request) -> Documents:
    """Parse and validate. It is safe on any thread, and raises for no single document."""
    with collecting() as notices:
        documents = _documents_of(chunk, request, notices)
        if request.settings.structures is None:
            return documents
        return _with_structures(documents, request)


def _documents_of(chunk: Chunk, request: Request, notices: list[str]) -> Documents:
    first_row, settings = chunk.first_row, request.settings
    given, given_kept, faults, place, sources = chunk.parse()
    if "messages" in given:
        given = given | _conversations(given, faults)
    ids = _column(given["id"], "id", request.id_type, faults) if "id" in given else None
    table = {"id": request.made_ids.filled(ids, first_row + request.id_offset, chunk.rows, faults)}
    for name in request.columns:
        if name in given and name != "units":
            table[name] = _column(given[name], name, COLUMN_TYPES[name], faults)
    if settings.markup != "auto" and "text" in table and not chunk.is_prose:
        from sentrank.io.documents.marked_up import without_markup

        own = {name: table[name] for name in table.keys() & {"highlights"}}
        table.pop("text_blocks", None)  # They are places in the markup.
        table |= without_markup(table["text"], request, place, faults) | own
    for role in given:
        if role.startswith(BESIDE):
            _check_beside(given[role], role.removeprefix(BESIDE), table, faults)
    if settings.source_column is not None and sources:
        names = [source.relative_name for source in sources]
        files = string_array(encode(names * chunk.rows if len(names) == 1 else names))
        given_kept = given_kept | {settings.source_column: files}
    table["text"] = _text(table.get("text"), table.get("sentences"), chunk.rows, faults)
    if "units" in given and "units" in request.columns:
        table["units"] = _units(given["units"], table["text"], faults)
    kept = {}
    for at, name in enumerate(request.kept_schema.names):
        kept[name] = _kept(given_kept.get(name), request.kept_schema.field(at), chunk.rows, faults)
    if TITLE in kept:
        table["title"] = _column(kept.pop(TITLE), "title", pa.string(), faults)
    if GROUP in kept:
        table["group"] = group_keys(kept.pop(GROUP), request.settings.group_by, faults)
    names = sorted(table, key=_ORDER.index)
    batch = pa.RecordBatch.from_arrays([*map(table.get, names)], names)
    origins = range(chunk.rows)
    return Documents(batch, kept, first_row, chunk.size, notices, [], origins, place).reject(faults)


def _with_structures(documents: Documents, request: Request) -> Documents:
    from sentrank.io.documents.discourse.pairing import attach_structures

    settings = request.settings
    table, reasons = attach_structures(documents.table, settings.structures or "", settings)
    return replace(documents, table=table).reject(reasons)


def _column(given: Column, name: str, kind: pa.DataType, faults: dict[int, str]) -> pa.Array:
    if isinstance(given, list):
        return from_python.column_of(given, name, kind, faults)
    # Other types may hide their size. The buffers' is quicker to tell than that of a slice of them.
    may_be_large = given.get_total_buffer_size() > MAX_DOCUMENT_BYTES
    if given.type != kind or (may_be_large and given.nbytes > MAX_DOCUMENT_BYTES):
        given = _within_limit(given, name, faults)
    try:
        return _convert(given, name, kind)
    except (_UnusualTypeError, pa.ArrowException):
        return from_python.column_of(python_values(given, name, faults), name, kind, faults)


def _within_limit(array: pa.Array, name: str, faults: dict[int, str]) -> pa.Array:
    """Make nulls of the rows that are too large, before anything copies them."""
    is_flat = arrow_types.holds_bytes(array.type) or pa.types.is_primitive(array.type)
    if is_flat and array.get_total_buffer_size() <= MAX_DOCUMENT_BYTES:
        return array
    sizes = arrow_types.row_sizes(array)
    # The size of a list counts more than its text, which is checked again once it is joined.
    limit = MAX_DOCUMENT_BYTES * (4 if array.type.num_fields else 1)
    if not len(sizes) or sizes.max() <= limit:
        return array
    large = sizes > limit
    for row in np.flatnonzero(large).tolist():
        faults.setdefault(row, f"{name} is {TOO_LARGE}")
    null = pa.nulls(1, array.type)
    return pa.concat_arrays([null if bad else array[i : i + 1] for i, bad in enumerate(large)])


def python_values(array: pa.Array, name: str, faults: dict[int, str]) -> list[Any]:
    """An array's values. One that Python cannot hold is None, and gets an entry in `faults`."""
    converted = []
    for row in range(len(array)):
        try:
            converted.append(array[row].as_py())
        except (ValueError, ArithmeticError, KeyError, pa.ArrowException) as error:
            invalid = isinstance(error, UnicodeError)
            faults.setdefault(row, f"{name} is not valid {'UTF-8' if invalid else array.type}")
            converted.append(None)
    return converted


def _convert(array: pa.Array, name: str, kind: pa.DataType) -> pa.Array:
    """Convert a whole array. Its structure is sound, but its text is yet to be checked."""
    if array.null_count == len(array):
        return pa.nulls(len(array), kind)
    array = arrow_types.expanded(array)
    given = array.type
    if kind == pa.string() and arrow_types.holds_bytes(given):
        arrow_types.check_utf8(array := arrow_types.as_string(array))
        return array
    if types.is_list(kind):
        return _convert_lists(array, name, kind)
    if types.is_struct(kind):
        return _convert_structs(array, kind)
    if given == kind:
        if types.is_floating(given) and name == "ratings" and np.isnan(values_of(array)).any():
            raise _UnusualTypeError  # There NaN means unrated.
        return array
    if types.is_integer(given) and kind != pa.bool_():
        if kind != pa.string() or name in from_python.LABELS:
            return array.cast(kind)
    elif given == pa.float32() and kind == pa.float64():
        return _convert(array.cast(kind), name, kind)
    raise _UnusualTypeError


def _convert_lists(array: pa.Array, name: str, kind: pa.DataType) -> pa.Array:
    given, item = array.type, kind.value_type
    if arrow_types.holds_lists(given):
        flat_ratings = types.is_list(item) and not arrow_types.holds_lists(given.value_type)
        if not flat_ratings:
            offsets, items = arrow_types.items_of(array)
            return _nullable(list_array(offsets, _convert(items, name, item)), array)
        array = _convert_lists(array, name, item)
        single = np.diff(lists_of(array)[0]) > 0
    elif name in from_python.ONE_OR_MANY and arrow_types.holds_bytes(given):
        array = _convert(array, "", item)
        single = present(array)
    else:
        raise _UnusualTypeError
    items = array if single.all() else array.take(number_array(np.flatnonzero(single)))
    return _nullable(list_array(offsets_of(single), items), array)


def _convert_structs(array: pa.Array, kind: pa.DataType) -> pa.Array:
    if kind == HIGHLIGHT and arrow_types.holds_bytes(array.type):
        given = {"text": array}
    elif types.is_struct(array.type) and set(array.type.names) & set(kind.names):
        given = dict(zip(array.type.names, array.flatten(), strict=True))
    else:
        raise _UnusualTypeError
    absent = pa.nulls(len(array))
    fields = [_convert(given.get(field.name, absent), field.name, field.type) for field in kind]
    return pa.Array.from_buffers(kind, len(array), [arrow_types.validity(array)], children=fields)


def _nullable(lists: pa.Array, like: pa.Array) -> pa.Array:
    buffers = [arrow_types.validity(like), lists.buffers()[1]]
    return pa.Array.from_buffers(lists.type, len(lists), buffers, children=[lists.values])


def _conversations(given: dict[str, Column], faults: dict[int, str]) -> dict[str, Column]:
    from sentrank.io.validation.messages import conversation_columns

    cells = _values(given["messages"], "messages", faults)
    if isinstance(texts := given.get("text"), list):  # Later rows of JSON may have one.
        cells = [cell if text is None else text for cell, text in zip(cells, texts, strict=True)]
    return conversation_columns(cells, faults)


def _values(given: Column, name: str, faults: dict[int, str]) -> list[Any]:
    is_list = isinstance(given, list)
    return given if is_list else python_values(_within_limit(given, name, faults), name, faults)


def _check_beside(
    given: Column, name: str, table: dict[str, pa.Array], faults: dict[int, str]
) -> None:
    """Beside a column that may be the text, `sentences` may be anything, such as labels."""
    lists = table["sentences"].to_pylist() if "sentences" in table else [None] * len(given)
    for row, (text, sentences) in enumerate(zip(_values(given, name, {}), lists, strict=True)):
        parts = [part for part in sentences or () if part]
        is_name = not isinstance(text, str) or (text.isascii() and " " not in text.strip())
        if is_name or 2 * len(text) < sum(map(len, parts)):  # As in a title.
            continue
        if not (parts and all(p in text or _letters(p) in _letters(text) for p in parts[:2])):
            cause = f"the text may be {excerpt(name)} or 'sentences', which do not agree"
            faults.setdefault(row, f"{cause}; give --ignore sentences, or rename {excerpt(name)}")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _text(
    text: pa.Array | None, sentences: pa.Array | None, count: int, faults: dict[int, str]
) -> pa.Array:
    """The text, or else the sentences joined by spaces, or else nothing."""
    text = pa.nulls(count, pa.string()) if text is None else text
    if not text.null_count:
        return text
    if sentences is not None:
        import pyarrow.compute as pc

        offsets, items = lists_of(sentences)
        whole = list_array(offsets, string_array(strings_of(items)))
        joined = pc.binary_join(whole, string_array(encode(" "))[0])
        text = _within_limit(pc.coalesce(text, joined), "text", faults)
    return string_array(strings_of(text))


def _units(given: Column, text: pa.Array, faults: dict[int, str]) -> pa.Array:
    """Units may be spans, or strings that are looked up in the text."""
    kind = DOCUMENT_TYPES["units"]
    if isinstance(given, list):
        spelt = [from_python.is_list(row) and any(isinstance(u, str) for u in row) for row in given]
        if not any(spelt):
            return _column(given, "units", kind, faults)
        spans = [None if is_text else row for row, is_text in zip(given, spelt, strict=True)]
        strings = [row if is_text else None for row, is_text in zip(given, spelt, strict=True)]
    elif arrow_types.holds_lists(given.type) and arrow_types.holds_bytes(
        arrow_types.value_type(given.type.value_type)
    ):
        spans, strings = pa.nulls(len(given)), given
    else:
        return _column(given, "units", kind, faults)
    import pyarrow.compute as pc

    from sentrank.io.documents.discourse.alignment import locate_units

    located, reasons = locate_units(text, _column(strings, "units", pa.list_(pa.string()), faults))
    faults.update(reasons | faults)
    return pc.coalesce(_column(spans, "units", kind, faults), located)


def _kept(given: Column | None, field: pa.Field, count: int, faults: dict[int, str]) -> pa.Array:
    if given is None:
        return pa.nulls(count, field.type)
    if not isinstance(given, list):
        with suppress(pa.ArrowException):
            # Validating a slice of a list would go through all the items of the whole array.
            array = pa.concat_arrays([given]) if given.type.num_fields else given
            array.validate(full=True)
            if array.type == field.type:
                return array
            if field.type not in (arrow_types.VERBATIM, pa.json_()):
                return array.cast(field.type)
            from sentrank.io.writers.json_text import json_values

            return json_values(array, field.type == arrow_types.VERBATIM).view(field.type)
        before = set(faults)
        converted = python_values(given, field.name, faults)
        if given.type == field.type:
            bad, null = faults.keys() - before, pa.nulls(1, given.type)
            return pa.concat_arrays([null if i in bad else given[i : i + 1] for i in range(count)])
        given = converted
    return from_python.kept_column_of(given, field.name, field.type, faults)
