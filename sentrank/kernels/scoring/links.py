"""How the other passages of a question bear on the one that matches it best."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Floats, Ints, kernel
from sentrank.kernels.arrays import Words
from sentrank.kernels.scoring.queries import Queries, span_of


class Passages(NamedTuple):
    offsets: Ints  # Groups passages by row.
    sentences: Ints  # Groups sentences by passage.
    titles: Ints  # For each passage: the number of its document's title.


class Links(NamedTuple):
    named: Floats  # For each passage: the share of its title's idf that the source has.
    rest: Floats  # For each passage: its share of the query's idf that the source lacks.


@kernel()
def links_to(
    sources: Ints, passages: Passages, terms: Words, titles: Words, queries: Queries
) -> Links:
    """`sources` has a passage for each row, or -1. Its own document gets nothing."""
    count, size = len(passages.titles), queries.words.vocabulary_size
    found = Links(np.zeros(count), np.zeros(count))
    # Each holds one more than the last query, row or passage that had a term.
    asked, sourced = np.zeros(size, np.int64), np.zeros(size, np.int64)
    counted, met = np.zeros(size, np.int64), np.zeros(size, np.int64)
    holders, bounds, query = np.zeros(size, np.int64), passages.sentences, -1
    for row in queries.order:
        first, last, source = passages.offsets[row], passages.offsets[row + 1], sources[row]
        if source < 0:
            continue
        if queries.asked[row] != query:
            query = queries.asked[row]
            for term in queries.words.terms[span_of(queries.words, query, query + 1)]:
                asked[term] = query + 1
        title = passages.titles[source]
        for term in terms.terms[span_of(terms, bounds[source], bounds[source + 1])]:
            sourced[term] = row + 1
        for term in titles.terms[span_of(titles, title, title + 1)]:
            sourced[term] = row + 1
        for passage in range(first, last):
            for term in terms.terms[span_of(terms, bounds[passage], bounds[passage + 1])]:
                if not first < counted[term] <= last:
                    holders[term] = 0
                holders[term] += counted[term] != passage + 1
                counted[term] = passage + 1
        for passage in range(first, last):
            own = passages.titles[passage]
            if own == title:
                continue
            total = named = 0.0
            for term in titles.terms[span_of(titles, own, own + 1)]:
                rarity = 1 / holders[term] if first < counted[term] <= last else 1.0
                total += rarity
                named += rarity * (sourced[term] == row + 1 and asked[term] != query + 1)
            found.named[passage] = named / total if total else 0.0
            for term in terms.terms[span_of(terms, bounds[passage], bounds[passage + 1])]:
                if asked[term] == query + 1 and sourced[term] != row + 1:
                    found.rest[passage] += (met[term] != passage + 1) / holders[term]
                    met[term] = passage + 1
    return found
