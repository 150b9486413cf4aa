"""The text of summaries."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sentrank.buffers import decoded, encode, gather, lengths_of, offsets_of, ranges, replaced
from sentrank.engine.batch import Batch
from sentrank.engine.reductions import any_within
from sentrank.engine.select.layout import Piece, Writer, shaped_by_kind
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.selection.listing import join_chosen

_NONE = np.empty(0, np.bool_)


class Style(NamedTuple):
    tidy: bool = False
    layout: bool = False
    apart: bool = False  # Whether each document of a group gets a text of its own.


class Extracts(NamedTuple):
    offsets: Ints  # Groups `sentences` by text.
    sentences: Ints  # Numbered through the batch.
    spans: Sentences  # Of all sentences.
    bare: Bools  # For each of `sentences`: whether it is alone, with no room for anything else.

    def of_rows(self, rows: Ints) -> "Extracts":
        offsets = offsets_of(lengths_of(self.offsets)[rows])
        items = ranges(self.offsets[rows], offsets)
        return Extracts(offsets, self.sentences[items], self.spans, self.bare[items])


def has_additions(batch: Batch, sentences: Ints, style: Style) -> Bools:
    """Which of these sentences may be shown with more than a space before them."""
    return np.ones(len(sentences), np.bool_) if style.layout else shaped_by_kind(batch, sentences)


def frame_of(batch: Batch, sentence: int, style: Style) -> tuple[str, str]:
    """What stands before and after a sentence that is a summary by itself."""
    before, _, after = (
        Writer(batch, style.layout).text([Piece(sentence, "\0", False)]).rpartition("\0")
    )
    return before, after


def texts_of(batch: Batch, extracts: Extracts, style: Style) -> Strings:
    offsets, chosen, spans, bare = extracts
    if style.tidy:
        (data, bounds), ends_line = _tidied(batch, extracts)
        each = np.arange(len(chosen))
        spans = Sentences(offsets, bounds[:-1], bounds[1:], each)
        joined = Strings(*join_chosen(data, spans, offsets, each, ends_line))
    else:
        joined = Strings(*join_chosen(batch.text.data, spans, offsets, chosen, _NONE))
    if not (style.layout or len(batch.sentence_kinds)):
        return joined
    rows = np.flatnonzero(any_within(offsets, has_additions(batch, chosen, style) & ~bare))
    if not len(rows):
        return joined
    return replaced(joined, rows, _written(batch, extracts.of_rows(rows), style))


def _written(batch: Batch, extracts: Extracts, style: Style) -> Strings:
    (offsets, chosen, spans, _), writer = extracts, Writer(batch, style.layout)
    own = shown = decoded(gather(batch.text.data, spans.starts[chosen], spans.ends[chosen]))
    ends_line = np.zeros(len(chosen), np.bool_)
    if style.tidy:
        tidy, ends_line = _tidied(batch, extracts)
        shown = decoded(tidy)
    parts = zip(chosen.tolist(), shown, own, ends_line.tolist(), strict=True)
    pieces = [
        Piece(sentence, verbatim if writer.is_verbatim(sentence) else text, is_last)
        for sentence, text, verbatim, is_last in parts
    ]
    return encode(writer.text(pieces[first:last]) for first, last in pairwise(offsets.tolist()))


def _tidied(batch: Batch, extracts: Extracts) -> tuple[Strings, Bools]:
    from sentrank.engine.select.tidying import tidied

    _, chosen, spans, _ = extracts
    return tidied(batch.text.data, spans.starts[chosen], spans.ends[chosen])
