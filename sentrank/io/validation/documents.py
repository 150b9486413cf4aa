"""A validated batch of documents, with the rows that were left out of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa

from sentrank.errors import excerpt


def quoted(name: object) -> str:
    """An id, for a message."""
    return excerpt(name, 200) if isinstance(name, str) else str(name)


@dataclass
class Documents:
    """What a chunk of the input holds."""

    table: pa.RecordBatch  # `id`, `text` and the wanted columns that are there; no null text.
    kept: dict[str, pa.Array]
    first_row: int  # Of the chunk, in the whole corpus.
    size: int  # Input bytes covered.
    notices: list[str]  # The reader's warnings.
    rejected: list[str]  # A message for each document that is left out of `table`.
    origins: Sequence[int]  # For each row of `table`, its row in the chunk.
    place: Callable[[int], str]  # Names a row of the chunk.

    @property
    def rows(self) -> int:
        """How many rows of the input it covers."""
        return len(self.table) + len(self.rejected)

    def portable(self) -> Self:
        """A copy for another process. Pickled, slices and `place` would take the input along."""
        places = {origin: self.place(origin) for origin in self.origins}
        table = pa.concat_batches([self.table])
        kept = {name: pa.concat_arrays([column]) for name, column in self.kept.items()}
        return replace(self, table=table, kept=kept, place=places.__getitem__)

    def reject(self, reasons: Mapping[int, str]) -> Self:
        """Move these rows of `table` to `rejected`."""
        if not reasons:
            return self
        rows = sorted(reasons)
        return self._without(rows, [f"{self._name(row)}{reasons[row]}" for row in rows])

    def _without(self, rows: list[int], rejected: list[str]) -> Self:
        starts, stops = [0, *(row + 1 for row in rows)], [*rows, len(self.table)]
        gone = set(rows)

        def rest(array: pa.Array) -> pa.Array:  # Not every type has `take`.
            return pa.concat_arrays([array[a:b] for a, b in zip(starts, stops, strict=True)])

        return replace(
            self,
            table=pa.record_batch(list(map(rest, self.table.columns)), self.table.schema),
            kept={name: rest(column) for name, column in self.kept.items()},
            rejected=self.rejected + rejected,
            origins=[origin for row, origin in enumerate(self.origins) if row not in gone],
        )

    def _name(self, row: int) -> str:
        """The start of a message: the file and line, and the id, as far as there are any."""
        name = self.table["id"][row].as_py()
        parts = self.place(self.origins[row]), "" if name is None else f"document {quoted(name)}"
        return ", ".join(filter(None, parts)) + ": " * any(parts)
