"""A validated batch of documents, with the rows that were left out of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from sentrank.errors import excerpt


@dataclass(frozen=True)
class Rejection:
    """A document that cannot be processed."""

    place: str  # The file and the line or row, as far as there are any.
    id: str | int | None  # None if it could not be read.
    cause: str

    def __str__(self) -> str:
        name = excerpt(self.id, 200) if isinstance(self.id, str) else self.id
        where = [self.place, "" if name is None else f"document {name}"]
        return ": ".join(filter(None, [", ".join(filter(None, where)), self.cause]))


@dataclass(frozen=True)
class Documents:
    """What a chunk of the input holds."""

    table: pa.RecordBatch  # `id`, `text` and the wanted columns that are there; no null text.
    kept: dict[str, pa.Array]
    first_row: int  # Of the chunk, in the whole corpus.
    size: int  # Input bytes covered.
    notices: list[str]  # The reader's warnings.
    rejected: list[Rejection]  # These are not in `table`.
    origins: Sequence[int]  # For each row of `table`, its row in the chunk.
    place: Callable[[int], str]  # Names a row of the chunk.

    def portable(self) -> "Documents":
        """A copy for another process. Pickled, slices and `place` would take the input along."""
        places = {origin: self.place(origin) for origin in self.origins}
        table = pa.concat_batches([self.table])
        kept = {name: pa.concat_arrays([column]) for name, column in self.kept.items()}
        return replace(self, table=table, kept=kept, place=places.__getitem__)

    def reject(self, reasons: Mapping[int, str]) -> "Documents":
        """Move these rows of `table` to `rejected`."""
        if not reasons:
            return self
        rows, ids = sorted(reasons), self.table["id"]
        starts, stops = [0, *(row + 1 for row in rows)], [*rows, len(ids)]

        def rest(array: pa.Array) -> pa.Array:  # Not every type has `take`.
            return pa.concat_arrays([array[a:b] for a, b in zip(starts, stops, strict=True)])

        rejected = [
            Rejection(self.place(self.origins[row]), ids[row].as_py(), reasons[row]) for row in rows
        ]
        return replace(
            self,
            table=pa.RecordBatch.from_arrays(
                [rest(column) for column in self.table.columns], schema=self.table.schema
            ),
            kept={name: rest(column) for name, column in self.kept.items()},
            rejected=self.rejected + rejected,
            origins=[origin for row, origin in enumerate(self.origins) if row not in reasons],
        )
