"""The decorators that hold every compile setting, so that kernels are bare loops."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import update_wrapper
from importlib import import_module
from pkgutil import walk_packages
from typing import Any, TypeVar, cast, get_args, get_type_hints

import numba
import numpy as np
from numpy.typing import NDArray

from sentrank.kernels import cache, numba_internals

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ids = NDArray[np.uint32]  # Unsigned, so that indexing with one needs no wrap-around test.
Keys = NDArray[np.uint64]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

# numba's `int` leaves an unsigned number unsigned, and mixing the two kinds gives floats.
signed = cast(Callable[[Any], int], np.int64)

Function = TypeVar("Function", bound=Callable[..., Any])

_SETTINGS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}

kernels: list["Kernel"] = []  # Those of the modules that are imported so far.
listeners: list[Callable[[], None]] = []  # Each is called before anything is compiled.

# Held while compiling and across a fork, so that no child inherits a half-finished compilation.
_compiling = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=lambda: _compiling._at_fork_reinit(),  # type: ignore[attr-defined]
    )


def step(function: Function) -> Function:
    """Compile a part of a kernel. It counts no references, so it cannot allocate arrays."""
    return cast(Function, numba_internals.jit_part(function, **_SETTINGS))


def inline(function: Function) -> Function:
    """Compile a part of a kernel that is so small or so hot that a call would cost too much."""
    return cast(Function, numba_internals.jit_part(function, forceinline=True, **_SETTINGS))


def kernel(*, writes: str = "") -> Callable[[Function], Function]:
    """Compile a function on its first call, for the one signature that its annotations spell.

    Parameters are int, float, bool, contiguous one-dimensional arrays, or named tuples of those.
    Arrays are read-only, but for the parameters named in `writes`. The kernel releases the GIL.
    """

    def decorate(function: Function) -> Function:
        return cast(Function, Kernel(function, writes.split()))

    return decorate


def compile_all() -> None:
    """Compile every kernel now, for a process that must never wait for one later."""
    for module in walk_packages(import_module(__package__).__path__, f"{__package__}."):
        import_module(module.name)
    for each in kernels:
        each.prepare()


class Kernel:
    """A function that is loaded from the cache, or compiled, when it is first called."""

    def __init__(self, function: Callable[..., Any], written: list[str]) -> None:
        update_wrapper(self, function)
        self.function, self._written = function, written
        self._entry_point: Callable[..., Any] | None = None
        self._dtypes: list[Any] = []
        kernels.append(self)

    def __call__(self, *arguments: Any) -> Any:
        entry_point = self._entry_point or self.prepare()
        _check(arguments, self._dtypes, self.function.__name__)
        return entry_point(*arguments)

    def prepare(self) -> Callable[..., Any]:
        """Load the kernel from the cache, or else compile it."""
        with _compiling:
            if self._entry_point is None:
                hints = get_type_hints(self.function)
                hints.pop("return", None)
                self._dtypes = [_dtypes(hint) for hint in hints.values()]
                self._entry_point = self._cached_or_compiled(hints)
            return self._entry_point

    def _cached_or_compiled(self, hints: dict[str, Any]) -> Any:
        key = self.function.__qualname__ = cache.key_of(self.function)
        signature = tuple(_numba_type(hint, name in self._written) for name, hint in hints.items())
        dispatcher = numba.njit(nogil=True, **_SETTINGS)(self.function)
        try:
            if (code := cache.read(key)) is not None:
                return numba_internals.load(code)
            for listener in listeners:
                listener()
            if numba_internals.can_dump():
                entry_point = dispatcher.compile(signature)
                cache.write(key, numba_internals.dump(dispatcher, signature))
                return entry_point
        except numba_internals.ChangedError:
            pass
        # numba's own cache watches one file only, but is keyed by the function's qualified name.
        with suppress(RuntimeError):  # No folder is writable.
            dispatcher.enable_caching()
        return dispatcher.compile(signature)


def _dtypes(hint: Any) -> Any:
    """None for a scalar, the dtype of an array, or a list of those of a tuple's fields."""
    if hint in _SCALARS:
        return None
    if hasattr(hint, "_fields"):
        return [_dtypes(field) for field in get_type_hints(hint).values()]
    element = get_args(hint)[-1]
    return np.dtype((get_args(element) or [element])[0])


def _numba_type(hint: Any, writable: bool) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    if hasattr(hint, "_fields"):
        members = [_numba_type(field, writable) for field in get_type_hints(hint).values()]
        return numba.types.BaseTuple.from_types(members, hint)
    return numba.types.Array(numba.from_dtype(_dtypes(hint)), 1, "C", readonly=not writable)


def _check(values: tuple[Any, ...], dtypes: list[Any], name: str) -> None:
    """Stand in for numba's dispatcher, which takes far longer to type a named tuple."""
    for value, expected in zip(values, dtypes, strict=True):
        if expected is None:
            continue
        if type(expected) is list:
            _check(value, expected, name)
        elif value.dtype != expected or value.ndim != 1 or not value.flags.c_contiguous:
            raise TypeError(f"{name} takes a flat, contiguous {expected} array, not {value!r}")
