"""What the question model knows of each sentence, and the sum that it makes of that."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Floats, Ints, inline, kernel
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.scoring.answers import Offers
from sentrank.kernels.scoring.links import Links, Passages
from sentrank.kernels.scoring.queries import Matches

FEATURES = (
    *("bm25", "share", "pieces", "pieces_before", "after"),
    *("passage_bm25", "passage_pieces", "passage_share", "passage_pairs"),
    *("title", "source", "named", "rest"),
    *("date", "number", "person", "full_name", "place", "place_name"),
    *("earliness", "lead", "length"),
)
WIDTH = len(FEATURES)
KINDS = ("date", "number", "person", "place", "other")  # Of answer that a query asks for.
DATE, NUMBER, PERSON, PLACE, OTHER = range(5)
ONE_STEP, TWO_STEPS = 3, 8  # The more terms a query has between these, the likelier it takes two.
MOST_PIECES = 0.5  # With more of the best share of pieces, a word in a compound has matched.
MARGIN = 0.1  # Between the sentences of related documents and all others.


class Evidence(NamedTuple):
    """How the words of each row's query occur."""

    sentences: Matches
    pieces: Floats  # For each sentence: its share of the idf of the query's pieces.
    passages: Matches
    titles: Matches  # For each document.
    title_offsets: Ints  # Groups the titles' terms by document.
    headings: Floats  # For each sentence: the share of the headings above it that the query has.


class Asked(NamedTuple):
    """For each row."""

    kinds: Ints
    terms: Ints  # How many its query has.
    sources: Ints  # The passage that matches best, or -1.


@kernel()
def passages_of(rows: Ints, documents: Sentences) -> Passages:
    """A passage is a document of a group, or a paragraph of a document that stands alone."""
    offsets, paragraphs, count = documents.offsets, documents.paragraphs, 0
    bounds, titles = np.empty(len(paragraphs) + 1, np.int64), np.empty(len(paragraphs), np.int64)
    by_row = np.zeros(len(rows), np.int64)
    for row in range(len(rows) - 1):
        is_alone = rows[row + 1] - rows[row] == 1
        for document in range(rows[row], rows[row + 1]):
            for at in range(offsets[document], offsets[document + 1]):
                if at == offsets[document] or (is_alone and paragraphs[at] != paragraphs[at - 1]):
                    bounds[count], titles[count] = at, document
                    count += 1
        by_row[row + 1] = count
    bounds[count] = len(paragraphs)
    return Passages(by_row, bounds[: count + 1], titles[:count])


@kernel()
def best_passages(passages: Passages, found: Evidence) -> Ints:
    """For each row, the one in which a question of two steps would start, or -1."""
    (rows, bounds, titles), sources = passages, np.empty(len(passages.offsets) - 1, np.int64)
    for row in range(len(sources)):
        first, last, best, sources[row] = rows[row], rows[row + 1], 0.0, -1
        bm25 = scale_of(found.passages.bm25, first, last)
        pieces = scale_of(found.pieces, bounds[first], bounds[last])
        titled = (
            scale_of(found.titles.bm25, titles[first], titles[last - 1] + 1) if last > first else 0
        )
        for passage in range(first, last):
            merit = bm25 * found.passages.bm25[passage] + found.passages.shares[passage]
            merit += pieces * highest(found.pieces, bounds[passage], bounds[passage + 1])
            merit += titled * found.titles.bm25[titles[passage]]
            merit += 2 * title_share(found, titles[passage], bounds[passage])
            if merit > best:
                best, sources[row] = merit, passage
    return sources


