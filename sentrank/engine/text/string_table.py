"""A growing set of strings, each with a number, that kernels fill in bulk."""

import os
from itertools import accumulate

import numpy as np

from sentrank.buffers import enlarged, gather, scratch
from sentrank.jit.compiler import Bytes, Ids
from sentrank.kernels.arrays import Strings
from sentrank.kernels.text.interning import Table, fill_slots, intern

_SLOTS_PER_STRING = 2
_BYTES_PER_STRING = 12
_MULTIPLIERS = np.frombuffer(os.urandom(16), np.uint64) | np.uint64(1)


class StringTable:
    """Numbers follow first appearance, and 0 is the empty string. Only `find` is thread-safe."""

    def __init__(self, room: int = 256) -> None:
        room = 1 << max(room, 16).bit_length()
        self.size = 1
        self._table = Table(
            np.zeros(_SLOTS_PER_STRING * room, np.uint32),
            scratch(2 * room, np.uint64),
            scratch(_BYTES_PER_STRING * room, np.uint8),
            scratch(room + 1, np.int64),
            _MULTIPLIERS,
        )
        self._table.offsets[:2] = self._table.keys[:2] = 0

    @property
    def strings(self) -> Strings:
        """Every string of the table, in the order of their numbers."""
        offsets = self._table.offsets[: self.size + 1]
        return Strings(self._table.data[: offsets[-1]], offsets)

    def since(self, first: int) -> Strings:
        """The strings from a number on."""
        data, offsets = self.strings
        return Strings(data[offsets[first] :], offsets[first:] - offsets[first])

    def lines_since(self, first: int) -> str:
        """The strings from a number on, as one text with a line for each."""
        data, offsets = self.since(first)
        return gather(data, offsets[:-1], offsets[1:], b"\n").data[:-1].tobytes().decode()

    @property
    def weight(self) -> int:
        """How many strings it holds, where very long ones count as several."""
        return max(self.size, int(self._table.offsets[self.size]) // (4 * _BYTES_PER_STRING))

    def add(self, strings: Strings) -> Ids:
        """The number of each string; new ones are added."""
        return self.add_spans(strings.data, _bounds_of(strings))

    def add_few(self, texts: list[str]) -> Ids:
        """Like `add`, with less to set up."""
        encoded = list(map(str.encode, texts))
        ends = np.fromiter(accumulate(map(len, encoded), initial=0), np.uint32, len(texts) + 1)
        return self.add_spans(np.frombuffer(b"".join(encoded), np.uint8), ends.repeat(2)[1:-1])

    def add_lines(self, text: str) -> Ids:
        """Number each line of a text, and add the new ones."""
        data = np.frombuffer(f"\n{text}\n".encode(), np.uint8)
        bounds = np.repeat(np.flatnonzero(data == ord("\n")).astype(np.uint32), 2)[1:-1]
        bounds[::2] += 1
        return self.add_spans(data, bounds)

    def add_spans(self, data: Bytes, bounds: Ids) -> Ids:
        """Number the spans of `data` whose starts and ends alternate in `bounds`."""
        numbers = scratch(len(bounds) // 2, np.uint32)
        done = 0
        while True:
            done, self.size = intern(self._table, self.size, data, bounds, done, numbers, True)
            if done == len(numbers):
                return numbers
            self._grow(int(bounds[2 * done + 1] - bounds[2 * done]))

    def find(self, strings: Strings) -> Ids:
        """The number of each string, or 0 for one that is not here."""
        numbers = np.empty(len(strings.offsets) - 1, np.uint32)
        intern(self._table, self.size, strings.data, _bounds_of(strings), 0, numbers, False)
        return numbers

    def _grow(self, next_length: int) -> None:
        table = self._table
        needed = int(table.offsets[self.size]) + next_length
        if needed > len(table.data):
            table = table._replace(data=enlarged(table.data, 2 * needed))
        if 2 * self.size == len(table.keys):
            table = table._replace(
                slots=np.zeros(2 * len(table.slots), np.uint32),
                keys=enlarged(table.keys, 4 * self.size),
                offsets=enlarged(table.offsets, 2 * self.size + 1),
            )
            fill_slots(table, self.size)
        self._table = table


def _bounds_of(strings: Strings) -> Ids:
    if strings.offsets[-1] >= 2**32:
        raise OverflowError("strings must be added less than 4 GiB at a time")
    return strings.offsets.astype(np.uint32).repeat(2)[1:-1]
