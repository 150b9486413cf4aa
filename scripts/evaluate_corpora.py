"""Measure every method on PCC, GUM and ACLSum; rewrite the results in docs/evaluation.md.

    python scripts/evaluate_corpora.py DATA

That page says what the folder DATA holds.
"""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

import sentrank
from sentrank.engine.method import find_method, method_names
from sentrank.evaluation.chart import draw_chart
from sentrank.evaluation.plan import BASELINES
from sentrank.settings import DEFAULT_METHOD

DOCS = Path(__file__).resolve().parents[1] / "docs"
START, END = "<!-- results: start -->\n", "<!-- results: end -->"
SWEEPS = {"marcu": "marcu:reduce=min/mean/max"}
HEADINGS = {"spearman": "ρ", "rouge1": "ROUGE-1", "rouge2": "ROUGE-2"}
READER_MEASURES = {
    "cosine": "cosine",
    "keyword_precision": "keyword P",
    "keyword_recall": "keyword R",
    "rouge2": "ROUGE-2",
}

Row = dict[str, Any]


class Corpus(NamedTuple):
    name: str
    folder: str
    trees: str | None
    measures: list[str]


CORPORA = [
    Corpus("PCC", "pcc", "rs3", ["spearman", "rouge2"]),
    Corpus("ACLSum", "aclsum", None, ["spearman", "rouge2"]),
    Corpus("GUM", "gum", "rs4", ["rouge1", "rouge2"]),
]


def all_methods() -> list[str]:
    """Baselines, methods on text, methods on discourse structure, and last the default."""

    def place(name: str) -> tuple[bool, ...]:
        return name == DEFAULT_METHOD, "tree" in find_method(name).reads, name not in BASELINES

    names = [name for name in method_names() if name != "bm25"]  # These corpora have no queries.
    return [SWEEPS.get(name, name) for name in sorted(names, key=place)]


def evaluated(data: Path, corpus: Corpus, methods: Any) -> tuple[list[Row], list[Row]]:
    """The means, and the statistics."""
    folder = data / corpus.folder
    structure: Any = {"structures": folder / corpus.trees} if corpus.trees else {"induce": True}
    path = folder / "documents.jsonl"
    table = sentrank.evaluate(path, methods, measures=corpus.measures, **structure)
    return table.to_pylist(), json.loads(table.schema.metadata[b"sentrank"])["statistics"]


def cell(row: Row, best: bool = False) -> str:
    mean = f"{row['mean']:.3f}"
    return f"{f'**{mean}**' if best else mean} ±{(row['high'] - row['low']) / 2:.3f}"


def markdown(columns: dict[str, list[Row]], footer: dict[str, list[str]]) -> str:
    """A row for each method, with the best of each column in bold."""
    lines = [["method", *columns], ["---"] * (len(columns) + 1)]
    bests = [
        max(row["mean"] for row in rows if row["method"] != "oracle") for rows in columns.values()
    ]
    for rows in zip(*columns.values(), strict=True):
        cells = (cell(row, row["mean"] == best) for row, best in zip(rows, bests, strict=True))
        lines.append([f"`{rows[0]['method']}`", *cells])
    lines += ([name, *cells] for name, cells in footer.items())
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def comparison(data: Path) -> str:
    """The main table. Its chart is drawn on the way."""
    columns: dict[str, list[Row]] = {}
    footer: dict[str, list[str]] = {"documents": [], "ANOVA": []}
    for corpus in CORPORA:
        means, statistics = evaluated(data, corpus, all_methods())
        for test in (row for row in statistics if row["statistic"] == "anova"):
            rows = [row for row in means if row["measure"] == test["measure"]]
            columns[f"{corpus.name} {HEADINGS[test['measure']]}"] = rows
            counts = [row["documents"] for row in rows]
            footer["documents"].append("–".join(map(str, sorted({min(counts), max(counts)}))))
            p = "p < 0.001" if test["p"] < 0.001 else f"p = {test['p']:.3f}"
            footer["ANOVA"].append(f"F = {test['value']:.1f}, {p}")
    (DOCS / "images").mkdir(exist_ok=True)
    titles = [*columns][::2] + [*columns][1::2]  # A corpus's two panels, one above the other.
    draw_chart({title: columns[title] for title in titles}, str(DOCS / "images" / "evaluation.png"))
    return markdown(columns, footer)


def damping(data: Path) -> str:
    means, _ = evaluated(data, CORPORA[0], "pagerank:alpha=0.05..0.95+0.05")
    values = [row["mean"] for row in means if row["measure"] == "spearman"]
    return (
        f"As PageRank's `alpha` goes from 0.05 to 0.95, its ρ on PCC stays between "
        f"{min(values):.3f} and {max(values):.3f}.\n"
    )


def readers(data: Path) -> str:
    path, methods = data / "aclsum" / "readers.jsonl", "annotation:personal=false/true"
    means = sentrank.evaluate(path, methods, measures=list(READER_MEASURES)).to_pylist()
    columns = {
        heading: [row for row in means if row["measure"] == measure]
        for measure, heading in READER_MEASURES.items()
    }
    title = (
        f"Generic and personal summaries for {means[0]['documents']} simulated readers of ACLSum:"
    )
    return f"{title}\n\n{markdown(columns, {})}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="a folder with pcc/, gum/ and aclsum/")
    data = parser.parse_args().data
    results = "\n".join(part(data) for part in (comparison, damping, readers))
    page = DOCS / "evaluation.md"
    before, rest = page.read_text(encoding="utf-8").split(START)
    page.write_text(before + START + results + rest[rest.index(END) :], encoding="utf-8")
    print(results)


if __name__ == "__main__":
    main()
