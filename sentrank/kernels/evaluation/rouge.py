"""The tokens of ROUGE, and how many of them a summary shares with a reference, in four ways."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ids, Ints, Keys, inline, kernel, step
from sentrank.jit.simd import ONE, count_bits, leading_zeros, low_bits
from sentrank.kernels.characters import KATAKANA, MARK, UNSPACED, kind_at, skip
from sentrank.kernels.scoring.frequency import clear_counts, count_terms
from sentrank.kernels.text.words import plain_words, word_end

STRIP = 64  # Reference tokens whose column of the LCS table fits in one word.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Texts(NamedTuple):
    """Texts as lines of numbered words."""

    offsets: Ints  # Groups lines by text.
    lines: Ints  # Groups words by line.
    words: Ids


class Pairs(NamedTuple):
    """Summaries and references that share a vocabulary, and which is compared with which."""

    summaries: Texts
    references: Texts
    summary_of: Ints  # For each pair.
    reference_of: Ints
    vocabulary_size: int


class Strips(NamedTuple):
    """Room for bit-parallel LCS, a strip of the table at a time."""

    matches: Keys  # For each word of the vocabulary, its places in the strip; else 0.
    columns: Keys  # For each summary token; a 0 bit is where the LCS grows down the column.
    carries: Bytes  # Rows with, for each summary token, what one strip hands to the next.


@kernel(writes="bounds")
def find_tokens(data: Bytes, kinds: Bytes, starts: Ints, ends: Ints, bounds: Ids) -> Ints:
    """Find ROUGE's tokens: words, and each letter of a script without spaces."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    filled = 0
    for span in range(len(starts)):
        at, end = starts[span], ends[span]
        while at < end:
            at, filled, plain = plain_words(data, at, end, bounds, filled, False)
            while not plain:
                start = at
                kind, at = kind_at(data, kinds, at, end)
                if kind < MARK:
                    at = word_end(data, kinds, at, end, kind)
                elif UNSPACED <= kind <= KATAKANA:
                    at = skip(data, kinds, at, end, MARK, MARK)
                if kind <= KATAKANA and kind != MARK:
                    bounds[filled], bounds[filled + 1] = start, at
                    filled += 2
                plain = at + 1 >= end or data[at] | data[at + 1] < 0x80
        offsets[span + 1] = filled // 2
    return offsets


@inline
def text_span(texts: Texts, text: int) -> slice:
    return slice(texts.lines[texts.offsets[text]], texts.lines[texts.offsets[text + 1]])


@inline
def line_span(texts: Texts, line: int) -> slice:
    return slice(texts.lines[line], texts.lines[line + 1])


@kernel()
def unigram_hits(pairs: Pairs) -> Ints:
    """Shared tokens, each at most as often as either side has it."""
    summaries, references, summary_of, reference_of, vocabulary_size = pairs
    hits = np.empty(len(summary_of), np.int64)
    unused = np.zeros(vocabulary_size, np.uint32)
    for pair in range(len(hits)):
        summary = summaries.words[text_span(summaries, summary_of[pair])]
        reference = references.words[text_span(references, reference_of[pair])]
        count_terms(summary, unused)
        found = 0
        for token in reference:
            found += use_up(unused, token, True)
        hits[pair] = found
        clear_counts(summary, unused)
    return hits


@inline
def use_up(unused: Ids, index: np.uint32, wanted: bool) -> bool:
    taken = wanted & (unused[index] > 0)
    unused[index] -= taken
    return taken


@kernel()
def bigram_hits(pairs: Pairs, longest_summary: int) -> Ints:
    """Shared pairs of neighbouring tokens, each at most as often as either side has it."""
    summaries, references, summary_of, reference_of, _ = pairs
    hits = np.empty(len(summary_of), np.int64)
    keys = np.zeros(8 * longest_summary + 1, np.uint64)
    unused = np.zeros(len(keys), np.uint32)
    taken = np.empty(longest_summary, np.uint32)
    for pair in range(len(hits)):
        summary = summaries.words[text_span(summaries, summary_of[pair])]
        reference = references.words[text_span(references, reference_of[pair])]
        table = keys[
            : 8 * len(summary) + 1
        ]  # So sparse that the first probe nearly always ends it.
        for place in range(1, len(summary)):
            slot, key = bigram_slot(table, summary[place - 1], summary[place])
            table[slot] = key
            unused[slot] += 1
            taken[place] = slot
        found = 0
        for place in range(1, len(reference)):
            slot, _ = bigram_slot(table, reference[place - 1], reference[place])
            found += use_up(unused, slot, True)
        hits[pair] = found
        for slot in taken[1 : len(summary)]:
            table[slot] = unused[slot] = 0
    return hits


