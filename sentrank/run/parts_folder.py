"""The files of one run in an output folder, and the notes beside them that tell what is done.

    part-<first input row>.parquet   appears whole, after its receipt
    _SUCCESS                         appears last
    _sentrank/manifest.json          appears first
    _sentrank/files.json             with `per_file`, the names of all outputs
    _sentrank/<first input row>.json the receipt of a part, or of the output with that number
    _sentrank/frequencies            the result of the first pass, if there is one
    _sentrank/rows                   how many rows the input has, once all are written

A shard's parts, receipts and `rows` also have its number: part-00003-<row>.parquet, rows-00003.
Readers of data sets pass over names that start with an underscore or a dot.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from posixpath import dirname
from typing import Any

from pyarrow.fs import FileType

from sentrank.io.files.folder import Folder

NOTES, MANIFEST, FILES, FREQUENCIES = "_sentrank", "manifest.json", "files.json", "frequencies"
SUCCESS = "_SUCCESS"
_STEM = r"(?:[0-9]{5}-)?[0-9]{12}"
_RECEIPT, _DONE = re.compile(rf"({_STEM})\.json"), re.compile(r"rows(-[0-9]{5})?")
_UNFINISHED = re.compile(r"\.sentrank-[0-9a-f]+\.tmp")


class PartsFolder:
    """Deletes no file but those named above, and what a kill left of them.

    `suffix` follows the name of each output, where no reader should take those for data yet.
    """

    def __init__(self, location: str, suffix: str = "") -> None:
        self.folder, self.suffix = Folder(location), suffix
        self.notes = Folder(self.folder.locate(NOTES))
        self._part = re.compile(rf"part-({_STEM})\.parquet{re.escape(suffix)}")

    def manifest(self) -> dict[str, Any] | None:
        """That of the run that wrote here, which is empty if it is damaged."""
        try:
            return dict(json.loads(self.notes.read(MANIFEST)))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, TypeError):
            return {}

    def part_stems(self) -> list[str]:
        return [found[1] for name in self.folder.names() if (found := self._part.fullmatch(name))]

    def receipt_stems(self) -> list[str]:
        return [found[1] for name in self.notes.names() if (found := _RECEIPT.fullmatch(name))]

    def done_marks(self) -> list[str]:
        return list(filter(_DONE.fullmatch, self.notes.names()))

    def planned(self) -> list[str]:
        """The names that a run with `per_file` gives its outputs. None leads out of the folder."""
        with suppress(FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            names = map(str, json.loads(self.notes.read(FILES)))
            return [name for name in names if not {"", ".."} & set(re.split(r"[/\\]", name))]
        return []

    def sizes(self, names: Iterable[str]) -> dict[str, int]:
        """Of those of these outputs that are there."""
        paths = {name: self.path(name) for name in names}
        found = zip(paths, self.folder.filesystem.get_file_info([*paths.values()]), strict=True)
        return {name: info.size for name, info in found if info.type == FileType.File}

    def outputs(self) -> list[str]:
        return [*map(part_name, self.part_stems()), *self.sizes(self.planned())]

    def other_names(self) -> list[str]:
        """Files that are not ours, and that readers would take for parts."""
        return [n for n in self.folder.names() if n[0] not in "._" and not self._part.fullmatch(n)]

    @property
    def is_finished(self) -> bool:
        return self.folder.filesystem.get_file_info(f"{self.folder.path}/{SUCCESS}").is_file

    def path(self, name: str) -> str:
        """Of an output, on the folder's file system."""
        return f"{self.folder.path}/{name}{self.suffix}"

    def make_room(self, name: str) -> None:
        if dirname(name):
            self.folder.filesystem.create_dir(dirname(self.path(name)))

    def delete(self, name: str) -> None:
        self.folder.delete(name + self.suffix)

    def clear(self) -> None:
        """Remove the run. Its manifest goes last, so that a kill here mixes nothing."""
        self.folder.delete(SUCCESS)
        self.sweep()
        for name in self.outputs():
            self.delete(name)
        for name in self.own_notes():
            self.notes.delete(name)

    def own_notes(self) -> list[str]:
        """Those that belong to the run, with the manifest last."""
        names = self.notes.names()
        numbered = [name for name in names if _RECEIPT.fullmatch(name) or _DONE.fullmatch(name)]
        return numbered + [name for name in (FREQUENCIES, FILES, MANIFEST) if name in names]

    def sweep(self) -> None:
        """Remove what killed tasks left half written. No task may be writing."""
        inner = {dirname(name) for name in self.planned()} - {""}
        for folder in (self.folder, self.notes, *map(Folder, map(self.folder.locate, inner))):
            for name in filter(_UNFINISHED.fullmatch, folder.names()):
                folder.delete(name)


def part_name(stem: str) -> str:
    return f"part-{stem}.parquet"
