"""The sentences and paragraphs of a batch: split from its text, or found there as given."""

import numpy as np
import pyarrow as pa

from sentrank.buffers import lists_of, offsets_of, present, scratch, strings_of
from sentrank.engine.refusals import refuse_items
from sentrank.engine.text.languages import Languages, cues_of
from sentrank.engine.text.unicode import character_kinds
from sentrank.errors import excerpt
from sentrank.jit.compiler import Bools
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.text.lines import PARAGRAPH_LINES, LineStyles, find_line_styles
from sentrank.kernels.text.search import UNJUDGED, find_sentences
from sentrank.kernels.text.sentences import split_documents
from sentrank.settings import Settings

_BYTES_PER_SENTENCE = 64  # A first guess; a batch with more sentences is split again.


def sentences_of(
    text: Strings, given: pa.Array | None, languages: Languages, settings: Settings
) -> Sentences:
    """Take the `given` sentences where a row has them, and split the other documents."""
    if given is None:
        return split_sentences(text, languages, settings)
    found = _find_given(text, given, languages, settings)
    if given.null_count == 0:
        return found
    return _choose(present(given), found, split_sentences(text, languages, settings))


def split_sentences(text: Strings, languages: Languages, settings: Settings) -> Sentences:
    """Split every string, so that each character but white space lies in one sentence."""
    lines = _line_styles(text, languages, settings)
    tables = character_kinds(), cues_of(languages.codes, settings.abbreviations), languages.indices
    room = len(text.offsets) + len(text.data) // _BYTES_PER_SENTENCE + 16
    while True:
        offsets = np.zeros(len(text.offsets), np.int64)
        starts, ends, paragraph_numbers = (scratch(room, np.int64) for _ in range(3))
        found = Sentences(offsets, starts, ends, paragraph_numbers)
        count = split_documents(text, *tables, lines, found)
        if count <= room:
            return Sentences(offsets, starts[:count], ends[:count], paragraph_numbers[:count])
        room = count


def _line_styles(text: Strings, languages: Languages, settings: Settings) -> LineStyles:
    if settings.paragraphs == "line":
        styles = np.full(len(languages.indices), PARAGRAPH_LINES)
        return LineStyles(styles, np.zeros_like(styles))
    cues = cues_of(languages.codes, settings.abbreviations)
    return find_line_styles(
        text, character_kinds(), cues, languages.indices, settings.paragraphs == "auto"
    )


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
