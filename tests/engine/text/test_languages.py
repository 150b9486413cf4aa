import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from tests.corpus import split
from tests.support import command, save

GERMAN = (
    "Die alten Häuser stehen seit dem Winter leer. Eines der Häuser ist in der Nacht abgebrannt."
)
ENGLISH = "The old houses have stood empty since the winter. One of the houses burned in the night."
RUSSIAN = "Старые дома стоят пустыми с самой зимы. Один из этих домов сгорел прошлой ночью."


def terms(text, **options):
    return sentrank.matrices(text, **options).vocabulary


@pytest.mark.parametrize("name", ["deu", "ger", "deu_Latn", "DE-at", "auto"])
def test_any_code_names_its_language(name):
    assert terms(GERMAN, language=name) == terms(GERMAN, language="de")


@pytest.mark.parametrize(
    ("name", "code"), [("cmn_Hani", "zh"), ("nob", "no"), ("arb", "ar"), ("und", None)]
)
def test_a_member_of_a_macrolanguage_gets_its_lists(name, code):
    text = "husene 我们 المنازل"
    assert terms(text, language=name) == terms(text, language=code)


def test_a_real_language_without_lists_runs_with_a_warning():
    with collecting() as warnings:
        assert terms("The houses", language="isl") == ["the", "houses"]
    assert "in the language 'is' ran with no stemmer" in warnings[0]
    with pytest.raises(InputError, match="unknown language"):
        terms("The houses", language="qz")


def test_auto_fills_in_only_what_is_missing(tmp_path):
    rows = [{"text": text} for text in (GERMAN, ENGLISH, RUSSIAN, "12")] + [
        {"text": GERMAN, "language": "nl"}
    ]
    table = sentrank.read(save(tmp_path / "in.jsonl", rows), language="auto")
    assert table["language"].to_pylist() == ["de", "en", "ru", "none", "nl"]


@pytest.mark.parametrize("text", [GERMAN, RUSSIAN])
def test_foreign_text_is_noticed_once_unless_a_language_was_given(text, tmp_path):
    with collecting() as warnings:
        sentrank.summarize([text] * 9, batch_size=2)
        sentrank.summarize(text, language="en")
        sentrank.summarize([ENGLISH, ENGLISH, text])
    assert ["9 documents did not look like English" in each for each in warnings] == [True]
    arguments = "summarize", save(tmp_path / "in.jsonl", [{"text": text}]), "-o", tmp_path / "o.csv"
    assert len(command(*arguments)) == 1
    assert not command(*arguments, "--language", "en")


def test_further_abbreviations_end_no_sentence():
    text = "Ask Ing. Holm or ING. Berg today. Go."
    assert len(split(text)) == 4
    assert split(text, abbreviations=["ing."]) == ["Ask Ing. Holm or ING. Berg today.", "Go."]
    assert len(split(text, abbreviations=[f"a{n}b" for n in range(500)])) == 4
    with pytest.raises(InputError, match="500 abbreviations"):
        split(text, abbreviations=[f"a{n}" for n in range(501)])


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\n   ", "\n\f"])
@pytest.mark.parametrize("others", [0, 400])
def test_a_word_that_a_line_breaks_is_one_term(gap, others):
    words = "\n".join(f"wo{len(gap)}x{number}" for number in range(others))
    found = terms(f"{words}\nthe inspec-{gap}tion of the Anglo-{gap}Saxon well-known wall")
    assert found[others:] == ["inspect", "anglo", "saxon", "well", "known", "wall"]
