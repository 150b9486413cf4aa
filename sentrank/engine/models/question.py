"""The model by which `blend` finds the sentences that answer a query."""

import numpy as np

from sentrank.buffers import owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.models.document import DOCUMENT
from sentrank.engine.models.document_features import weighted_sums
from sentrank.engine.models.envelope import ModelKind
from sentrank.engine.reductions import any_within, best_of_group, share_of_best
from sentrank.engine.select.preference import Answering
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.scoring.queries import match_queries

LIKELY = 0.03  # With this share of the best odds, a sentence is taken however it reads.
QUESTION: ModelKind[dict[str, float]] = ModelKind("question", 1, lambda content: content["weights"])


def answers(batch: Batch) -> tuple[Floats, Answering, Bools]:
    """The scores, what else a summary must know of them, and which sentences may be the answer."""
    offsets, has_query = batch.sentences.offsets, batch.shared(queries.wording).has_query
    asking = any_within(batch.member_offsets, matching(batch))
    batch.note(queries.UNMATCHED, np.flatnonzero(has_query & ~asking))
    scores = question_scores(batch)
    shares = share_of_best(offsets, np.exp(scores))
    chances = np.where(has_query[owners(offsets)], shares * asking[owners(offsets)], np.nan)
    return scores, Answering(asking, chances), shares >= LIKELY


def question_scores(batch: Batch) -> Floats:
    """About the log of the odds that a sentence holds the answer, against its row's others."""
    weights, total = QUESTION.of(batch), np.zeros(batch.sentences.offsets[-1])
    for name, values in question_features(batch).items():
        total += weights[name] * values
    return total


def matching(batch: Batch) -> Bools:
    """Which documents share a term with their query, in their text or their title."""
    return batch.shared(queries.matching_members) | (batch.shared(queries.title_matches).hits > 0)


def question_features(batch: Batch) -> dict[str, Floats]:
    """A passage is a document of a group, or a paragraph of a document that stands alone."""
    offsets, bounds = batch.sentences.offsets, _passage_bounds(batch)
    wording, own = batch.shared(queries.wording), batch.shared(queries.sentence_matches)
    collections, passage_of, place = bounds.searchsorted(offsets), owners(bounds), places(bounds)
    passages = batch.terms._replace(offsets=batch.terms.offsets[bounds])
    around = match_queries(collections, passages, wording.queries, queries.K1, queries.B)
    titles, member_of = batch.shared(queries.title_matches), owners(batch.members.sentences.offsets)
    title_lengths = np.maximum(np.diff(wording.titles.offsets), 1)
    bm25 = share_of_best(offsets, own.bm25)
    pieces = share_of_best(offsets, queries.piece_matches(batch).shares)
    is_last = np.append(place[1:] == 0, True)[: len(place)]
    return {
        "bm25": bm25,
        "share": own.shares,
        "pieces": pieces,
        "before": np.roll(bm25, 1) * (place > 0),
        "pieces_before": np.roll(pieces, 1) * (place > 0),
        "after": np.roll(bm25, -1) * ~is_last,
        "passage_bm25": share_of_best(collections, around.bm25)[passage_of],
        "passage_pieces": best_of_group(bounds, pieces),
        "passage_share": around.shares[passage_of],
        "passage_pairs": (around.pairs / (1 + around.pairs))[passage_of],
        "title_bm25": share_of_best(batch.member_offsets, titles.bm25)[member_of],
        "title_hits": (titles.hits / title_lengths)[member_of],
        "earliness": 1 / (1 + place),
        "length": 1 - 8 / (8 + np.diff(batch.words.offsets)),
        "importance": weighted_sums(batch, DOCUMENT.built_in),
    }


def _passage_bounds(batch: Batch) -> Ints:
    """Groups sentences by passage."""
    offsets, _, _, paragraphs = batch.sentences
    is_alone = (np.diff(batch.member_offsets) == 1).repeat(np.diff(offsets))
    opens = np.append((np.diff(paragraphs, prepend=0) != 0) & is_alone, True)
    opens[batch.members.sentences.offsets] = True
    return np.flatnonzero(opens)
