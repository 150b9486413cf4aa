"""Files that are one document each: text, pages, PDF, Word, e-mail and the like."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sentrank.errors import InputError, ReadError
from sentrank.io.documents.columns import FormatColumns
from sentrank.io.documents.conversion import Job, cause_of
from sentrank.io.documents.discourse.names import is_discourse_file
from sentrank.io.files.sources import Source, split_ending
from sentrank.io.formats import BY_MARKUP, DISCOURSE, HTML, TEXT, Format
from sentrank.io.reader import (
    CHUNK_BYTES,
    MAX_RECORD_BYTES,
    TOO_LARGE,
    Chunk,
    Reader,
    Request,
    Rows,
    Span,
    cuts,
)

_OPENING_COST = 4096  # What a file costs beside its bytes, so that tiny ones also make many chunks.
_INFLATION = 32  # Taken for a compressed file, to be safe.


class DocumentFile(NamedTuple):
    source: Source
    format: Format
    id: str | None  # None for a file that is numbered like a row, as a pipe is.


class FilesReader(Reader):
    """Files that are one document each. A file is read only when its chunk is loaded."""

    is_indexed = True

    def __init__(self, files: list[DocumentFile], request: Request) -> None:
        if "id" in request.ignored:
            files = [file._replace(id=None) for file in files]
        self._files, self._request = files, request
        given = (name for file in files for name in file.format.columns)
        columns = FormatColumns(given, request, any(file.id is not None for file in files))
        self.names, self.kept_types = columns.names, columns.kept_types
        self._columns, self.id_type = columns, columns.id_type
        self.sources = [file.source for file in files]
        sizes = [source.size for source in self.sources]
        self.size = None if None in sizes else sum(filter(None, sizes))

    def only(self, index: int) -> "FilesReader":
        """A reader of one of its files."""
        return FilesReader([self._files[index]], self._request)

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        files = self._files[slice(*bounds)] if bounds else self._files
        for start, stop in cuts(_weights(files), self._request.max_rows):
            some = files[start:stop]
            yield Chunk(len(some), _size(some), partial(self._rows, some), is_prose=True)

    def spans(self, size: int) -> Iterator[Span]:
        for start, stop in cuts(_weights(self._files), len(self._files), min(size, CHUNK_BYTES)):
            yield Span(self, stop - start, _size(self._files[start:stop]), (start, stop))

    def _rows(self, files: list[DocumentFile]) -> Rows:
        rows: list[dict[str, Any]] = [{"id": file.id} for file in files]
        faults, jobs, settings = {}, {}, self._request.settings
        for row, (source, kind, _) in enumerate(files):
            try:
                if kind == DISCOURSE:
                    rows[row] |= _discourse_document(source, settings.encoding)
                else:
                    kind = _as_marked_up(kind, settings.markup)
                    jobs[row] = Job(kind, _bytes(source), source.name, settings.encoding)
            except ReadError:
                raise
            except InputError as error:
                faults[row] = cause_of(error, source.name)
        sources = [file.source for file in files]
        return self._columns.rows(rows, jobs, faults, lambda row: sources[row].name, sources)


def _as_marked_up(kind: Format, markup: str) -> Format:
    if kind == TEXT or (kind == HTML and markup == "html-all"):
        return BY_MARKUP.get(markup, TEXT)
    return kind


def _discourse_document(source: Source, encoding: str | None) -> dict[str, Any]:
    stem, ending, compression = split_ending(source.name)
    name = source.name[: len(stem + ending)] if compression else source.name
    if not is_discourse_file(name):
        name += ".dep"  # SciDTB, saved as .json.

    def read(location: str) -> bytes:
        if location == name:
            return _bytes(source)
        folder = source.path[: source.path.rfind("/") + 1]
        return _bytes(replace(source, name=location, path=folder + location.rpartition("/")[2]))

    try:
        return DISCOURSE.load_reader()(name, read, encoding)
    except ReadError:
        raise
    except InputError as error:
        raise InputError(str(error).removeprefix(name)) from None


def _bytes(source: Source) -> bytes:
    if (source.size or 0) > MAX_RECORD_BYTES:
        raise InputError(TOO_LARGE)
    pieces, size = [], 0
    with source.open() as stream:
        step = min(source.size or CHUNK_BYTES, CHUNK_BYTES) + 1
        while size <= MAX_RECORD_BYTES and (piece := stream.read(step)):
            pieces.append(piece)
            size += len(piece)
    if size > MAX_RECORD_BYTES:
        raise InputError(TOO_LARGE)
    return b"".join(pieces)


def _weights(files: list[DocumentFile]) -> Any:
    weights = (
        (file.source.size or 0) * (_INFLATION if split_ending(file.source.path)[2] else 1)
        for file in files
    )
    return np.fromiter(weights, np.int64, len(files)) + _OPENING_COST


def _size(files: list[DocumentFile]) -> int:
    return sum(file.source.size or 0 for file in files)
