"""Write docs/figures.md and its two charts, from the corpora and the last run of the benchmarks."""

import argparse
import json
import platform
import re
import warnings
from pathlib import Path
from string import Template
from typing import Any

from figures_of_quality import quality_tables, table
from matplotlib.figure import Figure

from sentrank.threads import available_cores

ROOT = Path(__file__).resolve().parents[1]
OWN, OTHER = "#1f5fbf", "#8a8f98"

Rows = dict[str, dict[str, Any]]


def rounded(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")


def number(value: float, digits: int = 3) -> str:
    return f"{rounded(value, digits):,g}"


def ratio_of(row: dict[str, Any]) -> str:
    """That of the two speeds as they are shown."""
    return f"{number(rounded(row['own']) / rounded(row['theirs']))}×"


def peer_table(rows: Rows) -> str:
    lines = (
        [name, row["peer"], number(row["own"]), number(row["theirs"]), ratio_of(row)]
        for name, row in rows.items()
    )
    return table(["Method", "Peer", "Our MB/s", "Its MB/s", "Ratio"], lines, 2)


def plain_table(rows: Rows, *header: str) -> str:
    def cell(value: Any) -> str:
        return value if isinstance(value, str) else number(value)

    texts = 1 + sum(isinstance(value, str) for value in next(iter(rows.values())).values())
    return table(header, ([name, *map(cell, row.values())] for name, row in rows.items()), texts)


def speed_parts(found: dict[str, Rows]) -> dict[str, str]:
    limit, pdf, start = found["limit"]["luhn"], found["pdf"]["two columns"], found["start"]
    return {
        "machine": f"{available_cores()} cores of an {processor()}",
        "peers": peer_table(found["peers"]),
        "phrase_peers": peer_table(found["phrase peers"]),
        "others": plain_table(found["others"], "Task", "Peer", "Times its speed"),
        "memory": plain_table(found["memory"], "Task", "MB/s"),
        "calls": plain_table(found["calls"], "One call", "Milliseconds"),
        "files": plain_table(found["files"], "Input", "MB/s", "Peak MB"),
        "readers": plain_table(found["readers"], "Files a second", "One core", "Two cores"),
        "answers": plain_table(
            found["answers"], "Method", "Answers kept", "Milliseconds a question"
        ),
        "relevance": plain_table(found["relevance"], "`min_relevance`", "Own", "Unrelated"),
        "boundaries": plain_table(found["boundaries"], "Splitter", "F1"),
        "loop": number(limit["theirs"]),
        "loop_share": f"{limit['own'] / limit['theirs']:.0%}",
        "pdf_pages": number(pdf["pages"], 2),
        "enrich": " and ".join(
            f"{row['share']:.2f} for `.{name}`" for name, row in found["enrich"].items()
        ),
        "first_run": number(start["first run"]["seconds"], 2),
        "later_run": number(start["later run"]["seconds"], 2),
    }


def processor() -> str:
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    return f"{named[1] if named else platform.processor()} processor"


def draw_speed(peers: Rows, path: Path) -> None:
    axes = (figure := Figure((7.5, 3), layout="constrained")).subplots()
    for place, row in enumerate(peers.values()):
        speeds = row["own"], row["theirs"]
        bars = axes.barh([place - 0.19, place + 0.19], speeds, 0.36, color=[OWN, OTHER])
        labels = (
            f"sentrank {number(speeds[0])} ({ratio_of(row)})",
            f"{row['peer']} {number(speeds[1])}",
        )
        axes.bar_label(bars, labels, padding=4)
    axes.set_yticks(range(len(peers)), [name.strip("`") for name in peers])
    axes.set_xlabel("MB of text a second, on two cores")
    axes.margins(x=0.3)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def draw_answers(answers: Rows, path: Path) -> None:
    axes = (figure := Figure((7, 3.2), layout="constrained")).subplots()
    for place, (name, row) in enumerate(answers.items()):
        point, above = (row["milliseconds"], 100 * row["kept"]), 9 if place % 2 else -16
        axes.scatter(*point, color=OTHER if "bm25" in name else OWN)
        label = f"{name.strip('`')}, {point[1]:.0f}%"
        axes.annotate(label, point, (0, above), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Milliseconds a question", ylim=(50, 102))
    axes.set_ylabel("Answers kept in 500 characters, %")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(x=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder with a folder for each corpus")
    folder = parser.parse_args().corpora
    warnings.simplefilter("ignore")
    found = json.loads((ROOT / ".benchmarks" / "figures.json").read_text())
    template = Template((ROOT / "scripts" / "figures.template").read_text("utf-8"))
    page = template.substitute(quality_tables(folder) | speed_parts(found))
    (ROOT / "docs" / "figures.md").write_text(page, "utf-8")
    draw_speed(found["peers"], ROOT / "docs" / "images" / "speed.png")
    draw_answers(found["answers"], ROOT / "docs" / "images" / "questions.png")


if __name__ == "__main__":
    main()
