"""Safe and quick access to PDFium."""

import ctypes
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

from sentrank.errors import InputError, import_extra
from sentrank.io.files.limits import MAX_PAGES

_FAR = 1e7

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
    """A function of PDFium with plain addresses for pointers, which is several times as quick."""
    declared = getattr(library().raw, name)
    result, *arguments = (
        ctypes.c_size_t if hasattr(kind, "contents") else kind
        for kind in (declared.restype, *declared.argtypes)
    )
    return ctypes.PYFUNCTYPE(result, *arguments)(address(declared))


def results(name: str, *arguments: int | Sequence[int], dtype: Any = np.int64) -> np.ndarray:
    """What the function returns for each item of the arguments that are sequences."""
    return np.fromiter(map(function(name), *_spread(arguments)), dtype)


def outputs(
    name: str, *arguments: int | Sequence[int], dtype: Any, width: int, struct: bool = False
) -> np.ndarray:
    """A row for each call: the numbers that it writes, to one struct or to a pointer each."""
    count = next(len(each) for each in arguments if not isinstance(each, int))
    table = np.zeros((count, width), dtype)
    start, size = table.ctypes.data, table.itemsize
    pointers = [
        range(start + column * size, start + table.nbytes, width * size)
        for column in range(1 if struct else width)
    ]
    results(name, *arguments, *pointers)
    return finite(table) if table.dtype.kind == "f" else table


def finite(numbers: Any) -> np.ndarray:
    """A damaged file may give any number. This puts the absurd ones far off the page."""
    return np.fmax(np.fmin(np.asarray(numbers, float), _FAR), -_FAR)


def _spread(arguments: Sequence[int | Sequence[int]]) -> list[Any]:
    return [repeat(each) if isinstance(each, int) else each for each in arguments]
