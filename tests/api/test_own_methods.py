"""A caller's function as a method, and a caller's scores."""

from functools import partial

import numpy as np
import pyarrow.compute as pc
import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from tests.support import documents

ROWS = [
    {**row, "references": row["text"][:40], "set": n % 4} for n, row in enumerate(documents(30))
]


def central(batch):
    return sentrank.pagerank(batch.adjacency, batch.offsets)


def longest(batch, power=1):
    return pc.power(pc.utf8_length(batch.sentences), power)


def test_a_function_sees_what_matrices_gives():
    seen, expected = [], sentrank.matrices(ROWS)
    sentrank.rank(ROWS, lambda batch: seen.append(batch) or np.zeros(batch.offsets[-1]))
    (batch,) = seen
    assert (batch.terms != expected.terms).nnz == (batch.adjacency != expected.adjacency).nnz == 0
    assert (batch.vocabulary, batch.ids) == (expected.vocabulary, expected.ids)
    assert batch.offsets.tolist() == expected.offsets.tolist()
    assert batch.sentences.to_pylist() == sentrank.rank(ROWS)["text"].to_pylist()


@pytest.mark.parametrize("options", [{}, {"threads": 3, "batch_size": 2}, {"group_by": "set"}])
def test_a_function_works_as_a_method(options):
    table = sentrank.rank(ROWS, [central, "textrank", partial(longest, power=2)], **options)
    assert table["central"].to_pylist() == pytest.approx(table["textrank"].to_pylist(), abs=3e-6)
    assert table["longest"].to_pylist() == [len(text) ** 2 for text in table["text"].to_pylist()]
    assert (
        sentrank.summarize("Go. Go on now. Go on.", longest, sentences=1)["summary"][0].as_py()
        == "Go on now."
    )
    means = sentrank.evaluate(ROWS, [central, "textrank"], measures="rouge1", **options).to_pylist()
    assert [(row["method"], row["mean"]) for row in means] == [
        (name, pytest.approx(means[1]["mean"])) for name in ("central", "textrank")
    ]


def test_a_function_cannot_spoil_other_methods():
    def vandal(batch):
        batch.offsets[:] = batch.terms.data[:] = batch.adjacency.data[:] = 0
        return np.zeros(len(batch.sentences))

    assert (
        sentrank.rank(ROWS, [vandal, "lexrank"])["lexrank"]
        == sentrank.rank(ROWS, "lexrank")["lexrank"]
    )


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ([1], r"must give 2 numbers, one a sentence, not the shape \(1,\)"),
        ([[1], [2]], "not the shape"),
        (None, "not 'None'"),
        (["1", "2"], "must give 2 numbers"),
        ([1, None], "gave the score nan to 'Stop.'"),
        ([np.inf, 1], "gave the score inf to 'Go.'"),
        (KeyError("gone"), "raised KeyError: 'gone'"),
    ],
)
def test_a_function_that_fails_is_named(result, cause):
    def mine(batch):
        if isinstance(result, Exception):
            raise result
        return result

    with pytest.raises(
        InputError, match=f"the method 'mine' .*{cause}".replace(" .*", ".*")
    ) as caught:
        sentrank.summarize("Go. Stop.", mine)
    assert caught.value.__cause__ is (result if isinstance(result, Exception) else None)


def test_names_must_differ():
    def text(batch):
        return longest(batch)

    with pytest.raises(InputError, match="two methods are named '<lambda>'"):
        sentrank.rank(ROWS, [lambda batch: 1, lambda batch: 2])
    with pytest.raises(InputError, match="two columns named 'text'"):
        sentrank.rank(ROWS, text)


@pytest.mark.parametrize("grouping", [{}, {"group_by": "set"}])
@pytest.mark.parametrize(
    "budget", [{"sentences": 2}, {"words": 20}, {"ratio": 0.5, "diversity": 0.6}]
)
def test_scores_select_as_a_method_does(budget, grouping):
    rows = [{**row, "mine": sentrank.rank([row], "pacsum")["pacsum"].to_pylist()} for row in ROWS]
    method = "pacsum"
    if grouping:
        rows = [
            {**row, "mine": sentrank.rank([row], longest)["longest"].to_pylist()} for row in ROWS
        ]
        method = longest
    found = sentrank.summarize(rows, scores="mine", details=True, **budget, **grouping)
    assert found == sentrank.summarize(rows, method, details=True, **budget, **grouping)


def test_scores_are_kept_only_if_asked_for_and_must_fit(command):
    rows = [{"text": "Go. Stop.", "mine": [1, 2]}, {"text": "Go."}, {"text": "Go.", "mine": [1, 2]}]
    assert sentrank.summarize(rows[:1], scores="mine", keep="mine").column_names[-1] == "mine"
    with collecting() as warnings:
        assert len(sentrank.summarize(rows, scores="mine", on_error="skip")) == 1
    assert "no scores in 'mine'" in str(warnings)
    assert "2 values for 1 sentence" in str(warnings)
    with pytest.raises(InputError, match="a method or scores"):
        sentrank.summarize(rows, "lead", scores="mine")
    assert (
        '"summary":"Stop."'
        in command("summarize", rows[:1], "--scores", "mine", "--sentences", "1").stdout
    )


def test_a_function_finds_the_query_and_the_title_of_each_id():
    rows = [
        {"text": "Go.", "set": 1, "name": None},
        {"text": "Stop.", "set": 1, "name": "Signs", "query": "halt"},
        {"text": "Wait.", "set": 2, "name": "Queues"},
    ]
    seen = []

    def noting(batch):
        seen.append((batch.ids.to_pylist(), batch.queries, batch.titles))
        return np.zeros(batch.offsets[-1])

    sentrank.rank(rows, noting)
    sentrank.rank(rows, noting, query="why", title_column="name", group_by="set")
    assert seen == [
        ([0, 1, 2], [None, "halt", None], [None] * 3),
        ([1, 2], ["halt", "why"], ["Signs", "Queues"]),
    ]
