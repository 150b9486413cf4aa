"""Files that are one document each: text, pages, PDF, Word, e-mail and the like."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sentrank.errors import InputError, ReadError
from sentrank.io.documents.conversion import BINARY, Job, texts_of
from sentrank.io.documents.discourse.names import is_discourse_file
from sentrank.io.files.encodings import decode, decode_page
from sentrank.io.files.sources import Source, split_ending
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
from sentrank.schema import MAX_DOCUMENT_BYTES

_OPENING_COST = 4096  # What a file costs beside its bytes, so that tiny ones also make many chunks.
_INFLATION = 32  # Taken for a compressed file, to be safe.


class DocumentFile(NamedTuple):
    source: Source
    format: str
    id: str | None  # None for a file that is numbered like a row, as a pipe is.


class FilesReader(Reader):
    """Files that are one document each. A file is read only when its chunk is loaded."""

    is_indexed = True

    def __init__(self, files: list[DocumentFile], request: Request) -> None:
        if "id" in request.ignored:
            files = [file._replace(id=None) for file in files]
        self._files, self._request = files, request
        self.names, self.kept_types = ["id", "text"], {}
        self.id_type = pa.string() if any(file.id is not None for file in files) else None
        sizes = [file.source.size for file in files]
        self.size = None if None in sizes else sum(filter(None, sizes))

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        files = self._files[slice(*bounds)] if bounds else self._files
        for start, stop in cuts(_weights(files), self._request.max_rows):
            some = files[start:stop]
            yield Chunk(len(some), _size(some), partial(self._rows, some), is_prose=True)

    def spans(self, size: int) -> Iterator[Span]:
        for start, stop in cuts(_weights(self._files), len(self._files), min(size, CHUNK_BYTES)):
            yield Span(self, stop - start, _size(self._files[start:stop]), (start, stop))

    def _rows(self, files: list[DocumentFile]) -> Rows:
        rows: list[dict[str, Any]] = []
        faults, jobs, settings = {}, {}, self._request.settings
        for file in files:
            try:
                found = _document(file, settings.encoding, settings.markup)
                if isinstance(found, Job):
                    jobs[len(rows)], found = found, {}
                rows.append(found | {"id": file.id})
            except ReadError:
                raise
            except InputError as error:
                faults[len(rows)] = str(error).removeprefix(file.source.name).lstrip(":, ")
                rows.append({"id": file.id})
        for row, (document, fault, _) in zip(
            jobs, texts_of([*jobs.values()], settings.threads), strict=True
        ):
            rows[row] |= document.row() if document else {}
            faults |= {} if fault is None else {row: fault}
        names = {name for row in rows for name in row}
        columns = {name: [row.get(name) for row in rows] for name in names}
        return Rows(columns, {}, faults, lambda row: files[row].source.name)


def _document(file: DocumentFile, encoding: str | None, markup: str) -> dict[str, Any] | Job:
    source, kind = file.source, file.format
    if file.format == "discourse":
        return _discourse_document(source, encoding)
    if kind in BINARY:
        return Job(kind, _bytes(source), source.name)
    if markup != "auto" and (kind == "text" or (kind, markup) == ("html", "html-all")):
        kind = markup
    text = (decode_page if kind.startswith("html") else decode)(
        _bytes(source), source.name, encoding
    )
    if text.count("\0", 0, 1 << 16) > 2 + min(len(text), 1 << 16) // 100:
        raise InputError("it holds binary data, not text")
    if kind == "text":
        return {"text": text}
    if len(text) > MAX_DOCUMENT_BYTES:
        raise InputError(TOO_LARGE)
    return Job(kind, text, source.name)


def _discourse_document(source: Source, encoding: str | None) -> dict[str, Any]:
    from sentrank.io.documents.discourse.files import read_document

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
        return read_document(name, read, encoding)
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
