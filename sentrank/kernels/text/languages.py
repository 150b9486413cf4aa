"""A quick look at a document's script and function words, which spares most a detector."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Ints, inline, kernel, signed, step
from sentrank.jit.simd import BLOCK, ONE, count_bits, low_bits, masks_of, prefetch
from sentrank.kernels.arrays import Strings
from sentrank.kernels.characters import CASELESS, DIGIT, HIRAGANA, KATAKANA, LOWER, MARK, decode
from sentrank.kernels.text.cues import Cues, Page, flags_of

# Verdicts. A detector is asked about the last two.
UNTOLD, ENGLISH, GERMAN, FRENCH, CHINESE, OTHER_LATIN, OTHER_SCRIPT = range(7)
IS_ENGLISH, IS_GERMAN, IS_FRENCH, IS_FOREIGN = 1, 2, 4, 8  # The flags of a function word.
SAMPLES, SAMPLE_BYTES = 3, 160
ENOUGH_HAN = 24  # Characters of a sample. Japanese has kana among so many.
SHORT_TEXT = 120  # Bytes. It is read as one sample.
_LETTER_LEADS = ((0xC3, 0xE1), (0xE3, 0xEF))  # Beyond ASCII, and without those of punctuation.
TWO, THREE, FOUR = np.arange(2, 5, dtype=np.uint64)
_GLANCED = (*(((byte, byte),) for byte in b" theandwi"), _LETTER_LEADS)
_LAST_LATIN, _MORE_LATIN, _HAN = 0x36F, (0x1E00, 0x1EFF), (0x3400, 0x9FFF)
WORDS, SMALL_WORDS, NUMBERS, LATIN, HAN, KANA, OTHER_LETTERS = range(7)
ENGLISH_WORDS, GERMAN_WORDS, FRENCH_WORDS, FOREIGN_WORDS, ACCENTED, VARIETY, COUNTS = range(7, 14)


class Verdicts(NamedTuple):
    each: Bytes
    highest: int


@kernel(usual=1)
def judge_languages(text: Strings, kinds: Bytes, words: Cues) -> Verdicts:
    """Each third of a document is sampled."""
    verdicts, highest = np.empty(len(text.offsets) - 1, np.uint8), 0
    counts = np.empty(COUNTS, np.int64)
    for document in range(len(verdicts)):
        start, end = text.offsets[document], text.offsets[document + 1]
        samples = SAMPLES if end - start > SHORT_TEXT else 1
        stride, english = (end - start) // samples, 0
        first, size = start + max(stride - SAMPLE_BYTES, 0) // 2, min(stride, SAMPLE_BYTES)
        for sample in range(samples):
            prefetch(text.data, first + sample * stride)
        for sample in range(samples):
            english += glances_english(text.data, first + sample * stride, size)
            if 2 * english >= samples:
                break
        verdict = ENGLISH
        if 2 * english < samples:
            page = Page(text.data, kinds, start, end, words, 0)
            verdict = judge_samples(page, first, stride, samples, counts)
        verdicts[document], highest = verdict, max(highest, verdict)
    return Verdicts(verdicts, highest)


@inline
def glances_english(data: Bytes, start: int, size: int) -> bool:
    """Whether "the", "and", "that" or "with" stands among ASCII letters, as in most samples."""
    for at in range(start, start + size - 4, BLOCK - 5):
        blank, t, h, e, a, n, d, w, i, others = masks_of(data, at, _GLANCED)
        inside, th = low_bits(start + size - at), t & h >> ONE
        if others & inside:
            return False
        three = th & e >> TWO | a & n >> ONE & d >> TWO
        four = th & (a & t >> ONE) >> TWO | w & i >> ONE & th >> TWO
        blank &= inside
        if blank << ONE & (three & blank >> THREE | four & blank >> FOUR):
            return True
    return False


@step
def judge_samples(page: Page, first: int, stride: int, samples: int, counts: Ints) -> int:
    plain = 0
    for count in range(COUNTS):
        counts[count] = 0
    for at in range(first, first + samples * stride, max(stride, 1)):
        plain += count_sample(page, at, at + min(stride, SAMPLE_BYTES), counts)
        if 2 * plain > samples:
            return ENGLISH
    return verdict_of(counts, plain > 0)


@step
def count_sample(page: Page, at: int, end: int, counts: Ints) -> bool:
    """Count letters and whole words, and say whether the sample is plainly English."""
    data, english, foreign = page.data, 0, 0
    word = at if at == page.start else -1  # The start of the current one; the first may be cut.
    first_kind, is_accented = DIGIT, False
    while at < end and data[at] & 0xC0 == 0x80:
        at += 1
    while at <= end:
        code, after = decode(data, at) if at < page.end else (0, at + 1)
        kind = page.kinds[code] + 0
        if kind <= KATAKANA:
            first_kind = kind if at == word else first_kind
            if code <= _LAST_LATIN or _MORE_LATIN[0] <= code <= _MORE_LATIN[1]:
                counts[LATIN] += kind != DIGIT
                is_accented |= code >= 0x80
            elif kind != DIGIT and kind != MARK:
                is_han = _HAN[0] <= code <= _HAN[1]
                counts[HAN if is_han else KANA if kind >= HIRAGANA else OTHER_LETTERS] += 1
                foreign += 1
                if is_han and foreign >= ENOUGH_HAN:
                    break
        else:
            if 0 <= word < at:
                flags = count_word(page, word, at, first_kind, is_accented, counts)
                english, foreign = english + (flags == IS_ENGLISH), foreign + (flags > IS_ENGLISH)
                if english >= 2 + foreign * 4:
                    return True
            word, is_accented = after, False
        at = after
    return False


@inline
def count_word(page: Page, start: int, end: int, kind: int, is_accented: bool, counts: Ints) -> int:
    flags = flags_of(page, start, end) + 0
    counts[WORDS if kind <= CASELESS else NUMBERS] += 1
    counts[SMALL_WORDS] += kind == LOWER
    counts[ACCENTED] += is_accented and kind == LOWER  # Names keep their accents in any language.
    counts[ENGLISH_WORDS] += flags == IS_ENGLISH
    counts[GERMAN_WORDS] += flags & IS_GERMAN != 0
    counts[FRENCH_WORDS] += flags & IS_FRENCH != 0
    counts[FOREIGN_WORDS] += flags > IS_ENGLISH
    if flags & (IS_GERMAN | IS_FRENCH):  # A bit for each such word, by its first and last letters.
        counts[VARIETY] |= 1 << (5 * signed(page.data[start] | 0x20) + page.data[end - 1]) % 63
    return flags


@inline
def verdict_of(counts: Ints, has_english_part: bool) -> int:
    """Text with few English words is no other language until something speaks for one."""
    words, english, foreign = counts[WORDS], counts[ENGLISH_WORDS], counts[FOREIGN_WORDS]
    others = counts[KANA] + counts[OTHER_LETTERS]
    if 5 * (counts[HAN] + counts[KANA]) + 2 * counts[OTHER_LETTERS] > counts[LATIN]:
        is_chinese = 20 * others < counts[HAN] and not has_english_part
        return CHINESE if is_chinese else OTHER_SCRIPT
    for own, verdict in ((counts[GERMAN_WORDS], GERMAN), (counts[FRENCH_WORDS], FRENCH)):
        is_frequent = 14 * own >= words and 4 * own > foreign and own > 4 * english
        if own >= 3 and is_frequent and count_bits(np.uint64(counts[VARIETY])) >= 3:
            return verdict
    signs = foreign + counts[ACCENTED]
    if words >= 4 and signs > english and 16 * signs >= words:
        return OTHER_LATIN
    is_prose = (words if signs else counts[SMALL_WORDS]) >= 25 and 8 * counts[NUMBERS] < words
    if english == 0 and is_prose:
        return OTHER_LATIN
    return ENGLISH if english else UNTOLD
