"""The heading that each sentence stands under."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import lengths_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.reductions import any_within
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import HEADING, TITLE
from sentrank.kernels.scoring.headings import find_headings

_PLAIN_LEVEL = 2


class Sections(NamedTuple):
    is_heading: Bools  # For each sentence.
    numbers: Ints  # For each sentence: its own heading or the last above it, and -1 if none is.
    firsts: Ints  # For each heading: its first sentence.
    starts: Ints  # For each heading: byte positions.
    ends: Ints
    levels: Ints


def sections(batch: Batch) -> Sections:
    """Where no block of a document is a heading, its text outside blocks may look like one."""
    spans, blocks, kinds = batch.members.sentences, batch.sentence_blocks, batch.sentence_kinds
    is_heading = opens = find_headings(batch.text.data, character_kinds(), spans)
    starts, ends, levels = spans.starts, spans.ends, np.full(len(opens), _PLAIN_LEVEL)
    if len(kinds) and len(batch.blocks.starts):
        is_marked = (kinds == TITLE) | (kinds == HEADING)
        has_marked = any_within(spans.offsets, is_marked)[owners(spans.offsets)]
        is_heading = is_marked | (is_heading & (blocks < 0) & ~has_marked)
        opens = is_heading & ~(is_marked & (np.diff(blocks, prepend=-1) == 0))
        ends = np.where(is_marked, batch.blocks.ends[blocks], ends)
        given = batch.blocks.levels[blocks] * is_marked
        levels = np.where(given > 0, given, np.where(kinds == TITLE, 1, _PLAIN_LEVEL))
    firsts, numbers = np.flatnonzero(opens), np.cumsum(opens) - 1
    earlier = firsts.searchsorted(spans.offsets[:-1]).repeat(lengths_of(spans.offsets))
    numbers = np.where(numbers < earlier, -1, numbers)
    return Sections(is_heading, numbers, firsts, starts[firsts], ends[firsts], levels[firsts])


def heading_text(batch: Batch, number: int) -> str:
    """On one line, and without the marks of Markdown."""
    found = batch.shared(sections)
    words = batch.text.data[found.starts[number] : found.ends[number]].tobytes().decode().split()
    return " ".join(words[1:] if len(words) > 1 and not words[0].strip("#") else words)
