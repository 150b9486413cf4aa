"""What the question model knows of each sentence, and of each row."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import lengths_of, owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.interests import answer_kinds, prompts, queries
from sentrank.engine.reductions import best_of_group, highest, share_of_best
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.links import Passages, links_to
from sentrank.kernels.scoring.queries import Matches, match_queries

Features = dict[str, Floats]

_ONE_STEP = 3  # The more terms a query has beyond these, the likelier it takes two steps.


class Matching(NamedTuple):
    """A passage is a document of a group, or a paragraph of a document that stands alone."""

    passages: Passages
    of_sentences: Matches
    of_passages: Matches


def matching(batch: Batch) -> Matching:
    offsets, _, _, paragraphs = batch.sentences
    documents = batch.members.sentences.offsets
    opens = np.append((np.diff(paragraphs, prepend=0) != 0) & _is_alone(batch), True)
    opens[documents] = True
    bounds = np.flatnonzero(opens)
    passages = Passages(bounds.searchsorted(offsets), bounds, owners(documents)[bounds[:-1]])
    terms, asked = batch.shared(prompts.terms_with_headers), batch.shared(queries.wording).queries
    whole = terms._replace(offsets=terms.offsets[bounds])
    return Matching(
        passages,
        match_queries(offsets, terms, asked, queries.K1, queries.B),
        match_queries(passages.offsets, whole, asked, queries.K1, queries.B),
    )


def question_features(batch: Batch) -> Features:
    features = _by_words(batch)
    features |= _by_links(batch, features) | _by_kind(batch) | _by_place(batch)
    del features["title_bm25"], features["title_hits"]  # They count through the links.
    return features


def coverage(batch: Batch) -> Features:
    """For each row, the most of its query's terms that one sentence, passage or title has."""
    passages, own, around = batch.shared(matching)
    titles = batch.shared(queries.title_matches).covered
    return {
        "sentence": highest(batch.sentences.offsets, own.covered),
        "passage": highest(passages.offsets, around.covered),
        "title": highest(batch.member_offsets, titles),
    }


def _by_words(batch: Batch) -> Features:
    offsets, ((rows, bounds, _), own, around) = batch.sentences.offsets, batch.shared(matching)
    passage_of, place = owners(bounds), places(bounds)
    titles, member_of = batch.shared(queries.title_matches), owners(batch.members.sentences.offsets)
    title_lengths = np.maximum(np.diff(batch.shared(queries.wording).titles.offsets), 1)
    heading_bm25, heading_hits = prompts.heading_matches(batch)
    bm25 = share_of_best(offsets, own.bm25)
    terms = batch.shared(prompts.terms_with_headers)
    pieces = share_of_best(offsets, queries.piece_matches(batch, terms).shares)
    is_last = np.append(place[1:] == 0, True)[: len(place)]
    return {
        "bm25": bm25,
        "share": own.shares,
        "pieces": pieces,
        "pieces_before": np.roll(pieces, 1) * (place > 0),
        "after": np.roll(bm25, -1) * ~is_last,
        "passage_bm25": share_of_best(rows, around.bm25)[passage_of],
        "passage_pieces": best_of_group(bounds, pieces),
        "passage_share": around.shares[passage_of],
        "passage_pairs": (around.pairs / (1 + around.pairs))[passage_of],
        "title_bm25": share_of_best(batch.member_offsets, titles.bm25)[member_of] + heading_bm25,
        "title_hits": (titles.hits / title_lengths)[member_of] + heading_hits,
    }


def _by_links(batch: Batch, features: Features) -> Features:
    """A question of two steps names the first, whose passage names the second."""
    passages, wording = batch.shared(matching).passages, batch.shared(queries.wording)
    (rows, bounds, _), offsets = passages, batch.sentences.offsets
    parts = ("passage_bm25", "passage_pieces", "passage_share", "title_bm25", "title_hits")
    merits = (
        sum(features[name][bounds[:-1]] for name in parts) + features["title_hits"][bounds[:-1]]
    )
    is_best = (merits == best_of_group(rows, merits)) & (merits > 0)
    best = np.append(np.flatnonzero(is_best), len(merits))
    sources = best[best.searchsorted(rows[:-1])]
    sources[sources >= rows[1:]] = -1
    links = links_to(sources, passages, batch.terms, wording.titles, wording.queries)
    terms = lengths_of(wording.queries.words.offsets)[wording.queries.asked]
    passage_of, steps = owners(bounds), ((terms - _ONE_STEP).clip(0, 5) / 5)[owners(offsets)]
    return {
        "title": features["title_hits"] * (1 - steps),
        "source": is_best[passage_of] * steps,
        "named": links.named[passage_of] * steps,
        "rest": _few(links.rest)[passage_of] * steps,
    }


def _by_kind(batch: Batch) -> Features:
    offers = batch.shared(answer_kinds.sentence_offers)
    kinds = answer_kinds.asked_kinds(batch)[owners(batch.sentences.offsets)]
    asks = {name: kinds == number for number, name in enumerate(answer_kinds.KINDS)}
    names = _few(offers.names)
    return {
        "date": asks["date"] * _few(offers.dates),
        "number": asks["number"] * _few(offers.numbers),
        "person": asks["person"] * names,
        "full_name": asks["person"] * _few(offers.full_names),
        "place": asks["place"] * _few(offers.places),
        "place_name": asks["place"] * names,
    }


def _by_place(batch: Batch) -> Features:
    return {
        "earliness": 1 / (1 + places(batch.shared(matching).passages.sentences)),
        "lead": _is_alone(batch) * 4 / (4 + places(batch.sentences.offsets)),
        "length": 1 - 8 / (8 + np.diff(batch.words.offsets)),
    }


def _is_alone(batch: Batch) -> np.ndarray:
    """For each sentence, whether its row has no other document."""
    return (lengths_of(batch.member_offsets) == 1).repeat(lengths_of(batch.sentences.offsets))


def _few(counts: Floats) -> Floats:
    """From 0 to 1. The first counts most."""
    return counts / (0.5 + counts)
