"""Carrying out the plan of an evaluation on a corpus."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from sentrank.engine.context import Context
from sentrank.errors import InputError, warn
from sentrank.evaluation import tables
from sentrank.evaluation.columns import check_summaries
from sentrank.evaluation.measuring import measure
from sentrank.evaluation.plan import BASELINES, MEASURES, PHRASE_MEASURES, Plan
from sentrank.evaluation.results import Results
from sentrank.io.validation.column_names import plain_name
from sentrank.run.job import kept_beside, open_run
from sentrank.run.manifest import metadata_of
from sentrank.run.pipeline import Progress, Run
from sentrank.schema import METADATA_KEY
from sentrank.settings import ALL_COLUMNS, Settings

_RECORDED = [name for name in Plan.options if name != "per_document"]  # The table's name tells.


class Evaluation:
    """A plan, carried out on a corpus. `check` may refuse the run before anything is measured."""

    def __init__(
        self,
        documents: Any,
        plan: Plan,
        settings: Settings,
        *,
        context: Context | None = None,
        progress: Progress | None = None,
        check: Callable[[Run], None] | None = None,
    ) -> None:
        keep = tuple(dict.fromkeys(settings.keep or ()))
        if keep and not plan.per_document:
            raise InputError("keep needs per_document (--per-document): a mean has no one document")
        self.results = Results(plan, "document" if settings.group_by is None else "group")
        with _open(documents, plan, settings, context, progress) as run:
            if check is not None:
                check(run)
            for name in plan.summaries:
                check_summaries(run.corpus.kept_schema.field(name))
            corpus = run.corpus
            own = [
                pa.field("id", corpus.id_type if settings.group_by is None else corpus.group_type),
                *tables.VALUES,
            ]
            keep = tuple(corpus.kept_schema.names) if ALL_COLUMNS in keep else keep
            kept = kept_beside(own, map(corpus.kept_schema.field, keep), settings)
            for measured in run.map(partial(measure, plan, keep)):
                self.results.add(measured)
        _report_unmeasured(self.results)
        self._values = pa.schema([*own, *kept])
        details = {name: getattr(plan, name) for name in _RECORDED} | plan.budget.record
        details |= {"keep": settings.keep, "text_column": settings.text_column}  # As given.
        self._record = json.loads(
            metadata_of(run.settings, run.calls, "evaluation", **details)[METADATA_KEY]
        )

    def output(self) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        """The schema and the rows of the table that `evaluate` returns."""
        if self.results.plan.per_document:
            schema = self._described(self._values, "document_evaluation")
            return schema, tables.value_batches(self.results, schema)
        schema = self._described(tables.MEANS, "evaluation", statistics=self.results.statistics)
        return schema, iter([tables.batch_of(self.results.means, schema)])

    def statistics(self) -> pa.RecordBatch:
        """The raters' agreement, the results by rating column, and the tests."""
        schema = self._described(tables.STATISTICS, "evaluation_statistics")
        return tables.batch_of(self.results.statistics, schema)

    def _described(self, schema: pa.Schema, name: str, **findings: Any) -> pa.Schema:
        record = {**self._record, "table": name, "documents": self.results.documents, **findings}
        return schema.with_metadata({METADATA_KEY: json.dumps(record)})


def _open(
    documents: Any,
    plan: Plan,
    settings: Settings,
    context: Context | None,
    progress: Progress | None,
) -> Run:
    """A run that reads the plan's columns: those with usual names as such, the rest as kept."""
    usual = [role for role, name in plan.labels if role == name]
    named = [*(name for role, name in plan.labels if role != name), *plan.scores, *plan.summaries]
    reading = settings.replace(keep=tuple(dict.fromkeys([*(settings.keep or ()), *named])))
    judged = map(plain_name, [*plan.ratings, plan.references, *plan.scores, *plan.summaries])
    if steering := {"highlights", "query"}.intersection(judged):  # No method may see the answers.
        reading = reading.replace(ignore=(*(settings.ignore or ()), *steering))
    if not plan.scores_sentences:  # Nothing needs the documents, but a corpus must have text.
        reading = reading.replace(text_column=plan.summaries[0], structures=None)
    return open_run(documents, reading, plan.calls, usual, context=context, progress=progress)


def _report_unmeasured(results: Results) -> None:
    """Refuse a corpus that allows no measure, and warn of what was asked for but not measured."""
    plan, series = results.plan, results.series()
    if not results.documents:
        return
    rules = (
        f"correlations need scores, and ratings in {' or '.join(map(repr, plan.ratings))}; "
        "point_biserial also needs scores of two values; "
        "answer_recall needs answers; "
        "those of key phrases need keyphrases, and blend, textrank or tfidf; "
        f"the other measures need references in {plan.references!r}"
    )
    if not series:
        raise InputError(f"no document has what a measure needs: {rules}")
    named = () if plan.measures == MEASURES else plan.measures
    found = {name for each in series for name in (each.method, each.measure)}
    if all(each.measure in PHRASE_MEASURES for each in series):  # The baselines have no phrases.
        found.update(BASELINES)
    missing = [name for name in (*plan.methods, *named) if name not in found]
    missing += [name for name in plan.ratings if plan.ratings[1:] and not results.series(name)]
    if missing:
        warn(f"nothing was measured for {', '.join(missing)}: {rules}")
