"""Draw the README's chart from the tables in docs/performance.md."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parents[1] / "docs"
ROW = re.compile(
    r"^\| `(\w+)` \| ([\d.]+) \| ([^|]+) \| ([\d.]+) \| \*\*([\d,]+×)\*\*", re.MULTILINE
)
FILE_TO_FILE = re.compile(r"Parquet to Parquet \|[^|]+\| ([\d.]+) MB/s")

if __name__ == "__main__":
    figure = Figure((7.5, 3.2), layout="constrained")
    axes = figure.subplots()
    page = (DOCS / "performance.md").read_text("utf-8")
    rows, (from_file,) = ROW.findall(page), FILE_TO_FILE.findall(page)
    for place, (_, own, peer, theirs, ratio) in enumerate(rows):
        bars = axes.barh([place - 0.19, place + 0.19], [float(own), float(theirs)], 0.36)
        bars[0].set_color("#1f5fbf")
        bars[1].set_color("#8a8f98")
        axes.bar_label(bars, [f"sentrank {own} ({ratio})", f"{peer} {theirs}"], padding=4)
    bars = axes.barh(len(rows), float(from_file), 0.36, color="#7fa6e0")
    axes.bar_label(bars, [f"sentrank {from_file}, file to file, start-up included"], padding=4)
    axes.set_yticks(range(len(rows) + 1), [*(row[0] for row in rows), "summarize"])
    axes.set_xlabel("MB of text a second, on two cores")
    axes.margins(x=0.3)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images/speed.png", dpi=110)
