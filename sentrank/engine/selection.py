"""From scores to the sentences of a summary."""

from typing import NamedTuple

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.refusals import refuse_long_documents
from sentrank.engine.signals.similarity import posted_vectors, postings, term_matrix
from sentrank.engine.text.unicode import character_kinds
from sentrank.kernels.compiler import Floats, Ints
from sentrank.kernels.scoring.selection import Candidates, choose_best, choose_diverse, list_chosen
from sentrank.settings import Budget


class Selection(NamedTuple):
    """The chosen sentences, in text order."""

    offsets: Ints  # Groups them by document.
    sentences: Ints  # Numbered through the batch.


def select(batch: Batch, call: Call, budget: Budget) -> Selection:
    """Each document's summary by a method: in its own way if it has one, else by its scores."""
    if call.method.select is not None:
        selection: Selection = call.method.select(batch, budget, **dict(call.options))
        return selection
    return select_by(batch, batch.scores(call), batch.ranks(call), budget)


def select_by(batch: Batch, scores: Floats, ranks: Ints, budget: Budget) -> Selection:
    """Each document's summary by any finite scores and their ranks."""
    sentences = batch.sentences
    candidates = Candidates(batch.text.data, character_kinds(), sentences, *_costs(batch, budget))
    if budget.diversity:
        refuse_long_documents(sentences.offsets, "diversity")
        vectors = batch.shared(term_matrix), batch.shared(postings), batch.shared(posted_vectors)
        chosen = choose_diverse(candidates, scores, budget.diversity, *vectors)
    else:
        chosen = choose_best(candidates, ranks)
    return Selection(*list_chosen(sentences, chosen, ranks))


def _costs(batch: Batch, budget: Budget) -> tuple[Ints, Ints]:
    """What each sentence costs, and what each document may spend."""
    offsets = batch.sentences.offsets
    if budget.words is not None:
        return np.diff(batch.words.offsets).clip(1), np.full(batch.size, budget.words)
    if budget.chars is not None:  # Each sentence pays for a joining space; the last needs none.
        starts, ends = batch.code_points
        return ends - starts + 1, np.full(batch.size, budget.chars + 1)
    ones = np.empty(0, np.int64)
    if budget.ratio is not None:  # 0.29 · 100 is just under 29 in floating point.
        return ones, (np.diff(offsets) * budget.ratio + 1e-9).astype(np.int64).clip(1)
    return ones, np.full(batch.size, budget.sentences)
