"""The shared options, as part of each public function's signature and help."""

import inspect
from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, TypeVar, cast, get_args

from sentrank.errors import unknown
from sentrank.options import Option, options_of

Function = TypeVar("Function", bound=Callable[..., Any])


def shared_options(function: Callable[..., Any]) -> dict[str, Option]:
    """The options that a function takes as `**options: Unpack[...]`."""
    return options_of(get_args(function.__annotations__["options"])[0])


def takes_options(function: Function, but: Collection[str] = ()) -> Function:
    """Spell out a function's `**options` for `help` and `inspect`, and refuse any others."""
    signature = inspect.signature(function)
    options = [each for each in shared_options(function).values() if each.name not in but]
    *own, _ = signature.parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    shared = [inspect.Parameter(each.name, keyword, default=each.default) for each in options]
    signature = signature.replace(parameters=own + shared)
    known = set(signature.parameters)

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - known:
            raise TypeError(unknown("keyword argument", name, known))
        return function(*arguments, **keywords)

    lines = (f"    {each.name}: {each.about.help}" for each in options)
    checked.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options:", *lines])
    checked.__signature__ = signature  # type: ignore[attr-defined]
    return cast(Function, checked)
