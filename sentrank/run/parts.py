"""Writing the parts that a folder lacks."""

from collections.abc import Callable
from functools import partial
from heapq import merge
from itertools import groupby

import pyarrow as pa

from sentrank.engine.batch import Batch
from sentrank.engine.text.frequencies import Frequencies
from sentrank.errors import InputError, counted, warn
from sentrank.io.files.atomic import replacing
from sentrank.io.reader import CHUNK_BYTES
from sentrank.io.reference_files import write_frequencies
from sentrank.run.manifest import difference, manifest_of
from sentrank.run.parts_folder import FREQUENCIES, PartsFolder
from sentrank.run.pipeline import Run, Tallied, frequencies_in
from sentrank.run.tally import Tally, reported, tallied

# The input is cut into about this many parts, each within these numbers of batches.
_PARTS, _FEWEST_BATCHES, _MOST_BATCHES = 32, 2, 64


def write_parts(
    run: Run,
    schema: pa.Schema,
    work: Callable[[Batch], pa.RecordBatch],
    location: str,
    resume: bool,
) -> PartsFolder:
    """Write the rows that `work` makes to a folder; with `resume`, only those that it lacks."""
    out = PartsFolder(location, manifest_of(run, schema))
    receipts = _begin(run, out, resume)
    earlier = [(receipt.first_row, receipt) for receipt in receipts]
    if out.is_complete(receipts):
        list(reported(earlier))
        return out
    out.reopen(first_row for first_row, _ in earlier)
    run.prepare(partial(_remembered, run, out))
    length = run.corpus.size // (_PARTS * CHUNK_BYTES) if run.corpus.size else _MOST_BATCHES
    store = partial(
        _store, out, schema, run.threads, min(max(length, _FEWEST_BATCHES), _MOST_BATCHES)
    )
    done = [range(receipt.first_row, receipt.first_row + receipt.rows) for receipt in receipts]
    written = run.score(work, store, done)
    first_rows = list(reported(merge(earlier, written)))
    if not first_rows:  # Readers need a part to find the columns in.
        out.write_part(schema, [], Tally())
    out.finish(first_rows or [0])
    return out


def _begin(run: Run, out: PartsFolder, resume: bool) -> list[Tally]:
    """Check that the folder may be written to. Returns the receipts of the parts that stay."""
    name, parts = out.folder.name, out.part_names()
    saved, wanted = out.saved_manifest(), out.manifest
    if resume and wanted["input"] is None:
        raise InputError("only a run on files can be resumed; save the input to one first")
    if saved is None and parts:
        raise InputError(f"{name}: it has parts, but no manifest of sentrank's; use another folder")
    if out.holds_any(run.corpus.paths):
        raise InputError(f"{name}: its parts are among the input; use another folder")
    if others := out.other_names():
        warn(f"{name}: readers may take {counted(len(others), 'other file')} there for parts")
    if saved is not None and resume:
        if cause := difference(saved, wanted):
            raise InputError(f"{name}: cannot resume: {cause}; leave out --resume to start again")
        return out.receipts()
    if saved == wanted and wanted["input"] and parts and not out.is_finished:
        raise InputError(
            f"{name}: it holds {counted(len(parts), 'part')} of this same run; "
            "add --resume to go on, or delete them to start again"
        )
    out.start()
    return []


def _remembered(run: Run, out: PartsFolder, count: Callable[[], Frequencies]) -> Frequencies:
    location = out.notes.locate(FREQUENCIES)
    if FREQUENCIES in out.notes.names():
        return frequencies_in(location, run.context)
    frequencies = count()
    with replacing(location) as file:
        write_frequencies(frequencies.counts, run.context.term_settings, file)
    return frequencies


def _store(
    out: PartsFolder, schema: pa.Schema, threads: int, length: int, results: Tallied[pa.RecordBatch]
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
        out.write_part(schema, tallied(members, receipt), receipt, threads)
        yield start, receipt