@inline
def bigram_slot(table: Keys, first: np.uint32, second: np.uint32) -> tuple[np.uint32, np.uint64]:
    """The slot that a bigram has or would get, by linear probing, and its key, which is not 0."""
    half, size = np.uint64(32), np.uint64(len(table))
    key = (np.uint64(first) << half | np.uint64(second)) * _MIXER
    slot = (key >> half) * size >> half
    while (table[slot] != key) & (table[slot] != 0):
        slot = (slot + ONE) % size
    return np.uint32(slot), key


@kernel(writes="strips")
def lcs_hits(pairs: Pairs, strips: Strips) -> Ints:
    """The length of the longest common subsequence. It needs two rows of carries."""
    summaries, references, summary_of, reference_of, _ = pairs
    hits = np.zeros(len(summary_of), np.int64)
    for pair in range(len(hits)):
        summary = summaries.words[text_span(summaries, summary_of[pair])]
        reference = references.words[text_span(references, reference_of[pair])]
        for strip in range((len(reference) + STRIP - 1) // STRIP):
            tokens = reference[STRIP * strip : STRIP * (strip + 1)]
            set_matches(strips.matches, tokens)
            hits[pair] += count_bits(~fill_strip(strips, summary, min(strip, 1), 1))
            clear_matches(strips.matches, tokens)
    return hits


@inline
def set_matches(matches: Keys, tokens: Ids) -> None:
    for place in range(len(tokens)):
        matches[tokens[place]] |= ONE << np.uint64(place)


@inline
def clear_matches(matches: Keys, tokens: Ids) -> None:
    for token in tokens:
        matches[token] = 0


@inline
def fill_strip(strips: Strips, summary: Ids, source: int, target: int) -> np.uint64:
    """Compute a strip's columns from one row of carries into another. Row 0 stays all 0."""
    width = len(strips.columns)
    carried, carries = strips.carries[source * width :], strips.carries[target * width :]
    column = ~np.uint64(0)
    for place in range(len(summary)):
        matched = column & strips.matches[summary[place]]
        partial = column + matched
        total = partial + carried[place]
        carries[place] = (partial < column) | (total < partial)
        strips.columns[place] = column = total | (column ^ matched)
    return column


@kernel(writes="strips")
def union_lcs_hits(pairs: Pairs, strips: Strips, longest_reference: int) -> Ints:
    """Reference tokens in the LCS of their line with any summary line, if the summary has one left.

    It needs a row of carries for each binary digit of the number of strips, and two more.
    """
    summaries, references, summary_of, reference_of, vocabulary_size = pairs
    hits = np.zeros(len(summary_of), np.int64)
    unused = np.zeros(vocabulary_size, np.uint32)
    marked = np.zeros(longest_reference, np.bool_)
    for pair in range(len(hits)):
        summary, reference = summary_of[pair], reference_of[pair]
        count_terms(summaries.words[text_span(summaries, summary)], unused)
        found = 0
        for line in range(references.offsets[reference], references.offsets[reference + 1]):
            tokens = references.words[line_span(references, line)]
            for other in range(summaries.offsets[summary], summaries.offsets[summary + 1]):
                mark_lcs(strips, tokens, summaries.words[line_span(summaries, other)], marked)
            for place in range(len(tokens)):
                found += use_up(unused, tokens[place], marked[place])
                marked[place] = False
        hits[pair] = found
        clear_counts(summaries.words[text_span(summaries, summary)], unused)
    return hits


@step
def mark_lcs(strips: Strips, reference: Ids, summary: Ids, marked: Bools) -> None:
    """Mark the reference's tokens in the LCS that rouge-score picks, going back from the end.

    The table is never stored. Strip s reads the row of carries numbered by the set bits of s, so
    the rows of its binary prefixes survive, and each earlier strip is computed again from those.
    """
    start, remaining = 0, len(summary)
    for last in range((len(reference) - 1) // STRIP, -1, -1):
        for strip in range(start, last + 1):
            tokens = reference[STRIP * strip : STRIP * (strip + 1)]
            source = count_bits(np.uint64(strip))
            target = count_bits(np.uint64(strip + 1)) if strip < last else source + 1
            set_matches(strips.matches, tokens)
            fill_strip(strips, summary[:remaining], source, target)
            if strip == last:
                remaining = trace_back(strips, summary[:remaining], marked[STRIP * last :])
            clear_matches(strips.matches, tokens)
        start = last & (last - 1)


@inline
def trace_back(strips: Strips, summary: Ids, marked: Bools) -> int:
    """Follow the LCS up through a strip, and return how many summary tokens are left."""
    rows = STRIP
    for place in range(len(summary) - 1, -1, -1):
        matches = strips.matches[summary[place]]
        stops = (matches | ~strips.columns[place]) & low_bits(rows)
        if stops == 0:
            return place + 1
        row = STRIP - 1 - leading_zeros(stops)
        is_match = matches >> np.uint64(row) & ONE != 0
        marked[row] |= is_match
        rows = row + 1 - is_match
    return 0
