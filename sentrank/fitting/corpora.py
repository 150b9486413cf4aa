"""Labelled corpora in folds, on which the built-in models are fitted and measured."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.models.envelope import Content, ModelKind
from sentrank.evaluation.plan import Plan
from sentrank.fitting.cross_validation import FOLDS, cross_validate
from sentrank.jit.compiler import Floats, Ints
from sentrank.run.evaluation import Evaluation
from sentrank.run.job import open_run
from sentrank.settings import DEFAULT_METHOD, Budget, Settings

Result = TypeVar("Result")


@dataclass(frozen=True)
class Corpus:
    table: pa.Table  # It has a column `fold`.
    options: Mapping[str, Any] = field(default_factory=dict)  # Keywords of `evaluate`.
    method: str = DEFAULT_METHOD

    @classmethod
    def of(cls, table: pa.Table, folds: Ints | None = None, **options: Any) -> "Corpus":
        """Without `folds`, the documents or groups are dealt into folds in turn."""
        if folds is None:
            name = options.get("group_by")
            keys = table[name].combine_chunks().dictionary_encode().indices if name else None
            folds = (np.arange(len(table)) if keys is None else keys.to_numpy()) % FOLDS
        return cls(table.append_column("fold", pa.array(folds)), options)

    def using(self, **options: Any) -> "Corpus":
        return replace(self, options={**self.options, **options})

    def fold(self, number: int) -> "Corpus":
        return replace(self, table=self.table.filter(self.table["fold"].to_numpy() == number))

    def map(self, work: Callable[[Batch], Result], columns: Collection[str] = ()) -> list[Result]:
        """The result for each batch, whose `kept["fold"]` has the fold of each row."""
        settings = Settings.of({**self.options, "keep": "fold"})
        with open_run(self.table, settings, columns=columns) as run:
            return list(run.map(work))

    def measure(self, kind: ModelKind[Any], content: Content) -> Floats:
        """The values that `evaluate` gives each document, with a model that has this content."""
        options = {**self.options, "per_document": True}
        settings, plan = Settings.of(options), Plan(self.method, Budget.of(options), **options)
        context = replace(
            Context.of(settings), models={kind.name: kind.load(kind.file(content, {}))}
        )
        schema, rows = Evaluation(self.table, plan, settings, context=context).output()
        values: Floats = pa.Table.from_batches(rows, schema)["value"].to_numpy()
        return values


def fitted_file(
    kind: ModelKind[Any], fit: Callable[[int], Content], corpora: Mapping[str, Corpus]
) -> str:
    """The text of a model's file, with its cross-validated mean on each corpus."""

    def measure(content: Content, fold: int) -> dict[str, Floats]:
        return {name: each.fold(fold).measure(kind, content) for name, each in corpora.items()}

    content, values = cross_validate(fit, measure)
    means = {name: round(float(np.nanmean(own)), 3) for name, own in values.items()}
    return kind.text(content, {"folds": FOLDS, "cross_validation": means})
