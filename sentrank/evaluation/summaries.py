"""Summaries as texts. Whoever made them, they are split and counted in the same way."""

import numpy as np

from sentrank.buffers import offsets_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.text.rouge_tokens import Passages
from sentrank.jit.compiler import Floats
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import LINE_FEED


def word_counts(batch: Batch, texts: Strings) -> Floats:
    """The length of each row's text, as a budget of words counts it."""
    spans = texts.data, texts.offsets[:-1], texts.offsets[1:]
    words = batch.context.lexicon.analyse(*spans, batch.languages).words
    return np.diff(words.offsets).astype(np.float64)


def rouge_lines(texts: Strings, sentences: Sentences) -> Passages:
    """Cut sentences at line feeds too, as data sets have one a line, often without stops.

    A line without a stop was only wrapped, if it began with a capital and goes on in lower case.
    """
    data, (offsets, starts, ends, _) = texts.data, sentences
    breaks = np.flatnonzero(data == LINE_FEED)
    within = ends.searchsorted(breaks, "right")
    breaks, within = breaks[within < len(ends)], within[within < len(ends)]
    breaks, within = breaks[starts[within] < breaks], within[starts[within] < breaks]
    first, following = data[starts[within]], data[breaks + 1]
    is_wrap = (first >= ord("A")) & (first <= ord("Z"))
    is_wrap &= (following >= ord("a")) & (following <= ord("z"))
    is_wrap &= ~np.isin(data[breaks - 1], list(b".!?:;"))
    breaks, within = breaks[~is_wrap], within[~is_wrap]
    added = np.bincount(owners(offsets)[within], minlength=len(offsets) - 1)
    starts, ends = np.insert(starts, within + 1, breaks + 1), np.insert(ends, within, breaks)
    return Passages(data, offsets + offsets_of(added), starts, ends)
