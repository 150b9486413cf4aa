"""A corpus: any input, as an ordered stream of chunks that worker threads load."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import reduce
from typing import Any

import pyarrow as pa

from sentrank.errors import InputError, excerpt, unknown, warn
from sentrank.io.arrow_types import value_type
from sentrank.io.documents.processes import NO_PROCESSES, ReaderProcesses
from sentrank.io.files.encodings import codec_name
from sentrank.io.files.identity import changed, refuse_overwriting
from sentrank.io.files.sources import Source
from sentrank.io.reader import GROUP, TITLE, Chunk, Reader, Request, Span, numbered
from sentrank.io.tables.objects import has_splits, object_readers
from sentrank.io.validation.column_names import listing, plain_name
from sentrank.io.validation.from_python import common_type
from sentrank.io.validation.made_ids import MadeIds
from sentrank.schema import COLUMN_TYPES, DOCUMENT_TYPES
from sentrank.settings import Settings
from sentrank.threads import lazy

_NO_COLUMNS = pa.schema([])


class Locations(tuple[str, ...]):
    """Paths, folders, globs, URLs and "-", as typed on a command line."""

    outputs: Sequence[str] = ()  # What the command will write, which none of its inputs may be.


class Corpus:
    """The inputs of a run, with one type for their ids and one for each kept column."""

    def __init__(self, readers: list[Reader], sources: list[Source], request: Request) -> None:
        self.readers, self.sources, self._replayable = readers, sources, False
        self.asked = request
        sizes = [reader.size for reader in readers]
        self.size = None if None in sizes else sum(filter(None, sizes))

    @lazy
    def request(self) -> Request:
        """With the types that hold the values of all inputs. JSON may be read through for them."""
        kinds = {reader.id_type for reader in self.readers}
        has_ids = bool(kinds - {None})
        id_type, kept = _id_type(kinds), _kept_schema(self.readers, self.asked)
        made_ids = MadeIds(id_type, has_ids, are_shown=not self.asked.keep_input)
        types = {"id_type": id_type, "kept_schema": kept, "made_ids": made_ids}
        return Request(**vars(self.asked) | types)

    @property
    def id_type(self) -> pa.DataType:
        return self.request.id_type

    @lazy
    def kept_schema(self) -> pa.Schema:
        kept = self.request.kept_schema
        own = [kept.field(at) for at, name in enumerate(kept.names) if name not in (GROUP, TITLE)]
        return pa.schema(own) if own else _NO_COLUMNS

    @property
    def group_type(self) -> pa.DataType | None:
        return _group_type(self.request.kept_schema, self.asked.settings.group_by)

    def __enter__(self) -> "Corpus":
        return self

    def __exit__(self, *_: object) -> None:
        self.asked.processes.close()
        for source in self.sources:
            if source.spool is not None:
                source.spool.close()
        for reader in self.readers:
            reader.close()

    @property
    def divisible(self) -> bool:
        """Whether all of it is in files that can be read again, as `spans` needs."""
        return bool(self.sources) and all(source.spool is None for source in self.sources)

    @property
    def is_indexed(self) -> bool:
        """Whether `spans` costs nothing, so that threads can read different parts at once."""
        return self.divisible and all(reader.is_indexed for reader in self.readers)

    @property
    def is_in_memory(self) -> bool:
        return not self.sources and self.size is not None

    @property
    def paths(self) -> list[str]:
        """The paths of its files."""
        return [source.path for source in self.sources]

    def make_replayable(self) -> None:
        """Allow more than one pass, by keeping a copy on disk of what can be read only once."""
        self._replayable = True
        for reader in self.readers:
            reader.make_replayable()

    def chunks(self) -> Iterator[Chunk]:
        """One pass over the input."""
        _ = self.request  # Finding its types may be a pass too, which must not be a pipe's last.
        for source in self.sources:
            if source.spool is not None:
                source.spool.recording = self._replayable
        return numbered(chunk for reader in self.readers for chunk in reader.chunks())

    def spans(self, size: int) -> list[Span]:
        """Divide a `divisible` input into spans of about `size` bytes, where its format allows.

        Row numbers need the rows counted, so formats without an index are read through once.
        """
        return [span for reader in self.readers for span in reader.spans(size)]

    def check_unchanged(self, is_read_once: bool = False) -> None:
        """Refuse to mix two states of a file. One that `is_read_once` may be a growing log."""
        if not self.sources:
            return
        may_grow = is_read_once and not self._replayable
        logs = {r.sources[0].path: r.opening for r in self.readers if may_grow and r.opening}
        for source, size in changed(self.sources):
            opening = logs.get(source.path)
            has_grown = (size or 0) > (source.size or 0)
            if not (opening and has_grown and source.head(len(opening)) == opening):
                cause = "it changed while it was being read; run again once nothing writes to it"
                raise InputError(f"{source.name}: {cause}")
            warn(
                f"{source.name}: it changed while it was being read, "
                "so the result may lack some of its rows"
            )

    def fingerprint(self) -> str:
        """A hash of the files' names, sizes and modification times."""
        files = [(source.path, source.size, source.modified) for source in self.sources]
        return hashlib.sha256(ascii(files).encode()).hexdigest()


