"""Writing one output for each input file, under its name."""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from heapq import merge
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from sentrank.engine.context import Context
from sentrank.engine.outputs.tables import OutputTable
from sentrank.errors import InputError
from sentrank.io.corpus import Corpus
from sentrank.io.detection import output_like, written_as
from sentrank.io.documents.reader import FilesReader
from sentrank.io.files.sources import split_ending
from sentrank.io.reader import Reader, Request
from sentrank.io.tables.partitions import PartitionReader
from sentrank.io.validation.made_ids import MadeIds
from sentrank.io.writers.batches import output_format
from sentrank.run.claim import Claim
from sentrank.run.job import adds_to_input, table_work
from sentrank.run.manifest import manifest_of
from sentrank.run.options import Placing
from sentrank.run.pipeline import Job, Run
from sentrank.run.receipts import input_folders, read_receipt, remembered, write_receipt
from sentrank.run.sharding import ID_STRIDE, check_divisible, dealt, row_count
from sentrank.run.tally import Tally, reported, tallied
from sentrank.run.writing import write_rows


class File(NamedTuple):
    """An input file, and its output."""

    number: int
    reader: Reader
    first_id: int  # For rows that have none.
    name: str

    @property
    def stem(self) -> str:
        return f"{self.number:012}"


@dataclass(frozen=True)
class _Writer:
    """Makes the output of a file, in any process."""

    claim: Claim
    table: OutputTable
    request: Request
    input_folders: re.Pattern[str]
    escape_formulas: bool
    has_ids: bool  # Whether any file gives some, which those that are made must not repeat.

    def __call__(self, file: File, context: Context, threads: int) -> Tally:
        request = replace(self.request, id_offset=file.first_id)
        # It is not closed, as it shares all that it holds with the whole corpus.
        corpus = Corpus([file.reader], list(file.reader.sources), request)
        if self.has_ids and file.reader.id_type is None:
            made_ids = MadeIds(corpus.id_type, has_ids=True, are_shown=True)
            corpus.request = replace(corpus.request, made_ids=made_ids)
        run, out = Run(corpus, context, self.table.calls, None, threads), self.claim.out
        (schema, work), receipt = table_work(run, self.table), Tally(file.number)
        in_path = _columns_in_path(file) if adds_to_input(self.table) else []
        names = [name for name in schema.names if name not in in_path]

        def rows() -> Iterator[pa.RecordBatch]:
            for batch in tallied(run.score(work), receipt):
                receipt.written += len(batch)
                yield batch.select(names)
            corpus.check_unchanged()
            self.claim.check()

        out.make_room(file.name)
        target = out.folder.locate(file.name + out.suffix)
        schema = pa.schema(map(schema.field, names), schema.metadata)
        form = output_like(file.reader.sources[0], request) or output_format(file.name)
        write_rows(run, self.table, schema, rows(), target, form, self.escape_formulas)
        size = out.sizes([file.name])[file.name]
        write_receipt(out, file.stem, receipt, self.input_folders, stored_bytes=size)
        return receipt


def _columns_in_path(file: File) -> list[str]:
    """The output keeps folders such as `year=2024/`, and readers refuse a column in both."""
    added = file.reader.added if isinstance(file.reader, PartitionReader) else []
    return [name for name in added if f"/{name}=" in f"/{unquote(file.name)}"]


def write_per_file(
    run: Run, table: OutputTable, location: str, placing: Placing, escape_formulas: bool = True
) -> pa.Table:
    """Write those of this task's outputs that a folder lacks. Gives each one's name and rows."""
    check_divisible(run.corpus)
    if not run.corpus.sources:
        raise InputError("per_file needs files as its input")
    files = _files(run.corpus)
    claim = Claim(location, manifest_of(run, table, placing), placing, [f.name for f in files])
    _refuse_own_input(files, claim)
    if (shard := placing.task) is not None:
        if shard.total > 1:
            run.refuse_counting()
        files = [files[index] for index in dealt([f.reader.size or 0 for f in files], shard)]
    if claim.is_done and len(receipts := _receipts(claim, files)) == len(files):
        list(reported((None, receipt) for receipt in receipts))
        return _listing(files, receipts)
    with claim.held():
        earlier = _receipts(claim, files)
        claim.check_earlier(bool(earlier))
        claim.reopen()
        run.prepare(partial(remembered, claim.out.notes, run))
        light = copy(claim)  # It travels with each job.
        light.names = ()
        has_ids = not adds_to_input(table) and any(each.id_type for each in run.corpus.readers)
        write = _Writer(
            light, table, run.corpus.asked, input_folders(run), escape_formulas, has_ids
        )
        done = {receipt.first_row for receipt in earlier}
        jobs = [Job(f.reader.size or 0, partial(write, f)) for f in files if f.number not in done]
        in_order = merge(earlier, run.each(jobs), key=lambda receipt: receipt.first_row)
        receipts = list(reported((receipt, receipt) for receipt in in_order))
        claim.finish(sum(receipt.rows for receipt in receipts))
    return _listing(files, receipts)


def _files(corpus: Corpus) -> list[File]:
    files, first_id, is_counted = list[File](), 0, corpus.is_indexed
    for reader in _readers(corpus):
        (source,) = reader.sources
        name = source.relative_name
        if written_as(source, corpus.asked) is None:
            compression = split_ending(name)[2]
            stem, dot, packed = name.rpartition(".") if compression else (name, "", "")
            name = f"{stem}.jsonl{dot}{packed}"
        files.append(File(len(files), reader, first_id, name))
        first_id += row_count(reader) if is_counted else ID_STRIDE
    return files


def _readers(corpus: Corpus) -> Iterator[Reader]:
    for reader in corpus.readers:
        if isinstance(reader, FilesReader):
            yield from map(reader.only, range(len(reader.sources)))
        else:
            yield reader


def _refuse_own_input(files: list[File], claim: Claim) -> None:
    by_name: dict[str, File] = {}
    home = Path(claim.home.folder.path)
    for file in files:
        (source,) = file.reader.sources
        if (other := by_name.setdefault(file.name, file)) is not file:
            raise InputError(
                f"{other.reader.sources[0].name} and {source.name} would both be written to "
                f"{file.name}; name the folder that holds them both"
            )
        if ".." in file.name.split("/") or file.name.startswith(("/", "_sentrank/")):
            raise InputError(f"{source.name}: its name cannot be that of an output")
    inputs = {Path(file.reader.sources[0].path).resolve() for file in files}
    for name in by_name:
        if (home / name).resolve() in inputs:
            raise InputError(f"{claim.name}: {name} there is among the input; use another folder")


def _receipts(claim: Claim, files: list[File]) -> list[Tally]:
    sizes = claim.out.sizes(file.name for file in files)
    there = (file for file in files if file.name in sizes)
    found = (read_receipt(claim.out, f.stem, stored_bytes=sizes[f.name]) for f in there)
    return [receipt for receipt in found if receipt is not None]


def _listing(files: list[File], receipts: list[Tally]) -> pa.Table:
    names, rows = [file.name for file in files], [receipt.written for receipt in receipts]
    return pa.table({"file": pa.array(names, pa.string()), "rows": pa.array(rows, pa.int64())})
