"""What `blend` makes of each row's query, by the question model and any reranker."""

import math
from functools import partial

import numpy as np

from sentrank.buffers import lengths_of
from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.models import question
from sentrank.engine.select.preference import Answering, Need
from sentrank.jit.compiler import Bools, Floats

LIKELY = 0.03  # With this share of the best odds, a sentence is taken however it reads.


def answers(batch: Batch, need: Need) -> tuple[Floats, Answering, Bools]:
    """The scores, what else a summary must know of them, and which sentences may be the answer."""
    has_query = batch.shared(queries.wording).has_query
    if batch.context.reranker is None:
        asking, scores = question.matching_rows(batch), batch.shared(question.question_scores)
        batch.note(queries.UNMATCHED, (has_query & ~asking).nonzero()[0])
        known, is_near = None, question.near_the_query(batch)
    else:
        from sentrank.engine.interests.reranking import reranked

        asking, (scores, known) = has_query, reranked(batch, need)
        is_near = known > 0
    is_likely = question.below_best(batch.sentences.offsets, scores) >= math.log(LIKELY)
    return scores, Answering(asking, partial(_chances, asking, known)), is_likely & is_near


def _chances(asking: Bools, known: Floats | None, batch: Batch) -> Floats:
    chances = question.question_chances(batch) if known is None else known
    factors = np.where(batch.shared(queries.wording).has_query, asking, np.nan)
    return chances * factors.repeat(lengths_of(batch.sentences.offsets))
