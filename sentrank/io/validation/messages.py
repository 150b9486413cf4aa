"""A conversation, given as a list of messages, as a text with a block for each turn."""

from collections.abc import Mapping
from typing import Any

from sentrank.errors import warn
from sentrank.io.documents.document import Block, Document
from sentrank.io.reader import Column
from sentrank.io.validation.from_python import WrongValueError, describe, is_list, is_missing


def conversation_columns(cells: list[Any], faults: dict[int, str]) -> dict[str, Column]:
    """The columns that stand in place of `messages`. A string there is a text like any other."""
    if all(isinstance(cell, str) or is_missing(cell) for cell in cells):
        return {"text": cells}
    rows: list[dict[str, Any]] = []
    for row, cell in enumerate(cells):
        try:
            rows.append(_document(cell))
        except WrongValueError as error:
            rows.append({})
            faults.setdefault(row, str(error))
    return {name: [row.get(name) for row in rows] for name in ("text", "text_blocks")}


def _document(messages: Any) -> dict[str, Any]:
    if isinstance(messages, str) or is_missing(messages):
        return {"text": messages}
    if not is_list(messages):
        raise WrongValueError(f"messages must be a list, not {describe(messages)}")
    return Document.of(map(_turn, messages)).row()


def _turn(message: Any) -> Block:
    # A call of a tool has a role and no content.
    if not (isinstance(message, Mapping) and {"content", "tool_calls"} & message.keys()):
        raise WrongValueError("each item of messages must be an object with a role and a content")
    content: Any = message.get("content")
    parts = map(_text_of, content if is_list(content) else [content])
    return Block("\n\n".join(filter(None, parts)), "turn", speaker=message.get("role"))


def _text_of(part: Any) -> str:
    if isinstance(part, Mapping) and is_missing(part := part.get("text")):
        warn("parts of messages that are not text, such as images, were passed over")
    if not (isinstance(part, str) or is_missing(part)):
        cause = f"must be a string or a list of parts, not {describe(part)}"
        raise WrongValueError(f"the content of a message {cause}")
    return part.strip() if isinstance(part, str) else ""
