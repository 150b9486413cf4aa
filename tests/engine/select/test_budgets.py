"""Budgets in tokens, and cutting a sentence that is too long."""

import json
import os
from pathlib import Path

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from tests.corpus import quietly
from tests.support import documents, save_tokenizer

ROWS = [{**row, "set": n // 5} for n, row in enumerate(documents(60))]
ROWS += [{"id": "odd", "set": -1, "text": "渡轮在港口等待风暴过去。🙂 Ｎaïve <|endoftext|> " * 9}]
LONG = "Unquestionably the ferries, all of them, waited."


@pytest.fixture(scope="module", params=["small", "gpt2"])
def path(request, tmp_path_factory):
    if request.param == "gpt2":
        if not os.environ.get("SENTRANK_MODELS"):
            pytest.skip("SENTRANK_MODELS is not set, so nothing is downloaded")
        from huggingface_hub import hf_hub_download

        return hf_hub_download("openai-community/gpt2", "tokenizer.json")
    return save_tokenizer(tmp_path_factory.mktemp("tokens") / "tokenizer.json")


def counter(path):
    tokenizer = tokenizers.Tokenizer.from_file(path)
    tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    return lambda texts: [*map(len, tokenizer.encode_batch(texts))]


def summaries(rows, *method, **options):
    return quietly(sentrank.summarize, rows, *method, **options)["summary"].to_pylist()


@pytest.mark.parametrize("tokens", [3, 9, 40, 100])
@pytest.mark.parametrize(
    "options",
    [{}, {"group_by": "set"}, {"group_by": "set", "query": "storming"}, {"diversity": 0.5}],
)
def test_tokens_are_a_hard_budget(path, tokens, options):
    found = summaries(ROWS, tokens=tokens, tokenizer=path, **options)
    counts = counter(path)(found)
    assert min(counts) > 0
    assert 0.8 * tokens <= max(counts) <= tokens


def test_every_kind_of_tokenizer_gives_the_same(path):
    cutting = {"max_length": 4, "strategy": "LongestFirst", "stride": 0, "direction": "Right"}
    cut = json.dumps(json.loads(Path(path).read_text("utf-8")) | {"truncation": cutting})
    expected, load = summaries(ROWS, tokens=40, tokenizer=path), tokenizers.Tokenizer
    for other in (load.from_file(path), load.from_str(cut), counter(path)):
        assert summaries(ROWS, tokens=40, tokenizer=other) == expected


def test_a_tokenizer_that_is_edited_between_calls_counts_anew(path):
    tokenizer, long = tokenizers.Tokenizer.from_file(path), "Zyx" + "qvw" * 30
    options = {"tokens": 12, "tokenizer": tokenizer, "truncate": True}
    text = f"Go {long}"
    assert summaries([text], **options) != [text]
    tokenizer.add_tokens([long])
    assert summaries([text], **options) == [text]


def test_a_tokenizer_of_transformers_gives_the_same(path):
    tokenizer = pytest.importorskip("transformers").PreTrainedTokenizerFast(tokenizer_file=path)
    expected = summaries(ROWS, tokens=40, tokenizer=path)
    assert summaries(ROWS, tokens=40, tokenizer=tokenizer) == expected


def test_an_encoding_of_tiktoken_takes_special_tokens_as_text():
    encoding = pytest.importorskip("tiktoken").Encoding(
        "bytes",
        pat_str=r"\s?\S+|\s+",
        mergeable_ranks={bytes([n]): n for n in range(256)},
        special_tokens={"<|endoftext|>": 256},
    )
    expected = summaries(ROWS, tokens=150, tokenizer=lambda texts: [len(t.encode()) for t in texts])
    assert summaries(ROWS, tokens=150, tokenizer=encoding) == expected


def test_only_candidates_are_counted_and_in_batches():
    calls = []

    def count(texts):
        calls.append(texts)
        return [len(text.split()) for text in texts]

    text = " ".join(row["text"] for row in documents(100))
    summaries([text] * 20, tokens=30, tokenizer=count)
    assert len(calls) <= 6
    assert sum(len(each) for texts in calls for each in texts) < 20 * len(text) / 10


@given(st.integers(1, 60))
def test_the_joined_text_fits_even_if_joining_costs_more(tokens):
    def count(texts):
        return [len(text.split()) + 7 * text.count(". ") for text in texts]

    assert max(count(summaries(ROWS[:9], tokens=tokens, tokenizer=count))) <= tokens


@pytest.mark.parametrize(
    ("budget", "expected"),
    [
        ({"words": 3}, "Unquestionably the ferries,"),
        ({"chars": 25}, "Unquestionably the"),
        ({"chars": 4}, "Unqu"),
    ],
)
def test_a_sentence_is_cut_at_a_word_unless_that_is_turned_off(budget, expected):
    (row,) = sentrank.summarize(f" {LONG}", details=True, **budget).to_pylist()
    assert row["summary"] == expected
    (sentence,) = row["selected"]
    assert (sentence["start"], sentence["end"], sentence["text"]) == (
        1,
        1 + len(expected),
        expected,
    )
    with collecting() as warnings:
        assert sentrank.summarize(LONG, truncate=False, **budget)["summary"].to_pylist() == [LONG]
    assert "got a longer one" in warnings[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tokens": 5}, "needs the tokenizer"),
        ({"tokenizer": len}, "give --tokens"),
        ({"tokens": 5, "tokenizer": len}, "a count for each"),
        ({"tokens": 5, "tokenizer": 7}, "tokenizer must be"),
        ({"tokens": 5, "tokenizer": "gpt2"}, "downloads nothing"),
        ({"tokens": 5, "tokenizer": __file__}, "no tokenizer.json"),
        ({"tokens": 5, "words": 5}, "one budget"),
        ({"ratio_of": "chars", "words": 5}, "give --ratio"),
        ({"min_relevance": 0.5}, "needs a query"),
    ],
)
def test_a_budget_that_cannot_be_kept_says_why(options, cause):
    with pytest.raises(InputError, match=cause):
        sentrank.summarize(LONG, **options)


def test_nothing_is_cut_while_a_whole_sentence_fits():
    rows = [{"sentences": [*(f"Unquestionably{n} so." for n in range(20)), "Go home."]}]
    assert summaries(rows, "lead", tokens=9, tokenizer=lambda texts: [*map(len, texts)]) == [
        "Go home."
    ]


@pytest.mark.parametrize("method", ["blend", "lead", "length", "centroid"])
@pytest.mark.parametrize("budget", [{"words": 13}, {"chars": 80}])
def test_room_is_left_unused_and_not_padded(method, budget):
    first = "The winter storm shut the old port for three long days."
    text = f"{first} The storm kept ferries at the port until late.\n\nAdvertisement"
    (summary,) = summaries(text, method, **budget)
    assert summary in text
    assert "Advertisement" not in summary


def test_a_short_sentence_stays_if_it_is_wanted_or_all_that_fits():
    text = "Go home. It is much too late for us to stay. Now."
    assert summaries(text, "lead", words=5) == ["Go home."]
    assert summaries(text[9:], "lead", words=5) == ["Now."]
    assert summaries(text, "lead", words=50) == [text]


def test_tidy_undoes_wraps_and_drops_notes():
    text = (
        "Herons\n\nHerons nest in col-\nonies near the\n  river.[17][citation needed] Egrets join "
        'them [3]. Use a[1] in "code."\n\nBoth feed at dawn.12 They eat 3.5 fish'
    )
    (row,) = sentrank.summarize(text, "lead", ratio=1, tidy=True, details=True).to_pylist()
    assert row["summary"] == (
        'Herons\nHerons nest in colonies near the river. Egrets join them. Use a[1] in "code." '
        "Both feed at dawn. They eat 3.5 fish"
    )
    assert all(text[each["start"] : each["end"]] == each["text"] for each in row["selected"])


TALK = " ".join(f"and then we spoke of item{n} for a while" for n in range(3000))


@pytest.mark.parametrize("method", ["blend", "lead", "textrank", "centroid"])
@pytest.mark.parametrize("options", [{}, {"group_by": "set"}, {"diversity": 0.5}, {"layout": True}])
def test_a_transcript_without_stops_is_cut_to_the_budget(method, options):
    (summary,) = summaries([{"text": TALK, "set": 1}] * 2, method, chars=200, **options)[:1]
    assert 190 <= len(summary) <= 200
    assert TALK.startswith(f"{summary} ")


@pytest.mark.parametrize("method", ["blend", "bm25"])
@pytest.mark.parametrize("budget", [{"chars": 60}, {"words": 12}])
def test_with_a_query_the_cut_keeps_the_part_that_matches(method, budget):
    text = f"ferry {TALK} café naïve the last ferry leaves at midnight {TALK}"
    table = sentrank.summarize(
        text, method, query="When does the ferry leave?", details=True, **budget
    )
    (sentence,) = table["selected"][0].as_py()
    assert "ferry leaves at midnight" in sentence["text"]
    assert (
        text[sentence["start"] : sentence["end"]] == sentence["text"] == table["summary"][0].as_py()
    )


def test_a_long_answer_is_cut_before_a_short_sentence_that_says_nothing_is_taken():
    text = f"The bread in the shop is fresh. So {TALK[:400]} ferry leaves at midnight {TALK[:99]}."
    (summary,) = summaries(text, query="When does the ferry leave?", chars=80)
    assert "leaves at midnight" in summary


@pytest.mark.parametrize("tokens", [12, 20, 30])
def test_a_document_gets_the_same_tokens_in_any_batch(tokens):
    """Guesses are so low here that some documents need every round of counting."""
    options = {"tokens": tokens, "tokenizer": lambda texts: [len(text) // 3 for text in texts]}
    for method in ("blend", "luhn"):
        assert summaries(ROWS, method, **options) == summaries(
            ROWS, method, batch_size=1, **options
        )


@pytest.mark.parametrize("ratio", [0.1, 0.3, 0.6])
def test_a_ratio_may_be_a_share_of_the_characters(ratio):
    texts = [" ".join(row["text"] for row in ROWS[n : n + 8]) for n in range(0, 48, 8)]
    for text, summary in zip(
        texts, summaries(texts, "lead", ratio=ratio, ratio_of="chars"), strict=True
    ):
        assert ratio * len(text) - 150 <= len(summary) <= ratio * len(text)
