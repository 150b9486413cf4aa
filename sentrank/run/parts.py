"""Writing the parts that a folder lacks."""

from functools import partial
from heapq import merge
from itertools import groupby

import pyarrow as pa

from sentrank.engine.outputs import OutputTable
from sentrank.engine.text.frequencies import Frequencies
from sentrank.errors import InputError, counted, warn
from sentrank.io.files.atomic import replacing
from sentrank.io.reader import CHUNK_BYTES
from sentrank.io.reference_files import write_frequencies
from sentrank.run.manifest import difference, manifest_of
from sentrank.run.parts_folder import FREQUENCIES, Dataset
from sentrank.run.pipeline import Run, Tallied, frequencies_in, table_rows
from sentrank.run.tally import Tally, reported, tallied

# The input is cut into about this many parts, each within these numbers of batches.
_PARTS, _FEWEST_BATCHES, _MOST_BATCHES = 32, 2, 64


def write_parts(run: Run, table: OutputTable, location: str, resume: bool) -> Dataset:
    """Write the rows of `table` to a folder; with `resume`, only those that it lacks."""
    schema = run.schema(table)
    dataset = Dataset(location, manifest_of(run, schema))
    receipts = _begin(run, dataset, resume)
    earlier = [(receipt.first_row, receipt) for receipt in receipts]
    if dataset.is_complete(receipts):
        list(reported(earlier))
        return dataset
    dataset.reopen(first_row for first_row, _ in earlier)
    if run.must_count:
        run.use_frequencies(_frequencies(run, dataset))
    length = run.corpus.size // (_PARTS * CHUNK_BYTES) if run.corpus.size else _MOST_BATCHES
    store = partial(_store, dataset, schema, min(max(length, _FEWEST_BATCHES), _MOST_BATCHES))
    done = [range(receipt.first_row, receipt.first_row + receipt.rows) for receipt in receipts]
    written = run.score(partial(table_rows, table, schema), store, done)
    first_rows = list(reported(merge(earlier, written)))
    if not first_rows:  # Readers need a part to find the columns in.
        dataset.write_part(schema, [], Tally())
    dataset.finish(first_rows or [0])
    return dataset


def _begin(run: Run, dataset: Dataset, resume: bool) -> list[Tally]:
    """Check that the folder may be written to. Returns the receipts of the parts that stay."""
    name, parts = dataset.folder.name, dataset.part_names()
    saved, wanted = dataset.saved_manifest(), dataset.manifest
    if resume and wanted["input"] is None:
        raise InputError("only a run on files can be resumed; save the input to one first")
    if saved is None and parts:
        raise InputError(f"{name}: it has parts, but no manifest of sentrank's; use another folder")
    if dataset.holds_any(run.corpus.paths):
        raise InputError(f"{name}: its parts are among the input; use another folder")
    if others := dataset.other_names():
        warn(f"{name}: readers may take {counted(len(others), 'other file')} there for parts")
    if saved is not None and resume:
        if cause := difference(saved, wanted):
            raise InputError(f"{name}: cannot resume: {cause}; leave out --resume to start again")
        return dataset.receipts()
    if saved == wanted and wanted["input"] and parts and not dataset.is_finished:
        raise InputError(
            f"{name}: it holds {counted(len(parts), 'part')} of this same run; "
            "add --resume to go on, or delete them to start again"
        )
    dataset.start()
    return []


def _frequencies(run: Run, dataset: Dataset) -> Frequencies:
    location = dataset.notes.locate(FREQUENCIES)
    if FREQUENCIES in dataset.notes.names():
        return frequencies_in(location, run.context)
    run.corpus.make_replayable()
    frequencies = run.count()
    with replacing(location) as file:
        write_frequencies(frequencies.counts, run.context.term_settings, file)
    return frequencies


def _store(
    dataset: Dataset, schema: pa.Schema, length: int, results: Tallied[pa.RecordBatch]
) -> Tallied[int]:
    """Write parts of up to `length` adjoining batches, and give the first row of each."""
    first_row = batches = 0
    end = -1

    def part_of(result: tuple[pa.RecordBatch, Tally]) -> int:
        nonlocal first_row, batches, end
        tally = result[1]
        if tally.first_row != end or batches == length:
            first_row, batches = tally.first_row, 0
        end, batches = tally.first_row + tally.rows, batches + 1
        return first_row

    for start, members in groupby(results, part_of):
        receipt = Tally(start)
        dataset.write_part(schema, tallied(members, receipt), receipt)
        yield start, receipt
