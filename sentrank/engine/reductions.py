"""Sums and shares within groups of values."""

import numpy as np

from sentrank.buffers import offsets_of, owners
from sentrank.jit.compiler import Bools, Floats, Ints


def share_of_best(offsets: Ints, values: Floats) -> Floats:
    """Values, none negative, as shares of the largest in their group."""
    best = best_of_group(offsets, values)
    return values / np.where(best > 0, best, 1)


def best_of_group(offsets: Ints, values: Floats) -> Floats:
    """For each of some values, none negative, the largest in its group."""
    return np.maximum.reduceat(np.append(values, 0), offsets[:-1]).repeat(np.diff(offsets))


def least_of_group(offsets: Ints, values: np.ndarray, among: Bools, otherwise: float) -> np.ndarray:
    """For each value, the least `among` its group's. `otherwise` is at least as large as any."""
    counted = np.append(np.where(among, values, otherwise), otherwise)
    return np.minimum.reduceat(counted, offsets[:-1]).repeat(np.diff(offsets))


def any_within(offsets: Ints, flags: Bools) -> Bools:
    """Whether any flag of each group is set."""
    return np.diff(offsets_of(flags)[offsets]) > 0


def sums_within(offsets: Ints, values: np.ndarray) -> Floats:
    return np.bincount(owners(offsets), values, len(offsets) - 1).astype(np.float64)
