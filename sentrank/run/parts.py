"""Writing the Parquet parts that a folder lacks."""

import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from heapq import merge
from itertools import groupby
from pathlib import Path
from typing import Final

import pyarrow as pa
import pyarrow.parquet as pq

from sentrank.engine.outputs.tables import OutputTable
from sentrank.errors import InputError, counted, warn
from sentrank.io.reader import CHUNK_BYTES
from sentrank.io.writers.batches import write_batches
from sentrank.run.claim import Claim
from sentrank.run.job import table_work
from sentrank.run.manifest import manifest_of
from sentrank.run.options import Placing
from sentrank.run.parts_folder import part_name
from sentrank.run.pipeline import Run, Tallied
from sentrank.run.receipts import input_folders, read_receipt, remembered, write_receipt
from sentrank.run.tally import Tally, reported, tallied
from sentrank.threads import ordered_map

# The input is cut into about this many parts, each within these numbers of batches.
_PARTS, _FEWEST_BATCHES, _MOST_BATCHES = 32, 2, 64
_FILES_AT_ONCE = 16
_PARQUET: Final = "parquet", None


@dataclass
class Parts:
    """The parts of one task."""

    claim: Claim
    schema: pa.Schema
    input_folders: re.Pattern[str]

    def stem(self, first_row: int) -> str:
        return f"{self._prefix}{first_row:012}"

    def stems(self) -> list[str]:
        return [stem for stem in self.claim.out.part_stems() if stem.startswith(self._prefix)]

    def receipts(self) -> list[Tally]:
        """Those of the parts that are whole, in order and with no row twice."""
        receipts: list[Tally] = []
        for receipt in ordered_map(self._receipt, self.stems(), _FILES_AT_ONCE):
            end = receipts[-1].input_rows.stop if receipts else 0
            if receipt and receipt.first_row >= end:
                receipts.append(receipt)
        return receipts

    def whole(self, rows: int | None) -> list[Tally] | None:
        """The receipts of all the parts, if these hold each of so many input rows once."""
        receipts = self.receipts()
        is_all = receipts and len(receipts) == len(self.stems())
        is_whole = is_all and sum(each.rows for each in receipts) == rows
        return receipts if is_whole and receipts[-1].input_rows.stop == rows else None

    def keep_only(self, first_rows: Iterable[int]) -> None:
        out, kept = self.claim.out, set(map(self.stem, first_rows))
        for stem in {*self.stems(), *out.receipt_stems()} - kept:
            if stem.startswith(self._prefix):
                out.delete(part_name(stem))
                out.notes.delete(f"{stem}.json")

    def write(self, batches: Iterable[pa.RecordBatch], tally: Tally, threads: int = 1) -> None:
        """`tally` need be complete only once the batches are."""
        out, stem = self.claim.out, self.stem(tally.first_row)

        def then_receipt() -> Iterator[pa.RecordBatch]:
            for batch in batches:
                tally.written += len(batch)
                yield batch
            self.claim.check()
            write_receipt(out, stem, tally, self.input_folders)

        target = out.folder.locate(part_name(stem) + out.suffix)
        write_batches(self.schema, then_receipt(), target, output=_PARQUET, threads=threads)

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        """The rows of all parts, in order."""
        out = self.claim.out
        for stem in self.stems():
            with out.folder.open(part_name(stem) + out.suffix) as file:
                for batch in pq.ParquetFile(file, pre_buffer=False).iter_batches():
                    yield batch if batch.schema == self.schema else batch.cast(self.schema)

    @property
    def _prefix(self) -> str:
        return "" if self.claim.shard is None else f"{self.claim.shard.number:05}-"

    def _receipt(self, stem: str) -> Tally | None:
        out = self.claim.out
        try:
            with out.folder.open(part_name(stem) + out.suffix) as file:
                return read_receipt(out, stem, written=pq.read_metadata(file).num_rows)
        except (FileNotFoundError, ValueError):  # It is cut short.
            return None


def write_parts(run: Run, table: OutputTable, location: str, placing: Placing) -> Parts:
    """Write those of a table's rows that a folder lacks."""
    schema, work = table_work(run, table)
    claim = Claim(location, manifest_of(run, table, placing), placing)
    parts = Parts(claim, schema, input_folders(run))
    _refuse_own_input(run, claim)
    if claim.is_done and (finished := parts.whole(claim.rows_done)):
        list(reported((None, receipt) for receipt in finished))
        return parts
    with claim.held():
        if others := claim.home.other_names():
            files = counted(len(others), "other file")
            warn(f"{claim.name}: readers may take {files} there for parts")
        earlier = [(receipt.input_rows, receipt) for receipt in parts.receipts() if receipt.rows]
        claim.check_earlier(bool(earlier))
        claim.reopen()
        parts.keep_only(rows.start for rows, _ in earlier)
        run.prepare(partial(remembered, claim.out.notes, run))
        length = run.corpus.size // (_PARTS * CHUNK_BYTES) if run.corpus.size else _MOST_BATCHES
        length = min(max(length, _FEWEST_BATCHES), _MOST_BATCHES)
        store = partial(_store, parts, run.threads, length)
        written = run.score(work, store, [rows for rows, _ in earlier])
        ranges = list(reported(merge(earlier, written, key=lambda part: part[0].start)))
        if not ranges:  # Readers need a part to find the columns in.
            parts.write([], Tally())
        run.corpus.check_unchanged()
        _finish(parts, ranges or [range(0)])
    return parts


def _refuse_own_input(run: Run, claim: Claim) -> None:
    paths = [Path(source.path) for source in run.corpus.sources]
    folders = {path.parent for path in paths if re.fullmatch(r"part-[-0-9]+\.parquet", path.name)}
    if Path(claim.home.folder.path).resolve() in {folder.resolve() for folder in folders}:
        raise InputError(f"{claim.name}: its parts are among the input; use another folder")


def _finish(parts: Parts, ranges: list[range]) -> None:
    claim, rows = parts.claim, max(each.stop for each in ranges)
    claim.check()
    parts.keep_only(each.start for each in ranges)
    if parts.whole(rows) is None:
        claim.check()
        raise OSError(
            f"{claim.name}: its parts do not hold each of the {rows:,} input rows once, "
            "so something else has changed them; --resume mends that"
        )
    claim.finish(rows)


def _store(
    parts: Parts, threads: int, length: int, results: Tallied[pa.RecordBatch]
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
        parts.write(tallied(members, receipt), receipt, threads)
        yield receipt.input_rows, receipt
