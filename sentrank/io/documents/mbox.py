"""A mailbox, each of whose mails is a document.

Python's `mailbox` reads neither pipes nor compressed files, and starts a mail at any "From ".
"""

import re
from collections.abc import Iterator
from typing import Any

from sentrank.errors import InputError
from sentrank.io.documents.archives import ArchiveReader, Record, pieces_of
from sentrank.io.documents.conversion import Job
from sentrank.io.documents.mail import ancestors_of, id_of, parsed
from sentrank.io.documents.replies import topic_of
from sentrank.io.files.sources import Source
from sentrank.io.formats import MAIL, MBOX
from sentrank.io.reader import MAX_RECORD_BYTES, TOO_LARGE, Request

_SEPARATOR = re.compile(
    rb"From (?:-?\s*$|(?=.{0,400} \d{4}\b).{0,300}\w{3},? +\w+ +\w+ +(?:\d{4} +)?\d+:\d\d)"
)
_ESCAPED = re.compile(rb"^>(?=>*From )", re.MULTILINE)
_HEADERS_END = re.compile(rb"\n\r?\n|\Z")


class MboxReader(ArchiveReader):
    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request, MBOX)

    def records(self, stream: Any, file: Any) -> Iterator[Record]:
        threads: dict[str, str] = {}
        for line, content in self._mails(stream):
            place = f"{self._source.name}, line {line}"
            if content is None:
                yield Record(place, {}, TOO_LARGE)
                continue
            columns = _thread_of(content, threads) if self._columns.keeps("thread") else {}
            yield Record(place, columns, Job(MAIL, content, place, self._request.settings.encoding))

    def _mails(self, stream: Any) -> Iterator[tuple[int, bytes | None]]:
        """The first line and the content of each. One that is too large has none."""
        content, first, number = bytearray(), 0, 1

        def mail() -> tuple[int, bytes | None]:
            return first, _ESCAPED.sub(b"", content) if len(content) <= MAX_RECORD_BYTES else None

        for line in _lines(stream):
            line = line if first else line.removeprefix(b"\xef\xbb\xbf")
            if line.startswith(b"From ") and (not first or _SEPARATOR.match(line)):
                if first:
                    yield mail()
                content, first = bytearray(), number
            elif not first and line.strip():
                raise InputError(
                    f'{self._source.name}: it is no mailbox, which starts with "From "'
                )
            elif len(content) <= MAX_RECORD_BYTES:
                content += line
            number += line.endswith(b"\n")
        if first:
            yield mail()


def _lines(stream: Any) -> Iterator[bytes]:
    """A line that is longer than a piece comes in parts."""
    rest = b""
    for piece in pieces_of(stream):
        *lines, rest = (rest + piece).splitlines(keepends=True)
        yield from lines
        if len(rest) > len(piece):
            yield rest
            rest = b""
    yield rest


def _thread_of(content: bytes, threads: dict[str, str]) -> dict[str, str]:
    """Some programs name only a reply's parent, or repeat only its subject.

    Its thread is known if it came earlier.
    """
    end = _HEADERS_END.search(content)
    headers = parsed(content[: end.end() if end else None])
    subject, own = " ".join(headers.get("subject", "").split()), id_of(headers)
    topic = topic_of(subject)
    if ancestors := ancestors_of(headers):
        thread = threads.get(ancestors[0], ancestors[0])
    elif topic != subject and topic in threads:
        thread = threads[topic]
    else:
        threads.update({topic: own} if own and topic else {})
        return {}
    if own:
        threads[own] = thread
    return {"thread": thread}
