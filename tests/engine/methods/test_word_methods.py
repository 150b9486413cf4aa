import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.engine.weighting import similarity
from sentrank.kernels.scoring.ranking import rank_scores
from tests.corpus import PLAIN, WORDS, corpora, documents, rows_of, terms_of
from tests.plain import scores as plain

VERSIONS = {
    "length": lambda document: [len(sentence) for sentence in document],
    "luhn": plain.luhn,
    "luhn:min_count=3:gap=1": lambda document: plain.luhn(document, 3, 1),
    "luhn:min_count=1:gap=2": lambda document: plain.luhn(document, 1, 2),
    "wordfreq": plain.wordfreq,
    "textrank": plain.textrank,
    "textrank:alpha=0.99": lambda document: plain.textrank(document, 0.99),
    "lexrank": plain.lexrank,
    "lexrank:threshold=0.5": lambda document: plain.lexrank(document, 0.5),
    "lexrank:continuous=true": lambda document: plain.lexrank(document, continuous=True),
    "pacsum": plain.pacsum,
    "pacsum:backward=-1": lambda document: plain.pacsum(document, -1),
}


def assert_equal_to_plain(corpus):
    table = sentrank.rank(rows_of(corpus), [*VERSIONS, "tfidf"], **PLAIN)
    corpus = [terms_of(document) for document in corpus]
    for label, version in {**VERSIONS, "tfidf": lambda each: plain.tfidf(each, corpus)}.items():
        expected = [score for document in corpus for score in version(document)]
        error = 1e-6 if "rank" in label else 1e-9
        assert table[label].to_pylist() == pytest.approx(expected, abs=error, rel=0), label


@given(corpora)
def test_scores_equal_the_plain_versions(corpus):
    assert_equal_to_plain(corpus)


@pytest.mark.parametrize("stored_edges", [0, 900, 10**6])
def test_long_documents_also_when_their_edges_do_not_fit(monkeypatch, stored_edges):
    monkeypatch.setattr(similarity, "STORED_EDGES", stored_edges)
    draw = random.Random(1)
    words = WORDS + [f"w{number}" for number in range(200)]
    sizes = [draw.choice([0, 3, 8, 63, 64, 65, 200]) for _ in range(150)]
    document = [draw.choices(words, k=size) for size in sizes]
    assert_equal_to_plain([document, document[:70]])


def test_worked_example():
    texts = [
        "Storm winds closed the harbour. The harbour master was warned of the storm by a storm "
        "bulletin. Ferries waited.",
        "Ferries left the harbour.",
        "Bread rises.",
    ]
    stopwords = ["the", "a", "of", "in", "was", "by", "and"]
    table = sentrank.rank(texts, "luhn,tfidf,textrank,lexrank", stem=False, stopwords=stopwords)
    first = table.slice(0, 3).to_pydict()
    assert first["luhn"] == [2, 2, 0]
    assert first["tfidf"] == pytest.approx([6.303992, 10.698441, 1.504077], abs=1e-6)
    assert first["textrank"] == first["lexrank"] == pytest.approx([1, 1, 0.15])
    assert first["textrank_rank"] == [1, 2, 3]


@given(documents)
def test_one_documents_sentences_stand_in_for_a_corpus(document):
    with pytest.warns(UserWarning, match="sentences stand in"):
        table = sentrank.rank(rows_of([document]), "tfidf", **PLAIN)
    terms = terms_of(document)
    assert table["tfidf"].to_pylist() == pytest.approx(plain.tfidf(terms, [[s] for s in terms]))


def test_a_skipped_document_is_not_counted():
    rows = [{"text": "Ship. Port."}, {"text": "Ship.", "language": "?"}, {"text": "Port."}]
    with pytest.warns(UserWarning, match="skipped"):
        table = sentrank.rank(rows, "tfidf", on_error="skip")
    assert table["tfidf"].to_pylist() == pytest.approx([math.log(2), 0, 0])


def test_position_methods():
    table = sentrank.rank(["One. Two.\n\nThree.", "Four. Five."], "paragraph,lead").to_pydict()
    assert table["paragraph"] == [1, 0, 1, 1, 0]
    assert table["paragraph_rank"] == [1, 3, 2, 1, 2]
    assert table["lead_rank"] == [1, 2, 3, 1, 2]


@given(st.lists(st.lists(st.integers(-3, 30), max_size=9), max_size=3), st.integers(1, 40))
def test_ranks_equal_the_plain_version(groups, repeats):
    groups = [group * repeats for group in groups]
    offsets = np.cumsum([0, *map(len, groups)])
    ranks = rank_scores(offsets, np.array([x for group in groups for x in group], float), 0.0)
    assert ranks.tolist() == [rank for group in groups for rank in plain.ranks(group)]


def test_close_scores_tie_and_the_earlier_wins():
    scores = np.array([1.0, 2.0, 1.0 + 4e-7, 1.0 + 3e-6])
    assert rank_scores(np.array([0, 4]), scores, 1e-6).tolist() == [3, 1, 4, 2]
    assert scores[0] == scores[2] == pytest.approx(1.0 + 2e-7, abs=1e-12)


@pytest.mark.parametrize("method", ["textrank", "lexrank"])
def test_pairwise_methods_state_their_limit(method):
    with pytest.raises(sentrank.InputError, match=r"50,001 sentences.*50,000.*luhn.*no limit"):
        sentrank.rank("Go on. " * 50_001, method)
