"""Telling whether the labels that open lines, such as "Ann:", are those of speakers."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Ints, Keys, inline, signed, step
from sentrank.kernels.characters import (
    APOSTROPHE,
    BLANK,
    CASELESS,
    COLON,
    DOT,
    HASH,
    HYPHEN,
    KATAKANA,
    LEFT_BRACKET,
    LEFT_PARENTHESIS,
    LOWER,
    NINE,
    QUESTION_MARK,
    RIGHT_BRACKET,
    RIGHT_PARENTHESIS,
    SPACE,
    STAR,
    UNSPACED,
    ZERO,
    decode,
    kind_at,
    skip,
    skip_back,
)
from sentrank.kernels.offsets import count_bytes_outside
from sentrank.kernels.text.cues import Page, flags_of, word_hash
from sentrank.kernels.text.lines import ends_with_stop, is_shouted

LONGEST_LABEL = 96  # Bytes, with a time before the name or a remark after it.
LONGEST_NAME, LONGEST_UNSPACED_NAME, MOST_WORDS = 48, 15, 5
LONGEST_TITLE = len("Prof.")
SLOTS = 512  # Half of them may be filled. Further labels count as if each stood once.
WIDE_COLON = ord("：")
_NAME_MARKS = (DOT, HYPHEN, HASH, *b"_@")
_QUESTION_BYTES = ((QUESTION_MARK, QUESTION_MARK),)


class Labels(NamedTuple):
    """A hash table of a document's labels."""

    hashes: Keys  # 0 in a free slot.
    counts: Ints


class Census(NamedTuple):
    """What the labelled lines of a document have shown so far."""

    turns: int
    speakers: int
    returns: int  # Turns of a label that stood before.
    spoken: int  # Turns that end with a stop, or are as long as a short sentence.
    stopped: int


@step
def label_at(page: Page, at: int, end: int) -> tuple[int, int, int]:
    """The span of the name that opens a line, and where the rest starts; or `at` three times.

    The page's cues are the words that label something else, such as "Note".
    """
    data, limit = page.data, min(end, at + LONGEST_LABEL)
    start = after_stars(page, after_time(page, at, limit), limit)
    name_end = name_ends(page, start, min(limit, start + LONGEST_NAME))
    after = skip(data, page.kinds, after_stars(page, name_end, limit), limit, SPACE, SPACE)
    after = after_stars(page, after_remark(page, after, limit), limit)
    if name_end == start or after >= limit:
        return at, at, at
    code, after = decode(data, after)
    after = after_stars(page, after, end)
    body = skip(data, page.kinds, after, end, SPACE, SPACE)
    is_label = code == WIDE_COLON or (code == COLON and (body > after or after == end))
    return (
        (start, name_end, body)
        if is_label and not is_field(page, start, name_end)
        else (at, at, at)
    )


@inline
def is_field(page: Page, start: int, end: int) -> bool:
    """Whether its first or its last word names no person, as in "Step 2" and "Side Note"."""
    first_end = skip(page.data, page.kinds, start, end, LOWER, KATAKANA)
    last = skip_back(page.data, page.kinds, end, start, LOWER, KATAKANA)
    return flags_of(page, start, first_end) | flags_of(page, last, end) != 0


@inline
def after_stars(page: Page, at: int, limit: int) -> int:
    """Past the marks of bold type."""
    return at + 2 if at + 2 <= limit and page.data[at] == page.data[at + 1] == STAR else at


@inline
def after_time(page: Page, at: int, limit: int) -> int:
    """Past "[09:15]", "00:12:05" or "[3/1/24, 9:15 PM]", and a dash after it."""
    data, end = page.data, after_remark(page, at, limit)
    if end == at:
        while end < limit and (ZERO <= data[end] <= COLON or data[end] == DOT):
            end += 1
    has_time = False
    for colon in range(at + 1, end - 1):
        has_time |= data[colon] == COLON and ZERO <= data[colon + 1] <= NINE
    while end < limit and data[end] in (BLANK, HYPHEN):
        end += 1
    return end if has_time else at


