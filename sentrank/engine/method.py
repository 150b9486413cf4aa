"""What a method is, and how a name such as "lexrank:threshold=0.2" becomes a call."""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from sentrank.engine import methods
from sentrank.errors import InputError, excerpt, unknown
from sentrank.kernels.compiler import Floats
from sentrank.options import Option, options_of


@dataclass(frozen=True, eq=False)
class Method:
    """A function from a batch to one score a sentence, with what the pipeline must know of it."""

    function: Callable[..., Floats]
    reads: Sequence[str] = ()  # The optional columns that it uses.
    uses: Sequence[str] = ()  # The settings, of those that few methods use, that it does.
    tolerance: float = 0.0  # Closer scores tie.
    needs_frequencies: bool = False  # Whether document frequencies have to be counted first.
    pairwise: bool = False  # Whether its work grows with the square of a document's sentences.
    alone: bool = False  # Whether it scores each document of a group by itself.
    follows_input: bool = False  # Whether a tie in a group goes to the earlier document.
    # Both take a batch and the options, and may give None for the usual way.
    select: Callable[..., Any] | None = None  # Also takes `Candidates`, and gives a `Choice`.
    barred: Callable[..., Any] | None = None  # Which sentences no summary may have.

    def __reduce_ex__(self, protocol: Any) -> Any:
        """One of the package's own methods reaches a worker by its name."""
        if self.function.__module__.startswith(methods.__name__):
            return find_method, (self.name,)
        return super().__reduce_ex__(protocol)

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        """The first paragraph of its docstring."""
        return " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())

    @property
    def options(self) -> dict[str, Option]:
        return options_of(self.function)


def method(**traits: Any) -> Callable[[Callable[..., Floats]], Method]:
    """Declare a method with any fields of `Method`, in a file of its name under `methods/`."""
    return lambda function: Method(function, **traits)


class Call(NamedTuple):
    """A method with values for its options."""

    label: str  # As it was typed: the name of its column.
    method: Method
    options: tuple[tuple[str, Any], ...]


@cache
def method_names() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules(methods.__path__)))


@cache
def find_method(name: str) -> Method:
    if name not in method_names():
        raise InputError(unknown("method", name, method_names()))
    found: Method = getattr(import_module(f"{methods.__name__}.{name}"), name)
    return found


def parse_calls(typed: str | Sequence[str]) -> tuple[Call, ...]:
    """Parse one string or several, each with one or more methods between commas."""
    texts = [typed] if isinstance(typed, str) else typed
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"methods must be a string or a list of strings, not {typed!r}")
    labels = [label.strip() for text in texts for label in text.split(",") if label.strip()]
    if not labels:
        raise InputError(f"no method was given; choose from {', '.join(method_names())}")
    return tuple(map(parse_call, dict.fromkeys(labels)))


def parse_one_call(typed: str | Sequence[str]) -> Call:
    call, *others = parse_calls(typed)
    if others:
        raise InputError(f"a summary is made by one method, not by {len(others) + 1}")
    return call


@lru_cache(256)
def parse_call(label: str) -> Call:
    name, *assignments = (part.strip() for part in label.split(":"))
    if "=" in name:
        raise InputError(f"{excerpt(label)} is no method; options follow colons, as in luhn:gap=4")
    options = find_method(name := name.lower()).options
    values = {option.name: option.default for option in options.values()}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not options:
            raise InputError(f"{name} has no options, but was given {excerpt(assignment)}")
        if (option := options.get(key.replace("-", "_"))) is None:
            raise InputError(unknown(f"{name} option", key, options))
        values[option.name] = option.parse(text if equals or option.kind is not bool else "true")
        if values[option.name] is None:
            raise InputError(f"{name}: {key} must be {option.accepts}, not {excerpt(text)}")
    return Call(label, find_method(name), tuple(values.items()))
