"""The decorators that hold every compile setting, so that kernels are bare loops."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import update_wrapper
from typing import Any, TypeVar, cast, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from sentrank.errors import InputError
from sentrank.jit import cache, runtime
from sentrank.threads import lazy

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
_SCALARS = {int: np.int64, float: np.float64, bool: np.bool_}

kernels: list["Kernel"] = []  # Those of the modules that are imported so far.
listeners: list[Callable[[], None]] = []  # Each is called before anything is compiled.
_namespaces: dict[str, dict[str, Any]] = {}  # Of the modules that have kernels or parts of them.

# Held while compiling and across a fork, so that no child inherits a half-finished compilation.
_compiling = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=lambda: _compiling._at_fork_reinit(),  # type: ignore[attr-defined]
    )


class Deferred:
    """Stands in for something of numba's until a kernel has to be compiled, as few runs do that."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    @lazy
    def made(self) -> Any:
        return self._make()


def _make_deferred() -> None:
    for namespace in list(_namespaces.values()):
        found = [(name, each) for name, each in list(namespace.items()) if type(each) is Deferred]
        namespace.update((name, each.made) for name, each in found)


def _part(function: Function, forceinline: bool) -> Function:
    def make() -> Any:
        from sentrank.jit.numba_internals import jit

        return jit(function, is_part=True, forceinline=forceinline, **_SETTINGS)

    _namespaces[function.__module__] = function.__globals__
    return cast(Function, Deferred(make))


def step(function: Function) -> Function:
    """Compile a part of a kernel that stays a call: a rare case, or a loop that needs registers.

    It counts no references, so it cannot allocate arrays.
    """
    return _part(function, forceinline=False)


def inline(function: Function) -> Function:
    """Compile a part of a kernel that is so small or so hot that a call would cost too much."""
    return _part(function, forceinline=True)


def kernel(*, writes: str = "", usual: float = 0) -> Callable[[Function], Function]:
    """Compile a function on its first call, for the one signature that its annotations spell.

    Parameters are int, float, bool, contiguous one-dimensional arrays, or named tuples of those.
    Only a constant index may count from the end of an array. There are no inner functions.
    Arrays are read-only, but for the parameters named in `writes`. The kernel releases the GIL.
    A kernel that the default method needs says in `usual` about how many seconds it takes to
    compile. When one of those is missing, all are compiled at once, on several cores.
    """

    def decorate(function: Function) -> Function:
        return cast(Function, Kernel(function, writes.split(), usual))

    return decorate


class Kernel:
    """A function that is loaded from the cache, or compiled, when it is first called."""

    def __init__(self, function: Callable[..., Any], written: list[str], usual: float) -> None:
        update_wrapper(self, function)
        self.function, self.usual, self._written = function, usual, written
        self._entry_point: Callable[..., Any] | None = None
        kernels.append(self)
        _namespaces[function.__module__] = function.__globals__

    def __call__(self, *arguments: Any) -> Any:
        entry_point = self._entry_point or self.prepare()
        try:
            return entry_point(*arguments)
        except SystemError as error:  # Ctrl-C arrived while the results were being wrapped.
            raise _root_cause(error) from None

    def prepare(self) -> Callable[..., Any]:
        """Load the kernel from the cache, or else compile it."""
        if runtime.setting("DISABLE_JIT"):
            raise InputError("sentrank's kernels cannot run uncompiled; unset NUMBA_DISABLE_JIT")
        with _compiling:
            if self._entry_point is None:
                try:
                    self._entry_point = runtime.load(self._code(), self.function)
                except runtime.ChangedError:
                    import numba

                    _make_deferred()
                    dispatcher = numba.njit(nogil=True, **_SETTINGS)(self.function)
                    with suppress(RuntimeError):  # No folder is writable.
                        dispatcher.enable_caching()
                    dispatcher.compile(self._signature)
                    dispatcher.disable_compile()
                    self._entry_point = dispatcher
            return self._entry_point

    def compile(self) -> bytes:
        """Compile the kernel into the cache, whatever that holds already."""
        from sentrank.jit import numba_internals

        numba_internals.check_dumping()
        _make_deferred()
        key = self.key
        dispatcher = numba_internals.jit(self.function, is_part=False, nogil=True, **_SETTINGS)
        dispatcher.compile(self._signature)
        cache.write(key, code := numba_internals.dump(dispatcher, self._signature))
        return code

    @lazy
    def key(self) -> str:
        """numba's own cache watches one file only, but goes by the qualified name too."""
        key = self.function.__qualname__ = cache.key_of(self.function)
        return key

    @lazy
    def _signature(self) -> tuple[Any, ...]:
        hints = get_type_hints(self.function).items()
        return tuple(_numba_type(hint, n in self._written) for n, hint in hints if n != "return")

    def _code(self) -> bytes:
        if (code := cache.read(self.key)) is None:
            for listener in listeners:
                listener()
            if self.usual:
                from sentrank.jit.precompile import compile_usual

                compile_usual()
                code = cache.read(self.key)
        return code or self.compile()


def _root_cause(error: BaseException) -> BaseException:
    return error if error.__cause__ is None else _root_cause(error.__cause__)


def _dtype(hint: Any) -> Any:
    element = get_args(hint)[-1]
    return np.dtype((get_args(element) or [element])[0])


def _numba_type(hint: Any, writable: bool) -> Any:
    import numba

    if hint in _SCALARS:
        return numba.from_dtype(np.dtype(_SCALARS[hint]))
    if hasattr(hint, "_fields"):
        members = [_numba_type(field, writable) for field in get_type_hints(hint).values()]
        return numba.types.BaseTuple.from_types(members, hint)
    return numba.types.Array(numba.from_dtype(_dtype(hint)), 1, "C", readonly=not writable)
