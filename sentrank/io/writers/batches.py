"""Record batches to Arrow, Parquet, JSON Lines, CSV and Markdown."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.buffers import encode, string_array
from sentrank.errors import InputError
from sentrank.io.arrow_types import batch_bytes, expanded, row_sizes
from sentrank.io.files.atomic import replacing
from sentrank.io.files.compression import compressed
from sentrank.io.files.sources import display_name, is_url, one_line, split_ending
from sentrank.io.formats import LAYOUTS, Layout
from sentrank.io.reader import CHUNK_BYTES, CHUNK_ROWS, cuts
from sentrank.io.writers.parquet_joining import join_files
from sentrank.threads import ordered_map

_ROW_GROUP_BYTES = 8 << 20  # Each thread has one or two in memory.

Batches = Iterable[pa.RecordBatch]
Block = Callable[[], Any]  # Makes some bytes of a text format, on any thread.


def output_format(target: str) -> tuple[Layout, str | None]:
    """The format and the compression that a target's ending stands for."""
    if target == "-":
        return "lines", None
    _, ending, compression = split_ending(display_name(target) if is_url(target) else target)
    kind = LAYOUTS.get(ending)
    if kind is None or (compression and kind in ("parquet", "arrow")):
        raise InputError(
            f"{display_name(target)}: the ending picks the format, and must be one of "
            f"{', '.join(LAYOUTS)}; .gz, .zst or .xz may follow that of a text format"
        )
    return kind, compression


def write_batches(
    schema: pa.Schema,
    batches: Batches,
    target: str,
    *,
    escape_formulas: bool = True,
    threads: int = 1,
    output: tuple[Layout, str | None] | None = None,
) -> None:
    """Write to a path, a URL or "-". The target is checked before the first batch is taken.

    Up to `threads` batches are encoded and compressed at once, and then written in order.
    `output` is a layout and a compression, in place of those that the ending stands for.
    """
    kind, compression = output or output_format(target)
    with ExitStack() as stack:
        if target == "-":
            sys.stdout.flush()
            file: Any = _StandardOutput()
        else:
            file = stack.enter_context(replacing(target))
        try:
            if kind == "parquet":
                _write_parquet(schema, batches, file, compression or "snappy", threads)
            elif kind in ("arrow", "arrow stream"):
                if compression == "xz":
                    import lzma

                    file = stack.enter_context(lzma.open(file, "wb"))
                elif compression:
                    file = stack.enter_context(pa.CompressedOutputStream(file, compression))
                _write_arrow(schema, batches, file, kind == "arrow")
            elif kind == "markdown":
                from sentrank.io.writers.markdown import markdown_pieces

                for piece in markdown_pieces(schema, batches):
                    file.write(compressed(piece, compression) if compression else piece)
            else:
                delimiter = "," if kind == "csv" else "\t"
                blocks = (
                    _json_blocks(batches, kind == "array")
                    if kind in ("lines", "array")
                    else _csv_blocks(schema, batches, delimiter, escape_formulas)
                )
                for block in ordered_map(partial(_packed, compression), blocks, threads, ahead=1):
                    file.write(block)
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


def _write_parquet(
    schema: pa.Schema, batches: Batches, file: Any, codec: str, threads: int
) -> None:
    import pyarrow.parquet as pq

    schema, batches = _decoding(schema, batches, lambda values: values == pa.string_view())
    # Sentences and scores seldom repeat, and nobody filters on the range of a text.
    prose = ("text", "summary")
    small = [field.name for field in schema if field.name not in prose]
    repeating = [name for name in small if schema.field(name).type != pa.float64()]

    def encoded(group: list[pa.RecordBatch]) -> pa.Buffer:
        sink = pa.BufferOutputStream()
        options = {"use_dictionary": repeating, "write_statistics": small, "compression": codec}
        try:
            with pq.ParquetWriter(sink, schema, write_page_index=False, **options) as writer:
                if group:
                    writer.write_table(pa.Table.from_batches(group, schema))
        except (pa.ArrowInvalid, OSError) as error:  # The sink is memory, so no disk is at fault.
            cause = f"a column cannot be written as Parquet ({one_line(error)})"
            raise InputError(f"{cause}; Arrow output can hold it") from None
        return sink.getvalue()

    join_files(ordered_map(encoded, _row_groups(batches), threads, ahead=1), file)


def _row_groups(batches: Batches) -> Iterator[list[pa.RecordBatch]]:
    """The last group may be empty, so that there is always one."""
    group: list[pa.RecordBatch] = []
    size = 0
    for batch in filter(len, batches):
        group.append(batch)
        size += batch_bytes(batch)
        if size >= _ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    yield group


def _packed(compression: str | None, block: Block) -> Any:
    return compressed(block(), compression) if compression else block()


def _json_blocks(batches: Batches, as_array: bool) -> Iterator[Block]:
    from sentrank.io.writers.json_text import json_lines

    def items(opening: bytes, batch: pa.RecordBatch) -> bytes:
        return opening + bytes(json_lines(batch)[:-1]).replace(b"\n", b",\n")

    opening = b"[\n"
    for batch in _small(batches):
        yield partial(items, opening, batch) if as_array else partial(json_lines, batch)
        opening = b",\n"
    if as_array or opening == b"[\n":
        yield partial(bytes, (b"[]\n" if opening == b"[\n" else b"\n]\n") * as_array)


def _csv_blocks(
    schema: pa.Schema, batches: Batches, delimiter: str, escape_formulas: bool
) -> Iterator[Block]:
    from pyarrow import csv

    from sentrank.io.writers.json_text import csv_cells, writing_as_text

    def rows(batch: pa.RecordBatch) -> pa.Buffer:
        columns = []
        for field, column in zip(schema, batch.columns, strict=True):
            with writing_as_text(field):
                columns.append(csv_cells(column, escape_formulas))
        sink = pa.BufferOutputStream()
        csv.write_csv(pa.RecordBatch.from_arrays(columns, names), sink, options)
        return sink.getvalue()

    names = csv_cells(string_array(encode(schema.names)), escape_formulas).to_pylist()
    header = (
        '"' + name.replace('"', '""') + '"' if set(name) & set(',;\t"\r\n') else name
        for name in names
    )
    options = csv.WriteOptions(include_header=False, delimiter=delimiter, batch_size=CHUNK_ROWS)
    yield partial(bytes, delimiter.join(header).encode() + b"\n")
    yield from (partial(rows, batch) for batch in _small(batches))


def _small(batches: Batches) -> Iterator[pa.RecordBatch]:
    """Cut batches so that their text fits in one string array, and in the processor's cache."""
    for batch in batches:
        if not (len(batch) and batch.num_columns):
            continue
        if len(batch) <= CHUNK_ROWS and batch_bytes(batch) <= CHUNK_BYTES:
            yield batch
        else:
            sizes = np.sum([row_sizes(column) for column in batch.columns], axis=0)
            for start, stop in cuts(sizes, CHUNK_ROWS):
                yield batch.slice(start, stop - start)
