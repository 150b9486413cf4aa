"""The text of summaries."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sentrank.buffers import decoded, encode, gather, lengths_of, strings_of, taken
from sentrank.engine.batch import Batch
from sentrank.engine.reductions import any_within
from sentrank.engine.select.layout import Piece, Writer, shaped_by_kind
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import LINE_FEED
from sentrank.kernels.selection.listing import join_chosen


class Style(NamedTuple):
    tidy: bool = False
    layout: bool = False
    apart: bool = False  # Whether each document of a group gets a text of its own.


class Extracts(NamedTuple):
    offsets: Ints  # Groups `sentences` by text.
    sentences: Ints  # Numbered through the batch.
    spans: Sentences  # Of all sentences.
    bare: Bools  # For each of `sentences`: whether it is alone, with no room for anything else.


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
    is_shaped = has_additions(batch, chosen, style) & ~bare
    if not (style.tidy or is_shaped.any()):
        return Strings(*join_chosen(batch.text.data, spans, offsets, chosen))
    sentences = own = gather(batch.text.data, spans.starts[chosen], spans.ends[chosen])
    ends_line = np.zeros(len(chosen), np.bool_)
    if style.tidy:
        from sentrank.engine.select.tidying import lack_stops, tidied

        tidy = tidied(sentences)
        sentences, ends_line = strings_of(tidy), lack_stops(tidy)
    joined = _joined(sentences, offsets, ends_line)
    if not len(rows := np.flatnonzero(any_within(offsets, is_shaped))):
        return joined
    writer, shown = Writer(batch, style.layout), decoded(sentences)
    pieces = [
        Piece(sentence, verbatim if writer.is_verbatim(sentence) else text, is_last)
        for sentence, text, verbatim, is_last in zip(
            chosen.tolist(),
            shown,
            decoded(own) if style.tidy else shown,
            ends_line.tolist(),
            strict=True,
        )
    ]
    bounds = [*pairwise(offsets.tolist())]
    return _replaced(joined, rows, encode(writer.text(pieces[slice(*bounds[row])]) for row in rows))


def _joined(sentences: Strings, offsets: Ints, ends_line: Bools) -> Strings:
    (data, bounds), each = sentences, np.arange(len(ends_line))
    text, starts = join_chosen(
        data, Sentences(offsets, bounds[:-1], bounds[1:], each), offsets, each
    )
    counts = lengths_of(offsets)
    # A sentence ends as far into its text as into `data`, plus one for each joint before it.
    shifts = (starts[:-1] - bounds[offsets[:-1]] - offsets[:-1]).repeat(counts)
    text[(bounds[1:] + each + shifts)[ends_line & (each + 1 < offsets[1:].repeat(counts))]] = (
        LINE_FEED
    )
    return Strings(text, starts)


def _replaced(texts: Strings, rows: Ints, others: Strings) -> Strings:
    numbers = np.arange(len(texts.offsets) - 1)
    numbers[rows] = len(numbers) + np.arange(len(rows))
    bounds = np.append(texts.offsets, others.offsets[1:] + texts.offsets[-1])
    return taken(Strings(np.append(texts.data, others.data), bounds), numbers)
