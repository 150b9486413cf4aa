"""Correlations within each document. `offsets` group finite values; NaN is an undefined result."""

import numpy as np

from sentrank.jit.compiler import Floats, Ids, Ints, inline, kernel
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.scoring.ranking import sort_best_first


@kernel()
def average_ranks(offsets: Ints, values: Floats) -> Floats:
    """Ranks from 1, highest value first. Equal values share the mean of their ranks."""
    ranks = np.empty(len(values))
    order = np.empty(longest_group(offsets), np.uint32)
    spare = np.empty(len(order), np.uint32)
    for document in range(len(offsets) - 1):
        first = offsets[document]
        own = values[first : offsets[document + 1]]
        sort_best_first(values[first:], order[: len(own)], spare)
        start = 0
        for end in range(1, len(own) + 1):
            if end == len(own) or own[order[end]] != own[order[start]]:
                for place in range(start, end):
                    ranks[first + order[place]] = (start + 1 + end) / 2
                start = end
    return ranks


@kernel()
def pearson(offsets: Ints, left: Floats, right: Floats) -> Floats:
    """Pearson's r."""
    results = np.empty(len(offsets) - 1)
    for document in range(len(results)):
        first, last = offsets[document], offsets[document + 1]
        left_mean, left_range = mean_and_range(left[first:last])
        right_mean, right_range = mean_and_range(right[first:last])
        products = left_squares = right_squares = 0.0
        for item in range(first, last):  # Dividing keeps squares finite, and makes constants NaN.
            x, y = (left[item] - left_mean) / left_range, (right[item] - right_mean) / right_range
            products += x * y
            left_squares += x * x
            right_squares += y * y
        r = products / np.sqrt(left_squares * right_squares)
        results[document] = np.sign(r) if abs(r) > 1 else r
    return results


@inline
def mean_and_range(values: Floats) -> tuple[float, float]:
    total, lowest, highest = 0.0, np.inf, -np.inf
    for value in values:
        total, lowest, highest = total + value, min(lowest, value), max(highest, value)
    return total / len(values), highest - lowest


@kernel()
def kendall_tau(offsets: Ints, left: Floats, right: Floats) -> Floats:
    """Tau-b between two sets of average ranks, in n log n steps."""
    results = np.empty(len(offsets) - 1)
    order = np.empty(longest_group(offsets), np.uint32)
    tree = np.empty(len(order) + 1, np.uint32)
    for document in range(len(results)):
        first, last = offsets[document], offsets[document + 1]
        xs, ys, size = left[first:last], right[first:last], last - first
        sort_best_first(left[first:], order[:size], tree)
        for node in range(size + 1):
            tree[node] = 0
        balance = unequal_xs = unequal_ys = passed = 0
        for place in range(size):
            while xs[order[passed]] != xs[order[place]]:  # The tree holds those with a higher x.
                insert(tree, int(ys[order[passed]]), size)
                passed += 1
            rank = int(ys[order[place]])  # Rounded down, unequal average ranks are still unequal.
            balance += passed - count_up_to(tree, rank) - count_up_to(tree, rank - 1)
            unequal_xs += passed
        for place in range(passed, size):
            insert(tree, int(ys[order[place]]), size)
        for y in ys:
            unequal_ys += count_up_to(tree, int(y) - 1)
        results[document] = balance / np.sqrt(float(unequal_xs) * unequal_ys)
    return results


@inline
def insert(tree: Ids, rank: int, size: int) -> None:
    """Count one more item of this rank in a Fenwick tree."""
    while rank <= size:
        tree[rank] += 1
        rank += rank & -rank


@inline
def count_up_to(tree: Ids, rank: int) -> int:
    count = 0
    while rank > 0:
        count += tree[rank]
        rank &= rank - 1
    return count
