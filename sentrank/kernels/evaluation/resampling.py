"""Random sums of the rows of a table, which is given flat, row after row.

The n-th draw is a function of the seed and of n alone, and each column is summed by itself in one
order, so a result depends neither on the other columns nor on the version of a library.
"""

import numpy as np

from sentrank.jit.compiler import Floats, Ints, inline, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def scramble(bits: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@inline
def draw(seed: int, number: int, choices: int) -> int:
    """A seed's `number`-th random whole number below `choices`, which is under 2**32."""
    bits = scramble(scramble(np.uint64(seed)) + np.uint64(number) * _GOLDEN)
    return int((bits >> np.uint64(32)) * np.uint64(choices) >> np.uint64(32))


@kernel()
def random_groups(first: int, count: int, groups: int, seed: int) -> Ints:
    """A group for each of `count` items from the `first` on, by draws that no resample uses."""
    drawn = np.empty(count, np.int64)
    for item in range(count):
        drawn[item] = draw(seed, -1 - first - item, groups)
    return drawn


@kernel()
def resampled_sums(table: Floats, width: int, resamples: int, seed: int, flip: bool) -> Floats:
    """A row of column sums for each resample.

    A resample draws as many rows as there are, with replacement; or, with `flip`, it takes each
    row once, with a random sign.
    """
    rows = len(table) // width
    sums = np.zeros(resamples * width)
    for resample in range(resamples):
        own = sums[resample * width : (resample + 1) * width]
        for turn in range(rows):
            drawn = draw(seed, resample * rows + turn, 2 if flip else rows)
            row = table[(turn if flip else drawn) * width :]
            sign = 2.0 * drawn - 1 if flip else 1.0
            for column in range(width):
                own[np.uint64(column)] += sign * row[np.uint64(column)]
    return sums
