"""An e-mail: its subject and what its sender wrote, with its sender, date and thread."""

import email.errors
import email.header
import email.policy
import email.utils
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from email.message import Message
from itertools import groupby
from typing import Any

from sentrank.errors import InputError, counted, warn
from sentrank.io.documents.charsets import decode_labelled, decode_page
from sentrank.io.documents.document import Block, Document
from sentrank.io.documents.html import passages_of
from sentrank.io.documents.plain import plain_blocks, text_of
from sentrank.io.documents.replies import Part, own_blocks, topic_of

_MESSAGE_ID = re.compile(r"<[^<>\s]++>")
_QUOTE_MARKS = re.compile(r"(?:> ?)+")
_LONGEST_HEADER = 4000  # The library takes more than linear time to parse one.
_ENCODED_WORDS = re.compile(r"(?:=\?[\w*.:-]+\?[bq]\?[ ->@-~]*\?=(?: (?==\?))?)+", re.IGNORECASE)
_NO_WORDS = re.compile(rb"(?i)<style[^<]*+|<[^<>]*+>|\s+")
_CUT = email.errors.CloseBoundaryNotFoundDefect
_LONGEST_STUB = 300  # Bytes of a plain part such as "View this mail in your browser".


class _AsWritten(email.policy.Compat32):
    """Gives headers with their bytes, which the library's own policies replace or misread."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


def parsed(content: bytes) -> Message:
    return email.message_from_bytes(
        content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_AsWritten()
    )


def read_mail(content: bytes, place: str, encoding: str | None) -> Document:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):  # Saved again by an editor.
        content = text_of(content, place, encoding).encode()
    try:
        return _Mail(place, encoding).document(parsed(content))
    except RecursionError:
        raise InputError("its parts are nested too deep") from None


def ancestors_of(message: Message) -> list[str]:
    """The ids of the mails that this one follows, from the first of its thread."""
    named = f"{message.get('references', '')} {message.get('in-reply-to', '')}"
    return [each.encode(errors="replace").decode() for each in _MESSAGE_ID.findall(named)]


def id_of(message: Message) -> str | None:
    found = _MESSAGE_ID.search(message.get("message-id", ""))
    return found[0].encode(errors="replace").decode() if found else None


class _Mail:
    def __init__(self, place: str, encoding: str | None) -> None:
        self._place, self._encoding = place, encoding
        self._attachments = self._bodies = 0

    def document(self, message: Message) -> Document:
        if not message.keys():
            raise InputError("it has no headers, so it is no e-mail")
        subject, blocks = self._header(message, "subject"), self._own_blocks(message)
        if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
            raise InputError("it has no body of text, as it is encrypted")
        if not (self._bodies or self._attachments):
            raise InputError("it has no body of text, so it may be damaged")
        if any(isinstance(each, _CUT) for part in message.walk() for each in part.defects):
            warn(f"{self._place}: its last part never ends, so the mail may be cut short")
        if self._attachments:
            warn(f"{self._place}: passed over {counted(self._attachments, 'attachment')}")
        columns = {
            "sender": self._header(message, "from") or None,
            "date": _date(message.get("date", "")),
            "subject": subject or None,
            "thread": next(
                iter(ancestors_of(message)), id_of(message) or topic_of(subject) or None
            ),
        }
        return Document.of([Block(subject, "title", 1), *blocks])._replace(columns=columns)

    def _own_blocks(self, message: Message) -> list[Block]:
        parts, enclosed = list[Part](), []
        for leaf in self._shown(message):
            if leaf.get_content_type() == "message/rfc822":
                enclosed += leaf.get_payload()
            else:
                parts += self._parts(leaf)
        blocks = own_blocks(parts, self._header(message, "subject"), bool(ancestors_of(message)))
        for mail in enclosed:
            blocks += [Block(self._header(mail, "subject"), "heading", 1), *self._own_blocks(mail)]
        return blocks

    def _shown(self, part: Any) -> Iterator[Any]:
        """The parts that a mail program shows as the body, in order."""
        kind, is_attached = part.get_content_type(), part.get_content_disposition() == "attachment"
        if kind == "message/rfc822" and part.is_multipart():
            yield part
        elif kind == "multipart/alternative" and part.is_multipart():
            yield from self._shown(_best_alternative(part.get_payload()))
        elif kind.startswith("multipart/") and part.is_multipart():
            for each in part.get_payload():
                yield from self._shown(each)
        elif kind in ("text/plain", "text/html") and not is_attached:
            self._bodies += 1
            yield part
        elif not kind.startswith("multipart/"):
            is_decoration = kind.endswith("-signature") or (
                kind[:6] == "image/" and not is_attached
            )
            self._attachments += not is_decoration
            self._bodies += is_decoration

    def _parts(self, leaf: Any) -> Iterator[Part]:
        is_html, place = leaf.get_content_subtype() == "html", self._place
        data, label = leaf.get_payload(decode=True), leaf.get_content_charset()
        encoding = self._encoding
        text = decode_page(data, place, encoding, label) if is_html else self._decoded(data, label)
        text = text_of(text, place, None)
        if is_html:
            for block, scope, _ in passages_of(text, place):
                yield Part(block, scope.region == "quotation")
            return
        if str(leaf.get_param("format")).lower() == "flowed":
            space = "" if str(leaf.get_param("delsp")).lower() == "yes" else " "
            text = re.sub(r"(?m)(?<!^--)(?<=\S) \n(?![>\n]) ?", space, text)
        for is_quoted, lines in groupby(text.split("\n"), lambda line: line.lstrip()[:1] == ">"):
            if is_quoted:
                lines = (line[_marks_in(line) :] for line in map(str.lstrip, lines))
            yield from (Part(block, is_quoted) for block in plain_blocks("\n".join(lines)))

    def _header(self, message: Message, name: str) -> str:
        """Its encoded words are read as bodies are, and so are bytes that were left unencoded."""
        raw = " ".join(message.get(name, "")[:_LONGEST_HEADER].split())
        charset = next(filter(None, message.get_charsets()), None)
        text = self._decoded(raw.encode(errors="surrogateescape"), charset)
        return " ".join(_ENCODED_WORDS.sub(self._decoded_words, text).split())

    def _decoded_words(self, found: re.Match[str]) -> str:
        try:
            words = email.header.decode_header(found[0])
        except email.errors.HeaderParseError:
            return found[0]
        return "".join(
            self._decoded(data, (label or "").partition("*")[0]) for data, label in words
        )

    def _decoded(self, data: bytes, label: str | None) -> str:
        default = "ascii" if data.isascii() else None  # As the standard has it.
        return decode_labelled(data, self._place, self._encoding, label, default)


def _marks_in(line: str) -> int:
    found = _QUOTE_MARKS.match(line)
    return found.end() if found else 0


def _best_alternative(choices: list[Any]) -> Any:
    """Plain text, unless it is empty or only points to the HTML."""

    def size(choice: Any, kind: str) -> int:
        parts = (each for each in choice.walk() if each.get_content_type() == kind)
        return sum(len(_NO_WORDS.sub(b"", each.get_payload(decode=True))) for each in parts)

    plain = max(choices, key=lambda choice: size(choice, "text/plain"))
    rich = max(choices, key=lambda choice: size(choice, "text/html"))
    is_stub = size(plain, "text/plain") < min(size(rich, "text/html") // 2, _LONGEST_STUB)
    return rich if is_stub or not size(plain, "text/plain") else plain


def _date(text: str) -> datetime | None:
    try:
        date = email.utils.parsedate_to_datetime(text)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
