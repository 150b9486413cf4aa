"""Scores that come from how often terms occur. `offsets` group sentences by document."""

import numpy as np

from sentrank.kernels.arrays import STOP, Words
from sentrank.kernels.compiler import Floats, Ids, Ints, inline, kernel
from sentrank.kernels.simd import ONE, lowest_bit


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
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        terms = words.terms[words.offsets[first] : words.offsets[last]]
        count_terms(terms, counts)
        for sentence in range(first, last):
            own = words.terms[words.offsets[sentence] : words.offsets[sentence + 1]]
            scores[sentence] = cluster_weights(own, counts, min_count, gap)
        clear_counts(terms, counts)
    return scores


@inline
def cluster_weights(terms: Ids, counts: Ids, min_count: int, gap: int) -> float:
    """Sum significant² / words over the clusters of a sentence."""
    total, significant, start, previous = 0.0, 0, 0, 0
    for block in range(0, len(terms), 64):
        places = significant_places(terms[block : block + 64], counts, min_count)
        while places:
            place = block + lowest_bit(places)
            places &= places - ONE
            # Selecting, and not branching: where a cluster ends cannot be predicted.
            opens = (place - previous > gap) | (significant == 0)
            total += significant * significant * opens / (previous - start + 1)
            significant, start = (1, place) if opens else (significant + 1, start)
            previous = place
    return total + significant * significant / (previous - start + 1)


@inline
def significant_places(terms: Ids, counts: Ids, min_count: int) -> np.uint64:
    """A bit for each of up to 64 words."""
    places = np.uint64(0)
    for place in range(len(terms)):
        places |= np.uint64(counts[terms[place]] >= min_count) << np.uint64(place)
    return places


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


@kernel(writes="terms")
def drop_stop_words(words: Words, terms: Ids) -> Ints:
    """Copy the other words to `terms`, which needs one entry to spare, and return their offsets."""
    offsets, kept = np.zeros(len(words.offsets), np.int64), 0
    for sentence in range(len(offsets) - 1):
        for term in words.terms[words.offsets[sentence] : words.offsets[sentence + 1]]:
            terms[np.uint64(kept)] = term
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
