"""Whether a stop ends its sentence, and which marks after it still belong to that sentence."""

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
    DOUBLE_QUOTE,
    EMOJI,
    EXCLAMATION_MARK,
    FIRM_STOP,
    INVISIBLE,
    KATAKANA,
    LEFT_BRACKET,
    LEFT_PARENTHESIS,
    LINE_BREAK,
    LINE_FEED,
    LOWER,
    MARK,
    NINE,
    OPENER,
    PAUSE,
    QUESTION_MARK,
    QUOTE,
    RIGHT_BRACKET,
    RIGHT_PARENTHESIS,
    SINGLE_QUOTE,
    SPACE,
    STOP,
    UNSPACED,
    UPPER,
    ZERO,
    decode,
    kind_at,
    kind_before,
    skip,
    skip_back,
)
from sentrank.kernels.compiler import inline, step
from sentrank.kernels.text.cues import (
    ABBREVIATION,
    FOLLOWER,
    LABEL,
    LONGEST_CUE,
    NUMBERED,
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
from sentrank.kernels.text.lines import marker_end

REACH = 400  # How many bytes are searched for the other half of a pair of quotes or brackets.
ELLIPSIS, WIDE_DOT = ord("…"), ord("．")
SUPERSCRIPTS = tuple(map(ord, "⁰¹²³⁴⁵⁶⁷⁸⁹"))
CLOSING_QUOTES = tuple(map(ord, "”’»›"))
QUOTATIVE_PARTICLES = tuple(map(ord, "とっのをが"))


@step
def marks_end(page: Page, first: int, at: int) -> tuple[int, int]:
    """From a stop: the end of its run of stops, and the end of what closes the sentence after."""
    data, kinds = page.data, page.kinds
    end = stops_end = skip(data, kinds, decode(data, at)[1], page.end, STOP, FIRM_STOP)
    while True:
        start = skip(data, kinds, end, page.end, SPACE, SPACE)
        kind, after = kind_at(data, kinds, start, page.end)
        if kind <= KATAKANA:
            if start > end or kind != DIGIT or decode(data, start)[0] not in SUPERSCRIPTS:
                return stops_end, end
        elif STOP <= kind <= FIRM_STOP:
            after = skip(data, kinds, after, page.end, STOP, FIRM_STOP)
            if start > end and kind_at(data, kinds, after, page.end)[0] <= KATAKANA:
                return stops_end, end  # ".NET", "...and"
            stops_end = after if stops_end == end else stops_end
        elif kind == EMOJI:
            after = emoji_end(page, after)
        elif kind == OPENER:
            after = footnote_end(page, start)
            if after == start:
                return stops_end, end
        elif kind != CLOSER and not (kind <= QUOTE and closes_quote(page, first, end, start)):
            return stops_end, end
        end = after


@inline
def emoji_end(page: Page, at: int) -> int:
    while True:
        kind, after = kind_at(page.data, page.kinds, at, page.end)
        if kind not in (EMOJI, INVISIBLE, MARK):
            return at
        at = after


@inline
def footnote_end(page: Page, at: int) -> int:
    """The end of a note mark such as "[17]" or "[ 2, 3 ]", or `at` if there is none."""
    data = page.data
    if data[at] == LEFT_BRACKET:
        for close in range(at + 1, min(page.end, at + 16)):
            if data[close] == RIGHT_BRACKET and close > at + 1:
                word = skip(data, page.kinds, close + 1, page.end, SPACE, SPACE)
                is_subject = kind_at(data, page.kinds, word, page.end)[0] == LOWER
                return at if is_subject else close + 1
            if not (COMMA <= data[close] <= NINE or data[close] == BLANK):
                break
    return at


@step
def closes_quote(page: Page, first: int, end: int, at: int) -> bool:
    """Whether the quotation mark at `at` closes the sentence that so far ends at `end`."""
    data = page.data
    code, after = decode(data, at)
    after = skip(data, page.kinds, after, min(page.end, after + 8), APOSTROPHE, QUOTE)
    following = kind_at(data, page.kinds, after, page.end)[0]
    if at == end:
        if following > KATAKANA or code in CLOSING_QUOTES:
            return True
    elif following <= KATAKANA or following == OPENER:
        return False
    if code != DOUBLE_QUOTE:
        return code == SINGLE_QUOTE or code in CLOSING_QUOTES
    # A straight quote with nothing to lean on closes if an odd number came before it.
    count = 0
    for before in range(at - 1, max(page.start, at - REACH) - 1, -1):
        if data[before] == LINE_FEED and before < first:
            break
        count += data[before] == DOUBLE_QUOTE
    return count % 2 == 1


@step
def ends_sentence(page: Page, first: int, at: int, stops_end: int, end: int, after: int) -> bool:
    """Whether the sentence from `first` ends with the marks from `at` to `end`.

    The stops proper reach to `stops_end`, and the next text begins at `after`.
    """
    data, kinds = page.data, page.kinds
    stop, stop_end = decode(data, at)
    following = kind_at(data, kinds, after, page.end)[0]
    if following in (PAUSE, CLOSER) or at == first:
        return False
    if kinds[stop] == FIRM_STOP or (UNSPACED <= following <= KATAKANA and is_mark(stop)):
        return ends_unspaced(page, at, stops_end, end, after)
    if after == end and not lacks_space(page, at, after):
        return False
    if following == DASH:
        after = skip(data, kinds, after, page.end, DASH, DASH)
    word, word_end = next_word(page, after)
    following, second = kind_at(data, kinds, word, page.end)
    cue = flags_of(page, word, word_end) if following == UPPER else 0
    if word_end < page.end and data[word_end] == DOT and (second == word_end or cue & NUMBERED):
        cue = 0  # An initial or a number's "No.", not the word "A" or "No".
    third = kind_at(data, kinds, second, word_end)[0]
    is_label = following == DIGIT or (third not in (LOWER, MARK) and word_end - word <= 4)
    if following == LOWER and third == UPPER:
        following = UPPER  # "iPhones"
    if following == UPPER and data[after] == LEFT_PARENTHESIS and not cue & STARTER:
        cue |= FOLLOWER  # "Acme Inc. (NYSE: ACM)"
    if stop == DOT and stops_end == stop_end:
        return full_stop_ends(page, first, at, end > stops_end, following, cue, is_label)
    if stop in (DOT, ELLIPSIS) and data[stops_end - 1] not in (QUESTION_MARK, EXCLAMATION_MARK):
        return following == CASELESS or (following == UPPER and not is_pronoun_i(page, word))
    if following == LOWER:
        return end == stops_end and is_lower_case(page, first)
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
    last, last_start = kind_before(
        data, kinds, skip_back(data, kinds, end, start, MARK, MARK), start
    )
    is_single = last_start == start
    if start <= first + 1 and (marker_end(page, first) == at + 1 or (is_single and last == UPPER)):
        return False
    if is_closed:
        return following != LOWER and (flags & ~STARTER == 0 or following == UPPER)
    if flags & TITLE and not is_spaced:
        return False
    if following == LOWER:
        is_word = not (flags & (TITLE | ABBREVIATION | TRAILER | NUMBERED) or is_dotted)
        if not is_word or is_single or (last == DIGIT and not is_spaced and end - start < 3):
            return is_spaced and is_word
        return is_spaced or is_lower_case(page, first)
    if flags & NUMBERED and is_label and not cue & STARTER:
        return False
    if following == DIGIT and flags_of(page, max(start, end - 3), end) & SUFFIX:
        return False
    if flags & TRAILER and (last == LOWER or not flags & ABBREVIATION):
        return following in (UPPER, CASELESS) and not cue & FOLLOWER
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
    """Whether a stop stands between a word and a starter with no space, as in "ended.The"."""
    end = skip(page.data, page.kinds, after, min(page.end, after + LONGEST_CUE), LOWER, MARK)
    if end >= page.end or page.data[end] != BLANK or not flags_of(page, after, end) & STARTER:
        return False
    return kind_before(page.data, page.kinds, at, page.start)[0] == LOWER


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
    # Speech in corner brackets stays whole: look for "」" before any "「".
    for ahead in range(after, min(page.end - 2, after + REACH)):
        if data[ahead] == LINE_FEED:
            break
        if data[ahead] == 0xE3 and data[ahead + 1] == 0x80 and 0x8C <= data[ahead + 2] <= 0x8D:
            return data[ahead + 2] == 0x8C
    return True
