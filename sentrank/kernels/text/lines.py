"""What the line breaks of a document mean."""

from sentrank.jit.compiler import inline, step
from sentrank.jit.simd import (
    AHEAD,
    BLOCK,
    ONE,
    bytes_within,
    count_bits,
    low_bits,
    lowest_bit,
    masks_of,
    prefetch,
    same_bytes,
)
from sentrank.kernels.characters import (
    APOSTROPHE,
    BLANK,
    BULLET,
    CAPITAL_A,
    CAPITAL_I,
    CLOSER,
    COLON,
    DASH,
    DIGIT,
    DOT,
    FIRM_STOP,
    HASH,
    KATAKANA,
    LEFT_PARENTHESIS,
    LINE_BREAK,
    LINE_FEED,
    LOWER,
    MARK,
    NINE,
    OPENER,
    OTHER,
    PAUSE,
    QUOTE,
    RIGHT_PARENTHESIS,
    SPACE,
    SPACE_BYTES,
    STAR,
    STOP,
    UPPER,
    ZERO,
    is_capital,
    is_small,
    kind_at,
    kind_before,
    skip,
    skip_back,
    skip_gap,
)
from sentrank.kernels.offsets import count_code_points
from sentrank.kernels.text.cues import (
    DANGLER,
    LABEL,
    LONGEST_CUE,
    STARTER,
    TITLE,
    Page,
    flags_of,
    next_word,
)

# What a single line break is. A blank line always ends a paragraph.
PARAGRAPH_LINES = 0  # The end of a paragraph.
SENTENCE_LINES = 1  # The end of a sentence.
WRAPPED = 2  # A space, unless a heading or a list item ends there.
WRAPPED_INDENTED = 3  # Likewise, and a deeper indent after a sentence opens a paragraph.
DOUBLE_SPACED = 4  # A space, and so is the blank line after a full one.
VERBATIM = 5  # Part of code, which is cut only between runs of lines.
WHOLE = 6  # Part of a row or heading, which is one unit.

WIDEST_WRAP = 160  # Nobody wraps text at more characters than this.
NARROWEST_WRAP = 20
ENOUGH_LINES = 256  # So many first line breaks set the rule; `wrapping` finds the exceptions.

UNDERLINES = tuple(b"=-~_")
ROMAN_DIGITS = tuple(b"ivx")
FEED_BYTES = ((LINE_FEED, LINE_FEED),)
BREAK_BYTES = ((0x0A, 0x0D), (0xC2, 0xC2), (0xE2, 0xE2))  # With the leads of U+0085 and U+2028.


@step
def judged_style(page: Page, lines_end_paragraphs: bool) -> tuple[int, int]:
    """The style and width that the first lines of a page show."""
    style, width = judge_lines(page)
    if not lines_end_paragraphs:
        style = WRAPPED if style >= WRAPPED else SENTENCE_LINES
    return style, width


@step
def line_at(page: Page, start: int) -> tuple[int, int, int]:
    """`next_line`, where a call costs less than compiling it once more."""
    return next_line(page, start)


@inline
def is_visible(byte: int) -> bool:
    """Whether a byte is an ASCII character that is no space or control."""
    return (byte > BLANK) & (byte < 0x7F)


@inline
def next_line(page: Page, start: int) -> tuple[int, int, int]:
    """Where the text of a line ends, where the next begins, and the breaks between (0 if last)."""
    at = start
    while at < page.end:
        prefetch(page.data, at + AHEAD)
        ahead = lowest_bit(bytes_within(page.data, at, BREAK_BYTES))
        at += ahead
        if ahead < BLOCK and at < page.end:
            feeds, spaces = masks_of(page.data, at, (FEED_BYTES, SPACE_BYTES))
            following = at + lowest_bit(~(feeds | spaces))
            is_inside = (at > page.start) & (following < page.end)
            if is_inside and is_visible(page.data[at - 1]) & is_visible(page.data[following]):
                return at, following, count_bits(feeds & low_bits(following - at))
            kind, after = kind_at(page.data, page.kinds, at, page.end)
            if kind == LINE_BREAK:
                following, breaks, _ = skip_gap(page.data, page.kinds, at, page.end)
                end = skip_back(page.data, page.kinds, at, start, SPACE, SPACE)
                return end, following, breaks if following < page.end else 0
            at = after
    return skip_back(page.data, page.kinds, page.end, start, SPACE, SPACE), page.end, 0


