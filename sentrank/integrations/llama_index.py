"""A node postprocessor for LlamaIndex."""

from typing import Any

from sentrank.errors import import_extra
from sentrank.integrations.passages import checked, extracts

import_extra("llama_index.core", "llama-index", "SentrankPostprocessor")

from llama_index.core.postprocessor.types import BaseNodePostprocessor  # noqa: E402
from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle  # noqa: E402


class SentrankPostprocessor(BaseNodePostprocessor):
    """Keeps the sentences that answer the query. It takes the keywords of `sentrank.summarize`.

    All nodes share one budget. Each keeps its id, score and metadata, or is left out if none of
    its sentences is chosen. The nodes that were given, which an index may hold, stay as they are.
    """

    keywords: dict[str, Any]

    def __init__(self, *, keywords: dict[str, Any] | None = None, **others: Any) -> None:
        own = {name: others.pop(name) for name in others.keys() & {"callback_manager"}}
        fields: dict[str, Any] = {"keywords": checked((keywords or {}) | others), **own}
        super().__init__(**fields)

    @classmethod
    def class_name(cls) -> str:
        return "SentrankPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        texts = [each.node.get_content(MetadataMode.NONE) for each in nodes]
        metadata = [each.node.metadata for each in nodes]
        query, shortened = query_bundle.query_str if query_bundle else None, []
        for place, text in extracts(texts, metadata, query, self.keywords).items():
            node = nodes[place].node.model_copy(update={"metadata": dict(metadata[place])})
            node.set_content(text)
            shortened.append(NodeWithScore(node=node, score=nodes[place].score))
        return shortened
