"""Cutting retrieved passages down to one budget, for any framework."""

from collections.abc import Mapping, Sequence
from typing import Any

import sentrank
from sentrank.engine.outputs.summaries import PassageTable
from sentrank.errors import InputError, excerpt, warn
from sentrank.run.job import whole_table
from sentrank.run.summaries import summary_table
from sentrank.settings import DEFAULT_METHOD, Settings

_DECIDED = ("text_column", "id_column", "keep", "details", "per", "parts", "resume")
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
    """What is kept of each passage that has anything, by its place. Together they fit the budget.

    The passages are one group. `title_column` and `group_by` name keys of their metadata.
    """
    columns: dict[str, list[Any]] = {"text": list(texts), "group": [0] * len(texts)}
    options: dict[str, Any] = {**keywords, "group_by": "group"}
    for name in _FROM_METADATA:
        if (key := keywords.get(name)) is not None:
            if texts and not any(key in each for each in metadata):
                warn(f"{name} is {excerpt(key)}, but no passage has that key in its metadata")
            column = f"metadata: {key}"
            columns[column], options[name] = [each.get(key) for each in metadata], column
    if query:
        options["query"] = query
    return kept_parts(columns, options) if texts else {}


def kept_parts(passages: Any, keywords: Mapping[str, Any]) -> dict[int, str]:
    """The same for a table without ids, which the `keywords` say how to group."""
    options = {"layout": True, **keywords}
    method = options.get("method", DEFAULT_METHOD)
    table, settings = summary_table(method, options, Settings.of(options))
    rows = whole_table(passages, settings, PassageTable(**vars(table)), options.get("client"))
    return dict(sorted(zip(rows["id"].to_pylist(), rows["summary"].to_pylist(), strict=True)))
