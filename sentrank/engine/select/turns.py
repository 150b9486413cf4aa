"""Offering sentences to their summaries, in the order that a method prefers."""

import numpy as np

from sentrank.buffers import lengths_of, offsets_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.reductions import any_within, best_of_group, least_of_group
from sentrank.engine.refusals import refuse_long_documents
from sentrank.engine.select.preference import Choice, Coverage, Preference
from sentrank.engine.text.unicode import character_kinds
from sentrank.engine.weighting.similarity import posted_vectors, postings, term_matrix
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.scoring.coverage import Concepts
from sentrank.kernels.scoring.postings import Postings, TermMatrix
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.kernels.selection.admission import STATE, Rules, Summary
from sentrank.kernels.selection.by_gain import Gains, Likeness, take_by_gain
from sentrank.kernels.selection.by_rank import take_by_rank
from sentrank.kernels.selection.candidates import NEVER, Candidates
from sentrank.kernels.selection.repeats import RECENT, Recent

_OVERHEAD = 20  # Bytes that are added to a sentence's, so that scraps do not come first.
_INTS, _IDS, _FLOATS = np.empty(0, np.int64), np.empty(0, np.uint32), np.empty(0)
_NO_MATRIX = TermMatrix(_INTS, _IDS, _IDS, _INTS, _IDS, _IDS)
_NO_CONCEPTS = Concepts(_NO_MATRIX, _FLOATS, _FLOATS, _FLOATS)
_NO_LIKENESS = Likeness(0.0, _NO_MATRIX, Postings(_IDS, _IDS, _IDS), _FLOATS, _INTS)


def choose(
    batch: Batch, preference: Preference, rules: Rules, diversity: float, candidates: Candidates
) -> Choice:
    offsets, coverage = candidates.sentences.offsets, preference.coverage
    merits, ranks = _for_their_cost(preference, candidates)
    summary = _empty_summary(len(ranks), rules)
    if coverage is None and not diversity:
        take_by_rank(candidates, rules, ranks, summary)
        return Choice(summary.turns, ranks, preference.scores)
    covers, concepts = coverage or Coverage(np.zeros(len(offsets) - 1, np.bool_), _NO_CONCEPTS)
    merits = _from_0_to_1(candidates, merits) if diversity else 1 / ranks
    likeness = _likeness(batch, offsets, diversity) if diversity else _NO_LIKENESS
    gains = Gains(merits, ranks, covers, concepts)
    take_by_gain(with_room_for_one(candidates, covers), rules, gains, likeness, summary)
    pairs = zip(
        Choice.in_turn(summary.turns), (summary.turns, ranks, preference.scores), strict=True
    )
    return Choice._make(np.where(covers[owners(offsets)], *pair) for pair in pairs)


def with_room_for_one(candidates: Candidates, rows: Bools) -> Candidates:
    """Where no sentence of these rows fits, a greedy choice still has to name its first."""
    _, _, (offsets, starts, ends, _), costs, budgets = candidates
    if not len(costs):
        return candidates
    allowed = budgets[owners(offsets)]
    is_stuck = rows & ~any_within(offsets, (costs <= allowed) & (starts < ends))
    is_let_in = is_stuck[owners(offsets)] & (costs != NEVER)
    return candidates._replace(costs=np.where(is_let_in, allowed, costs))


def all_candidates(batch: Batch) -> Candidates:
    """Every sentence, with room for all."""
    spans = batch.sentences
    return Candidates(batch.text.data, character_kinds(), spans, _INTS, lengths_of(spans.offsets))


def scores_in_turn(offsets: Ints, turns: Ints) -> Floats:
    """1, 1/2, 1/3 and so on in the order of choice. Repeats and empty sentences come last."""
    rows, passed = owners(offsets), offsets_of(turns == 0)
    last = np.diff(offsets)[rows] - (passed[offsets[1:]][rows] - passed[1:])
    return 1 / np.where(turns > 0, turns, last)


def _for_their_cost(preference: Preference, candidates: Candidates) -> tuple[Floats, Ints]:
    """Where sentences differ in cost, an answer is sought by its odds for the room it takes."""
    (offsets, starts, ends, _), costs = candidates.sentences, candidates.costs
    if preference.answering is None or not len(costs):
        return preference.scores, preference.ranks
    is_thrifty = preference.answering.rows & any_within(offsets, (costs > 1) & (costs < NEVER))
    merits = preference.scores - np.log(ends - starts + _OVERHEAD) * is_thrifty[owners(offsets)]
    return merits, rank_scores(offsets, merits, 0.0)


def _from_0_to_1(candidates: Candidates, scores: Floats) -> Floats:
    """The range of the scores must be finite, and that of real candidates."""
    offsets, costs, scores = candidates.sentences.offsets, candidates.costs, scores / 4
    is_real = costs != NEVER if len(costs) else np.ones(len(scores), np.bool_)
    above = np.where(is_real, scores - least_of_group(offsets, scores, is_real, np.inf), 0)
    best = best_of_group(offsets, above)
    return above / np.where(best > 0, best, 1)


def _likeness(batch: Batch, offsets: Ints, diversity: float) -> Likeness:
    documents = batch.sentences.offsets
    refuse_long_documents(documents, "diversity")
    origins = documents[documents.searchsorted(offsets[:-1], "right") - 1]
    vectors = batch.shared(term_matrix), batch.shared(postings), batch.shared(posted_vectors)
    return Likeness(diversity, *vectors, origins)


def _empty_summary(sentences: int, rules: Rules) -> Summary:
    sizes, shared = np.empty(RECENT, np.int64), np.empty(RECENT, np.int64)
    return Summary(
        np.zeros(sentences, np.int64),
        np.zeros(sentences, np.uint8),
        np.empty(sentences, np.uint32),
        np.empty(sentences, np.uint32),
        np.empty(sentences, np.uint32),
        np.empty(2 * sentences, np.uint64),
        Recent(np.zeros(rules.terms.vocabulary_size, np.uint64), sizes, shared),
        np.empty(STATE, np.int64),
    )
