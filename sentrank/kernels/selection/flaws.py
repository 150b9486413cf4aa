"""Whether a sentence can stand in a summary by itself, going by its form and its first words."""

from typing import NamedTuple

from sentrank.jit.compiler import Bools, Bytes, Ints, inline, step
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.characters import (
    APOSTROPHE,
    BLANK,
    BULLET,
    CLOSER,
    COLON,
    DASH,
    DIGIT,
    FIRM_STOP,
    HYPHEN,
    LEFT_PARENTHESIS,
    LINE_BREAK,
    MARK,
    OPENER,
    QUESTION_MARK,
    RIGHT_PARENTHESIS,
    SPACE,
    STOP,
    decode,
    kind_at,
    kind_before,
    skip,
    skip_back,
)
from sentrank.kernels.scoring.forms import (
    IS_HEADING,
    PLAIN_WORDS,
    form_of,
    is_punctuated,
    plain_words,
)
from sentrank.kernels.text.cues import Cues, Page, flags_of

# What the words that open a sentence can be. The longest listed opening counts.
LEANING = 1  # "He", "However": it needs the sentence before it.
FREE = 2  # "This paper", "Thanks to": it does not, though a shorter opening is listed.
GREETING = 4  # "Dear", "Thank you": a short sentence with it is a courtesy.
CREDIT = 8  # "Photo by": it credits a picture, so what stands before it is a caption.
NOTICE = 16  # "Last updated", "Click here": it is about the page, not of it.
LABEL = 32  # "Photo", "Figure": with a number or a colon, it makes a CREDIT or a NOTICE count.
UNFINISHED = 64  # "Thank": a longer opening starts so.

SOUND, DANGLES, REPEATS, UNFIT = range(4)  # Flaws, the mildest first.

SCRAP_WORDS = 4
LONGEST_TITLE = 30  # Words, in a paragraph of its own.
LONGEST_GREETING = 16  # Words.
LONGEST_CREDIT = 96  # Bytes.
LONGEST_SPEAKER = 24  # Bytes.
MOST_FURNITURE = 6  # Titles, bylines and datelines above a text's first sentence.
QUESTION_MARKS = (QUESTION_MARK, 0xFF1F, 0x061F)  # Also the wide and the Arabic one.
SEPARATORS = (COLON, 0xFF1A, ord("|"), ord("/"), ord("©"))


class Prose(NamedTuple):
    sentences: Sentences  # By text: a document of a group is one, and so is a section by itself.
    word_offsets: Ints  # Groups all words by sentence.
    unfit: Bools  # For each sentence: whether it is known not to stand alone. It may be empty.
    openings: Cues
    languages: Ints  # For each text, its table among the `openings`.


@step
def flaw_of(data: Bytes, kinds: Bytes, prose: Prose, row: int, sentence: int) -> int:
    """A text's first sentence of prose leans on none, however it opens."""
    spans, text = prose.sentences, group_of(prose.sentences.offsets, sentence, row)
    flaw, first = own_flaw(data, kinds, prose, text, sentence), spans.offsets[text]
    if flaw != DANGLES or sentence > first + MOST_FURNITURE:
        return flaw
    for earlier in range(first, sentence):
        is_furniture = own_flaw(data, kinds, prose, text, earlier) == UNFIT
        if not is_furniture or is_question(data, kinds, spans.starts[earlier], spans.ends[earlier]):
            return DANGLES
    return SOUND


@inline
def group_of(offsets: Ints, item: int, guess: int) -> int:
    low, high = 0, len(offsets) - 1
    if guess < high and offsets[guess] <= item < offsets[guess + 1]:
        return guess
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if offsets[middle] <= item else (low, middle)
    return low


