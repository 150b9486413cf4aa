"""Small files that each hold one trap, from the file to the result."""

import json
from pathlib import Path

import pytest

import sentrank
from tests.io.loading import saved

CASES = Path(__file__).with_name("cases")
MARKUPS = ["auto", "html", "html-all", "markdown"]


def summary_of(path, **options):
    return " ".join(sentrank.summarize(path, **options)["summary"].to_pylist())


def phrases_of(name):
    return sentrank.keyphrases(CASES / name)["phrase"].to_pylist()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("docx_field_dropped.docx", "See clause 4 for the fees."),
        ("docx_formula_dropped.docx", "The tank is full when h=2 holds for an hour."),
        ("docx_hidden_text.docx", "The rent is due monthly."),
        ("mail_foreign_quote_header.eml", "SV: Levering\n\nTak, det passer fint."),
        ("mail_utf8_called_latin1.eml", "Menu\n\nThe café isn’t open today."),
    ],
)
def test_the_whole_text(name, expected):
    assert sentrank.read(CASES / name)["text"].to_pylist() == [expected]


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("docx_text_box.docx", "Never open the valve while the pump runs."),
        ("docx_table_of_prose.docx", "The board agreed to replace both cranes before the winter."),
        ("mail_forward_lost.eml", "The boiler will be off on Friday."),
        ("mail_own_text_cut.eml", "The ferry costs nine pounds, so please bring cash."),
        ("xlsx_x000d.xlsx", "The lamp is bright."),
    ],
)
def test_a_sentence_is_read(name, sentence):
    assert sentence in sentrank.rank(CASES / name)["text"].to_pylist()


def test_a_note_beside_a_sheet_s_table_is_passed_over():
    with pytest.warns(UserWarning, match="beside the table"):
        assert sentrank.read(CASES / "xlsx_cell_beside_table.xlsx").num_rows == 2


def test_a_space_after_a_key_makes_no_other_group():
    groups = sentrank.summarize(CASES / "group_key_split.csv", group_by="product")
    assert groups["id"].to_pylist() == ["Kettle", "Toaster"]


def test_a_disclaimer_is_not_in_the_summary():
    summary = summary_of(CASES / "mail_disclaimer_in_summary.eml", sentences=2)
    assert summary == "The roof will be mended on Tuesday. Please move the cars by eight."


def test_labels_of_sounds_are_neither_sentences_nor_phrases():
    summary = summary_of(CASES / "vtt_sound_labels.vtt")
    assert summary == "Today we plant garlic. Garlic likes a cold winter."
    assert all(phrase in summary for phrase in phrases_of("vtt_sound_labels.vtt"))


def test_phrases_have_symbols_but_no_addresses():
    assert {"C++", "C#"} <= set(phrases_of("phrase_symbol_names.txt"))
    words = set(" ".join(phrases_of("phrase_url_parts.txt")).lower().split())
    assert words <= {"bookings", "ferry", "open", "today", "see", "times", "write", "cabins"}
    assert "ferry" in words


@pytest.mark.parametrize("markup", MARKUPS)
@pytest.mark.parametrize("indent", [None, 2])
def test_a_record_of_json_answers_a_query(tmp_path, indent, markup):
    records = [
        {"number": n, "title": f"Bump dependency {n}", "user": {"id": 1}} for n in range(200)
    ]
    records[120]["title"] = "Crash on empty upload"
    path = saved(tmp_path / "tool.txt", json.dumps(records, indent=indent))
    summary = summary_of(path, query="upload crash", chars=300, markup=markup)
    assert "".join(json.dumps(records[120]).split()) in "".join(summary.split())
    assert len(summary) <= 300


@pytest.mark.parametrize("markup", MARKUPS)
@pytest.mark.parametrize("name", ["plans.md", "plans.html"])
def test_a_row_comes_under_its_header_with_any_markup(name, markup):
    summary = summary_of(
        CASES / name, query="rate limit of the Team plan", chars=200, markup=markup
    )
    rows = [line.strip("| ").split(" | ") for line in summary.splitlines() if line[:1] == "|"]
    assert (rows[0][0], rows[0][-1]) == ("Plan", "Rate limit")
    assert ("Team", "600 requests/min") in [(row[0], row[-1]) for row in rows]
    assert len(summary) <= 200


@pytest.mark.parametrize(
    ("name", "typed", "usual"),
    [
        ("a.md", "#\xa0Fees\n\nThey rise.", "# Fees\n\nThey rise."),
        ("a.txt", "| A | B |\r|-|-|\r| 1 | 2 |", "| A | B |\n|-|-|\n| 1 | 2 |"),
    ],
)
def test_what_a_mac_types_is_read_as_usual(tmp_path, name, typed, usual):
    first, second = (
        sentrank.rank(saved(tmp_path / name, text.encode()), details=True).to_pylist()
        for text in (typed, usual)
    )
    assert first == second


def test_a_word_file_is_no_presentation(tmp_path):
    path = saved(tmp_path / "a.pptx", (CASES / "docx_text_box.docx").read_bytes())
    with pytest.raises(sentrank.InputError, match=r"no PPTX file \(it is another kind"):
        sentrank.read(path)
