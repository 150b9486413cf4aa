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
from sentrank.run.pipeline import Run, Tallied
from sentrank.run.reference import frequencies_in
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
    if _check_folder(run, out, resume) and (finished := out.finished_receipts()):
        list(reported((None, receipt) for receipt in finished))
        return out
    with out.claimed():
        earlier = [(receipt.input_rows, receipt) for receipt in _begin(run, out, resume)]
        run.prepare(partial(_remembered, run, out))
        length = run.corpus.size // (_PARTS * CHUNK_BYTES) if run.corpus.size else _MOST_BATCHES
        length = min(max(length, _FEWEST_BATCHES), _MOST_BATCHES)
        store = partial(_store, out, schema, run.threads, length)
        written = run.score(work, store, [rows for rows, _ in earlier])
        parts = list(reported(merge(earlier, written, key=lambda part: part[0].start)))
        if not parts:  # Readers need a part to find the columns in.
            out.write_part(schema, [], Tally())
        run.corpus.check_unchanged()
        out.finish(parts or [range(0)])
    return out


def _check_folder(run: Run, out: PartsFolder, resume: bool) -> bool:
    """Refuse a folder that may not be written to. Returns whether it has a run to go on with."""
    name, has_parts = out.folder.name, bool(out.part_names())
    saved, wanted = out.saved_manifest(), out.manifest
    if resume and wanted["input"] is None:
        raise InputError("only a run on files can be resumed; save the input to one first")
    if saved is None and has_parts:
        raise InputError(f"{name}: it has parts, but no manifest of sentrank's; use another folder")
    if out.holds_any(run.corpus.paths):
        raise InputError(f"{name}: its parts are among the input; use another folder")
    if saved is not None and resume and (cause := difference(saved, wanted)):
        raise InputError(f"{name}: cannot resume: {cause}; leave out --resume to start again")
    return saved is not None and resume


def _begin(run: Run, out: PartsFolder, resume: bool) -> list[Tally]:
    """Clear a claimed folder of all but the parts that stay, and give their receipts."""
    name, parts = out.folder.name, out.part_names()
    if others := out.other_names():
        warn(f"{name}: readers may take {counted(len(others), 'other file')} there for parts")
    if _check_folder(run, out, resume):  # Another run may have been here since the first check.
        receipts = out.receipts()
        out.reopen(receipt.first_row for receipt in receipts)
        return receipts
    is_same_run = out.manifest["input"] and out.saved_manifest() == out.manifest
    if is_same_run and parts and not out.is_finished:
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
) -> Tallied[range]:
    """Write parts of up to `length` adjoining batches, and give the input rows of each."""
    first_row = batches = 0
    end = -1

    def part_of(result: tuple[pa.RecordBatch, Tally]) -> int:
        nonlocal first_row, batches, end
        tally = result[1]
        if tally.first_row != end or batches == length:
            first_row, batches = tally.first_row, 0
        end, batches = tally.input_rows.stop, batches + 1
        return first_row

    for start, members in groupby(results, part_of):
        receipt = Tally(start)
        out.write_part(schema, tallied(members, receipt), receipt, threads)
        yield receipt.input_rows, receipt
