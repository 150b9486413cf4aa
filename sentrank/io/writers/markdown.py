"""Summaries as Markdown. Their headings, lists, tables and fences stay, and all else is text."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from sentrank.errors import InputError

_FENCE = re.compile(r"(`{3,}+)[^`]*|(~{3,}+).*")
_SHAPE = re.compile(r" *+(?:#{1,6} |[-*+] |\d{1,9}[.)] )?")
_INLINE = re.compile(r"\\(?!\|)|[`*\[\]<>~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_UNDERLINE = re.compile(r"[-=][-= ]*")  # It would make a heading or a rule.
_CLOSING_HASHES = re.compile(r"(?<= )#++ *+$")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def markdown_pieces(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    """A heading for each document or group, whose name is in the first column."""
    if "summary" not in schema.names or "sentence_indices" not in schema.names:
        raise InputError("Markdown is written of summaries only; give another ending, such as .csv")
    key, gap = schema.names[0], ""
    names = [name for name in (key, "summary", "section", "page") if name in schema.names]
    previous: Any = object()
    is_alone, batches = _has_one_name(iter(batches))
    for batch in batches:
        parts = []
        for row in batch.select(names).to_pylist():
            # Among several documents, a first heading such as "Abstract" names none.
            has_title = is_alone and key == "id" and (row["summary"] or "").startswith("# ")
            name = None if has_title or row[key] == previous else row[key]
            parts += [gap, "\n\n".join(_parts(row, name))]
            gap, previous = "\n\n", row[key]
        yield "".join(parts).encode()
    yield b"\n" if gap else b""


def _has_one_name(batches: Iterator[pa.RecordBatch]) -> tuple[bool, Iterable[pa.RecordBatch]]:
    """Whether all rows are of one document, and the batches again."""
    seen, names = [], set[str]()
    for batch in batches:
        seen.append(batch)
        names.update(map(repr, batch.column(0).to_pylist()))
        if len(names) > 1:
            break
    return len(names) < 2, chain(seen, batches)


def _parts(row: dict[str, Any], name: Any) -> Iterator[str]:
    summary = row["summary"] or ""
    if name is not None:
        yield _heading("#", name)
    if summary.startswith("#"):
        heading, _, summary = summary.partition("\n")
        yield _escaped_line(heading)
    elif row.get("section"):
        yield _heading("##", row["section"])
    if row.get("page") is not None:
        yield f"*Page {_escaped(str(row['page']))}*"
    if summary.strip():
        yield "\n".join(_lines(summary.strip("\n")))


def _heading(mark: str, value: Any) -> str:
    return _escaped_line(" ".join([mark, *str(value).split()]))


def _lines(text: str) -> Iterator[str]:
    """Only a fence at the margin counts, since one in a list ends where its item does."""
    closing: re.Pattern[str] | None = None
    fence = ""
    for line in re.split(r"\r\n?|\n", text):
        line = _CONTROLS.sub(" ", line)
        if closing is not None:
            closing = None if closing.fullmatch(line) else closing
        elif found := _FENCE.fullmatch(line):
            fence = found[1] or found[2]
            closing = re.compile(f" {{0,3}}{fence}+[ \t]*")
        else:
            line = _escaped_line(line)
        yield line
    if closing is not None:
        yield fence


def _escaped_line(line: str) -> str:
    shape = found[0] if (found := _SHAPE.match(line)) else ""
    text = _escaped(line[len(shape) :])
    if _UNDERLINE.fullmatch(text):
        return f"{shape}\\{text}"
    return shape + (_CLOSING_HASHES.sub(r"\\\g<0>", text) if "#" in shape else text)


def _escaped(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", _CONTROLS.sub(" ", text))
