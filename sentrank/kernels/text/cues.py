"""Words that tell whether a full stop or a line break ends a sentence, and how to look them up."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, Keys, inline, kernel, signed
from sentrank.jit.simd import load_eight, low_bits
from sentrank.kernels.arrays import Strings
from sentrank.kernels.characters import (
    APOSTROPHE,
    LINE_BREAK,
    LOWER,
    MARK,
    OPENER,
    SPACE,
    ZERO,
    skip,
)

TITLE = 1  # "Dr.", "e.g.": never ends a sentence.
ABBREVIATION = 2  # "Inc.": ends one only before a STARTER.
TRAILER = 4  # "etc.", "p.m.": ends one before any capital but a FOLLOWER.
NUMBERED = 8  # "No.": an abbreviation before a number, and else a word.
STARTER = 16  # "The": has a capital only at the start of a sentence.
FOLLOWER = 32  # "Friday", "GMT": carries on after a TRAILER.
LABEL = 64  # "vitamin", "Appendix": a single letter after it is no initial.
DANGLER = 128  # "of", "the": a line that ends with it was wrapped.
SPEECH = 256  # "asked": ties a quoted question to its speaker.
ORDINALS = 512  # On the word "0": the language writes "18. Jahrhundert".
SUFFIX = 1024  # "str": three letters that end an abbreviated word before a number.
RESTART = 2048  # "it": a STARTER in small letters, as careless writers have it.
EXCLAIMS = 4096  # "Yahoo": a name that ends in an exclamation mark.
PLACE = 8192  # "In", "At": opens a phrase of place or time.

SLOTS = 4096
LONGEST_CUE = 32
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Cues(NamedTuple):
    """Hash tables of `SLOTS` entries, one after another for the languages of a batch."""

    hashes: Keys  # 0 in a free slot.
    flags: Ids


class Page(NamedTuple):
    """One document, with the tables that its rules consult."""

    data: Bytes
    kinds: Bytes
    start: int
    end: int
    cues: Cues
    language: int


@kernel(usual=0.3)
def cue_table(words: Strings, flags: Ids) -> Cues:
    """The table of one language; it must have fewer words than `SLOTS`."""
    cues = Cues(np.zeros(SLOTS, np.uint64), np.zeros(SLOTS, np.uint32))
    for word in range(len(flags)):
        digest = word_hash(words.data, words.offsets[word], words.offsets[word + 1])
        slot = find_slot(cues, 0, digest)
        cues.hashes[slot] = digest
        cues.flags[slot] |= flags[word]
    return cues


@inline
def flags_of(page: Page, start: int, end: int) -> int:
    """The flags of the word between two bytes."""
    if end - start > LONGEST_CUE:
        return 0
    return page.cues.flags[find_slot(page.cues, page.language, word_hash(page.data, start, end))]


@inline
def writes_ordinals(page: Page) -> bool:
    digest = mixed(np.uint64(2), np.uint64(ZERO))
    return page.cues.flags[find_slot(page.cues, page.language, digest)] & ORDINALS != 0


@inline
def next_word(page: Page, at: int) -> tuple[int, int]:
    """The span of the word at a byte, past any opening quotes and brackets. It may be empty."""
    limit = min(page.end, at + 2 * LONGEST_CUE)
    at = skip(page.data, page.kinds, at, limit, APOSTROPHE, OPENER)
    at = skip(page.data, page.kinds, at, limit, SPACE, LINE_BREAK)
    return at, skip(page.data, page.kinds, at, limit, LOWER, MARK)


@inline
def word_hash(data: Bytes, start: int, end: int) -> np.uint64:
    digest = np.uint64(end - start + 1)
    for at in range(start, end, 8):
        digest = mixed(digest, load_eight(data, at) & low_bits(8 * (end - at)))
    return digest


@inline
def mixed(digest: np.uint64, eight_bytes: np.uint64) -> np.uint64:
    product = (digest * _MIXER ^ eight_bytes) * _MIXER
    return product ^ product >> np.uint64(32)


@inline
def find_slot(cues: Cues, language: int, digest: np.uint64) -> int:
    slot = signed(digest >> np.uint64(20)) & (SLOTS - 1)
    while True:
        found = cues.hashes[language * SLOTS + slot]
        if found == digest or found == 0:
            return language * SLOTS + slot
        slot = (slot + 1) & (SLOTS - 1)
