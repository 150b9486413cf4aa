"""`sentrank evaluate`."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentrank.cli import options
from sentrank.errors import InputError
from sentrank.settings import DEFAULT_METHOD, Budget, EvaluationOptions

if TYPE_CHECKING:
    from sentrank.evaluation.plan import Plan
    from sentrank.evaluation.results import Results
    from sentrank.run.evaluation import Evaluation


@options.command()
@options.inputs
@options.methods_flag(
    help="Between commas, with options after colons, which may sweep: "
    "luhn,marcu:reduce=min/max,pagerank:alpha=0.05..0.95+0.05.  "
    f"[default: {DEFAULT_METHOD}, unless columns are evaluated]",
)
@options.flag("--baselines/--no-baselines", default=True, help="Add lead and length.")
@options.table_output
@options.flag("--statistics", metavar="OUT", topic="Output", help="A table of agreement and tests.")
@options.flag("--plot", metavar="FILE", topic="Output", help="A bar chart: .png, .svg or .pdf.")
@options.declared(EvaluationOptions)
def evaluate(**flags: Any) -> None:
    """Measure methods against people's ratings and reference summaries.

    INPUT is a file, folder, glob or URL, or - for standard input. It needs a column of `ratings`,
    `references`, `answers` or `keyphrases`. -o x.md or -o x.tex writes a table for a paper.
    """
    from pyarrow import Table

    from sentrank.cli.messages import reporting
    from sentrank.cli.show_evaluation import show_findings
    from sentrank.evaluation.paper import is_for_paper, write_for_paper
    from sentrank.io.writers.batches import write_batches

    plan, target = _plan(flags), flags["output"]
    readable = flags["pretty"] or (sys.stdout.isatty() and not (plan.per_document and not target))
    if target is None and not readable:
        target = "-"
    _check_targets(flags, target)
    escape = flags["escape_formulas"]
    with reporting() as progress:
        evaluation = _evaluated(flags, plan, progress)
        if target is not None and is_for_paper(target):
            schema, means = evaluation.output()
            write_for_paper(Table.from_batches(means, schema), target)
        elif target is not None:
            write_batches(*evaluation.output(), target, escape_formulas=escape)
        if flags["statistics"] is not None:
            rows = evaluation.statistics()
            write_batches(rows.schema, [rows], flags["statistics"], escape_formulas=escape)
        if readable and "-" not in (target, flags["statistics"]):
            show_findings(evaluation.results)
        if flags["plot"] is not None:
            _plot(evaluation.results, flags["plot"])


def _plan(flags: Mapping[str, Any]) -> "Plan":
    from sentrank.evaluation.plan import Plan

    methods = flags["methods"] or ([] if flags["scores"] or flags["summaries"] else DEFAULT_METHOD)
    plan = Plan(methods, Budget.of(flags), **{name: flags[name] for name in Plan.options})
    if flags["baselines"]:
        plan.add_baselines()
    return plan


def _check_targets(flags: Mapping[str, Any], output: str | None) -> None:
    """Nothing is written before the end of the run, which is too late to find a typing error."""
    from sentrank.evaluation.chart import chart_format
    from sentrank.io.files.sources import is_url
    from sentrank.io.writers.batches import output_format

    given: list[tuple[str | None, Callable[[str], Any]]] = [
        (output, partial(_check_output, flags["per_document"])),
        (flags["statistics"], output_format),
        (flags["plot"], chart_format),
    ]
    targets = [(target, check) for target, check in given if target is not None]
    if len(dict(targets)) < len(targets):
        raise InputError("the results and --statistics need a place each; give -o OUT")
    if flags["pretty"] and "-" in dict(targets):
        raise InputError("--pretty prints for reading, so no table can go to standard output")
    for target, check in targets:
        check(target)
        if not is_url(target) and not (folder := Path(target).expanduser().parent).is_dir():
            raise InputError(f"{target}: cannot write it: the folder {folder} does not exist")


def _check_output(per_document: bool, target: str) -> None:
    from sentrank.evaluation.paper import is_for_paper
    from sentrank.io.writers.batches import output_format

    if not is_for_paper(target):
        output_format(target)
    elif per_document:
        raise InputError(f"{target}: this is a table of means, so leave out --per-document")


def _evaluated(flags: Mapping[str, Any], plan: "Plan", progress: Any) -> "Evaluation":
    from sentrank.io.validation.column_names import NoTextError
    from sentrank.run.evaluation import Evaluation

    try:
        documents, settings = options.documents_of(flags), options.settings_of(flags)
        return Evaluation(documents, plan, settings, progress=progress)
    except NoTextError as error:
        if plan.calls and not (flags["methods"] or plan.scores) and plan.summaries:
            raise InputError(f"{error}; with --no-baselines, summaries need no text") from None
        raise


def _plot(results: "Results", target: str) -> None:
    from sentrank.evaluation.chart import draw_chart

    measures = results.plan.main_measures
    panels = {name: [row for row in results.means if row["measure"] == name] for name in measures}
    draw_chart({name: rows for name, rows in panels.items() if rows}, target)
