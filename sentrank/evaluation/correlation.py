"""How well one value a sentence agrees with another, in each document."""

import numpy as np

from sentrank.buffers import offsets_of, owners
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.evaluation.correlation import average_ranks, kendall_tau, pearson
from sentrank.threads import lazy


class Correlation:
    """Scores beside ratings, grouped by `offsets`. A sentence with NaN on either side is left out.

    Each measure has a value for each document: NaN where either side is constant.
    """

    def __init__(self, offsets: Ints, scores: Floats, ratings: Floats) -> None:
        known = ~(np.isnan(scores) | np.isnan(ratings))
        self.offsets = offsets_of(known)[offsets]
        self._scores, self._ratings = scores[known], ratings[known]

    @lazy
    def _ranks(self) -> list[Floats]:
        return [average_ranks(self.offsets, side) for side in (self._scores, self._ratings)]

    def spearman(self) -> Floats:
        """Pearson's r between ranks, with ties averaged."""
        return pearson(self.offsets, *self._ranks)

    def kendall(self) -> Floats:
        """Kendall's tau-b between the two rankings."""
        return kendall_tau(self.offsets, *self._ranks)

    def point_biserial(self) -> Floats:
        """Pearson's r between the ratings and scores that take two values."""
        return pearson(self.offsets, -self._ranks[0], self._ratings)

    def has_two_values(self) -> bool:
        """Whether no document has more than two distinct scores."""
        documents = owners(self.offsets)
        unlike_first = self._scores != self._scores[self.offsets[documents]]
        scores, documents = self._scores[unlike_first], documents[unlike_first]
        return not np.any((scores[1:] != scores[:-1]) & (documents[1:] == documents[:-1]))
