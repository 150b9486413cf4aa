"""The chapters of an EPUB book, in reading order."""

import re
from collections.abc import Iterator

from sentrank.errors import InputError, counted, warn
from sentrank.io.documents.document import Block, Document
from sentrank.io.documents.html import page_text, passages_of
from sentrank.io.documents.packages import ENCRYPTED, Package, attribute, beside, opened

_ENCRYPTION = "META-INF/encryption.xml"
_AROUND_THE_TEXT = ("toc", "copyright-page", "colophon", "bibliography", "index", "loi", "lot")
_STYLE_LINK = re.compile(r"""<link\b[^<>]*?\shref=["']([^"'<>]+\.css)["']""", re.IGNORECASE)


def read_epub(content: bytes, place: str) -> Document:
    with opened(content, "EPUB") as package:
        return Document.of(_blocks(package, place))


def _blocks(package: Package, place: str) -> Iterator[Block]:
    name = attribute(package.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path")
    book = package.xml(name)
    items = {item.get("id"): item for item in book.iterfind("{*}manifest/{*}item")}
    asides = {
        beside(name, each.get("href", ""))
        for each in book.iterfind("{*}guide/{*}reference")
        if each.get("type") in _AROUND_THE_TEXT and "#" not in each.get("href", "")
    }
    # A book without rights management may still scramble its fonts.
    locks = package.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package else ()
    locked = {beside("", each.get("URI", "")) for each in locks}
    spine = dict.fromkeys(each.get("idref") for each in book.iterfind("{*}spine/{*}itemref"))
    if not spine or spine.keys() - items.keys():
        raise ValueError("its chapters are not all listed")
    pages = [items[key] for key in spine if "html" in items[key].get("media-type", "html")]
    if pictures := len(spine) - len(pages):
        warn(f"{place}: passed over {counted(pictures, 'page')} that is a picture")
    for item in pages:
        if (part := beside(name, item.get("href", ""))) in locked:
            raise InputError(ENCRYPTED)
        where = f"{place}, {part}"
        html = page_text(package.read(part), where, None)
        sheets = (beside(part, link) for link in dict.fromkeys(_STYLE_LINK.findall(html)))
        styles = b"".join(package.read(sheet) for sheet in sheets if sheet in package)
        style = styles.decode(errors="replace").replace("<", " ")
        is_aside = part in asides or "nav" in item.get("properties", "").split()
        for block, scope, _ in passages_of(f"<style>{style}</style>{html}", where):
            if is_aside or scope.region == "margin":
                block = block._replace(kind="aside", level=None)
            yield block
