"""From bytes to text.

charset-normalizer tells which of the usual encodings a file has, and w3lib reads web pages.
"""

import codecs
from contextlib import suppress

from sentrank.errors import InputError, counted, excerpt, warn

# Given every encoding to choose from, the library misreads Windows-1252.
_NARROW = ["utf_8", "utf_16", "utf_32", "cp1252"]
_WIDE = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_MOST_MESS = 1.0  # Its default refuses tables that are mostly digits and separators.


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


def encoding_of(data: bytes, given: str | None, place: str | None = None) -> str:
    """The given encoding, or that of `data`. With a `place`, a guess at Windows-1252 is said."""
    if given is not None and codec_name(given) not in ("utf-16", "utf-32"):  # No byte order.
        return codec_name(given)
    if given is None and b"\0" not in data:
        with suppress(UnicodeError):  # The library takes a hundred times as long to say so.
            data.decode()
            return "utf-8"
    from charset_normalizer import from_bytes

    candidates = _WIDE if b"\0" in data or given else _NARROW
    best = from_bytes(
        data, threshold=_MOST_MESS, cp_isolation=candidates, preemptive_behaviour=False
    ).best()
    name = codec_name(best.encoding) if best else "utf-8"
    if name == "cp1252" and place is not None:
        warn(f"{place}: not UTF-8, so read as Windows-1252; if that is wrong, give --encoding")
    return (
        name if given is None or name.startswith(codec_name(given)) else f"{codec_name(given)}-le"
    )


def head_encoding(head: bytes, given: str | None) -> str:
    """The encoding that a file's first bytes show. They may end inside a character."""
    if b"\0" not in head:
        return encoding_of(head[: head.rfind(b"\n") + 1 or None], given)
    # Some pairs of UTF-16 are cut at one length, and none at both.
    names = [encoding_of(head[: len(head) - cut], given) for cut in (0, 2)]
    return max(names, key=lambda name: name != "utf-8")


def decode(data: bytes, place: str, given: str | None) -> str:
    """The text of a whole file, without its byte-order mark."""
    name = encoding_of(data, given, place)
    try:
        return data.decode(name).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(name, "replace").count("\n") + 1
        raise InputError(f"{place}, line {line}: {undecodable(error)}") from None
    except UnicodeError as error:
        raise InputError(f"{place}: not valid {name} ({error})") from None


def decode_page(data: bytes, place: str, given: str | None) -> str:
    """The text of an HTML file, read as browsers read the charset that it declares."""
    from w3lib.encoding import html_body_declared_encoding, read_bom, to_unicode

    marked = read_bom(data)[0]
    declared = marked or html_body_declared_encoding(data)
    if given is not None or declared is None or marked not in (None, "utf-8"):
        return decode(data, place, given)
    if not data.isascii():  # ISO-2022-JP is all ASCII.
        with suppress(UnicodeError):  # Editors save as UTF-8 and leave the declaration.
            return data.decode().lstrip("\ufeff")
    if declared == "replacement":
        raise InputError(f"{place}: browsers do not read the charset it declares; give --encoding")
    text = to_unicode(data, declared)
    if damaged := text.count("\ufffd"):
        sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
        if declared == "utf-8" and sound < damaged and not marked:
            return decode(data, place, None)  # It was saved in a code page.
        warn(
            f"{place}: not valid {declared} in {counted(damaged, 'place')}, read as U+FFFD; "
            "if the page has another encoding than it declares, give --encoding"
        )
    return text.lstrip("\ufeff")


def undecodable(error: UnicodeDecodeError) -> str:
    """The cause of a decoding error, for a message."""
    name = "in this encoding" if error.encoding == "charmap" else error.encoding.upper()
    byte = error.object[error.start : error.start + 1].hex()
    return f"not valid {name} (byte 0x{byte}); repair it, or name its encoding with --encoding"
