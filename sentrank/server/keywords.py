"""The keywords of a request: those of the Python function, but for any that reach outside."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic import TypeAdapter

from sentrank.api.signatures import shared_options
from sentrank.errors import InputError, excerpt, unknown
from sentrank.options import options_of
from sentrank.run.options import Placing
from sentrank.server.wire import ARROW, JSON
from sentrank.settings import ReferenceOptions

AT_START = tuple(options_of(ReferenceOptions))
_GIVEN_AT_START = (*AT_START, "tokenizer", "reranker")

_DOCUMENTS = {
    "description": "Texts, or objects with a text or sentences and any other document columns.",
    "anyOf": [{"type": "string"}, {"type": "array", "items": {"type": ["string", "object"]}}],
}
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_ANSWER = {
    "type": "object",
    "required": ["rows"],
    "properties": {
        "rows": {"type": "array", "items": {"type": "object"}},
        "warnings": {"type": "array", "items": {"type": "string"}},
    },
}
_PROBLEM = {"type": "object", "properties": {"detail": {"type": "string"}}}
_PROBLEMS = {
    400: "The request or its documents are wrong.",
    401: "The bearer token is missing or wrong.",
    408: "The body took too long to arrive.",
    413: "The body or its work is over a limit.",
    503: "Too many requests are in flight; try again.",
}


def problems() -> dict[str, Any]:
    """The descriptions of the answers that every route may refuse with."""
    return {
        str(status): {"description": description, "content": {JSON: {"schema": _PROBLEM}}}
        for status, description in _PROBLEMS.items()
    }


class Keywords:
    """A function's methods, and those of its declared options that name no path."""

    def __init__(self, function: Callable[..., Any]) -> None:
        parameters = inspect.signature(function).parameters
        served = {
            name: option
            for name, option in shared_options(function).items()
            if name in parameters and not option.names_path and name not in Placing.options
        }
        kinds: dict[str, Any] = dict.fromkeys(
            ["methods", *{"add"} & {*parameters}], str | list[str]
        )
        kinds |= {name: each.kind for name, each in served.items()}
        self.schemas = {name: TypeAdapter(kind).json_schema() for name, kind in kinds.items()}
        for name, option in served.items():
            self.schemas[name] |= {"description": option.about.help}
        methods = parameters.get("methods") or parameters["method"]
        self._defaults = {name: parameters[name].default for name in {"add"} & {*parameters}}
        self._defaults["methods"] = methods.default
        # Only what is served gets through. Knowing the rest makes for a better message.
        self._refused = {"parts", *Placing.options, *parameters} - {*kinds, "method", "documents"}

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Their values are left to the library to check."""
        if "method" in given and "methods" in given:
            raise InputError("give method or methods, not both")
        values = self._defaults.copy()
        for name, value in given.items():
            if name in self._refused and value is None:
                continue
            if name in self._refused:
                advice = f"; start the server with --{name}" if name in _GIVEN_AT_START else ""
                raise InputError(f"a request cannot give {name}, nor name any path or URL{advice}")
            name = "methods" if name == "method" else name
            if name not in self.schemas:
                raise InputError(unknown("keyword", name, self.schemas))
            values[name] = value
        return values

    def from_query(self, query: Iterable[tuple[str, str]]) -> dict[str, Any]:
        """Lists repeat their name, and what is no string is spelt as in JSON."""
        texts: dict[str, list[str]] = {}
        for name, text in query:
            texts.setdefault(name, []).append(text)
        return {name: self._parsed(name, values) for name, values in texts.items()}

    def openapi(self) -> dict[str, Any]:
        """The description of a route that takes these."""
        properties = {"documents": _DOCUMENTS, **self.schemas}
        request = {"type": "object", "required": ["documents"], "properties": properties}
        answer = {
            "description": "The table.",
            "content": {JSON: {"schema": _ANSWER}, ARROW: _BINARY},
        }
        return {
            "parameters": [
                {"name": n, "in": "query", "schema": s} for n, s in self.schemas.items()
            ],
            "requestBody": {
                "required": True,
                "content": {JSON: {"schema": request}, ARROW: _BINARY},
            },
            "responses": {"200": answer, **problems()},
        }

    def _parsed(self, name: str, texts: list[str]) -> Any:
        schema = self.schemas.get(name, {"type": "string"})
        kinds = {choice.get("type") for choice in schema.get("anyOf", [schema])}
        if len(texts) > 1 or ("array" in kinds and "string" not in kinds):
            return list(filter(None, texts))
        if "string" in kinds:
            return texts[0]
        try:
            return json.loads(texts[0].lower())
        except ValueError:
            raise InputError(f"{name} cannot be {excerpt(texts[0])}") from None
