"""Sums and shares within groups of values."""

import numpy as np

from sentrank.buffers import lengths_of, owners
from sentrank.jit.compiler import Bools, Floats, Ints


def share_of_best(offsets: Ints, values: Floats) -> Floats:
    """Values, none negative, as shares of the largest in their group."""
    best = best_of_group(offsets, values)
    return values / np.where(best > 0, best, 1)


def best_of_group(offsets: Ints, values: Floats) -> Floats:
    """For each value, the largest in its group."""
    padded = np.concatenate([values, [-np.inf]])
    return np.maximum.reduceat(padded, offsets[:-1]).repeat(lengths_of(offsets))


def highest(offsets: Ints, values: Floats) -> Floats:
    """The largest of each group's values, none negative, or 0 if it has none."""
    found: Floats = np.maximum.reduceat(np.append(values, 0), offsets[:-1])
    return found * (lengths_of(offsets) > 0)


def least_of_group(offsets: Ints, values: np.ndarray, among: Bools, otherwise: float) -> np.ndarray:
    """For each value, the least `among` its group's. `otherwise` is at least as large as any."""
    counted = np.concatenate([np.where(among, values, otherwise), [otherwise]])
    return np.minimum.reduceat(counted, offsets[:-1]).repeat(lengths_of(offsets))


def any_within(offsets: Ints, flags: Bools) -> Bools:
    """Whether any flag of each group is set."""
    return lengths_of(flags.nonzero()[0].searchsorted(offsets)) > 0


def sums_within(offsets: Ints, values: np.ndarray) -> Floats:
    return np.bincount(owners(offsets), values, len(offsets) - 1).astype(np.float64)


def logistic(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))
