"""Objects whose keys are data, such as counts by word.

A struct has a cell for every key in every row, so such objects would cost rows times keys.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

MAX_DEPTH = 32  # Of a kept value; Arrow recurses on it.
_FEW_FIELDS = 256  # So many may be as empty as they like.
_CELLS_A_VALUE = 32
_SCALARS = {str, int, float, bool, type(None)}
_NESTED = (dict, list, tuple, np.ndarray)


class Fill:
    """How many cells some Python values would take in Arrow, and how many they fill."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.fields = self.cells = self.values = 0
        self.is_too_deep = too_deep(values)
        if not self.is_too_deep:
            self._add(values, len(values))

    @property
    def is_sparse(self) -> bool:
        return is_sparse(self.fields, self.cells, self.values)

    def _add(self, values: Sequence[Any], cells: int) -> None:
        """Count values that are spread over so many cells, and all that they hold."""
        self.cells, self.values = self.cells + cells, self.values + len(values)
        by_key: dict[Any, list[Any]] = defaultdict(list)
        items: list[Any] = []
        for value in _nested(values):
            if isinstance(value, dict):
                for key, each in value.items():
                    by_key[key].append(each)
            else:
                items.extend(value)
        self.fields += len(by_key)
        for column in by_key.values():
            self._add(column, cells)
        if items:
            self._add(items, len(items))


def is_sparse(fields: int, cells: int, values: int) -> bool:
    return fields > _FEW_FIELDS and cells > _CELLS_A_VALUE * values


def is_rare(values: int, rows: int) -> bool:
    """Whether a column is one of those that make a table sparse."""
    return rows > _CELLS_A_VALUE * values


def field_count(kind: pa.DataType) -> int:
    """The fields of a type at every depth."""
    return sum(1 + field_count(kind.field(index).type) for index in range(kind.num_fields))


def _nested(values: Sequence[Any]) -> list[Any]:
    if _SCALARS.issuperset(map(type, values)):
        return []
    return [
        each
        for each in values
        if isinstance(each, _NESTED)
        and (not isinstance(each, np.ndarray) or (each.ndim and each.dtype == object))
    ]


def too_deep(values: Sequence[Any]) -> bool:
    for _ in range(MAX_DEPTH):
        # An object that holds itself twice would double at each step.
        nested = {id(each): each for each in _nested(values)}
        if not nested:
            return False
        values = [
            item
            for each in nested.values()
            for item in (each.values() if isinstance(each, dict) else each)
        ]
    return True
