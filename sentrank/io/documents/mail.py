"""What the sender of an e-mail wrote: its subject and its body, without what it quotes."""

import email.policy
import re
from email.message import EmailMessage
from typing import Any, cast

from sentrank.errors import InputError, counted, import_extra, warn
from sentrank.io.documents.markup import html_prose

_LANGUAGES = ["en", "de", "es", "fr", "it", "nl", "ja", "pl"]
_QUOTED_LINE = re.compile(r"^[ \t]*>.*\n?", re.MULTILINE)
_QUOTATION_TAG = re.compile(r"<blockquote\b", re.IGNORECASE)
_LONGEST_HEADER = 1000  # Of a quoted mail. The library's patterns are slow on long texts.


def library() -> Any:
    return import_extra("mailparser_reply", "documents", "reading e-mail")


def mail_text(content: bytes, place: str) -> str:
    message = cast(
        EmailMessage,
        email.message_from_bytes(
            content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default
        ),
    )
    if not message.keys():
        raise InputError("it has no headers, so it is no e-mail")
    if (body := message.get_body(("plain", "html"))) is None:
        raise InputError("it has no body of text; it may be encrypted")
    if attached := [*message.iter_attachments()]:
        warn(f"{place}: passed over {counted(len(attached), 'attachment')}")
    text = _decoded(body, place)
    if body.get_content_subtype() == "html":
        text = html_prose(_QUOTATION_TAG.sub("<blockquote hidden", text), place)
    parts = str(message["subject"] or ""), _own_words("\n".join(map(str.rstrip, text.splitlines())))
    return "\n\n".join(filter(None, map(str.strip, parts)))


def _decoded(body: Any, place: str) -> str:
    from sentrank.io.files.encodings import decode

    return decode(body.get_payload(decode=True), place, body.get_content_charset())


def _own_words(text: str) -> str:
    """Answers may stand between quoted lines. After a header with no such lines, all is quoted."""
    header, kept = _header_pattern(), []
    blocks = re.split(r"(\n[ \t]*\n)", text)
    for number, block in enumerate(blocks):
        found = header.search(block[:_LONGEST_HEADER]) if block.strip() else None
        if found is None:
            kept.append(block)
            continue
        kept.append(block[: found.start()])
        rest = block[found.end() :] + "".join(blocks[number + 1 : number + 3])
        if not rest.lstrip().startswith(">"):
            break
        kept.append(block[found.end() :])
    return re.sub(r"\n{3,}", "\n\n", _QUOTED_LINE.sub("\n", "".join(kept)))


def _header_pattern() -> re.Pattern[str]:
    pattern: re.Pattern[str] = (
        library().parser.EmailMessage("", languages=[*_LANGUAGES]).HEADER_REGEX
    )
    return pattern


from sentrank.io.documents.document import Document


def read_mail(content, place, encoding):
    return Document(mail_text(content, place), [])
