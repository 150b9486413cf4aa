"""A folder of Parquet parts, and the notes beside them that tell what is done.

    part-<first input row>.parquet   appears whole, after its receipt
    _SUCCESS                         appears last
    _sentrank/manifest.json          appears first
    _sentrank/<first input row>.json the receipt of a part: its tally
    _sentrank/frequencies            the result of the first pass, if there is one

Readers of data sets pass over names that start with an underscore or a dot.
"""

import json
import re
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentrank.errors import InputError
from sentrank.io.files.folder import Folder
from sentrank.io.formats.writers import write_batches
from sentrank.run.tally import Tally
from sentrank.threads import ordered_map

FREQUENCIES = "frequencies"
_MANIFEST, _SUCCESS = "manifest.json", "_SUCCESS"
_PART = re.compile(r"part-([0-9]{12})\.parquet")
_RECEIPT = re.compile(r"([0-9]{12})\.json")
_UNFINISHED = re.compile(r"\.sentrank-[0-9a-f]+\.tmp")
_FILES_AT_ONCE = 16


class PartsFolder:
    """Deletes no file but those named above, and what a kill left of them."""

    def __init__(self, location: str, manifest: dict[str, Any]) -> None:
        self.folder, self.manifest = Folder(location), manifest
        self.notes = Folder(self.folder.locate("_sentrank"))

    def part_names(self) -> list[str]:
        return list(filter(_PART.fullmatch, self.folder.names()))

    def other_names(self) -> list[str]:
        """Files that are not ours, and that readers would take for parts."""
        return [n for n in self.folder.names() if n[0] not in "._" and not _PART.fullmatch(n)]

    def holds_any(self, paths: Iterable[str]) -> bool:
        """Whether any of these files is a part here."""
        folders = {path.parent for path in map(Path, paths) if _PART.fullmatch(path.name)}
        return Path(self.folder.path).resolve() in {folder.resolve() for folder in folders}

    @property
    def is_finished(self) -> bool:
        return _SUCCESS in self.folder.names()

    def is_complete(self, receipts: list[Tally]) -> bool:
        """Whether the run ended, and these are still all of its parts."""
        written = list(filter(_RECEIPT.fullmatch, self.notes.names()))
        return self.is_finished and len(receipts) == len(written) > 0

    def saved_manifest(self) -> dict[str, Any] | None:
        """The manifest of the run that wrote here, which is empty if it is damaged."""
        try:
            return dict(json.loads(self.notes.read(_MANIFEST)))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            return {}

    def start(self) -> None:
        """Clear away any earlier run. Its manifest goes last, so a kill here mixes nothing."""
        self.folder.create()
        self.notes.create()
        self.reopen([])
        self.notes.delete(FREQUENCIES)
        self.notes.write(_MANIFEST, json.dumps(self.manifest, indent=2))

    def receipts(self) -> list[Tally]:
        """The receipts of the parts that are whole, in order and with no row twice."""
        receipts: list[Tally] = []
        for receipt in ordered_map(self._receipt, self.part_names(), _FILES_AT_ONCE):
            end = receipts[-1].first_row + receipts[-1].rows if receipts else 0
            if receipt and receipt.rows and receipt.first_row >= end:
                receipts.append(receipt)
        return receipts

    def reopen(self, first_rows: Iterable[int]) -> None:
        """Go on with only these parts."""
        self.folder.delete(_SUCCESS)
        self._keep_only(first_rows)

    def write_part(
        self, schema: pa.Schema, batches: Iterable[pa.RecordBatch], tally: Tally, threads: int = 1
    ) -> None:
        """`tally` need be complete only once the batches are."""

        def then_receipt() -> Iterator[pa.RecordBatch]:
            yield from batches
            if self.saved_manifest() != self.manifest:  # A worker can outlive its run.
                raise InputError(f"{self.folder.name}: another run has taken this folder")
            self.notes.write(f"{tally.first_row:012}.json", json.dumps(vars(tally)))

        target = self.folder.locate(f"part-{tally.first_row:012}.parquet")
        write_batches(schema, then_receipt(), target, threads=threads)

    def finish(self, first_rows: Iterable[int]) -> None:
        """End a run that is made of these parts."""
        self._keep_only(first_rows)
        self.folder.write(_SUCCESS, "")

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        """The rows of all parts, in order."""
        for name in self.part_names():
            with self.folder.open(name) as file:
                yield from pq.ParquetFile(file, pre_buffer=False).iter_batches()

    def _receipt(self, part: str) -> Tally | None:
        try:
            with self.folder.open(part) as file:
                pq.read_metadata(file)  # A power cut can leave a file that has its name but no end.
            return Tally(**json.loads(self.notes.read(_PART.sub(r"\1.json", part))))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def _keep_only(self, first_rows: Iterable[int]) -> None:
        kept = set(first_rows)
        for folder, pattern in ((self.folder, _PART), (self.notes, _RECEIPT)):
            for name in folder.names():
                numbered = pattern.fullmatch(name)
                if _UNFINISHED.fullmatch(name) or (numbered and int(numbered[1]) not in kept):
                    folder.delete(name)
