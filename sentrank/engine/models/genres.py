"""Long English texts, whose summaries need other sentences than an article's does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sentrank.buffers import lengths_of, offsets_of, ranges
from sentrank.engine.annotate.sections import sections
from sentrank.engine.batch import Batch
from sentrank.engine.models.document_features import weighted_sums
from sentrank.engine.models.weights import Genre, Weights
from sentrank.engine.text.languages import Languages
from sentrank.engine.text.lexicon import Scan, shared_lexicon
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.arrays import TURN
from sentrank.kernels.scoring.features import ADDED_WORDS, WIDTH
from sentrank.kernels.scoring.genres import SHAPES, Counted, shapes_of, term_sums

# A text starts to count as long from the first number of sentences, and wholly from the second.
LONG_FROM, LONG = 72, 128


class Texts(NamedTuple):
    """The documents of a batch that are of one genre, and what is weighed in their sentences."""

    documents: Ints
    sentences: Ints
    shares: Floats  # For each of those sentences, how much the genre counts.
    shapes: Floats  # A row for each, and a column for each of `SHAPES`.
    scan: Scan  # Its words have no stop words, but for a meeting.
    numbers: Ints  # For each of the sentences, its number in the `scan`.
    scales: Floats  # What the weights of each one's words are multiplied by.
    headings: Ints  # The first sentence of each heading.
    above: Ints  # For each of the sentences, its heading, or -1.


def document_scores(batch: Batch, weights: Weights, interest: Floats) -> Floats:
    """The weighted sums. A genre's weights are added to the general ones, as far as it counts."""
    is_long = lengths_of(batch.members.sentences.offsets) > LONG_FROM
    if not (np.count_nonzero(is_long) and weights.genres):
        return weighted_sums(batch, weights, interest)
    members, found = batch.members, batch.by_member(lambda own: dict(texts_by_genre(own)))
    genres = [(found[name], genre) for name, genre in weights.genres.items() if name in found]
    added = np.zeros((members.size, WIDTH))
    for texts, genre in genres:
        shares = _shares(lengths_of(members.sentences.offsets)[texts.documents])
        added[texts.documents] = shares[:, None] * genre.features[:WIDTH]
    scores = weighted_sums(batch, weights, interest, added.ravel())
    for texts, genre in genres:
        scores[texts.sentences] += texts.shares * _scores(members, texts, genre)
    return scores


def texts_by_genre(batch: Batch) -> Iterator[tuple[str, Texts]]:
    """A meeting is a long text that is mostly turns."""
    offsets, (codes, indices) = batch.sentences.offsets, batch.languages
    counts, kinds = lengths_of(offsets), batch.sentence_kinds
    is_long = (counts > LONG_FROM) & (np.array(codes) == "en")[indices]
    turns = np.zeros(batch.size, np.int64)
    if len(kinds):
        turns = lengths_of(np.flatnonzero(kinds == TURN).searchsorted(offsets))
    for name, is_of_it in (("long", 2 * turns <= counts), ("meeting", 2 * turns > counts)):
        if len(documents := np.flatnonzero(is_long & is_of_it)):
            yield name, _texts(batch, documents, with_stop_words=name == "meeting")


def _texts(batch: Batch, documents: Ints, with_stop_words: bool) -> Texts:
    (offsets, starts, ends, _), words = batch.sentences, batch.words.offsets
    counts = lengths_of(offsets)[documents]
    sentences = numbers = ranges(offsets[documents], offsets_of(counts))
    scan = batch.scan._replace(words=batch.terms)
    if with_stop_words:
        english = Languages(("en",), np.zeros(len(sentences), np.int64))
        spans, numbers = (
            (batch.text.data, starts[sentences], ends[sentences]),
            np.arange(len(numbers)),
        )
        scan = shared_lexicon((), batch.settings.stem).analyse(*spans, english, in_order=False)
    counted, found = Counted(documents, scan.words, numbers), sections(batch, documents)
    shapes = shapes_of(batch.text.data, batch.sentences, words, batch.terms.offsets, counted)
    return Texts(
        documents,
        sentences,
        _shares(counts).repeat(counts),
        shapes.reshape(-1, len(SHAPES)),
        scan,
        numbers,
        1 / np.sqrt(words[sentences + 1] - words[sentences] + ADDED_WORDS),
        found.firsts,
        found.numbers[sentences],
    )


def _shares(sentences: Ints) -> Floats:
    return np.minimum((sentences - LONG_FROM) / (LONG - LONG_FROM), 1.0)


def _scores(batch: Batch, texts: Texts, genre: Genre) -> Floats:
    of_words = texts.scan.by_term(genre.words.of, (genre, "words"))
    total = texts.scales * term_sums(texts.scan.words, texts.numbers, of_words)
    for values, weight in zip(texts.shapes.T, genre.features[WIDTH:], strict=True):
        total += weight * values
    terms, headings = batch.terms, texts.headings
    sums = term_sums(terms, headings, batch.scan.by_term(genre.headings.of, (genre, "headings")))
    means = sums / (terms.offsets[headings + 1] - terms.offsets[headings]).clip(1)
    return total + np.append(means, 0)[texts.above]
