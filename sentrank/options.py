"""What an option is. Keywords, flags, the server's schema and records all follow from one."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    Self,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from sentrank.errors import InputError, unknown
from sentrank.threads import lazy

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class About(NamedTuple):
    """Describes an option, as in `Annotated[int, About("How many.", minimum=1)]`."""

    help: str
    minimum: float = -math.inf
    maximum: float = math.inf
    above_minimum: bool = False  # Whether the minimum itself is refused.
    default: Any = None  # A method's options have theirs in its signature.
    topic: str = ""  # Its heading in a command's help.
    metavar: str | None = None  # FILE, DIR and NAMES (between commas) also say how a flag is read.
    flag: str | None = None  # If it is not the keyword with hyphens.
    recorded: bool = True  # False if it changes no result.


@dataclass(frozen=True)
class Option:
    """A keyword of a function or of a method."""

    name: str
    kind: Any
    default: Any
    about: About

    @lazy
    def types(self) -> set[Any]:
        """The classes that its type allows, without their parameters."""
        members = (
            get_args(self.kind) if get_origin(self.kind) in (Union, UnionType) else [self.kind]
        )
        return {get_origin(member) or member for member in members}

    @lazy
    def names_path(self) -> bool:
        return os.PathLike in self.types

    @lazy
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kind) if Literal in self.types else ()

    @property
    def accepts(self) -> str:
        """The choices, truth values or numbers that it takes, in words."""
        if self.choices or bool in self.types:
            return "one of " + ", ".join(self.choices) if self.choices else "true or false"
        noun = "a whole number" if int in self.types else "a number"
        minimum, maximum = self.about.minimum, self.about.maximum
        if self.about.above_minimum:
            return f"{noun} above {minimum:g} and at most {maximum:g}"
        if maximum == math.inf:
            return f"{noun} of at least {minimum:g}"
        return f"{noun} from {minimum:g} to {maximum:g}"

    def parse(self, text: str) -> Any:
        """The value that a method's label spells, or None if this option does not take it."""
        if self.choices:
            return text.lower() if text.lower() in self.choices else None
        if self.kind is bool:
            return _BOOLEANS.get(text.lower())
        try:
            value = self.kind(text)
        except ValueError:
            return None
        return value if self._is_in_range(value) and abs(value) < 2**62 else None

    def checked(self, value: Any) -> Any:
        """A caller's value in its one spelling: a path as a string, and a list as a tuple."""
        name, types = self.name, self.types
        if value is None and NoneType in types:
            return None
        if self.choices and value not in self.choices:
            raise InputError(unknown(f"value for {name}:", str(value), self.choices))
        if self.names_path and isinstance(value, str | os.PathLike):
            return os.fspath(value)
        if object in types:  # Whatever uses it knows what will do.
            return value
        if Sequence in types:
            items = [value] if isinstance(value, str) and str in types else value
            if isinstance(items, str | bytes | Mapping) or not hasattr(items, "__iter__"):
                raise InputError(f"{name} must be a list of strings, not {value!r}")
            return tuple(_text(f"each item of {name}", item) for item in items)
        if self.choices or str in types:
            return (
                str(value) if int in types and isinstance(value, Integral) else _text(name, value)
            )
        if isinstance(value, bool):
            if bool in types:
                return value
        elif int in types and isinstance(value, Integral) and self._is_in_range(value):
            return min(int(value), 2**62)
        elif float in types and isinstance(value, Real) and self._is_in_range(value):
            return float(value)
        raise InputError(f"{name} must be {self.accepts}, not {value!r}")

    def _is_in_range(self, value: Any) -> bool:
        is_excluded = self.about.above_minimum and value == self.about.minimum
        return self.about.minimum <= value <= self.about.maximum and not is_excluded


@cache
def options_of(declared: Any) -> dict[str, Option]:
    """The options that a TypedDict declares, or the keywords of a method's function."""
    defaults = getattr(declared, "__kwdefaults__", None) or {}
    options = {}
    for name, hint in get_type_hints(declared, include_extras=True).items():
        if hasattr(hint, "__metadata__"):
            kind, about = get_args(hint)
            options[name] = Option(name, kind, defaults.get(name, about.default), about)
    return options


class Values:
    """The checked value, or else the default, of each option of a TypedDict, as attributes."""

    options: ClassVar[dict[str, Option]]
    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, declared: Any) -> None:
        cls.options = options_of(declared)
        cls._defaults = {
            name: option.checked(option.default) for name, option in cls.options.items()
        }

    def __init__(self, **given: Any) -> None:
        self.__dict__ = values = self._defaults.copy()
        for name, value in given.items():
            values[name] = self.options[name].checked(value)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Take those of some named values that are its own."""
        return cls(**{name: value for name, value in values.items() if name in cls.options})

    def replace(self, **changes: Any) -> Self:
        return self.of(vars(self) | changes)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {type(value).__name__}")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise InputError(f"{name} is not valid Unicode: {value!r}") from None
    return str(value)
