"""The text of pages and mail, whose charsets mean what they mean to browsers."""

from contextlib import suppress

from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding, to_unicode

from sentrank.errors import InputError, counted, warn
from sentrank.io.files.encodings import decode


def decode_page(data: bytes, place: str, given: str | None, label: str | None = None) -> str:
    """`label` is the charset that a server or a mail gave, which counts before the page's own."""
    return decode_labelled(data, place, given, label, html_body_declared_encoding(data))


def decode_labelled(
    data: bytes, place: str, given: str | None, label: str | None, default: str | None = None
) -> str:
    marked = read_bom(data)[0]
    declared = marked or resolve_encoding(label or "") or default
    if given is not None or declared is None or marked not in (None, "utf-8"):
        return decode(data, place, given)
    if not data.isascii():  # ISO-2022-JP is all ASCII.
        with suppress(UnicodeError):  # Programs convert to UTF-8 and leave the label.
            return data.decode("utf-8-sig")
    if declared == "replacement":
        raise InputError(f"{place}: browsers do not read the charset it declares; give --encoding")
    text = to_unicode(data, declared)
    if damaged := text.count("\ufffd"):
        sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
        if declared == "utf-8" and sound < damaged and not marked:
            return decode(data, place, None)  # It was saved in a code page.
        warn(
            f"{place}: not valid {declared} in {counted(damaged, 'place')}, read as U+FFFD; "
            "if it has another encoding than it declares, give --encoding"
        )
    return text.lstrip("\ufeff")
