"""Scores that come from how often terms occur. `offsets` group sentences by document."""

import numpy as np

from sentrank.jit.compiler import Floats, Ids, Ints, inline, kernel, signed
from sentrank.jit.simd import (
    AHEAD,
    BLOCK,
    all_bits_if,
    count_bits,
    items_above,
    low_bits,
    prefetch,
    write_places,
)
from sentrank.kernels.arrays import STOP, Words

_USUAL_TERMS = 48  # Among a block of words.
_BLOCKS_AT_ONCE = 32  # Their terms are copied while they are still in the cache.


@inline
def count_terms(terms: Ids, counts: Ids) -> None:
    """Add a document's terms to `counts`, which then holds tf. Stop words count 0."""
    for term in terms:
        counts[term] += term != STOP


@inline
def clear_counts(terms: Ids, counts: Ids) -> None:
    for term in terms:
        counts[term] = 0


@kernel()
def luhn_scores(offsets: Ints, words: Words, min_count: int, gap: int) -> Floats:
    """The sum of the weights of each sentence's clusters of significant words."""
    scores = np.empty(offsets[-1])
    counts = np.zeros(words.vocabulary_size, np.uint32)
    places = np.empty(len(words.terms) + BLOCK, np.uint32)
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        start, end = words.offsets[first], words.offsets[last]
        for place in range(start, end):  # Counts go on from `start`, so they need no clearing.
            counts[words.terms[place]] = max(signed(counts[words.terms[place]]), start) + 1
        found = counts[STOP] = 0
        for at in range(start, end, BLOCK):
            significant = np.uint64(0)
            for place in range(min(at + BLOCK, end) - 1, at - 1, -1):
                is_significant = counts[words.terms[place]] >= start + min_count
                significant += significant + np.uint64(is_significant)
            write_places(places, found, significant, at, BLOCK // 2)
            found += count_bits(significant)
        places[found], found = end, 0
        for sentence in range(first, last):
            scores[sentence], found = cluster_weights(
                places, found, words.offsets[sentence + 1], gap
            )
    return scores


@inline
def cluster_weights(places: Ids, index: int, end: int, gap: int) -> tuple[float, int]:
    """Sum significant² / words over the clusters from `places[index]` up to the word `end`.

    `places` are those of the significant words. Also returns the index of the next one.
    """
    total, significant, start = 0.0, 0, signed(places[index])
    while places[index] < end:
        place, following = signed(places[index]), signed(places[index + 1])
        closes = all_bits_if((following - place > gap) | (following >= end))
        significant += 1
        total += (significant * significant & closes) / (place - start + 1)
        significant, start = significant & ~closes, start + ((following - start) & closes)
        index += 1
    return total, index


@kernel()
def weighted_tf_sums(offsets: Ints, words: Words, weights: Floats) -> Floats:
    """For each sentence, the sum of tf · weight over the occurrences of terms."""
    scores = np.empty(offsets[-1])
    counts = np.zeros(words.vocabulary_size, np.uint32)
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        terms = words.terms[words.offsets[first] : words.offsets[last]]
        count_terms(terms, counts)
        for sentence in range(first, last):
            total = 0.0
            for term in words.terms[words.offsets[sentence] : words.offsets[sentence + 1]]:
                total += counts[term] * weights[term]
            scores[sentence] = total
        clear_counts(terms, counts)
    return scores


@kernel(writes="terms", usual=0.2)
def drop_stop_words(words: Words, terms: Ids) -> Ints:
    """Copy the other words to `terms`, which needs a block to spare, and return their offsets."""
    offsets = np.empty(len(words.offsets), np.int64)
    before, kept = np.empty(len(words.terms) // BLOCK + 1, np.int64), 0
    masks, copied = np.empty(len(before), np.uint64), 0
    for block in range(len(before)):
        before[block], masks[block] = kept, items_above(words.terms, BLOCK * block, STOP)
        for line in range(0, BLOCK, BLOCK // 4):
            prefetch(words.terms, BLOCK * block + AHEAD // 4 + line)
        write_places(terms, kept, masks[block], BLOCK * block, _USUAL_TERMS)
        kept += count_bits(masks[block])
        if block % _BLOCKS_AT_ONCE == 0 or block == len(before) - 1:
            for index in range(copied, kept):
                terms[index] = words.terms[terms[index]]
            copied = kept
    for sentence in range(len(offsets)):
        block, word = divmod(words.offsets[sentence], BLOCK)
        offsets[sentence] = before[block] + count_bits(masks[block] & low_bits(word))
    return offsets


@kernel()
def document_frequencies(offsets: Ints, words: Words) -> Ints:
    """In how many documents each term occurs. `words` holds no stop words."""
    frequencies = np.zeros(words.vocabulary_size, np.int64)
    last_seen = np.zeros(words.vocabulary_size, np.uint32)
    for document in range(1, len(offsets)):
        start, end = words.offsets[offsets[document - 1]], words.offsets[offsets[document]]
        for term in words.terms[start:end]:
            frequencies[term] += last_seen[term] != document
            last_seen[term] = document
    return frequencies
