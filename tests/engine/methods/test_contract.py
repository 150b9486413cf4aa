"""What every method promises."""

import math
from itertools import groupby

import pyarrow as pa
import pytest

import sentrank
from benchmarks.corpora import zipf_texts
from sentrank.engine import refusals
from sentrank.engine.method import find_method, method_names
from tests.corpus import quietly
from tests.plain.scores import ranks

ODD = [
    "Just one sentence.",
    "It is. And so it was. Of the.",
    "STORMS CLOSE THE PORT. THE PORT EXPECTS STORMS.",
    "Bread rises. Ferries wait. Gulls cry.",
    "Same again. Same again. Same again.",
    "?! ... --",
]
TEXTS = ["", None, " \n ", *ODD, *zipf_texts(40_000, sentences=15, vocabulary=300)]
PAIRWISE = ("centroid", "kl", "lexrank", "oracle", "sumbasic", "textrank")

pytestmark = pytest.mark.parametrize("method", method_names())


def rank(texts, method, **options):
    return quietly(sentrank.rank, texts, method, induce=True, **options)


def test_scores_are_finite_and_ranks_follow_them(method):
    rows = rank(TEXTS, method).to_pylist()
    documents = {key: list(group) for key, group in groupby(rows, lambda row: row["id"])}
    assert list(documents) == list(range(3, len(TEXTS)))
    for own in documents.values():
        scores = [row[method] for row in own]
        assert all(map(math.isfinite, scores))
        assert [row[f"{method}_rank"] for row in own] == ranks(scores)


@pytest.mark.filterwarnings("error")
def test_odd_documents_raise_no_warning(method):
    induce = "induce" in find_method(method).uses
    rows = [{"text": text, "query": text} for text in ODD[2:4]] if method == "bm25" else ODD
    rows = [{"text": text, "references": "Go."} for text in ODD] if method == "oracle" else rows
    assert all(sentrank.summarize(rows, method, induce=induce)["summary"].to_pylist())


@pytest.mark.parametrize(("threads", "batch_size"), [(1, 1), (2, 3), (5, 7)])
def test_threads_and_batches_change_no_bit(method, threads, batch_size):
    assert rank(TEXTS, method, threads=threads, batch_size=batch_size) == rank(TEXTS, method)


def test_other_methods_change_no_bit(method):
    assert rank(TEXTS, list(method_names()))[method] == rank(TEXTS, method)[method]


@pytest.mark.parametrize("texts", [[], [""], [None, None]])
def test_no_sentences_give_an_empty_table_with_its_columns(method, texts):
    table = rank(pa.table({"text": pa.array(texts, pa.string())}), method)
    assert table.num_rows == 0
    assert table.schema == rank(ODD, method).schema


def test_only_a_pairwise_method_limits_the_sentences(method, monkeypatch):
    monkeypatch.setattr(refusals, "MOST_SENTENCES", 2)
    scored = rank(ODD, method, on_error="skip")["id"].to_pylist()
    assert (3 not in scored) == find_method(method).pairwise == (method in PAIRWISE)


def test_it_describes_itself(method):
    assert find_method(method).description.endswith(".")
    assert all(option.about.help for option in find_method(method).options.values())
