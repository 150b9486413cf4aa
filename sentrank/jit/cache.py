"""The files that keep compiled kernels between runs.

A file's name tells all that its code depends on, and its first bytes are a checksum. So a cache
can be copied or made read-only, and neither stale nor damaged code is ever run.
"""

import hashlib
import os
import platform
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from sentrank.jit.cpus import runnable_targets
from sentrank.jit.runtime import numba_version, setting

_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = 32
SHIPPED = Path(__file__).with_name("compiled")  # Only a wheel from `make wheel` has it.


def key_of(function: Callable[..., Any]) -> str:
    """A kernel's name, with a hash of its source and of the tools that compile it."""
    tools = sys.implementation.cache_tag, sys.platform, platform.machine(), numba_version()
    digest = hashlib.sha256(repr((tools, setting("BOUNDSCHECK"), int(setting("OPT")))).encode())
    for module in sorted(_dependencies(function.__module__)):
        digest.update(module.encode() + _source(module))
    return f"{function.__name__}_{digest.hexdigest()[:16]}"


def read(key: str, targets: Sequence[str] = ()) -> bytes | None:
    """The best sound code that any cache folder has for these targets, or else for this CPU."""
    for target in targets or runnable_targets():
        for folder in (*folders(), SHIPPED):
            with suppress(OSError):
                content = (folder / file_name(key, target)).read_bytes()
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
                unfinished.write_bytes(with_checksum(code))
                unfinished.replace(folder / file_name(key, runnable_targets()[0]))
            finally:
                unfinished.unlink(missing_ok=True)


def file_name(key: str, target: str) -> str:
    return f"{key}.{target}.kernel"


def with_checksum(code: bytes) -> bytes:
    return hashlib.sha256(code).digest() + code


def folders() -> list[Path]:
    """Where kernels are looked for: in NUMBA_CACHE_DIR, or else in the package and the home."""
    if chosen := setting("CACHE_DIR"):
        return [Path(chosen, "sentrank")]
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
    packages, found, pending = frozenset([module.partition(".")[0], "sentrank"]), set(), [module]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += _imports(name, packages)
    return found


@cache
def _imports(module: str, packages: frozenset[str]) -> list[str]:
    """Parsing the whole file would take a tenth of a short run."""
    names, spec = [], _spec(module)
    for origin, listed in _IMPORT.findall(_source(module).decode(errors="replace")):
        with suppress(ImportError):  # A line of prose that only looks like a relative import.
            origin = origin and resolve_name(origin, spec and spec.parent)
            names += [origin, *(f"{origin}.{n}".lstrip(".") for n in re.findall(r"[\w.]+", listed))]
    specs = (_spec(name) for name in names if name.partition(".")[0] in packages)
    return [spec.name for spec in specs if spec and spec.has_location]


@cache
def _spec(name: str) -> Any:
    """Find a module without importing it, so that a key does not depend on what is imported."""
    if name in sys.modules:
        return sys.modules[name].__spec__
    parent = "." in name and _spec(name.rpartition(".")[0])
    folders = parent and parent.submodule_search_locations
    return PathFinder.find_spec(name, folders) if folders else None


@cache
def _source(module: str) -> bytes:
    if (spec := _spec(module)) is None:  # It is a script.
        return Path(str(sys.modules[module].__file__)).read_bytes()
    return bytes(spec.loader.get_data(spec.origin))  # Also from a zip file, as on Spark.
