"""A digest of a caller's function, so that a run does not go on with another of the same name."""

import hashlib
import os
import pickle
import sys
import sysconfig
from functools import cache
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

_METHOD_WRAPPERS = (staticmethod, classmethod)


def fingerprint(function: Any) -> str:
    """It covers the code and all that the code reaches: defaults, closures, globals and state.

    What cannot be pickled gets a digest of its own each time, so it equals nothing.
    """
    try:
        return _digest(function, {})
    except Exception:  # Pickling runs the caller's code, which may raise anything.
        return f"unknown {os.urandom(8).hex()}"


def _digest(value: Any, seen: dict[int, int]) -> str:
    digest = hashlib.sha256()
    pickler = _Describer(SimpleNamespace(write=digest.update), seen)
    pickler.fast = True  # With its memo, the bytes would tell which equal objects are the same one.
    pickler.dump(value)
    return digest.hexdigest()


class _Describer(pickle.Pickler):
    """Spells out what pickle would only name, or would put in an order that varies."""

    def __init__(self, file: Any, seen: dict[int, int]) -> None:
        super().__init__(file, protocol=4)
        self._seen = seen

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):
            return sorted(_digest(item, self._seen.copy()) for item in value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, _METHOD_WRAPPERS):
            return (value.__func__,)
        if isinstance(value, property):
            return (value.fget,)
        if isinstance(value, ModuleType):
            return value.__name__, _version(value.__name__)
        if not (isinstance(value, type | FunctionType) or hasattr(value, "__wrapped__")):
            return None
        name = str(getattr(value, "__module__", "")), getattr(value, "__qualname__", "")
        if id(value) in self._seen:
            return self._seen[id(value)], name[1]
        self._seen[id(value)] = len(self._seen)
        if isinstance(value, type):
            return (*name, _version(name[0])) if _is_installed(name[0]) else _class_parts(value)
        return _function_parts(value) if isinstance(value, FunctionType) else (value.__wrapped__,)


def _class_parts(kind: type) -> tuple[Any, ...]:
    members = vars(kind).items()
    own = [(name, each) for name, each in members if name[0] != "_" or callable(each)]
    return kind.__qualname__, kind.__bases__, own


def _function_parts(function: FunctionType) -> tuple[Any, ...]:
    """A library's own globals are left to its version."""
    code, home = function.__code__, function.__globals__
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    parts = code, function.__defaults__, function.__kwdefaults__, cells
    if _is_installed(module := home.get("__name__", "")):
        return *parts, _version(module)
    names = sorted(_names_in(code))
    used = [(name, home[name]) for name in names if name in home]
    reached = [each for each in (*cells, *(value for _, value in used)) if type(each) is ModuleType]
    spaces = [vars(each) for each in reached if not _is_installed(each.__name__)]
    return *parts, used, [space[name] for space in spaces for name in names if name in space]


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


@cache
def _is_installed(module: str) -> bool:
    package = module.partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    libraries = sysconfig.get_path("purelib"), sysconfig.get_path("platlib")
    return package in {*sys.stdlib_module_names, "sentrank"} or file.startswith(libraries)


def _version(module: str) -> str:
    return str(getattr(sys.modules.get(module.partition(".")[0]), "__version__", ""))
