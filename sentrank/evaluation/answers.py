"""Whether a summary still holds the answer to its question."""

import numpy as np

from sentrank.buffers import decoded, lists_of, owners, strings_of
from sentrank.engine.batch import Batch
from sentrank.engine.text.unicode import fold
from sentrank.jit.compiler import Bools, Floats
from sentrank.kernels.arrays import Strings


class Answers:
    """The `answers` of a batch. Case and the kind of white space do not count."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._answers: dict[int, set[str]] = {}
        offsets, items = lists_of(batch.column("answers"))
        for row, answer in zip(owners(offsets).tolist(), decoded(strings_of(items)), strict=True):
            if plain := _plain(answer):
                self._answers.setdefault(row, set()).add(plain)

    def __bool__(self) -> bool:
        return bool(self._answers)

    @property
    def documents(self) -> list[int]:
        """The rows that have any."""
        return list(self._answers)

    def recall(self, summaries: Strings, given: Bools) -> Floats:
        """1 where a summary has one of its answers, and NaN where either is missing."""
        values, texts = np.full(self._batch.size, np.nan), decoded(summaries)
        for row, answers in self._answers.items():
            summary = _plain(texts[row])
            values[row] = any(answer in summary for answer in answers)
        return np.where(given, values, np.nan)


def _plain(text: str) -> str:
    return " ".join(fold(text).split())
