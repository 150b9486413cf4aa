"""Choosing the sentences of a summary."""

from typing import NamedTuple

import numpy as np

from sentrank.kernels.arrays import Sentences
from sentrank.kernels.characters import SPACE, decode, is_capital
from sentrank.kernels.compiler import Bools, Bytes, Floats, Ints, Keys, inline, kernel, signed, step
from sentrank.kernels.offsets import longest_group
from sentrank.kernels.scoring.postings import Postings, TermMatrix


class Candidates(NamedTuple):
    """The sentences of a batch, and what may be spent on them."""

    data: Bytes
    kinds: Bytes
    sentences: Sentences
    costs: Ints  # For each sentence.
    budgets: Ints  # For each document.


@kernel()
def choose_best(candidates: Candidates, ranks: Ints) -> Bools:
    """Go through each document's sentences by rank, and take those that still fit."""
    offsets = candidates.sentences.offsets
    chosen, order = np.zeros(len(ranks), np.bool_), np.empty(longest_group(offsets), np.int64)
    taken = np.empty(2 * len(order), np.uint64)
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        for sentence in range(first, last):
            order[ranks[sentence] - 1] = sentence
        left, seen = candidates.budgets[document], taken[: 2 * (last - first)]
        clear(seen)
        for sentence in order[: last - first]:
            if left > 0 and admit(candidates, sentence, left, seen):
                chosen[sentence] = True
                left -= candidates.costs[sentence]
    return chosen


@kernel()
def choose_diverse(
    candidates: Candidates,
    scores: Floats,
    diversity: float,
    matrix: TermMatrix,
    postings: Postings,
    vectors: Floats,
) -> Bools:
    """Maximal marginal relevance. `vectors` are the sentences' unit vectors, by posting.

    The next sentence has the highest (1 - diversity) · score - diversity · its largest cosine with
    a chosen one, where the scores of a document are scaled to run from 0 to 1.
    """
    offsets = candidates.sentences.offsets
    chosen, longest = np.zeros(len(scores), np.bool_), longest_group(offsets)
    taken, overlaps, cosines = (
        np.empty(2 * longest, np.uint64),
        np.empty(longest),
        np.zeros(longest),
    )
    for document in range(len(offsets) - 1):
        first, size = offsets[document], offsets[document + 1] - offsets[document]
        own, seen = scores[first : first + size], taken[: 2 * size]
        clear(seen)
        lowest, highest, left = np.inf, -np.inf, candidates.budgets[document]
        for index in range(size):
            lowest, highest, overlaps[index] = min(lowest, own[index]), max(highest, own[index]), 0
        scale = (1 - diversity) / (highest - lowest) if highest > lowest else 0.0
        while left > 0:
            best, best_value = -1, -np.inf
            for index in range(size):
                if overlaps[index] < np.inf and candidates.costs[first + index] <= left:
                    value = scale * (own[index] - lowest) - diversity * overlaps[index]
                    if value > best_value or (value == best_value and own[index] > own[best]):
                        best, best_value = index, value
            if best < 0:
                break
            overlaps[best] = np.inf  # Out of the running, whether it is admitted or not.
            if admit(candidates, first + best, left, seen):
                chosen[first + best] = True
                left -= candidates.costs[first + best]
                add_cosines(matrix, postings, vectors, first + best, cosines)
                for index in range(size):
                    overlaps[index], cosines[index] = max(overlaps[index], cosines[index]), 0.0
    return chosen


@inline
def add_cosines(
    matrix: TermMatrix, postings: Postings, vectors: Floats, sentence: int, cosines: Floats
) -> None:
    for entry in range(matrix.rows[sentence], matrix.rows[sentence + 1]):
        column, own = matrix.columns[entry], vectors[postings.places[entry]]
        for posting in range(postings.lists[column], postings.lists[column + 1]):
            cosines[postings.sentences[posting]] += own * vectors[posting]


@step
def admit(candidates: Candidates, sentence: int, left: int, seen: Keys) -> bool:
    """Whether a sentence fits and repeats none in the hash set `seen`, which it then joins."""
    start, end = candidates.sentences.starts[sentence], candidates.sentences.ends[sentence]
    if candidates.costs[sentence] > left or start == end:
        return False
    digest = fingerprint(candidates.data, candidates.kinds, start, end)
    slot = signed(digest >> np.uint64(32)) % len(seen)
    while seen[slot] != 0:
        if seen[slot] == digest:
            return False
        slot = (slot + 1) % len(seen)
    seen[slot] = digest
    return True


@inline
def fingerprint(data: Bytes, kinds: Bytes, at: int, end: int) -> np.uint64:
    """A hash, never 0, that ignores white space and the case of ASCII letters."""
    digest = np.uint64(1)
    while at < end:
        code, at = decode(data, at)
        if kinds[code] < SPACE:
            code += 32 * is_capital(code)
            digest = (digest ^ digest >> np.uint64(31) ^ np.uint64(code)) * np.uint64(
                0x9E3779B97F4A7C15
            )
    return digest | np.uint64(1)


@inline
def clear(seen: Keys) -> None:
    for slot in range(len(seen)):
        seen[slot] = 0
