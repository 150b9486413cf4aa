"""Long English texts, whose summaries need other sentences than an article's does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sentrank.buffers import lengths_of, offsets_of, places
from sentrank.engine.annotate.sections import sections
from sentrank.engine.batch import Batch
from sentrank.engine.models.document_features import weighted_sums
from sentrank.engine.models.weights import Genre, Weights
from sentrank.engine.reductions import sums_within
from sentrank.engine.text.languages import Languages
from sentrank.engine.text.lexicon import Scan, shared_lexicon
from sentrank.jit.compiler import Bools, Bytes, Floats, Ints
from sentrank.kernels.arrays import TURN, Words
from sentrank.kernels.characters import COMMA, SMALL_A, SMALL_Z
from sentrank.kernels.scoring.features import ADDED_WORDS, WIDTH

# A text starts to count as long from the first number of sentences, and wholly from the second.
LONG_FROM, LONG = 72, 128


class Texts(NamedTuple):
    """The documents of a batch that are of one genre, and what is weighed in their sentences."""

    documents: Ints
    sentences: Ints
    shares: Floats  # For each of those sentences, how much the genre counts.
    shapes: Floats  # A row for each, and a column for each of `SHAPES`.
    scan: Scan  # Of those sentences. In a meeting, stop words are terms too.
    scales: Floats  # What the weights of each one's words are multiplied by.
    headings: Words  # The terms of each heading in the batch, and then of an empty one.
    above: Ints  # For each of the sentences, its heading.


def genre_scores(batch: Batch, weights: Weights) -> Floats | float:
    if not weights.genres or lengths_of(batch.sentences.offsets).max(initial=0) <= LONG_FROM:
        return 0.0
    total = np.zeros(batch.sentences.offsets[-1])
    for name, texts in texts_by_genre(batch):
        if name in weights.genres:
            total[texts.sentences] = texts.shares * _scores(batch, texts, weights.genres[name])
    return total


def texts_by_genre(batch: Batch) -> Iterator[tuple[str, Texts]]:
    """A meeting is a long text that is mostly turns."""
    offsets, (codes, indices) = batch.sentences.offsets, batch.languages
    counts, kinds = lengths_of(offsets), batch.sentence_kinds
    is_long = (counts > LONG_FROM) & (np.array(codes) == "en")[indices]
    turns = lengths_of(offsets_of(kinds == TURN)[offsets]) if len(kinds) else 0
    for name, is_of_it in (("long", 2 * turns <= counts), ("meeting", 2 * turns > counts)):
        if len(documents := np.flatnonzero(is_long & is_of_it)):
            yield name, _texts(batch, documents, with_stop_words=name == "meeting")


def _texts(batch: Batch, documents: Ints, with_stop_words: bool) -> Texts:
    offsets, starts, ends, _ = batch.sentences
    counts = lengths_of(offsets)[documents]
    place, size = places(offsets_of(counts)), counts.repeat(counts)
    sentences = offsets[documents].repeat(counts) + place
    words, terms = (lengths_of(each.offsets)[sentences] for each in (batch.words, batch.terms))
    shapes = [terms / (words + 3), 12 / (12 + words), 10 / (10 + place), 40 / (40 + place)]
    shapes.append(10 / (10 + size - place))
    if with_stop_words:
        english = Languages(("en",), np.zeros(len(sentences), np.int64))
        spans = batch.text.data, starts[sentences], ends[sentences]
        scan = shared_lexicon((), batch.settings.stem).analyse(*spans, english, in_order=False)
    else:
        scan = batch.scan._replace(words=_of_sentences(batch.terms, sentences))
    shapes += [
        _stumbles(scan.words),
        _unfinished(batch.text.data, starts[sentences], ends[sentences]),
    ]
    found = batch.shared(sections)
    headings = _of_sentences(batch.terms, found.firsts)
    return Texts(
        documents,
        sentences,
        np.minimum((size - LONG_FROM) / (LONG - LONG_FROM), 1),
        np.column_stack(shapes),
        scan,
        1 / np.sqrt(words + ADDED_WORDS),
        headings._replace(offsets=np.append(headings.offsets, headings.offsets[-1])),
        found.numbers[sentences],
    )


def _stumbles(words: Words) -> Floats:
    """The share of each sentence's words that repeat one of the three before them."""
    terms, place = words.terms, places(words.offsets)
    again = np.any(
        [(terms == np.roll(terms, back)) & (place >= back) for back in (1, 2, 3)], axis=0
    )
    return sums_within(words.offsets, again) / (lengths_of(words.offsets) + ADDED_WORDS)


def _unfinished(data: Bytes, starts: Ints, ends: Ints) -> Bools:
    """Which sentences end in a letter or a comma, as when a speaker is cut off."""
    last = data.take(np.maximum(ends - 1, starts), mode="clip") if len(data) else starts
    return (last == COMMA) | ((last >= SMALL_A) & (last <= SMALL_Z))


def _of_sentences(words: Words, sentences: Ints) -> Words:
    lengths = lengths_of(words.offsets)[sentences]
    offsets = offsets_of(lengths)
    items = np.arange(offsets[-1]) + (words.offsets[sentences] - offsets[:-1]).repeat(lengths)
    return Words(offsets, words.terms[items], words.vocabulary_size)


def _scores(batch: Batch, texts: Texts, genre: Genre) -> Floats:
    general = Weights(genre.features[:WIDTH].repeat(2))
    total = weighted_sums(batch, general, documents=texts.documents)[texts.sentences]
    for values, weight in zip(texts.shapes.T, genre.features[WIDTH:], strict=True):
        total += weight * values
    words, headings = texts.scan.words, texts.headings
    cues = texts.scan.by_term(genre.words.of, (genre, "words"))[words.terms]
    above = batch.scan.by_term(genre.headings.of, (genre, "headings"))[headings.terms]
    means = sums_within(headings.offsets, above) / lengths_of(headings.offsets).clip(1)
    return total + texts.scales * sums_within(words.offsets, cues) + means[texts.above]
