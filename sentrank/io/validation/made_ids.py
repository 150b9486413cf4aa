"""Ids for the rows that have none. They never repeat an id that the input gives."""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa

from sentrank.buffers import decoded, number_array, present, strings_of, taken
from sentrank.errors import InputError, warn
from sentrank.jit.compiler import Ints

_PREFIX = "no-id-"
_MADE_NAME = re.compile(_PREFIX + "([0-9]{1,18})")
_FAR_BELOW = -(10**9)
_MOST_ENDS = 256


class MadeIds:
    """Where no input has ids, a row's id is its number. Elsewhere it is of a form that ids hardly
    ever have: "no-id-7" for row 7, or -1000000007, or 7 less than the largest of a narrower type.
    """

    def __init__(self, kind: pa.DataType, has_ids: bool, are_shown: bool) -> None:
        self._are_shown = are_shown  # If no output has them, they may repeat.
        self._kind, self._origin, self._step = kind, 0, 1
        if has_ids and kind != pa.string():
            is_roomy = kind in (pa.int32(), pa.int64())
            self._origin, self._step = _FAR_BELOW if is_roomy else np.iinfo(str(kind)).max, -1
        # The first and last row of each chunk's made ids, and of those that given ids look like.
        self._made: list[int] = []
        self._alike: list[int] = []
        self._are_row_numbers = not has_ids and kind == pa.int64()

    def filled(
        self, ids: pa.Array | None, first_row: int, count: int, faults: dict[int, str]
    ) -> pa.Array:
        """A chunk's ids. A bad row that has none stays so, and is named by its place alone."""
        if self._are_row_numbers and ids is None and count and not faults:
            self._check([first_row, first_row + count - 1], [])
            return _row_numbers(first_row, count)
        missing = np.ones(count, np.bool_) if ids is None else ~present(ids)
        missing[list(faults)] = False
        rows = np.flatnonzero(missing) + first_row
        if self._are_shown:
            self._check(_ends(rows), [] if ids is None else _ends(self._rows_alike(ids)))
        if ids is not None and not len(rows):
            return ids
        if self._are_row_numbers and len(rows) == count:
            return number_array(rows)
        values = [None] * count if ids is None else ids.to_pylist()
        for row in rows.tolist():
            if self._kind == pa.string():
                values[row - first_row] = f"{_PREFIX}{row}"
            elif (made := self._origin + self._step * row) >= np.iinfo(str(self._kind)).min:
                values[row - first_row] = made
            elif self._are_shown:
                faults[row - first_row] = f"it has no id, and {self._kind} has no room for one"
        if self._are_shown and len(rows) and (self._step < 0 or self._kind == pa.string()):
            warn("some documents have no id, so each got one that is made from its row number")
        return pa.array(values, self._kind)

    def _rows_alike(self, ids: pa.Array) -> Ints:
        """The rows that would get one of these ids, had they none."""
        if self._kind == pa.string():
            data, offsets = names = strings_of(ids)
            long = np.flatnonzero(offsets[1:] - offsets[:-1] > len(_PREFIX))
            for at, byte in enumerate(_PREFIX.encode()):
                long = long[data[offsets[long] + at] == byte] if len(long) else long
            found = map(_MADE_NAME.fullmatch, decoded(taken(names, long)) if len(long) else ())
            return np.array([int(match[1]) for match in found if match], np.int64)
        numbers = np.frombuffer(ids.buffers()[1], str(self._kind), ids.offset + len(ids))
        numbers = numbers[ids.offset :][present(ids)]
        if self._step > 0:
            return numbers[numbers >= 0]
        wide = numbers if self._kind == pa.uint64() else numbers.astype(np.int64)
        return self._origin - wide[wide <= self._origin]

    def _check(self, made: list[int], alike: list[int]) -> None:
        """Only ranges are compared, so that memory stays flat."""
        for new, ends in ((made, self._made), (alike, self._alike)):
            ends += new
            if (count := len(ends)) > _MOST_ENDS:
                ends[:count] = min(ends), max(ends)
        if not (self._made and self._alike):
            return
        if min(self._made) <= max(self._alike) and min(self._alike) <= max(self._made):
            raise InputError(
                "some documents have no id, and the ids of others are like those that would be "
                "made for them; give every document an id, or number all rows with --ignore id"
            )


@lru_cache(4)
def _row_numbers(first: int, count: int) -> pa.Array:
    """Backends repeat calls on as many texts."""
    return number_array(np.arange(first, first + count))


def _ends(rows: Ints) -> list[int]:
    return [int(rows.min()), int(rows.max())] if len(rows) else []
