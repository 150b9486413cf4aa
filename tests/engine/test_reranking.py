"""A reranker's shortlist and what becomes of its scores, with functions in place of a model."""

import pickle

import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from sentrank.rerankers import Reranker

QUERY = "When does the ferry leave?"
MATCHING = [f"The ferry leaves pier {n} with crate a{n} and box b{n}." for n in range(300)]
UNRELATED = [f"Oven {n} bakes loaf a{n} with seed b{n}." for n in range(300)]
ANSWER = "Our little boat departs from the old quay a good while before sunrise."


class Judge:
    """Likes the texts that have a word, and notes what it is asked."""

    def __init__(self, word="sunrise"):
        self.word, self.calls = word, []

    def __call__(self, pairs):
        self.calls.append(pairs)
        return [5.0 if self.word in text else -5.0 for _, text in pairs]

    @property
    def texts(self):
        return [text for pairs in self.calls for _, text in pairs]


def summary_of(given, judge, query=QUERY, **options):
    rows = [{"sentences": given}]
    return sentrank.summarize(rows, query=query, reranker=judge, **options)["summary"][0].as_py()


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({}, 10),
        ({"sentences": 8}, 16),
        ({"words": 110}, 20),
        ({"ratio": 0.1}, 60),
        ({"sentences": 8, "shortlist": 3}, 3),
        ({"min_relevance": 0.5}, 10),
    ],
)
def test_the_shortlist_is_ten_or_twice_the_budget(options, count):
    summary_of(MATCHING, judge := Judge(), **options)
    assert len(judge.texts) == len(set(judge.texts)) == count


def test_the_model_orders_the_shortlist_and_the_rest_stands_below():
    table = sentrank.rank([{"sentences": MATCHING}], query=QUERY, reranker=Judge("pier 7 "))
    scores = sorted(table["blend"].to_pylist(), reverse=True)
    assert scores[:10] == [5] + [-5] * 9 and scores[10] < -5
    assert summary_of(MATCHING, Judge("pier 7 "), sentences=1) == MATCHING[7]


@pytest.mark.parametrize("others", [UNRELATED, [f"The ferry has {n} seats." for n in range(99)]])
def test_where_words_match_little_the_shortlist_is_widened(others):
    with collecting() as warnings:
        assert summary_of([*others[:60], ANSWER], Judge(), sentences=1) == ANSWER
    assert warnings == []


def test_widening_has_a_limit_of_which_the_user_is_told():
    with collecting() as warnings:
        summary_of([*UNRELATED, ANSWER], judge := Judge())
    assert len(judge.texts) == 100
    assert "more sentences than the reranker read" in warnings[0]
    assert summary_of([*UNRELATED, ANSWER], Judge(), sentences=1, shortlist=31) == ANSWER


def test_min_relevance_alone_sets_the_length():
    assert summary_of(MATCHING, Judge(), min_relevance=0.05) == ""
    assert summary_of(MATCHING, Judge(), min_relevance=0.05, chars=5) == ""
    assert summary_of(MATCHING[:50], Judge("pier"), min_relevance=0.05).count("pier") > 25


def test_the_model_gets_the_title_and_what_stands_above_a_sentence():
    text = "# Times\n\nIs it late?\n\nNo, at sunrise.\n\n"
    text += "# Fares\n\n| Who | Fare |\n|---|---|\n| Dogs | 2 |"
    rows, options = [{"text": text, "name": "Ferry"}], {"title_column": "name", "sentences": 1}
    table = sentrank.summarize(rows, query="Is it late?", reranker=(judge := Judge()), **options)
    assert judge.texts == [
        "Ferry: Times: Is it late? No, at sunrise.",
        "Ferry: Fares: | Who | Fare |: | Dogs | 2 |",
    ]
    assert table["summary"].to_pylist() == ["No, at sunrise."]


def test_questions_share_calls_and_no_sentence_is_scored_twice():
    rows = [
        {"text": f"The ferry leaves at sunrise. Bell {n} rang.", "query": QUERY} for n in range(64)
    ]
    sentrank.enrich(rows, "summary,sentence_scores", reranker=(judge := Judge()))
    assert list(map(len, judge.calls)) == [64, 64]


def test_a_row_without_a_query_gets_its_usual_summary():
    rows = [{"sentences": MATCHING[:9]}, {"sentences": MATCHING[:9], "query": QUERY}]
    with collecting() as warnings:
        table = sentrank.summarize(rows, reranker=Judge("pier 7 "), sentences=1)
    usual = sentrank.summarize(rows[:1], sentences=1)["summary"][0].as_py()
    assert table["summary"].to_pylist() == [usual, MATCHING[7]]
    assert "had no query" in warnings[0]


@pytest.mark.parametrize(
    ("method", "options", "warning"),
    [
        ("bm25", {"reranker": "no/such-model"}, "reranker has no effect on bm25"),
        ("blend", {"shortlist": 5}, "shortlist has no effect without a reranker"),
    ],
)
def test_what_has_no_effect_is_warned_of(method, options, warning):
    with pytest.warns(UserWarning, match=warning):
        sentrank.summarize(MATCHING[0], method, query=QUERY, **options)


@pytest.mark.parametrize(
    ("reranker", "cause"),
    [
        (7, "must be the name or folder"),
        ("./no/such/folder", "is no folder"),
        (lambda pairs: [0.0], "one finite number for each"),
        (lambda pairs: [[0.0, 1.0]] * len(pairs), "one finite number for each"),
        (lambda pairs: [float("nan")] * len(pairs), "one finite number for each"),
    ],
)
def test_a_wrong_reranker_is_refused(reranker, cause):
    with pytest.raises(InputError, match=cause):
        summary_of(MATCHING, reranker)


def test_a_named_model_reaches_a_worker_by_its_name():
    assert len(pickle.dumps(Reranker("some/model"))) < 200


def test_a_run_is_not_resumed_with_another_reranker(tmp_path):
    (path := tmp_path / "in.txt").write_text(" ".join(MATCHING[:3]))
    options = {"query": QUERY, "parts": tmp_path / "out", "resume": True}
    sentrank.summarize(path, reranker=lambda pairs: [0] * len(pairs), **options)
    with pytest.raises(InputError, match="has changed"):
        sentrank.summarize(path, reranker=lambda pairs: [1] * len(pairs), **options)