@inline
def after_remark(page: Page, at: int, limit: int) -> int:
    """Past something in brackets."""
    if at < limit and page.data[at] in (LEFT_PARENTHESIS, LEFT_BRACKET):
        for close in range(at, limit):
            if page.data[close] in (RIGHT_PARENTHESIS, RIGHT_BRACKET):
                return close + 1
    return at


@inline
def name_ends(page: Page, start: int, limit: int) -> int:
    """A name is one word, or a few that have capitals, but for those such as "van"."""
    data, end, at, words, has_letters = page.data, start, start, 0, False
    while at < limit and words < MOST_WORDS:
        word, first_kind = at, kind_at(data, page.kinds, at, limit)[0]
        while at < limit:
            kind, after = kind_at(data, page.kinds, at, limit)
            if (
                kind > KATAKANA
                and data[at] not in _NAME_MARKS
                and (kind != APOSTROPHE or at == word)
            ):
                break
            if UNSPACED <= kind <= KATAKANA and after - start > LONGEST_UNSPACED_NAME:
                return start
            at, has_letters = after, has_letters or kind <= CASELESS or UNSPACED <= kind <= KATAKANA
        if at == word or not has_letters or data[start] in (HYPHEN, DOT):
            break
        if first_kind == LOWER and (words == 0 or at - word > 3):
            return at if words == 0 else end
        end, words = end if first_kind == LOWER else at, words + 1
        if at >= limit or data[at] != BLANK or (data[at - 1] == DOT and at - word > LONGEST_TITLE):
            break
        at += 1
    return end


@inline
def slot_of(labels: Labels, page: Page, start: int, end: int) -> tuple[int, np.uint64]:
    digest = word_hash(page.data, start, end) | np.uint64(1)
    slot = signed(digest >> np.uint64(20)) & (SLOTS - 1)
    while labels.hashes[slot] != 0 and labels.hashes[slot] != digest:
        slot = (slot + 1) & (SLOTS - 1)
    return slot, digest


@step
def count_label(page: Page, at: int, end: int, labels: Labels, census: Census) -> Census:
    """Count in the line from `at` to `end`, if it has a label."""
    start, name_end, body = label_at(page, at, end)
    if body == at:
        return census
    if census.turns == 0:
        for slot in range(SLOTS):
            labels.hashes[slot], labels.counts[slot] = 0, 0
    slot, digest = slot_of(labels, page, start, name_end)
    is_new, stops = labels.counts[slot] == 0, ends_with_stop(page, end)
    if not is_new or 2 * census.speakers < SLOTS:
        labels.hashes[slot] = digest
        labels.counts[slot] += 1 + (census.speakers < 2)  # The first two speak, if any do.
    blanks = end - body - count_bytes_outside(page.data, body, end, ((BLANK, BLANK),))
    return Census(
        census.turns + 1,
        census.speakers + is_new,
        census.returns + (not is_new),
        census.spoken + (stops or blanks >= 3),
        census.stopped + stops,
    )


@step
def is_conversation(page: Page, census: Census, lines: int, opens_text: bool) -> bool:
    """Whether people take turns. `lines` counts from the first label on.

    A glossary has labels that never return, a form has values in place of speech, and an article
    has few labels in many lines.
    """
    turns, speakers, returns, spoken, stopped = census
    if speakers < 2:
        return False
    size = page.end - page.start
    asks = count_bytes_outside(page.data, page.start, page.end, _QUESTION_BYTES) < size
    if returns == 0:
        return opens_text and asks and stopped == turns == lines <= 3
    is_speech = 2 * spoken >= turns or asks
    return is_speech and 4 * returns >= turns and (opens_text or turns >= 6 or 2 * turns >= lines)


@step
def is_speaker(page: Page, start: int, end: int, labels: Labels, is_dense: bool) -> bool:
    """In long turns, a label that stands only once is likelier a part of what is said."""
    count = labels.counts[slot_of(labels, page, start, end)[0]]
    return count > 1 or is_dense or (end - start > 3 and is_shouted(page, start, end))
