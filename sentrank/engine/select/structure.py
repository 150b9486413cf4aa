"""What the blocks of a document mean for its summary."""

import numpy as np

from sentrank.buffers import offsets_of, owners
from sentrank.engine.annotate.sections import sections
from sentrank.engine.batch import Batch
from sentrank.engine.select.preference import Preference
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.selection.kinds import bar_by_kind
from sentrank.kernels.text.structure import Placed


def barred_by_kind(batch: Batch, preference: Preference, offsets: Ints) -> Bools | None:
    """Headings and a table's header are only shown with other sentences. Captions, notes and
    asides are taken only if they are wanted. A text that has nothing else gets them all the same.
    """
    if not len(batch.sentence_kinds):
        return None
    barred, count = _flagged(batch, offsets, preference.wanted, all_may_go=False)
    return barred if count else None


def section_parts(batch: Batch) -> tuple[Ints, Ints, Ints]:
    """Offsets that group sentences by section, each section's row, and its first sentence of text.

    A section with nothing to summarise goes with its neighbour. Every row has at least one, whose
    first sentence is -1 if it has no text.
    """
    found, offsets = batch.shared(sections), batch.sentences.offsets
    is_text = ~found.is_heading
    if len(batch.sentence_kinds):
        is_text &= ~_flagged(batch, offsets, np.empty(0, np.bool_), all_may_go=True)[0]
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


def _flagged(batch: Batch, offsets: Ints, wanted: Bools, all_may_go: bool) -> tuple[Bools, int]:
    placed = Placed(batch.sentence_blocks, batch.sentence_kinds)
    return bar_by_kind(offsets, placed, batch.members.blocks, wanted, all_may_go)
