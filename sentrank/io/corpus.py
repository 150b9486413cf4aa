"""A corpus: any input, as an ordered stream of chunks that worker threads load."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import pyarrow as pa

from sentrank.errors import InputError, excerpt
from sentrank.io.files.encodings import codec_name
from sentrank.io.files.sources import Source
from sentrank.io.formats.arrow import StreamReader
from sentrank.io.formats.objects import object_reader
from sentrank.io.reader import Block, Reader, Request, Span
from sentrank.io.validation.column_names import listing
from sentrank.io.validation.documents import Documents
from sentrank.io.validation.from_arrow import documents_of
from sentrank.io.validation.from_python import common_type
from sentrank.schema import DOCUMENT_TYPES
from sentrank.settings import Settings

PIECE_BYTES = 64 << 20


class Locations(tuple[str, ...]):
    """Paths, folders, globs, URLs and "-", as typed on a command line."""


class Target(NamedTuple):
    """What every chunk of a corpus is brought to."""

    request: Request
    id_type: pa.DataType
    kept_schema: pa.Schema


class Chunk(NamedTuple):
    """A few MiB of the input."""

    block: Block
    first_row: int
    target: Target

    def load(self) -> Documents:
        """Parse and validate. It is safe on any thread, and raises for no single document."""
        return documents_of(self.block, self.first_row, *self.target)


@dataclass(frozen=True)
class Piece:
    """A part of a corpus that another process can read alone."""

    parts: tuple[tuple[Reader, Span], ...]
    first_row: int
    target: Target

    @property
    def size(self) -> int:
        """Input bytes covered."""
        return sum(span.size for _, span in self.parts)

    @property
    def rows(self) -> int:
        return sum(span.rows for _, span in self.parts)

    def chunks(self) -> Iterator[Chunk]:
        blocks = (block for reader, span in self.parts for block in reader.blocks(span.bounds))
        return _numbered(blocks, self.first_row, self.target)


class Corpus:
    """The inputs of a run, with one type for their ids and one for each kept column."""

    def __init__(self, readers: list[Reader], sources: list[Source], request: Request) -> None:
        self._readers, self._sources, self._replayable = readers, sources, False
        sizes = [reader.size for reader in readers]
        self.size = None if None in sizes else sum(filter(None, sizes))
        self.id_type = _id_type([reader.id_type for reader in readers])
        self.kept_schema = _kept_schema(readers, request)
        self._target = Target(request, self.id_type, self.kept_schema)

    def __enter__(self) -> "Corpus":
        return self

    def __exit__(self, *_: object) -> None:
        for source in self._sources:
            if source.spool is not None:
                source.spool.close()
        for reader in self._readers:
            if isinstance(reader, StreamReader):
                reader.close()

    @property
    def divisible(self) -> bool:
        """Whether all of it is in files that can be read again, as `pieces` needs."""
        return bool(self._sources) and all(source.spool is None for source in self._sources)

    @property
    def paths(self) -> list[str]:
        """Those of its files."""
        return [source.path for source in self._sources]

    def make_replayable(self) -> None:
        """Allow more than one pass, by keeping a copy on disk of what can be read only once."""
        self._replayable = True
        for reader in self._readers:
            if isinstance(reader, StreamReader):
                reader.make_replayable()

    def chunks(self) -> Iterator[Chunk]:
        """One pass over the input."""
        for source in self._sources:
            if source.spool is not None:
                source.spool.recording = self._replayable
        blocks = (block for reader in self._readers for block in reader.blocks())
        return _numbered(blocks, 0, self._target)

    def pieces(self, size: int = PIECE_BYTES) -> list[Piece]:
        """Divide the input into pieces of about `size` bytes, the same ones for the same files.

        Row numbers need the rows counted, so formats without an index are read through once.
        """
        if not self.divisible:
            raise InputError("only files can be divided into parts; save the input to one first")
        groups: list[list[tuple[Reader, Span]]] = []
        filled = 0
        for reader in self._readers:
            for span in reader.spans(size):
                if not groups or filled + span.size > size:
                    groups.append([])
                    filled = 0
                groups[-1].append((reader, span))
                filled += span.size
        pieces, row = [], 0
        for group in groups:
            pieces.append(Piece(tuple(group), row, self._target))
            row += pieces[-1].rows
        return pieces

    def fingerprint(self) -> str:
        """A hash of the files' names, sizes and modification times."""
        files = [(source.path, source.size, source.modified) for source in self._sources]
        return hashlib.sha256(ascii(files).encode()).hexdigest()


def open_corpus(
    documents: Any, settings: Settings, columns: Iterable[str] = (), *, keep_rest: bool = False
) -> Corpus:
    """Open any input, to read `columns` beside the id, text, sentences and language.

    With `keep_rest`, every column that is not a document's is kept.
    """
    wanted = {"text", "sentences", "language", *columns}
    request = Request(settings, tuple(name for name in DOCUMENT_TYPES if name in wanted), keep_rest)
    if settings.encoding is not None:
        codec_name(settings.encoding)
    locations = _locations(documents)
    if locations is None:
        return Corpus([object_reader(documents, request)], [], request)
    from sentrank.io.formats.detection import open_files

    return Corpus(*open_files(locations, request), request)


def _locations(documents: Any) -> Sequence[str] | None:
    if isinstance(documents, Locations):
        return documents
    paths = documents if isinstance(documents, list | tuple) and documents else [documents]
    if not all(isinstance(path, os.PathLike) for path in paths):
        return None
    return ["./-" if name == "-" else name for name in map(os.fsdecode, paths)]


def _numbered(blocks: Iterable[Block], row: int, target: Target) -> Iterator[Chunk]:
    for block in blocks:
        yield Chunk(block, row, target)
        row += block.rows


def _id_type(kinds: list[pa.DataType | None]) -> pa.DataType:
    """The one type that holds every id; rows without one have their numbers."""
    distinct = {pa.int64() if kind is None else kind for kind in kinds}
    if len(distinct) == 1:
        return distinct.pop()
    return pa.string() if distinct & {pa.string(), pa.uint64()} else pa.int64()


def _kept_schema(readers: list[Reader], request: Request) -> pa.Schema:
    kinds: dict[str, list[pa.DataType]] = {name: [] for name in request.settings.keep or ()}
    for reader in readers:
        for name, kind in reader.kept_types.items():
            kinds.setdefault(name, []).append(kind)
    for name, found in kinds.items():
        if not found:
            names = dict.fromkeys(name for reader in readers for name in reader.names)
            raise InputError(f"no column {excerpt(name)}; {listing(names)}")
    return pa.schema([(name, reduce(common_type, found)) for name, found in kinds.items()])
