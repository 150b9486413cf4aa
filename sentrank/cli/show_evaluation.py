"""An evaluation for a person at a terminal."""

import shutil
import textwrap
from collections.abc import Iterator, Mapping, Sequence

import click

from sentrank.cli.messages import printable, show
from sentrank.errors import counted
from sentrank.evaluation.plan import MEASURES, PHRASE_MEASURES, RATING_MEASURES, WORDS, Plan
from sentrank.evaluation.ratings import SIGNIFICANCE
from sentrank.evaluation.results import Results, Row
from sentrank.evaluation.verdict import best_method, tests_against
from sentrank.settings import Budget

_RATERS = "(raters' agreement)"
_GAP = "  "

Columns = dict[str, dict[str, Row]]  # By heading, then by method.


def show_findings(results: Results) -> None:
    """Print the means, and what the tests say of them."""
    plan, statistics = results.plan, results.statistics
    rankings: Columns = {}
    summaries: Columns = {}
    phrases: Columns = {}
    for row in results.means:
        is_detail = row["measure"].startswith("rouge") and "_" in row["measure"]
        if not (is_detail and plan.measures == MEASURES):
            columns = rankings if row["measure"] in RATING_MEASURES else summaries
            columns = phrases if row["measure"] in PHRASE_MEASURES else columns
            columns.setdefault(row["measure"], {})[row["method"]] = row
    for row in statistics:
        if row["statistic"] in ("agreement", "mean") and row["measure"] in plan.main_measures:
            method = row["method"] or _RATERS
            rankings.setdefault(_heading(row), {})[method] = {**row, "mean": row["value"]}
    blocks = []
    titles = "Rankings against ratings", _title(plan), f"Key phrases (top {plan.top})"
    for title, columns in zip(titles, (rankings, summaries, phrases), strict=True):
        if columns:
            blocks.append([click.style(title, bold=True, underline=True)])
            blocks += _tables(columns, [*plan.methods, _RATERS], results.documents)
            blocks.append([line for note in _notes(columns, statistics) for line in _wrapped(note)])
    legend = (
        f"Means over {counted(results.documents, results.noun)} ± half of the 95% bootstrap "
        "interval. In brackets: how many of them the measure is defined for, if not all."
    )
    blocks.append([click.style(line, dim=True) for line in _wrapped(legend, indent="")])
    show("\n\n".join(map("\n".join, filter(None, blocks))))


def _title(plan: Plan) -> str:
    budget = {
        name: value
        for name, value in vars(plan.budget).items()
        if name != "tokenizer" and value != Budget.options[name].default
    }
    notes = [name if value is True else f"{name} {value}" for name, value in budget.items()]
    notes = notes if plan.scores_sentences else []
    notes += ["ROUGE stemmed" if plan.rouge_stem else "ROUGE unstemmed"]
    notes += ["best reference"] * (plan.combine == "best")
    notes += [f"match {plan.match:g}"] * (plan.match < 1)
    return f"Summaries against references ({', '.join(notes)})"


def _heading(row: Row) -> str:
    return printable(f"{row['measure']}, {row['ratings']}" if row["ratings"] else row["measure"])


def _tables(columns: Columns, methods: Sequence[str], documents: int) -> Iterator[list[str]]:
    """As many columns side by side as the terminal has room for."""
    methods = [name for name in methods if any(name in rows for rows in columns.values())]
    names = ["", *map(printable, methods)]
    margin = [name.ljust(max(map(len, names))) for name in names]
    lines, room = margin, shutil.get_terminal_size().columns
    for heading, rows in columns.items():
        cells = _column(heading, rows, methods, documents)
        if lines is not margin and len(click.unstyle(lines[0] + _GAP + cells[0])) > room:
            yield list(map(str.rstrip, lines))
            lines = margin
        lines = [line + _GAP + cell for line, cell in zip(lines, cells, strict=True)]
    yield list(map(str.rstrip, lines))


def _column(
    heading: str, rows: Mapping[str, Row], methods: Sequence[str], documents: int
) -> list[str]:
    cells = [_cell(rows[method], documents) if method in rows else "" for method in methods]
    if not any(cell.startswith("-") for cell in cells):
        cells = [cell.removeprefix(" ") for cell in cells]
    width, best = max(map(len, [heading, *cells])), _best(rows)
    return [
        click.style(heading.ljust(width), dim=True),
        *(
            click.style(cell.ljust(width), bold=True) if method == best else cell.ljust(width)
            for method, cell in zip(methods, cells, strict=True)
        ),
    ]


def _cell(row: Row, documents: int) -> str:
    if row["mean"] is None:
        return " undefined"
    count = f" ({row['documents']:,})" * (row["documents"] < documents)
    digits = 1 if row["measure"] == WORDS else 3
    return f"{row['mean']: .{digits}f} ±{(row['high'] - row['low']) / 2:.{digits}f}{count}"


def _best(rows: Mapping[str, Row]) -> str | None:
    return best_method({name: row for name, row in rows.items() if name != _RATERS})


def _notes(columns: Columns, statistics: Sequence[Row]) -> Iterator[str]:
    for row in statistics:
        if row["statistic"] == "significant" and row["documents"] and row["measure"] in columns:
            yield (
                f"{_heading(row)}: {row['method']} is significant (p < {SIGNIFICANCE}) in "
                f"{row['value']:,.0f} of {counted(row['documents'], 'document')}."
            )
    for heading, rows in columns.items():
        own, best = [row for row in statistics if _heading(row) == heading], _best(rows)
        parts = [_anova(row) for row in own if row["statistic"] == "anova" and row["p"] is not None]
        tests = tests_against(best, own)
        if parts := parts + ([_verdict(str(best), tests)] if tests else []):
            yield f"{heading}: {' '.join(parts)}"


def _anova(row: Row) -> str:
    p = "p < 0.001" if row["p"] < 0.001 else f"p = {row['p']:.3f}"
    return f"F({row['df_between']}, {row['df_within']}) = {row['value']:.2f}, {p}."


def _verdict(best: str, tests: Mapping[str, float]) -> str:
    """Whether the paired, corrected tests tell the best method from the others."""
    close = [name for name, p in tests.items() if p >= SIGNIFICANCE]
    if not close:
        return f"{best} leads, significantly in {counted(len(tests), 'paired test')}."
    rivals = "any other" if len(close) == len(tests) > 1 else ", ".join(close)
    return f"{best} leads, but not significantly over {rivals}."


def _wrapped(text: str, indent: str = _GAP) -> list[str]:
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.wrap(printable(text), width, subsequent_indent=indent, break_on_hyphens=False)
