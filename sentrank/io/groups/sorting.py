"""Putting rows in the order of their groups' numbers. Those of one group keep their order."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from sentrank.buffers import number_array, offsets_of, repeated, values_of
from sentrank.io import arrow_types
from sentrank.io.reader import CHUNK_BYTES, cuts
from sentrank.jit.compiler import Ints

NUMBER = "number"
MOST_SORTED_BYTES = 48 << 20  # At once in memory, of what lies on disk.

_WINDOWS, _LARGEST_WINDOW = 16, 256 << 20  # Each window takes its rows from every batch.
_PARTITION, _PARTITIONS = "partition", 64  # More would make small files, so they are split again.


def sorted_in_memory(batches: Sequence[pa.RecordBatch], size: int) -> Iterator[pa.RecordBatch]:
    order = np.argsort(np.concatenate([values_of(each[NUMBER]) for each in batches]), kind="stable")
    firsts = offsets_of(np.array([len(batch) for batch in batches]))
    columns = zip(*(batch.columns for batch in batches), strict=True)
    sizes = sum(np.concatenate([*map(arrow_types.row_sizes, parts)]) for parts in columns)
    window = min(max(size // _WINDOWS, CHUNK_BYTES), _LARGEST_WINDOW)
    for start, stop in cuts(np.asarray(sizes)[order], len(order), window):
        rows = np.sort(order[start:stop])
        bounds = rows.searchsorted(firsts)
        parts = [
            _taken(batch, rows[low:high] - first)
            for batch, first, low, high in zip(batches, firsts, bounds, bounds[1:], strict=False)
            if low < high
        ]
        yield _taken(pa.concat_batches(parts), rows.searchsorted(order[start:stop]))


def _taken(batch: pa.RecordBatch, rows: Ints) -> pa.RecordBatch:
    columns = [repeated(column, rows) for column in batch.columns]
    return pa.RecordBatch.from_arrays(columns, schema=batch.schema)


def sorted_on_disk(
    batches: Iterable[pa.RecordBatch], sizes: Ints, folder: str, first: int = 0
) -> Iterator[pa.RecordBatch]:
    """`sizes` are the bytes of the groups, whose numbers start at `first`.

    Arrow's dataset writer partitions the rows by ranges of groups, until each fits in memory.
    """
    if len(sizes) == 1:
        yield from batches
    elif sizes.sum() <= MOST_SORTED_BYTES:
        yield from sorted_in_memory(list(batches), int(sizes.sum()))
    else:
        most = max(MOST_SORTED_BYTES, int(sizes.sum()) // _PARTITIONS)
        ranges = list(cuts(sizes, len(sizes), most))
        with tempfile.TemporaryDirectory(dir=folder) as own:
            _partition(batches, first + np.array([stop for _, stop in ranges]), own)
            for number, (start, stop) in enumerate(ranges):
                rows = _read_once(Path(own, str(number)))
                yield from sorted_on_disk(rows, sizes[start:stop], own, first + start)


def _partition(batches: Iterable[pa.RecordBatch], stops: Ints, folder: str) -> None:
    """The writer would queue rows whatever their size, so it gets one slab at a time."""
    from pyarrow import dataset

    for number, slab in enumerate(_slabs(batches)):
        partitions = number_array(stops.searchsorted(values_of(slab[NUMBER]), "right"))
        dataset.write_dataset(
            slab.append_column(_PARTITION, partitions),
            folder,
            basename_template=f"{number:012}-{{i}}",
            format="ipc",
            partitioning=[_PARTITION],
            preserve_order=True,
            use_threads=False,
            existing_data_behavior="overwrite_or_ignore",
        )


def _slabs(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += arrow_types.batch_bytes(batch)
        if size >= MOST_SORTED_BYTES // 2:
            slab, held, size = pa.concat_batches(held), [], 0
            yield slab
    if held:
        yield pa.concat_batches(held)


def _read_once(folder: Path) -> Iterator[pa.RecordBatch]:
    for path in sorted(folder.iterdir()):
        with pa.OSFile(str(path)) as file:
            reader = pa.ipc.open_file(file)
            yield from map(reader.get_batch, range(reader.num_record_batches))
        path.unlink()
