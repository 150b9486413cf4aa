import sys

import numpy as np
import pycld2
import pytest

import sentrank
from sentrank import InputError
from sentrank.engine.annotate.language import _detected
from sentrank.engine.text.languages import language_code
from sentrank.errors import collecting
from tests.corpus import quietly, split
from tests.support import save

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


SAMPLES = {
    "de": GERMAN,
    "en": ENGLISH,
    "ru": RUSSIAN,
    "fr": "Les vieilles maisons sont vides depuis l'hiver. Une des maisons a brûlé dans la nuit.",
    "es": "Las casas viejas están vacías desde el invierno. Una de las casas ardió por la noche.",
    "ca": "Les cases velles són buides des de l'hivern. Una de les cases es va cremar a la nit.",
    "it": "Le vecchie case sono vuote dall'inverno. Una delle case è bruciata durante la notte.",
    "pt": "As casas velhas estão vazias desde o inverno. Uma das casas não resistiu ao incêndio.",
    "nl": "De oude huizen staan sinds de winter leeg. Een van de huizen is in de nacht afgebrand.",
    "sv": "De gamla husen har stått tomma sedan i vintras. Ett av husen brann ner under natten.",
    "fi": "Vanhat talot ovat olleet tyhjillään talvesta asti. Yksi taloista paloi viime yönä.",
    "pl": "Stare domy stoją puste od zimy. Jeden z domów spłonął w nocy i nie ma już dachu.",
    "tr": "Eski evler kıştan beri boş duruyor. Evlerden biri dün gece yandı ve çatısı çöktü.",
    "id": "Rumah-rumah tua itu sudah kosong sejak musim dingin. Salah satunya terbakar tadi malam.",
    "la": "Domus veteres ab hieme vacuae sunt, et una ex domibus quae in urbe est nocte arsit.",
    "he": "הבתים הישנים עומדים ריקים מאז החורף. אחד הבתים נשרף בלילה.",
    "zh": "这些老房子从冬天起就一直空着。其中一座在夜里被烧毁了。",
    "ja": "古い家は冬からずっと空いている。そのうちの一軒が夜に焼けた。",
    "ko": "오래된 집들은 겨울부터 비어 있었다. 그중 한 채가 밤에 불탔다.",
    "ka": "ძველი სახლები ზამთრიდან ცარიელია. ერთი სახლი ღამით დაიწვა.",
}
STILL_ENGLISH = [
    "",
    "12",
    "Kettle boils fast",
    "Shr 34 cts vs 20 cts Net 1,200,000 vs 800,000 Revs 12.1 mln vs 9.9 mln",
    "José Martínez flew from São Paulo to Los Angeles and ate at a café with Ng.",
    "The word 港口 means a harbour, and the word ветер is used for the wind.",
]


def languages(rows, tmp_path, **options):
    path = save(tmp_path / "in.jsonl", rows)
    return sentrank.read(path, language="auto", **options)["language"].to_pylist()


@pytest.mark.parametrize("repeats", [1, 20])
@pytest.mark.parametrize("batch_size", [1, None])
def test_each_document_has_its_own_language(repeats, batch_size, tmp_path):
    rows = [{"text": f"{text}\x01\x85 " * repeats} for text in SAMPLES.values()]
    assert languages(rows, tmp_path, batch_size=batch_size) == list(SAMPLES)


def test_english_and_what_is_too_short_to_tell_need_no_detector(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pycld2", None)
    assert languages([{"text": text} for text in STILL_ENGLISH], tmp_path) == ["en"] * 6


def test_a_named_language_counts():
    assert terms(GERMAN) == terms(GERMAN, language="de") != terms(GERMAN, language="en")
    assert terms([{"text": GERMAN, "language": "nl"}]) == terms(GERMAN, language="nl")


def test_read_adds_the_languages_only_when_asked_and_results_stay(tmp_path):
    rows = [{"text": text} for text in SAMPLES.values()] + [{"text": GERMAN, "language": "nl"}]
    assert languages(rows, tmp_path)[-2:] == ["ka", "nl"]
    assert "language" not in sentrank.read(save(tmp_path / "2.jsonl", rows[:2])).column_names
    with collecting() as warnings:
        expected = sentrank.rank(rows, "luhn")
    assert not warnings
    saved = sentrank.read(tmp_path / "in.jsonl", language="auto")
    assert quietly(sentrank.rank, saved, "luhn") == expected


def test_every_code_of_the_detector_can_be_named(monkeypatch):
    codes = dict(pycld2.LANGUAGES)
    for name in pycld2.DETECTED_LANGUAGES:
        monkeypatch.setattr(pycld2, "detect", lambda *_, n=name, **__: (1, 1, [(n, codes[n])]))
        assert language_code(_detected(np.zeros(0, np.uint8), is_latin=False))


def test_a_query_is_read_in_the_language_of_its_group():
    texts = [*["Sehr gut, danke"] * 9, GERMAN]
    rows = [{"text": text, "set": 1, "query": "Haus"} for text in texts]
    assert (
        "Häuser"
        in sentrank.summarize(rows, "bm25", group_by="set", sentences=1)["summary"][0].as_py()
    )


@pytest.mark.parametrize(("name", "code"), [("orangesum", "fr"), ("pcc", "de"), ("nq_open", "en")])
def test_real_corpora_are_told_rightly(corpora, name, code):
    table = sentrank.read(corpora / name / "documents.jsonl", language="auto", ignore="language")
    assert table["language"].to_pylist().count(code) >= 0.998 * len(table)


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
