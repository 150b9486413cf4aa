"""What a method is, and how a name such as "lexrank:threshold=0.2" becomes a call."""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from sentrank.engine import methods
from sentrank.engine.batch import Batch
from sentrank.engine.refusals import refuse_long_documents
from sentrank.errors import InputError, excerpt, unknown
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.options import Option, options_of
from sentrank.settings import Methods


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
    lists_terms: bool = False  # Whether it needs the vocabulary to be the batch's own, in order.
    borrows: Sequence[str] = ()  # Kept columns that are for it alone, and not for the output.
    # A summary goes by the scores, unless the method has one of these. Both take the options too.
    prefers: Callable[..., Any] | None = None  # From a batch and a `Need` to a `Preference`.
    procedure: Callable[..., Any] | None = None  # From a batch and `Candidates` to a `Choice`.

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

    def scores(self, batch: Batch) -> Floats:
        """The score of each sentence. Scores that tie are equal."""
        return batch.shared(ranking, self.method, self.options)[0]

    def ranks(self, batch: Batch) -> Ints:
        """Each sentence's rank in its document, from 1. A tie goes to the earlier sentence."""
        return batch.shared(ranking, self.method, self.options)[1]


def ranking(
    batch: Batch, method: Method, options: tuple[tuple[str, Any], ...]
) -> tuple[Floats, Ints]:
    offsets = batch.sentences.offsets
    if method.pairwise:
        refuse_long_documents(offsets, method.name)
    function = partial(method.function, **dict(options))
    scores = np.array(batch.by_member(function) if method.alone else function(batch), np.float64)
    if scores.shape != (offsets[-1],) or np.count_nonzero(np.isfinite(scores)) < len(scores):
        raise RuntimeError(f"{method.name} did not give one finite score to each sentence")
    if method.follows_input and (order := batch.input_order) is not None:
        ranks = np.empty_like(order)
        ranks[order] = rank_scores(offsets, scores[order], 0.0)
        return scores, ranks
    return scores, rank_scores(offsets, scores, method.tolerance)


@cache
def method_names() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules(methods.__path__)))


@cache
def find_method(name: str) -> Method:
    if name not in method_names():
        raise InputError(unknown("method", name, method_names()))
    found: Method = getattr(import_module(f"{methods.__name__}.{name}"), name)
    return found


def parse_calls(typed: Methods) -> tuple[Call, ...]:
    """Parse a function or a string, or several. A string has one or more methods between commas."""
    items: Any = typed if isinstance(typed, list | tuple) else [typed]
    if not all(isinstance(item, str) or callable(item) for item in items):
        raise InputError(f"methods must be a string, a function or a list of those, not {typed!r}")
    calls: dict[str, Call] = {}
    for item in items:
        if isinstance(item, str):
            found = [parse_call(label.strip()) for label in item.split(",") if label.strip()]
        else:
            from sentrank.engine.own_methods import own_call

            found = [own_call(item)]
        for call in found:
            if calls.setdefault(call.label, call).method.function != call.method.function:
                raise InputError(f"two methods are named {excerpt(call.label)}; rename a function")
    if not calls:
        raise InputError(f"no method was given; choose from {', '.join(method_names())}")
    return tuple(calls.values())


def parse_one_call(typed: Methods) -> Call:
    call, *others = parse_calls(typed)
    if others:
        raise InputError(f"a summary is made by one method, not by {len(others) + 1}")
    return call


@lru_cache(256)
def parse_call(label: str) -> Call:
    return call_of(label, find_method)


def call_of(label: str, find: Callable[[str], Method]) -> Call:
    name, *assignments = (part.strip() for part in label.split(":"))
    if "=" in name:
        raise InputError(f"{excerpt(label)} is no method; options follow colons, as in luhn:gap=4")
    options = find(name := name.lower()).options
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
    return Call(label, find(name), tuple(values.items()))
