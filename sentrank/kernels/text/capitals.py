"""Telling an acronym or a letter, as in "the WHO" and "vitamin D", from the stop word it spells."""

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, Ints, inline, kernel, signed, step
from sentrank.jit.simd import BLOCK, ONE, items_above, lowest_bit
from sentrank.kernels.arrays import STOP
from sentrank.kernels.characters import (
    APOSTROPHE,
    BLANK,
    CAPITAL_A,
    DOT,
    HYPHEN,
    LINE_BREAK,
    LOWER,
    MARK,
    QUESTION_MARK,
    SPACE,
    UPPER,
    decode,
    kind_at,
    kind_before,
    skip_back,
)
from sentrank.kernels.text.spellings import Spans
from sentrank.kernels.text.words import SLACK, find_words

UNSETTLED = 1 << 30  # Added to the number of a term that may yet be a stop word.
SHOUTED_RUN = 3  # So many words in capitals, one after another, are text in capitals.


@kernel(writes="numbers", usual=1.5)
def settle_capitals(spans: Spans, offsets: Ints, english: int, numbers: Ids) -> None:
    """Make each `UNSETTLED` word a term or a stop word. Few spans have one, and are read again."""
    longest = span = 0
    for each in range(len(spans.starts)):
        longest = max(longest, spans.ends[each] - spans.starts[each])
    bounds = np.empty(longest + 1 + SLACK, np.uint32)
    for block in range(0, len(numbers), BLOCK):
        unsettled = items_above(numbers, block, np.uint32(UNSETTLED - 1))
        while unsettled:
            at, unsettled = block + lowest_bit(unsettled), unsettled & unsettled - ONE
            if numbers[at] >= UNSETTLED:
                while offsets[span + 1] <= at:
                    span += 1
                is_english = spans.languages[span] == english
                settle_span(spans, span, offsets[span], at, is_english, bounds, numbers)


@step
def settle_span(
    spans: Spans, span: int, first: int, at: int, is_english: bool, room: Ids, numbers: Ids
) -> None:
    """Settle the word `at`, and the later ones of its span, whose words count from `first`."""
    data, kinds, start, end = spans.data, spans.kinds, spans.starts[span], spans.ends[span]
    if at == first and data[start] == CAPITAL_A and start + 1 < end and data[start + 1] == BLANK:
        numbers[at] = STOP  # The usual case needs no second reading.
        return
    bounds = room[: find_words(data, kinds, start, end, room, 0)]
    is_shouted = is_all_capitals(data, kinds, start, end, len(bounds) // 2)
    for word in range(at - first, len(bounds) // 2):
        if numbers[first + word] >= UNSETTLED:
            is_term = not is_shouted and stands_out(data, kinds, bounds, word, end, is_english)
            numbers[first + word] = numbers[first + word] - UNSETTLED if is_term else STOP


@step
def is_all_capitals(data: Bytes, kinds: Bytes, at: int, end: int, words: int) -> bool:
    """One word with nothing after it, as a query may be, does not count."""
    if words == 1:
        return kind_before(data, kinds, end, at)[0] > MARK and data[end - 1] != QUESTION_MARK
    return not has_kind(data, kinds, at, end, LOWER)


@inline
def has_kind(data: Bytes, kinds: Bytes, at: int, end: int, wanted: int) -> bool:
    while at < end:
        code, at = decode(data, at)
        if kinds[code] == wanted:
            return True
    return False


@step
def stands_out(
    data: Bytes, kinds: Bytes, bounds: Ids, word: int, end: int, is_english: bool
) -> bool:
    start, word_end = signed(bounds[2 * word]), signed(bounds[2 * word + 1])
    run = (
        1
        + capitals_beside(data, kinds, bounds, word, -1)
        + capitals_beside(data, kinds, bounds, word, 1)
    )
    if run >= SHOUTED_RUN:
        return False
    if decode(data, start)[1] < word_end:
        return True
    following = data[word_end] + 0 if word_end < end else 0
    if following == DOT and word_end + 1 < end:  # An initial.
        return False
    if word > 0:
        gap = signed(bounds[2 * word - 1])
        before = kind_before(data, kinds, skip_back(data, kinds, start, gap, SPACE, LINE_BREAK), 0)[
            0
        ]
        if data[start - 1] == DOT or before == APOSTROPHE:  # "U.S", "IT ' S"
            return False
        if before <= MARK:  # But for a title such as "Once Upon A Time", its capital has a reason.
            is_in_title = is_capitalised(data, kinds, bounds, word - 1) & is_capitalised(
                data, kinds, bounds, word + 1
            )
            return not is_in_title or (is_english and data[start] != CAPITAL_A)
    return following == HYPHEN or (is_english and data[start] != CAPITAL_A)


@inline
def is_capitalised(data: Bytes, kinds: Bytes, bounds: Ids, word: int) -> bool:
    return 2 * word < len(bounds) and kinds[decode(data, signed(bounds[2 * word]))[0]] == UPPER


@inline
def capitals_beside(data: Bytes, kinds: Bytes, bounds: Ids, word: int, direction: int) -> int:
    """How many words in capitals follow on one side, with only white space between them."""
    for count in range(SHOUTED_RUN):
        gap, word = 2 * max(word, word + direction) - 1, word + direction
        if not 0 <= word < len(bounds) // 2:
            return count
        start, end = signed(bounds[2 * word]), signed(bounds[2 * word + 1])
        is_spaced = kind_at(data, kinds, signed(bounds[gap]), signed(bounds[gap + 1]))[0] >= SPACE
        if not (is_spaced and is_capitalised(data, kinds, bounds, word)) or has_kind(
            data, kinds, start, end, LOWER
        ):
            return count
    return SHOUTED_RUN
