"""Record batches to Arrow, Parquet, JSON Lines and CSV."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.errors import InputError
from sentrank.io.arrow_types import expanded, row_sizes
from sentrank.io.files.atomic import replacing
from sentrank.io.files.sources import display_name, is_url, one_line, split_ending
from sentrank.io.reader import CHUNK_ROWS, cuts

_FORMATS = {
    **{".parquet": "parquet", ".arrow": "arrow", ".feather": "arrow", ".arrows": "arrow stream"},
    **{".jsonl": "lines", ".ndjson": "lines", ".json": "array", ".csv": "csv", ".tsv": "tsv"},
}
_ROW_GROUP_BYTES = 32 << 20

Batches = Iterable[pa.RecordBatch]


def output_format(target: str) -> tuple[str, str | None]:
    """The format and the compression that a target's ending stands for."""
    if target == "-":
        return "lines", None
    _, ending, compression = split_ending(display_name(target) if is_url(target) else target)
    kind = _FORMATS.get(ending)
    if kind is None or (compression and kind in ("parquet", "arrow")):
        raise InputError(
            f"{display_name(target)}: the ending picks the format, and must be one of "
            f"{', '.join(_FORMATS)}; .gz or .zst may follow that of a text format"
        )
    return kind, compression


def write_batches(
    schema: pa.Schema, batches: Batches, target: str, *, escape_formulas: bool = True
) -> None:
    """Write to a path, a URL or "-". The target is checked before the first batch is taken."""
    kind, compression = output_format(target)
    with ExitStack() as stack:
        if target == "-":
            sys.stdout.flush()
            file: Any = _StandardOutput()
        else:
            file = stack.enter_context(replacing(target))
        if compression:
            file = stack.enter_context(pa.CompressedOutputStream(file, compression))
        try:
            if kind == "parquet":
                _write_parquet(schema, batches, file)
            elif kind in ("arrow", "arrow stream"):
                _write_arrow(schema, batches, file, kind == "arrow")
            elif kind in ("lines", "array"):
                _write_json(batches, file, kind == "array")
            else:
                _write_csv(schema, batches, file, "," if kind == "csv" else "\t", escape_formulas)
        except pa.ArrowNotImplementedError as error:
            cause = f"this format cannot hold a column: {one_line(error)}"
            raise InputError(f"{display_name(target)}: {cause}") from None


class _StandardOutput:
    """Flushed for each batch, so that the next program in a pipe can start."""

    def write(self, data: Any) -> None:
        if not hasattr(sys.stdout, "buffer"):  # A notebook, or `redirect_stdout`.
            sys.stdout.write(bytes(data).decode())
            return
        rest = memoryview(data)
        while rest:  # Unbuffered output may take only a part.
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()


def _write_arrow(schema: pa.Schema, batches: Batches, file: Any, seekable: bool) -> None:
    if seekable:  # The file format allows a column one dictionary; batches may bring their own.
        schema, batches = _decoding(schema, batches, lambda values: True)
    with (pa.ipc.new_file if seekable else pa.ipc.new_stream)(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _decoding(
    schema: pa.Schema, batches: Batches, chosen: Callable[[pa.DataType], bool]
) -> tuple[pa.Schema, Batches]:
    """Decode the dictionary columns whose type of values is `chosen`."""
    coded = [pa.types.is_dictionary(kind) and chosen(kind.value_type) for kind in schema.types]
    if not any(coded):
        return schema, batches

    def decode(columns: list[pa.Array]) -> list[pa.Array]:
        return [expanded(each) if flag else each for each, flag in zip(columns, coded, strict=True)]

    empty = decode([pa.nulls(0, kind) for kind in schema.types])
    fields = [field.with_type(each.type) for field, each in zip(schema, empty, strict=True)]
    plain = pa.schema(fields, schema.metadata)
    return plain, (pa.record_batch(decode(batch.columns), schema=plain) for batch in batches)


def _write_parquet(schema: pa.Schema, batches: Batches, file: Any) -> None:
    import pyarrow.parquet as pq

    schema, batches = _decoding(schema, batches, lambda values: values == pa.string_view())
    # Sentences and scores seldom repeat, and nobody filters on the range of a text.
    prose = ("text", "summary")
    small = [field.name for field in schema if field.name not in prose]
    repeating = [name for name in small if schema.field(name).type != pa.float64()]
    with pq.ParquetWriter(file, schema, use_dictionary=repeating, write_statistics=small) as writer:
        group: list[pa.RecordBatch] = []
        size = 0
        for batch in batches:
            group.append(batch)
            size += batch.nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group, schema))


def _write_json(batches: Batches, file: Any, as_array: bool) -> None:
    from sentrank.io.formats.json_text import json_lines

    opening = b"[\n"
    for batch in _small(batches):
        lines = json_lines(batch)
        if as_array:
            lines, opening = opening + lines[:-1].tobytes().replace(b"\n", b",\n"), b",\n"
        file.write(lines)
    if as_array:
        file.write(b"[]\n" if opening == b"[\n" else b"\n]\n")


def _write_csv(
    schema: pa.Schema, batches: Batches, file: Any, delimiter: str, escape_formulas: bool
) -> None:
    from pyarrow import csv

    from sentrank.buffers import encode, string_array
    from sentrank.io.formats.json_text import csv_cells

    names = csv_cells(string_array(encode(schema.names)), escape_formulas).to_pylist()
    header = (
        '"' + name.replace('"', '""') + '"' if set(name) & set(',;\t"\r\n') else name
        for name in names
    )
    file.write(delimiter.join(header).encode() + b"\n")
    options = csv.WriteOptions(include_header=False, delimiter=delimiter, batch_size=CHUNK_ROWS)
    for batch in _small(batches):
        columns = [csv_cells(column, escape_formulas) for column in batch.columns]
        csv.write_csv(pa.RecordBatch.from_arrays(columns, names), file, options)


def _small(batches: Batches) -> Iterator[pa.RecordBatch]:
    """Cut batches so that their text fits in one string array, and in the processor's cache."""
    for batch in batches:
        if len(batch) and batch.num_columns:
            sizes = np.sum([row_sizes(column) for column in batch.columns], axis=0)
            for start, stop in cuts(sizes, CHUNK_ROWS):
                yield batch.slice(start, stop - start)
