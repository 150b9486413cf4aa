"""What is chosen from a group, and how it is traced to its documents."""

import itertools
import random
from pathlib import Path

import numpy as np
import pytest

import sentrank
from sentrank import InputError
from sentrank.engine.method import method_names
from sentrank.errors import collecting
from tests.corpus import quietly
from tests.support import documents

ROWS = [{**row, "set": f"g{n * n % 7}", "n": n} for n, row in enumerate(documents(40))]
REVIEWS = [
    "The battery lasts for two whole days of heavy use. My aunt lives in Peru.",
    "The battery lasts for two whole days of use. The screen is bright and sharp in the sun.",
    "I paid by cheque on a rainy Tuesday in March. The screen is sharp even in the sun.",
    "Even with heavy use, the battery lasts two days.",
]


def summarized(rows, *method, **options):
    return quietly(sentrank.summarize, rows, *method, group_by="set", details=True, **options)


def test_the_default_covers_what_is_shared_and_says_it_once():
    table = summarized([{"set": 1, "text": text} for text in REVIEWS], sentences=2)
    summary = table["summary"][0].as_py()
    assert (summary.count("battery"), summary.count("screen")) == (1, 1)


def test_the_same_point_in_other_words_is_passed_over():
    path = Path(__file__).parents[2] / "examples" / "reviews.jsonl"
    _, tent = sentrank.summarize(path, group_by="product", words=25)["summary"].to_pylist()
    assert tent.count("heavy rain") == 1


@pytest.mark.parametrize("method", sorted(set(method_names()) - {"lead"}))
@pytest.mark.parametrize("query", [None, "storming w1"])
def test_the_order_of_the_documents_decides_nothing(method, query):
    def chosen(rows):
        table = summarized(rows, method, words=30, induce=True, query=query).to_pylist()
        return {row["id"]: sorted(tuple(s.values()) for s in row["selected"]) for row in table}

    assert chosen(random.Random(0).sample(ROWS, len(ROWS))) == chosen(ROWS)


def test_a_summary_is_traced_to_its_documents():
    table = summarized(ROWS, sentences=4, keep="n").to_pylist()
    assert [(row["id"], row["n"]) for row in table] == [("g0", 0), ("g1", 1), ("g4", 2), ("g2", 3)]
    for row in table:
        own = sentrank.rank([each for each in ROWS if each["set"] == row["id"]], "lead")
        names = ["id", "sentence_index", "start", "end", "text"]
        expected = own.take(row["sentence_indices"]).select(names).to_pylist()
        assert [{name: each[name] for name in names} for each in row["selected"]] == expected
        assert row["sentence_indices"] == sorted(row["sentence_indices"])
        assert row["summary"] == " ".join(each["text"] for each in expected)
        assert sorted(each["score"] for each in row["selected"]) == [1 / 4, 1 / 3, 1 / 2, 1]


def test_rank_gives_each_document_its_own_rows_with_ranks_in_the_group():
    table, alone = sentrank.rank(ROWS, group_by="set", keep="n"), sentrank.rank(ROWS, keep="n")
    names = [name for name in alone.column_names if not name.startswith("blend")]
    order = [("n", "ascending"), ("start", "ascending")]
    assert table.sort_by(order).select(names).to_pylist() == alone.select(names).to_pylist()
    for _, rows in itertools.groupby(table.to_pylist(), lambda row: row["set"]):
        ranks = [row["blend_rank"] for row in rows]
        assert sorted(ranks) == list(range(1, len(ranks) + 1))


@pytest.mark.parametrize("method", method_names())
def test_a_group_of_one_is_a_document(method):
    rows = [{**row, "set": row["id"]} for row in ROWS]
    options = {"induce": True, "query": None if method == "blend" else "storming"}
    grouped = quietly(sentrank.rank, rows, method, group_by="set", **options)
    assert grouped[method] == quietly(sentrank.rank, rows, method, **options)[method]


def test_lead_takes_turns():
    rows = [{"set": 1, "text": "Z one. Z two. Z three."}, {"set": 1, "text": "A one. A two."}]
    assert summarized(rows, "lead")["summary"].to_pylist() == ["Z one. Z two. A one."]


def test_the_first_query_and_references_are_the_groups():
    rows = [{"set": 1, "text": text} for text in REVIEWS]
    rows[1] |= {"query": "aunt", "references": "My aunt lives in Peru."}
    rows[2] |= {"query": "cheque", "references": "I paid."}
    table = sentrank.evaluate(rows, "blend", group_by="set", sentences=1, measures="rouge1")
    assert table.select(["mean", "documents"]).to_pylist() == [{"mean": 1, "documents": 1}]


def test_a_document_without_a_group_is_bad():
    rows = [{"set": "a", "text": "Go."}, {"set": None, "text": "Stop."}]
    with pytest.raises(InputError, match="document 1: it has no value in 'set'"):
        sentrank.summarize(rows, group_by="set")
    with collecting() as warnings:
        assert len(sentrank.summarize(rows, group_by="set", on_error="skip")) == 1
    assert "skipped item 1" in warnings[0]


def test_a_query_is_read_in_the_same_language_in_any_order():
    rows = [("de", "Es regnet heute. Die Häuser brennen."), ("en", "It rains all day in town.")]
    rows = [{"language": code, "text": text, "set": 1, "query": "Häuser"} for code, text in rows]
    for order in (rows, rows[::-1]):
        assert summarized(order, sentences=1)["summary"].to_pylist() == ["Die Häuser brennen."]


def test_no_documents_make_no_groups():
    assert len(summarized([])) == len(sentrank.keyphrases([], group_by="set")) == 0


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="sets"):
        sentrank.summarize(ROWS, group_by="sets")


def test_empty_documents_and_groups_stay():
    rows = [{"set": s, "text": t} for s, t in [("", None), ("b", ""), ("", " "), ("b", "Go.")]]
    table = summarized(rows).select(["id", "summary"])
    assert table.to_pydict() == {"id": ["", "b"], "summary": ["", "Go."]}


def test_a_group_of_many_reviews_needs_no_pairs():
    rows = {"set": [0] * 20_000, "text": [f"{REVIEWS[n % 4]} Item {n}." for n in range(20_000)]}
    assert summarized(rows, sentences=2)["summary"][0].as_py().count("battery") == 1


def test_real_groups_reach_their_rouge(corpora):
    def rouge(name, words):
        options = {"group_by": "group", "words": words, "rouge_stem": True, "measures": "rouge1"}
        table = quietly(sentrank.evaluate, corpora / name / "documents.jsonl", "blend", **options)
        return table["mean"][0].as_py()

    assert np.mean([rouge("opinosis", 20), rouge("multinews", 250), rouge("fewsum", 55)]) >= 0.355
