"""Which format each file has, which files of a folder count, and the readers for them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from pathlib import PurePath
from posixpath import basename

from sentrank.errors import InputError, ReadError
from sentrank.io.documents.discourse import names as discourse
from sentrank.io.documents.reader import DocumentFile, FilesReader
from sentrank.io.files.encodings import encoding_of
from sentrank.io.files.listing import Listing, list_location
from sentrank.io.files.sources import Source, display_name, split_ending
from sentrank.io.formats import (
    ARROW,
    BY_ENDING,
    CSV,
    DISCOURSE,
    FORMATS,
    JSON,
    PARQUET,
    TEXT,
    Format,
    Layout,
)
from sentrank.io.reader import Reader, Request
from sentrank.io.validation.column_names import USUAL_TEXT_NAMES, plain_name

_KNOWN = ", ".join(BY_ENDING)
_PARQUET_CODECS = ("snappy", "gzip", "brotli", "lz4", "zstd")  # Those that pyarrow writes.
_FILES_A_READER = 1024  # A share carries its readers to another process.

_SNIFFED_BYTES, _MAGIC_BYTES = 1 << 14, 128
_SEPARATOR = re.compile(r"[,;\t|]")
_SCIDTB_START = re.compile(r'\{\s*"root"\s*:\s*\[')
# How Hive, Hadoop and Spark, Trino and Redshift name the files of a table, often with no ending.
_SHARD = (
    r"[0-9]{6}_[0-9]+(_.*)?|part-([mr]-)?[0-9]{5}.*|[0-9]{8}_[0-9]{6}_[0-9]{5}_.*|.*_part_[0-9]+"
)
_NUMBERING = re.compile(r"(\.c?[0-9]+)?")  # An ending that names no format.

Found = tuple[Source, Format]  # A file and its format.


def open_files(locations: Sequence[str], request: Request) -> tuple[list[Reader], list[Source]]:
    """The readers of some locations in order, and the files that they read."""
    if not locations:
        raise InputError("no input was given")
    if list(locations).count("-") > 1:
        raise InputError("standard input can be read only once")
    with ExitStack() as on_failure:
        listed = []
        for location in locations:
            listed.append(list_location(location))
            for source in listed[-1].sources:
                if source.spool is not None:
                    on_failure.callback(source.spool.close)
        texts = _graphbank_texts([source for listing in listed for source in listing.sources])
        inputs = [
            opened
            for location, listing in zip(locations, listed, strict=True)
            for opened in _open_location(display_name(location), listing, texts, request)
        ]
        on_failure.pop_all()
    ids = _default_ids([found for found, table in inputs if table is None])
    readers: list[Reader] = []
    for table, run in groupby(inputs, key=lambda opened: opened[1]):
        files = [] if table else [DocumentFile(*found, next(ids)) for found, _ in run]
        steps = range(0, len(files), _FILES_A_READER)
        readers += [FilesReader(files[at : at + _FILES_A_READER], request) for at in steps]
        readers += [table] if table else []
    return readers, [source for (source, _), _ in inputs]


def written_as(source: Source, request: Request) -> tuple[Format, Layout] | None:
    """A table's format, and the layout that its ending suggests; None if that is not written."""
    kind = _format_by_name(source, request) or _format_by_content(source, request)
    layout = kind.endings.get(source.ending, next(iter(kind.endings.values())))
    return (kind, layout) if layout is not None and kind.is_table else None


def output_like(source: Source, request: Request) -> tuple[Layout, str | None] | None:
    """The layout and the compression of a table's file; None for a format that is not written.

    Endings do not tell: C4 has JSON Lines in `.json`, and Hugging Face has streams in `.arrow`.
    """
    if (found := written_as(source, request)) is None:
        return None
    kind, layout = found
    if kind is ARROW:
        layout = "arrow" if source.head(6) == b"ARROW1" else "arrow stream"
    elif kind is JSON:
        layout = "array" if _start(source, request).startswith("[") else "lines"
    elif kind is PARQUET:
        return layout, _parquet_codec(source)
    return layout, None if layout == "arrow" else split_ending(source.path)[2]


def _parquet_codec(source: Source) -> str | None:
    import pyarrow.parquet as pq

    with source.open_seekable("Parquet file") as stream:
        metadata = pq.read_metadata(stream)
    if not (metadata.num_row_groups and metadata.num_columns):
        return None
    codec = metadata.row_group(0).column(0).compression.lower()
    return {"uncompressed": "none"}.get(codec, codec if codec in _PARQUET_CODECS else None)


def _open_location(
    name: str, listing: Listing, texts: set[str], request: Request
) -> list[tuple[Found, Reader | None]]:
    """Each file that counts, with its reader if it is a table."""
    sources, passed = listing
    if len(sources) == 1 and sources[0].within is None:
        (source,) = sources
        if source.path in texts:
            return []
        found = source, _format_by_name(source, request) or _format_by_content(source, request)
        return [(found, _table_reader(*found, request))]
    return _open_folder(name, [s for s in sources if s.path not in texts], passed, request)


