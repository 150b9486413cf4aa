import pytest

import sentrank
from sentrank.errors import collecting

TEXT = "The ferry leaves at  SIX o'clock. Bread rises."


def recalls(rows, *methods, **options):
    table = sentrank.evaluate(rows, *methods, per_document=True, **options).to_pylist()
    return [row["value"] for row in table if row["measure"] == "answer_recall"]


def test_any_answer_counts_whatever_its_case_and_spaces():
    answers = [["noon", "at six"], ["Bread"], [" "], None]
    rows = [{"text": TEXT, "answers": each} for each in answers]
    assert recalls(rows, "lead", sentences=1) == [1, 0, None, None]


def test_a_string_is_one_answer_and_given_summaries_are_measured():
    rows = [{"text": TEXT, "answers": "six", "theirs": each} for each in ("At six.", "At ten.")]
    assert recalls(rows, summaries="theirs") == [1, 0]


@pytest.mark.parametrize("answers", [7, {"text": ["six"], "answer_start": [21]}, [1, 2]])
def test_answers_of_another_type_are_passed_over(answers):
    rows = [{"text": TEXT, "answers": answers, "references": "Bread rises."}]
    with collecting() as warnings:
        assert recalls(rows, "lead") == []
    assert len(warnings) == 1
    assert "answers" in warnings[0]
    with collecting() as warnings:
        assert len(sentrank.summarize(rows, keep="answers")) == 1
    assert not warnings
