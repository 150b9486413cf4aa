"""The type of a kept column of Python values, which may be seen a run of rows at a time."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from sentrank.errors import excerpt, warn
from sentrank.io.arrow_types import VERBATIM
from sentrank.io.reader import GROUP, TITLE, Request
from sentrank.io.validation.column_names import at
from sentrank.io.validation.from_python import CONVERSION_ERRORS, holding_both
from sentrank.io.validation.sparse_keys import Fill, field_count, is_sparse


class TypeSurvey:
    """Finds the type that holds all values of a column. Where there is none, it is JSON text."""

    def __init__(self) -> None:
        self._is_mixed = False
        self._kind: pa.DataType | None = pa.null()  # None once there are too many keys.
        self._filled = 0  # The values at every depth.

    def add(self, values: Sequence[Any]) -> None:
        if self._kind is None or self._is_mixed:
            return
        fill = Fill(values)
        self._filled += fill.values
        if fill.is_sparse:
            self._kind = None
            return
        try:
            kind = None if fill.is_too_deep else pa.array(values).type
        except MemoryError:
            raise
        except CONVERSION_ERRORS:
            kind = None
        if kind is None:
            self._is_mixed = True
            return
        kinds, self._kind = {self._kind, kind} - {pa.null()}, holding_both(self._kind, kind)
        self._is_mixed = self._kind == pa.string() and len(kinds) > 1

    def settle(self, key: str, name: str, rows: int, request: Request, place: str) -> pa.DataType:
        """The type for a table of so many rows, of which those that were not added are null."""
        if request.is_verbatim(key):
            return VERBATIM
        # In a plain string, 1 and "1" would become the same.
        text = pa.json_() if request.keep_input and key not in (GROUP, TITLE) else pa.string()
        if self._is_mixed:
            return text
        if self._kind is not None:
            fields = field_count(self._kind)
            if not is_sparse(fields, fields * rows, self._filled):
                return self._kind
        cause = "has too many different keys to give each a field, so it is kept as JSON text"
        warn(at(place, f"{excerpt(name)} {cause}"))
        return text


def kept_type_of(values: Sequence[Any], key: str, name: str, request: Request) -> pa.DataType:
    """The type of a whole column."""
    survey = TypeSurvey()
    survey.add([] if request.is_verbatim(key) else values)
    return survey.settle(key, name, len(values), request, "")
