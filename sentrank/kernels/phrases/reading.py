"""Reading the words of a batch as tokens."""

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ids, Ints, kernel, signed, step
from sentrank.jit.simd import all_bits_if
from sentrank.kernels.arrays import STOP, Sentences, Words
from sentrank.kernels.characters import (
    APOSTROPHE,
    BLANK,
    COMMA,
    NINE,
    SMALL_A,
    is_small,
    kind_before,
)
from sentrank.kernels.phrases.symbols import add_symbols, bar, bar_addresses, has_symbols
from sentrank.kernels.phrases.tokens import (
    APART,
    BREAK_BEFORE,
    CAPITALISED,
    LINKING,
    NUMBER,
    OPENING,
    SPACED,
    Tokens,
    after_elision,
    has_break,
    is_linking,
    is_particle,
    link_of,
    shape_of,
)
from sentrank.kernels.text.words import SLACK, find_words

_SMALL_S = SMALL_A + 18
# By ASCII byte. A second capital makes `CAPITALS` of `CAPITALISED`.
_CAPITALS = np.array([byte < 0x80 and chr(byte).isupper() for byte in range(256)], np.uint8)
_SHAPES = np.where(np.arange(256) <= NINE, NUMBER, CAPITALISED * _CAPITALS).astype(np.uint8)


@kernel(writes="tokens")
def fill_tokens(
    data: Bytes,
    kinds: Bytes,
    sentences: Sentences,
    words: Words,
    elides: Bools,
    bodies: Ints,
    tokens: Tokens,
) -> None:
    """For each sentence, `elides` says whether its language joins articles by an apostrophe, and
    `bodies` where its phrases may start."""
    longest = 0
    for sentence in range(len(elides)):
        longest = max(longest, sentences.ends[sentence] - sentences.starts[sentence])
    bounds = np.empty(longest + 1 + SLACK, np.uint32)
    for sentence in range(len(elides)):
        start, end = sentences.starts[sentence], sentences.ends[sentence]
        first, last = words.offsets[sentence], words.offsets[sentence + 1]
        find_words(data, kinds, start, end, bounds, 0)
        add_words(data, kinds, bounds, words.terms, first, last, elides[sentence], tokens)
        if has_symbols(data, start, end):
            add_symbols(data, kinds, first, last, end, words.vocabulary_size, tokens)
            bar_addresses(data, first, last, tokens)
        if bodies[sentence] > start:
            word = first
            while word < last and tokens.starts[word] < bodies[sentence]:
                word += 1
            bar(tokens, first, word, last)
            if word < last:
                tokens.links[word] = OPENING


@step
def add_words(
    data: Bytes,
    kinds: Bytes,
    bounds: Ids,
    terms: Ids,
    first: int,
    last: int,
    elides: bool,
    tokens: Tokens,
) -> None:
    gap = 0
    for word in range(first, last):
        start, end = signed(bounds[2 * (word - first)]), signed(bounds[2 * (word - first) + 1])
        if elides:
            start = after_elision(data, kinds, start, end)
        # One test, as the CPU could not foresee a plural.
        ends_in_s = all_bits_if(data[end - 1] | 0x20 == _SMALL_S)
        if ends_in_s & all_bits_if(not is_small(data[max(end - 2, 0)])) and end - start > 2:
            kind, before = kind_before(data, kinds, end - 1, start)
            end = before if kind == APOSTROPHE else end
        link, wraps, term, lead = OPENING, 0, terms[word], data[start]
        if (gap + 1 == start) & (data[gap] == BLANK) & (word > first):
            link = SPACED
        elif (gap + 2 == start) & (data[gap] == COMMA) & (word > first):
            link = APART
        elif word > first:
            link = link_of(data, kinds, gap, start)
            wraps = BREAK_BEFORE * (link == SPACED and has_break(data, kinds, gap, start))
        if lead < 0x80:
            second = data[min(start + 1, end - 1)] & all_bits_if(end - start > 1)
            shape = signed(_SHAPES[lead]) + (_CAPITALS[lead] & _CAPITALS[second])
            if second >= 0x80 and shape == CAPITALISED:
                shape = shape_of(data, kinds, start, end)
        else:
            shape = shape_of(data, kinds, start, end)
            if lead >= 0xE3 and is_particle(data, kinds, start, end):
                term = np.uint32(STOP)
        is_link = is_linking(data, start, end) & (terms[word] == STOP)
        tokens.starts[word], tokens.ends[word], tokens.terms[word] = start, end, term
        tokens.links[word], tokens.shapes[word] = link, LINKING if is_link else shape
        tokens.wraps[word], gap = wraps, end
