"""Many calls of one method: "pagerank:alpha=0.05..0.95+0.05", "marcu:reduce=min/mean/max"."""

import re
from decimal import Decimal
from itertools import islice, product
from typing import Any

from sentrank.engine.method import Call, parse_calls
from sentrank.errors import InputError, excerpt
from sentrank.settings import Methods

MOST_CALLS = 200
_NUMBER = r"\s*(-?(?:\d{1,18}(?:\.\d{1,18})?|\.\d{1,18}))\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?:\+{_NUMBER})?")


def parse_sweeps(typed: Methods) -> list[Call]:
    """Parse methods, with a call for each combination of their options' values."""
    items: list[Any] = []
    given: Any = typed if isinstance(typed, list | tuple) else [typed]
    for item in given:
        is_text = isinstance(item, str)
        items += (
            [each for part in item.split(",") for each in _expanded(part)] if is_text else [item]
        )
    return list(parse_calls(items))


def _expanded(label: str) -> list[str]:
    name, *assignments = label.split(":")
    choices = product([name], *map(_assignments, assignments))
    labels = [":".join(parts) for parts in islice(choices, MOST_CALLS + 1)]
    if len(labels) > MOST_CALLS:
        raise InputError(f"{excerpt(label)} sweeps over more than {MOST_CALLS} values")
    return labels


def _assignments(assignment: str) -> list[str]:
    key, equals, text = assignment.partition("=")
    return [key + equals + value for part in text.split("/") for value in _values(part)]


def _values(text: str) -> list[str]:
    if ".." not in text:
        return [text]
    if bounds := _RANGE.fullmatch(text):
        first, last, step = map(
            Decimal, bounds.groups("0" if "." in text.replace("..", "") else "1")
        )
        if first <= last and step > 0:
            count = min(int((last - first) / step), MOST_CALLS) + 1
            return [f"{(first + number * step).normalize():f}" for number in range(count)]
    raise InputError(
        f"{excerpt(text)} is no range; write FIRST..LAST+STEP, rising, as in 0.05..0.95+0.05 "
        "(whole numbers need no step)"
    )
