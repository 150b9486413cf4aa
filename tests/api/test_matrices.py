from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from scipy.linalg import block_diag

import sentrank
from tests.corpus import PLAIN, corpora, rows_of, terms_of
from tests.plain import scores as plain

LINKED = {
    "id": "a",
    "sentences": ["Ship.", "Ship.", "Port."],
    "edges": [{"source": 2, "target": 0}],
}


@given(corpora)
def test_matrices_equal_the_plain_versions(corpus):
    found = sentrank.matrices(rows_of(corpus), batch_size=2, **PLAIN)
    documents = [terms_of(document) for document in corpus]
    rows = [Counter(dict(zip(found.vocabulary, row, strict=True))) for row in found.terms.toarray()]
    assert rows == [Counter(plain.terms(each)) for document in documents for each in document]
    assert np.diff(found.offsets).tolist() == [len(document) for document in documents]
    assert found.ids.to_pylist() == list(range(len(corpus)))
    assert np.allclose(found.adjacency.toarray(), block_diag(*map(plain.overlaps, documents)))
    cosines = sentrank.matrices(rows_of(corpus), graph="lexrank:continuous=true", **PLAIN)
    assert np.allclose(cosines.adjacency.toarray(), block_diag(*map(plain.cosines, documents)))
    assert cosines.vocabulary == found.vocabulary


@given(corpora)
def test_pagerank_on_the_matrices_gives_the_methods_scores(corpus):
    found = sentrank.matrices(rows_of(corpus), graph="lexrank:threshold=0.3")
    scores = sentrank.rank(rows_of(corpus), "lexrank:threshold=0.3")["lexrank:threshold=0.3"]
    assert sentrank.pagerank(found.adjacency, found.offsets) == pytest.approx(
        scores.to_pylist(), abs=2e-6
    )


def test_a_given_structure_is_the_default_graph():
    assert sentrank.matrices([LINKED]).adjacency.toarray().tolist() == [
        [0, 0, 0],
        [0, 0, 0],
        [1, 0, 0],
    ]
    assert sentrank.matrices([LINKED], graph=None).adjacency is None
    for batch_size in (1, 2):
        with pytest.raises(sentrank.InputError, match="induce"):
            sentrank.matrices([LINKED, {"id": "b", "text": "Gulls."}], batch_size=batch_size)


@pytest.mark.parametrize("documents", [[], [""]])
def test_no_sentences_give_empty_matrices(documents):
    found = sentrank.matrices(documents)
    assert found.terms.shape == found.adjacency.shape == (0, 0)
    assert found.offsets.tolist() == [0] * (len(documents) + 1)
