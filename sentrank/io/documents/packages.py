"""Zip files of XML parts, as Word, PowerPoint, OpenDocument and EPUB files are."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from lxml import etree

from sentrank.errors import InputError
from sentrank.io.files import limits
from sentrank.io.files.failures import one_line

ENCRYPTED = "it is encrypted; save a copy without a password or rights management"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also the wrapper of an encrypted file.


class Package:
    """Only the parts that are read count towards the limit, so pictures may be of any size."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._unpacked = archive, 0
        self.names = list(dict.fromkeys(archive.namelist()))
        self._parts = {each.filename.replace("\\", "/").lower(): each for each in archive.filelist}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str) -> bytes:
        if (part := self._parts.get(name.lower())) is None:
            raise ValueError(f"it lacks {name!r}")
        self._unpacked += part.file_size
        if self._unpacked > limits.MAX_UNPACKED_BYTES:
            raise InputError(limits.UNPACKS_TOO_FAR)
        with self._archive.open(part) as file:
            return file.read(part.file_size)

    def xml(self, name: str) -> Any:
        options = {"remove_comments": True, "remove_pis": True, "huge_tree": True}
        return etree.fromstring(self.read(name), etree.XMLParser(resolve_entities=False, **options))

    def relations(self, name: str = "") -> dict[str, str]:
        """The parts that a part of an Office file refers to, by id and by the end of their type."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            key: beside(name, each.get("Target", ""))
            for each in (self.xml(listing) if listing in self else ())
            for key in (each.get("Id"), each.get("Type", "").rpartition("/")[2])
        }


@contextmanager
def opened(content: bytes, kind: str) -> Iterator[Package]:
    """Whatever its reader raises, the file is bad."""
    if content.startswith(_OLD_OFFICE):
        raise InputError(
            f"it is encrypted, or of an older format; save it as {kind} without a password"
        )
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield Package(archive)
    except (InputError, MemoryError):
        raise
    except RecursionError:
        raise InputError("its elements are nested too deep") from None
    except Exception as error:
        raise InputError(f"it is damaged, or no {kind} file ({one_line(error)})") from None


def beside(name: str, reference: str) -> str:
    """The part that a reference in the part of this name leads to."""
    path = posixpath.join(posixpath.dirname(name), unquote(reference.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


@lru_cache(1024)
def local_name(tag: Any) -> str:
    """Strict and transitional Office files differ in their namespaces only."""
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def attribute(element: Any, name: str, default: str = "") -> str:
    """An attribute in any namespace, of an element that may be None."""
    for key, value in () if element is None else element.items():
        if local_name(key) == name:
            return value
    return default
