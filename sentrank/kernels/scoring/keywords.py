"""Keywords from a reader's passages. `offsets` group sentences by document."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Floats, Ids, Ints, inline, kernel
from sentrank.kernels.arrays import STOP, Words
from sentrank.kernels.scoring.frequency import clear_counts, count_terms


class Interests(NamedTuple):
    """Weights for terms, in groups. A term may come more than once; its weights add up."""

    offsets: Ints
    terms: Ids
    weights: Floats


class SharedPassages(NamedTuple):
    """Passages that many documents are read for."""

    offsets: Ints  # Groups `holders` by term.
    holders: Ints  # The passages that have the term.
    weights: Floats  # For each passage.
    bounds: Ints  # Groups `left_out` by document.
    left_out: Ints  # The passages that do not count for it.


@kernel()
def shared_terms(
    offsets: Ints, words: Words, documents: Ints, passages: SharedPassages
) -> Interests:
    """For each of the documents: a passage with k of its terms gives each its weight / √k."""
    bounds = np.zeros(len(documents) + 1, np.int64)
    terms, weights = np.empty(len(words.terms), np.uint32), np.empty(len(words.terms))
    latest_document = np.zeros(words.vocabulary_size, np.int64)  # Counted from 1.
    counts, found = np.zeros(len(passages.weights), np.int64), 0
    for index in range(len(documents)):
        document = documents[index]
        first, last = words.offsets[offsets[document]], words.offsets[offsets[document + 1]]
        for term in words.terms[first:last]:
            is_wanted = passages.offsets[term] < passages.offsets[term + 1]
            if is_wanted and latest_document[term] <= document:
                latest_document[term], terms[found] = document + 1, term
                found += 1
                for holder in range(passages.offsets[term], passages.offsets[term + 1]):
                    counts[passages.holders[holder]] += 1
        for place in range(passages.bounds[document], passages.bounds[document + 1]):
            counts[passages.left_out[place]] = 0
        for entry in range(bounds[index], found):
            term, total = terms[entry], 0.0
            for passage in passages.holders[passages.offsets[term] : passages.offsets[term + 1]]:
                if counts[passage]:
                    total += passages.weights[passage] / np.sqrt(counts[passage] + 0.0)
            weights[entry] = total
        for term in terms[bounds[index] : found]:
            for holder in range(passages.offsets[term], passages.offsets[term + 1]):
                counts[passages.holders[holder]] = 0
        bounds[index + 1] = found
    return Interests(bounds, terms[:found], weights[:found])


@kernel()
def own_terms(offsets: Ints, words: Words, passages: Words, documents: Ints) -> tuple[Ints, Ids]:
    """The distinct terms of each passage that its document has, and offsets that group them.

    `documents`, one for each passage, are in rising order.
    """
    bounds = np.zeros(len(documents) + 1, np.int64)
    terms = np.empty(len(passages.terms), np.uint32)
    latest_document = np.zeros(words.vocabulary_size, np.int64)  # Both are counted from 1.
    latest_passage = np.zeros(words.vocabulary_size, np.int64)
    found = 0
    for passage in range(len(documents)):
        document = documents[passage]
        if passage == 0 or document != documents[passage - 1]:
            first, last = offsets[document], offsets[document + 1]
            for term in words.terms[words.offsets[first] : words.offsets[last]]:
                latest_document[term] = document + 1
        for term in passages.terms[passages.offsets[passage] : passages.offsets[passage + 1]]:
            is_own = term != STOP and latest_document[term] == document + 1
            if is_own and latest_passage[term] <= passage:
                latest_passage[term], terms[found] = passage + 1, term
                found += 1
        bounds[passage + 1] = found
    return bounds, terms[:found]


@kernel()
def resemblances(readers: Interests, models: Ints, vocabulary_size: int) -> Floats:
    """The cosine between each reader's interests and those of the reader that `models` names."""
    cosines = np.zeros(len(models))
    model, other = np.zeros(vocabulary_size), np.zeros(vocabulary_size)
    model_square = 0.0
    for reader in range(len(models)):
        if reader == 0 or models[reader] != models[reader - 1]:
            add_interests(readers, models[reader], model)
            model_square = dot(readers, models[reader], model)
        add_interests(readers, reader, other)
        lengths = np.sqrt(model_square) * np.sqrt(dot(readers, reader, other))
        if lengths > 0:
            cosines[reader] = dot(readers, reader, model) / lengths
        clear_interests(readers, reader, other)
        if reader + 1 < len(models) and models[reader] != models[reader + 1]:
            clear_interests(readers, models[reader], model)
    return cosines


@kernel()
def keyword_sums(offsets: Ints, words: Words, interests: Interests, frequent: float) -> Floats:
    """For each sentence, the sum over its distinct terms of interest + frequent · (1 - 1/tf)."""
    sums = np.empty(offsets[-1])
    counts, weights = np.zeros(words.vocabulary_size, np.uint32), np.zeros(words.vocabulary_size)
    latest_sentence = np.zeros(words.vocabulary_size, np.int64)  # Counted from 1.
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        terms = words.terms[words.offsets[first] : words.offsets[last]]
        count_terms(terms, counts)
        add_interests(interests, document, weights)
        for sentence in range(first, last):
            total = 0.0
            for term in words.terms[words.offsets[sentence] : words.offsets[sentence + 1]]:
                weight = weights[term] + frequent * (1 - 1 / max(counts[term], np.uint32(1)))
                total += weight * (latest_sentence[term] <= sentence)
                latest_sentence[term] = sentence + 1
            sums[sentence] = total
        clear_counts(terms, counts)
        clear_interests(interests, document, weights)
    return sums


@inline
def add_interests(interests: Interests, group: int, vector: Floats) -> None:
    for entry in range(interests.offsets[group], interests.offsets[group + 1]):
        vector[interests.terms[entry]] += interests.weights[entry]


@inline
def clear_interests(interests: Interests, group: int, vector: Floats) -> None:
    for entry in range(interests.offsets[group], interests.offsets[group + 1]):
        vector[interests.terms[entry]] = 0.0


@inline
def dot(interests: Interests, group: int, vector: Floats) -> float:
    total = 0.0
    for entry in range(interests.offsets[group], interests.offsets[group + 1]):
        total += interests.weights[entry] * vector[interests.terms[entry]]
    return total
