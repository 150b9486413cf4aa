"""Whether a stop ends its sentence."""

import numpy as np

from sentrank.jit.compiler import inline, step
from sentrank.jit.simd import (
    BLOCK,
    ONE,
    bytes_within,
    count_bits,
    low_bits,
    lowest_bit,
    masks_of,
    same_bytes,
)
from sentrank.kernels.characters import (
    APOSTROPHE,
    BLANK,
    CAPITAL_I,
    CASELESS,
    CLOSER,
    COLON,
    COMMA,
    DASH,
    DIGIT,
    DOT,
    EXCLAMATION_MARK,
    FIRM_STOP,
    KATAKANA,
    LEFT_PARENTHESIS,
    LINE_BREAK,
    LINE_FEED,
    LOWER,
    MARK,
    PAUSE,
    QUESTION_MARK,
    RIGHT_PARENTHESIS,
    SINGLE_QUOTE,
    SPACE,
    STOP,
    UNSPACED,
    UPPER,
    ZERO,
    decode,
    is_capital,
    is_small,
    kind_at,
    kind_before,
    skip,
    skip_back,
)
from sentrank.kernels.offsets import count_code_points
from sentrank.kernels.text.cues import (
    ABBREVIATION,
    DANGLER,
    EXCLAIMS,
    FOLLOWER,
    LABEL,
    LONGEST_CUE,
    NUMBERED,
    PLACE,
    RESTART,
    SPEECH,
    STARTER,
    SUFFIX,
    TITLE,
    TRAILER,
    Page,
    flags_of,
    next_word,
    writes_ordinals,
)
from sentrank.kernels.text.lines import FEED_BYTES, marker_end
from sentrank.kernels.text.marks import REACH

SURE_WORD = 5  # Letters. Few abbreviations that no list has are as long.
BACKTICK_BYTES = ((0x60, 0x60),)
_BRACKET_CLASSES = (FEED_BYTES, ((0xE3, 0xE3),), ((0x80, 0x80),), ((0x8A, 0x8D),))  # 《》「」
SLASH, SMALL_I, SMALL_S = b"/is"
ELLIPSIS, WIDE_DOT = ord("…"), ord("．")
QUOTATIVE_PARTICLES = tuple(map(ord, "とっのをが"))


@step
def ends_sentence(page: Page, first: int, at: int, stops_end: int, end: int, after: int) -> bool:
    """Whether the sentence from `first` ends with the marks from `at` to `end`.

    The stops proper reach to `stops_end`, and the next text begins at `after`.
    """
    data, kinds = page.data, page.kinds
    stop, stop_end = decode(data, at)
    following = kind_at(data, kinds, after, page.end)[0]
    if following in (PAUSE, CLOSER) or at == first or is_continued(page, stops_end, end, after):
        return False
    if kinds[stop] == FIRM_STOP or (UNSPACED <= following <= KATAKANA and is_mark(stop)):
        return ends_unspaced(page, at, stops_end, end, after)
    if after == end and not lacks_space(page, at, after):
        return False
    if is_in_backticks(page, first, at):
        return False
    if following == DASH:
        after = skip(data, kinds, after, page.end, DASH, DASH)
    word, word_end = next_word(page, after)
    following, second = kind_at(data, kinds, word, page.end)
    cue = flags_of(page, word, word_end) if following <= UPPER else 0
    if word_end < page.end and data[word_end] == DOT and (second == word_end or cue & NUMBERED):
        cue = 0  # An initial or a number's "No.", not the word "A" or "No".
    third = kind_at(data, kinds, second, word_end)[0]
    is_label = following == DIGIT or (third not in (LOWER, MARK) and word_end - word <= 4)
    if following == LOWER and third == UPPER:
        following = UPPER  # "iPhones"
    if following == LOWER and data[after] == LEFT_PARENTHESIS and not is_lower_case(page, first):
        return stop == DOT and word_end < page.end and data[word_end] == COLON  # "(credit: ours)"
    if following == UPPER and data[after] == LEFT_PARENTHESIS and not cue & STARTER:
        cue |= FOLLOWER  # "Acme Inc. (NYSE: ACM)"
    if (
        following == UPPER
        and data[word_end - 1] == SMALL_S
        and closes_place(page, first, at, word_end)
    ):
        cue |= STARTER
    if stop == DOT and stops_end == stop_end:
        return full_stop_ends(page, first, at, end > stops_end, following, cue, is_label)
    if stop in (DOT, ELLIPSIS) and data[stops_end - 1] not in (QUESTION_MARK, EXCLAMATION_MARK):
        return following == CASELESS or (following == UPPER and not is_pronoun_i(page, word))
    if following == LOWER:
        is_careless = cue & RESTART != 0 and data[word] == SMALL_I and word_end == word + 1
        return end == stops_end and (is_careless or is_lower_case(page, first))
    if not cue & STARTER and flags_of(page, token_start(page, first, at)[0], at) & EXCLAIMS:
        return stop != EXCLAMATION_MARK
    if end > stops_end and names_speaker(page, word_end):
        return False
    return cue & STARTER != 0 or not is_aside(page, first, at, end)


