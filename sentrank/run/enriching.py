"""The table of additions that some keywords or flags ask for."""

from collections.abc import Mapping
from typing import Any

from sentrank.engine.outputs import enriched
from sentrank.engine.outputs.phrases import PhraseTable
from sentrank.errors import InputError, excerpt, unknown
from sentrank.run.options import ADDITIONS, AdditionOptions
from sentrank.run.summaries import summary_table
from sentrank.settings import Methods, Settings, value_of


def enriched_table(
    add: Any, method: Methods, values: Mapping[str, Any], settings: Settings
) -> tuple[enriched.EnrichedTable, Settings]:
    """With the settings to read the input by."""
    summaries, settings = summary_table(method, values, settings)
    phrases = PhraseTable.of(value_of(AdditionOptions, "phrase_method", values), values)
    choices: list[enriched.Addition] = [
        enriched.Summary(summaries),
        enriched.Keyphrases(phrases),
        enriched.SentenceScores(summaries.calls[0]),
        enriched.Language(),
    ]
    by_name = {each.name: each for each in choices}
    additions = tuple(by_name[name] for name in _names(add))
    return enriched.EnrichedTable(additions, value_of(AdditionOptions, "prefix", values)), settings


def _names(add: Any) -> list[str]:
    items = add if isinstance(add, list | tuple) else [add]
    if not all(isinstance(item, str) for item in items):
        raise InputError(f"add must be a string or a list of strings, not {excerpt(repr(add))}")
    names = [name.strip() for item in items for name in item.split(",") if name.strip()]
    for name in names:
        if name not in ADDITIONS:
            raise InputError(unknown("column to add:", name, ADDITIONS))
    if not names:
        raise InputError(f"add names no column; choose from {', '.join(ADDITIONS)}")
    return list(dict.fromkeys(names))
