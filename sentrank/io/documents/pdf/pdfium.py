"""Safe and quick access to PDFium."""

import ctypes
import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice, repeat
from typing import Any

import numpy as np

from sentrank.errors import InputError, import_extra
from sentrank.io.files.limits import MAX_PAGES

_FAR = 1e7
_SCRATCH = np.zeros((1024, 4), np.float64)  # For what calls write. The lock guards it too.

# PDFium is not safe on several threads. A fork waits for the lock, so that the child inherits
# neither a lock that nobody will release nor a call that is half done.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):

    def _unlock_in_child() -> None:
        global _lock
        _lock = threading.RLock()

    os.register_at_fork(
        before=lambda: _lock.acquire(),
        after_in_parent=lambda: _lock.release(),
        after_in_child=_unlock_in_child,
    )


def library() -> Any:
    return import_extra("pypdfium2", "documents", "reading PDF")


@contextmanager
def opened(content: bytes) -> Iterator[Any]:
    """The document, for this thread alone."""
    try:
        with _lock, library().PdfDocument(content) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"it has over {MAX_PAGES:,} pages; split it")
            yield document
    except library().PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise InputError("it is encrypted; save a copy without a password") from None
        raise InputError(f"it is damaged, or no PDF file ({error})") from None


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


@cache
def function(name: str) -> Any:
    """A function of PDFium that takes and gives plain addresses for pointers."""
    declared = getattr(library().raw, name)
    result, *arguments = (
        ctypes.c_size_t if hasattr(kind, "contents") else kind
        for kind in (declared.restype, *declared.argtypes)
    )
    return ctypes.PYFUNCTYPE(result, *arguments)(address(declared))


def results(name: str, *arguments: int | Sequence[int], dtype: Any = np.int64) -> np.ndarray:
    """What the function returns for each item of the arguments that are sequences."""
    return np.fromiter(map(_unchecked(name), *_converted(name, arguments)), dtype)


def outputs(
    name: str, *arguments: int | Sequence[int], dtype: Any, width: int, struct: bool = False
) -> np.ndarray:
    """A row for each call: the numbers that it writes, to one struct or to a pointer each."""
    count = next(len(each) for each in arguments if not isinstance(each, int))
    table, inputs = np.empty((count, width), dtype), _converted(name, arguments)
    rows = _SCRATCH.view(dtype)[:, :width]
    pointers = [_pointers(column * table.itemsize) for column in range(1 if struct else width)]
    for start in range(0, count, len(rows)):
        size = min(len(rows), count - start)
        rows[:size] = 0  # A call that fails writes nothing.
        deque(islice(map(_unchecked(name), *inputs, *pointers), size), maxlen=0)
        table[start : start + size] = rows[:size]
    return finite(table) if table.dtype.kind == "f" else table


@cache
def _unchecked(name: str) -> Any:
    """With arguments that are converted beforehand, a call takes a third of the time."""
    bare = ctypes.PYFUNCTYPE(function(name).restype)(address(function(name)))
    bare.argtypes = None  # type: ignore[assignment]
    return bare


def _converted(name: str, arguments: Sequence[int | Sequence[int]]) -> list[Iterator[Any]]:
    converted: list[Iterator[Any]] = []
    for kind, each in zip(function(name).argtypes, arguments, strict=False):
        if isinstance(each, int):
            converted.append(repeat(kind.from_param(each)))
        else:
            converted.append(iter(each) if kind is ctypes.c_int else map(kind.from_param, each))
    return converted


@cache
def _pointers(offset: int) -> list[Any]:
    """To this byte of each row of `_SCRATCH`."""
    start = _SCRATCH.ctypes.data + offset
    addresses = range(start, start + _SCRATCH.nbytes, _SCRATCH.strides[0])
    return [*map(ctypes.c_size_t.from_param, addresses)]


def finite(numbers: Any) -> np.ndarray:
    """A damaged file may give any number. This puts the absurd ones far off the page."""
    return np.fmax(np.fmin(np.asarray(numbers, float), _FAR), -_FAR)
