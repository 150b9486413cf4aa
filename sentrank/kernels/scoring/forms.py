"""Whether a span looks like a whole sentence, or like a heading, a name or a date."""

from sentrank.jit.compiler import Bytes, inline
from sentrank.jit.simd import bytes_within, count_bits, low_bits
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.characters import (
    CASELESS,
    DIGIT,
    DOT,
    DOUBLE_QUOTE,
    EXCLAMATION_MARK,
    FIRM_STOP,
    KATAKANA,
    LOWER,
    MARK,
    PAUSE,
    QUESTION_MARK,
    SMALL_BYTES,
    SPACE,
    SPACE_BYTES,
    STOP,
    UNSPACED,
    kind_at,
    kind_before,
)

LONGEST_HEADING = 20  # Words.
PLAIN_WORDS = 3  # With fewer words in lower case, a sentence looks like a name or a date.
IS_HEADING = 4  # A sentence's form is its number of plain words, plus this if it is a heading.


@inline
def form_of(
    data: Bytes, kinds: Bytes, spans: Sentences, sentence: int, last: int, words: int
) -> int:
    """The form of a sentence of so many `words`, in a document that ends before `last`."""
    _, starts, ends, _ = spans
    start, end = starts[sentence], ends[sentence]
    is_heading = not is_punctuated(data, kinds, start, end) and words <= LONGEST_HEADING
    if is_heading and sentence + 1 < last:  # A clause goes on in lower case.
        is_heading = kind_at(data, kinds, starts[sentence + 1], ends[sentence + 1])[0] != LOWER
    return plain_words(data, kinds, start, end) + IS_HEADING * is_heading


@inline
def is_punctuated(data: Bytes, kinds: Bytes, start: int, end: int) -> bool:
    """Whether a span ends in a pause, or has a stop after its last letter, as in `so." [3]`."""
    at, in_number = end, False
    if end - start > 1:
        last = data[end - 1 - (data[end - 1] == DOUBLE_QUOTE)]
        if (last == DOT) | (last == QUESTION_MARK) | (last == EXCLAMATION_MARK):
            return True  # As most sentences do.
    while at > start:
        kind, before = kind_before(data, kinds, at, start)
        if kind <= KATAKANA and kind != DIGIT:
            break
        if kind == FIRM_STOP or (kind == STOP and not in_number) or (kind == PAUSE and at == end):
            return True
        at, in_number = before, kind == DIGIT
    return False


@inline
def plain_words(data: Bytes, kinds: Bytes, at: int, end: int) -> int:
    """How many words start with no capital or digit, up to `PLAIN_WORDS`."""
    if (
        count_bits(
            bytes_within(data, at, SPACE_BYTES)
            & bytes_within(data, at + 1, SMALL_BYTES)
            & low_bits(max(end - at - 1, 0))
        )
        >= PLAIN_WORDS
    ):
        return PLAIN_WORDS  # As in most sentences.
    count, previous = 0, SPACE
    while at < end and count < PLAIN_WORDS:
        kind, at = kind_at(data, kinds, at, end)
        count += UNSPACED <= kind <= KATAKANA or (previous > MARK and kind in (LOWER, CASELESS))
        previous = kind
    return count
