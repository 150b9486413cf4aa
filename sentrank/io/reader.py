"""What the readers of all formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from sentrank.io.documents.processes import ReaderProcesses
from sentrank.io.files.sources import Source
from sentrank.jit.compiler import Ints
from sentrank.schema import MAX_DOCUMENT_BYTES
from sentrank.settings import ALL_COLUMNS, Settings

CHUNK_BYTES = 4 << 20
CHUNK_ROWS = 1 << 15
# Markup, escapes and other columns make a file or a line larger than its text.
MAX_RECORD_BYTES = 3 * MAX_DOCUMENT_BYTES
TOO_LARGE = f"larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB for one document; split it"

# Columns that a setting names are read as kept ones are, under these names.
GROUP, TITLE = "<group_by>", "<title_column>"

Column: TypeAlias = pa.Array | list[Any]  # Arrow data of sound structure, or Python values.


@dataclass
class Request:
    """What to read from every input."""

    settings: Settings
    columns: tuple[str, ...]  # Names in `COLUMN_TYPES`.
    keep_rest: bool = False  # Whether every other column is kept.
    keep_input: bool = False  # Whether all columns are kept as they are, also the id and the text.
    to_json: bool = False  # Whether kept values go to JSON output, so that JSON needs no type.
    processes: ReaderProcesses = field(default_factory=ReaderProcesses, compare=False, repr=False)
    id_offset: int = 0  # Added to row numbers where they stand in for ids.
    # Once all inputs are open, these are the types that hold the values of them all.
    id_type: pa.DataType = None
    kept_schema: pa.Schema = None
    made_ids: Any = field(default=None, compare=False)  # A `MadeIds`.

    @property
    def ignored(self) -> tuple[str, ...]:
        """The optional columns that count as absent."""
        return self.settings.ignore or ()

    @property
    def roles(self) -> list[str]:
        """The names of all columns to read, the id among them."""
        return [role for role in ("id", *self.columns) if role not in self.ignored]

    @property
    def to_keep(self) -> dict[str, str]:
        """For each kept column that is named, the name that it is asked for by."""
        settings = self.settings
        names = {name: name for name in settings.keep or () if name != ALL_COLUMNS}
        for key, name in (GROUP, settings.group_by), (TITLE, settings.title_column):
            if name is not None:
                names[key] = name
        return names

    @property
    def keeps_all(self) -> bool:
        return ALL_COLUMNS in (self.settings.keep or ())

    @property
    def keeps_unnamed(self) -> bool:
        return self.keep_rest or self.keep_input or self.keeps_all

    @property
    def named_roles(self) -> dict[str, str]:
        """For each role that a setting names a column for, that name."""
        names = {role: vars(self.settings)[f"{role}_column"] for role in ("id", "text", "language")}
        return {role: name for role, name in names.items() if name is not None}

    @property
    def named_columns(self) -> set[str]:
        return {*self.named_roles.values(), *self.to_keep.values()}

    def is_verbatim(self, key: str) -> bool:
        """Whether a kept column of JSON values is carried as their text."""
        return self.to_json and key not in (GROUP, TITLE)

    @property
    def max_rows(self) -> int:
        return min(self.settings.batch_size or CHUNK_ROWS, CHUNK_ROWS)


class Rows(NamedTuple):
    """Parsed rows. A bad one is still there, as nulls, so that row numbers hold."""

    columns: dict[str, Column]  # By their names in the document table.
    kept: dict[str, Column]
    faults: dict[int, str]
    place: Callable[[int], str]
    sources: Sequence[Source] = ()  # The one file of all rows, or that of each.

    def cut(self, start: int, stop: int) -> "Rows":
        return Rows(
            {name: column[start:stop] for name, column in self.columns.items()},
            {name: column[start:stop] for name, column in self.kept.items()},
            {row - start: cause for row, cause in self.faults.items() if start <= row < stop},
            lambda row: self.place(start + row),
            self.sources[start:stop] if len(self.sources) > 1 else self.sources,
        )


class Chunk(NamedTuple):
    """A few MiB of input whose rows are counted. A worker thread parses them, and only once."""

    rows: int
    size: int  # Input bytes covered.
    parse: Callable[[], Rows]
    first_row: int = 0  # In the whole corpus, once `numbered` has seen it.
    is_prose: bool = False  # Whether any markup is already gone.


class Span(NamedTuple):
    """A part of an input that can be read alone, also by another process."""

    reader: "Reader"
    rows: int
    size: int
    bounds: tuple[int, ...] | None  # In the reader's own terms; None for all of the input.


class Reader(ABC):
    """One table, or one run of single-document files. A reader of files can be pickled."""

    size: int | None = None  # Input bytes.
    id_type: pa.DataType | None = None  # None if there are no ids.
    is_indexed = False  # Whether it knows its spans without reading them.
    has_lines = False  # Whether `chunks_between` can divide it.
    opening: bytes | None = None  # The first bytes of a file that may grow while it is read.
    sources: Sequence[Source] = ()
    names: list[str]  # All columns, for messages.
    kept_types: dict[str, pa.DataType]  # The columns to keep that it has.

    @abstractmethod
    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        """The rows of a span, or all rows."""

    def chunks_between(self, start: int, stop: int) -> Iterator[Chunk]:
        """The rows that begin in these bytes of a file that `has_lines`."""
        raise NotImplementedError

    def make_replayable(self) -> None:  # noqa: B027
        """Allow more than one pass. Only a stream of batches has to do anything for that."""

    def close(self) -> None:  # noqa: B027
        """Remove what `make_replayable` made."""

    def spans(self, size: int) -> Iterator[Span]:
        """Divide the input into parts of about `size` bytes, where the format allows it."""
        yield Span(self, sum(chunk.rows for chunk in self.chunks()), self.size or 0, None)


def numbered(chunks: Iterable[Chunk], first_row: int = 0) -> Iterator[Chunk]:
    for chunk in chunks:
        yield chunk if chunk.first_row == first_row else chunk._replace(first_row=first_row)
        first_row += chunk.rows


def cuts(sizes: Ints, max_rows: int, max_size: int = CHUNK_BYTES) -> Iterator[tuple[int, int]]:
    """Ranges of rows that stay within both limits, but for a row that alone is larger."""
    ends = np.add.accumulate(sizes)
    start = 0
    while start < len(sizes):
        fitting = int(ends.searchsorted(ends[start] - sizes[start] + max_size, "right"))
        stop = min(max(fitting, start + 1), start + max_rows)
        yield start, stop
        start = stop
