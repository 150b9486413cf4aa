"""Choosing the sentences of a summary."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import (
    Bools,
    Bytes,
    Floats,
    Ids,
    Ints,
    Keys,
    inline,
    kernel,
    signed,
    step,
)
from sentrank.jit.simd import copy_bytes
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.characters import BLANK, SPACE, decode, is_capital
from sentrank.kernels.offsets import count_bytes_outside, longest_group
from sentrank.kernels.scoring.postings import Postings, TermMatrix

UNPRINTED_BYTES = ((0, BLANK), (0x80, 0xFF))


class Candidates(NamedTuple):
    """The sentences of a batch, and what may be spent on them."""

    data: Bytes
    kinds: Bytes
    sentences: Sentences
    costs: Ints  # For each sentence. If it is empty, each costs 1.
    budgets: Ints  # For each document.


class Summary(NamedTuple):
    """What the current document's summary holds so far."""

    sentences: Ids  # In the order in which they were taken.
    seen: Keys  # A hash set of their fingerprints, once two have had the same size.
    state: Ints


# In `Summary.state`: its sentences, the budget left, a bit for each size, and the slots in `seen`,
# which count as negative while they are not in use.
TAKEN, LEFT, SIZES, SLOTS, STATE = range(5)


@kernel()
def choose_best(candidates: Candidates, ranks: Ints) -> Bools:
    """Go through each document's sentences by rank, and take those that still fit."""
    offsets = candidates.sentences.offsets
    chosen, order = np.zeros(len(ranks), np.bool_), np.empty(longest_group(offsets), np.uint32)
    summary = Summary(order, np.empty(2 * len(order), np.uint64), np.empty(STATE, np.int64))
    for document in range(len(offsets) - 1):
        start_summary(candidates, document, ranks, order, summary)
        for place in range(offsets[document + 1] - offsets[document]):
            sentence = signed(order[place])
            if summary.state[LEFT] == 0:
                break
            if fits(candidates, sentence, summary.state[LEFT]):
                chosen[sentence] = take(candidates, sentence, summary)
    return chosen


@inline
def order_by_rank(offsets: Ints, document: int, ranks: Ints, order: Ids) -> None:
    for sentence in range(offsets[document], offsets[document + 1]):
        order[ranks[sentence] - 1] = sentence


@inline
def start_summary(
    candidates: Candidates, document: int, ranks: Ints, order: Ids, summary: Summary
) -> None:
    """Empty the summary, and put the document's sentences in `order`, the best first."""
    offsets, state = candidates.sentences.offsets, summary.state
    order_by_rank(offsets, document, ranks, order)
    state[TAKEN], state[LEFT], state[SIZES] = 0, candidates.budgets[document], 0
    state[SLOTS] = -2 * min(offsets[document + 1] - offsets[document], state[LEFT])


@step
def take(candidates: Candidates, sentence: int, summary: Summary) -> bool:
    """Add a sentence that fits, unless the summary has the same one already."""
    state, size = summary.state, 1 << (printed_size(candidates, sentence) & 63)
    seen = summary.seen[: abs(state[SLOTS])]
    # Sentences whose sizes differ cannot be the same, so at first none is fingerprinted.
    if state[SIZES] & size and state[SLOTS] < 0:
        clear(seen)
        for earlier in range(state[TAKEN]):
            is_new(candidates, signed(summary.sentences[earlier]), seen)
        state[SLOTS] = len(seen)
    if state[SLOTS] > 0 and not is_new(candidates, sentence, seen):
        return False
    summary.sentences[state[TAKEN]] = sentence
    state[TAKEN] += 1
    state[LEFT] -= cost_of(candidates, sentence)
    state[SIZES] |= size
    return True


@kernel(usual=0.2)
def list_chosen(sentences: Sentences, chosen: Bools, ranks: Ints) -> tuple[Ints, Ints]:
    """Offsets that group the chosen sentences by document, and their numbers.

    Where none was chosen, as none fits, the best that has any text is taken anyway.
    """
    offsets, numbers = np.empty(len(sentences.offsets), np.int64), np.empty(len(ranks), np.int64)
    count = offsets[0] = 0
    for document in range(len(offsets) - 1):
        first, last = sentences.offsets[document], sentences.offsets[document + 1]
        for sentence in range(first, last):
            numbers[count] = sentence
            count += chosen[sentence]
        if count == offsets[document] and first < last:
            best = 2 * len(ranks) + 1
            for sentence in range(first, last):
                is_empty = sentences.starts[sentence] == sentences.ends[sentence]
                if ranks[sentence] + len(ranks) * is_empty < best:
                    best, numbers[count] = ranks[sentence] + len(ranks) * is_empty, sentence
            count += 1
        offsets[document + 1] = count
    return offsets, numbers[:count]


@kernel(usual=0.2)
def join_chosen(
    data: Bytes, sentences: Sentences, offsets: Ints, chosen: Ints
) -> tuple[Bytes, Ints, Ints]:
    """Each document's chosen sentences, joined by spaces: the bytes, their offsets, and each
    sentence's index in its document.
    """
    size = 0
    for sentence in chosen:
        size += sentences.ends[sentence] - sentences.starts[sentence] + 1
    text, bounds = np.empty(size, np.uint8), np.empty(len(offsets), np.int64)
    indices = np.empty(len(chosen), np.int64)
    at = bounds[0] = 0
    for document in range(len(offsets) - 1):
        for item in range(offsets[document], offsets[document + 1]):
            start, end = sentences.starts[chosen[item]], sentences.ends[chosen[item]]
            copy_bytes(text, at, data, start, end - start)
            text[at + end - start] = BLANK
            at += end - start + (item + 1 < offsets[document + 1])
            indices[item] = chosen[item] - sentences.offsets[document]
        bounds[document + 1] = at
    return text, bounds, indices


@inline
def cost_of(candidates: Candidates, sentence: int) -> int:
    return candidates.costs[sentence] if len(candidates.costs) else 1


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
                if overlaps[index] < np.inf and cost_of(candidates, first + index) <= left:
                    value = scale * (own[index] - lowest) - diversity * overlaps[index]
                    if value > best_value or (value == best_value and own[index] > own[best]):
                        best, best_value = index, value
            if best < 0:
                break
            overlaps[best] = np.inf  # Out of the running, whether it is admitted or not.
            if fits(candidates, first + best, left) and is_new(candidates, first + best, seen):
                chosen[first + best] = True
                left -= cost_of(candidates, first + best)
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


@inline
def fits(candidates: Candidates, sentence: int, left: int) -> bool:
    has_text = candidates.sentences.starts[sentence] < candidates.sentences.ends[sentence]
    return has_text and cost_of(candidates, sentence) <= left


@inline
def printed_size(candidates: Candidates, sentence: int) -> int:
    """How many of a sentence's characters are ASCII and no white space."""
    start, end = candidates.sentences.starts[sentence], candidates.sentences.ends[sentence]
    return count_bytes_outside(candidates.data, start, end, UNPRINTED_BYTES)


@step
def is_new(candidates: Candidates, sentence: int, seen: Keys) -> bool:
    """Whether a sentence repeats none in the hash set `seen`, which it then joins."""
    start, end = candidates.sentences.starts[sentence], candidates.sentences.ends[sentence]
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
            letter = np.uint64(code + 32 * is_capital(code))
            digest = (digest ^ digest >> np.uint64(31) ^ letter) * np.uint64(0x9E3779B97F4A7C15)
    return digest | np.uint64(1)


@inline
def clear(seen: Keys) -> None:
    for slot in range(len(seen)):
        seen[slot] = 0
