"""Any range of a corpus's rows, as work that one process can do alone."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import pyarrow as pa

from sentrank.io.corpus import Chunk, Piece
from sentrank.io.reader import Block, Rows
from sentrank.io.validation.documents import Documents


@dataclass(frozen=True)
class Share:
    """Some rows of a piece. Those before them are read, but not parsed."""

    piece: Piece
    rows: range  # Numbered through the corpus.

    @property
    def size(self) -> int:
        """About how many input bytes it covers."""
        return self.piece.size * len(self.rows) // self.piece.rows

    def chunks(self) -> Iterator[Chunk]:
        for chunk in self.piece.chunks():
            start, stop = self.rows.start - chunk.first_row, self.rows.stop - chunk.first_row
            if start < chunk.block.rows:
                yield _cut(chunk, max(start, 0), min(stop, chunk.block.rows))
            if stop <= chunk.block.rows:
                return

    def split(self, count: int) -> list["Share"]:
        """At most `count` shares of equal length."""
        bounds = {self.rows.start + len(self.rows) * step // count for step in range(count + 1)}
        return [Share(self.piece, range(*pair)) for pair in pairwise(sorted(bounds))]


@dataclass(frozen=True)
class Parcel:
    """A chunk that travels with its documents, for input that other processes cannot read."""

    documents: Documents
    first_row: int

    @classmethod
    def of(cls, chunk: Chunk) -> "Parcel":
        documents = chunk.load()
        # Pickled, a slice would take the whole input along, and so would `place`.
        places = [documents.place(row) for row in range(chunk.block.rows)]
        table = pa.concat_batches([documents.table])
        kept = {name: pa.concat_arrays([column]) for name, column in documents.kept.items()}
        packed = replace(documents, table=table, kept=kept, place=places.__getitem__)
        return cls(packed, chunk.first_row)

    def chunks(self) -> Iterator["Parcel"]:
        yield self

    def load(self) -> Documents:
        return self.documents


def shares_of(pieces: Iterable[Piece], done: Sequence[range] = ()) -> list[Share]:
    """All rows of the pieces but those `done`, whose ranges are in order and do not overlap."""
    shares = []
    for piece in pieces:
        row, end = piece.first_row, piece.first_row + piece.rows
        index = bisect_right(done, row, key=lambda rows: rows.stop)
        while row < end:
            skipped = done[index] if index < len(done) else range(end, end)
            if row < skipped.start:
                shares.append(Share(piece, range(row, min(skipped.start, end))))
            row, index = skipped.stop, index + 1
    return shares


def _cut(chunk: Chunk, start: int, stop: int) -> Chunk:
    block = chunk.block
    if stop - start == block.rows:
        return chunk

    def parse() -> Rows:
        columns, kept, faults, place = block.parse()
        return Rows(
            {name: column[start:stop] for name, column in columns.items()},
            {name: column[start:stop] for name, column in kept.items()},
            {row - start: cause for row, cause in faults.items() if start <= row < stop},
            lambda row: place(start + row),
        )

    part = Block(stop - start, block.size * (stop - start) // block.rows, parse)
    return Chunk(part, chunk.first_row + start, chunk.target)
