"""Excel workbooks, whose sheets are read as CSV is."""

import csv
import datetime
import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sentrank.errors import InputError, excerpt, import_extra, warn
from sentrank.io.files import limits
from sentrank.io.files.sources import Source, Spool
from sentrank.io.reader import Chunk, Reader, Request
from sentrank.io.tables.csv import CsvReader
from sentrank.io.validation.column_names import NoTextError


def library() -> Any:
    return import_extra("openpyxl", "documents", "reading XLSX")


class XlsxReader(Reader):
    """The first sheet that has a text column, and all others with the same columns."""

    def __init__(self, source: Source, request: Request) -> None:
        self.source, self.sources, self._request, self.size = source, [source], request, source.size
        self._sheets: list[CsvReader] | None = self._read()
        first = self._sheets[0]
        self.names, self.id_type, self.kept_types = first.names, first.id_type, first.kept_types

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sheets": None}

    def chunks(self, bounds: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        sheets, self._sheets = self._sheets or self._read(), None
        share = (self.size or 0) / max(sum(sheet.size or 0 for sheet in sheets), 1)
        for sheet in sheets:
            yield from (chunk._replace(size=int(share * chunk.size)) for chunk in sheet.chunks())

    def _read(self) -> list[CsvReader]:
        request = replace(self._request, settings=self._request.settings.replace(encoding=None))
        readers: list[CsvReader] = []
        faults, name = [], self.source.name
        for title, content in _sheets_as_csv(self.source).items():
            place, spool = f"{name}, sheet {excerpt(title)}", Spool(io.BytesIO(content))
            try:
                reader = CsvReader(Source(place, "sheet.csv", len(content), spool=spool), request)
            except NoTextError as error:
                faults.append((place, error))
                continue
            if readers and reader.names != readers[0].names:
                warn(f"{place}: passed over, as its columns are not those of the first sheet")
            else:
                readers.append(reader)
        if not readers:
            raise faults[0][1] if faults else NoTextError(f"{name}: it has no cell with a value")
        for place, _ in faults:
            warn(f"{place}: passed over, as it has no text column")
        return readers


def _sheets_as_csv(source: Source) -> dict[str, bytes]:
    openpyxl, sheets, size = library(), {}, 0
    content = source.head(limits.MAX_UNPACKED_BYTES + 1)
    try:
        with limits.office_file(content, "XLSX") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles that it lacks.
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Programs often declare wrong ones.
                rows = []
                for values in sheet.iter_rows(values_only=True):
                    rows.append([*map(_spelt, values)])
                    if (
                        size := size + len(values) + sum(map(len, rows[-1]))
                    ) > limits.MAX_UNPACKED_BYTES:
                        raise InputError(limits.UNPACKS_TOO_FAR)
                if any(map(any, rows)):
                    sheets[sheet.title] = _as_csv(rows)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    return sheets


def _as_csv(rows: list[list[str]]) -> bytes:
    """A sheet stores no empty cells at the end of a row."""
    for row in rows:
        while row and not row[-1]:
            row.pop()
    text, width = io.StringIO(), max(map(len, rows))
    if width * len(rows) > limits.MAX_UNPACKED_BYTES:
        raise InputError(f"it has over {limits.MAX_UNPACKED_BYTES:,} cells; split it")
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(row and row + [""] * (width - len(row)) for row in rows)
    return text.getvalue().encode(errors="replace")


def _spelt(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value)
