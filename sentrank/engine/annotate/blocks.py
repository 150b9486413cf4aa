"""The blocks of each document: those of its `text_blocks`, or those that its plain text shows."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from sentrank.buffers import (
    encode,
    fields_of,
    gather,
    joined,
    lengths_of,
    owners,
    strings_of,
    taken,
    values_of,
)
from sentrank.engine.refusals import refuse_items
from sentrank.engine.text.languages import word_lists
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import character_kinds
from sentrank.errors import unknown
from sentrank.jit.compiler import Bools, Bytes, Ints
from sentrank.kernels.arrays import Blocks, Strings
from sentrank.kernels.offsets import byte_positions
from sentrank.kernels.text.block_signs import BLOCKS, block_signs
from sentrank.kernels.text.blocks import Found, find_blocks
from sentrank.kernels.text.cues import Cues, cue_table
from sentrank.schema import BlockKind

KINDS: tuple[str, ...] = get_args(BlockKind)
_BYTES_PER_BLOCK = 128  # A first guess; a batch with more blocks is read again.
_NO_INTS, _NO_BYTES = np.empty(0, np.int64), np.empty(0, np.uint8)
_NO_SPEAKERS = Strings(_NO_BYTES, np.zeros(1, np.int64))


class Layout(NamedTuple):
    blocks: Blocks
    speakers: Strings
    bodies: Ints  # Where each block goes on after the label, list mark or hashes of a plain text.
    signs: Bytes  # For each document, from `block_signs`.


def layout_of(text: Strings, column: pa.Array | None) -> Layout:
    """Needs the columns `text` and `text_blocks`. An empty list of blocks counts as none given."""
    signs, anywhere = block_signs(text, character_kinds())
    given = None if column is None else _given(text, column, signs)
    if not anywhere & BLOCKS:
        return given or _without_blocks(signs)
    wanted = signs & np.uint8(BLOCKS)
    if given is None:
        return _recognised(text, signs, wanted)
    wanted[np.diff(given.blocks.offsets) > 0] = 0
    return _joined(given, _recognised(text, signs, wanted)) if wanted.any() else given


def plain_layout(text: Strings) -> Layout:
    """That of texts in which no blocks are looked for."""
    return _without_blocks(block_signs(text, character_kinds())[0])


def _without_blocks(signs: Bytes) -> Layout:
    offsets = np.zeros(len(signs) + 1, np.int64)
    blocks = Blocks(offsets, _NO_INTS, _NO_INTS, _NO_BYTES, _NO_INTS, _NO_INTS)
    return Layout(blocks, _NO_SPEAKERS, _NO_INTS, signs)


def _recognised(text: Strings, signs: Bytes, wanted: Bytes) -> Layout:
    offsets = np.zeros(len(text.offsets), np.int64)
    room, count = -1, int(lengths_of(text.offsets)[wanted > 0].sum()) // _BYTES_PER_BLOCK + 64
    while count > room:
        room = count
        numbers, kinds = np.empty((7, room), np.int64), np.empty(room, np.uint8)
        starts, ends, levels, pages = numbers[:4]
        found = Found(Blocks(offsets, starts, ends, kinds, levels, pages), *numbers[4:])
        count = find_blocks(text, character_kinds(), _fields(), wanted, found)
    starts, ends, levels, pages, bodies, name_starts, name_ends = numbers[:, :count]
    blocks = Blocks(offsets, starts, ends, kinds[:count], levels, pages)
    return Layout(blocks, gather(text.data, name_starts, name_ends), bodies, signs)


def _given(text: Strings, column: pa.Array, signs: Bytes) -> Layout:
    """Documents whose blocks are unsound are refused."""
    offsets, fields = fields_of(column)
    first, last = (values_of(fields[name], -1) for name in ("start", "end"))
    places = byte_positions(text, 2 * offsets, np.column_stack([first, last]).ravel())
    starts, ends = places[::2].copy(), places[1::2].copy()
    kinds = _kind_numbers().find(strings_of(fields["kind"])).astype(np.int64) - 1

    def value(name: str, block: int) -> object:
        return fields[name][block].as_py()

    def misplaced(block: int) -> str:
        if missing := [name for name in ("start", "end") if value(name, block) is None]:
            return f"has no {missing[0]}"
        where = f"runs from {first[block]} to {last[block]}"
        if min(starts[block], ends[block]) < 0:
            return f"{where}, which is outside the text"
        return f"{where}, so it ends before it starts"

    def unknown_kind(block: int) -> str:
        kind = fields["kind"][block].as_py()
        return "has no kind" if kind is None else f"has the {unknown('kind', kind, KINDS)}"

    faults: list[tuple[Bools, Callable[[int], str]]] = [
        ((starts < 0) | (ends < starts), misplaced),
        (
            (np.diff(owners(offsets), prepend=-1) == 0) & (first < np.roll(last, 1)),
            lambda block: (
                f"starts at {first[block]} and the one before it ends at {last[block - 1]}, "
                "but blocks must be in order and without overlap"
            ),
        ),
        (kinds < 0, unknown_kind),
        (
            values_of(fields["level"], 1) < 1,
            lambda block: f"has the level {value('level', block)}, but levels count from 1",
        ),
        (
            values_of(fields["page"], 1) < 1,
            lambda block: f"has the page {value('page', block)}, but pages count from 1",
        ),
    ]

    def reason(row: int, block: int) -> str:
        cause = next(describe(block) for is_bad, describe in faults if is_bad[block])
        return f"block {block - offsets[row]} of its text_blocks {cause}"

    refuse_items(offsets, np.logical_or.reduce([is_bad for is_bad, _ in faults]), reason)
    levels, pages = values_of(fields["level"]), values_of(fields["page"])
    blocks = Blocks(offsets, starts, ends, kinds.astype(np.uint8), levels, pages)
    layout = Layout(blocks, strings_of(fields["speaker"]), starts, signs)
    if (is_filled := starts < ends).all():
        return layout
    return _picked(layout, np.append(0, is_filled.cumsum())[offsets], np.flatnonzero(is_filled))


def _joined(one: Layout, other: Layout) -> Layout:
    """No document has blocks in both."""
    offsets = one.blocks.offsets + other.blocks.offsets
    pairs: Any = zip(one.blocks[1:], other.blocks[1:], strict=True)
    blocks = Blocks._make([offsets, *(np.append(*pair) for pair in pairs)])
    speakers, bodies = joined(one.speakers, other.speakers), np.append(one.bodies, other.bodies)
    both = Layout(blocks, speakers, bodies, one.signs)
    return _picked(both, offsets, np.argsort(blocks.starts, kind="stable"))


def _picked(layout: Layout, offsets: Ints, picks: Ints) -> Layout:
    blocks = Blocks._make([offsets, *(values[picks] for values in layout.blocks[1:])])
    return Layout(blocks, taken(layout.speakers, picks), layout.bodies[picks], layout.signs)


@cache
def _kind_numbers() -> StringTable:
    table = StringTable(len(KINDS))
    table.add(encode(KINDS))
    return table


@cache
def _fields() -> Cues:
    words = word_lists("cues")["fields"].split()
    forms = [form for word in words for form in (word, word.title(), word.upper())]
    return cue_table(encode(forms), np.ones(len(forms), np.uint32))
