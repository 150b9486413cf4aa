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
from sentrank.engine.models import question
from sentrank.engine.models.document import DOCUMENT, TOLERANCE, document_scores
from sentrank.engine.models.document_features import COLUMNS, interest_sums
from sentrank.engine.models.group import concepts_of
from sentrank.engine.reductions import share_of_best
from sentrank.engine.select.preference import WANTED, Coverage, Preference
from sentrank.engine.select.rules import rules_of
from sentrank.engine.select.turns import all_candidates, choose, scores_in_turn
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.ranking import rank_scores

# No corpus of ours can teach these. Each weighs a share from 0 to 1.
TITLE = 1.0  # The terms of its document's title that a sentence has.
TITLE_IN_GROUP = 0.5
HIGHLIGHTS = 4.0


def preference_of(batch: Batch) -> Preference:
    offsets, interest = batch.sentences.offsets, interest_sums(batch)
    highlighted = share_of_best(offsets, interest) if len(interest) else 0.0
    titled = queries.title_shares(batch) if batch.has("title") else 0.0
    wanted, answering, coverage = np.empty(0, np.bool_), None, None
    if len(interest):
        wanted = np.asarray(highlighted) >= WANTED
    scores = document_scores(batch, DOCUMENT.of(batch), interest)
    if batch.has("title"):
        scores += TITLE * titled
    if queries.has_queries(batch):
        answers, answering, is_likely = question.answers(batch)
        is_asked = answering.rows[owners(offsets)]
        scores = np.where(is_asked, answers + HIGHLIGHTS * highlighted, scores)
        wanted = (is_asked & is_likely) | (highlighted >= WANTED)
    if batch.members is not batch:
        covers = lengths_of(batch.member_offsets) > 1
        if (covers := covers if answering is None else covers & ~answering.rows).any():
            boosts = 1 + HIGHLIGHTS * highlighted + TITLE_IN_GROUP * titled
            coverage = Coverage(covers, concepts_of(batch, boosts))
    ranks = rank_scores(offsets, scores, TOLERANCE)
    return Preference(scores, ranks, True, wanted, None, coverage, answering)


@method(
    reads=COLUMNS,
    uses=[*SETTINGS, "structures", "weights", "title_column"],
    tolerance=TOLERANCE,
    prefers=lambda batch: batch.shared(preference_of),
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
