"""The text of a large Parquet row group, in runs of pages that any thread can decode.

pyarrow reads a column only from its start. Given a footer that describes just some pages, it takes
those for a whole file. Where anything is unusual no runs are found, and it reads as it always does.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from sentrank.io.reader import CHUNK_BYTES
from sentrank.io.tables.thrift import (
    BINARY,
    I32,
    I64,
    LIST,
    MALFORMED,
    STRUCT,
    Struct,
    parsed,
    spelt,
)

RUN_SHARE = 0.75  # Of a chunk. A run ends with the page that brings it to this size.
_LARGEST_PAGE = 2 * CHUNK_BYTES
_SMALLEST_MEAN_PAGE = 32 << 10  # Of smaller pages, the headers take longer than the text.
_HEADER_BYTES = 16 << 10  # A header may quote two values of 4 kB.
_DATA_BYTES_A_FOOTER_BYTE = 2000  # With fewer, parsing the footer in Python would not pay.

# Numbers of fields, and values of enumerations, in parquet.thrift.
_VERSION, _SCHEMA, _ROW_COUNT, _ROW_GROUPS, _WRITER = 1, 2, 3, 4, 6
_COLUMNS, _COLUMN_METADATA = 1, 3
_TYPE, _ENCODINGS, _PATH, _CODEC, _VALUES, _COLUMN_SIZE, _COLUMN_STORED = range(1, 8)
_FIRST_PAGE, _DICTIONARY = 9, 11
_PAGE_TYPE, _PAGE_SIZE, _PAGE_STORED = 1, 2, 3
_DATA_PAGES = {0: (5, 2), 3: (8, 4)}  # For each type, its own header and the encoding in that.
_SELF_CONTAINED = (0, 6)  # PLAIN and DELTA_LENGTH_BYTE_ARRAY, whose size is that of their text.


class Pages(NamedTuple):
    """One page, or several that adjoin."""

    start: int
    end: int
    rows: int
    size: int  # Once decompressed.
    stands_alone: bool


class TextColumn:
    """A flat column of strings or bytes, in each row group of a file."""

    def __init__(self, stream: pa.NativeFile, metadata: Any, name: str) -> None:
        self._chunks: list[Struct] = []
        size = metadata.serialized_size
        if size * _DATA_BYTES_A_FOOTER_BYTE > stream.size():
            return
        with suppress(*MALFORMED, ValueError):
            footer = parsed(BytesIO(stream.read_at(size, stream.size() - 8 - size)), STRUCT)
            groups = [
                [column[_COLUMN_METADATA][1] for column in group[_COLUMNS][1][1]]
                for group in footer[_ROW_GROUPS][1][1]
            ]
            index = [column[_PATH][1][1] for column in groups[0]].index([name.encode()])
            self._origin = {
                field: footer[field] for field in (_VERSION, _WRITER) if field in footer
            }
            self._is_optional = metadata.schema.column(index).max_definition_level
            self._chunks = [columns[index] for columns in groups]

    def runs(self, stream: pa.NativeFile, group: int, rows: int, chunk_bytes: int) -> list[Pages]:
        """The pages at the end of a row group that need no dictionary and are of modest size."""
        runs: list[Pages] = []
        try:
            pages = list(_pages(stream, self._chunks[group], rows))
        except (*MALFORMED, ValueError):
            return runs
        for page in pages:
            if not page.stands_alone:
                runs.clear()
            elif runs and (last := runs[-1]).size < RUN_SHARE * chunk_bytes:
                runs[-1] = last._replace(
                    end=page.end, rows=last.rows + page.rows, size=last.size + page.size
                )
            else:
                runs.append(page)
        return runs

    def footer(self, group: int, run: Pages) -> bytes:
        """One by which the file holds nothing but a run of pages."""
        chunk, name, stored = self._chunks[group], (BINARY, b"text"), (I64, run.end - run.start)
        column = {field: chunk[field] for field in (_TYPE, _ENCODINGS, _CODEC)}
        column |= {_PATH: (LIST, (BINARY, [b"text"])), _VALUES: (I64, run.rows)}
        column |= {_COLUMN_SIZE: stored, _COLUMN_STORED: stored, _FIRST_PAGE: (I64, run.start)}
        columns = [{2: (I64, 0), _COLUMN_METADATA: (STRUCT, column)}]
        groups = [{_COLUMNS: (LIST, (STRUCT, columns)), 2: stored, 3: (I64, run.rows)}]
        root, leaf = {4: name, 5: (I32, 1)}, {1: chunk[_TYPE], 3: (I32, self._is_optional), 4: name}
        fields = {_SCHEMA: (LIST, (STRUCT, [root, leaf])), _ROW_GROUPS: (LIST, (STRUCT, groups))}
        content = spelt(STRUCT, self._origin | fields | {_ROW_COUNT: (I64, run.rows)})
        return b"PAR1" + content + len(content).to_bytes(4, "little") + b"PAR1"


class StoredText:
    """A run of pages, which the first thread to need it reads and decodes."""

    def __init__(self, path: str, footer: bytes) -> None:
        self._path, self._footer = os.fsencode(path), footer
        self._values: pa.Array | None = None
        self._lock = threading.Lock()

    def values(self) -> pa.Array:
        """The rows, as an array of bytes."""
        with self._lock:
            if self._values is None:
                metadata = pq.read_metadata(pa.BufferReader(self._footer))
                with pa.OSFile(self._path) as stream:
                    file = pq.ParquetFile(
                        stream, metadata=metadata, pre_buffer=False, page_checksum_verification=True
                    )
                    column = file.reader.read_column(0)
                if len(column) != metadata.num_rows:
                    raise pa.ArrowInvalid(
                        f"pages of {metadata.num_rows:,} rows gave {len(column):,}"
                    )
                self._values = column.chunk(0)
            return self._values


def _pages(stream: pa.NativeFile, chunk: Struct, rows: int) -> Iterator[Pages]:
    """Walk through the headers of a column's pages, which must hold exactly these rows."""
    first = chunk[_FIRST_PAGE][1]
    at = first = min(chunk.get(_DICTIONARY, (I64, 0))[1] or first, first)
    end, headers_left = (
        first + chunk[_COLUMN_STORED][1],
        chunk[_COLUMN_SIZE][1] // _SMALLEST_MEAN_PAGE,
    )
    while 0 < at < end <= stream.size() and (headers_left := headers_left - 1) >= 0:
        header = parsed(window := BytesIO(stream.read_at(min(_HEADER_BYTES, end - at), at)), STRUCT)
        size, stored = header[_PAGE_SIZE][1], header[_PAGE_STORED][1]
        count, stands_alone = 0, False
        if fields := _DATA_PAGES.get(header[_PAGE_TYPE][1]):
            own = header[fields[0]][1]
            count, stands_alone = own[1][1], own[fields[1]][1] in _SELF_CONTAINED
        if min(size, stored, count) < 0:
            break
        start, at, rows = at, at + window.tell() + stored, rows - count
        yield Pages(start, at, count, size, stands_alone and count > 0 and size <= _LARGEST_PAGE)
    if at != end or rows:
        raise ValueError("the pages are not as the footer has them")
