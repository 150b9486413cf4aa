"""The words of subtitles, without their times, as one paragraph."""

import html
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from sentrank.errors import InputError, import_extra


def library() -> tuple[Any, Any]:
    purpose = "reading subtitles"
    return import_extra("pysubs2", "documents", purpose), import_extra(
        "webvtt", "documents", purpose
    )


def srt_text(text: str) -> str:
    cues = library()[0].SSAFile.from_string("\n".join(text.splitlines()), format_="srt")
    if text.strip() and not cues:
        raise InputError("it has no cue, such as 00:00:01,000 --> 00:00:04,000 and a line of text")
    return _joined(cue.plaintext for cue in cues)


def vtt_text(text: str) -> str:
    webvtt = library()[1]
    try:
        return _joined(html.unescape(cue.text) for cue in webvtt.from_string(text.lstrip()))
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise InputError(f"it is no WebVTT file ({error})") from None


def _joined(cues: Iterable[str]) -> str:
    """In captions that roll, each cue starts with the last line of the one before."""
    lines = (" ".join(line.split()) for cue in cues for line in cue.splitlines())
    return " ".join(line for line, _ in groupby(filter(None, lines)))


from sentrank.io.documents.document import Document
from sentrank.io.documents.plain import text_of


def read_srt(content, place, encoding):
    return Document(srt_text(text_of(content, place, encoding)), [])


def read_vtt(content, place, encoding):
    return Document(vtt_text(text_of(content, place, encoding)), [])
