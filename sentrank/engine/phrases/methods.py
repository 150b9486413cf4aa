"""The methods for key phrases. Each scores every candidate, or gives -inf to one that it bars."""

from typing import Annotated

import numpy as np

from sentrank.buffers import owners
from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.method import Call, Method, call_of
from sentrank.engine.models import phrase as model
from sentrank.engine.phrases import candidates
from sentrank.engine.weighting.idf import idf_of
from sentrank.engine.weighting.random_walk import Alpha, converged_pagerank
from sentrank.errors import InputError, unknown
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.arrays import STOP
from sentrank.kernels.phrases.choice import choose_phrases, word_sums
from sentrank.kernels.phrases.word_graph import word_graph
from sentrank.options import About

TITLE = 1.0  # Added to the log of the odds of a phrase whose terms are all in a title.
Window = Annotated[int, About("Terms within so many words are linked.", 2, 20)]


def blend(batch: Batch) -> Floats:
    """The chance that it is a key phrase, from its count, place, length, capitals and edges."""
    odds = model.odds(batch, model.PHRASE.of(batch))
    if batch.has("title"):
        odds += TITLE * _sums(batch, _in_title(batch)) / _sums(batch, 1.0).clip(1)
    return odds


def textrank(batch: Batch, *, window: Window = 4, alpha: Alpha = 0.85) -> Floats:
    """The PageRank of its terms among their neighbours, shared out over their occurrences."""
    rows, size = candidates.word_rows(batch), batch.words.vocabulary_size
    graph, nodes = word_graph(rows, batch.shared(candidates.tokens), size, window)
    ranks = np.append(converged_pagerank(graph, alpha), 0)
    shares = ranks / np.bincount(
        nodes, batch.shared(candidates.tokens).terms != STOP, len(ranks)
    ).clip(1)
    scores = batch.shared(candidates.phrases).counts * _sums(batch, shares[nodes])
    return _plain_only(batch, scores.round(5))


def tfidf(batch: Batch) -> Floats:
    """Its count times the sum of its terms' idf, over the root of their number."""
    sums = _sums(batch, idf_of(batch)[batch.words.terms]) / np.sqrt(_sums(batch, 1.0).clip(1))
    return _plain_only(batch, batch.shared(candidates.phrases).counts * sums)


METHODS = {
    "blend": Method(blend, uses=["title_column"]),
    "textrank": Method(textrank),
    "tfidf": Method(tfidf, uses=["idf"], needs_frequencies=True),
}


def parse_phrase_call(label: object) -> Call:
    if isinstance(label, list | tuple) and len(label) == 1:
        (label,) = label
    if not isinstance(label, str) or "," in label:
        raise InputError(f"key phrases come from one of {', '.join(METHODS)}, not from {label!r}")
    return call_of(label.strip(), _find)


def key_phrases(batch: Batch, call: Call, top: int) -> tuple[Ints, Ints, Floats]:
    """Offsets by row, and the numbers and scores of each row's best phrases."""
    scores = call.method.function(batch, **dict(call.options))
    terms = batch.shared(candidates.tokens).terms
    offsets, chosen = choose_phrases(batch.shared(candidates.phrases), terms, scores, top)
    if call.method.function is blend:  # It gives log-odds, as few of them need to become chances.
        return offsets, chosen, 1 / (1 + np.exp(-scores[chosen]))
    return offsets, chosen, scores[chosen]


def _find(name: str) -> Method:
    if name not in METHODS:
        raise InputError(unknown("method for key phrases", name, METHODS))
    return METHODS[name]


def _sums(batch: Batch, values: np.ndarray | float) -> Floats:
    """For each phrase, over its words that are no stop words."""
    is_term = batch.shared(candidates.tokens).terms != STOP
    return word_sums(batch.shared(candidates.phrases), is_term * np.asarray(values, np.float64))


def _plain_only(batch: Batch, scores: Floats) -> Floats:
    """With no model of form, a phrase has up to three words, and none that says little."""
    firsts, lasts = candidates.words_at(batch.shared(candidates.phrases).firsts)
    lengths, sizes = lasts + 1 - firsts, _sums(batch, 1.0)
    is_plain = (
        (sizes == lengths)
        & (lengths <= 3)
        & (_sums(batch, batch.shared(candidates.common)) < sizes)
    )
    return np.where(is_plain, scores, -np.inf)


def _in_title(batch: Batch) -> Bools:
    """For each word, whether a title of its row has its term."""
    titles = batch.shared(queries.wording).titles
    size, rows = titles.vocabulary_size, owners(titles.offsets[batch.member_offsets])
    own = owners(candidates.word_rows(batch)) * size + batch.words.terms
    return np.isin(own, rows * size + titles.terms)
