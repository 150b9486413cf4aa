"""The quick ways through give what the general one does."""

import random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.engine.method import method_names
from sentrank.engine.models.document import DOCUMENT, content_of
from sentrank.engine.models.document_features import features, weighted_sums
from sentrank.engine.models.weights import Weights
from sentrank.engine.text.lexicon import shared_lexicon
from sentrank.errors import collecting
from sentrank.kernels.scoring.features import LENGTH, ROWS, WIDTH
from sentrank.run.job import open_run
from sentrank.settings import Settings
from tests.support import documents

PIECES = ["Storms ", "storm", "the ", "Port", ". ", "\n\n", "é", "港口", "的", " ", "x" * 40]
METHODS = [name for name in method_names() if name not in ("marcu", "indegree", "pagerank")]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(METHODS), st.booleans())
def test_one_text_gives_what_a_table_of_it_does(text, method, has_query):
    options = {"query": "port"} if has_query else {}
    for function in (sentrank.rank, sentrank.summarize):
        with collecting() as warnings:
            alone = function(text, method, **options)
        with collecting() as expected:
            table = function(pa.table({"text": [text]}), method, **options)
        assert alone.equals(table, check_metadata=True) and warnings == expected


@pytest.mark.parametrize("texts", [["Go.", ""], ["Go.", "\ud800"], ["Go.", None], ["Go."] * 32])
@pytest.mark.parametrize("options", [{}, {"on_error": "skip"}, {"keep": "*"}, {"method": "marcu"}])
def test_a_short_list_gives_what_a_tuple_does(texts, options):
    def outcome(documents):
        with collecting() as warnings:
            try:
                return sentrank.summarize(documents, **options), warnings
            except sentrank.InputError as error:
                return str(error)

    assert outcome(texts) == outcome(tuple(texts))


def test_words_that_earlier_calls_met_change_no_score():
    rows, methods = documents(400), [name for name in METHODS if name != "tfidf"]
    shared_lexicon.cache_clear()
    fresh = sentrank.rank(rows, [*methods, "tfidf"], threads=1)  # It numbers terms in order.
    shared_lexicon.cache_clear()
    sentrank.rank(documents(900, seed=5)[::-1], "luhn", threads=1)
    found = sentrank.rank(rows, methods, threads=1)
    assert found.equals(fresh.select(found.column_names))


def test_weights_of_words_that_earlier_calls_met_are_those_of_this_call(tmp_path):
    rows, features = documents(400), np.zeros((WIDTH, 2))
    term = sentrank.matrices(rows).vocabulary[0]
    found = []
    for weight in (1.0, -2.0):
        path = tmp_path / f"{weight}.json"
        path.write_text(
            DOCUMENT.text(content_of(Weights(features, {"en": {term: weight}})), {}), "utf-8"
        )
        shared_lexicon.cache_clear()
        fresh = sentrank.rank(rows, weights=path)["blend"]
        shared_lexicon.cache_clear()
        sentrank.rank(rows[::-1], threads=1)
        assert sentrank.rank(rows, weights=path, batch_size=150, threads=1)["blend"] == fresh
        found.append(fresh.to_numpy())
    assert found[0].any() and (found[1] == -2 * found[0]).all()


def test_many_words_of_any_length_keep_apart_while_their_table_grows():
    generator = random.Random(0)
    stems = ["q" * generator.choice([0, 7, 14, 15, 23, 24, 31, 70]) for _ in range(30_000)]
    words = [f"{stem}z{generator.randrange(9000)}" for stem in stems]
    shared_lexicon.cache_clear()
    sentrank.rank("Go.", stem=False)  # A small table comes first.
    found = sentrank.matrices(" ".join(words), stem=False)
    assert sorted(map(str, found.vocabulary)) == sorted(set(words))
    assert found.terms.sum() == len(words)


def test_blend_scores_a_long_document_by_the_same_features():
    """Past a few thousand sentences, the rows are made again for each sweep and not stored."""
    text = " ".join(row["text"] for row in documents(1200))
    with open_run([text], Settings()) as run:
        ((table, scores),) = run.map(
            lambda b: (features(b), weighted_sums(b, Weights(np.arange(WIDTH).repeat(2) / 9)))
        )
    assert len(scores) > ROWS
    assert scores == pytest.approx(table.table @ np.arange(WIDTH) / 9)
    lengths = np.sqrt([len(each) for each in sentrank.rank(text, "lead")["text"].to_pylist()])
    deviations, variance = lengths - lengths.mean(), lengths.var() + (lengths.mean() / 20) ** 2
    assert table.table[:, LENGTH] == pytest.approx(
        deviations / np.sqrt(variance + deviations**2 / 4)
    )
