"""The sentences that a summary may have: what they cost, and which are the same."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Ints, Keys, inline, signed, step
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.characters import BLANK, SPACE, decode, is_capital
from sentrank.kernels.offsets import count_bytes_outside

NEVER = 2**63 - 1  # The cost of a sentence that no summary may have.
UNPRINTED_BYTES = ((0, BLANK), (0x80, 0xFF))


class Candidates(NamedTuple):
    """The sentences of a batch, and what may be spent on them."""

    data: Bytes
    kinds: Bytes
    sentences: Sentences
    costs: Ints  # For each sentence. If it is empty, each costs 1.
    budgets: Ints  # For each document.


@inline
def cost_of(candidates: Candidates, sentence: int) -> int:
    return candidates.costs[sentence] if len(candidates.costs) else 1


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
