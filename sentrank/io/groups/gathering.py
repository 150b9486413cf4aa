"""One pass that numbers the groups and keeps their documents, to give them in whole groups."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from sentrank.buffers import (
    changes,
    enlarged,
    gather,
    number_array,
    offsets_of,
    strings_of,
    values_of,
)
from sentrank.errors import InputError
from sentrank.io import arrow_types
from sentrank.io.files.failures import temporary_files
from sentrank.io.groups.sorting import NUMBER, sorted_in_memory, sorted_on_disk
from sentrank.io.reader import CHUNK_BYTES, Request, cuts
from sentrank.io.validation.documents import Documents, quoted
from sentrank.jit.compiler import Ints
from sentrank.kernels.arrays import Strings
from sentrank.schema import COLUMN_TYPES
from sentrank.threads import lazy

MAX_GROUP_BYTES = 256 << 20  # In all the columns that are read.
MOST_HELD_BYTES = 128 << 20  # More goes to a temporary file, unless the input is in memory anyway.
_ROW_BYTES = 64  # What a document costs beside its columns.
_TOO_LARGE = "it is larger than the limit of {} MiB for one group; split it"


@dataclass
class Groups(Documents):
    """Whole groups, each in input order. `first_row` and `rows` count groups."""

    count: int
    numbers: Ints  # The group of each row that `table` had at first.

    @property
    def rows(self) -> int:
        return self.count

    @property
    def offsets(self) -> Ints:
        """Groups the rows of `table`. A group that has lost them all is left out."""
        numbers = self.numbers[self.origins] if self.rejected else self.numbers
        return np.concatenate([changes(numbers).nonzero()[0], [len(numbers)]])

    def portable(self) -> Self:
        return replace(super().portable(), numbers=self.numbers.copy())

    def reject_groups(self, reasons: dict[int, str]) -> Self:
        offsets, names = self.offsets, self.table["group"]
        groups = sorted(reasons)
        rows = [row for group in groups for row in range(offsets[group], offsets[group + 1])]
        messages = [f"{_place(names[offsets[group]])}: {reasons[group]}" for group in groups]
        return self._without(rows, messages)


class Gathering:
    """The documents of a corpus, by group. Use it in a `with` block."""

    def __init__(
        self,
        request: Request,
        group_type: pa.DataType,
        kept: pa.Schema,
        is_in_memory: bool,
        number: Callable[[Strings], Ints],
    ) -> None:
        """`number` gives equal strings the same number, from 0 in order of first appearance."""
        self._request, self._number, self._kept = request, number, kept
        self._group_type = group_type
        self._only: tuple[Documents, Ints] | None = None  # While there are no others.
        self._may_spill = not is_in_memory
        self._held: list[pa.RecordBatch] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._writer: pa.ipc.RecordBatchStreamWriter | None = None
        self._counts, self._sizes = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._groups, self._last, self._is_in_order = 0, 0, True
        self._too_large: dict[int, str] = {}
        self.size = 0  # Bytes, once unpacked.

    @lazy
    def _own(self) -> pa.Schema:
        request = self._request
        names = [*request.columns, *["title"] * (request.settings.title_column is not None)]
        own = [("id", request.id_type), *((name, COLUMN_TYPES[name]) for name in names)]
        return pa.schema([*own, ("group", self._group_type)])

    @lazy
    def _schema(self) -> pa.Schema:
        others = (field.with_name(f"kept {place}") for place, field in enumerate(self._kept))
        return pa.schema([*self._own, *others, (NUMBER, pa.int64())])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # The first error, such as a full disk, is the one to tell.
            self._finish_writing()
        if self._folder is not None:
            self._folder.cleanup()

    def add(self, documents: Documents) -> None:
        """Take the next documents of the input."""
        table = documents.table
        if not len(table):
            return
        numbers = self._number(_as_bytes(table["group"]))
        if not self._groups and _rises(numbers):
            groups, columns = numbers.item(-1) + 1, [*table.columns, *documents.kept.values()]
            size = sum(map(arrow_types.array_bytes, columns)) + _ROW_BYTES * len(table)
            is_small = size <= min(CHUNK_BYTES, MAX_GROUP_BYTES, MOST_HELD_BYTES)
            if is_small and groups <= self._request.max_rows:
                self._only, self._groups, self.size = (documents, numbers), groups, size
                return
        self._hold_the_only()
        self._hold(documents, numbers)
        if self._may_spill and self.size > MOST_HELD_BYTES:
            self._spill()

    def size_without(self, done: Sequence[range]) -> int:
        if not done:
            return self.size
        self._hold_the_only()
        return self.size - sum(int(self._sizes[rows.start : rows.stop].sum()) for rows in done)

    def groups(self, done: Sequence[range] = ()) -> Iterator[Groups]:
        """One pass over all groups but those `done`, in order of first appearance."""
        if self._only and not done:  # It is a chunk of whole groups already.
            documents, numbers = self._only
            yield _groups(
                documents.table, documents.kept, numbers, range(self._groups), self.size, []
            )
            return
        self._hold_the_only()
        rows = _Rows(self._in_order())
        first_rows, start = offsets_of(self._counts[: self._groups]), 0
        for skipped in (*done, range(self._groups, self._groups)):
            for first, last in self._cuts(start, skipped.start):
                count, size = first_rows[last] - first_rows[first], self._sizes[first:last].sum()
                if first in self._too_large:
                    rows.skip(count)
                parts = [] if first in self._too_large else list(rows.take(count))
                yield self._chunk(parts, first, last, int(size))
            start = skipped.stop
            rows.skip(first_rows[skipped.stop] - first_rows[skipped.start])

    def _hold_the_only(self) -> None:
        only, self._only = self._only, None
        if only:
            self.size = 0  # It is counted again, by group.
            self._hold(*only)

    def _hold(self, documents: Documents, numbers: Ints) -> None:
        table = documents.table
        found = dict(zip(table.schema.names, table.columns, strict=True))
        sizes = map(arrow_types.row_sizes, [*found.values(), *documents.kept.values()])
        self._count(numbers, reduce(np.add, sizes) + _ROW_BYTES)
        for row in (self._sizes[numbers] > MAX_GROUP_BYTES).nonzero()[0].tolist():
            if numbers[row] not in self._too_large:
                self._refuse(int(numbers[row]), found["group"][row])
        own = (found.get(f.name) or pa.nulls(len(table), f.type) for f in self._own)
        arrays = [*own, *documents.kept.values(), number_array(numbers)]
        self._held.append(pa.RecordBatch.from_arrays(arrays, schema=self._schema))

    def _count(self, numbers: Ints, sizes: Ints) -> None:
        self._groups = max(self._groups, int(numbers.max()) + 1)
        if self._groups > len(self._counts):
            room = 2 * self._groups
            self._counts, self._sizes = enlarged(self._counts, room), enlarged(self._sizes, room)
        np.add.at(self._counts, numbers, 1)
        np.add.at(self._sizes, numbers, sizes)
        self._is_in_order &= numbers[0] >= self._last and _rises(numbers)
        self._last = numbers[-1]
        self.size += int(sizes.sum())

    def _refuse(self, number: int, name: pa.Scalar) -> None:
        self._too_large[number] = f"{_place(name)}: {_TOO_LARGE.format(MAX_GROUP_BYTES >> 20)}"
        if self._request.settings.on_error == "stop":
            raise InputError(self._too_large[number])

    def _spill(self) -> None:
        with temporary_files("groups"):
            if self._writer is None:
                self._folder = tempfile.TemporaryDirectory(prefix="sentrank-")
                self._file = pa.OSFile(os.fsencode(Path(self._folder.name, "documents")), "wb")
                self._writer = pa.ipc.new_stream(self._file, self._schema)
            while self._held:
                self._writer.write_batch(self._held.pop(0))

    def _finish_writing(self) -> None:
        writer, self._writer = self._writer, None
        if writer is not None:
            with temporary_files("groups"), self._file:
                writer.close()

    def _in_order(self) -> Iterator[pa.RecordBatch]:
        if self._folder is None:
            yield from self._held if self._is_in_order else sorted_in_memory(self._held, self.size)
            return
        self._finish_writing()
        path = os.fsencode(Path(self._folder.name, "documents"))
        with temporary_files("groups"), pa.OSFile(path) as file:
            stream = pa.ipc.open_stream(file)
            if self._is_in_order:
                yield from stream
            else:
                yield from sorted_on_disk(stream, self._sizes[: self._groups], self._folder.name)

    def _cuts(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        most = min(CHUNK_BYTES, MAX_GROUP_BYTES)  # So a group that is too large is alone.
        for first, last in cuts(self._sizes[start:stop], self._request.max_rows, most):
            yield start + first, start + last

    def _chunk(self, parts: list[pa.RecordBatch], first: int, last: int, size: int) -> Groups:
        rows = parts[0] if len(parts) == 1 else pa.concat_batches(parts or [_empty(self._schema)])
        table = pa.RecordBatch.from_arrays(rows.columns[: len(self._own)], schema=self._own)
        kept = dict(zip(self._kept.names, rows.columns[len(self._own) : -1], strict=True))
        rejected = [self._too_large[first]] if first in self._too_large else []
        return _groups(table, kept, values_of(rows[NUMBER]), range(first, last), size, rejected)


def _groups(
    table: pa.RecordBatch,
    kept: dict[str, pa.Array],
    numbers: Ints,
    own: range,
    size: int,
    rejected: list[str],
) -> Groups:
    return Groups(
        *(table, kept, own.start, size, [], rejected, range(len(table))),
        place=lambda row: _place(table["group"][row]),
        count=len(own),
        numbers=numbers,
    )


class _Rows:
    """Record batches, taken in any portions."""

    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        self._batches = iter(batches)
        self._rest: pa.RecordBatch = pa.record_batch({})

    def take(self, count: int) -> Iterator[pa.RecordBatch]:
        while count:
            self._rest = self._rest if len(self._rest) else next(self._batches)
            part, self._rest = self._rest[:count], self._rest[count:]
            count -= len(part)
            yield part

    def skip(self, count: int) -> None:
        for _ in self.take(count):
            pass


def _rises(numbers: Ints) -> bool:
    return not np.count_nonzero(numbers[1:] < numbers[:-1])


def _place(name: pa.Scalar) -> str:
    return f"group {quoted(name.as_py())}"


def _empty(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)


def _as_bytes(values: pa.Array) -> Strings:
    """Bytes that are equal where the values are, and never empty."""
    values = values.storage if isinstance(values, pa.ExtensionArray) else values
    values = values.cast(pa.string()) if values.type == pa.bool_() else values
    if arrow_types.holds_bytes(values.type):
        data, offsets = strings_of(arrow_types.as_string(values))
        return gather(data, offsets[:-1], offsets[1:], b".")
    width, count = values.type.byte_width, len(values)
    data = np.frombuffer(values.buffers()[1], np.uint8, width * count, width * values.offset)
    return Strings(data, np.arange(0, len(data) + 1, width))
