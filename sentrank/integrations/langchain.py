"""A document compressor for LangChain."""

from collections.abc import Sequence
from typing import Any

from sentrank.errors import import_extra
from sentrank.integrations.passages import checked, extracts

import_extra("langchain_core", "langchain", "SentrankCompressor")

from langchain_core.documents import BaseDocumentCompressor, Document  # noqa: E402


class SentrankCompressor(BaseDocumentCompressor):
    """Keeps the sentences that answer the query. It takes the keywords of `sentrank.summarize`.

    All documents share one budget. Each keeps its id and metadata, or is left out if none of its
    sentences is chosen.
    """

    keywords: dict[str, Any]

    def __init__(self, *, keywords: dict[str, Any] | None = None, **others: Any) -> None:
        fields: dict[str, Any] = {"keywords": checked((keywords or {}) | others)}
        super().__init__(**fields)

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Any = None
    ) -> Sequence[Document]:
        texts, metadata = [d.page_content for d in documents], [d.metadata for d in documents]
        return [
            documents[place].model_copy(
                update={"page_content": text, "metadata": dict(metadata[place])}
            )
            for place, text in extracts(texts, metadata, query, self.keywords).items()
        ]
