"""Every use of numba's private parts. Each is a shortcut, and has a public way to fall back on."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
from numba.core import cgutils  # The helpers that numba's guide to intrinsics uses.

__all__ = ["ChangedError", "can_dump", "cgutils", "dump", "jit_part", "load"]

_loaded: list[Any] = []  # Machine code lives only as long as what it was loaded into.


class ChangedError(Exception):
    """This release of numba lacks something that a shortcut relies on."""


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        yield
    except (ImportError, AttributeError, TypeError) as error:
        raise ChangedError(str(error)) from error


def can_dump() -> bool:
    """Whether `dump` and `load` have what they need, as far as that can be told beforehand."""
    with _guarded():
        from numba.core.compiler import CompileResult

        return hasattr(CompileResult, "_reduce") and hasattr(CompileResult, "_rebuild")


def dump(dispatcher: Any, signature: tuple[Any, ...]) -> bytes:
    """The machine code of a compiled function, for `load`."""
    with _guarded():
        from numba.core.compiler_lock import global_compiler_lock
        from numba.core.serialize import dumps

        with global_compiler_lock:
            return bytes(dumps(dispatcher.overloads[signature]._reduce()))


def load(code: bytes) -> Callable[..., Any]:
    """Make machine code callable.

    numba's own cache first imports its whole compiler and scipy.linalg, which would take half of
    a short run.
    """
    with _guarded():
        from numba.core.compiler import CompileResult
        from numba.core.compiler_lock import global_compiler_lock
        from numba.core.registry import cpu_target
        from numba.core.runtime import rtsys

        with global_compiler_lock:
            rtsys.initialize(cpu_target.target_context)
            result = CompileResult._rebuild(cpu_target.target_context, *pickle.loads(code))
        _loaded.append(result)
        entry_point: Callable[..., Any] = result.entry_point
        return entry_point


def jit_part(function: Callable[..., Any], **settings: Any) -> Any:
    """Like `numba.njit`, for a function that only other compiled functions call.

    It counts no references, and is compiled once for each type, not for each constant passed.
    """
    dispatcher = numba.njit(_nrt=False, no_cpython_wrapper=True, **settings)(function)
    with suppress(ChangedError), _guarded():
        resolve = dispatcher.get_call_template
        dispatcher.get_call_template = lambda arguments, keywords: resolve(
            tuple(map(numba.types.unliteral, arguments)), keywords
        )
    return dispatcher
