"""Which format each file has, which files of a folder count, and the readers for them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from importlib import import_module
from itertools import groupby
from pathlib import PurePath

from sentrank.errors import InputError, counted, warn
from sentrank.io import discourse
from sentrank.io.files.encodings import head_encoding
from sentrank.io.files.listing import list_sources
from sentrank.io.files.sources import Source, display_name, split_ending
from sentrank.io.formats import markup
from sentrank.io.formats.document_files import DocumentFile, FilesReader
from sentrank.io.reader import Reader, Request
from sentrank.io.validation.column_names import USUAL_TEXT_NAMES, NoTextError, plain_name

_ENDINGS = {
    "parquet": ".parquet .parq .pq",
    "arrow": ".arrow .arrows .feather .ipc",
    "json": ".jsonl .ndjson .jsonlines .json",
    "csv": ".csv .tsv .tab",
    "text": ".txt .text",
    "markdown": ".md .markdown",
    "html": ".html .htm .xhtml",
}
FORMATS = {ending: name for name, endings in _ENDINGS.items() for ending in endings.split()}
_KNOWN = ", ".join([*FORMATS, ".rs3", ".rs4", ".dis", ".rsd", ".dep"])
_TABLES = ("parquet", "arrow", "json", "csv")
_FILES_A_READER = 1024  # A piece carries its readers to another process.

_SNIFFED_BYTES = 1 << 14
_BINARY_MAGIC = {b"PAR1": "parquet", b"ARROW1": "arrow", b"\xff\xff\xff\xff": "arrow"}
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(\{\s*["}]|"([^"\\\n]|\\.)*"\s*[,\]]|\]\s*$)')
_SEPARATOR = re.compile(r"[,;\t|]")
_HTML_START = re.compile(r"<!doctype html|<html\b", re.IGNORECASE)
_SCIDTB_START = re.compile(r'\{\s*"root"\s*:\s*\[')

Found = tuple[Source, str]  # A file and its format.


def open_files(locations: Sequence[str], request: Request) -> tuple[list[Reader], list[Source]]:
    """The readers of some locations in order, and the files that they read."""
    if not locations:
        raise InputError("no input was given")
    if list(locations).count("-") > 1:
        raise InputError("standard input can be read only once")
    with ExitStack() as on_failure:
        listed = []
        for location in locations:
            listed.append(list_sources(location))
            for source in listed[-1]:
                if source.spool is not None:
                    on_failure.callback(source.spool.close)
        texts = _graphbank_texts([source for sources in listed for source in sources])
        inputs = [
            opened
            for location, sources in zip(locations, listed, strict=True)
            for opened in _open_location(display_name(location), sources, texts, request)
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


def _open_location(
    name: str, sources: list[Source], texts: set[str], request: Request
) -> list[tuple[Found, Reader | None]]:
    """Each file that counts, with its reader if it is a table."""
    if len(sources) == 1 and sources[0].within is None:
        (source,) = sources
        if source.path in texts:
            return []
        found = source, _format_by_name(source, request) or _format_by_content(source, request)
        return [(found, _table_reader(*found, request))]
    if any(source.ending == ".parquet" for source in sources):
        sources = [source for source in sources if not is_bookkeeping(source)]
    kinds = [(s, _format_by_name(s, request)) for s in sources if s.path not in texts]
    mixed = len({kind for _, kind in kinds} - {None}) > 1
    opened, passed = [], []
    for source, kind in kinds:
        try:
            if kind is None:
                passed.append(f"{source.within} (unknown ending)")
            else:
                opened.append(((source, kind), _table_reader(source, kind, request)))
        except NoTextError:
            if not mixed:
                raise
            passed.append(f"{source.within} (no text column)")
    examples = display_name(", ".join(passed[:5])) + (", …" if passed[5:] else "")
    if not opened:
        others = f", only {examples}" if passed else ""
        raise InputError(f"{name}: no files to read{others}; the known endings are {_KNOWN}")
    if passed:
        warn(f"{name}: passed over {counted(len(passed), 'file')}: {examples}")
    return opened


def _table_reader(source: Source, kind: str, request: Request) -> Reader | None:
    if kind not in _TABLES:
        if kind in ("html", "markdown"):
            markup.parsers()
        return None
    module = import_module(f"{__package__}.{kind}")  # Each imports a part of pyarrow of its own.
    reader: Reader = getattr(module, f"{kind.title()}Reader")(source, request)
    if "=" not in source.name:
        return reader
    from sentrank.io.formats.partitions import PartitionReader, partition_values

    return PartitionReader(reader, partition_values(source.name), request)


def _format_by_name(source: Source, request: Request) -> str | None:
    stem, ending, _ = split_ending(source.path)
    if discourse.is_discourse_file(stem + ending):
        return "discourse"
    if ending == ".json" and _SCIDTB_START.match(_start(source, request)):
        return "discourse"
    return FORMATS.get(ending)


def _format_by_content(source: Source, request: Request) -> str:
    """Tell the format of a pipe, or of a file with no ending."""
    if source.ending and source.spool is None and not source.ending[1:].isdigit():
        raise InputError(
            f"{source.name}: unknown ending {source.ending!r}; the known ones are {_KNOWN}, "
            "also with .gz or .zst after them"
        )
    head = source.head(8)
    for magic, kind in _BINARY_MAGIC.items():
        if head.startswith(magic):
            return kind
    start = _start(source, request)
    if _JSON_START.match(start):
        return "json"
    if _HTML_START.match(start):
        return "html"
    first, _, rest = start.partition("\n")
    cells = _SEPARATOR.split(first.replace('"', ""))
    second = rest.lstrip().partition("\n")[0]
    if second and '"' not in second and len(_SEPARATOR.split(second)) < len(cells):
        return "text"  # A title such as "Text, Image and Sound".
    names = set(map(plain_name, cells))
    text_names = {plain_name(request.settings.text_column or "text"), "sentences"}
    text_names |= set(USUAL_TEXT_NAMES) if "id" in names else set()
    terse = all(len(cell.split()) <= 3 for cell in cells)
    header = terse and (len(cells) > 1 or request.settings.text_column)
    return "csv" if header and names & text_names else "text"


def _start(source: Source, request: Request) -> str:
    head = source.head(_SNIFFED_BYTES)
    text = head.decode(head_encoding(head, request.settings.encoding), "replace")
    return text.lstrip("\ufeff \t\r\n")


def is_bookkeeping(source: Source) -> bool:
    """Whether a file beside Parquet parts is no part, as _SUCCESS and _temporary/ are not."""
    parts = (source.within or "").split("/")
    return any(part.startswith("_") and "=" not in part for part in parts)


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


def _possible_ids(source: Source, kind: str) -> tuple[str, str, str]:
    within = display_name(source.within) if source.within else source.name
    stem, ending, _ = split_ending(within)
    if kind == "discourse":
        known = (each for each in discourse.files.ENDINGS if (stem + ending).lower().endswith(each))
        stem = (stem + ending)[: len(stem + ending) - len(next(known, ending))]
    elif ending not in FORMATS:
        stem += ending
    return PurePath(stem).name, stem, source.name
