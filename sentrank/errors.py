"""What goes wrong with users' input, and the wording that all messages share."""

import warnings
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType

# `warnings.catch_warnings` is global, so it cannot collect the warnings of one thread.
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class InputError(ValueError):
    """The call or its input is wrong. The message names the place and the cause."""


class BadDocumentsError(InputError):
    """Some rows of a batch cannot be processed. The pipeline names them, or leaves them out."""

    def __init__(self, reasons: Mapping[int, str]) -> None:
        super().__init__(dict(reasons))
        self.reasons = {int(row): reason for row, reason in reasons.items()}


class ReadError(InputError, OSError):
    """The storage failed, and may work later. That makes no document bad, so none is skipped."""


class InputWarning(UserWarning):
    """The run goes on, but the user should know what was assumed or left out."""


def warn(message: str) -> None:
    """Issue an `InputWarning`, unless this thread is collecting them."""
    if (messages := _collected.get()) is None:
        warnings.warn(message, InputWarning, stacklevel=2)
    else:
        messages.append(message)


class collecting:
    """Gather this thread's warnings in a list, to be sent to whoever asked for the work."""

    def __enter__(self) -> list[str]:
        messages: list[str] = []
        self._token = _collected.set(messages)
        return messages

    def __exit__(self, *_: object) -> None:
        _collected.reset(self._token)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, with the nearest name and all the choices."""
    choices = sorted(known)
    return f"unknown {kind} {excerpt(name)}{hint(name, choices)}; choose from {', '.join(choices)}"


def hint(name: str, choices: Iterable[str]) -> str:
    """The nearest choice, to follow a misspelt name; empty if none is near."""
    nearest = get_close_matches(name.lower(), choices, n=1)
    return f" (did you mean {nearest[0]!r}?)" if nearest else ""


def excerpt(text: str, limit: int = 60) -> str:
    """Quote users' text for a one-line message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def counted(count: int, noun: str) -> str:
    """Write "1 document" or "2,000 documents"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the {extra!r} extra ({error}); "
            f'in a clone of sentrank, run: pip install ".[{extra}]"'
        ) from None
