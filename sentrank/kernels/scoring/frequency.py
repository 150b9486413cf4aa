"""Scores that come from how often terms occur. `offsets` group sentences by document."""

import numpy as np

from sentrank.kernels.arrays import STOP, Words
from sentrank.kernels.compiler import Floats, Ids, Ints, inline, kernel, signed
from sentrank.kernels.simd import all_bits_if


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
    places = np.empty(len(words.terms) + 1, np.uint32)
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        start, end = words.offsets[first], words.offsets[last]
        for place in range(start, end):  # Counts go on from `start`, so they need no clearing.
            counts[words.terms[place]] = max(signed(counts[words.terms[place]]), start) + 1
        found = counts[STOP] = 0
        for place in range(start, end):
            places[found] = place
            found += counts[words.terms[place]] >= start + min_count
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
    """Copy the other words to `terms`, which needs one entry to spare, and return their offsets."""
    offsets, kept = np.zeros(len(words.offsets), np.int64), 0
    for sentence in range(len(offsets) - 1):
        for term in words.terms[words.offsets[sentence] : words.offsets[sentence + 1]]:
            terms[kept] = term
            kept += term != STOP
        offsets[sentence + 1] = kept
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