@step
def full_stop_ends(
    page: Page, first: int, at: int, is_closed: bool, following: int, cue: int, is_label: bool
) -> bool:
    """The rules for one full stop. The rest describes the next word; a label is "3" or "S1"."""
    data, kinds = page.data, page.kinds
    is_spaced = data[at - 1] == BLANK
    end = at - is_spaced
    start, is_dotted = token_start(page, first, end)
    flags = flags_of(page, start, end)
    if flags == 0 and not is_dotted:  # "l'Avv."
        part = skip_back(data, kinds, end, start, LOWER, MARK)
        is_elided = (
            start < part < end - 1 and kind_before(data, kinds, part, start)[0] == APOSTROPHE
        )
        flags = flags_of(page, part, end) & (TITLE | ABBREVIATION | NUMBERED) if is_elided else 0
    flags &= ~(RESTART | EXCLAIMS | PLACE)
    letters = count_code_points(data, start, end)
    last, last_start = kind_before(
        data, kinds, skip_back(data, kinds, end, start, MARK, MARK), start
    )
    is_single = last_start == start
    if start <= first + 1 and (marker_end(page, first) > at or (is_single and last == UPPER)):
        return False
    if (
        first < start <= first + 4
        and marker_end(page, first) == start - 1
        and marker_end(page, start) > at
    ):
        return False  # "• 1. Rinse"
    if is_closed:
        return following != LOWER and (flags & ~STARTER == 0 or following == UPPER)
    if flags & TITLE and not is_spaced:
        return False
    if following == LOWER:
        is_word = not (flags & (TITLE | ABBREVIATION | TRAILER | NUMBERED) or is_dotted)
        if not is_word or is_single or (last == DIGIT and not is_spaced and end - start < 3):
            return is_spaced and is_word
        is_sure = letters >= SURE_WORD and not writes_ordinals(page)
        is_restart = cue & RESTART != 0 and letters > 1 and (last == LOWER or letters > 3)
        return (
            is_spaced
            or is_lower_case(page, first)
            or ((is_sure or is_restart) and not is_bracketed(page, first, start))
        )
    if last <= UPPER and letters < SURE_WORD and not cue & STARTER and start > first:
        is_opening = data[start - 1] == LEFT_PARENTHESIS
        if is_opening or (following == DIGIT and is_bracketed(page, first, start)):
            return False  # "(pop. 1,200)"
    if flags & NUMBERED and is_label and not cue & STARTER:
        return False
    if following == DIGIT and flags_of(page, max(start, end - 3), end) & SUFFIX:
        return False
    if flags & TRAILER and (last == LOWER or not flags & ABBREVIATION):
        is_opening = (
            at - first < 20 and flags_of(page, first, next_word(page, first)[1]) & PLACE != 0
        )
        return following in (UPPER, CASELESS) and not cue & FOLLOWER and not is_opening
    if is_spaced and not flags & (TITLE | ABBREVIATION):
        return True
    if flags & (TITLE | ABBREVIATION) or is_dotted:
        return cue & STARTER != 0
    if is_single and last <= UPPER:
        return cue & STARTER != 0 or (following == UPPER and is_labelled(page, first, start))
    if is_single and data[start] == ZERO + 1 and start - 2 > first and data[start - 2] == COLON:
        return False  # "Steps: 1. Rinse"
    if last == DIGIT and end - start <= 3 and writes_ordinals(page):
        return cue & STARTER != 0 or is_labelled(page, first, start)
    return True


