"""Limits on what a packed file may unpack to."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from sentrank.errors import InputError
from sentrank.io.files.failures import one_line
from sentrank.schema import MAX_DOCUMENT_BYTES

MAX_PAGES = 20_000
MAX_UNPACKED_BYTES = 192 << 20  # Of the XML in an Office file.
UNPACKS_TOO_FAR = f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB; split it"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also the wrapper of an encrypted file.


def refuse_long(characters: int) -> None:
    if characters > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"its text is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MiB; split it"
        )


@contextmanager
def office_file(content: bytes, kind: str) -> Iterator[io.BytesIO]:
    """zipfile unpacks no more than a file declares. Whatever its reader raises, the file is bad."""
    if content.startswith(_OLD_OFFICE):
        raise InputError(
            f"it is encrypted, or of an older format; save it as {kind} without a password"
        )
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = (each for each in archive.infolist() if "/media/" not in each.filename)
            if sum(each.file_size for each in parts) > MAX_UNPACKED_BYTES:
                raise InputError(UNPACKS_TOO_FAR)
        yield io.BytesIO(content)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"it is damaged, or no {kind} file ({one_line(error)})") from None
