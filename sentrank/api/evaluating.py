"""Comparing methods with people's ratings and reference summaries."""

from typing import Any, Literal, Unpack

import pyarrow as pa

from sentrank.api.signatures import takes_options
from sentrank.engine.selection import Budget
from sentrank.evaluation.plan import Names, Plan
from sentrank.run.evaluation import Evaluation
from sentrank.settings import Options, Settings


@takes_options()
def evaluate(
    documents: Any,
    methods: Names = None,
    *,
    sentences: int | None = None,
    words: int | None = None,
    chars: int | None = None,
    ratio: float | None = None,
    diversity: float = 0.0,
    per_document: bool = False,
    measures: Names = None,
    scores: Names = None,
    summaries: Names = None,
    ratings: Names = "ratings",
    references: str = "references",
    match: float = 1.0,
    rouge_stem: bool = False,
    combine: Literal["mean", "best"] = "mean",
    seed: int = 0,
    **options: Unpack[Options],
) -> pa.Table:
    """Measure methods against the documents' `ratings` and `references`.

    The table has a row for each method and measure: the mean over documents, its 95% bootstrap
    interval, and how many documents the measure is defined for. The schema's metadata has the
    settings, the raters' agreement and the tests between methods. An option of a method may sweep
    over values: "pagerank:alpha=0.05..0.95+0.05", "marcu:reduce=min/mean/max".

    sentences, words, chars, ratio, diversity: The summaries' budget; 3 sentences by default.
    per_document: Whether to give each document's values instead.
    measures: Which to compute; by default, all that the columns allow.
    scores: Columns in which other systems give a score to each sentence.
    summaries: Columns in which other systems give a summary.
    ratings: The column of ratings, or one for each condition under which people rated.
    references: The column of reference summaries.
    match: Below 1, the cosine from which two sentences match though their words differ.
    rouge_stem: Whether ROUGE compares Porter stems.
    combine: Whether a summary gets the "mean" over its references, or the "best".
    seed: Of the bootstrap and the permutation tests.

    >>> rated = {"sentences": ["Storms came.", "Ports shut.", "Rain fell."], "ratings": [3, 1, 2]}
    >>> evaluate([rated], "lead", measures="spearman")["mean"].to_pylist()
    [0.5]
    """
    plan = Plan.of(
        methods,
        Budget(sentences, words, chars, ratio, diversity),
        per_document=per_document,
        measures=measures,
        scores=scores,
        summaries=summaries,
        ratings=ratings,
        references=references,
        match=match,
        rouge_stem=rouge_stem,
        combine=combine,
        seed=seed,
    )
    return Evaluation(documents, plan, Settings.of(options)).table()
