"""CSV and TSV as spreadsheets and people write them. Every cell is a string."""

import csv
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from sentrank.buffers import number_array
from sentrank.errors import InputError, collecting, counted, warn
from sentrank.io.files.sources import Source
from sentrank.io.reader import CHUNK_BYTES, Column, Request
from sentrank.io.tables.broken_rows import broken_rows, unbroken_count
from sentrank.io.tables.list_cells import read_list
from sentrank.io.tables.partitions import partition_values
from sentrank.io.tables.repeated_headers import HeaderFinder
from sentrank.io.tables.text_tables import HEAD_BYTES, Framer, RecordReader, Records, Text
from sentrank.io.validation.column_names import ColumnNames, NoTextError, match_columns, plain_name
from sentrank.io.validation.dotted import column_of
from sentrank.io.validation.from_python import TEXT_LISTS, WrongValueError
from sentrank.jit.compiler import Ints
from sentrank.kernels.formats.records import csv_records
from sentrank.schema import COLUMN_TYPES

MAX_CELLS = 1 << 16  # In a row. Arrow takes hundreds of bytes for each.
_CELLS, _FILLED, _SOUND, _BROKEN = range(4)  # Notes on a record; see `csv_records`.
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # With one column, a line is a cell whatever it holds.
MOST_TITLE_ROWS = 30
_LONG_NAME = 64
_NONE = np.zeros(0, np.int64)
_MESSAGES = re.compile(r"\s*\[\s*(\{|\]\s*$)")
_ESCAPED_FORMULA = re.compile(r"'([\t\r]|\s*[=+\-@])")
_EXCEL_HINT = re.compile(rb'"?sep=([,;\t|])"?[ \t]*(\r\n?|\n)', re.IGNORECASE)


class _Header(NamedTuple):
    delimiter: str
    records: Records
    row: int
    names: list[str]


