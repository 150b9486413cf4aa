import sentrank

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
