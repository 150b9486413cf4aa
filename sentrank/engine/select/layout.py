"""Writing chosen sentences with what their blocks need: speakers, headers, marks and headings."""

import re
from bisect import bisect
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from sentrank.buffers import owners
from sentrank.engine.annotate.sections import heading_text, sections
from sentrank.engine.batch import Batch
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import CODE, ITEM, PARAGRAPH, ROW, TURN

_LIST_MARK = re.compile(r"(?:[-*+]|\d{1,3}[.)])\s")
_BULLET = re.compile(r"[•◦▪‣·–]\s*")
_STOP = re.compile(r"""[.!?…;。！？]['"”’»)\]]*$""")
_FENCE = re.compile(r"(`{3,}|~{3,}).*")
_TICKS = re.compile(r"`{3,}")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_DEEPEST_HEADING = 6


class Piece(NamedTuple):
    sentence: int
    text: str
    ends_line: bool


class Passage(NamedTuple):
    """The chosen sentences of one block or paragraph."""

    kind: int
    block: int
    pieces: list[Piece]


def shaped_by_kind(batch: Batch, sentences: Ints) -> Bools:
    """Which sentences need more than a space before them, even with no layout."""
    if not len(batch.sentence_kinds):
        return np.zeros(len(sentences), np.bool_)
    kinds = batch.sentence_kinds[sentences]
    return (kinds == TURN) | (kinds == ROW) | (kinds == CODE) | (kinds == ITEM)


class Writer:
    """With `layout` it writes Markdown, and otherwise running text."""

    def __init__(self, batch: Batch, layout: bool) -> None:
        self._batch, self._layout = batch, layout
        self._kinds, self._blocks = batch.sentence_kinds, batch.sentence_blocks

    def is_verbatim(self, sentence: int) -> bool:
        return self._kind(sentence) in (ROW, CODE)

    def text(self, pieces: Sequence[Piece]) -> str:
        passages = [
            Passage(kind, block, list(own))
            for (kind, block, _), own in groupby(pieces, self._place)
        ]
        return "".join(self._written(passages))

    def _kind(self, sentence: int) -> int:
        return int(self._kinds[sentence]) if len(self._kinds) else PARAGRAPH

    def _place(self, piece: Piece) -> tuple[int, int, Hashable]:
        kind, block = self._kind(piece.sentence), int(self._blocks[piece.sentence])
        if kind in (ROW, CODE, TURN, ITEM):
            return kind, block, None
        offsets, _, _, paragraphs = self._batch.members.sentences
        return kind, block, (bisect(offsets, piece.sentence), paragraphs[piece.sentence])

    def _written(self, passages: list[Passage]) -> Iterator[str]:
        last, heading, header, depth = None, -1, -1, 0
        for passage in passages:
            kind, block, pieces = passage
            above, text = [], _running(pieces)
            if self._layout:
                found, sentence = self._batch.shared(sections), pieces[0].sentence
                if (number := found.numbers[sentence]) not in (heading, -1):
                    above.append(self._heading(number) + "\n\n" * (not found.is_heading[sentence]))
                    text = "" if found.is_heading[sentence] else text
                heading = number
            follows_its_kind = last is not None and last.kind == kind and not above
            if kind == ROW and (own := self._batch.shared(_headers)[block]) != header:
                header, follows_its_kind = own, False
                above += [self._header(own) + "\n"] if own not in (-1, block) else []
            elif kind == TURN:
                text = self._with_speaker(block, text)
            elif kind == CODE:
                text = self._code(passage)
            elif kind == ITEM and self._layout:
                depth = min(
                    max(self._batch.blocks.levels[block] - 1, 0), (depth + 1) * follows_its_kind
                )
                text = "  " * depth + _as_item(text)
            header = header if kind == ROW else -1
            if last is not None:
                yield self._joint(last, kind, follows_its_kind)
            yield from (*above, text)
            last = passage

    def _joint(self, last: Passage, kind: int, follows_its_kind: bool) -> str:
        if self._layout:
            return "\n" if follows_its_kind and kind in (ITEM, ROW) else "\n\n"
        _, text, ends_line = last.pieces[-1]
        ends_line |= last.kind == ITEM and not _STOP.search(text[-4:])
        return "\n" if {last.kind, kind} & {ROW, CODE} or ends_line else " "

    def _heading(self, number: int) -> str:
        level = min(self._batch.shared(sections).levels[number], _DEEPEST_HEADING)
        return f"{'#' * level} {heading_text(self._batch, number)}"

    def _header(self, block: int) -> str:
        text = self._of_block(block)
        if not self._layout:
            return text.splitlines()[0]
        cells = len(_CELL_EDGE.findall(text.strip("|"))) + 1
        return text if "\n" in text else f"{text}\n|{'---|' * cells}"

    def _with_speaker(self, block: int, text: str) -> str:
        data, bounds = self._batch.speakers
        name = data[bounds[block] : bounds[block + 1]].tobytes().decode()
        label = self._span(self._batch.blocks.starts[block], self._batch.layout.bodies[block])
        return text if not name or (label and text.startswith(label)) else f"{name}: {text}"

    def _code(self, passage: Passage) -> str:
        if not self._layout:
            return "\n".join(piece.text for piece in passage.pieces)
        lines = [self._indent(piece.sentence) + piece.text for piece in passage.pieces]
        lines, whole = "\n".join(lines).split("\n"), self._of_block(passage.block)
        if own := _FENCE.match(whole):
            opening, fence = own[0].rstrip(), own[1]
            lines = lines[lines[0].strip() == opening :]
            lines = lines[:-1] if lines and lines[-1].strip().startswith(fence) else lines
        else:
            opening = fence = "`" * (max(map(len, _TICKS.findall(whole)), default=2) + 1)
        return "\n".join([opening, *lines, fence])

    def _indent(self, sentence: int) -> str:
        start = self._batch.sentences.starts[sentence]
        line = self._batch.text.data[max(start - 80, 0) : start].tobytes().rpartition(b"\n")
        return line[2].decode() if line[1] and not line[2].strip(b" \t") else ""

    def _of_block(self, block: int) -> str:
        return self._span(self._batch.blocks.starts[block], self._batch.blocks.ends[block])

    def _span(self, start: int, end: int) -> str:
        return self._batch.text.data[start:end].tobytes().decode().strip()


def _running(pieces: list[Piece]) -> str:
    return "".join(text + ("\n" if ends_line else " ") for _, text, ends_line in pieces)[:-1]


def _as_item(text: str) -> str:
    if _LIST_MARK.match(text):
        return text
    return "- " + (text[bullet.end() :] if (bullet := _BULLET.match(text)) else text)


def _headers(batch: Batch) -> Ints:
    """For each block that is a row: the header of its table, or -1."""
    offsets, _, _, kinds, levels, _ = batch.members.blocks
    is_header, numbers = (kinds == ROW) & (levels == 1), np.arange(len(kinds))
    opens = is_header | (kinds != ROW) | (np.diff(owners(offsets), prepend=-1) != 0)
    firsts = np.maximum.accumulate(numbers * opens)
    # A table goes on after its cells of prose, with a row of level 2.
    resumes = np.append((kinds == ROW) & (levels == 2), False)[firsts + 1] & (kinds[firsts] != ROW)
    latest = np.maximum.accumulate(np.where(is_header, numbers, -1))
    is_own = latest >= offsets[owners(offsets)]
    return np.where(is_header[firsts] | (resumes & is_own), latest, -1)