@kernel(writes="table")
def question_sums(
    rows: Ints,
    passages: Passages,
    words: Ints,
    found: Evidence,
    asked: Asked,
    links: Links,
    offers: Offers,
    weights: Floats,
    table: Floats,
) -> tuple[Floats, Bools]:
    """Each sentence's score, and whether it has anything of the query.

    `rows` group the documents, and `words` the words by sentence. A `table` that is not empty gets
    the features, `WIDTH` for each sentence.
    """
    scores, is_related = np.empty(len(words) - 1), np.empty(len(words) - 1, np.bool_)
    (offsets, bounds, titles), own, around = passages, found.sentences, found.passages
    for row in range(len(rows) - 1):
        first, last, kind = bounds[offsets[row]], bounds[offsets[row + 1]], asked.kinds[row]
        bm25, pieces = scale_of(own.bm25, first, last), scale_of(found.pieces, first, last)
        passage_bm25 = scale_of(around.bm25, offsets[row], offsets[row + 1])
        steps = min(max(asked.terms[row] - ONE_STEP, 0) / (TWO_STEPS - ONE_STEP), 1.0)
        for passage in range(offsets[row], offsets[row + 1]):
            start, end = bounds[passage], bounds[passage + 1]
            passage_pieces = pieces * highest(found.pieces, start, end)
            for at in range(start, end):
                values = (
                    bm25 * own.bm25[at],
                    own.shares[at],
                    pieces * found.pieces[at],
                    pieces * found.pieces[at - 1] if at > start else 0.0,
                    bm25 * own.bm25[at + 1] if at + 1 < end else 0.0,
                    passage_bm25 * around.bm25[passage],
                    passage_pieces,
                    around.shares[passage],
                    around.pairs[passage] / (1 + around.pairs[passage]),
                    (1 - steps) * title_share(found, titles[passage], at),
                    steps * (passage == asked.sources[row]),
                    steps * links.named[passage],
                    steps * few(links.rest[passage]),
                    (kind == DATE) * few(offers.dates[at]),
                    (kind == NUMBER) * few(offers.numbers[at]),
                    (kind == PERSON) * few(offers.names[at]),
                    (kind == PERSON) * few(offers.full_names[at]),
                    (kind == PLACE) * few(offers.places[at]),
                    (kind == PLACE) * few(offers.names[at]),
                    1 / (1 + at - start),
                    (rows[row + 1] - rows[row] == 1) * 4 / (4 + at - first),
                    1 - 8 / (8 + words[at + 1] - words[at]),
                )
                total = 10 / (1000 + at - first)  # So that no two of a row tie.
                for feature in range(WIDTH):
                    total += weights[feature] * values[feature]
                for feature in range(WIDTH if len(table) else 0):
                    table[WIDTH * at + feature] = values[feature]
                signs = own.hits[at] + found.titles.hits[titles[passage]] + links.named[passage]
                scores[at] = total
                is_related[at] = signs > 0 or pieces * found.pieces[at] > MOST_PIECES
    return scores, is_related


@kernel(writes="scores")
def lower_unrelated(rows: Ints, documents: Ints, is_related: Bools, scores: Floats) -> None:
    """Lower a group's documents that have nothing of the query as far as it takes to stand last."""
    is_last = np.empty(len(documents) - 1, np.bool_)
    for row in range(len(rows) - 1):
        lowest, best = np.inf, -np.inf
        for document in range(rows[row], rows[row + 1]):
            low, high, is_last[document] = np.inf, -np.inf, True
            for at in range(documents[document], documents[document + 1]):
                low, high = min(low, scores[at]), max(high, scores[at])
                is_last[document] &= not is_related[at]
            lowest, best = (
                (lowest, max(best, high)) if is_last[document] else (min(lowest, low), best)
            )
        for document in range(rows[row], rows[row + 1]):
            for at in range(documents[document], documents[document + 1] * is_last[document]):
                scores[at] -= max(best - lowest + MARGIN, 0.0)


@inline
def title_share(found: Evidence, document: int, sentence: int) -> float:
    length = max(found.title_offsets[document + 1] - found.title_offsets[document], 1)
    under = found.headings[sentence] if len(found.headings) else 0.0
    return found.titles.hits[document] / length + under


@inline
def highest(values: Floats, first: int, last: int) -> float:
    best = 0.0
    for at in range(first, last):
        best = max(best, values[at])
    return best


@inline
def scale_of(values: Floats, first: int, last: int) -> float:
    """What makes shares of the largest of some values."""
    best = highest(values, first, last)
    return 1 / best if best > 0 else 0.0


@inline
def few(count: float) -> float:
    """From 0 to 1. The first counts most."""
    return count / (0.5 + count)
