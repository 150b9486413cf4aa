"""An evaluation's means as a table for a paper, in Markdown or LaTeX."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from sentrank.errors import InputError, counted
from sentrank.evaluation.plan import MAIN_MEASURES, MEASURES, WORDS
from sentrank.evaluation.ratings import SIGNIFICANCE
from sentrank.evaluation.results import Row
from sentrank.evaluation.verdict import best_method, is_oracle, tests_against
from sentrank.io.files.atomic import replacing
from sentrank.io.files.sources import display_name, split_ending
from sentrank.schema import METADATA_KEY

_HEADINGS = {
    **{f"rouge{variant}": f"ROUGE-{variant}" for variant in ("1", "2", "L", "Lsum")},
    "keyphrase_f1": "Key phrase F1",
    "point_biserial": "Point-biserial",
}
_TEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{
        mark: f"{{{mark}}}" for mark in "[]*"
    },  # After the end of a row, these would be its options.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


class Cell(NamedTuple):
    text: str
    is_best: bool = False
    is_behind: bool = False  # Significantly.


class Sheet(NamedTuple):
    headings: list[str]
    rows: dict[str, list[Cell]]  # By method.
    caption: str
    has_marks: bool


def is_for_paper(target: str) -> bool:
    _, ending, compression = split_ending(display_name(target))
    return ending in _LAYOUTS and not compression


def write_for_paper(means: pa.Table, target: str) -> None:
    """`means` is a table that `evaluate` gave, with its metadata."""
    record = json.loads((means.schema.metadata or {}).get(METADATA_KEY, "{}"))
    if record.get("table") != "evaluation":
        raise InputError(f"{display_name(target)}: only an evaluation's means make such a table")
    layout = _LAYOUTS[split_ending(display_name(target))[1]]
    with replacing(target) as file:
        lines = layout(_sheet(means.to_pylist(), record))
        file.write("".join(f"{line}\n" for line in lines).encode())


def _sheet(means: Sequence[Row], record: Mapping[str, Any]) -> Sheet:
    settings, columns = record["settings"], dict[str, dict[str, Row]]()
    shown = (*MAIN_MEASURES, WORDS) if tuple(settings["measures"]) == MEASURES else MEASURES
    for row in means:
        if row["measure"] in shown:
            columns.setdefault(row["measure"], {})[row["method"]] = row
    rows: dict[str, list[Cell]] = {row["method"]: [] for row in means}
    for measure, own in columns.items():
        best = best_method(own)
        tests = (row for row in record["statistics"] if row["measure"] == measure)
        behind = {name for name, p in tests_against(best, tests).items() if p < SIGNIFICANCE}
        for method, cells in rows.items():
            if (mean := own.get(method, {}).get("mean")) is None:
                cells.append(Cell(""))
                continue
            is_best = best is not None and mean == own[best]["mean"] and not is_oracle(method)
            text = f"{mean:.1f}" if measure == WORDS else f"{mean:.3f}"
            cells.append(Cell(text, is_best, method in behind))
    headings = [_HEADINGS.get(name, name.replace("_", " ").capitalize()) for name in columns]
    noun = "group" if settings["group_by"] else "document"
    caption = f"Means over {counted(record['documents'], noun)}."
    if any(name.startswith("rouge") for name in columns):
        stems = "with" if settings["rouge_stem"] else "without"
        several = "best" if settings["combine"] == "best" else "mean"
        caption += f" ROUGE is computed {stems} stemming, as the {several} over references."
    cells = [cell for row in rows.values() for cell in row]
    if any(cell.is_best for cell in cells):
        caption += f" The best{', oracle aside,' * any(map(is_oracle, rows))} is in bold."
    return Sheet(["Method", *headings], rows, caption, any(cell.is_behind for cell in cells))


def _legend(dagger: str, level: str) -> str:
    return (
        f" {dagger} Significantly below the best (paired permutation test, {level}, "
        "corrected for multiple comparisons)."
    )


def _markdown(sheet: Sheet) -> Iterator[str]:
    def escaped(text: str) -> str:
        plain = _UNPRINTABLE.sub(" ", text).replace("&", "&amp;").replace("<", "&lt;")
        return re.sub(r"[\\`*\[\]|~$@]|(?<!\w)_|_(?!\w)|:(?=//)|(?<=www)\.", r"\\\g<0>", plain)

    def spelt(cell: Cell) -> str:
        return (f"**{cell.text}**" if cell.is_best else cell.text or "–") + "†" * cell.is_behind

    yield f"| {' | '.join(sheet.headings)} |"
    yield "| :-- |" + " --: |" * (len(sheet.headings) - 1)
    for method, cells in sheet.rows.items():
        yield f"| {' | '.join([escaped(method), *map(spelt, cells)])} |"
    yield ""
    yield sheet.caption + _legend("†", f"p < {SIGNIFICANCE}") * sheet.has_marks


def _latex(sheet: Sheet) -> Iterator[str]:
    def escaped(text: str) -> str:
        return _UNPRINTABLE.sub(" ", text).translate(str.maketrans(_TEX))

    def spelt(cell: Cell) -> str:
        text = cell.text.replace("-", "$-$") or "--"
        return (
            rf"\textbf{{{text}}}" if cell.is_best else text
        ) + r"\rlap{$^\dagger$}" * cell.is_behind

    yield r"% It needs \usepackage{booktabs}."
    yield from (r"\begin{table}", r"\centering")
    yield rf"\begin{{tabular}}{{l{'r' * (len(sheet.headings) - 1)}}}"
    yield from (r"\toprule", " & ".join(sheet.headings) + r" \\", r"\midrule")
    for method, cells in sheet.rows.items():
        yield " & ".join([escaped(method), *map(spelt, cells)]) + r" \\"
    yield from (r"\bottomrule", r"\end{tabular}")
    legend = _legend(r"$\dagger$", f"$p < {SIGNIFICANCE}$") * sheet.has_marks
    yield from (rf"\caption{{{sheet.caption}{legend}}}", r"\end{table}")


_LAYOUTS: dict[str, Callable[[Sheet], Iterator[str]]] = {".md": _markdown, ".tex": _latex}
