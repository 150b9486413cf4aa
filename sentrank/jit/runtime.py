"""Running compiled kernels without importing numba, which would take half of a short run.

Machine code needs only LLVM's linker and three of numba's C modules. Those are private, and
`ChangedError` leads to numba's public way if they are not as expected.
"""

import builtins
import ctypes
import os
import pickle
import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np

# Compiled code unpickles the classes of its results with this. numba's own would import numba.
UNPICKLER = "sentrank_unpickler"
_unpickle = cache(pickle.loads)
ARRAY_CLASS = "sentrank_array_class"
# Whether a kernel's code and constants must lie close together. It is tested nowhere else.
IS_COMPACT = sys.platform == "linux" and platform.machine() == "x86_64"

_DEFAULTS = {
    "BOUNDSCHECK": None,
    "CPU_FEATURES": None,
    "CPU_NAME": None,
    "DISABLE_JIT": 0,
    "ENABLE_AVX": 1,
    "OPT": 3,
}


class ChangedError(Exception):
    """This release of numba lacks something that a shortcut relies on."""


class Compiled(NamedTuple):
    """A kernel as the cache holds it."""

    code: bytes  # An object file.
    entry_point: str
    needs: list[str]  # The symbols that it takes from the process.
    constants: dict[str, list[Any]]  # For each of numba's environments; the entry point's is first.


@contextmanager
def guarded() -> Iterator[None]:
    try:
        yield
    except (ImportError, AttributeError, TypeError) as error:
        raise ChangedError(str(error)) from error


def setting(name: str) -> Any:
    """One of numba's settings. numba is asked only where it may have another than the default."""
    is_set = name in _DEFAULTS and f"NUMBA_{name}" in os.environ
    if is_set or "numba" in sys.modules or os.path.exists(".numba_config.yaml"):  # noqa: PTH110
        return getattr(import_module("numba").config, name)
    return _DEFAULTS.get(name, os.environ.get(f"NUMBA_{name}"))


@cache
def numba_version() -> str:
    try:
        return str(_alone("numba._version").get_versions()["version"])
    except (ImportError, AttributeError):
        return str(import_module("numba").__version__)


def load(stored: bytes, function: Callable[..., Any]) -> Callable[..., Any]:
    """Make the machine code of a function callable."""
    kernel: Compiled = pickle.loads(stored)
    with guarded():
        engine, dynamic = linker(), _alone("numba._dynfunc")
        if unknown := [name for name in kernel.needs if not _address_of(name)]:
            import_module("numba")  # It loads Intel's vector mathematics, where that is installed.
        if missing := [name for name in unknown if not llvm.address_of_symbol(name)]:
            raise ChangedError(f"nothing defines {missing}")  # LLVM would abort the process.
        engine.add_object_file(llvm.ObjectFileRef.from_data(kernel.code))
        engine.finalize_object()
        environments = []
        for name, constants in kernel.constants.items():
            environments.append(environment := dynamic.Environment(vars(builtins)))
            environment.consts.extend(constants)
            if slot := engine.get_global_value_address(name):
                ctypes.c_void_p.from_address(slot).value = id(environment)
        address, home = engine.get_function_address(kernel.entry_point), sys.modules[__name__]
        entry_point: Callable[..., Any] = dynamic.make_function(
            home, function.__name__, "", address, environments[0], environments
        )
    _loaded.append(entry_point)
    return entry_point


_address_of = cache(llvm.address_of_symbol)
_loaded: list[Any] = []  # Kernels share environments, which must outlive them all.


@cache
def linker() -> Any:
    """An engine for object files. Symbols get the addresses that numba gives them too."""
    memory = _alone("numba.core.runtime._nrt_python")
    memory.memsys_use_cpython_allocator()
    symbols = {UNPICKLER: id(_unpickle), ARRAY_CLASS: id(np.ndarray), "_Py_NoneStruct": id(None)}
    symbols |= {f"NRT_{name}": address for name, address in memory.c_helpers.items()}
    helpers = _alone("numba._helperlib").c_helpers
    symbols |= {f"numba_{name}": address for name, address in helpers.items()}
    symbols |= {name: helpers[name] for name in ("exp", "log", "pow", "sqrt")}
    for name, value in vars(builtins).items():
        if isinstance(value, type) and issubclass(value, BaseException):
            symbols[f"PyExc_{name}"] = id(value)
    for name, address in symbols.items():
        llvm.add_symbol(name, address)
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine, IS_COMPACT or None)


@cache
def _alone(name: str) -> Any:
    """A module of numba that imports no other, without the package around it."""
    package = None if "numba" in sys.modules else find_spec("numba")
    folder = package and Path(package.origin or "").parent.joinpath(*name.split(".")[1:-1])
    if not (spec := folder and PathFinder.find_spec(name, [str(folder)])) or not spec.loader:
        return import_module(name)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules.pop(name, None)  # C modules enter themselves, and numba has to import its own.
    return module