@inline
def judge_lines(page: Page) -> tuple[int, int]:
    """A document's style and width: single breaks inside sentences vote against the others."""
    start = skip(page.data, page.kinds, page.start, page.end, SPACE, LINE_BREAK)
    inside = full = others = width = 0
    undecided = 0  # The length of the line before, if only its fullness can tell that it wraps.
    has_stops = has_blank_lines = has_long_lines = continues = False
    for number in range(ENOUGH_LINES):
        end, following, breaks = next_line(page, start)
        has_blank_lines |= breaks > 1
        if breaks == 1 or continues:
            length = count_code_points(page.data, start, end)
            is_plain = is_small(page.data[end - 1] | 0x20)
            is_long, stops = length > WIDEST_WRAP, not is_plain and ends_with_stop(page, end)
            width = width if is_long else max(width, length)
            has_stops, has_long_lines = has_stops | stops, has_long_lines | is_long
            full += not is_long and undecided >= max(NARROWEST_WRAP, 7 * width // 10)
            undecided = 0
            if is_long:
                others += 4 * length // WIDEST_WRAP
            elif is_plain and breaks == 1 and starts_small(page, following):
                inside += 1
            elif breaks != 1 or marker_end(page, following) > following:
                pass
            elif stops and stop_runs_on(page, start, end, following):
                inside += 1
            elif stops:
                others += 1
            elif runs_on(page, end, following):
                inside += 1
            elif not opens_sentence(page, following):
                undecided = length
        if breaks == 0 or inside > 4 + 2 * others:
            break
        if number == 0 and breaks > 1 and has_only_blank_lines(page, following):
            break
        start, continues = following, breaks == 1
    votes = inside + (full if has_stops else 0)  # A list of headlines has full lines too.
    if votes > 0 and 3 * votes >= others:
        return WRAPPED_INDENTED, width
    return PARAGRAPH_LINES if has_long_lines or not has_blank_lines else SENTENCE_LINES, width


@inline
def starts_small(page: Page, at: int) -> bool:
    """Whether `carries_on` holds after any line, with one branch."""
    if at + 2 >= page.end:
        return False
    second = page.data[at + 1]
    is_roman = (
        (second == ROMAN_DIGITS[0]) | (second == ROMAN_DIGITS[1]) | (second == ROMAN_DIGITS[2])
    )
    return is_small(page.data[at]) & is_small(second) & (not is_roman)


@inline
def has_only_blank_lines(page: Page, start: int) -> bool:
    """Whether it is plain that no line break stands alone, so that none would vote."""
    for at in range(
        start - 1, page.end, BLOCK - 2
    ):  # The first and last bytes are neighbours only.
        prefetch(page.data, at + AHEAD)
        feeds, breaks = masks_of(page.data, at, (FEED_BYTES, BREAK_BYTES))
        paired = feeds & (feeds << ONE | feeds >> ONE)
        if breaks & ~paired & ~ONE & low_bits(min(page.end - at, BLOCK - 1)):
            return False
    return True


@inline
def ends_with_stop(page: Page, end: int) -> bool:
    end = skip_back(page.data, page.kinds, end, max(page.start, end - 12), APOSTROPHE, CLOSER)
    return STOP <= kind_before(page.data, page.kinds, end, page.start)[0] <= FIRM_STOP


@step
def stop_runs_on(page: Page, start: int, end: int, following: int) -> bool:
    """Whether the stop at the end of a line plainly ends no sentence, as after "Dr."."""
    data, kinds = page.data, page.kinds
    if is_small(data[following]) and following + 1 < page.end and is_capital(data[following + 1]):
        return False  # "iPhone"
    if kind_at(data, kinds, following, page.end)[0] == LOWER:
        return kind_at(data, kinds, start, end)[0] == UPPER
    if data[end - 1] != DOT:
        return False
    word = skip_back(data, kinds, end - 1, max(start, end - LONGEST_CUE), LOWER, MARK)
    is_initial = start < word == end - 2 and is_capital(data[word]) and data[word - 1] == BLANK
    if is_initial and data[word] != CAPITAL_I:  # After a name or another initial, not "plan B".
        before = skip_back(data, kinds, word - 1, max(start, word - LONGEST_CUE), LOWER, MARK)
        is_name = before == word - 1 or is_capital(data[before])
        return is_name and not (
            flags_of(page, before, word - 1) & LABEL or opens_sentence(page, following)
        )
    return flags_of(page, word, end - 1) & TITLE != 0


@step
def runs_on(page: Page, end: int, following: int) -> bool:
    """Whether the words on the two sides of a line break plainly belong to one sentence."""
    last = kind_before(page.data, page.kinds, end, page.start)[0]
    if kind_at(page.data, page.kinds, following, page.end)[0] == LOWER:
        return page.data[end - 1] != COLON
    if last == PAUSE and page.data[end - 1] != COLON:
        return not opens_sentence(page, following)
    word = skip_back(page.data, page.kinds, end, max(page.start, end - LONGEST_CUE), LOWER, MARK)
    return flags_of(page, word, end) & DANGLER != 0


@step
def opens_sentence(page: Page, at: int) -> bool:
    """Whether a word such as "The" stands here. "I" has its capital anywhere."""
    start, end = next_word(page, at)
    if end - start < 2:
        return start < end and page.data[start] == CAPITAL_A
    return flags_of(page, start, end) & STARTER != 0 and not is_shouted(page, start, end)


@step
def is_shouted(page: Page, start: int, end: int) -> bool:
    """Whether a span has capitals and no small letter."""
    has_capitals = False
    while start < end:
        kind, start = kind_at(page.data, page.kinds, start, end)
        if kind == LOWER:
            return False
        has_capitals |= kind == UPPER
    return has_capitals


@step
def marker_end(page: Page, at: int) -> int:
    """The end of a list marker ("-", "12.", "2.1.", "b)", "(iv)", "##") here, or `at` if none."""
    data, limit = page.data, min(page.end, at + 12)
    kind, after = kind_at(data, page.kinds, at, page.end)
    if kind == BULLET and after - at > 1:
        return after
    if data[at] == HASH:
        while after < limit and data[after] == HASH:
            after += 1
    elif kind != BULLET and kind != DASH and data[at] != STAR:
        after = label_end(page, at + (data[at] == LEFT_PARENTHESIS), limit)
        if after < 0 or after >= limit or data[after] not in (DOT, RIGHT_PARENTHESIS):
            return at
        after += 1 + (
            after + 1 < limit and data[after] == DOT and data[after + 1] == RIGHT_PARENTHESIS
        )
    return after if kind_at(data, page.kinds, after, page.end)[0] == SPACE else at


@step
def label_end(page: Page, at: int, limit: int) -> int:
    """The end of the number or letter that labels a list item, or -1."""
    data = page.data
    end = skip(data, page.kinds, at, limit, DIGIT, DIGIT)
    if at < end <= at + 2:
        while end + 1 < limit and data[end] == DOT and ZERO <= data[end + 1] <= NINE:
            end = skip(data, page.kinds, end + 1, limit, DIGIT, DIGIT)
        return end
    end = at
    while end < limit and data[end] | 0x20 in ROMAN_DIGITS:
        end += 1
    if end > at + 1:
        return end
    is_letter = at + 1 < limit and is_small(data[at] | 0x20)
    # A capital with a full stop is more often an initial.
    return at + 1 if is_letter and (is_small(data[at]) or data[at + 1] == RIGHT_PARENTHESIS) else -1


@inline
def carries_on(page: Page, at: int, after_first_line: bool) -> bool:
    """Whether a wrapped line plainly continues its sentence, as most do.

    It starts with two ASCII letters that label no list item. After the first line of a sentence,
    which may be a heading, they must be small.
    """
    if at + 2 >= page.end or page.data[at + 1] | 0x20 in ROMAN_DIGITS:
        return False
    lead = page.data[at] if after_first_line else page.data[at] | 0x20
    return is_small(lead) and is_small(page.data[at + 1] | 0x20)


@step
def ends_unwrapped(page: Page, width: int, first: int, start: int, end: int, after: int) -> bool:
    """Whether, in wrapped text, the line from `start` to `end` is a heading or precedes an item.

    `first` is the start of the current sentence, and `after` the start of the next line.
    """
    data, kinds = page.data, page.kinds
    kind = kind_at(data, kinds, after, page.end)[0]
    is_short = count_code_points(data, start, end) < 0.5 * width
    if marker_end(page, after) > after:
        introduced = data[end - 1] == COLON or marker_end(page, first) > first
        return introduced or kind == BULLET or data[after] == STAR or (is_short and start == first)
    if is_underline(page, start) or is_underline(page, after):
        return True
    if kind == LOWER or start != first or runs_on(page, end, after):
        return False
    if data[start] == HASH and marker_end(page, start) > start:
        return True
    if end - start > 3 and is_shouted(page, start, end):
        return not is_shouted(page, after, skip(data, kinds, after, page.end, LOWER, SPACE))
    next_length = skip(data, kinds, after, min(page.end, after + width), LOWER, KATAKANA) - after
    has_room = end - start + next_length < 0.7 * width
    return has_room and (is_short or opens_sentence(page, after))


@inline
def is_underline(page: Page, at: int) -> bool:
    """Whether a line starts like "====" or "----"."""
    first = page.data[at]
    return (
        at + 4 <= page.end
        and first in UNDERLINES
        and same_bytes(page.data, at, page.data, at + 1, 3)
    )


@inline
def ends_paragraph(style: int, breaks: int, deeper: bool) -> bool:
    """Whether white space between two sentences ends a paragraph."""
    if breaks == 1:
        return style == PARAGRAPH_LINES or (style == WRAPPED_INDENTED and deeper)
    return breaks > 1


@step
def unspaced_breaks(page: Page, width: int, start: int, end: int, following: int) -> int:
    """In double-spaced text: 1 if the line from `start` to `end` was wrapped, and else 2."""
    data, kinds = page.data, page.kinds
    word_end = skip(data, kinds, following, min(page.end, following + width), LOWER, OTHER)
    length = count_code_points(data, start, end) + count_code_points(data, following, word_end)
    opens_speech = QUOTE <= kind_at(data, kinds, following, page.end)[0] <= OPENER
    if ends_with_stop(page, end) and not stop_runs_on(page, start, end, following):
        return 1 if length >= 0.9 * width and not opens_speech else 2
    return 1 if length >= 0.8 * width or runs_on(page, end, following) else 2
