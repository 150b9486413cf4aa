"""Telling a storage that failed from a file that is bad, and trying the storage again."""

import errno
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import pyarrow as pa

from sentrank.errors import InputError, ReadError

T = TypeVar("T")

PAUSES = (0.2, 1.0, 3.0)  # Seconds before each further try.

_FAILURE_NAMES = (
    *("EIO", "EREMOTEIO", "ESTALE", "ENODEV", "EAGAIN", "EBUSY", "ECANCELED", "ETIMEDOUT"),
    *("EMFILE", "ENFILE", "ENOMEM", "ENOBUFS", "ENOLINK", "ENOTCONN", "ECONNABORTED"),
    *("ECONNREFUSED", "ECONNRESET", "EHOSTDOWN", "EHOSTUNREACH", "ENETDOWN", "ENETRESET"),
    "ENETUNREACH",
)
_FAILURE_CODES = {getattr(errno, name) for name in _FAILURE_NAMES if hasattr(errno, name)}
# Windows reports a share that is out of reach as a missing file, and a lock as a denial.
_WINDOWS_FAILURE_CODES = {21, 23, 32, 33, 51, 53, 54, 59, 64, 121, 1117, 1231}

# pyarrow gives most answers of an object store no errno.
_MISSING = r"NO_SUCH_|_NOT_FOUND|does not exist|^Not a |^Bucket .* not found"
_DENIED = (
    r"ACCESS_DENIED|INVALID_ACCESS_KEY|SIGNATURE_DOES_NOT_MATCH|HTTP status (301|40[013])"
    r"|Authentication|Authorization"
)
# The message names the place already, and this wording of it could show part of a secret.
_REQUEST = r"^When .*: (?=AWS Error)"
_NO_MEMORY = r"(?i)out of memory|bad_alloc|not enough memory"
_NO_REAL_SIZE = 1 << 36  # Only a damaged file asks for so much at once.
_LONG_WINDOW = "Frame requires too much memory"


class TemporaryFilesError(OSError):
    """Neither the input nor the output is at fault."""


@contextmanager
def temporary_files(purpose: str) -> Iterator[None]:
    """Name the temporary folder in the errors of work there, as when it is full."""
    try:
        yield
    except (ReadError, TemporaryFilesError):
        raise
    except OSError as error:
        place = f"the temporary files for {purpose} in {tempfile.gettempdir()} (TMPDIR moves them)"
        raise TemporaryFilesError(error.errno, one_line(error), place) from None


@contextmanager
def blaming(name: str, cause: str) -> Iterator[None]:
    """Turn the errors of a file system or a decoder into InputError, or ReadError."""
    try:
        yield
    except (ReadError, TemporaryFilesError):
        raise
    except (OSError, UnicodeError, pa.ArrowException) as error:
        detail = one_line(error)
        if _lacks_memory(error):
            raise MemoryError(detail) from None
        if _LONG_WINDOW in detail:
            cause = "its zstd window is over 128 MiB"
            detail = "unpack it with `zstd -dc --long=31`, into a file or a pipe"
        kind = ReadError if is_failure(error) else InputError
        raise kind(": ".join(filter(None, [name, cause, detail]))) from None


def retrying(name: str, cause: str, request: Callable[[], T]) -> T:
    """Make a request of a remote store, again if the store fails. A refusal passes through."""
    pauses = iter(PAUSES)
    while True:
        try:
            return request()
        except OSError as error:
            if not _is_remote_failure(error):
                raise
            if (pause := next(pauses, None)) is None:
                tries = f"the storage failed {len(PAUSES) + 1} times"
                raise ReadError(f"{name}: {cause}, as {tries}: {one_line(error)}") from None
        time.sleep(pause)


def is_failure(error: BaseException) -> bool:
    """Whether the system blames a device, a network or its own load, and not the file."""
    return (
        isinstance(error, ReadError)
        or getattr(error, "errno", None) in _FAILURE_CODES
        or getattr(error, "winerror", None) in _WINDOWS_FAILURE_CODES
    )


def is_denial(error: OSError) -> bool:
    return isinstance(error, PermissionError) or bool(re.search(_DENIED, one_line(error)))


def status_of(path: str | os.PathLike[str], name: str) -> os.stat_result | None:
    """The status of a local path, or None if it cannot be reached. A failure is no absence."""
    try:
        return os.stat(path)  # noqa: PTH116
    except OSError as error:
        if is_failure(error):
            raise ReadError(f"{name}: cannot open it: {one_line(error)}") from None
        return None


def one_line(error: BaseException) -> str:
    """The cause of a library's error, without its stack."""
    if isinstance(error, OSError) and error.errno and error.errno > 0:
        return os.strerror(error.errno)
    line = (str(error).strip().splitlines() or [type(error).__name__])[0]
    return re.sub(_REQUEST, "", line)[:300]


def _lacks_memory(error: BaseException) -> bool:
    """Decoders pass Arrow's error on as one of their own."""
    if size := re.search(r"alloc of size (\d+) failed", str(error)):
        return int(size[1]) < _NO_REAL_SIZE
    return bool(re.search(_NO_MEMORY, str(error))) or getattr(error, "errno", 0) == errno.ENOMEM


def _is_remote_failure(error: OSError) -> bool:
    if error.errno:
        return is_failure(error)
    missing = isinstance(error, FileNotFoundError) or re.search(_MISSING, one_line(error))
    return not (missing or is_denial(error))
