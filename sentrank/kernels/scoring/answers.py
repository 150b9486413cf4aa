"""What a sentence offers beside the words of its query: dates, numbers and names."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Floats, Ids, Ints, Keys, inline, kernel, signed, step
from sentrank.jit.simd import BLOCK, ONE, load_eight, low_bits, lowest_bit, masks_of
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import COLON, DIGIT, KATAKANA, MARK, UNSPACED, UPPER, ZERO, decode
from sentrank.kernels.text.cues import Cues, find_slot, mixed, word_hash
from sentrank.kernels.text.words import ASCII_WORD_BYTES, HIGH_BYTES

# Cues: a month, a number in letters, a word before a place, and one before an hour.
DATE, NUMBER, PLACE, HOUR = 1, 2, 4, 8
MOST_WORDS = 64  # Of a query. Later ones are not compared.
_MIXER, _SMALL_BITS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0x2020202020202020)


class Offers(NamedTuple):
    """For each sentence. Words that the query has are not counted."""

    dates: Floats  # Years, months, days and hours.
    numbers: Floats
    names: Floats  # Runs of words with capitals.
    full_names: Floats  # Those of two words or more.
    places: Floats  # Those after a word such as "in".
    echoes: Floats  # From 0 to 1: the Dice overlap of its words with the query's, stop words too.


@kernel()
def offers_of(
    data: Bytes,
    kinds: Bytes,
    spans: Sentences,
    queries: Strings,
    asked: Ints,
    cues: Cues,
    languages: Ints,
) -> Offers:
    """`asked` and `languages` are those of each row."""
    size = len(spans.starts)
    found = Offers(
        np.zeros(size),
        np.zeros(size),
        np.zeros(size),
        np.zeros(size),
        np.zeros(size),
        np.zeros(size),
    )
    keys, holders = np.empty(MOST_WORDS, np.uint64), np.zeros(MOST_WORDS, np.uint32)
    query, count, known = -1, 0, np.uint64(0)
    for row in range(len(asked)):
        if asked[row] != query:
            query = asked[row]
            count, known = read_keys(queries, kinds, query, keys)
        for sentence in range(spans.offsets[row], spans.offsets[row + 1]):
            at, end = spans.starts[sentence], spans.ends[sentence]
            words = shared = run = before = 0
            while True:
                gap = at
                start, at, kind, key = next_word(data, kinds, at, end)
                if start == at:
                    break
                words += 1
                run *= start - gap <= 2
                slot = find_slot(cues, languages[row], word_hash(data, start, at))
                place = place_of(key, keys, count) if known & bit_of(key) else count
                flags = signed(cues.flags[slot])
                if place < count:
                    shared += is_first_time(holders, place, sentence)
                    run = 0
                elif flags & DATE or is_year(data, start, at):
                    found.dates[sentence] += 1
                elif flags & NUMBER or kind == DIGIT:
                    found.numbers[sentence] += 1
                    found.dates[sentence] += before & HOUR != 0 or is_minutes(data, start, at)
                elif kind == UPPER:
                    run += 1
                    found.names[sentence] += run == 1 + (words == run)  # Any word may come first.
                    found.full_names[sentence] += run == 2
                    found.places[sentence] += before & PLACE != 0
                run, before = run * (kind == UPPER), flags
            found.echoes[sentence] = 2 * shared / max(words + count, 1)
    return found


@inline
def read_keys(queries: Strings, kinds: Bytes, query: int, keys: Keys) -> tuple[int, np.uint64]:
    """Fill in those of a query's distinct words, and give their number and their bits."""
    at, count, known = queries.offsets[query], 0, np.uint64(0)
    while count < MOST_WORDS:
        start, at, _, key = next_word(queries.data, kinds, at, queries.offsets[query + 1])
        if start == at:
            break
        if place_of(key, keys, count) == count:
            keys[count], known = key, known | bit_of(key)
            count += 1
    return count, known


@inline
def bit_of(key: np.uint64) -> np.uint64:
    return ONE << (key >> np.uint64(58))


@inline
def next_word(data: Bytes, kinds: Bytes, at: int, end: int) -> tuple[int, int, int, np.uint64]:
    """Its span, which is empty at the end, the kind of its first character, and its key.

    In a script without spaces, each character is a word.
    """
    letters, high = masks_of(data, at, (ASCII_WORD_BYTES, HIGH_BYTES))
    letters &= low_bits(end - at)
    start = lowest_bit(letters)
    stop = lowest_bit(~letters & ~low_bits(start))
    if stop < BLOCK and not high & low_bits(stop + 1):
        return (
            at + start,
            at + stop,
            signed(kinds[data[at + start]]),
            ascii_key(data, at + start, at + stop),
        )
    return any_word(data, kinds, at, end)


@step
def any_word(data: Bytes, kinds: Bytes, at: int, end: int) -> tuple[int, int, int, np.uint64]:
    start, first, key, highest = at, 0, np.uint64(1), 0
    while at < end:
        code, after = decode(data, at)
        kind = signed(kinds[code])
        if kind > MARK and at > start:
            break
        if kind > KATAKANA:
            start = after
        else:
            first, highest = kind if at == start else first, max(highest, code)
            key = (key ^ np.uint64(folded(code))) * _MIXER
        at = after
        if UNSPACED <= kind <= KATAKANA:
            break
    return start, at, first, key if highest >= 0x80 else ascii_key(data, start, at)


@inline
def ascii_key(data: Bytes, start: int, end: int) -> np.uint64:
    key = np.uint64(0)
    for at in range(start, end, 8):
        key = mixed(key, (load_eight(data, at) | _SMALL_BITS) & low_bits(8 * (end - at)))
    return key


@inline
def folded(code: int) -> int:
    """The same for both cases of nearly all Latin, Greek and Cyrillic letters."""
    if 0x100 <= code < 0x180:  # Here the two cases are neighbours.
        return (code + (0x139 <= code < 0x149 or code > 0x178)) | 1
    if 0x391 <= code < 0x3AC or 0x410 <= code < 0x430:
        return code + 32
    return code | 32 if code < 0x100 else code


@inline
def place_of(key: np.uint64, keys: Keys, count: int) -> int:
    place = 0
    while place < count and keys[place] != key:
        place += 1
    return place


@inline
def is_first_time(holders: Ids, place: int, sentence: int) -> bool:
    is_first = holders[place] != sentence + 1
    holders[place] = sentence + 1
    return is_first


@inline
def is_minutes(data: Bytes, start: int, end: int) -> bool:
    is_after_colon = start >= 2 and data[start - 1] == COLON
    return is_after_colon and ZERO <= data[start - 2] <= ZERO + 9 and end - start in (2, 4)


@inline
def is_year(data: Bytes, start: int, end: int) -> bool:
    """From 1000 to 2099, or a decade such as 1990s."""
    if not 4 <= end - start <= 5 or (end - start == 5 and ZERO <= data[end - 1] <= ZERO + 9):
        return False
    year = 0
    for at in range(start, start + 4):
        if not ZERO <= data[at] <= ZERO + 9:
            return False
        year = 10 * year + data[at] - ZERO
    return 1000 <= year < 2100