class CsvReader(RecordReader):
    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self._quoting, self.kept_types = True, {}
        head = self.head()
        self._head_is_all = len(head) < HEAD_BYTES
        if not self._head_is_all and head.count(self.newline) <= 1:  # The header may be this wide.
            head = self.head(CHUNK_BYTES)
            self._head_is_all = len(head) < CHUNK_BYTES
        delimiters = "\t" + _DELIMITERS if source.ending in (".tsv", ".tab") else _DELIMITERS
        if hint := _EXCEL_HINT.match(head):
            self.start, self.first_line = self.start + hint.end(), 2
            delimiters, head = hint[1].decode(), head[hint.end() :]
        self._delimiter, records, row, self.names = self._find_header(head, delimiters)
        self.columns = self._match(self.names)
        self._positions = {name: position for position, name in enumerate(self.names)}
        self.kept_types = dict.fromkeys(self.columns.kept, pa.string())
        self.id_type = pa.string() if "id" in self.columns.roles else None
        if row:
            warn(f"{source.name}: passed over {counted(row, 'row')} above the header")
        if len(records):
            self.start += int(records.ends[row])
            self.first_line += head.count(self.newline, 0, records.ends[row])
        if len(self.names) == 1 and records.notes[row, _CELLS] == 1:
            self._delimiter = _NO_DELIMITER
        # Programs that write TSV quote either as CSV does or not at all.
        sound = records.notes[row:, _SOUND]
        self._quoting = self._delimiter != "\t" or bool(sound.all() or b'""' in head)
        self._text_at = self._positions[column_of(self.columns.text_name)]
        id_name = column_of(self.columns.roles.get("id", self.columns.text_name))
        telling = {self._text_at, self._positions[id_name]}
        header = b"".join(records[row : row + 1].texts())
        self._headers = HeaderFinder(header, self._delimiter, sorted(telling), source.name)

    def framer(self) -> Framer:
        return self._framed

    def _framed(self, data: Text, line_ends: Ints, final: bool) -> Records:
        records = _frame(self._delimiter, self._quoting, data, line_ends, final)
        cells, width = records.notes[:, _CELLS], len(self.names)
        if not final:
            whole = unbroken_count(records, cells, width)
            records.used = int(records.starts[whole]) if whole < len(records) else records.used
            records, cells = records[:whole], cells[:whole]
        broken = broken_rows(records, cells, width, self._delimiter.encode(), self._text_at)
        records.notes[broken, _BROKEN] = 1
        return records

    def rows_among(self, records: Records) -> Records:
        return self._headers.passed_over(records)

    def parse(self, records: Records, faults: dict[int, str]) -> tuple[dict, dict]:
        cells, filled, sound, broken = records.notes.T
        for row in np.flatnonzero(broken).tolist():
            cause = "it is part of a row that a line break divides"
            faults.setdefault(row, f"{cause}; quote text with separators or line breaks in it")
        self._check_shapes(cells, filled, sound, faults)
        # Arrow reads rows of one shape at a time; nearly always they all have the header's.
        shapes = 2 * cells + (sound & self._quoting)
        shapes[list(faults)] = 0
        positions = [self._positions[name] for name in self.columns.sources]
        groups = [np.flatnonzero(shapes == shape) for shape in np.unique(shapes)]
        tables = [
            _cells(records[rows], self._delimiter, int(shapes[rows[0]]), positions)
            for rows in groups
        ]
        table = pa.concat_tables(tables)
        if len(groups) > 1:
            table = table.take(number_array(np.concatenate(groups).argsort()))
        (batch,) = table.combine_chunks().to_batches()
        found = dict(zip(self.columns.sources, batch.columns, strict=True))
        given, kept = self.columns.among(found, self.source.name)
        return _unescaped({role: _typed(role, given, faults) for role in given}), kept

    def _check_shapes(self, cells: Any, filled: Any, sound: Any, faults: dict[int, str]) -> None:
        width, needed = len(self.names), self._text_at + 1
        odd = (cells < width) | (cells > MAX_CELLS) | (filled > width) | (sound == 0)
        for row in np.flatnonzero(odd).tolist():
            if cells[row] > MAX_CELLS:
                faults.setdefault(row, _too_many(cells[row]))
            elif not sound[row] and self._delimiter != "\t":
                cause = "a quoted cell does not end, or holds a quote that is not doubled"
                faults.setdefault(row, cause)
            elif filled[row] > width or cells[row] < needed:
                cause = f"{counted(cells[row], 'cell')} where the header has {width}"
                faults.setdefault(row, f"{cause}; quote text with separators or line breaks in it")
            elif cells[row] < width and row not in faults:
                warn(f"{self.source.name}: rows with fewer cells than the header were padded")

    def _find_header(self, head: bytes, delimiters: str) -> _Header:
        """The widest row that names a text column; failing that, the likeliest, to complain of."""
        headers = [header for each in delimiters for header in self._candidates(head, each)]
        if not headers:
            if head.strip(b' \t\r\n,;|"'):
                raise InputError(f"{self.source.name}: found no header row; is it CSV?")
            settings = self.request.settings
            names = [settings.text_column or "text", *filter(None, [settings.id_column])]
            nothing = Records(b"", _NONE, _NONE, _NONE, notes=np.zeros((0, 4), np.int64))
            return _Header(delimiters[0], nothing, 0, [*names, ""])

        def merit(header: _Header) -> tuple[bool, bool, int]:
            cells = header.records.notes[header.row :, _CELLS]
            regular = 2 * int(np.count_nonzero(cells == cells[0])) > len(cells)
            wide = len(header.names) > 1
            return self._names_text(header.names), wide and (regular or not header.row), -header.row

        best = max(headers, key=lambda header: (merit(header), len(header.names)))
        if len(best.names) > MAX_CELLS:
            raise InputError(f"{self.source.name}: the header has {_too_many(len(best.names))}")
        return best

    def _candidates(self, head: bytes, delimiter: str) -> Iterator[_Header]:
        """Rows that may be the header: a title is narrower than it, and a row of data is not."""
        records, widest = _frame(delimiter, True, head, _NONE, self._head_is_all), 0
        for row, (_, filled, sound, _) in enumerate(records.notes[:MOST_TITLE_ROWS].tolist()):
            with collecting():  # Reading the rows will warn.
                line = self.as_utf8(records[row : row + 1], {}).texts()[0].decode()
            # Many short cells may be a wide header; a long one is text.
            if not 0 < len(line) < csv.field_size_limit() + filled * _LONG_NAME:
                continue
            quoting: Any = csv.QUOTE_MINIMAL if sound else csv.QUOTE_NONE
            try:
                cells = next(csv.reader([line], delimiter=delimiter, quoting=quoting))
            except csv.Error:  # A cell past the module's limit.
                continue
            names = [cell.strip() for cell in cells[:filled]]
            unmistakable = {"id", "text"} if widest > 1 else {"text"}
            if filled > widest or unmistakable <= set(map(plain_name, names)):
                names = [name or f"column_{number}" for number, name in enumerate(names, 1)]
                yield _Header(delimiter, records, row, names)
            widest = max(widest, filled)

    def _match(self, names: list[str]) -> ColumnNames:
        """Any cell may hold a JSON object, so any dotted name may reach into it."""
        elsewhere = partition_values(self.source)
        return match_columns(names, self.request, self.source.name, lambda name: True, elsewhere)

    def _names_text(self, names: list[str]) -> bool:
        try:
            self._match(names)
        except InputError as error:
            return not isinstance(error, NoTextError)
        return True


