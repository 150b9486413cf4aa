"""A column or a setting neither acts nor fails to act without a word."""

from pathlib import Path

import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from tests.support import command, save

TEXT = "A winter storm shut the port of Oslo on Monday. The mayor later praised a bakery."
EXAMPLES = Path(__file__).parents[2] / "examples"
WEIGHTS = Path(__file__).parents[1] / "compatibility/stored/weights-1.json"
IDF = WEIGHTS.with_name("frequencies-1.parquet")


@pytest.mark.parametrize(
    ("name", "value", "users"),
    [
        ("query", "port", "annotation, blend, bm25"),
        ("highlights", ["port"], "annotation, blend"),
        ("reader", "ann", "annotation, blend"),
        ("induce", True, "indegree, marcu, pagerank"),
        ("structures", EXAMPLES / "trees", "blend, indegree, marcu, pagerank"),
        ("idf", IDF, "tfidf"),
        ("weights", WEIGHTS, "blend"),
    ],
)
def test_a_setting_that_no_method_uses_gets_a_warning_each_time(name, value, users):
    corpus = EXAMPLES / "documents.jsonl" if name == "structures" else TEXT
    with collecting() as warnings:
        for _ in range(2):
            sentrank.summarize(corpus, "textrank", **{name: value})
    assert warnings == [f"{name} has no effect on textrank; it is used by {users}"] * 2
    with collecting() as warnings:
        sentrank.rank(corpus, ["textrank", users.split(", ")[0]], **{name: value})
    assert not any("no effect" in warning for warning in warnings)


def test_the_report_shows_what_no_method_uses(tmp_path):
    corpus = save(tmp_path / "in.jsonl", [{"text": TEXT}])
    flags = "-m", "lead", "--highlight", "port", "--induce"
    assert command("report", corpus, "-o", tmp_path / "out.html", *flags) == []


@pytest.mark.parametrize(
    "column",
    [
        {"highlights": ["a bakery"]},
        {"highlights": 7},
        {"query": "bakery"},
        {"language": "python"},
        {"id": "x"},
        {"sentences": 2},
    ],
)
def test_an_ignored_column_is_absent(column, tmp_path):
    expected, rows = sentrank.rank(TEXT), [{"text": TEXT, **column}]
    for documents in (rows, *(save(tmp_path / name, rows) for name in ("a.jsonl", "a.parquet"))):
        assert sentrank.rank(documents, ignore=next(iter(column)).title()).equals(expected)


def test_only_optional_columns_can_be_ignored():
    with pytest.raises(InputError, match="did you mean 'highlights'"):
        sentrank.rank(TEXT, ignore="highlight")
    with pytest.raises(InputError, match="unknown column to ignore: 'text'"):
        sentrank.rank([TEXT], ignore=["query", "text"])
    with pytest.raises(InputError, match="cannot be ignored"):
        sentrank.rank([{"text": TEXT, "key": 1}], ignore="id", id_column="key")
