"""Robertson and Zaragoza, "The Probabilistic Relevance Framework: BM25 and Beyond" (2009)."""

from typing import Annotated

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.method import method, ranking
from sentrank.engine.reductions import any_within, share_of_best
from sentrank.engine.select.preference import WANTED, Need, Preference
from sentrank.jit.compiler import Floats
from sentrank.options import About


def _prefers(batch: Batch, _: Need, **options: float) -> Preference:
    scores, ranks = batch.shared(ranking, bm25, tuple(options.items()))
    is_close = share_of_best(batch.sentences.offsets, scores) >= WANTED
    return Preference(scores, ranks, wanted=is_close)


@method(reads=["query"], uses=["query"], prefers=_prefers)
def bm25(
    batch: Batch,
    *,
    k1: Annotated[
        float, About("How slowly repeats of a term stop counting.", 0, 1000)
    ] = queries.K1,
    b: Annotated[float, About("How much length counts against a sentence.", 0, 1)] = queries.B,
) -> Floats:
    """Okapi BM25 for the query, where the document's or group's sentences are the collection."""
    matches = queries.sentence_matches(batch, k1, b)
    has_query = batch.shared(queries.wording).has_query
    matched = any_within(batch.sentences.offsets, matches.hits > 0)
    batch.note("had no query, so bm25 scores 0", np.flatnonzero(~has_query))
    batch.note(queries.UNMATCHED, np.flatnonzero(has_query & ~matched))
    return matches.bm25
