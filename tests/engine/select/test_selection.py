import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.engine.method import Call, Method, find_method
from sentrank.engine.select.preference import Choice
from tests.corpus import PLAIN, corpora, rows_of, terms_of
from tests.plain import scores as plain

TEXT = "Storms shut the port. Storms  shut the PORT. Storms shut ports early. Bread rose."
budgets = st.sampled_from([("sentences", 2), ("words", 9), ("chars", 40), ("ratio", 0.5)])


@given(corpora, budgets, st.sampled_from([0, 0, 0.37, 1]))
def test_selection_equals_the_plain_version(corpus, budget, diversity):
    (kind, amount), rows = budget, rows_of(corpus)
    table = sentrank.summarize(
        rows, "luhn", diversity=diversity, truncate=False, **{kind: amount}, **PLAIN
    )
    all_scores = iter(sentrank.rank(rows, "luhn", **PLAIN)["luhn"].to_pylist())
    for found, row, document in zip(table.to_pylist(), rows, corpus, strict=True):
        texts = row["sentences"]
        costs, total = {
            "sentences": ([1] * len(texts), amount),
            "words": ([max(len(words), 1) for words in document], amount),
            "chars": ([len(text) + 1 for text in texts], amount + 1),
            "ratio": ([1] * len(texts), max(int(amount * len(texts)), 1)),
        }[kind]
        scores = [next(all_scores) for _ in texts]
        chosen = plain.select(
            texts, scores, costs, total, diversity, plain.cosines(terms_of(document))
        )
        if kind in ("words", "chars"):
            chosen = plain.without_padding(chosen, scores, costs, [*map(len, document)])
        assert found["sentence_indices"] == chosen
        assert found["summary"] == " ".join(texts[index] for index in chosen)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 2, 3]),
        ({"sentences": 99}, [0, 2, 3]),
        ({"sentences": 2}, [0, 2]),
        ({"sentences": 2, "diversity": 0.7}, [0, 3]),
        ({"words": 6}, [0]),  # "Bread rose." fits, but would be padding.
        ({"words": 8}, [0]),
        ({"words": 1}, [0]),
        ({"chars": 47}, [0]),
        ({"ratio": 0.01}, [0]),
    ],
)
def test_budgets(options, expected):
    assert sentrank.summarize(TEXT, "lead", **options)["sentence_indices"].to_pylist() == [expected]


@pytest.mark.filterwarnings("error")
def test_every_document_gets_a_row():
    assert sentrank.summarize(["", "Hello.", None]).to_pydict() == {
        "id": [0, 1, 2],
        "summary": ["", "Hello.", ""],
        "sentence_indices": [[], [0], []],
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sentences": 2, "words": 9}, "one budget, not sentences and words"),
        ({"sentences": 0}, "sentences must be a whole number of at least 1"),
        ({"chars": 2.5}, "chars must be a whole number"),
        ({"ratio": 20}, "ratio must be a number above 0 and at most 1"),
        ({"diversity": float("nan")}, "diversity must be a number from 0 to 1"),
        ({"method": "luhn,lead"}, "one method"),
        ({"method": "lunh"}, "did you mean 'luhn'"),
        ({"method": "luhn:gaps=2"}, "did you mean 'gap'"),
        ({"method": "luhn:gap=0"}, "gap must be a whole number of at least 1"),
        ({"method": "lexrank:threshold=nan"}, "threshold must be a number from 0 to 1"),
        ({"method": "lead:x=1"}, "lead has no options"),
        ({"stopwords": "english"}, "stopwords must be a list"),
        ({"on_error": "ignore"}, "choose from skip, stop"),
        ({"threads": 0}, "threads must be a whole number"),
    ],
)
def test_a_wrong_call_names_its_cause(options, message):
    with pytest.raises(sentrank.InputError, match=message):
        sentrank.summarize(TEXT, **options)


@pytest.mark.parametrize(("chars", "expected"), [(55, [0, 2]), (54, [0])])
def test_a_shorter_sentence_takes_the_room_that_is_left(chars, expected):
    text = "Storms shut the port. They went on for a great many days and nights. "
    text += "Bread rose in price all the week."
    assert sentrank.summarize(text, "lead", chars=chars)["sentence_indices"].to_pylist() == [
        expected
    ]


def test_a_misspelt_keyword_suggests_the_nearest():
    with pytest.raises(TypeError, match="did you mean 'language'"):
        sentrank.summarize(TEXT, langauge="de")


def test_where_nothing_fits_an_empty_sentence_is_not_the_summary():
    table = sentrank.summarize(
        [{"sentences": ["", "Too many words."]}], "lead", words=1, truncate=False
    )
    assert table["summary"].to_pylist() == ["Too many words."]


def test_a_method_may_bring_its_own_way_of_selecting(monkeypatch):
    def last_sentences(batch, candidates):
        chosen = np.arange(3) == batch.sentences.offsets[1:] - candidates.budgets
        return Choice(chosen * 1, np.arange(1, 4), np.zeros(3))

    own = Method(find_method("lead").function, procedure=last_sentences)
    monkeypatch.setattr("sentrank.engine.method.parse_call", lambda name: Call(name, own, ()))
    rows = [{"text": "Rain fell. Boats sank. Bread rose.", "references": "Boats sank."}]
    assert sentrank.summarize(rows, ["lead"], sentences=2)["summary"].to_pylist() == ["Boats sank."]
    assert sentrank.evaluate(rows, "lead", sentences=2, measures="rouge1")["mean"][0].as_py() == 1
