"""Cutting retrieved passages down to one budget, for any framework."""

from collections.abc import Mapping, Sequence
from typing import Any

import sentrank
from sentrank.errors import InputError, excerpt, warn

_DECIDED = ("text_column", "id_column", "keep", "details", "parts", "resume")
_FROM_METADATA = ("title_column", "group_by")


def checked(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse at once what `summarize` would refuse later."""
    for name in keywords.keys() & set(_DECIDED):
        raise InputError(f"{name} does not apply to passages")
    sentrank.summarize([], **{n: v for n, v in keywords.items() if n not in _FROM_METADATA})
    return dict(keywords)


def extracts(
    texts: Sequence[str],
    metadata: Sequence[Mapping[str, Any]],
    query: str | None,
    keywords: Mapping[str, Any],
) -> dict[int, str]:
    """The chosen sentences of each passage that has any, by its place.

    The passages are one group. `title_column` and `group_by` name keys of their metadata.
    """
    columns: dict[str, list[Any]] = {"text": list(texts), "group": [0] * len(texts)}
    options: dict[str, Any] = {**keywords, "group_by": "group", "details": True}
    for name in _FROM_METADATA:
        if (key := keywords.get(name)) is not None:
            if texts and not any(key in each for each in metadata):
                warn(f"{name} is {excerpt(key)}, but no passage has that key in its metadata")
            column = f"metadata: {key}"
            columns[column], options[name] = [each.get(key) for each in metadata], column
    if query:
        options["query"] = query
    chosen: dict[int, list[str]] = {}
    for selected in sentrank.summarize(columns, **options)["selected"].to_pylist() if texts else ():
        for sentence in selected:
            chosen.setdefault(sentence["id"], []).append(sentence["text"])
    return {place: " ".join(chosen[place]) for place in sorted(chosen)}
