"""Joining small Parquet files into one, without decoding their pages.

pyarrow encodes the row groups of a file one after another. With this, each thread can encode a
file of its own. Only the positions in the footers change.
"""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from sentrank.io.files.thrift import I64, LIST, STRUCT, Struct, parsed, spelt

_MAGIC = b"PAR1"
# Numbers of fields in parquet.thrift.
_ROW_COUNT, _ROW_GROUPS, _COLUMNS, _ORDINAL, _COLUMN_METADATA = 3, 4, 1, 7, 3
_GROUP_POSITIONS, _CHUNK_POSITIONS, _PAGE_POSITIONS = (5,), (2,), (9, 10, 11)


def join_files(parts: Iterable[Any], file: Any) -> None:
    """Write the row groups of one or more files, which have one schema and no page indexes."""
    file.write(_MAGIC)
    shift = rows = 0
    groups: list[bytes] = []
    for content in parts:
        part = memoryview(content)
        end = len(part) - 8 - int.from_bytes(part[-8:-4], "little")
        footer = parsed(BytesIO(part[end:-8]), STRUCT)
        file.write(part[len(_MAGIC) : end])
        groups += (spelt(STRUCT, _moved(group, shift)) for group in footer[_ROW_GROUPS][1][1])
        shift, rows = shift + end - len(_MAGIC), rows + footer[_ROW_COUNT][1]
    ending = spelt(
        STRUCT, footer | {_ROW_COUNT: (I64, rows), _ROW_GROUPS: (LIST, (STRUCT, groups))}
    )
    file.write(ending + len(ending).to_bytes(4, "little") + _MAGIC)


def _moved(group: Struct, shift: int) -> Struct:
    places: list[tuple[Struct, tuple[int, ...]]] = [(group, _GROUP_POSITIONS)]
    for chunk in group[_COLUMNS][1][1]:
        places += [(chunk, _CHUNK_POSITIONS), (chunk[_COLUMN_METADATA][1], _PAGE_POSITIONS)]
    for struct, fields in places:
        for field in fields:
            if field in struct and struct[field][1] > 0:  # 0 stands for none.
                struct[field] = I64, struct[field][1] + shift
    group.pop(_ORDINAL, None)  # It is optional, and only encryption needs it.
    return group
