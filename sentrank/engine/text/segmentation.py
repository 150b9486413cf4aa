"""The sentences and paragraphs of a batch: split from its text, or found there as given."""

import numpy as np
import pyarrow as pa

from sentrank.buffers import changes, lists_of, offsets_of, present, scratch, strings_of
from sentrank.engine.annotate.blocks import Layout, plain_layout
from sentrank.engine.refusals import refuse_items
from sentrank.engine.text.languages import Languages, cues_of
from sentrank.engine.text.unicode import character_kinds
from sentrank.errors import excerpt
from sentrank.jit.compiler import Bools
from sentrank.kernels.arrays import Blocks, Sentences, Strings
from sentrank.kernels.text import parts
from sentrank.kernels.text.lines import PARAGRAPH_LINES
from sentrank.kernels.text.search import UNJUDGED, find_sentences
from sentrank.kernels.text.sentences import split_documents
from sentrank.kernels.text.structure import place_sentences
from sentrank.settings import Settings

_BYTES_PER_SENTENCE = 32  # A first guess; a batch with more sentences is split again.
_RULES = {"auto": parts.AUTO, "blank": parts.BLANK_LINES, "line": parts.LINES}


def sentences_of(
    text: Strings, given: pa.Array | None, layout: Layout, languages: Languages, settings: Settings
) -> Sentences:
    """Take the `given` sentences where a row has them, and split the other documents."""
    if given is None:
        return split_sentences(text, languages, settings, layout)
    found = _find_given(text, given, languages, settings)
    if len(layout.blocks.starts):
        found = _with_block_paragraphs(found, layout.blocks)
    if given.null_count == 0:
        return found
    return _choose(present(given), found, split_sentences(text, languages, settings, layout))


def split_sentences(
    text: Strings, languages: Languages, settings: Settings, layout: Layout | None = None
) -> Sentences:
    """Split every string, so that each character but white space lies in one sentence."""
    tables = character_kinds(), cues_of(languages.codes, settings.abbreviations), languages.indices
    blocks, _, _, signs = layout or plain_layout(text)
    shape = parts.Shape(blocks, signs, _RULES[settings.paragraphs])
    room = len(text.offsets) + len(blocks.starts) + len(text.data) // _BYTES_PER_SENTENCE + 16
    while True:
        offsets = np.empty(len(text.offsets), np.int64)
        starts, ends, paragraphs = (
            scratch(room, np.int64),
            scratch(room, np.int64),
            scratch(room, np.int64),
        )
        found = Sentences(offsets, starts, ends, paragraphs)
        if (count := split_documents(text, *tables, shape, found)) <= room:
            return Sentences(offsets, starts[:count], ends[:count], paragraphs[:count])
        room = count


def _with_block_paragraphs(sentences: Sentences, blocks: Blocks) -> Sentences:
    """Each block starts a paragraph."""
    offsets, paragraphs = sentences.offsets, sentences.paragraphs
    own = place_sentences(sentences, blocks).blocks
    totals = np.cumsum(changes(own) | changes(paragraphs))
    return sentences._replace(paragraphs=totals - totals[offsets[:-1].repeat(np.diff(offsets))])


def _find_given(
    text: Strings, given: pa.Array, languages: Languages, settings: Settings
) -> Sentences:
    offsets, items = lists_of(given)
    tables = character_kinds(), cues_of(languages.codes, settings.abbreviations), languages.indices
    style = PARAGRAPH_LINES if settings.paragraphs == "line" else UNJUDGED
    found = find_sentences(
        text, *tables, strings_of(items), offsets, style, settings.paragraphs == "auto"
    )

    def reason(row: int, sentence: int) -> str:
        after = " after the one before it" if sentence > offsets[row] else ""
        quoted = excerpt(items[sentence].as_py() or "")
        return f"sentence {sentence - offsets[row]} is not in the text{after}: {quoted}"

    refuse_items(offsets, found.starts < 0, reason)
    return found


def _choose(takes_first: Bools, first: Sentences, second: Sentences) -> Sentences:
    """For each document, its sentences from `first` or from `second`."""
    counts = np.where(takes_first, np.diff(first.offsets), np.diff(second.offsets))
    origins = np.where(takes_first, first.offsets[:-1], len(first.starts) + second.offsets[:-1])
    offsets = offsets_of(counts)
    picks = np.arange(offsets[-1]) + np.repeat(origins - offsets[:-1], counts)
    pairs = zip(first[1:], second[1:], strict=True)
    return Sentences(offsets, *(np.concatenate(pair)[picks] for pair in pairs))
