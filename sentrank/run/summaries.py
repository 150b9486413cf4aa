"""The table of summaries that some keywords or flags ask for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.method import Call, Method, parse_one_call
from sentrank.engine.outputs.summaries import SummaryTable
from sentrank.engine.refusals import refuse
from sentrank.engine.select.summary_text import Style
from sentrank.errors import InputError, excerpt
from sentrank.jit.compiler import Floats
from sentrank.settings import (
    ALL_COLUMNS,
    DEFAULT_METHOD,
    Budget,
    Methods,
    Settings,
    SummaryOptions,
    value_of,
)


def summary_table(
    method: Methods, values: Mapping[str, Any], settings: Settings
) -> tuple[SummaryTable, Settings]:
    """With the settings to read the input by, which keep a column of `scores`."""
    call, column = parse_one_call(method), value_of(SummaryOptions, "scores", values)
    if column is not None:
        if call.label != DEFAULT_METHOD:
            raise InputError(
                f"give a method or scores, not both {call.label} and {excerpt(column)}"
            )
        kept = settings.keep or ()
        borrowed = [column] * {column, ALL_COLUMNS}.isdisjoint(kept)
        call = Call("scores", Method(scores, alone=True, borrows=borrowed), (("name", column),))
        settings = settings.replace(keep=[*dict.fromkeys([*kept, column])])
    details, tidy, layout, per = (
        value_of(SummaryOptions, name, values) for name in ("details", "tidy", "layout", "per")
    )
    return SummaryTable(call, Budget.of(values), details, Style(tidy, layout), per), settings


def scores(batch: Batch, name: str) -> Floats:
    from sentrank.evaluation.columns import read_scores

    values, given = read_scores(batch, name)
    refuse(
        ~given & (np.diff(batch.sentences.offsets) > 0),
        lambda _: f"it has no scores in {excerpt(name)}",
    )
    return values
