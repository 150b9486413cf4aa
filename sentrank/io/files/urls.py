"""URLs as people type them: with spaces, and with secrets that nobody has escaped."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote

import pyarrow as pa

from sentrank.errors import InputError, ReadError
from sentrank.io.files.failures import one_line, retrying

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+):(//?)")  # One letter is a Windows drive.
# In any other, what looks like a port is the start of a secret.
_WITH_PORTS = ("hdfs", "viewfs", "abfs", "abfss", "http", "https", "tcp", "tls", "ws", "wss")
_HOST_AND_PORT = r"(\[[^\]]*\]|[^:@]*)(:[0-9]+)?"
_BEFORE_HOST = r"@(?=[\w.-]+(:[0-9]+)?(/|\??$|\?[\w-]+=))"
_LONE_PERCENT = r"%(?![0-9A-Fa-f]{2})"
_FSSPEC = ("fsspec+", "hf://")  # pyarrow hands these on as they are.


class _Url(NamedTuple):
    scheme: str  # With its colon and slashes.
    credentials: str | None
    place: str  # The host and the path.
    query: str


def is_url(location: str) -> bool:
    scheme = _SCHEME.match(location)
    return scheme is not None and scheme[2] == "//"


def display_name(location: str) -> str:
    """A location as messages may show it: no secrets, and no bytes that are not Unicode."""
    # `pathlib.Path` leaves a URL one slash. That makes it a file name, but one with a secret.
    if (url := _split(location)) and (is_url(location) or ":" in (url.credentials or "")):
        place = url.place
        if ":" in (url.credentials or "") and "@" in place:  # The secret may reach this far.
            place = "…" + place[place.rindex("@") :]
        location = url.scheme + place
    return location.encode(errors="backslashreplace").decode()


def resolve_url(url: str) -> tuple[Any, str]:
    """The pyarrow file system of a URL, and the path in it."""
    from pyarrow.fs import FileSystem

    name, escaped, cause = display_name(url), _escaped(url), "pyarrow cannot open this URL"

    def resolve() -> tuple[Any, str]:
        try:
            return FileSystem.from_uri(escaped)
        except (OSError, ImportError, ValueError, pa.ArrowException) as error:
            if str(error).startswith("When resolving region"):  # The one step that asks the store.
                raise
            # Hidden before the line is cut, which could leave half of a secret.
            detail = one_line(Exception(str(error).replace(escaped, name)))
            raise InputError(f"{name}: {cause}: {detail}") from None

    try:
        return retrying(name, "cannot find its region", resolve)
    except ReadError:
        raise
    except OSError as error:
        raise InputError(f"{name}: {cause}: {one_line(error)}") from None


def _split(location: str) -> _Url | None:
    if not (scheme := _SCHEME.match(location)):
        return None
    rest = location[scheme.end() :]
    end = _end_of_credentials(scheme[1].lower(), rest)
    place, _, query = rest[end + 1 :].partition("?")
    return _Url(scheme[0], rest[:end] if end >= 0 else None, place, query)


def _end_of_credentials(scheme: str, rest: str) -> int:
    """The place of the "@" that ends them, or -1. A secret may hold any character."""
    authority = re.split(r"[/?]", rest, maxsplit=1)[0]
    has_port = scheme in _WITH_PORTS and re.fullmatch(_HOST_AND_PORT, authority)
    if scheme == "file" or ":" not in authority or has_port:
        return authority.rfind("@")
    host = re.search(_BEFORE_HOST, rest)
    return host.start() if host else rest.rfind("@")


def _escaped(location: str) -> str:
    """A URL that pyarrow can parse. Escapes that it has already stay as they are."""
    url = _split(location)
    if url is None or location.startswith(_FSSPEC):
        return location
    credentials = ""
    if url.credentials is not None:
        credentials = ":".join(_escape(part, "") for part in url.credentials.split(":", 1)) + "@"
    host, slash, path = url.place.partition("/")
    query = "?" + _escape(url.query, "=&+/:,") if url.query else ""
    return url.scheme + credentials + _escape(host, "[]:") + slash + _escape(path, "/:") + query


def _escape(text: str, safe: str) -> str:
    return quote(re.sub(_LONE_PERCENT, "%25", text), safe + "%", errors="backslashreplace")
