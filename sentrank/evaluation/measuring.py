"""An evaluation's work on one batch: every measure of every method, for each document."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sentrank.engine.batch import Batch
from sentrank.engine.select.preference import Preference
from sentrank.engine.select.selection import select, select_by
from sentrank.engine.select.trimming import Selection
from sentrank.evaluation.answers import Answers
from sentrank.evaluation.columns import read_references, read_scores, read_summaries
from sentrank.evaluation.plan import ANSWER_RECALL, MEASURES, WORDS, Plan, Series
from sentrank.evaluation.ratings import Ratings
from sentrank.evaluation.references import References
from sentrank.evaluation.summaries import word_counts
from sentrank.jit.compiler import Bools, Floats
from sentrank.kernels.arrays import Strings
from sentrank.kernels.evaluation.correlation import average_ranks
from sentrank.kernels.scoring.ranking import rank_scores


class Measured(NamedTuple):
    """The values of a batch's documents. NaN is undefined, and so is a series that is absent."""

    ids: pa.Array
    kept: list[pa.Array]
    values: dict[Series, Floats]
    many_valued: set[str]  # Methods with more than two distinct scores in some rated document.


def measure(plan: Plan, keep: tuple[str, ...], batch: Batch) -> Measured:
    """Whatever the batch's columns allow. `keep` names the columns to carry through."""
    ratings, references = Ratings(batch, plan), References.of(batch, plan)
    answers, values = Answers(batch), dict(ratings.agreement())

    def add(method: str, found: Iterable[tuple[str, Floats]]) -> None:
        values.update((Series(method, name), each) for name, each in found)

    # Unless it is asked for by name, a length is given only beside a measure of that summary.
    has_length = np.full(batch.size, plan.measures != MEASURES and WORDS in plan.measures)
    if WORDS in plan.measures:
        has_length[references.documents if references else []] = True
        has_length[answers.documents] = True
    summarises = references or answers or has_length.any()

    def add_answers_and_length(method: str, texts: Strings, given: Bools) -> None:
        if answers:
            add(method, [(ANSWER_RECALL, answers.recall(texts, given))])
        if has_length.any():
            add(method, [(WORDS, np.where(given & has_length, word_counts(batch, texts), np.nan))])

    def add_extracts(method: str, selection: Selection, given: Bools) -> None:
        if references:
            add(method, references.measure_extracts(selection, given))
        add_answers_and_length(method, selection.texts, given)

    if plan.references in batch.kept:  # For `oracle`.
        batch.references = read_references(batch, plan.references)
    if has_phrases := batch.has("keyphrases"):
        from sentrank.evaluation.keyphrases import KeyPhrases

        phrases = KeyPhrases(batch)
        for call in plan.calls:
            add(
                call.label,
                (each for each in phrases.measure(call, plan.top) if each[0] in plan.measures),
            )
    for call in plan.calls:
        if ratings or not (summarises or has_phrases):  # A greedy method's scores cost more.
            values.update(ratings.measure(call.label, call.scores(batch)))
        if summarises:
            add_extracts(call.label, select(batch, call, plan.budget), np.ones(batch.size, bool))
    for name in plan.scores:
        (scores, given), offsets = read_scores(batch, name), batch.sentences.offsets
        known = np.repeat(given, np.diff(offsets))
        values.update(ratings.measure(name, np.where(known, scores, np.nan)))
        if summarises:  # Ranking merges close scores, which these must not be.
            ranks = rank_scores(offsets, -average_ranks(offsets, scores), 0.0)
            add_extracts(name, select_by(batch, Preference(scores, ranks), plan.budget), given)
    for name in plan.summaries:
        texts, given = read_summaries(batch, name)
        if references:
            add(name, references.measure(texts, given))
        add_answers_and_length(name, texts, given)
    kept = [batch.kept[name] for name in keep]
    return Measured(batch.documents["id"], kept, values, ratings.many_valued)
