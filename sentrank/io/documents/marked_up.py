"""A table's text that is HTML or Markdown."""

from collections.abc import Callable

import pyarrow as pa

from sentrank.io.documents.conversion import Job, texts_of
from sentrank.io.documents.document import Document
from sentrank.schema import DOCUMENT_TYPES
from sentrank.settings import Settings


def without_markup(
    texts: pa.Array, settings: Settings, place: Callable[[int], str], faults: dict[int, str]
) -> dict[str, pa.Array]:
    """The columns that stand in place of `texts`."""
    values = texts.to_pylist()
    jobs = {row: Job(settings.markup, text, place(row)) for row, text in enumerate(values) if text}
    documents = [Document(text, []) for text in values]
    for row, (document, fault, _) in zip(
        jobs, texts_of([*jobs.values()], settings.threads), strict=True
    ):
        documents[row] = document or Document("", [])
        if fault is not None:
            faults.setdefault(row, fault)
    rows = [document.row() for document in documents]
    return {
        name: pa.array([row.get(name) for row in rows], DOCUMENT_TYPES[name])
        for name in ("text", "text_blocks")
    }
