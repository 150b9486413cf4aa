"""Files that appear whole or not at all."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sentrank.errors import InputError, ReadError
from sentrank.io.files.sources import blaming, display_name, is_url, one_line, resolve_url


@contextmanager
def replacing(target: str) -> Iterator[Any]:
    """A binary file that becomes `target`, a path or a URL, if the block ends without error.

    A target that cannot be written is an InputError at once; a later failure is an OSError.
    """
    if "\0" in target:
        raise InputError(f"{display_name(target)!r} is no file name")
    try:
        with _remote(target) if is_url(target) else _local(target) as file:
            yield file
    except OSError as error:
        if error.filename is not None or isinstance(error, BrokenPipeError | ReadError):
            raise
        raise OSError(error.errno, one_line(error), display_name(target)) from None


def _hidden_name() -> str:
    return f".sentrank-{os.urandom(8).hex()}.tmp"


@contextmanager
def _local(target: str) -> Iterator[Any]:
    path = Path(os.path.realpath(Path(target).expanduser()))  # A link stays a link.
    name, temporary = display_name(target), path.parent / _hidden_name()
    try:
        with blaming(name, "cannot write it"):
            if not path.parent.is_dir():
                raise InputError(
                    f"{name}: cannot write it: the folder {path.parent} does not exist"
                )
            mode = path.stat().st_mode if path.exists() else None
            in_place = mode is not None and not stat.S_ISREG(mode)  # A device or a pipe.
            if mode is not None and not os.access(path, os.W_OK):
                raise InputError(f"{name}: cannot write it: Permission denied")
            file = path.open("wb") if in_place else temporary.open("xb")
        with file:
            if mode is not None and not in_place:
                temporary.chmod(stat.S_IMODE(mode))
            yield file
        if not in_place:
            _sync(temporary, os.O_WRONLY if os.name == "nt" else os.O_RDONLY)
            temporary.replace(path)
            with suppress(OSError):  # Windows opens no folders.
                _sync(path.parent, os.O_RDONLY)
    finally:
        with suppress(OSError):
            temporary.unlink()


def _sync(path: Path, flags: int) -> None:
    """Without this, a power cut could leave a good name on a file that has no content yet."""
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some file systems cannot.
            raise
    finally:
        os.close(descriptor)


@contextmanager
def _remote(url: str) -> Iterator[Any]:
    # An upload cannot be called off: closing it publishes whatever was written.
    filesystem, path = resolve_url(url)
    temporary = path[: path.rfind("/") + 1] + _hidden_name()
    with blaming(display_name(url), "cannot write it"):
        stream = filesystem.open_output_stream(temporary, compression=None)
    try:
        with stream:
            yield stream
        try:
            filesystem.move(temporary, path)
        except NotImplementedError:  # Azure's storage has no move without a hierarchical namespace.
            filesystem.copy_file(temporary, path)
            filesystem.delete_file(temporary)
    except BaseException:
        with suppress(OSError):
            filesystem.delete_file(temporary)
        raise


def output_file(target: str, content: str) -> AbstractContextManager[Any]:
    """Standard output for "-", or a file that appears whole."""
    if target == "-":
        return nullcontext(sys.stdout.buffer)
    if (name := display_name(target)).lower().endswith((".parquet", ".arrow", ".jsonl", ".csv")):
        raise InputError(f"{name}: this command writes {content}, but that name is a table's")
    return replacing(target)
