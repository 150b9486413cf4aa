"""The type of a kept column of Python values, which may be seen a run of rows at a time."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from sentrank.errors import excerpt, warn
from sentrank.io.validation.column_names import at
from sentrank.io.validation.from_python import CONVERSION_ERRORS, holding_both
from sentrank.io.validation.sparse_keys import Fill, field_count, is_sparse


class TypeSurvey:
    """Finds the type that holds all values of a column. Where there is none, it is JSON text."""

    def __init__(self) -> None:
        self.count = 0  # Of the values that were added.
        self._kind: pa.DataType | None = pa.null()  # None once there are too many keys.
        self._filled = 0  # The values at every depth.

    def add(self, values: Sequence[Any]) -> None:
        self.count += len(values)
        if self._kind is None or self._kind == pa.string():
            return
        fill = Fill(values)
        self._filled += fill.values
        if fill.is_sparse:
            self._kind = None
            return
        try:
            kind = pa.string() if fill.is_too_deep else pa.array(values).type
        except CONVERSION_ERRORS:
            kind = pa.string()
        self._kind = holding_both(self._kind, kind)

    def settle(self, name: str, rows: int, place: str) -> pa.DataType:
        """The type for a table of so many rows, of which those that were not added are null."""
        if self._kind is not None:
            fields = field_count(self._kind)
            if not is_sparse(fields, fields * rows, self._filled):
                return self._kind
        cause = "has too many different keys to give each a field, so it is kept as JSON text"
        warn(at(place, f"{excerpt(name)} {cause}"))
        return pa.string()


def kept_type_of(values: Sequence[Any], name: str) -> pa.DataType:
    """The type of a whole column."""
    survey = TypeSurvey()
    survey.add(values)
    return survey.settle(name, len(values), "")
