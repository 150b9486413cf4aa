"""Files that hold many documents one after another, and are read as a stream."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from sentrank.io.documents.columns import FormatColumns
from sentrank.io.documents.conversion import Job
from sentrank.io.files.sources import Source
from sentrank.io.formats import Format
from sentrank.io.reader import CHUNK_BYTES, Chunk, Reader, Request, Rows

PIECE_BYTES = 1 << 16


class Record(NamedTuple):
    place: str
    columns: dict[str, Any]
    job: Job | str  # Or why it is bad.


class ArchiveReader(Reader):
    """A subclass finds the records, and worker threads convert them."""

    def __init__(self, source: Source, request: Request, kind: Format) -> None:
        self._source, self._request = source, request
        self._columns = FormatColumns(kind.columns, request, "id" in kind.columns)
        self.names, self.kept_types = self._columns.names, self._columns.kept_types
        self.sources, self.size = [source], source.size
        self.id_type = self._columns.id_type

    @abstractmethod
    def records(self, stream: Any, file: Any) -> Iterator[Record]:
        """`stream` has the decompressed bytes of `file`. Only one of the two may be read."""

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        records: list[Record] = []
        size = covered = 0

        def chunk() -> Chunk:
            parse = partial(self._rows, records)
            return Chunk(len(records), file.tell() - covered, parse, is_prose=True)

        with self._source.open_with_file() as (stream, file):
            for record in self.records(stream, file):
                records.append(record)
                size += len(record.job.content) if isinstance(record.job, Job) else 0
                if size >= CHUNK_BYTES or len(records) >= self._request.max_rows:
                    yield chunk()
                    records, size, covered = [], 0, file.tell()
            if records:
                yield chunk()

    def _rows(self, records: list[Record]) -> Rows:
        jobs = {row: each.job for row, each in enumerate(records) if isinstance(each.job, Job)}
        faults = {row: each.job for row, each in enumerate(records) if isinstance(each.job, str)}
        places, rows = [each.place for each in records], [each.columns for each in records]
        return self._columns.rows(rows, jobs, faults, places.__getitem__, self.sources)


def pieces_of(stream: Any) -> Iterator[bytes]:
    return iter(partial(stream.read, PIECE_BYTES), b"")
