"""Tables of how well the methods agree with people. Those of `blend` are cross-validated."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import fit_blend
import fit_group
import fit_phrase
import question_corpora
from refitting import documents

import sentrank
from sentrank.engine.method import find_method, method_names
from sentrank.engine.text.unicode import DATA
from sentrank.fitting.corpora import Corpus

_MEASURES = {"spearman": "ρ", "rouge1": "ROUGE-1", "keyphrase_f1": "F1"}


def table(header: Sequence[str], rows: Iterable[Sequence[object]], texts: int = 1) -> str:
    """As Markdown. The first columns are `texts`, and the others numbers."""
    lines = [header, ["---"] * texts + ["--:"] * (len(header) - texts), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def cross_validated(model: str) -> dict[str, float]:
    file = json.loads((DATA / "models" / f"{model}.json").read_text("utf-8"))
    return dict(file["fit"]["cross_validation"])


def mean_of(corpus: Corpus, method: str, **options: Any) -> str:
    means = sentrank.evaluate(corpus.table, method, **corpus.options, **options)["mean"]
    return f"{means[0].as_py():.3f}"


def compared(model: str, corpora: Mapping[str, Corpus], methods: Sequence[str]) -> str:
    own = cross_validated(model)
    rows = (
        [
            name,
            _measure_of(corpus),
            f"{own[name]:.3f}",
            *(mean_of(corpus, each) for each in methods),
        ]
        for name, corpus in corpora.items()
    )
    return table(["Corpus", "Measure", *(f"`{name}`" for name in ("blend", *methods))], rows, 2)


def _measure_of(corpus: Corpus) -> str:
    words = corpus.options.get("words")
    return _MEASURES.get(corpus.options["measures"], "Answers kept") + f" of {words} words" * bool(
        words
    )


def every_method(corpora: Mapping[str, Corpus]) -> str:
    """Where a corpus has no trees, they are induced."""
    chosen = {"pcc, ρ": "pcc with trees", "aclsum, ρ": "aclsum", "gum, ROUGE-1": "gum with trees"}
    rows = (
        [
            f"`{name}`",
            *(
                mean_of(corpora[key], name, induce="edges" in reads or "tree" in reads)
                for key in chosen.values()
            ),
        ]
        for name in method_names()
        if name not in ("blend", "bm25")
        for reads in [find_method(name).reads]
    )
    return table(["Method", *chosen], rows)


def quality_tables(folder: Path) -> dict[str, str]:
    single = fit_blend.read_corpora(folder)
    groups = {
        name: Corpus.of(
            documents(folder, name),
            group_by="group",
            words=words,
            measures="rouge1",
            rouge_stem=True,
        )
        for name, words in fit_group.WORDS.items()
    }
    phrases = {
        name: Corpus.of(documents(folder, name), measures="keyphrase_f1")
        for name in fit_phrase.SHARES["other"]
    }
    plain = {name: corpus for name, corpus in single.items() if "trees" not in name}
    return {
        "summaries": compared("blend", plain, ["textrank", "tfidf", "lead"]),
        "methods": every_method(single),
        "groups": compared("group", groups, ["centroid", "lexrank", "lead"]),
        "phrases": compared("phrase", phrases, ["tfidf", "textrank"]),
        "questions": compared("question", question_corpora.corpora(folder), ["bm25", "lead"]),
    }
