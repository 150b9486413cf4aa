"""A folder of Parquet parts, and the notes beside them that tell what is done.

    part-<first input row>.parquet   appears whole, after its receipt
    _SUCCESS                         appears last
    _sentrank/manifest.json          appears first
    _sentrank/<first input row>.json the receipt of a part: its tally
    _sentrank/frequencies            the result of the first pass, if there is one
    _sentrank/lock                   held by the run that writes here, where there are locks
    _sentrank/owner                  names the latest run, so that an earlier one stops
    _sentrank/rows                   how many rows the input of a finished run has

Readers of data sets pass over names that start with an underscore or a dot.
"""

import json
import os
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sentrank.errors import InputError
from sentrank.io.files.folder import Folder
from sentrank.io.writers.batches import write_batches
from sentrank.run.tally import Tally
from sentrank.threads import ordered_map

FREQUENCIES = "frequencies"
_MANIFEST, _SUCCESS, _LOCK, _OWNER, _ROWS = "manifest.json", "_SUCCESS", "lock", "owner", "rows"
_PART = re.compile(r"part-([0-9]{12})\.parquet")
_RECEIPT = re.compile(r"([0-9]{12})\.json")
_UNFINISHED = re.compile(r"\.sentrank-[0-9a-f]+\.tmp")
_FILES_AT_ONCE = 16


class PartsFolder:
    """Deletes no file but those named above, and what a kill left of them."""

    def __init__(self, location: str, manifest: dict[str, Any]) -> None:
        self.folder, self.manifest = Folder(location), manifest
        self.notes = Folder(self.folder.locate("_sentrank"))
        self._token = os.urandom(16).hex()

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

    def finished_receipts(self) -> list[Tally] | None:
        """The receipts of a run that ended, if its parts still hold every row once."""
        with suppress(FileNotFoundError, ValueError):
            if self.is_finished:
                return self._whole(int(self.notes.read(_ROWS)))
        return None

    def saved_manifest(self) -> dict[str, Any] | None:
        """The manifest of the run that wrote here, which is empty if it is damaged."""
        try:
            return dict(json.loads(self.notes.read(_MANIFEST)))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            return {}

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Refuse a folder that another run holds. Where there are no locks, that run stops."""
        self.folder.create()
        self.notes.create()
        with self.notes.locked(_LOCK) as is_free:
            if not is_free:
                raise InputError(
                    f"{self.folder.name}: another run is writing there; "
                    "wait for it to end, or use another folder"
                )
            self.notes.write(_OWNER, self._token)
            try:
                yield
            except FileNotFoundError:  # A new owner clears unfinished files away.
                self._check_claim()
                raise

    def start(self) -> None:
        """Clear away any earlier run. Its manifest goes last, so a kill here mixes nothing."""
        self.reopen([])
        self.notes.delete(FREQUENCIES)
        self.notes.write(_MANIFEST, json.dumps(self.manifest, indent=2))

    def receipts(self) -> list[Tally]:
        """The receipts of the parts that are whole, in order and with no row twice."""
        receipts: list[Tally] = []
        for receipt in ordered_map(self._receipt, self.part_names(), _FILES_AT_ONCE):
            end = receipts[-1].input_rows.stop if receipts else 0
            if receipt and receipt.rows and receipt.first_row >= end:
                receipts.append(receipt)
        return receipts

    def reopen(self, first_rows: Iterable[int]) -> None:
        """Go on with only these parts."""
        self._check_claim()
        self.folder.delete(_SUCCESS)
        self._keep_only(first_rows)

    def write_part(
        self, schema: pa.Schema, batches: Iterable[pa.RecordBatch], tally: Tally, threads: int = 1
    ) -> None:
        """`tally` need be complete only once the batches are."""

        def then_receipt() -> Iterator[pa.RecordBatch]:
            for batch in batches:
                tally.written += len(batch)
                yield batch
            self._check_claim()  # A worker can outlive its run.
            self.notes.write(f"{tally.first_row:012}.json", json.dumps(vars(tally)))

        target = self.folder.locate(f"part-{tally.first_row:012}.parquet")
        write_batches(schema, then_receipt(), target, threads=threads)

    def finish(self, parts: Sequence[range]) -> None:
        """End a run, once the folder shows that its parts hold these input rows."""
        rows = max(part.stop for part in parts)
        self._check_claim()
        self._keep_only(part.start for part in parts)
        if self._whole(rows) is None:
            self._check_claim()
            raise OSError(
                f"{self.folder.name}: its parts do not hold each of the {rows:,} input rows once, "
                "so something else has changed them; --resume mends that"
            )
        self.notes.write(_ROWS, str(rows))
        self.folder.write(_SUCCESS, "")
        try:
            self._check_claim()
        except InputError:
            self.folder.delete(_SUCCESS)
            raise

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        """The rows of all parts, in order."""
        for name in self.part_names():
            with self.folder.open(name) as file:
                yield from pq.ParquetFile(file, pre_buffer=False).iter_batches()

    def _check_claim(self) -> None:
        with suppress(FileNotFoundError):
            if self.notes.read(_OWNER).decode(errors="replace") == self._token:
                return
        raise InputError(f"{self.folder.name}: another run has taken this folder")

    def _whole(self, rows: int) -> list[Tally] | None:
        """The receipts of all the parts, if these hold each of so many input rows once."""
        receipts, end = [], 0
        for receipt in ordered_map(self._receipt, self.part_names(), _FILES_AT_ONCE):
            if receipt is None or receipt.first_row != end:
                return None
            receipts.append(receipt)
            end += receipt.rows
        return receipts if receipts and end == rows else None

    def _receipt(self, part: str) -> Tally | None:
        """None for a part that is cut short, or that is not the one which its receipt tells of."""
        try:
            with self.folder.open(part) as file:
                written = pq.read_metadata(file).num_rows
            receipt = Tally(**json.loads(self.notes.read(_PART.sub(r"\1.json", part))))
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return receipt if receipt.written == written else None

    def _keep_only(self, first_rows: Iterable[int]) -> None:
        kept = set(first_rows)
        for folder, pattern in ((self.folder, _PART), (self.notes, _RECEIPT)):
            for name in folder.names():
                numbered = pattern.fullmatch(name)
                if _UNFINISHED.fullmatch(name) or (numbered and int(numbered[1]) not in kept):
                    folder.delete(name)
