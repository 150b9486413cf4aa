"""Compiling many kernels at once, in processes that leave them in the cache.

Threads would not do, as numba compiles under one lock.
"""

import gc
import os
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache as once
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from weakref import WeakSet

from sentrank.jit import cache, compiler
from sentrank.threads import available_cores

_KERNELS = "sentrank.kernels"
_MOST_HELPERS = 8  # Each takes 300 MB.
_HELPER = (
    "import sys; sys.path[:] = sys.argv[3:]; from sentrank.jit.precompile import _help; _help()"
)
_NUMBER = struct.Struct("H")
_WATCH_SECONDS = 0.1

_running: WeakSet[subprocess.Popen[bytes]] = WeakSet()


def all_kernels() -> list[compiler.Kernel]:
    """Every kernel of the package, with the slowest to compile first."""
    for module in walk_packages(import_module(_KERNELS).__path__, f"{_KERNELS}."):
        import_module(module.name)
    own = (each for each in compiler.kernels if each.function.__module__.startswith(_KERNELS))
    return sorted(own, key=lambda each: (-each.usual, each.function.__module__))


def compile_all() -> None:
    """Load every kernel now, for a process that must never wait for one later."""
    if missing := _missing(all_kernels()):
        for listener in compiler.listeners:
            listener()
        compile_elsewhere(missing, available_cores())
    for each in all_kernels():
        each.prepare()


@once
def compile_usual() -> None:
    """Compile what the default method needs. What this leaves undone is compiled when called."""
    if available_cores() > 1:
        compile_elsewhere(
            _missing([k for k in all_kernels() if k.usual]), min(available_cores(), 4)
        )


def compile_elsewhere(
    kernels: Sequence[compiler.Kernel], cores: int, variables: Mapping[str, str] | None = None
) -> bool:
    """Have helper processes put these kernels in the cache, and say whether they all succeeded."""
    # In an embedding server or a frozen program, `sys.executable` would start that again.
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    if not (is_python and cache.writable_folder()):
        return False
    names = ",".join(each.function.__name__ for each in kernels)
    with suppress(OSError), ExitStack() as stack:
        queue, inlet = os.pipe()  # Each helper takes the next kernel's number from it.
        stack.callback(os.close, queue)
        with open(inlet, "wb") as numbers:  # noqa: PTH123
            numbers.write(b"".join(map(_NUMBER.pack, range(len(kernels)))))
        helpers = []
        for _ in range(min(cores, len(kernels), _MOST_HELPERS)):
            helper = subprocess.Popen(
                [sys.executable, "-c", _HELPER, str(os.getpid()), names, *map(str, sys.path)],
                stdin=queue,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # Compiling here again will show any error.
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1", **(variables or {})},
            )
            _running.add(helper)
            helpers.append(stack.enter_context(helper))
            stack.callback(helper.kill)
        return {helper.wait() for helper in helpers} <= {0}
    return False


def stop_helpers() -> None:
    """For a process that is about to exit while another of its threads waits for them."""
    for helper in list(_running):
        helper.kill()
    for helper in list(_running):
        with suppress(subprocess.TimeoutExpired):
            helper.wait(1)


def _missing(kernels: Sequence[compiler.Kernel]) -> list[compiler.Kernel]:
    return [each for each in kernels if cache.read(each.key) is None]


def _help() -> None:
    """Compile the named kernels whose numbers this helper draws from standard input."""
    gc.set_threshold(1_000_000)
    sys.modules["scipy"] = None  # type: ignore[assignment]  # numba would load its BLAS, for nothing.
    if os.name == "posix":
        threading.Thread(target=_exit_when_orphaned, args=[int(sys.argv[1])], daemon=True).start()
    kernels, names = all_kernels(), sys.argv[2].split(",")
    while drawn := os.read(0, _NUMBER.size):
        name = names[_NUMBER.unpack(drawn)[0]]
        for each in kernels:
            if each.function.__name__ == name:
                each.compile()
    os._exit(0)  # Freeing the compiler's objects takes a second.


def _exit_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_WATCH_SECONDS)
    os._exit(1)
