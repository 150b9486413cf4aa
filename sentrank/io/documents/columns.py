"""Converted documents as the rows of a chunk, with the columns that their formats give."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa

from sentrank.io.documents.conversion import Job, convert_all
from sentrank.io.files.sources import Source
from sentrank.io.reader import Column, Request, Rows
from sentrank.io.validation.column_names import plain_name
from sentrank.schema import DOCUMENT_TYPES

_TYPES = {"date": pa.timestamp("us", "UTC")}  # All others are strings.


class FormatColumns:
    """Which of the columns that formats give, such as a mail's sender, a request asks for."""

    def __init__(self, given: Iterable[str], request: Request, has_ids: bool) -> None:
        given = list(dict.fromkeys(given))
        self.names, self._request = list(dict.fromkeys(["id", "text", *given])), request
        named = plain_name(request.settings.id_column or "")
        self._id_name = named if named in given else "id"
        kept = {key: plain_name(name) for key, name in request.to_keep.items()}
        if request.keep_input:
            given = [name for name in self.names if name != "id" or has_ids]
            kept = {name: name for name in given} | kept
        elif request.keeps_unnamed:
            rest = (name for name in given if name not in ("id", self._id_name, *request.ignored))
            kept = {name: name for name in rest} | kept
        self._kept = {key: name for key, name in kept.items() if name in given}
        is_named = (has_ids or self._id_name != "id") and "id" not in request.ignored
        self.id_type = pa.string() if is_named else None
        self.kept_types = {key: _TYPES.get(name, pa.string()) for key, name in self._kept.items()}

    def keeps(self, name: str) -> bool:
        return name in self._kept.values()

    def rows(
        self,
        rows: list[dict[str, Any]],
        jobs: dict[int, Job],
        faults: dict[int, str],
        place: Callable[[int], str],
        sources: Sequence[Source],
    ) -> Rows:
        """`rows` holds what is known of each before its job is done."""
        request = self._request
        results = convert_all([*jobs.values()], request.settings.threads, request.processes)
        for row, (document, fault, _) in zip(jobs, results, strict=True):
            if document is not None:
                rows[row] = document.row() | rows[row]
            else:
                faults[row] = fault or ""
        found = {name for row in rows for name in row}
        names = {name: name for name in DOCUMENT_TYPES if name in found}
        if self.id_type is not None:
            names["id"] = self._id_name

        def columns(names: dict[str, str]) -> dict[str, Column]:
            return {key: [row.get(name) for row in rows] for key, name in names.items()}

        own = columns(names)
        if "text_blocks" in own:  # Validation takes an array whole, and a list block by block.
            own["text_blocks"] = pa.array(own["text_blocks"], DOCUMENT_TYPES["text_blocks"])
        return Rows(own, columns(self._kept), faults, place, sources)
