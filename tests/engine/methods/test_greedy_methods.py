import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from tests.corpus import PLAIN, WORDS, quietly, rows_of, terms_of
from tests.plain import greedy

pytestmark = pytest.mark.parametrize("method", ["centroid", "sumbasic", "kl"])

sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7)
corpora = st.lists(st.lists(sentences, min_size=1, max_size=7, unique_by=tuple), min_size=1)


def plain_choice(method, document, costs, budget):
    document = terms_of(document)
    return greedy.in_turn(document, getattr(greedy, method)(document), costs, budget)


@given(corpus=corpora)
def test_ranks_are_the_order_of_choice(method, corpus):
    expected = []
    for document in corpus:
        order = plain_choice(method, document, [0] * len(document), 0)
        expected += [order.index(index) + 1 for index in range(len(document))]
    table = quietly(sentrank.rank, rows_of(corpus), method, **PLAIN)
    assert table[f"{method}_rank"].to_pylist() == expected
    assert table[method].to_pylist() == pytest.approx([1 / rank for rank in expected])


@given(corpus=corpora, words=st.integers(7, 15))
def test_a_summary_weighs_only_what_still_fits(method, corpus, words):
    expected = []
    for document in corpus:
        chosen = plain_choice(method, document, [*map(len, document)], words)
        if any(len(own) > 1 for index, own in enumerate(document) if index not in chosen):
            chosen = [index for index in chosen if len(document[index]) > 4] or chosen[:1]
        expected.append(sorted(chosen))
    table = quietly(sentrank.summarize, rows_of(corpus), method, words=words, **PLAIN)
    assert table["sentence_indices"].to_pylist() == expected
