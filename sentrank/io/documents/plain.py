"""Plain text: a file of it, and the paragraphs and lists of a mail or a preformatted page."""

import re
from collections.abc import Iterator

from sentrank.errors import InputError
from sentrank.io.documents.document import Block, Document
from sentrank.io.files.encodings import decode
from sentrank.io.files.limits import refuse_long

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_ITEM = re.compile(r"^([^\S\n]*+)(?:[-*•]|\d{1,2}[.)])[^\S\n]+", re.MULTILINE)
_CODE_SIGN = re.compile(r"[{}=<>_|$#\\]|\w\(|\d:\d\d:\d")
_SENTENCE_END = re.compile(r"[^\W\d][.!?](?!\S)|[。！？]")
_SAMPLE = 1 << 16


def read_text(content: str | bytes, place: str, encoding: str | None) -> Document:
    text = content if isinstance(content, str) else decode(content, place, encoding)
    return Document(refuse_binary(text if "\n" in text else text.replace("\r", "\n")), [])


def text_of(content: str | bytes, place: str, encoding: str | None) -> str:
    """The text of a file or a cell, with one kind of line end."""
    text = content if isinstance(content, str) else decode(content, place, encoding)
    refuse_long(len(text))
    return refuse_binary(text).replace("\r\n", "\n").replace("\r", "\n")


def refuse_binary(text: str) -> str:
    if text.count("\0", 0, _SAMPLE) > 2 + min(len(text), _SAMPLE) // 100:
        raise InputError("it holds binary data, not text")
    return text


def is_prose(text: str) -> bool:
    """Whether preformatted text is sentences, and not code or a log."""
    return len(_SENTENCE_END.findall(text)) > len(_CODE_SIGN.findall(text)) and len(text) > 20


def plain_blocks(text: str) -> Iterator[Block]:
    """A single line that opens like an item may be a sentence that wraps before a dash."""
    for paragraph in _BLANK_LINE.split(text):
        lead, *items = _ITEM.split(paragraph)
        if len(items) == 2 and lead.strip() and not lead.rstrip().endswith(":"):
            lead, items = paragraph, []
        if lead.strip():
            yield Block(_unindented(lead))
        depths = {indent: n for n, indent in enumerate(sorted(set(items[::2]), key=len), 1)}
        for indent, item in zip(items[::2], items[1::2], strict=True):
            yield Block(" ".join(item.split()), "item", depths[indent])


def _unindented(text: str) -> str:
    return "\n".join(map(str.strip, text.strip().split("\n")))
