"""The default method (ours), with a model each for a document, for a group and for a query.

A row whose query meets any of its terms gets the model for questions. Any other group of several
documents gets the one for coverage, and a single document the weighted sum.
"""

import numpy as np

from sentrank.buffers import lengths_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.interests.keywords import SETTINGS
from sentrank.engine.method import method
from sentrank.engine.models.document import DOCUMENT, TOLERANCE
from sentrank.engine.models.document_features import COLUMNS, interest_sums
from sentrank.engine.models.genres import document_scores
from sentrank.engine.models.group import concepts_of
from sentrank.engine.reductions import share_of_best
from sentrank.engine.select.preference import WANTED, Coverage, Need, Preference
from sentrank.engine.select.rules import rules_of
from sentrank.engine.select.turns import all_candidates, choose, scores_in_turn
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.ranking import rank_scores

# No corpus of ours can teach these. Each weighs a share from 0 to 1.
TITLE = 1.0  # The terms of its document's title that a sentence has.
TITLE_IN_GROUP = 0.5
HIGHLIGHTS = 4.0


def preference_of(batch: Batch, need: Need | None = None) -> Preference:
    """Only a reranker's shortlist depends on the `need`."""
    offsets, interest = batch.sentences.offsets, interest_sums(batch)
    highlighted = share_of_best(offsets, interest) if len(interest) else 0.0
    wanted, answering, coverage = np.empty(0, np.bool_), None, None
    if len(interest):
        wanted = np.asarray(highlighted) >= WANTED
    if batch.settings.reranker is not None:
        lacking = [row for row, query in enumerate(queries.row_queries(batch)) if not query]
        batch.note("had no query, so the reranker was not used", np.array(lacking, np.int64))
    if queries.has_queries(batch):
        from sentrank.engine.interests.answers import answers

        need = need or Need(offsets, lambda _: np.zeros(batch.size, np.int64))
        odds, answering, is_likely = answers(batch, need)
        odds, is_asked = odds + HIGHLIGHTS * highlighted, answering.rows[owners(offsets)]
        wanted = (is_asked & is_likely) | (highlighted >= WANTED)
        if answering.rows.all():
            ranks = rank_scores(offsets, odds, TOLERANCE)
            return Preference(odds, ranks, True, wanted, None, None, answering)
    titled = queries.title_shares(batch) if batch.has("title") else 0.0
    scores = document_scores(batch, DOCUMENT.of(batch), interest)
    if batch.has("title"):
        scores += TITLE * titled
    if answering is not None:
        scores = np.where(is_asked, odds, scores)
    if batch.members is not batch:
        covers = lengths_of(batch.member_offsets) > 1
        if (covers := covers if answering is None else covers & ~answering.rows).any():
            boosts = 1 + HIGHLIGHTS * highlighted + TITLE_IN_GROUP * titled
            coverage = Coverage(covers, concepts_of(batch, boosts))
    ranks = rank_scores(offsets, scores, TOLERANCE)
    return Preference(scores, ranks, True, wanted, None, coverage, answering)


def _prefers(batch: Batch, need: Need) -> Preference:
    is_shared = batch.context.reranker is None
    return batch.shared(preference_of) if is_shared else preference_of(batch, need)


@method(
    reads=COLUMNS,
    uses=[*SETTINGS, "structures", "weights", "title_column", "reranker", "shortlist"],
    tolerance=TOLERANCE,
    prefers=_prefers,
)
def blend(batch: Batch) -> Floats:
    """A learned mix of position, length, frequency, centrality and cue words. In a group it covers
    what the documents share, and with a query it looks for the answer. Trees, titles and
    highlights count.
    """
    preference, offsets = batch.shared(preference_of), batch.sentences.offsets
    if preference.coverage is None:
        return preference.scores
    rules = rules_of(batch, preference, offsets)
    turns = choose(batch, preference, rules, 0.0, all_candidates(batch)).turns
    is_covered = preference.coverage.rows[owners(offsets)]
    return np.where(is_covered, scores_in_turn(offsets, turns), preference.scores)
