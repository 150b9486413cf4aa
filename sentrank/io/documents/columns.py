"""Converted documents as the rows of a chunk, with the columns that their formats give."""

from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from sentrank.io.documents.conversion import Job, convert_all
from sentrank.io.documents.processes import ReaderProcesses
from sentrank.io.reader import Column, Request, Rows
from sentrank.io.validation.column_names import plain_name
from sentrank.schema import DOCUMENT_TYPES

_TYPES = {"date": pa.timestamp("us", "UTC")}  # All others are strings.


class FormatColumns:
    """Which of the columns that formats give, such as a mail's sender, a request asks for."""

    def __init__(self, given: Iterable[str], request: Request) -> None:
        given = list(dict.fromkeys(given))
        self.names, self._request = list(dict.fromkeys(["id", "text", *given])), request
        named = plain_name(request.settings.id_column or "")
        self.id_name = named if named in given else "id"
        kept = {key: plain_name(name) for key, name in request.to_keep.items()}
        if request.keep_rest or request.keeps_all:
            rest = (name for name in given if name not in ("id", self.id_name, *request.ignored))
            kept = {name: name for name in rest} | kept
        self._kept = {key: name for key, name in kept.items() if name in given}
        self.kept_types = {key: _TYPES.get(name, pa.string()) for key, name in self._kept.items()}

    def keeps(self, name: str) -> bool:
        return name in self._kept.values()

    def rows(
        self,
        rows: list[dict[str, Any]],
        jobs: dict[int, Job],
        faults: dict[int, str],
        place: Callable[[int], str],
    ) -> Rows:
        """`rows` holds what is known of each before its job is done."""
        request = self._request
        processes = getattr(request, "processes", None) or ReaderProcesses(True)
        results = convert_all([*jobs.values()], request.settings.threads, processes)
        for row, (document, fault, _) in zip(jobs, results, strict=True):
            if document is not None:
                rows[row] = document.row() | rows[row]
            else:
                faults[row] = fault or ""
        found = {name for row in rows for name in row}
        names = {name: name for name in DOCUMENT_TYPES if name in found}
        if self.id_name in found and "id" not in request.ignored:
            names["id"] = self.id_name

        def columns(names: dict[str, str]) -> dict[str, Column]:
            return {key: [row.get(name) for row in rows] for key, name in names.items()}

        return Rows(columns(names), columns(self._kept), faults, place)
