"""Reading one file of discourse structure."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath

from sentrank.errors import InputError, ReadError
from sentrank.io.documents.discourse.analysis import PARAGRAPH_MARK, Analysis, Row
from sentrank.io.documents.discourse.dependencies import read_rsd, read_scidtb
from sentrank.io.documents.discourse.dis import read_dis
from sentrank.io.documents.discourse.graphbank import read_graphbank
from sentrank.io.documents.discourse.names import companions, split_ending
from sentrank.io.documents.discourse.rs3 import read_rs3
from sentrank.io.files.encodings import decode

_READERS = {
    ".rs4": read_rs3,
    ".rs3": read_rs3,
    ".dis": read_dis,
    ".rsd": read_rsd,
    ".edu.txt.dep": read_scidtb,
    ".dep": read_scidtb,
}

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_XML_ENCODING = re.compile(rb"""<\?xml[^>]{0,100}encoding\s*=\s*["']([\w.-]+)""")


def read_document(location: str, read: Callable[[str], bytes], encoding: str | None) -> Row:
    """A discourse file as a row of the documents table."""
    analysis, columns = read_analysis(location, read, encoding)
    pieces, units, length, gap = [], [], 0, ""
    for unit in analysis.units:
        span: Row = {"start": None, "end": None}
        for number, part in enumerate(_BLANK_LINE.split(unit)):
            gap = PARAGRAPH_MARK if number and length else gap
            if words := " ".join(part.split()):
                pieces += [gap, words]
                start = length + len(gap) if span["start"] is None else span["start"]
                length += len(gap) + len(words)
                span, gap = {"start": start, "end": length}, " "
        units.append(span)
    row = {"id": PurePath(split_ending(location)[0]).name, "text": "".join(pieces), "units": units}
    return row | columns | ({"sentences": analysis.sentences} if analysis.sentences else {})


def read_analysis(
    location: str, read: Callable[[str], bytes], encoding: str | None
) -> tuple[Analysis, Row]:
    """What a file says, and its values for `tree` and `edges`."""
    sources = [_text(location, read(location), encoding)]
    reader = _READERS.get(split_ending(location)[1])
    if reader is None:
        sources.append(_companion_text(location, read, encoding))
    try:
        analysis = reader(*sources) if reader else read_graphbank(*sources)
        if not analysis.units:
            raise InputError("it holds no discourse units")
        return analysis, analysis.columns()
    except InputError as error:
        raise InputError(f"{location}: {error}") from None


def _companion_text(location: str, read: Callable[[str], bytes], encoding: str | None) -> str:
    for place in companions(location):
        try:
            data = read(place)
        except ReadError:
            raise
        except (OSError, InputError):
            continue
        return _text(place, data, encoding)
    raise InputError(f"{location}: cannot read its text from {' or '.join(companions(location))}")


def _text(place: str, data: bytes, encoding: str | None) -> str:
    if encoding is None and (declared := _XML_ENCODING.match(data)):
        encoding = _believed(declared[1].decode(), data)
    return decode(data, place, encoding).replace("\r\n", "\n").replace("\r", "\n")


def _believed(declared: str, data: bytes) -> str | None:
    """Editors save as UTF-8 and leave the declaration, so it counts only where that fails."""
    with suppress(UnicodeError):
        data.decode()
        return None
    with suppress(UnicodeError, LookupError):
        return declared if data.decode(declared).startswith("<?xml") else None
    return None