def open_corpus(
    documents: Any,
    settings: Settings,
    columns: Iterable[str] = (),
    keep_rest: bool = False,
    *,
    keep_input: bool = False,
    to_json: bool = False,
) -> Corpus:
    """Open any input, to read `columns` beside the id, text, sentences and language.

    With `keep_rest`, every column that is not a document's is kept. With `keep_input`, all are,
    as they came. `to_json` says that kept columns will only be written as JSON.
    """
    if settings.ignore:
        settings = settings.replace(ignore=_ignored(settings))
    if not (keep_rest or keep_input or settings.group_by) and has_splits(documents):
        settings = settings.replace(keep=dict.fromkeys([*(settings.keep or ()), "split"]).keys())
    wanted = {"text", "text_blocks", "sentences", "language", *columns}.difference(
        settings.ignore or ()
    )
    roles = tuple(filter(wanted.__contains__, COLUMN_TYPES))
    locations = locations_of(documents)
    has_markup = locations is not None or settings.markup != "auto"
    processes = ReaderProcesses() if has_markup else NO_PROCESSES
    request = Request(settings, roles, keep_rest, keep_input, to_json, processes)
    if settings.encoding is not None:
        codec_name(settings.encoding)
    if settings.markup != "auto":
        from sentrank.io.formats import BY_MARKUP

        BY_MARKUP[settings.markup].require()
    if locations is None:
        if settings.source_column is not None:
            raise InputError("source_column names each row's file, so the input must be files")
        return Corpus(object_readers(documents, request), [], request)
    from sentrank.io.detection import open_files
    from sentrank.io.files.listing import live_locations

    readers, sources = open_files(live_locations(locations), request)
    with ExitStack() as on_failure:
        corpus = on_failure.enter_context(Corpus(readers, sources, request))
        refuse_overwriting(getattr(documents, "outputs", ()), sources)
        on_failure.pop_all()
    return corpus


def _ignored(settings: Settings) -> list[str]:
    """The columns to ignore, by their names in the document table."""
    names = [name.strip() for text in settings.ignore for name in text.split(",") if name.strip()]
    optional = {plain_name(name): name for name in ("id", *COLUMN_TYPES)}
    del optional["text"], optional["title"]
    for name in names:
        if (role := optional.get(plain_name(name))) is None:
            raise InputError(unknown("column to ignore:", name, optional.values()))
        if role in ("id", "language") and vars(settings)[f"{role}_column"] is not None:
            raise InputError(
                f"{role}_column names the {role}s, so they cannot be ignored; give one of the two"
            )
    return sorted({optional[plain_name(name)] for name in names})


def locations_of(documents: Any) -> Sequence[str] | None:
    if isinstance(documents, Locations):
        return documents
    paths = documents if isinstance(documents, list | tuple) and documents else [documents]
    # `PathLike` is slow to tell.
    if type(paths[0]) is str or not all(isinstance(path, os.PathLike) for path in paths):
        return None
    return ["./-" if name == "-" else name for name in map(os.fsdecode, paths)]


def _id_type(kinds: set[pa.DataType | None]) -> pa.DataType:
    """The one type that holds every id; rows without one have their numbers."""
    distinct = {pa.int64() if kind is None else kind for kind in kinds}
    if len(distinct) == 1:
        return distinct.pop()
    return pa.string() if distinct & {pa.string(), pa.uint64()} else pa.int64()


def _group_type(kept: pa.Schema, name: str | None) -> pa.DataType | None:
    if name is None:
        return None
    kind = value_type(kept.field(GROUP).type)
    if pa.types.is_nested(kind):
        raise InputError(f"cannot group by {excerpt(name)}: it holds {kind}, not single values")
    return kind


def _kept_schema(readers: list[Reader], request: Request) -> pa.Schema:
    to_keep = request.to_keep
    if not (to_keep or request.keeps_unnamed or request.settings.source_column is not None):
        return _NO_COLUMNS
    kinds: dict[str, list[pa.DataType]] = {} if request.keep_input else {n: [] for n in to_keep}
    for reader in readers:
        for name, kind in reader.kept_types.items():
            kinds.setdefault(name, []).append(kind)
    for key, name in to_keep.items():
        if not kinds.get(key):
            _refuse_unreadable(readers)
            names = dict.fromkeys(name for reader in readers for name in reader.names)
            raise InputError(f"no column {excerpt(name)}; {listing(names)}")
    if (added := request.settings.source_column) is not None:
        if added in ("id", *DOCUMENT_TYPES, *kinds):
            raise InputError(f"source_column cannot be {excerpt(added)}: a column has that name")
        kinds[added] = [pa.string()]
    return pa.schema([(name, reduce(common_type, found)) for name, found in kinds.items()])


def _refuse_unreadable(readers: list[Reader]) -> None:
    """A file that is empty or broken from its start has no columns, and that is the cause."""
    if len(readers) == 1 and not set(readers[0].names) - {"text", ""}:
        if (chunk := next(readers[0].chunks(), None)) is None:
            raise InputError("the input is empty, so it lacks the columns that were named")
        if 0 in (rows := chunk.parse()).faults:
            raise InputError(f"{rows.place(0)}: {rows.faults[0]}")
