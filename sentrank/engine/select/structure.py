"""What the blocks of a document mean for its summary."""

import numpy as np

from sentrank.buffers import lengths_of, offsets_of, owners
from sentrank.engine.annotate.sections import sections
from sentrank.engine.batch import Batch
from sentrank.engine.reductions import any_within
from sentrank.engine.select.preference import Preference
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import CAPTION, HEADING, ROW, TITLE


def barred_by_kind(batch: Batch, preference: Preference, offsets: Ints) -> Bools | None:
    """Headings and a table's header are only shown with other sentences. Captions, notes and
    asides are taken only if they are wanted. A text that has nothing else gets them all the same.
    """
    if not len(batch.sentence_kinds):
        return None
    barred = _frames(batch) | (batch.sentence_kinds >= CAPTION)
    if len(preference.wanted):
        barred &= ~preference.wanted | _frames(batch)
    return barred & any_within(offsets, ~barred).repeat(lengths_of(offsets))


def section_parts(batch: Batch) -> tuple[Ints, Ints, Ints]:
    """Offsets that group sentences by section, each section's row, and its first sentence of text.

    A section with nothing to summarise goes with its neighbour. Every row has at least one, whose
    first sentence is -1 if it has no text.
    """
    found, offsets = batch.shared(sections), batch.sentences.offsets
    is_text = ~found.is_heading
    if len(batch.sentence_kinds):
        is_text &= ~_frames(batch) & (batch.sentence_kinds < CAPTION)
    texts = np.flatnonzero(is_text)
    rows, numbers = owners(offsets)[texts], found.numbers[texts]
    opens = (np.diff(rows, prepend=-1) != 0) | (np.diff(numbers, prepend=-2) != 0)
    rows, firsts = rows[opens], texts[opens]
    counts = np.bincount(rows, minlength=batch.size)
    by_row = offsets_of(counts.clip(1))
    slots = by_row[rows] + np.arange(len(rows)) - offsets_of(counts)[rows]
    parts, leads = np.empty(by_row[-1] + 1, np.int64), np.full(by_row[-1], -1)
    parts[slots], leads[slots] = np.append(found.firsts, 0)[numbers[opens]], firsts
    parts[by_row] = offsets
    return parts, owners(by_row), leads


def _frames(batch: Batch) -> Bools:
    """The sentences of titles, headings, and the headers of tables that have other rows."""
    kinds, (_, _, _, block_kinds, levels, _) = batch.sentence_kinds, batch.blocks
    is_row = block_kinds == ROW
    is_header = is_row & (levels == 1) & np.roll(is_row & (levels != 1), -1)
    is_header[
        batch.members.blocks.offsets[1:][lengths_of(batch.members.blocks.offsets) > 0] - 1
    ] = False
    return (
        (kinds == TITLE) | (kinds == HEADING) | np.append(is_header, False)[batch.sentence_blocks]
    )