@step
def own_flaw(data: Bytes, kinds: Bytes, prose: Prose, document: int, sentence: int) -> int:
    if len(prose.unfit) and prose.unfit[sentence]:
        return UNFIT
    spans = prose.sentences
    start, end, last = spans.starts[sentence], spans.ends[sentence], spans.offsets[document + 1]
    words = prose.word_offsets[sentence + 1] - prose.word_offsets[sentence]
    form = form_of(data, kinds, spans, sentence, last, words)
    if words <= SCRAP_WORDS or form >= IS_HEADING or form == 0:
        return UNFIT
    page = Page(data, kinds, start, end, prose.openings, prose.languages[document])
    opening = opening_at(page, start, end)
    if opening & (CREDIT | NOTICE) or ends_in_credit(page):
        return UNFIT
    if data[end - 1] == COLON:  # It announces what the summary may not have.
        return UNFIT
    if sentence + 1 < last:
        if spans.paragraphs[sentence + 1] == spans.paragraphs[sentence]:
            if is_credit(page, spans.starts[sentence + 1], spans.ends[sentence + 1]):
                return UNFIT
        elif words <= LONGEST_TITLE and not is_punctuated(data, kinds, start, end):
            return UNFIT
    asks = is_question(data, kinds, start, end)
    if asks or words <= LONGEST_GREETING:
        # In a dialogue, a question that opens a turn often says what the talk is about.
        said = after_speaker(data, start, end)
        greets = (opening if said == start else opening_at(page, said, end)) & GREETING
        if (greets and words <= LONGEST_GREETING) or (asks and said == start):
            return UNFIT
    return DANGLES if opening & LEANING else SOUND


@step
def opening_at(page: Page, at: int, end: int) -> int:
    """The flags of the longest listed opening at a byte, past any quotes and list marks."""
    data, kinds, found, found_end = page.data, page.kinds, 0, at
    while at < end:
        kind, after = kind_at(data, kinds, at, end)
        if not (APOSTROPHE <= kind <= OPENER or DASH <= kind <= BULLET or kind >= SPACE):
            break
        at = after
    start, flags = at, UNFINISHED
    while flags & UNFINISHED and at < end:
        at = skip(data, kinds, at, end, SPACE, LINE_BREAK)
        kind, at = kind_at(data, kinds, at, end)
        if kind <= MARK:
            at = skip(data, kinds, at, end, 0, MARK)
        flags = flags_of(page, start, at)
        is_compound = at + 1 < end and data[at] == HYPHEN and data[at + 1] != BLANK
        if flags & ~UNFINISHED and not is_compound:
            found, found_end = flags, at
    if found & LABEL and not labels(data, kinds, found_end, end):
        return found & LEANING
    return found


@inline
def labels(data: Bytes, kinds: Bytes, at: int, end: int) -> bool:
    """Whether the word before a byte is a label, as in "Photo: ", "Fig. 2." or "Posted 3/4"."""
    at = skip(data, kinds, skip(data, kinds, at, end, STOP, STOP), end, SPACE, SPACE)
    after_number = skip(data, kinds, at, end, DIGIT, DIGIT)
    has_number, at = after_number > at, skip(data, kinds, after_number, end, SPACE, SPACE)
    if at == end:
        return False
    code, after = decode(data, at)
    is_mark = kinds[code] == DASH or (has_number and kinds[code] == STOP)
    return code in SEPARATORS or (is_mark and kind_at(data, kinds, after, end)[0] >= SPACE)


@inline
def is_credit(page: Page, start: int, end: int) -> bool:
    """As "Photo: A. Lee" is. A label before plain words starts a caption of its own."""
    opening = opening_at(page, start, end) if end - start <= LONGEST_CREDIT else 0
    if opening & CREDIT and opening & LABEL:
        return plain_words(page.data, page.kinds, start, end) < PLAIN_WORDS
    return opening & CREDIT != 0


@inline
def ends_in_credit(page: Page) -> bool:
    """As in "A crew clears the road (Photo: A. Lee)."."""
    end = skip_back(page.data, page.kinds, page.end, page.start, STOP, FIRM_STOP)
    if end == page.start or page.data[end - 1] != RIGHT_PARENTHESIS:
        return False
    for at in range(end - 1, max(end - LONGEST_CREDIT, page.start), -1):
        if page.data[at] == LEFT_PARENTHESIS:
            return opening_at(page, at, end) & CREDIT != 0
    return False


@inline
def is_question(data: Bytes, kinds: Bytes, start: int, end: int) -> bool:
    end = skip_back(data, kinds, end, start, APOSTROPHE, CLOSER)
    return (
        end > start and decode(data, kind_before(data, kinds, end, start)[1])[0] in QUESTION_MARKS
    )


@inline
def after_speaker(data: Bytes, start: int, end: int) -> int:
    """Where the words start in "Dr Lee: Come in.", and else `start`."""
    blanks = 0
    for at in range(start + 1, min(start + LONGEST_SPEAKER, end - 1)):
        blanks += data[at] == BLANK
        if data[at] == COLON and data[at + 1] == BLANK and blanks <= 2:
            return at + 2
    return start
