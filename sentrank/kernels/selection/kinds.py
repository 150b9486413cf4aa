"""The sentences that a summary does not take for the kind of their block."""

import numpy as np

from sentrank.jit.compiler import Bools, Ints, inline, kernel
from sentrank.kernels.arrays import CAPTION, HEADING, PARAGRAPH, ROW, TITLE, Blocks
from sentrank.kernels.text.structure import Placed


@kernel(usual=0.3)
def bar_by_kind(
    offsets: Ints, placed: Placed, blocks: Blocks, wanted: Bools, all_may_go: bool
) -> tuple[Bools, int]:
    """Flag and count titles, headings, the headers of tables that have other rows, and the
    captions, notes and asides that are not `wanted`.

    Unless `all_may_go`, sentences that `offsets` group are never all flagged.
    """
    barred, total = np.zeros(len(placed.kinds), np.bool_), 0
    is_header = np.empty(len(blocks.kinds), np.bool_)
    for document in range(len(blocks.offsets) - 1):
        last = blocks.offsets[document + 1] - 1
        for block in range(blocks.offsets[document], last + 1):
            is_header[block] = block < last and heads_rows(blocks, block)
    for group in range(len(offsets) - 1):
        first, last, count = offsets[group], offsets[group + 1], 0
        for sentence in range(first, last):
            kind, block = placed.kinds[sentence], placed.blocks[sentence]
            if kind != PARAGRAPH:
                is_frame = TITLE <= kind <= HEADING or (block >= 0 and is_header[block])
                is_apart = kind >= CAPTION and not (len(wanted) and wanted[sentence])
                barred[sentence] = is_frame or is_apart
                count += barred[sentence]
        if count == last - first and not all_may_go:
            for sentence in range(first, last):
                barred[sentence], count = False, 0
        total += count
    return barred, total


@inline
def heads_rows(blocks: Blocks, block: int) -> bool:
    is_table = blocks.kinds[block] == ROW and blocks.kinds[block + 1] == ROW
    return is_table and blocks.levels[block] == 1 and blocks.levels[block + 1] != 1
