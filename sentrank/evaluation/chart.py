"""Bar charts of means with their intervals."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from sentrank.errors import InputError, import_extra
from sentrank.evaluation.plan import BASELINES
from sentrank.evaluation.results import Row
from sentrank.io.files.atomic import replacing

_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "svg.hashsalt": "sentrank",
    "axes.axisbelow": True,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
}
_METHOD, _BASELINE, _INK, _GRID = "#4c83c3", "#b4b9c0", "#22262b", "#e6e8eb"
_PANELS_IN_A_ROW = 4


def chart_format(target: str) -> str:
    """The format that a file's ending stands for, if a chart can be drawn at all."""
    kind = PurePath(target).suffix.lower()[1:]
    if kind not in _UNDATED:
        raise InputError(f"{target}: a chart's ending must be .{', .'.join(_UNDATED)}")
    import_extra("matplotlib", "plot", "a chart")
    return kind


def draw_chart(panels: Mapping[str, Sequence[Row]], target: str) -> None:
    """A panel for each title, with a bar for each of its rows of the main table."""
    kind = chart_format(target)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    methods = list(dict.fromkeys(row["method"] for rows in panels.values() for row in rows))
    down = -(-len(panels) // _PANELS_IN_A_ROW)
    across = -(-len(panels) // down)
    width = 2.4 * across + 0.07 * min(max(map(len, methods)), 80) + 0.8
    with rc_context(_STYLE), replacing(target) as file:
        figure = Figure((width, down * (0.23 * len(methods) + 0.7) + 0.3), layout="constrained")
        grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
        for axes, (title, rows) in zip(grid, panels.items(), strict=False):
            _draw_panel(axes, title, rows, methods)
        for axes in grid[len(panels) :]:
            axes.remove()
        figure.supxlabel("mean over documents, with its 95% bootstrap interval", fontsize=9)
        figure.savefig(file, format=kind, dpi=150, metadata=_UNDATED[kind])


def _draw_panel(axes: Any, title: str, rows: Sequence[Row], methods: list[str]) -> None:
    rows = [row for row in rows if row["mean"] is not None]
    places = [methods.index(row["method"]) for row in rows]
    colours = [_BASELINE if row["method"] in BASELINES else _METHOD for row in rows]
    axes.barh(places, [row["mean"] for row in rows], 0.7, color=colours)
    axes.hlines(places, [row["low"] for row in rows], [row["high"] for row in rows], _INK, lw=1)
    axes.axvline(0, color=_INK, lw=0.8)
    axes.set_yticks(range(len(methods)), [method[:80] for method in methods])
    axes.set_ylim(len(methods) - 0.4, -0.6)
    axes.set_title(title, loc="left", fontweight="bold", fontsize=10)
    axes.tick_params(left=False)
    axes.locator_params("x", nbins=4)
    axes.grid(axis="x", color=_GRID)
