"""Answers kept against time, for BM25, the default and a reranker. The model is downloaded."""

import time
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import sentrank

pytestmark = pytest.mark.filterwarnings("ignore")

MODEL, SAMPLE = "cross-encoder/ms-marco-MiniLM-L6-v2", 200
GROUPS = {"group_by": "group", "title_column": "title"}
MOST_MILLISECONDS, MOST_OF_EVERY_SENTENCE = 0.5, 0.4


@pytest.fixture(scope="module")
def passages(pytestconfig):
    """Those of the first questions."""
    table = sentrank.read(pytestconfig.getoption("questions") or pytest.skip("needs --questions"))
    return table.filter(pc.is_in(table["group"], table["group"].unique()[:SAMPLE]))


@pytest.fixture(scope="module")
def model():
    return pytest.importorskip("sentence_transformers").CrossEncoder(MODEL)


def measured(passages, method="blend", rounds=9, **options):
    """The share of answers in 500 characters, and the milliseconds for a question."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        table = sentrank.evaluate(
            passages, method, chars=500, measures="answer_recall", **GROUPS, **options
        )
        times.append((time.perf_counter() - start) * 1e3 / SAMPLE)
    return {"kept": table["mean"][0].as_py(), "milliseconds": np.median(times)}


def test_words_alone(passages, figure):
    figure("answers", "`bm25`", **measured(passages, "bm25", threads=1))
    figure("answers", "The default", **(own := measured(passages, threads=1)))
    assert own["milliseconds"] <= MOST_MILLISECONDS


def test_a_shortlist_against_every_sentence(passages, model, figure):
    own, every = (measured(passages, rounds=1, reranker=model, shortlist=n) for n in (None, 10**6))
    figure("answers", "The reranker", **own)
    figure("answers", "The reranker on every sentence", **every)
    assert own["kept"] >= 0.89
    assert own["milliseconds"] <= MOST_OF_EVERY_SENTENCE * every["milliseconds"]


def shares_with_a_summary(passages, **options):
    """Of the questions with their own passages, and with those of another."""
    queries, half = passages["query"].to_pylist(), len(passages) // 2
    others = passages.drop_columns("query").append_column(
        "query", pa.array(queries[half:] + queries[:half])
    )
    summarize = partial(sentrank.summarize, **GROUPS, **options)
    own, unrelated = (summarize(table)["summary"].to_pylist() for table in (passages, others))
    return {"own": np.mean([*map(bool, own)]), "unrelated": np.mean([*map(bool, unrelated)])}


@pytest.mark.parametrize("least", [0.05, 0.1, 0.2, 0.3, 0.5])
def test_min_relevance_of_the_default(passages, least, figure):
    shares = shares_with_a_summary(passages, min_relevance=least)
    figure("relevance", f"The default at {least}", **shares)
    assert shares["own"] > shares["unrelated"]


def test_min_relevance_of_the_reranker(passages, model, figure):
    shares = shares_with_a_summary(passages, min_relevance=0.05, reranker=model)
    figure("relevance", "The reranker at 0.05", **shares)
    assert shares["own"] >= 0.9 and shares["unrelated"] <= 0.15


def test_one_question_a_call(passages, seconds_of, report):
    questions = [passages.filter(pc.field("group") == name) for name in passages["group"].unique()]
    gpt2 = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json"))
    for budget in ({"chars": 500}, {"tokens": 120, "tokenizer": gpt2}):
        summarize = partial(sentrank.summarize, **GROUPS, **budget)
        batched = seconds_of(partial(summarize, passages)) / len(questions) * 1e3
        alone = seconds_of(lambda f=summarize: [*map(f, questions)]) / len(questions) * 1e3
        report(f"{next(iter(budget))}: {batched:.2f} ms in a batch, {alone:.1f} ms alone")
        assert batched < alone
