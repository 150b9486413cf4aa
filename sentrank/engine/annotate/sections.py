"""The heading that each sentence stands under."""

import numpy as np

from sentrank.buffers import decoded, encode, replaced, taken
from sentrank.engine.batch import Batch
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Ints
from sentrank.kernels.arrays import Strings
from sentrank.kernels.characters import BLANK, HASH
from sentrank.kernels.selection.spacing import single_spaced
from sentrank.kernels.text.structure import Placed, Sections, find_sections


def sections(batch: Batch, documents: Ints | None = None) -> Sections:
    """With `documents`, which are numbers of `batch.members`, all others have none."""
    members, placed = batch.members, Placed(batch.sentence_blocks, batch.sentence_kinds)
    documents = np.arange(members.size) if documents is None else documents
    spans = batch.text.data, character_kinds(), members.sentences
    return find_sections(*spans, members.blocks, placed, documents)


def heading_text(batch: Batch, number: int) -> str:
    found = batch.shared(sections)
    return _plain(batch.text.data[found.starts[number] : found.ends[number]].tobytes().decode())


def heading_texts(batch: Batch, numbers: Ints) -> Strings:
    found = batch.shared(sections)
    data = batch.text.data
    texts, is_done, _ = single_spaced(data, found.starts[numbers], found.ends[numbers])
    firsts, lasts = (data.take(at[numbers], mode="clip") for at in (found.starts, found.ends - 1))
    rows = np.flatnonzero(~is_done | (firsts <= HASH) | (lasts <= BLANK))
    return replaced(texts, rows, encode(map(_plain, decoded(taken(texts, rows)))))


def _plain(heading: str) -> str:
    """On one line, and without the marks of Markdown."""
    words = heading.split()
    return " ".join(words[1:] if len(words) > 1 and not words[0].strip("#") else words)
