"""`lsa`, `edmundson`, `random` and `oracle`."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import sentrank
from benchmarks.corpora import zipf_texts
from sentrank import InputError
from sentrank.engine.methods import lsa
from sentrank.errors import collecting
from tests.corpus import PLAIN, WORDS, documents, quietly, rows_of, terms_of
from tests.plain import classics

sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8)


def scores(rows, method, **options):
    return quietly(sentrank.rank, rows, method, **options)[method].to_pylist()


@given(documents, st.integers(1, 4))
def test_lsa_equals_a_full_svd(document, dimensions):
    values, _ = classics.singular_values_and_vectors(terms_of(document))
    last, following = np.append(values, [0] * 5)[[dimensions - 1, dimensions]]
    assume(last - following > 1e-6 or last < 1e-6)
    found = scores(rows_of([document]), f"lsa:dimensions={dimensions}", **PLAIN)
    assert found == pytest.approx(classics.lsa(terms_of(document), dimensions), abs=1e-5)


def test_lsa_shares_topics_that_tie():
    assert scores("Ships. Ports. Gulls. Tides.", "lsa:dimensions=1") == pytest.approx([0.5] * 4)


@pytest.mark.parametrize(
    "text", [*zipf_texts(1, sentences=300, vocabulary=200), "Go. Stop it. " * 99]
)
def test_lsa_solves_long_documents_alike(monkeypatch, text):
    found = scores(text, "lsa")
    assert len(found) > lsa.MOST_DENSE
    monkeypatch.setattr(lsa, "MOST_DENSE", 1000)
    assert found == pytest.approx(scores(text, "lsa"), abs=1e-5)


@given(st.lists(st.tuples(sentences, st.booleans()), min_size=1), st.none() | sentences)
def test_edmundson_equals_the_plain_version(marked, title):
    document, paragraphs = [words for words, _ in marked], np.cumsum([opens for _, opens in marked])
    (row,) = rows_of([document])
    row["text"] = "".join(
        " \n\n"[: 1 + 2 * o] + s for s, (_, o) in zip(row["sentences"], marked, strict=True)
    )
    row["head"] = title and " ".join(title)
    title = terms_of([title])[0] if title and any(terms_of([title])[0]) else None
    cues = {"bonus_words": ["Ship", "ship", "unseen"], "stigma_words": ["tide"]}
    expected = classics.edmundson(
        terms_of(document), paragraphs.tolist(), title, ["ship"], ["tide"]
    )
    found = scores([row], "edmundson", title_column="head", **cues, **PLAIN)
    assert found == pytest.approx(expected)


def test_cue_words_may_be_stop_words_and_are_stemmed():
    text, method = "It is never so. Results matter. Boats sail.", "edmundson:key=0:location=0"
    assert scores(text, method, bonus_words=["result"], stigma_words=["never"]) == [-1, 1, 0]
    with pytest.raises(InputError, match="'in short' is several"):
        scores(text, method, bonus_words=["in short"])


def test_random_is_even_and_follows_the_seed_and_the_text():
    texts = [f"Go {number}. Stop. Wait." for number in range(2000)]
    found = np.reshape(scores(texts, "random"), (-1, 3))
    assert np.bincount(found.argmax(axis=1)) / 2000 == pytest.approx([1 / 3] * 3, abs=0.04)
    assert scores(texts[7], "random") == found[7].tolist() != scores(texts[7], "random:seed=1")


@given(
    st.lists(sentences, min_size=1, unique_by=tuple), st.lists(sentences, min_size=1, max_size=3)
)
def test_oracle_equals_the_plain_version(document, references):
    rows = [{**row, "references": [*map(" ".join, references)]} for row in rows_of([document] * 2)]
    found = sentrank.summarize(rows, "oracle")["sentence_indices"].to_pylist()
    assert found == [classics.oracle(document, references, 3)] * 2


def test_oracle_aims_at_the_references_that_are_evaluated():
    rows = [
        {"text": "Go on. Boats sank. Rain fell.", "references": "Rain fell.", "gold": "Boats sank."}
    ]
    for column in ("references", "gold"):
        table = sentrank.evaluate(rows, "oracle", references=column, measures="rouge2")
        assert table["mean"].to_pylist() == [1]


def test_oracle_joins_no_run_unasked_and_says_when_it_is_blind(command):
    rows = [{"text": "Go on. Boats sank.", "references": "Boats sank."}]
    for name, *flags in (["evaluate"], ["report", "-o", "-"]):
        output = command(name, rows, *flags).stdout
        assert "lead" in output
        assert "oracle" not in output
    with collecting() as warnings:
        assert sentrank.summarize("Go on. Stop.", "oracle")["summary"].to_pylist() == ["Go on."]
    assert "had no references" in warnings[0]
