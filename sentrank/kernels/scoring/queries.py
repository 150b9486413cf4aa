"""How well passages match a query. `offsets` group the passages that make one collection."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Floats, Ints, inline, kernel
from sentrank.kernels.arrays import STOP, Strings, Words
from sentrank.kernels.characters import decode

_PIECE_BITS = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Queries(NamedTuple):
    """The terms of the distinct queries, without stop words."""

    words: Words
    asked: Ints  # For each collection: its query.
    order: Ints  # The collections, with those of one query together.


class Matches(NamedTuple):
    """For each passage."""

    bm25: Floats
    shares: Floats  # The idf of the query's terms that it has, over those that its collection has.
    pairs: Floats  # How often it has two terms in a row that the query has in a row.
    hits: Floats  # How many of its terms are the query's.
    covered: Floats  # The share of the query's terms that it has.


@kernel()
def match_queries(offsets: Ints, passages: Words, queries: Queries, k1: float, b: float) -> Matches:
    """BM25 is Lucene's. A term that a query repeats counts as often as it does."""
    size, vocabulary = offsets[-1], queries.words.vocabulary_size
    found = Matches(np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size))
    wanted, follower = np.zeros(vocabulary, np.uint32), np.zeros(vocabulary, np.uint32)
    counts, latest = np.zeros(vocabulary, np.uint32), np.zeros(vocabulary, np.int64)
    idf, listed = np.zeros(vocabulary), np.empty(vocabulary, np.uint32)
    query, terms = -1, queries.words.terms[:0]
    for collection in queries.order:
        if queries.asked[collection] != query:
            for term in terms:
                wanted[term] = follower[term] = 0
            query = queries.asked[collection]
            terms = queries.words.terms[span_of(queries.words, query, query + 1)]
            for place in range(len(terms)):
                wanted[terms[place]] += 1
                if place:
                    follower[terms[place - 1]] = terms[place]
        first, last = offsets[collection], offsets[collection + 1]
        if not len(terms) or first == last:
            continue
        present = 0
        for passage in range(first, last):
            for term in passages.terms[span_of(passages, passage, passage + 1)]:
                if wanted[term] and latest[term] != passage + 1:
                    listed[present] = term
                    present += counts[term] == 0
                    counts[term], latest[term] = counts[term] + 1, passage + 1
        total = 0.0
        for term in listed[:present]:
            idf[term] = np.log(1 + (last - first - counts[term] + 0.5) / (counts[term] + 0.5))
            total, counts[term] = total + idf[term], 0
        usual = len(passages.terms[span_of(passages, first, last)]) / (last - first)
        for passage in range(first, last if present else first):
            own, distinct, previous = (
                passages.terms[span_of(passages, passage, passage + 1)],
                0,
                np.uint32(STOP),
            )
            for term in own:
                if wanted[term]:
                    listed[distinct] = term
                    distinct += counts[term] == 0
                    counts[term] += 1
                    found.pairs[passage] += follower[previous] == term
                previous = term
            damping = k1 * (1 - b + b * len(own) / usual)
            for term in listed[:distinct]:
                count, counts[term] = counts[term], 0
                found.bm25[passage] += wanted[term] * idf[term] * count / (count + damping)
                found.shares[passage] += idf[term] / total
                found.hits[passage] += count
                found.covered[passage] += wanted[term] / len(terms)
    return found


@kernel()
def pieces_of(words: Words, vocabulary: Strings) -> Words:
    """Every run of four characters in each term, its two edges included, under a hashed number.

    They find a word within a compound, and one that is spelt or inflected a little otherwise.
    """
    data, bounds = vocabulary
    room = 0
    for term in words.terms:
        room += bounds[term + 1] - bounds[term]
    offsets, pieces, filled = np.zeros(len(words.offsets), np.int64), np.empty(room, np.uint32), 0
    for passage in range(len(offsets) - 1):
        for term in words.terms[span_of(words, passage, passage + 1)]:
            at, window, length = bounds[term], np.uint64(0), 0
            while at < bounds[term + 1]:
                code, at = decode(data, at)
                window, length = window << np.uint64(16) ^ np.uint64(code), length + 1
                pieces[filled] = piece_number(window)
                filled += length >= 3
            if length:
                pieces[filled] = piece_number(window << np.uint64(16))
                filled += 1
        offsets[passage + 1] = filled
    return Words(offsets, pieces[:filled], (1 << _PIECE_BITS) + 1)


@kernel()
def narrowed(passages: Words, queries: Words) -> tuple[Words, Words]:
    """Both with only the terms that the queries have, numbered afresh, so tables stay small."""
    numbers, count = np.zeros(queries.vocabulary_size, np.uint32), 1
    asked, kept = (
        np.empty(len(queries.terms), np.uint32),
        np.empty(len(passages.terms) + 1, np.uint32),
    )
    for place in range(len(asked)):
        if numbers[queries.terms[place]] == 0:
            numbers[queries.terms[place]], count = count, count + 1
        asked[place] = numbers[queries.terms[place]]
    offsets, filled = np.zeros(len(passages.offsets), np.int64), 0
    for passage in range(len(offsets) - 1):
        for term in passages.terms[span_of(passages, passage, passage + 1)]:
            kept[filled] = numbers[term]
            filled += numbers[term] != 0
        offsets[passage + 1] = filled
    return Words(offsets, kept[:filled], count), Words(queries.offsets, asked, count)


@inline
def piece_number(window: np.uint64) -> np.uint64:
    return (window * _MIXER >> np.uint64(64 - _PIECE_BITS)) + np.uint64(1)


@inline
def span_of(words: Words, first: int, last: int) -> slice:
    return slice(words.offsets[first], words.offsets[last])