def _too_many(cells: int) -> str:
    return f"{cells:,} cells, which is past the limit of {MAX_CELLS:,} for one row"


def _frame(delimiter: str, quoting: bool, data: Text, line_ends: Ints, final: bool) -> Records:
    ends, *notes = csv_records(np.frombuffer(data, np.uint8), ord(delimiter), quoting, final)
    bounds, rows = np.concatenate([[0], ends]), np.flatnonzero(notes[_FILLED])
    stacked = np.stack([*notes, np.zeros(len(ends), np.int64)], axis=1)[rows]
    return Records(data, line_ends, bounds[rows], ends[rows], int(bounds[-1]), stacked)


def _cells(records: Records, delimiter: str, shape: int, positions: list[int]) -> pa.Table:
    """Some cells of rows that have `shape // 2` of them, quoted if `shape` is odd."""
    wanted = [str(position) for position in positions]
    if not shape:
        return pa.table(dict.fromkeys(wanted, pa.nulls(len(records), pa.string())))
    text = records.joined()
    return pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=len(text) + 1,
            column_names=[str(position) for position in range(shape // 2)],
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, quote_char='"' if shape % 2 else False, newlines_in_values=True
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(wanted, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            include_columns=wanted,
            include_missing_columns=True,
        ),
    )


def _typed(role: str, columns: dict[str, pa.Array], faults: dict[int, str]) -> Column:
    cells = columns[role]
    if role == "language":  # Typed by hand, it has a space after the separator.
        return [(cell or "").strip() or None for cell in cells.to_pylist()]
    if role == "id" or (role != "messages" and COLUMN_TYPES.get(role, cells.type) == cells.type):
        return cells
    values = cells.to_pylist()
    for row, cell in enumerate(values):
        try:
            if role == "messages" and not _MESSAGES.match(cell or ""):
                continue
            if cell and not (role == "highlights" and _is_passage(cell, columns, row)):
                values[row] = read_list(cell, role, may_be_text=role in TEXT_LISTS)
        except WrongValueError as error:
            values[row] = None
            faults.setdefault(row, str(error))
    return values


def _unescaped(columns: dict[str, Column]) -> dict[str, Column]:
    """Take off the apostrophe that our writer put before a text whose blocks do not count it."""
    if "text_blocks" in columns and "text" in columns:
        texts = columns["text"] = columns["text"].to_pylist()  # type: ignore[union-attr]
        for row, (text, blocks) in enumerate(zip(texts, columns["text_blocks"], strict=True)):
            last = blocks[-1] if isinstance(blocks, list) and blocks else None
            if isinstance(last, dict) and _ESCAPED_FORMULA.match(text or ""):
                texts[row] = text[last.get("end") not in (len(text), len(text.rstrip())) :]
    return columns


def _is_passage(cell: str, columns: dict[str, pa.Array], row: int) -> bool:
    """A highlight that stands in the text with its brackets is no list."""
    if cell[0] not in "[({" or cell.startswith(('["', "[{", "[]")):
        return False
    texts = (columns[role][row].as_py() for role in ("text", "sentences") if role in columns)
    return any(cell in text for text in texts if text)
