"""The sentences and paragraphs of a batch: split from its text, or found there as given."""

import numpy as np
import pyarrow as pa

from sentrank.buffers import changes, lists_of, offsets_of, present, scratch, strings_of
from sentrank.engine.refusals import refuse_items
from sentrank.engine.text.languages import Languages, cues_of
from sentrank.engine.text.unicode import character_kinds
from sentrank.errors import excerpt
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import CODE, HEADING, PARAGRAPH, ROW, TITLE, Blocks, Sentences, Strings
from sentrank.kernels.text.lines import PARAGRAPH_LINES, VERBATIM, WHOLE, WRAPPED
from sentrank.kernels.text.search import UNJUDGED, find_sentences
from sentrank.kernels.text.sentences import Parts, split_documents
from sentrank.kernels.text.structure import place_sentences
from sentrank.kernels.text.wrapping import Stretches, find_stretches
from sentrank.settings import Settings

_BYTES_PER_SENTENCE = 64  # A first guess; a batch with more sentences is split again.
_LONGEST_WHOLE = 500  # Bytes. A longer row or heading is split at its stops.


def sentences_of(
    text: Strings, given: pa.Array | None, blocks: Blocks, languages: Languages, settings: Settings
) -> Sentences:
    """Take the `given` sentences where a row has them, and split the other documents."""
    if given is None:
        return split_sentences(text, languages, settings, blocks)
    found = _find_given(text, given, languages, settings)
    if len(blocks.starts):
        found = _with_block_paragraphs(found, blocks)
    if given.null_count == 0:
        return found
    return _choose(present(given), found, split_sentences(text, languages, settings, blocks))


def split_sentences(
    text: Strings, languages: Languages, settings: Settings, blocks: Blocks | None = None
) -> Sentences:
    """Split every string, so that each character but white space lies in one sentence."""
    tables = character_kinds(), cues_of(languages.codes, settings.abbreviations), languages.indices
    if blocks is not None and len(blocks.starts):
        parts = _parts_with_blocks(text, blocks, languages, settings)
    else:
        parts = _parts(text, _stretches(text, languages, settings))
    room = len(parts.bounds) + len(text.data) // _BYTES_PER_SENTENCE + 16
    while True:
        offsets = np.zeros(len(text.offsets), np.int64)
        starts, ends, paragraph_numbers = [scratch(room, np.int64) for _ in range(3)]
        found = Sentences(offsets, starts, ends, paragraph_numbers)
        count = split_documents(text.data, *tables, parts, found)
        if count <= room:
            return Sentences(offsets, starts[:count], ends[:count], paragraph_numbers[:count])
        room = count


def _blocks_at(blocks: Blocks, places: Ints) -> Ints:
    """The block that each byte lies in, or -1."""
    latest = blocks.starts.searchsorted(places, "right") - 1
    return np.where(places < np.append(blocks.ends, 0)[latest], latest, -1)


def _stretches(text: Strings, languages: Languages, settings: Settings) -> Stretches:
    room = len(languages.indices)
    if settings.paragraphs == "line":
        return Stretches(
            text.offsets[:-1], np.full(room, PARAGRAPH_LINES), np.zeros(room, np.int64)
        )
    tables = character_kinds(), cues_of(languages.codes, settings.abbreviations), languages.indices
    room += 64
    while True:
        starts, styles, widths = [np.empty(room, np.int64) for _ in range(3)]
        found = Stretches(starts, styles, widths)
        if (count := find_stretches(text, *tables, settings.paragraphs == "auto", found)) <= room:
            return Stretches(starts[:count], styles[:count], widths[:count])
        room = count


def _parts(text: Strings, stretches: Stretches) -> Parts:
    (starts, styles, widths), opens = stretches, np.zeros(len(stretches.starts), np.bool_)
    if len(starts) == len(text.offsets) - 1:
        return Parts(np.arange(len(text.offsets)), text.offsets, styles, widths, opens)
    bounds = np.append(starts, text.offsets[-1])
    return Parts(bounds.searchsorted(text.offsets), bounds, styles, widths, opens)


def _parts_with_blocks(
    text: Strings, blocks: Blocks, languages: Languages, settings: Settings
) -> Parts:
    """Code and rows have no say in how the prose between them wraps."""
    is_apart = (blocks.kinds == CODE) | (blocks.kinds == ROW)
    runs = _merged(text.offsets, blocks.starts[is_apart], blocks.ends[is_apart])
    documents = text.offsets.searchsorted(runs[:-1], "right") - 1
    stretches = _stretches(Strings(text.data, runs), languages.take(documents), settings)
    bounds = _merged(runs, stretches.starts, blocks.starts, blocks.ends)
    latest = stretches.starts.searchsorted(bounds[:-1], "right") - 1
    styles, widths = stretches.styles[latest], stretches.widths[latest]

    own = _blocks_at(blocks, bounds[:-1])
    kinds = np.append(blocks.kinds, PARAGRAPH)[own]
    is_header = (blocks.kinds == ROW) & (blocks.levels == 1)
    is_short = np.append((blocks.ends - blocks.starts <= _LONGEST_WHOLE) | is_header, False)[own]
    is_line = (kinds == ROW) | (kinds == HEADING) | (kinds == TITLE)
    styles[is_line], widths[is_line] = WRAPPED, 0  # In a long one, only stops end a sentence.
    styles[is_line & is_short], styles[kinds == CODE] = WHOLE, VERBATIM
    opens = np.diff(own, prepend=-1) != 0
    is_kept = opens | (styles < VERBATIM)  # No stretch cuts a block that is one unit.
    bounds = bounds[np.append(is_kept, True)]
    offsets = bounds.searchsorted(text.offsets)
    return Parts(offsets, bounds, styles[is_kept], widths[is_kept], opens[is_kept])


def _merged(*places: Ints) -> Ints:
    """`np.unique` would import numpy.ma."""
    merged = np.sort(np.concatenate(places), kind="stable")
    return merged[changes(merged)]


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
