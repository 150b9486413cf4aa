"""Excel workbooks, whose sheets are read as CSV is."""

import csv
import datetime
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any
from xml.parsers import expat

import openpyxl
import pyarrow as pa
from openpyxl.utils.escape import unescape

from sentrank.errors import InputError, collecting, counted, excerpt, warn
from sentrank.io.files import limits
from sentrank.io.files.sources import Source
from sentrank.io.reader import Chunk, Reader, Request, Rows
from sentrank.io.tables.csv import MOST_TITLE_ROWS, CsvReader
from sentrank.io.validation.column_names import NoTextError, plain_name

Cells = list[list[str]]


class XlsxReader(Reader):
    """All visible sheets that have a text column."""

    def __init__(self, source: Source, request: Request) -> None:
        self.source, self.sources, self.size = source, [source], source.size
        self._request = replace(request, settings=request.settings.replace(encoding="utf-8"))
        sheets = self._read()
        self._sheets: list[CsvReader] | None = sheets
        self.names = list(dict.fromkeys(name for sheet in sheets for name in sheet.names))
        self.kept_types = {key: pa.string() for sheet in sheets for key in sheet.kept_types}
        self.id_type = pa.string() if any(sheet.id_type for sheet in sheets) else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sheets": None}

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        sheets, self._sheets = self._sheets or self._read(), None
        share = (self.size or 0) / max(sum(sheet.size or 0 for sheet in sheets), 1)
        for chunk in (chunk for sheet in sheets for chunk in sheet.chunks()):
            yield chunk._replace(size=int(share * chunk.size), parse=partial(self._rows, chunk))

    def _rows(self, chunk: Chunk) -> Rows:
        return chunk.parse()._replace(sources=self.sources)

    def _read(self) -> list[CsvReader]:
        readers, faults = [], []
        for place, rows in _visible_sheets(self.source, self._request).items():
            try:
                with collecting():
                    width = len(self._reader(place, rows).names)
            except NoTextError as error:
                faults.append((place, error))
                continue
            if any(any(row[width:]) for row in rows):
                warn(f"{place}: passed over the cells beside the table, which have no header")
            readers.append(self._reader(place, [row[:width] for row in rows]))
        if not readers:
            empty = NoTextError(f"{self.source.name}: it has no visible cell with a value")
            raise faults[0][1] if faults else empty
        for place, _ in faults:
            warn(f"{place}: passed over, as it has no text column")
        return readers

    def _reader(self, place: str, rows: Cells) -> CsvReader:
        content = _as_csv(rows, place)
        source = Source(
            place, "sheet.csv", len(content), within=self.source.within, content=content
        )
        return CsvReader(source, self._request)


def _visible_sheets(source: Source, request: Request) -> dict[str, Cells]:
    sheets, size = {}, 0
    content = source.head(limits.MAX_UNPACKED_BYTES + 1)
    try:
        with limits.office_file(content, "XLSX") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles that it lacks.
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Programs often declare wrong ones.
                rows: Cells = []
                for values in sheet.iter_rows(values_only=True):
                    rows.append([*map(_spelt, values)])
                    size += len(values) + sum(map(len, rows[-1]))
                    if size > limits.MAX_UNPACKED_BYTES:
                        raise InputError(limits.UNPACKS_TOO_FAR)
                place = f"{source.name}, sheet {excerpt(sheet.title)}"
                sheets[place] = rows, sheet.sheet_state == "visible", *_hidden_in(sheet)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    wanted = {"id", *map(plain_name, request.named_columns)}
    shown = {place: _shown(place, wanted, *sheet) for place, sheet in sheets.items()}
    return {place: rows for place, rows in shown.items() if any(map(any, rows))}


def _hidden_in(sheet: Any) -> tuple[set[int], list[range]]:
    """The hidden rows and columns, from 0. A sheet that openpyxl streams does not tell them."""
    rows, columns, number = set(), [], 0

    def opened(name: str, attributes: dict[str, str]) -> None:
        nonlocal number
        name, is_hidden = name.rpartition(":")[2], attributes.get("hidden") in ("1", "true")
        if name == "row":
            number = int(float(attributes.get("r", number + 1)))
            rows.update([number - 1] * is_hidden)
        elif name == "col" and is_hidden:
            columns.append(range(int(attributes["min"]) - 1, int(attributes["max"])))

    with sheet._get_source() as file:
        if re.search(rb"hidden\s*=\s*.[1t]", content := file.read()):
            parser = expat.ParserCreate()
            parser.StartElementHandler = opened
            parser.Parse(content, True)
    return rows, columns


def _shown(
    place: str,
    wanted: set[str],
    rows: Cells,
    is_visible: bool,
    hidden_rows: set[int],
    hidden_columns: list[range],
) -> Cells:
    """What a person sees of a sheet, and the hidden columns that are the id or were named."""
    if not is_visible:
        if any(map(any, rows)):
            warn(f"{place}: passed over, as it is hidden")
        return []
    if count := sum(any(rows[at]) for at in hidden_rows if 0 <= at < len(rows)):
        warn(f"{place}: passed over {counted(count, 'hidden row')}")
        rows = [[] if at in hidden_rows else row for at, row in enumerate(rows)]
    heads = (pair for row in rows[:MOST_TITLE_ROWS] for pair in enumerate(row))
    filled = {at for row in rows for at, cell in enumerate(row) if cell} if hidden_columns else ()
    hidden = {at for at in filled if any(at in span for span in hidden_columns)}
    if hidden := hidden - {at for at, cell in heads if plain_name(cell) in wanted}:
        warn(f"{place}: passed over {counted(len(hidden), 'hidden column')}")
        rows = [[cell for at, cell in enumerate(row) if at not in hidden] for row in rows]
    return rows


def _as_csv(rows: Cells, place: str) -> bytes:
    """A sheet stores no empty cells at the end of a row."""
    for row in rows:
        while row and not row[-1]:
            row.pop()
    text, width = io.StringIO(), max(map(len, rows))
    if width * len(rows) > limits.MAX_UNPACKED_BYTES:
        raise InputError(f"{place}: it has over {limits.MAX_UNPACKED_BYTES:,} cells; split it")
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(row and row + [""] * (width - len(row)) for row in rows)
    return text.getvalue().encode(errors="replace")


def _spelt(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else unescape(str(value))
