"""Comparing methods with people's ratings and reference summaries."""

from typing import Any, Unpack

import pyarrow as pa

from sentrank.api.signatures import takes_options
from sentrank.evaluation.plan import Plan
from sentrank.run.evaluation import Evaluation
from sentrank.settings import Budget, EvaluationOptions, Methods, Settings


@takes_options
def evaluate(
    documents: Any, methods: Methods | None = None, **options: Unpack[EvaluationOptions]
) -> pa.Table:
    """Measure methods against the documents' `ratings`, `references`, `answers` and `keyphrases`.

    The table has a row for each method and measure: the mean over documents, its 95% bootstrap
    interval, and how many documents the measure is defined for. The schema's metadata has the
    settings, the raters' agreement and the tests between methods. An option of a method may sweep
    over values: "pagerank:alpha=0.05..0.95+0.05", "marcu:reduce=min/mean/max".

    >>> rated = {"sentences": ["Storms came.", "Ports shut.", "Rain fell."], "ratings": [3, 1, 2]}
    >>> evaluate([rated], "lead", measures="spearman")["mean"].to_pylist()
    [0.5]
    """
    plan = Plan(methods, Budget.of(options), **options)
    schema, rows = Evaluation(documents, plan, Settings.of(options)).output()
    return pa.Table.from_batches(rows, schema)
