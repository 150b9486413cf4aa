"""Listing the chosen sentences, and keeping the text that they make within its budget.

Costs do not always add up to that text's size: tokens merge where sentences meet, and a summary
may show headings, headers and speakers. So the text itself is measured, wherever it may differ.
"""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import encode, lengths_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.reductions import any_within, sums_within
from sentrank.engine.select.budgets import sizes_of
from sentrank.engine.select.cutting import cut_to_fit, stretch_of
from sentrank.engine.select.preference import Choice
from sentrank.engine.select.summary_text import Extracts, Style, frame_of, has_additions, texts_of
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.selection.candidates import Candidates
from sentrank.kernels.selection.listing import list_chosen
from sentrank.settings import Budget


class Selection(NamedTuple):
    """The chosen sentences, in the order of the input."""

    offsets: Ints  # Groups them by summary.
    sentences: Ints  # Numbered through the batch.
    scores: Floats  # Of all sentences.
    spans: Sentences  # All sentences, where one that was cut is shorter.
    texts: Strings  # Of each summary, or of each passage if the style keeps those apart.


def listed(batch: Batch, candidates: Candidates, choice: Choice, style: Style) -> Selection:
    return _with_texts(batch, _extracts(batch, candidates, choice), choice, style)


def within_budget(
    batch: Batch, candidates: Candidates, choice: Choice, budget: Budget, limits: Ints, style: Style
) -> Selection:
    """The last sentences to be chosen go until the text fits, and the only one left is cut."""
    extracts = _extracts(batch, candidates, choice)
    offsets, chosen = extracts.offsets, extracts.sentences
    if budget.unit == "tokens":
        unchecked = np.flatnonzero(lengths_of(offsets))
    else:
        is_long = candidates.costs[chosen] > candidates.budgets[owners(offsets)]
        unchecked = any_within(offsets, is_long | has_additions(batch, chosen, style)).nonzero()[0]
    too_long = np.zeros(len(limits), np.bool_)
    while len(unchecked):
        sizes = _sizes(batch, budget, extracts.of_rows(unchecked), style)
        excess, counts = 1 - limits[unchecked] / sizes.clip(1), lengths_of(extracts.offsets)
        too_long[unchecked] = (excess > 0) & (counts[unchecked] == 1)
        is_over = (excess > 0) & ~too_long[unchecked]
        unchecked = unchecked[is_over]
        for row, share in zip(unchecked.tolist(), excess[is_over].tolist(), strict=True):
            own = extracts.sentences[extracts.offsets[row] : extracts.offsets[row + 1]]
            last_first = own[np.argsort(-choice.turns[own])]
            choice.turns[last_first[: max(int(share * len(own)), 1)]] = 0
        if len(unchecked):
            extracts = _extracts(batch, candidates, choice)
    if np.count_nonzero(too_long):
        extracts = _shortened(batch, extracts, np.flatnonzero(too_long), budget, limits, style)
    return _with_texts(batch, extracts, choice, style)


def input_places(batch: Batch) -> Ints:
    """For each sentence of some groups, its number in the order of the input."""
    order = np.asarray(batch.input_order)
    numbers = np.empty_like(order)
    numbers[order] = np.arange(len(order))
    return numbers


def _extracts(batch: Batch, candidates: Candidates, choice: Choice) -> Extracts:
    offsets, chosen = list_chosen(candidates, choice.turns, choice.ranks)
    if batch.input_order is not None:
        chosen = chosen[batch.shared(input_places)[chosen].argsort()]
    return Extracts(offsets, chosen, batch.sentences, np.zeros(len(chosen), np.bool_))


def _with_texts(batch: Batch, extracts: Extracts, choice: Choice, style: Style) -> Selection:
    offsets, chosen, spans, _ = extracts
    texts = texts_of(batch, _by_passage(batch, extracts) if style.apart else extracts, style)
    return Selection(offsets, chosen, choice.scores, spans, texts)


def _by_passage(batch: Batch, extracts: Extracts) -> Extracts:
    documents = batch.members.sentences.offsets.searchsorted(extracts.sentences, "right")
    return extracts._replace(offsets=np.flatnonzero(np.diff(documents, prepend=0, append=-1)))


def _rows_of(batch: Batch, sentences: Ints) -> Ints:
    return batch.sentences.offsets.searchsorted(sentences, "right") - 1


def _sizes(batch: Batch, budget: Budget, extracts: Extracts, style: Style) -> Floats:
    """The size of all that is returned of each summary. None is empty."""
    pieces = _by_passage(batch, extracts) if style.apart else extracts
    rows = _rows_of(batch, pieces.sentences[pieces.offsets[:-1]])
    sizes = sizes_of(batch, budget, texts_of(batch, pieces, style), rows)
    return sums_within(pieces.offsets.searchsorted(extracts.offsets), sizes)


def _shortened(
    batch: Batch, extracts: Extracts, summaries: Ints, budget: Budget, limits: Ints, style: Style
) -> Extracts:
    """Each of these summaries has one sentence, and is too long.

    The sentence stays whole if it fits without what is shown with it. Otherwise it is cut, and
    keeps that if it takes less than half of the room.
    """
    items, limits = extracts.offsets[summaries], limits[summaries]
    sentences, bare = extracts.sentences[items], extracts.bare.copy()
    rows, bare[items] = _rows_of(batch, sentences), True
    is_long: Bools = (
        _sizes(batch, budget, extracts._replace(bare=bare).of_rows(summaries), style) > limits
    )
    items, limits, sentences, rows = (each[is_long] for each in (items, limits, sentences, rows))
    if not (budget.truncate and len(items)):
        batch.note("had no sentence within the budget, and got a longer one", np.unique(rows))
        return extracts._replace(bare=bare)
    frames = [frame_of(batch, sentence, style) for sentence in sentences.tolist()]
    bare[items] = 2 * sizes_of(batch, budget, encode(map("".join, frames)), rows) >= limits
    frames = [
        ("", "") if is_bare else own for own, is_bare in zip(frames, bare[items], strict=True)
    ]

    def fits(texts: list[str], cuts: list[int]) -> list[bool]:
        framed = encode(text.join(frames[cut]) for text, cut in zip(texts, cuts, strict=True))
        return list(sizes_of(batch, budget, framed, rows[cuts]) <= limits[cuts])

    each = zip(sentences.tolist(), rows.tolist(), limits.tolist(), strict=True)
    stretches = [stretch_of(batch, one, row, budget.unit, limit) for one, row, limit in each]
    starts, ends = extracts.spans.starts.copy(), extracts.spans.ends.copy()
    starts[sentences], ends[sentences] = cut_to_fit(stretches, fits)
    is_empty = starts[sentences] == ends[sentences]
    bare[items] |= is_empty
    batch.note("had no room for a single character, and got an empty summary", rows[is_empty])
    return extracts._replace(spans=extracts.spans._replace(starts=starts, ends=ends), bare=bare)
