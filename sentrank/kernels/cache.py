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

_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = 32


def key_of(function: Callable[..., Any]) -> str:
    """A kernel's name, with a hash of its source and of the tools that compile it."""
    tools = sys.implementation.cache_tag, sys.platform, platform.machine(), numba.__version__
    cpu = numba.config.CPU_NAME or llvm.get_host_cpu_name(), numba.config.CPU_FEATURES
    digest = hashlib.sha256(repr((tools, cpu, numba.config.BOUNDSCHECK)).encode())
    for module in sorted(_dependencies(function.__module__)):
        digest.update(module.encode() + _source(module))
    return f"{function.__name__}_{digest.hexdigest()[:16]}"


def read(key: str) -> bytes | None:
    """The best sound code that any cache folder has for this CPU."""
    for folder in folders():
        with suppress(OSError):
            content = (folder / f"{key}.kernel").read_bytes()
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
                unfinished.replace(folder / f"{key}.kernel")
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
