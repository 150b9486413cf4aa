"""Cutting a document where its blocks start and end, and where its wrapping changes."""

from typing import NamedTuple

from sentrank.jit.compiler import Bools, Bytes, inline
from sentrank.kernels.arrays import CODE, HEADING, ROW, TITLE, Blocks
from sentrank.kernels.text.block_signs import SMALL_STARTS
from sentrank.kernels.text.cues import Page
from sentrank.kernels.text.lines import NARROWEST_WRAP, PARAGRAPH_LINES, VERBATIM, WHOLE, WRAPPED
from sentrank.kernels.text.wrapping import Stretches, cut_page, record

LONGEST_WHOLE = 500  # Bytes. A longer row or heading is split at its stops.
AUTO, BLANK_LINES, LINES = range(3)  # What ends a paragraph.


class Shape(NamedTuple):
    """What is known of a batch before it is split."""

    blocks: Blocks
    signs: Bytes  # From `block_signs`.
    paragraphs: int


class Parts(NamedTuple):
    """Spans that no sentence crosses. Together they cover a document."""

    stretches: Stretches
    opens: Bools  # Whether each starts a paragraph, whatever lies before it.


@inline
def most_parts(size: int, blocks: int) -> int:
    """For a document of so many bytes and blocks. Each wrapped stretch holds a wrapped line."""
    return 2 * size // NARROWEST_WRAP + 4 * blocks + 4


@inline
def list_parts(page: Page, shape: Shape, document: int, run: Stretches, parts: Parts) -> int:
    """Fill `parts` and count them. Code and rows have no say in how the prose between them wraps,
    so each `run` of that is judged alone."""
    blocks = shape.blocks
    block, last, at = blocks.offsets[document], blocks.offsets[document + 1], page.start
    count, owner, stretch, stretches, run_end = 0, -1, 0, 0, page.start
    while at < page.end:
        own = block if block < last and blocks.starts[block] <= at else -1
        if at == run_end and own >= 0 and is_apart(blocks, own):
            end = run_end = blocks.ends[own]
            style = width = 0
        else:
            if at == run_end:
                apart = block
                while apart < last and not is_apart(blocks, apart):
                    apart += 1
                run_end, stretch = blocks.starts[apart] if apart < last else page.end, 0
                stretches = cut_run(page, at, run_end, shape, document, run)
            while stretch + 1 < stretches and run.starts[stretch + 1] <= at:
                stretch += 1
            end = run.starts[stretch + 1] if stretch + 1 < stretches else run_end
            style, width = run.styles[stretch], run.widths[stretch]
        if own >= 0:
            style, width = style_of_block(blocks, own, style, width)
            end = blocks.ends[own] if style >= VERBATIM else min(end, blocks.ends[own])
            block += end == blocks.ends[own]
        elif block < last:
            end = min(end, blocks.starts[block])
        parts.opens[count] = own != owner
        count, owner, at = record(parts.stretches, count, at, style, width), own, end
    record(parts.stretches, count, page.end, 0, 0)
    return count


@inline
def is_apart(blocks: Blocks, block: int) -> bool:
    return ROW <= blocks.kinds[block] <= CODE


@inline
def cut_run(page: Page, start: int, end: int, shape: Shape, document: int, run: Stretches) -> int:
    if shape.paragraphs == LINES:
        return record(run, 0, start, PARAGRAPH_LINES, 0)
    own = Page(page.data, page.kinds, start, end, page.cues, page.language)
    return cut_page(own, shape.paragraphs == AUTO, shape.signs[document] & SMALL_STARTS != 0, run)


@inline
def style_of_block(blocks: Blocks, block: int, style: int, width: int) -> tuple[int, int]:
    """In a long row or heading, only stops end a sentence."""
    kind = blocks.kinds[block]
    if kind == CODE:
        return VERBATIM, 0
    if kind != ROW and not TITLE <= kind <= HEADING:
        return style, width
    is_header = kind == ROW and blocks.levels[block] == 1
    is_whole = is_header or blocks.ends[block] - blocks.starts[block] <= LONGEST_WHOLE
    return WHOLE if is_whole else WRAPPED, 0
