"""From bytes to text: byte-order marks, UTF-16, Windows-1252, and what is none of them."""

import codecs
import re

from sentrank.errors import InputError, excerpt, warn

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
]
_SAMPLE_BYTES = 1 << 20
_ASCII = bytes(range(128))
# Bytes that Windows-1252 leaves undefined, and "ÿ" where no word has it.
_NEVER_WESTERN = re.compile(rb"[\x81\x8d\x8f\x90\x9d]|(?<![A-Za-z])\xff|\xff[\xfd-\xff]")
_FOREIGN_RUN = re.compile(rb"[\x80-\xff]{4,}")


def codec_name(encoding: str) -> str:
    """Python's name for a text encoding that a user gave."""
    try:
        "a".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(
            f"unknown encoding {excerpt(encoding)}; "
            "give a name such as utf-8, utf-16, cp1252, cp1251 or shift_jis"
        ) from None
    return "utf-8" if name == "utf-8-sig" else name


def declared(head: bytes, encoding: str | None) -> str | None:
    """The encoding that the user gave or that the start of a file shows, if any."""
    marked = next((name for mark, name in _MARKS if head.startswith(mark)), None)
    if encoding is not None:
        name = codec_name(encoding)
        if name in ("utf-16", "utf-32"):  # These leave the byte order open.
            found = marked or _unmarked_utf16(head) or ""
            return found if found.startswith(name) else f"{name}-le"
        return name
    return marked or _unmarked_utf16(head)


def decode(data: bytes, place: str, encoding: str | None) -> str:
    """The text of a whole file, without its byte-order mark."""
    name = declared(data, encoding)
    try:
        text = data.decode(name or "utf-8")
    except UnicodeDecodeError as error:
        if name is None and (western := as_western(data)) is not None:
            warn_western(place)
            return western
        line = data[: error.start].decode(name or "utf-8", "replace").count("\n") + 1
        raise InputError(f"{place}, line {line}: {undecodable(error)}") from None
    except UnicodeError as error:
        raise InputError(f"{place}: not valid {name} ({error})") from None
    return text.lstrip("\ufeff")


def as_western(data: bytes) -> str | None:
    """Read what is not UTF-8 as Windows-1252, unless it looks like anything else."""
    sample = data[:_SAMPLE_BYTES]
    in_runs = sum(map(len, _FOREIGN_RUN.findall(sample)))
    other_script = 2 * in_runs > len(sample.translate(None, _ASCII))
    if other_script or b"\0" in data or mostly_utf8(data) or _NEVER_WESTERN.search(data):
        return None
    return data.decode("cp1252")


def mostly_utf8(data: bytes) -> bool:
    """Whether there are valid characters beyond ASCII, and no more invalid bytes than those."""
    valid = data.decode("utf-8", "ignore")
    invalid_bytes = len(data) - len(valid.encode())
    return len(valid) - len(valid.encode("ascii", "ignore")) >= max(invalid_bytes, 1)


def warn_western(place: str) -> None:
    warn(f"{place}: not UTF-8, so read as Windows-1252; if that is wrong, give --encoding")


def undecodable(error: UnicodeDecodeError) -> str:
    """The cause of a decoding error, for a message."""
    name = "in this encoding" if error.encoding == "charmap" else error.encoding.upper()
    byte = error.object[error.start : error.start + 1].hex()
    return f"not valid {name} (byte 0x{byte}); repair it, or name its encoding with --encoding"


def _unmarked_utf16(head: bytes) -> str | None:
    """In UTF-16, the spaces and Latin letters of a text put zeros on one side only."""
    even, odd = head[0:4096:2], head[1:4096:2]
    for high, low, name in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > max(len(high) / 8, 2) + 10 * low.count(0):
            return name
    return None
