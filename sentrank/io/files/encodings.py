"""From bytes to text. chardet tells the encoding."""

import codecs

from sentrank.errors import InputError, excerpt, warn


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
