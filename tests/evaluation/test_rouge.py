import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from sentrank.buffers import encode
from sentrank.engine.text.rouge_tokens import Tokenizer, lines_of, porter_stem
from sentrank.evaluation.rouge import VARIANTS, rouge
from sentrank.kernels.evaluation.rouge import Pairs

PIECES = ["a", "B", "b", "c", "don't", "cats", "cat", "3.5", "x_y", "'", " ", " ", "\n", "\r", "!"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join) | st.text(
    st.characters(max_codepoint=127), max_size=150
)


def scores(pairs, stem=False):
    """For each variant, an (F1, precision, recall) for each (summary, reference)."""
    tokenizer, rows = Tokenizer(stem), np.arange(len(pairs))
    sides = [tokenizer(lines_of(encode(side))) for side in zip(*pairs, strict=True)]
    laid_out = Pairs(*sides, rows, rows, tokenizer.vocabulary_size)
    return {name: list(zip(*rouge(laid_out, name), strict=True)) for name in VARIANTS}


def assert_equals_rouge_score(pairs, stem=False):
    scorer = RougeScorer(VARIANTS, use_stemmer=stem)
    wanted = [scorer.score(reference, summary) for summary, reference in pairs]
    assert scores(pairs, stem) == {
        name: [(each[name].fmeasure, each[name].precision, each[name].recall) for each in wanted]
        for name in VARIANTS
    }


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4), st.booleans())
def test_equals_rouge_score_on_ascii(pairs, stem):
    assert_equals_rouge_score(pairs, stem)


def test_every_ascii_character_parts_tokens_as_in_rouge_score():
    assert_equals_rouge_score([(f"a{chr(code)}b c", "b c a") for code in range(128)])


@pytest.mark.parametrize("vocabulary", [2, 30, 400])
def test_lines_of_many_strips_break_ties_as_rouge_score_does(vocabulary):
    draw = random.Random(vocabulary)

    def text(*lengths):
        return "\n".join(
            " ".join(str(draw.randrange(vocabulary)) for _ in range(n)) for n in lengths
        )

    lengths = [63, 64, 65, 128, 129, 257, 450, 513, 1000]
    assert_equals_rouge_score([(text(70, 9, 30), text(length, 5)) for length in lengths])


def test_long_texts_do_not_overflow():
    words = [f"w{number % 5000}" for number in range(70_000)]
    found = scores([(" ".join(words), " ".join(words[:66_000]))])
    for name in ("rouge1", "rougeL", "rougeLsum"):
        assert found[name][0][1:] == (66 / 70, 1)
    assert found["rouge2"][0][1:] == (65_999 / 69_999, 1)


@pytest.mark.parametrize(
    ("summary", "reference"),
    [
        ("Шторм закрыл порт.", "ШТОРМ закрыл порт"),
        ("风暴", "风暴。"),
        ("あらしがきた", "あらしがきた"),
        ("Die Straße am Cafe\u0301", "die STRASSE am Café"),
        ("don’t go", "don't go"),
        ("तूफ़ान आया", "तूफ़ान आया।"),
    ],
)
def test_the_same_words_in_any_script_score_one(summary, reference):
    assert scores([(summary, reference)], stem=True) == {name: [(1, 1, 1)] for name in VARIANTS}


def test_each_chinese_character_is_a_token():
    found = scores([("风暴关闭了港口", "港口关闭")])
    assert found["rouge1"][0][1:] == (4 / 7, 1)
    assert found["rouge2"][0][1:] == (2 / 6, 2 / 3)


def test_stems_equal_those_of_rouge_score():
    roots = "a b y by ee sk sky t d hop fil fall fizz geo agr rat controll gener oy yy sw ow 1 tr"
    suffixes = """s ies sses ied eed ed ing ying y ly ally alli logy ational tional ency izer bly
    ently ely ously ization ation ator alism iveness fulness ousness ality ivity bility fully icate
    ative alize icity ical ful ness al ance er ic able ant ement ment ent sion tion ion ou ism ate
    ous ive ize e ll at bl iz"""
    endings = ["", *suffixes.split()]
    words = ["".join(parts) for parts in itertools.product(roots.split(), endings, endings[:14])]
    words += ["skies", "dying", "news", "innings", "howe", "proceed", "yy" * 200 + "ing"]
    assert list(map(porter_stem, words)) == DefaultTokenizer(True).tokenize(" ".join(words))