def _open_folder(
    name: str, sources: list[Source], passed: list[str], request: Request
) -> list[tuple[Found, Reader | None]]:
    from sentrank.io.passed_over import Candidate, corpus_files, examples_of, warn_of

    files = []
    for source in sources:
        if kind := _format_by_name(source, request) or _format_of_shard(source, request):
            table = _table_or_fault(source, kind, request) if kind.is_table else (None, None)
            files.append(Candidate(source, kind, _is_shard(source), *table))
        elif not (_is_shard(source) and _NUMBERING.fullmatch(source.ending)):
            passed.append(f"{source.within} (unknown ending)")
        elif source.size:
            passed.append(f"{source.within} (not Parquet, Arrow, JSON or CSV with a header)")
    files = corpus_files(files, passed)
    if not files:
        others = f", only {examples_of(passed)}" if passed else ""
        raise InputError(f"{name}: no files to read{others}; the known endings are {_KNOWN}")
    warn_of(passed, name)
    return [
        ((file.source, file.kind), file.reader or _table_reader(file.source, file.kind, request))
        for file in files
    ]


def _table_or_fault(
    source: Source, kind: Format, request: Request
) -> tuple[Reader | None, InputError | None]:
    try:
        return _table_reader(source, kind, request), None
    except ReadError:
        raise
    except InputError as error:
        return None, error


def _table_reader(source: Source, kind: Format, request: Request) -> Reader | None:
    kind.require()
    if not kind.is_table:
        return None
    reader: Reader = kind.load_reader()(source, request)
    if "=" not in (source.within or "") and not source.partition:
        return reader
    from sentrank.io.tables.partitions import PartitionReader, partition_values

    return PartitionReader(reader, partition_values(source), request)


def _format_by_name(source: Source, request: Request) -> Format | None:
    stem, ending, _ = split_ending(source.path)
    if discourse.is_discourse_file(stem + ending):
        return DISCOURSE
    may_be_scidtb = ending == ".json" and b'"root"' in source.head(1024).replace(b"\0", b"")
    if may_be_scidtb and _SCIDTB_START.match(_start(source, request)):
        return DISCOURSE
    return BY_ENDING.get(ending)


def _is_shard(source: Source) -> bool:
    return re.fullmatch(_SHARD, split_ending(basename(source.within or ""))[0]) is not None


def _format_of_shard(source: Source, request: Request) -> Format | None:
    """Tell a table in a folder by its content, where its name has no ending."""
    if not (source.size and _NUMBERING.fullmatch(source.ending)):
        return None
    if _is_shard(source):
        kind = _format_by_content(source, request)
        return kind if kind.is_table else None
    try:
        return _binary_format(source)
    except ReadError:
        raise
    except InputError:
        return None


def _binary_format(source: Source) -> Format | None:
    head = source.head(_MAGIC_BYTES)
    return next((kind for kind in FORMATS if kind.magic and re.match(kind.magic, head)), None)


def _format_by_content(source: Source, request: Request) -> Format:
    """Tell the format of a pipe, or of a file with no ending."""
    if source.spool is None and not _NUMBERING.fullmatch(source.ending):
        raise InputError(
            f"{source.name}: unknown ending {source.ending!r}; the known ones are {_KNOWN}, "
            "also with .gz, .zst or .xz after them"
        )
    if kind := _binary_format(source):
        return kind
    start = _start(source, request)
    for kind in FORMATS:
        if kind.opening and re.match(kind.opening, start):
            return kind
    first, _, rest = start.partition("\n")
    cells = _SEPARATOR.split(first.replace('"', ""))
    second = rest.lstrip().partition("\n")[0]
    if second and '"' not in second and len(_SEPARATOR.split(second)) < len(cells):
        return TEXT  # A title such as "Text, Image and Sound".
    names = set(map(plain_name, cells))
    text_names = {plain_name(request.settings.text_column or "text"), "sentences"}
    text_names |= set(USUAL_TEXT_NAMES) if "id" in names else set()
    terse = all(len(cell.split()) <= 3 for cell in cells)
    header = terse and (len(cells) > 1 or request.settings.text_column)
    return CSV if header and names & text_names else TEXT


def _start(source: Source, request: Request) -> str:
    head = source.head(_SNIFFED_BYTES)
    text = head.decode(encoding_of(head, request.settings.encoding), "replace")
    return text.lstrip("\ufeff \t\r\n")


def _graphbank_texts(sources: list[Source]) -> set[str]:
    return {path for source in sources for path in discourse.companions(source.path)}


def _default_ids(files: list[Found]) -> Iterator[str | None]:
    """A file's name without its ending; where two would have the same, more of their paths."""
    choices = [_possible_ids(*file) for file in files]
    distinct = set(choices)
    counts = [Counter(choice[level] for choice in distinct) for level in range(2)]
    for (source, _), (stem, within, whole) in zip(files, choices, strict=True):
        unique = stem if counts[0][stem] == 1 else within if counts[1][within] == 1 else whole
        yield unique if source.spool is None else None


def _possible_ids(source: Source, kind: Format) -> tuple[str, str, str]:
    within = display_name(source.within) if source.within else source.name
    stem, ending, _ = split_ending(within)
    if kind is DISCOURSE:
        known = (each for each in discourse.ENDINGS if (stem + ending).lower().endswith(each))
        stem = (stem + ending)[: len(stem + ending) - len(next(known, ending))]
    elif ending not in BY_ENDING:
        stem += ending
    return PurePath(stem).name, stem, source.name
