"""The CPU that kernels are compiled for: this one, or a portable level for an image."""

import hashlib
import os
import platform
from functools import cache

import llvmlite.binding as llvm

from sentrank.jit.runtime import setting

# Each level, with the features that it needs beyond the one before.
LEVELS = {
    "generic": "",
    "x86-64-v2": "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3",
    "x86-64-v3": "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave",
    "x86-64-v4": "avx512bw avx512cd avx512dq avx512f avx512vl",
}


def portable_levels() -> list[str]:
    """Those of this architecture."""
    return [*LEVELS] if platform.machine().lower() in ("x86_64", "amd64") else ["generic"]


def variables_for(level: str) -> dict[str, str]:
    """The environment in which numba compiles for a level."""
    return {"NUMBA_CPU_NAME": level, "NUMBA_CPU_FEATURES": ""}


def compiles_for(feature: str) -> bool:
    """Whether code that this process compiles may use a feature of this very CPU."""
    is_own = setting("CPU_NAME") is None and setting("CPU_FEATURES") is None
    return bool(is_own and setting("ENABLE_AVX") and _features().get(feature))


@cache
def runnable_targets() -> list[str]:
    """First what this process compiles for, and then the levels that it may run, best first."""
    name, features = setting("CPU_NAME"), setting("CPU_FEATURES")
    if name in LEVELS and features == "":
        return [name]
    cpu = (
        name or llvm.get_host_cpu_name(),
        features,
        os.environ.get("NUMBA_ENABLE_AVX"),
        _features(),
    )
    own = hashlib.sha256(repr(cpu).encode()).hexdigest()[:8]
    return [own, *(runnable_levels() if name is None and features is None else ())]


def runnable_levels() -> list[str]:
    levels: list[str] = []
    for level, needed in LEVELS.items():
        if not all(map(_features().get, needed.split())):
            break
        levels.insert(0, level)
    return levels


@cache
def _features() -> dict[str, bool]:
    try:
        return dict(llvm.get_host_cpu_features())
    except RuntimeError:  # LLVM cannot tell on every platform.
        return {}
