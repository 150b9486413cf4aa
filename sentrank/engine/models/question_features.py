"""What the question model knows of each sentence, and of each row."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import lengths_of
from sentrank.engine.batch import Batch
from sentrank.engine.interests import answer_kinds, prompts, queries
from sentrank.engine.reductions import highest
from sentrank.jit.compiler import Bools, Floats
from sentrank.kernels.scoring import question as kernels
from sentrank.kernels.scoring.links import Passages, links_to
from sentrank.kernels.scoring.queries import match_queries

_NO_TABLE = np.empty(0)


class Matching(NamedTuple):
    passages: Passages
    found: kernels.Evidence


def matching(batch: Batch) -> Matching:
    passages = kernels.passages_of(batch.member_offsets, batch.members.sentences)
    terms, (asked, _, titles, _) = prompts.terms_with_headers(batch), batch.shared(queries.wording)
    whole = terms._replace(offsets=terms.offsets[passages.sentences])
    found = kernels.Evidence(
        match_queries(batch.sentences.offsets, terms, asked, queries.K1, queries.B),
        queries.piece_matches(batch, terms).shares,
        match_queries(passages.offsets, whole, asked, queries.K1, queries.B),
        batch.shared(queries.title_matches),
        titles.offsets,
        prompts.heading_shares(batch),
    )
    return Matching(passages, found)


def weighted_features(
    batch: Batch, weights: Floats, table: Floats = _NO_TABLE
) -> tuple[Floats, Bools]:
    """What `question_sums` gives, and fills in."""
    (passages, found), wording = batch.shared(matching), batch.shared(queries.wording)
    sources = kernels.best_passages(passages, found)
    terms = lengths_of(wording.queries.words.offsets)[wording.queries.asked]
    return kernels.question_sums(
        batch.member_offsets,
        passages,
        batch.words.offsets,
        found,
        kernels.Asked(answer_kinds.asked_kinds(batch), terms, sources),
        links_to(sources, passages, batch.terms, wording.titles, wording.queries),
        batch.shared(answer_kinds.sentence_offers),
        weights,
        table,
    )


def coverage(batch: Batch) -> dict[str, Floats]:
    """For each row, the most of its query's terms that one sentence, passage or title has."""
    passages, found = batch.shared(matching)
    return {
        "sentence": highest(batch.sentences.offsets, found.sentences.covered),
        "passage": highest(passages.offsets, found.passages.covered),
        "title": highest(batch.member_offsets, found.titles.covered),
    }
