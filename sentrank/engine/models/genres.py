"""Long English texts, whose summaries need other sentences than an article's does."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sentrank.buffers import lengths_of, offsets_of, ranges
from sentrank.engine.annotate.sections import sections
from sentrank.engine.batch import Batch
from sentrank.engine.models.document_features import weighted_sums
from sentrank.engine.models.weights import Weights
from sentrank.engine.text.languages import Languages
from sentrank.engine.text.lexicon import Scan, shared_lexicon
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.arrays import TURN
from sentrank.kernels.scoring.features import WIDTH
from sentrank.kernels.scoring.genres import SHAPES, GenreWeights, Prose, Texts, add_genre

# A text starts to count as long from the first number of sentences, and wholly from the second.
LONG_FROM, LONG = 72, 128
_NONE = np.empty(0)


class Found(NamedTuple):
    texts: Texts
    scan: Scan  # It has the vocabulary of `texts.words`.


def document_scores(batch: Batch, weights: Weights, interest: Floats) -> Floats:
    """The weighted sums. A genre's weights are added to the general ones, as far as it counts."""
    offsets = batch.members.sentences.offsets
    if offsets[-1] <= LONG_FROM or not weights.genres or lengths_of(offsets).max() <= LONG_FROM:
        return weighted_sums(batch, weights, interest)
    members, found = batch.members, batch.by_member(lambda own: dict(texts_by_genre(own)))
    genres = [(*found[name], genre) for name, genre in weights.genres.items() if name in found]
    added = np.zeros((members.size, WIDTH))
    for texts, _, genre in genres:
        added[texts.documents] = texts.shares[:, None] * genre.features[:WIDTH]
    scores = weighted_sums(batch, weights, interest, added.ravel())
    for texts, scan, genre in genres:
        own = GenreWeights(
            genre.features[WIDTH:],
            scan.by_term(genre.words.of, (genre, "words")),
            members.scan.by_term(genre.headings.of, (genre, "headings")),
        )
        add_genre(_prose(members), texts, own, scores, _NONE)
    return scores


def texts_by_genre(batch: Batch) -> Iterator[tuple[str, Found]]:
    """A meeting is a long text that is mostly turns. Its stop words count too."""
    offsets, (codes, indices) = batch.sentences.offsets, batch.languages
    if "en" not in codes:
        return
    counts, kinds = lengths_of(offsets), batch.sentence_kinds
    long = ((counts > LONG_FROM) & (indices == codes.index("en"))).nonzero()[0]
    spoken = (kinds == TURN).nonzero()[0]
    turns = spoken.searchsorted(offsets[long + 1]) - spoken.searchsorted(offsets[long])
    is_meeting, found = 2 * turns > counts[long], sections(batch, long)
    for name, documents in (("long", long[~is_meeting]), ("meeting", long[is_meeting])):
        if len(documents):
            is_packed = name == "meeting"
            scan = _all_words(batch, documents) if is_packed else batch.scan
            shares = np.minimum((counts[documents] - LONG_FROM) / (LONG - LONG_FROM), 1.0)
            words = scan.words if is_packed else batch.terms
            texts = Texts(documents, shares, words, is_packed, found.numbers, found.firsts)
            yield name, Found(texts, scan)


def sentences_in(batch: Batch, documents: Ints) -> Ints:
    offsets = batch.sentences.offsets
    return ranges(offsets[documents], offsets_of(lengths_of(offsets)[documents]))


def shapes_of(batch: Batch, texts: Texts) -> Floats:
    """A row for each sentence of the texts, and a column for each of `SHAPES`."""
    table = np.empty((len(sentences_in(batch, texts.documents)), len(SHAPES)))
    sizes = len(SHAPES), texts.words.vocabulary_size, batch.terms.vocabulary_size
    nothing, scores = GenreWeights(*map(np.zeros, sizes)), np.zeros(len(texts.above))
    add_genre(_prose(batch), texts, nothing, scores, table.ravel())
    return table


def _prose(batch: Batch) -> Prose:
    return Prose(batch.text.data, batch.sentences, batch.words.offsets, batch.terms)


def _all_words(batch: Batch, documents: Ints) -> Scan:
    (_, starts, ends, _), own = batch.sentences, sentences_in(batch, documents)
    english = Languages(("en",), np.zeros(len(own), np.int64))
    lexicon = shared_lexicon((), batch.settings.stem)
    return lexicon.analyse(batch.text.data, starts[own], ends[own], english, in_order=False)
