"""From bytes to text. chardet tells the encoding."""

import codecs
from contextlib import suppress

from sentrank.errors import InputError, counted, excerpt, warn


def codec_name(encoding: str) -> str:
    """Python's name for a text encoding."""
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
    """The given encoding, or that of `data`. With a `place`, a code page is a warning."""
    if given is not None:
        return codec_name(given)
    import chardet

    era, whole = chardet.EncodingEra.MODERN_WEB, len(data) + 1  # The first accent may come late.
    found = chardet.detect(data, encoding_era=era, prefer_superset=True, max_bytes=whole)
    name = found["encoding"] or "utf-8"
    if place is not None and not (data.isascii() or name.lower().startswith("utf")):
        warn(f"{place}: not UTF-8, so read as {name}; if that is wrong, give --encoding")
    return codec_name(name)


head_encoding = encoding_of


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


def undecodable(error: UnicodeDecodeError) -> str:
    """The cause of a decoding error, for a message."""
    name = "in this encoding" if error.encoding == "charmap" else error.encoding.upper()
    byte = error.object[error.start : error.start + 1].hex()
    return f"not valid {name} (byte 0x{byte}); repair it, or name its encoding with --encoding"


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
