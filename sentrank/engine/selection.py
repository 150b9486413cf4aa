"""From scores to the sentences of a summary."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sentrank.buffers import offsets_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.refusals import refuse_long_documents
from sentrank.engine.signals.similarity import posted_vectors, postings, term_matrix
from sentrank.engine.text.unicode import character_kinds
from sentrank.errors import InputError
from sentrank.kernels.compiler import Floats, Ints
from sentrank.kernels.scoring.selection import Candidates, choose_best, choose_diverse
from sentrank.settings import whole_number

DEFAULT_SENTENCES = 3


@dataclass(frozen=True)
class Budget:
    """How long a summary may be, by at most one measure, and how varied."""

    sentences: int | None = None
    words: int | None = None
    chars: int | None = None
    ratio: float | None = None
    diversity: float = 0.0

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Budget":
        """The budget among other named values, such as a command's flags."""
        return cls(
            **{field.name: values[field.name] for field in fields(cls) if field.name in values}
        )

    def __post_init__(self) -> None:
        given = [name for name, value in vars(self).items() if value is not None]
        if len(given := [name for name in given if name != "diversity"]) > 1:
            raise InputError(f"give one budget, not {' and '.join(given)}")
        for name in set(given) - {"ratio"}:
            object.__setattr__(self, name, whole_number(name, getattr(self, name)))
        if not given:
            object.__setattr__(self, "sentences", DEFAULT_SENTENCES)
        if self.ratio is not None:
            object.__setattr__(self, "ratio", _share("ratio", self.ratio, "above 0 and at most 1"))
        object.__setattr__(self, "diversity", _share("diversity", self.diversity, "from 0 to 1"))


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
    documents = owners(sentences.offsets)
    has_none = np.bincount(documents[chosen], minlength=batch.size) == 0
    if has_none.any():  # Where nothing fits, the best that has any text is taken anyway.
        order = ranks + len(ranks) * (sentences.starts == sentences.ends)
        best = np.full(batch.size, order.max(initial=0))
        np.minimum.at(best, documents, order)
        chosen |= has_none[documents] & (order == best[documents])
    counts = np.bincount(documents[chosen], minlength=batch.size)
    return Selection(offsets_of(counts), np.flatnonzero(chosen))


def _costs(batch: Batch, budget: Budget) -> tuple[Ints, Ints]:
    """What each sentence costs, and what each document may spend."""
    offsets = batch.sentences.offsets
    if budget.words is not None:
        return np.diff(batch.words.offsets).clip(1), np.full(batch.size, budget.words)
    if budget.chars is not None:  # Each sentence pays for a joining space; the last needs none.
        starts, ends = batch.code_points
        return ends - starts + 1, np.full(batch.size, budget.chars + 1)
    ones = np.ones(offsets[-1], np.int64)
    if budget.ratio is not None:  # 0.29 · 100 is just under 29 in floating point.
        return ones, (np.diff(offsets) * budget.ratio + 1e-9).astype(np.int64).clip(1)
    return ones, np.full(batch.size, budget.sentences)


def _share(name: str, value: Any, bounds: str) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and 0 <= value <= 1 and (value > 0 or name != "ratio")):
        raise InputError(f"{name} must be a number {bounds}, not {value!r}")
    return float(value)
