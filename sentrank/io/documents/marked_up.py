"""A table's text that is HTML or Markdown."""

from collections.abc import Callable

import pyarrow as pa

from sentrank.io.documents.conversion import Job, convert_all
from sentrank.io.documents.document import Document
from sentrank.io.formats import BY_MARKUP
from sentrank.io.reader import Request
from sentrank.schema import DOCUMENT_TYPES


def without_markup(
    texts: pa.Array, request: Request, place: Callable[[int], str], faults: dict[int, str]
) -> dict[str, pa.Array]:
    """The columns that stand in place of `texts`."""
    settings = request.settings
    values, kind = texts.to_pylist(), BY_MARKUP[settings.markup]
    jobs = {row: Job(kind, text, place(row)) for row, text in enumerate(values) if text}
    documents = [Document(text, []) for text in values]
    results = convert_all([*jobs.values()], settings.threads, request.processes)
    for row, (document, fault, _) in zip(jobs, results, strict=True):
        documents[row] = document or Document("", [])
        if fault is not None:
            faults.setdefault(row, fault)
    rows = [document.row() for document in documents]
    return {
        name: pa.array([row.get(name) for row in rows], DOCUMENT_TYPES[name])
        for name in ("text", "text_blocks", "highlights")
        if name == "text" or (name in request.columns and any(name in row for row in rows))
    }
