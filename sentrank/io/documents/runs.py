"""From the runs of a paragraph, as pages and office files have them, to a block."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from sentrank.io.documents.document import Block, Mark
from sentrank.schema import BlockKind

_SPACES = re.compile(r"[ \t\r\f]{2,}|[\t\r\f]")
_LINE_END = re.compile(r" ?\n[ \n]*")
_RAISABLE = "0123456789+-−=()ni"
_RAISED = str.maketrans(_RAISABLE, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ")
_ORDINAL = re.compile(r"st|nd|rd|th|[eè]r?e?s?|[eè]mes?|[oaºª]|tm|\W+", re.IGNORECASE)
_NOTE_CALL = re.compile(r"[\d,–\s*†‡-]+")
_BRACKETED = re.compile(r"\[.*\]")
_SIMPLE = re.compile(r"[\w.]*")


class Run(NamedTuple):
    text: str
    readers: tuple[str | None, ...] = ()  # Who marked it. None is a reader without a name.
    is_raised: bool = False


def block_of(runs: Sequence[Run], kind: BlockKind = "paragraph", level: int | None = None) -> Block:
    """White space is collapsed, except in code."""
    if kind != "code" and not any(run.readers for run in runs):
        return Block(_collapsed("".join([run.text for run in runs])).strip(), kind, level)
    pieces: list[str] = []
    spans: dict[str | None, list[list[int]]] = {}
    end = 0
    for text, readers, _ in runs:
        if kind != "code":
            text = _collapsed(text)
            text = text.lstrip(" ") if pieces and pieces[-1][-1] in " \n" else text
        if not pieces:  # A line of code keeps its indentation, until its block is whole.
            text = text.lstrip("\n") if kind == "code" else text.lstrip()
        if not text:
            continue
        start, end = end, end + len(text)
        pieces.append(text)
        for reader in readers:
            own = spans.setdefault(reader, [])
            if own and own[-1][1] == start:
                own[-1][1] = end
            else:
                own.append([start, end])
    whole = "".join(pieces).rstrip()
    marks = (_trimmed(whole, a, b, reader) for reader, own in spans.items() for a, b in own)
    kept = sorted((mark for mark in marks if mark.start < mark.end), key=lambda mark: mark.start)
    return Block(whole, kind, level, marks=kept)


def joined(parts: Iterable[Block | str], kind: BlockKind, level: int | None = None) -> Block:
    """One block of several, with their marks."""
    pieces, marks, size = [], list[Mark](), 0
    for part in parts:
        if not isinstance(part, str):
            marks += [Mark(size + start, size + end, reader) for start, end, reader in part.marks]
        pieces.append(text := part if isinstance(part, str) else part.text)
        size += len(text)
    return Block("".join(pieces), kind, level, marks=marks)


def with_superscripts(runs: list[Run]) -> list[Run]:
    """Raised runs that follow one another are one power, as "-" and "6" are."""
    result: list[Run] = []
    for is_raised, same in groupby((run for run in runs if run.text), lambda run: run.is_raised):
        if is_raised:
            raised, before = list(same), result[-1].text if result else ""
            text = superscript("".join(run.text for run in raised), before)
            result.append(Run(text, raised[0].readers))
        else:
            result += same
    return result


def superscript(text: str, before: str) -> str:
    """Raised text in a sentence: a power, the ending of an ordinal, or the call of a note."""
    word, before = text.strip(), before.rstrip()
    if _BRACKETED.fullmatch(word) or (
        _NOTE_CALL.fullmatch(word) and before.endswith((*'.,;:!?"”’',))
    ):
        return " " * text[-1:].isspace()
    is_ending = len(word) > 1 and word.isalpha() and not before[-1:].isdigit()
    if not word or is_ending or _ORDINAL.fullmatch(word):
        return text
    return text.replace(word, power(word))


def power(exponent: str) -> str:
    if all(character in _RAISABLE for character in exponent):
        return exponent.translate(_RAISED)
    return f"^{operand(exponent)}"


def operand(term: str) -> str:
    return term if _SIMPLE.fullmatch(term) else f"({term})"


def _collapsed(text: str) -> str:
    if "  " in text or not text.isprintable():
        return _LINE_END.sub("\n", _SPACES.sub(" ", text.replace("\xad", "")))
    return text


def _trimmed(text: str, start: int, end: int, reader: str | None) -> Mark:
    marked = text[start:end]
    return Mark(start + len(marked) - len(marked.lstrip()), start + len(marked.rstrip()), reader)
