"""The words of a scan as phrases need them: where each lies, and what joins it to the last."""

from itertools import count
from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, inline, step
from sentrank.jit.simd import load_eight, low_bits
from sentrank.kernels.characters import (
    APOSTROPHE,
    COMMA,
    DIGIT,
    DOT,
    HIRAGANA,
    LINE_BREAK,
    LOWER,
    MARK,
    NINE,
    SMALL_A,
    SPACE,
    UNSPACED,
    UPPER,
    ZERO,
    decode,
    kind_at,
    kind_before,
    skip,
)

# What lies before a word. No phrase crosses the first two, and none starts or ends in the last.
OPENING, APART, SPACED, BOUND = range(4)
PLAIN, CAPITALISED, CAPITALS, NUMBER, LINKING = range(5)
BREAK_BEFORE, BREAK_WITHIN = 1, 2
VARIANTS = 3  # Of a term: "C", "C#" and "C++".

_JOINERS = np.array([*map(ord, "-/&_\u2010\u2011"), DOT])
_PARTICLES = np.array([*map(ord, "的了是和与與及也都就这這那在而被把从從")])
# The stop words that may stand within a phrase: "of", and its like in other languages.
_LINKING_WORDS = "of de des du à en del della dei di da do dos das der von van af av".split()  # noqa: SIM905
_LINKING_KEYS = [
    int.from_bytes(bytes(b | 0x20 for b in w.encode()), "little") for w in _LINKING_WORDS
]
_LINKING_MIXER = next(
    np.uint64(mixer)
    for mixer in (pow(0x9E3779B97F4A7C15, power, 2**64) for power in count(1))
    if len({key * mixer % 2**64 >> 56 for key in _LINKING_KEYS}) == len(_LINKING_KEYS)
)
_LINKING = np.zeros(256, np.uint64)
_LINKING[np.array(_LINKING_KEYS, np.uint64) * _LINKING_MIXER >> np.uint64(56)] = _LINKING_KEYS
_LONGEST_ELISION = 6  # Letters, as in "lorsqu'".
_SMALL_BITS = np.uint64(0x2020202020202020)


class Tokens(NamedTuple):
    """For each word. Articles such as "l'" and the "'s" of a name are no part of it."""

    starts: Ids
    ends: Ids
    terms: Ids  # Below `VARIANTS` times the vocabulary's size. Words in no phrase have `STOP`.
    links: Bytes
    shapes: Bytes
    wraps: Bytes  # Where a line break lies: `BREAK_BEFORE`, `BREAK_WITHIN`, both, or 0.


@inline
def has_break(data: Bytes, kinds: Bytes, at: int, end: int) -> bool:
    return skip(data, kinds, at, end, LOWER, SPACE) < end


@step
def after_elision(data: Bytes, kinds: Bytes, start: int, end: int) -> int:
    at = start
    while at < min(end, start + _LONGEST_ELISION + 1):
        kind, after = kind_at(data, kinds, at, end)
        if kind == APOSTROPHE:
            is_article = at - start == 1 or data[at - 2] | 0x20 in (0x6C, 0x71)  # "ll" or "qu".
            return after if is_article and after < end else start
        at = after
    return start


@step
def link_of(data: Bytes, kinds: Bytes, gap: int, start: int) -> int:
    """Pairs of unspaced letters overlap, and follow one another as spaced words do."""
    if gap >= start:
        return SPACED
    if skip(data, kinds, gap, start, SPACE, LINE_BREAK) == start:
        return SPACED
    code, after = decode(data, gap)
    if code == COMMA and after == start and ZERO <= data[start] <= NINE:
        return BOUND
    for joiner in _JOINERS:
        if code == joiner and after == start:
            return BOUND
    is_article = kind_before(data, kinds, start, gap)[0] == APOSTROPHE and kinds[code] >= SPACE
    if is_article and kind_at(data, kinds, after, start)[0] < MARK:
        return SPACED if data[after] | 0x20 == SMALL_A + 3 else APART  # "d'" is "of".
    return APART


@inline
def shape_of(data: Bytes, kinds: Bytes, start: int, end: int) -> int:
    kind, after = kind_at(data, kinds, start, end)
    if kind == UPPER:
        return CAPITALS if kind_at(data, kinds, after, end)[0] == UPPER else CAPITALISED
    return NUMBER if kind == DIGIT else PLAIN


@inline
def packed(data: Bytes, start: int, end: int) -> np.uint64:
    """The first seven bytes as a number. Small letters and capitals give the same."""
    return (load_eight(data, start) | _SMALL_BITS) & low_bits(8 * min(end - start, 7))


@inline
def is_linking(data: Bytes, start: int, end: int) -> bool:
    key = packed(data, start, end)
    return _LINKING[key * _LINKING_MIXER >> np.uint64(56)] == key


@step
def is_particle(data: Bytes, kinds: Bytes, at: int, end: int) -> bool:
    """Whether it is hiragana, or has one of the commonest function words of Chinese."""
    while at < end:
        code, at = decode(data, at)
        if kinds[code] == HIRAGANA:
            return True
        for particle in _PARTICLES[: len(_PARTICLES) * (kinds[code] == UNSPACED)]:
            if code == particle:
                return True
    return False
