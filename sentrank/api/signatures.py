"""The options that corpus-level functions share, as part of each one's signature and help."""

import inspect
import re
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from textwrap import indent
from typing import Any, TypeVar, cast

from sentrank.errors import unknown
from sentrank.settings import Settings

Function = TypeVar("Function", bound=Callable[..., Any])

SCORING_OPTIONS = ("idf", "weights", "highlights", "query", "reader")


def takes_options(*, but: tuple[str, ...] = ()) -> Callable[[Function], Function]:
    """Spell out a function's `**options`: all of `Settings`, `but` those it has no use for."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        shared = [
            inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default)
            for field in fields(Settings)
            if field.name not in but
        ]
        signature = signature.replace(parameters=own + shared)

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for name in keywords.keys() - signature.parameters.keys():
                raise TypeError(unknown("keyword argument", name, signature.parameters))
            return function(*arguments, **keywords)

        entries = re.split(r"\n(?=\w)", inspect.getdoc(Settings) or "")
        options = "\n".join(entry for entry in entries if entry.partition(":")[0] not in but)
        checked.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n{indent(options, '    ')}"
        checked.__signature__ = signature  # type: ignore[attr-defined]
        return cast(Function, checked)

    return decorate
