"""Requests and answers of the rerank routes, in the shape that Cohere's and Jina's have."""

import json
import uuid
from typing import Any

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sentrank.errors import InputError, excerpt
from sentrank.server.keywords import problems
from sentrank.server.wire import JSON


class RerankRequest(BaseModel):
    """Other keys, such as `model`, are for other servers, and are passed over."""

    model_config = ConfigDict(strict=True)

    query: str = Field(pattern=r"\S")
    documents: list[Any] = Field(description="Texts, or objects with a text and any title.")
    top_n: int | None = Field(None, ge=1, description="How many results; all by default.")
    rank_fields: list[str] | None = Field(None, description="The keys that make up a text.")
    return_documents: bool | None = None

    @classmethod
    def parse(cls, content: dict[str, Any]) -> "RerankRequest":
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            cause = "it is empty" if first["type"] == "string_pattern_mismatch" else first["msg"]
            raise InputError(f"{'.'.join(map(str, first['loc']))}: {cause}") from None

    def rows(self) -> list[dict[str, Any]]:
        """The documents as one group."""
        return [
            {"text": self._text(place, each), "title": _title(each), "group": 0}
            for place, each in enumerate(self.documents)
        ]

    def answer(self, relevance: pa.Table) -> bytes:
        rows = sorted(relevance.to_pylist(), key=lambda row: (-row["relevance"], row["id"]))
        results = []
        for row in rows[: self.top_n]:
            results.append({"index": row["id"], "relevance_score": row["relevance"]})
            if self.return_documents:
                own = self.documents[row["id"]]
                results[-1]["document"] = {"text": own} if isinstance(own, str) else own
        return json.dumps({"id": str(uuid.uuid4()), "results": results}).encode()

    def _text(self, place: int, document: Any) -> str:
        if isinstance(document, str):
            return document
        if not isinstance(document, dict):
            raise InputError(f"document {place} must be a text or an object")
        names = [*dict.fromkeys(self.rank_fields or ["text"])]
        for name in names:
            if not isinstance(document.get(name), str):
                raise InputError(f"document {place} has no text under {excerpt(name)}")
        return "\n\n".join(document[name] for name in names)


def _title(document: Any) -> str | None:
    title = document.get("title") if isinstance(document, dict) else None
    return title if isinstance(title, str) else None


def openapi() -> dict[str, Any]:
    numbers = {"index": {"type": "integer"}, "relevance_score": {"type": "number"}}
    results = {"type": "array", "items": {"type": "object", "properties": numbers}}
    answer = {"schema": {"type": "object", "properties": {"results": results}}}
    request = {"schema": RerankRequest.model_json_schema()}
    return {
        "requestBody": {"required": True, "content": {JSON: request}},
        "responses": {"200": {"description": "Best first.", "content": {JSON: answer}}}
        | problems(),
    }
