"""The formats of files: how each is recognised, read and written, and which extra it needs.

A new format is a row of `FORMATS` and a file with its reader.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Literal, NamedTuple

from sentrank.errors import import_extra

# The writers' ways to lay a table out in a file.
Layout = Literal["parquet", "arrow", "arrow stream", "lines", "array", "csv", "tsv", "markdown"]


class Format(NamedTuple):
    """`reader` names something below `sentrank.io`, which is imported only when it is needed.

    A table's reader is a `Reader` class that takes a source and a request. A document's is a
    function of its content and its place, and also of an encoding unless it `is_binary`.
    """

    name: str
    endings: Mapping[str, Layout | None]  # With the layout that is written under that ending.
    reader: str
    is_table: bool = False  # Whether a file holds many documents.
    is_binary: bool = False
    magic: bytes | None = None  # A pattern for a file's first bytes.
    opening: str | None = None  # A pattern for the start of its text.
    extra: str | None = None
    libraries: tuple[str, ...] = ()  # What it imports from that extra.
    columns: tuple[str, ...] = ()  # What its documents have beside their text.

    def require(self) -> None:
        """Raise an InputError that names the extra, unless this format can be read."""
        for library in self.libraries:
            import_extra(library, self.extra or "", f"reading {self.name}")

    def load_reader(self) -> Any:
        module, _, name = self.reader.partition(":")
        return getattr(import_module(f"sentrank.io.{module}"), name)


def _read_only(endings: str) -> dict[str, Layout | None]:
    return dict.fromkeys(endings.split())


def _package(name: str, ending: str, reader: str, *libraries: str) -> Format:
    endings = _read_only(ending)
    return Format(name, endings, reader, is_binary=True, extra="documents", libraries=libraries)


PARQUET = Format(
    "Parquet",
    {".parquet": "parquet", ".parq": "parquet", ".pq": "parquet"},
    "tables.parquet:ParquetReader",
    is_table=True,
    magic=b"PAR1",
)
ARROW = Format(
    "Arrow",
    {".arrow": "arrow", ".arrows": "arrow stream", ".feather": "arrow", ".ipc": "arrow"},
    "tables.arrow:ArrowReader",
    is_table=True,
    magic=b"ARROW1|\xff{4}",
)
JSON = Format(
    "JSON",
    {".jsonl": "lines", ".ndjson": "lines", ".jsonlines": "lines", ".json": "array"},
    "tables.json:JsonReader",
    is_table=True,
    opening=r'\{\s*["}]|\[\s*(\{\s*["}]|"([^"\\\n]|\\.)*"\s*[,\]]|\]\s*$)',
)
CSV = Format(
    "CSV", {".csv": "csv", ".tsv": "tsv", ".tab": "tsv"}, "tables.csv:CsvReader", is_table=True
)
TEXT = Format("text", _read_only(".txt .text"), "documents.plain:read_text")
MARKDOWN = Format(
    "Markdown",
    {".md": "markdown", ".markdown": "markdown"},
    "documents.markdown:read_markdown",
    extra="markup",
    libraries=("markdown_it", "mdit_py_plugins", "lxml", "w3lib"),
)
HTML = Format(
    "HTML",
    _read_only(".html .htm .xhtml"),
    "documents.main_content:read_main_content",
    opening=r"(?i)<!doctype html|<html\b",
    extra="markup",
    libraries=("lxml", "w3lib"),
)
WHOLE_HTML = HTML._replace(reader="documents.html:read_html")
MAIL = Format(
    "e-mail",
    _read_only(".eml"),
    "documents.mail:read_mail",
    extra="documents",
    libraries=("lxml", "w3lib"),
    columns=("sender", "date", "subject", "thread"),
)
MBOX = MAIL._replace(
    endings=_read_only(".mbox .mbx"),
    reader="documents.mbox:MboxReader",
    is_table=True,
    magic=rb"From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d",
)
WARC = Format(
    "web archives",
    _read_only(".warc .wet"),
    "documents.warc:WarcReader",
    is_table=True,
    magic=rb"WARC/\d\.\d+\r?\n",
    extra="documents",
    libraries=("warcio", "lxml", "w3lib"),
    columns=("id", "url", "date"),
)
PDF = Format(
    "PDF",
    _read_only(".pdf"),
    "documents.pdf:read_pdf",
    is_binary=True,
    opening="%PDF-",
    extra="documents",
    libraries=("pypdfium2",),
)
# Its files are told by `discourse.names`, and one document may have several.
DISCOURSE = Format(
    "discourse structure",
    _read_only(".rs3 .rs4 .dis .rsd .dep"),
    "documents.discourse.files:read_document",
)

FORMATS = (
    PARQUET,
    ARROW,
    JSON,
    CSV,
    Format(
        "Excel",
        _read_only(".xlsx .xlsm"),
        "tables.xlsx:XlsxReader",
        is_table=True,
        extra="documents",
        libraries=("openpyxl",),
    ),
    TEXT,
    MARKDOWN,
    HTML,
    PDF,
    _package("Word", ".docx", "documents.word:read_word", "lxml", "w3lib"),
    _package("PowerPoint", ".pptx", "documents.powerpoint:read_powerpoint", "pptx"),
    _package("OpenDocument", ".odt", "documents.opendocument:read_opendocument", "lxml", "w3lib"),
    _package("EPUB", ".epub", "documents.epub:read_epub", "lxml", "w3lib"),
    MAIL,
    MBOX,
    WARC,
    Format("SubRip", _read_only(".srt"), "documents.subtitles:read_srt"),
    Format(
        "WebVTT",
        _read_only(".vtt"),
        "documents.subtitles:read_vtt",
        opening="WEBVTT",
        extra="documents",
        libraries=("webvtt",),
    ),
    DISCOURSE,
)

BY_ENDING = {ending: each for each in FORMATS for ending in each.endings}
BY_MARKUP = {"html": HTML, "html-all": WHOLE_HTML, "markdown": MARKDOWN}
BY_MEDIA_TYPE = {
    "text/html": HTML,
    "application/xhtml+xml": HTML,
    "text/plain": TEXT,
    "text/markdown": MARKDOWN,
    "application/pdf": PDF,
}
LAYOUTS = {ending: way for each in FORMATS for ending, way in each.endings.items() if way}