@step
def lacks_space(page: Page, at: int, after: int) -> bool:
    """Whether a stop stands between two words with no space, as in "ended.The"."""
    data, kinds = page.data, page.kinds
    end = skip(data, kinds, after, min(page.end, after + LONGEST_CUE), LOWER, MARK)
    if end >= page.end or data[end] not in (BLANK, COMMA, SINGLE_QUOTE):
        return False
    if flags_of(page, after, end) & STARTER:
        last = kind_before(data, kinds, at, page.start)[0]
        return last in (LOWER, CLOSER) or (last == DIGIT and end - after > 1)
    start = skip_back(data, kinds, at, max(page.start, at - LONGEST_CUE), LOWER, LOWER)
    kind, second = kind_at(data, kinds, after, end)
    is_capitalised = (
        kind == UPPER and end - second > 2 and skip(data, kinds, second, end, LOWER, LOWER) == end
    )
    return (
        is_capitalised
        and at - start >= SURE_WORD
        and start > page.start
        and data[start - 1] == BLANK
        and not is_dotted_name(page, start, after, end)
    )


@inline
def is_dotted_name(page: Page, start: int, after: int, end: int) -> bool:
    """Whether "pathlib.Path" repeats itself, or stands between two words such as "a" and "to"."""
    data, limit = page.data, max(page.start, start - LONGEST_CUE)
    if data[start] == data[after] | 0x20 and same_bytes(data, start + 1, data, after + 1, 3):
        return True
    before = skip_back(data, page.kinds, start - 1, limit, LOWER, UPPER)
    word, word_end = next_word(page, end)
    is_verb = word_end - word > 2 or data[word_end - 1] == SMALL_S  # "was", "is"
    flags = flags_of(page, before, start - 1) & flags_of(page, word, word_end)
    return flags & DANGLER != 0 and not is_verb


@inline
def is_in_backticks(page: Page, first: int, at: int) -> bool:
    """Whether a stop lies in inline code. Older texts open quotations with a backtick too."""
    data, start = page.data, max(first, at - BLOCK)
    if count_bits(bytes_within(data, start, BACKTICK_BYTES) & low_bits(at - start)) % 2 == 0:
        return False
    close = at + lowest_bit(bytes_within(data, at, BACKTICK_BYTES))
    return (
        close < min(at + BLOCK, page.end)
        and data[close - 1] > BLANK
        and kind_at(data, page.kinds, close + 1, page.end)[0] > KATAKANA
        and (close + 1 == page.end or data[close + 1] != data[close])
    )


@step
def is_continued(page: Page, stops_end: int, end: int, after: int) -> bool:
    """Whether a slash follows, or a source in brackets with the real stop: `why?" (Alder 12).`"""
    data = page.data
    if data[after] == LEFT_PARENTHESIS and end > stops_end:
        for close in range(after, min(page.end - 1, after + 2 * LONGEST_CUE)):
            if data[close] == RIGHT_PARENTHESIS:
                return data[close + 1] in (DOT, COMMA)
    return data[after] == SLASH and after + 1 < page.end and data[after + 1] == BLANK


@step
def closes_place(page: Page, first: int, at: int, next_end: int) -> bool:
    """Whether "in the U.S." comes before a plural that goes on as a subject does."""
    data, (start, is_dotted) = page.data, token_start(page, first, at)
    if not (
        is_dotted and is_capital(data[start]) and start - 8 > first and next_end + 1 < page.end
    ):
        return False
    article = skip_back(data, page.kinds, start - 1, first, LOWER, LOWER)
    before = skip_back(data, page.kinds, article - 1, first, LOWER, LOWER)
    is_place = (
        start - article == 4
        and before < article - 1
        and flags_of(page, before, article - 1) & PLACE != 0
    )
    verb, verb_end = next_word(page, next_end)
    return (
        is_place and is_small(data[next_end + 1]) and not flags_of(page, verb, verb_end) & DANGLER
    )


@step
def is_bracketed(page: Page, first: int, at: int) -> bool:
    for before in range(at - 1, max(first, at - REACH) - 1, -1):
        if LEFT_PARENTHESIS <= page.data[before] <= RIGHT_PARENTHESIS:
            return page.data[before] == LEFT_PARENTHESIS
    return False


