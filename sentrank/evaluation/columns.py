"""Ratings, references and the output of other systems, from columns of any name."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sentrank.buffers import (
    list_array,
    listed_texts,
    lists_of,
    number_array,
    offsets_of,
    owners,
    places,
    present,
    strings_of,
    values_of,
)
from sentrank.engine.batch import Batch
from sentrank.engine.reductions import any_within
from sentrank.errors import BadDocumentsError, InputError, counted, excerpt
from sentrank.io import arrow_types
from sentrank.io.tables.list_cells import FIRST_BYTES, read_list
from sentrank.io.validation.from_arrow import python_values
from sentrank.io.validation.from_python import WrongValueError, column_of
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.arrays import Strings
from sentrank.schema import DOCUMENT_TYPES

LARGEST_RATING = 1e290  # Sums of such numbers stay finite.
_NUMBERS = pa.list_(pa.float64())
_TEXT = (pa.string(), pa.large_string(), pa.string_view())


class Raters(NamedTuple):
    """Lists of one number a sentence, any number of them a document."""

    documents: Ints  # For each list.
    lengths: Ints
    sentences: Ints  # For each value; numbered through the batch.
    values: Floats  # NaN for a null.


def read_ratings(batch: Batch, name: str) -> Raters:
    """A rating column. A document may have no raters, and a rater may leave sentences out."""
    raters = batch.by_member(_raters, name)
    return raters._replace(documents=owners(batch.member_offsets)[raters.documents])


def _raters(batch: Batch, name: str) -> Raters:
    column = _ratings(batch.kept[name], name) if name in batch.kept else batch.column(name)
    offsets, lists = lists_of(column)
    raters = _by_sentence(batch, name, lists, owners(offsets))
    unusable = np.abs(raters.values) > LARGEST_RATING
    _refuse_values(raters, unusable, name, f"finite, and at most {LARGEST_RATING:g} in size")
    return raters


def read_scores(batch: Batch, name: str) -> tuple[Floats, Bools]:
    """A score for each sentence, and which rows have them all. The others' are 0."""
    scores, given = batch.by_member(_scores, name)
    return scores, ~any_within(batch.member_offsets, ~given)


def _scores(batch: Batch, name: str) -> tuple[Floats, Bools]:
    column = _numbers(batch.kept[name], name)
    given = _by_sentence(batch, name, column, np.arange(batch.size))
    _refuse_values(given, ~np.isfinite(given.values), name, "finite numbers")
    scores = np.zeros(batch.sentences.offsets[-1])
    scores[given.sentences] = given.values
    return scores, present(column)


def check_summaries(field: pa.Field) -> None:
    """Refuse a column that `read_summaries` cannot read."""
    if arrow_types.value_type(field.type) not in (*_TEXT, pa.null()):
        raise InputError(
            f"the column {excerpt(field.name)} holds {field.type}, but a summary is one string, "
            "with any line feeds between its sentences; a number for each sentence is a score"
        )


def read_summaries(batch: Batch, name: str) -> tuple[Strings, Bools]:
    """A summary for each document, and which documents have one. The others' are empty."""
    column = _strings(batch.kept[name])
    return strings_of(column), present(column)


def read_references(batch: Batch, name: str) -> tuple[Strings, Ints]:
    """All the references, and the document of each."""
    return listed_texts(
        _references(batch.kept[name], name) if name in batch.kept else batch.column(name)
    )


def _by_sentence(batch: Batch, name: str, lists: pa.Array, documents: Ints) -> Raters:
    offsets, items = lists_of(lists)
    given = present(lists)
    documents, lengths = documents[given], np.diff(offsets)[given]
    sentences = batch.sentences.offsets
    expected = np.diff(sentences)[documents]
    if (wrong := np.flatnonzero(lengths != expected)[::-1]).size:
        level = batch.settings.level
        raise BadDocumentsError(
            {
                documents[at]: f"{name} has {counted(lengths[at], 'value')} for "
                f"{counted(expected[at], level)}; there must be one for each, so give the "
                f"{level}s that they belong to in a `{level}s` column"
                for at in wrong
            }
        )
    positions = np.repeat(sentences[documents], lengths) + places(offsets)
    return Raters(documents, lengths, positions, values_of(items, np.nan))


def _refuse_values(raters: Raters, wrong: Bools, name: str, rule: str) -> None:
    if wrong.any():
        rows = np.repeat(raters.documents, raters.lengths)[wrong].tolist()
        values = ("null" if np.isnan(value) else f"{value:g}" for value in raters.values[wrong])
        reasons = (f"{name} must be {rule}, but one is {value}" for value in values)
        raise BadDocumentsError(dict(zip(rows, reasons, strict=True)))


def _numbers(column: pa.Array, name: str) -> pa.Array:
    if _holds_numbers(column.type):
        return column.cast(_NUMBERS, safe=False)
    return _converted(column, _parsed, name, name, _NUMBERS)


def _ratings(column: pa.Array, name: str) -> pa.Array:
    kind = DOCUMENT_TYPES["ratings"]
    if _holds_numbers(column.type):
        lists = _numbers(column, name)
        rated = np.diff(lists_of(lists)[0]) > 0
        return list_array(offsets_of(rated), lists.take(number_array(np.flatnonzero(rated))))
    if pa.types.is_list(column.type) and _holds_numbers(column.type.value_type):
        return column.cast(kind, safe=False)
    return _converted(column, _parsed, name, "ratings", kind)


def _references(column: pa.Array, name: str) -> pa.Array:
    kind = DOCUMENT_TYPES["references"]
    if column.type == kind:
        return column
    if column.type in _TEXT:
        data, offsets = strings_of(strings := _strings(column))
        if not np.isin(data[offsets[:-1][np.diff(offsets) > 0]], FIRST_BYTES).any():
            return list_array(np.arange(len(strings) + 1), strings)
    return _converted(column, _parsed_texts, name, "references", kind)


def _holds_numbers(kind: pa.DataType) -> bool:
    if not (pa.types.is_list(kind) or pa.types.is_large_list(kind)):
        return False
    return bool(pa.types.is_integer(kind.value_type) or pa.types.is_floating(kind.value_type))


def _strings(column: pa.Array) -> pa.Array:
    if column.null_count == len(column):
        return pa.nulls(len(column), pa.string())
    return arrow_types.as_string(arrow_types.expanded(column))


def _parsed(value: Any, role: str) -> Any:
    """Lists come as text from CSV, and from any column whose rows differ in shape."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(value or "null")
    return read_list(value, role)


def _parsed_texts(value: Any, role: str) -> Any:
    parsed = read_list(value, role, may_be_text=True) if isinstance(value, str) else value
    is_texts = isinstance(parsed, list) and all(isinstance(item, str | None) for item in parsed)
    return parsed if is_texts else value


def _converted(
    given: pa.Array, parse: Callable[[Any, str], Any], name: str, role: str, kind: pa.DataType
) -> pa.Array:
    faults: dict[int, str] = {}
    values = python_values(given, role, faults)
    for row, value in enumerate(values):
        try:
            values[row] = parse(value, role)
        except WrongValueError as error:
            values[row], faults[row] = None, str(error)
    column = column_of(values, role, kind, faults)
    if faults:
        raise BadDocumentsError({row: why.replace(role, name, 1) for row, why in faults.items()})
    return column
