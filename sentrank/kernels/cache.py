"""The files that keep compiled kernels between runs.

A file's name tells all that its code depends on, and its first bytes are a checksum. So a cache
can be copied or made read-only, and neither stale nor damaged code is ever run.
"""

import hashlib
import os
import platform
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba

# Each portable level of CPU, with the features that it needs beyond the one before.
LEVELS = {
    "generic": "",
    "x86-64-v2": "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3",
    "x86-64-v3": "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave",
    "x86-64-v4": "avx512bw avx512cd avx512dq avx512f avx512vl",
}

_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = 32


def key_of(function: Callable[..., Any]) -> str:
    """A kernel's name, with a hash of its source and of the tools that compile it."""
    tools = sys.implementation.cache_tag, sys.platform, platform.machine(), numba.__version__
    digest = hashlib.sha256(repr((tools, numba.config.BOUNDSCHECK, numba.config.OPT)).encode())
    for module in sorted(_dependencies(function.__module__)):
        digest.update(module.encode() + _source(module))
    return f"{function.__name__}_{digest.hexdigest()[:16]}"


def read(key: str) -> bytes | None:
    """The best sound code that any cache folder has for this CPU."""
    for target in _runnable_targets():
        for folder in folders():
            with suppress(OSError):
                content = (folder / f"{key}.{target}.kernel").read_bytes()
                code = content[_CHECKSUM_BYTES:]
                if hashlib.sha256(code).digest() == content[:_CHECKSUM_BYTES]:
                    return code
    return None


def write(key: str, code: bytes) -> None:
    """Store code, if there is anywhere to do so. Any number of processes may at once."""
    if folder := writable_folder():
        unfinished = folder / f"{os.urandom(8).hex()}.tmp"
        with suppress(OSError):  # The disk is full.
            try:
                unfinished.write_bytes(hashlib.sha256(code).digest() + code)
                unfinished.replace(folder / f"{key}.{_runnable_targets()[0]}.kernel")
            finally:
                unfinished.unlink(missing_ok=True)


def folders() -> list[Path]:
    """Where kernels are looked for: in NUMBA_CACHE_DIR, or else in the package and the home."""
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "sentrank")]
    found = [Path(__file__).with_name("__pycache__")]
    with suppress(RuntimeError):  # This user has no home.
        home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
        found.append(Path(home or Path.home() / ".cache", "sentrank"))
    return found


def writable_folder() -> Path | None:
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return None


def runnable_levels() -> list[str]:
    """The portable levels that this CPU has, the highest first."""
    levels: list[str] = []
    for level, needed in LEVELS.items():
        if not all(map(_host_features().get, needed.split())):
            break
        levels.insert(0, level)
    return levels


@cache
def _host_features() -> dict[str, bool]:
    try:
        return dict(llvm.get_host_cpu_features())
    except RuntimeError:  # LLVM cannot tell on every platform.
        return {}


@cache
def _runnable_targets() -> list[str]:
    """First the CPU that this process compiles for. If the user chose that, no other will do."""
    name, features = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    if name in LEVELS and features == "":
        return [name]
    cpu = name or llvm.get_host_cpu_name(), features, numba.config.ENABLE_AVX, _host_features()
    own = hashlib.sha256(repr(cpu).encode()).hexdigest()[:8]
    return [own, *(runnable_levels() if name is None and features is None else ())]


def _dependencies(module: str) -> set[str]:
    """A module and those that it imports, however indirectly, from its package or from ours."""
    packages, found, pending = {module.partition(".")[0], "sentrank"}, set(), [module]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += (each for each in _imports(name) if each.partition(".")[0] in packages)
    return found


@cache
def _imports(module: str) -> list[str]:
    """Parsing the whole file would take a tenth of a short run."""
    names = []
    for origin, listed in _IMPORT.findall(_source(module).decode(errors="replace")):
        with suppress(ImportError):  # A line of prose that only looks like a relative import.
            origin = origin and resolve_name(origin, sys.modules[module].__package__)
            names += [origin, *(f"{origin}.{n}".lstrip(".") for n in re.findall(r"[\w.]+", listed))]
    return [name for name in names if getattr(sys.modules.get(name), "__file__", None)]


@cache
def _source(module: str) -> bytes:
    loaded: Any = sys.modules[module]
    return bytes(loaded.__loader__.get_data(loaded.__file__))  # Also from a zip file, as on Spark.