@inline
def token_start(page: Page, first: int, end: int) -> tuple[int, bool]:
    """The start of the word before a full stop, and whether it is dotted like "U.S" or "Ph.D"."""
    data, kinds = page.data, page.kinds
    limit = max(first, end - LONGEST_CUE)
    start = skip_back(data, kinds, end, limit, LOWER, MARK)
    is_dotted = start > limit and data[start - 1] == DOT and is_short(page, start, end)
    while limit < start < end:
        kind, part_end = kind_before(data, kinds, start, limit)
        part = skip_back(data, kinds, part_end, limit, LOWER, MARK)
        if part == part_end or not (data[part_end] == DOT or kind == APOSTROPHE):
            break
        is_dotted &= is_short(page, part, part_end)
        start = part
    return start, is_dotted and end - start > 2


@step
def is_short(page: Page, start: int, end: int) -> bool:
    """Whether a span is one or two letters."""
    for _ in range(2):
        kind, start = kind_at(page.data, page.kinds, start, end)
        if kind > CASELESS:
            return False
        if start == end:
            return True
    return False


@step
def is_labelled(page: Page, first: int, start: int) -> bool:
    """Whether the letter or number at `start` is a name in itself, as in "vitamin C"."""
    data, kinds = page.data, page.kinds
    if start - 2 >= first and data[start - 2] == 0xC2 and data[start - 1] == 0xB0:  # "°C"
        return True
    limit = max(first, start - LONGEST_CUE)
    end = skip_back(data, kinds, start, limit, SPACE, LINE_BREAK)
    word = skip_back(data, kinds, end, limit, LOWER, MARK)
    if data[start] == CAPITAL_I and kind_at(data, kinds, word, end)[0] == LOWER:
        return True
    return flags_of(page, word, end) & LABEL != 0


@inline
def is_mark(stop: int) -> bool:
    return stop in (QUESTION_MARK, EXCLAMATION_MARK)


@inline
def is_pronoun_i(page: Page, at: int) -> bool:
    return page.data[at] == CAPITAL_I and kind_at(page.data, page.kinds, at + 1, page.end)[0] > MARK


@step
def is_lower_case(page: Page, first: int) -> bool:
    """Whether the sentence began without a capital, so that the next one may too."""
    return kind_at(page.data, page.kinds, next_word(page, first)[0], page.end)[0] == LOWER


@inline
def is_aside(page: Page, first: int, at: int, end: int) -> bool:
    """Whether the stop ends a bracket that was opened inside the sentence."""
    if page.data[end - 1] == RIGHT_PARENTHESIS:
        for before in range(at, max(first, at - REACH), -1):
            if page.data[before] == LEFT_PARENTHESIS:
                return True
    return False


@inline
def names_speaker(page: Page, name_end: int) -> bool:
    """Whether a name is followed by a verb such as "asked" and then by a pause or a stop."""
    verb, verb_end = next_word(page, name_end)
    ends_clause = STOP <= kind_at(page.data, page.kinds, verb_end, page.end)[0] <= PAUSE
    return ends_clause and flags_of(page, verb, verb_end) & SPEECH != 0


@step
def ends_unspaced(page: Page, at: int, stops_end: int, end: int, after: int) -> bool:
    """The rules for stops such as "。", which need no space after them."""
    data = page.data
    following = decode(data, after)[0]
    if end > stops_end:
        return after > end or following not in QUOTATIVE_PARTICLES
    if decode(data, at)[0] == WIDE_DOT and after == end and page.kinds[following] == DIGIT:
        return kind_before(data, page.kinds, at, page.start)[0] != DIGIT
    # Speech in 「」 and a title in 《》 stay whole: look for a closing mark before an opening one.
    limit = min(page.end - 2, after + REACH)
    for block in range(after, limit, BLOCK - 2):
        feeds, leads, seconds, thirds = masks_of(data, block, _BRACKET_CLASSES)
        found = feeds | leads & seconds >> ONE & thirds >> np.uint64(2)
        found &= low_bits(min(limit - block, BLOCK - 2))
        if found:
            ahead = block + lowest_bit(found)
            return data[ahead] == LINE_FEED or data[ahead + 2] % 2 == 0
    return True
