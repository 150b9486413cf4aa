"""Parquet files that were joined end to end.

Readers take the last file's footer to describe the first file's pages, and may find nothing wrong.
"""

import re
from io import BytesIO
from typing import Any

import pyarrow as pa

from sentrank.io.files.thrift import MALFORMED, STRUCT, Struct, parsed

# Numbers of fields in parquet.thrift.
_ROW_GROUPS, _COLUMNS, _COLUMN_METADATA, _STORED_BYTES, _FIRST_PAGE, _DICTIONARY = 4, 1, 3, 7, 9, 11
_ENDING_BYTES, _MOST_PADDING, _MOST_INDEX_BYTES = 8, 64, 1 << 20
# The end of a footer, its length (over 31), and the marks that end one file and start the next.
_SEAM = re.compile(rb"\0(?![\0-\x1f]\0\0)...\0PAR1PAR1", re.DOTALL)
# In Thrift's compact protocol, a row group's `file_offset` and `total_compressed_size`.
_EXTENT = re.compile(rb"\x26([\x80-\xff]{0,9}[\0-\x7f])\x16([\x80-\xff]{0,9}[\0-\x7f])")


def refuse_joined_files(file: pa.NativeFile, metadata: Any) -> None:
    """Look for a seam where the footer leaves bytes unaccounted for, as page indexes also are."""
    footer_start = file.size() - _ENDING_BYTES - metadata.serialized_size
    data_end = _data_end(file.read_at(metadata.serialized_size, footer_start), metadata)
    if data_end is None or (unexplained := footer_start - data_end) <= _MOST_PADDING:
        return
    first = max(unexplained - _MOST_INDEX_BYTES, 0)
    window = file.read_at(unexplained + _ENDING_BYTES - first, first)
    if b"PAR1PAR1" in window and _SEAM.search(window):
        raise pa.ArrowInvalid("it is several files joined into one; give them apart")


def _data_end(footer: bytes, metadata: Any) -> int | None:
    """Where the last row group ends. pyarrow does not tell, but gives the two fields before."""
    if not metadata.num_row_groups:
        return 0
    group = metadata.row_group(metadata.num_row_groups - 1)
    known = _field(group.total_byte_size) + _field(group.num_rows)
    extent = _EXTENT.match(footer.rpartition(known)[2])
    if extent is not None:
        return sum(map(_number, extent.groups()))
    try:  # Some writers leave those fields out. Parsing a footer is slow, so it comes last.
        columns = parsed(BytesIO(footer), STRUCT)[_ROW_GROUPS][1][1][-1][_COLUMNS][1][1]
        return max(_chunk_end(column[_COLUMN_METADATA][1]) for column in columns)
    except (*MALFORMED, ValueError):
        return None


def _chunk_end(chunk: Struct) -> int:
    first = chunk[_FIRST_PAGE][1]
    return min(chunk.get(_DICTIONARY, (0, 0))[1] or first, first) + chunk[_STORED_BYTES][1]


def _field(number: int) -> bytes:
    """A 64-bit field that follows the one before it."""
    number *= 2
    digits = [number >> shift & 127 for shift in range(0, number.bit_length() or 1, 7)]
    return bytes([0x16, *(digit | 128 for digit in digits[:-1]), digits[-1]])


def _number(digits: bytes) -> int:
    return sum((digit & 127) << 7 * place for place, digit in enumerate(digits)) // 2
