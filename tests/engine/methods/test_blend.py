import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.engine.models.document import DOCUMENT
from tests.corpus import PLAIN, WORDS, quietly, terms_of
from tests.plain import models as plain
from tests.plain.discourse import sentence_scopes

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples"
SHIPPED = json.loads(DOCUMENT.path.read_bytes())
GENERAL = SHIPPED | {"genres": {}}

words = st.sampled_from([*WORDS, "donaudampfschifffahrt", "paper", "said"])
sentences = st.tuples(
    st.sampled_from([1, 3, 4, 7, 10, 20, 21, 35, 60]).flatmap(
        lambda size: st.lists(words, min_size=size, max_size=size)
    ),
    st.sampled_from([str.lower, str.capitalize, str.capitalize, str.title]),
    st.sampled_from([".", ".", "", ":", '?"', ")"]),
    st.booleans(),  # Whether it opens a paragraph.
)


@given(
    st.lists(st.lists(sentences, min_size=1, max_size=25), min_size=1, max_size=3),
)
def test_scores_equal_the_plain_version(corpus):
    method, model, rows, expected = "blend", SHIPPED, [], []
    for document in corpus:
        texts = [spell(" ".join(words)) + end for words, spell, end, _ in document]
        opens = [each[3] for each in document]
        text = "".join(" " + "\n\n" * new + own for new, own in zip(opens, texts, strict=True))
        rows.append({"text": text, "sentences": texts})
        terms = terms_of([words for words, *_ in document])
        values, longness = plain.features(terms, texts, np.cumsum(opens))
        weights = {name: np.interp(longness, [0, 1], model["weights"][name]) for name in values}
        cues = model.get("words", {}).get("en", {})
        added = [sum(cues.get(t, 0) for t in each) / (len(each) + 5) ** 0.5 for each in terms]
        expected += (sum(weights[name] * values[name] for name in values) + added).tolist()
    table = sentrank.rank(rows, method, paragraphs="blank", language="en", **PLAIN)
    assert table[method].to_pylist() == pytest.approx(expected, abs=1e-9)
    assert table == sentrank.rank(
        rows, method, paragraphs="blank", language="en", batch_size=1, **PLAIN
    )


def test_a_word_counts_in_its_own_language_only(tmp_path):
    nothing = dict.fromkeys(SHIPPED["weights"], (0, 0))
    model = {**SHIPPED, "weights": nothing, "words": {"en": {"port": 3}, "fr": {"port": -6}}}
    (path := tmp_path / "w.json").write_text(json.dumps(model))
    rows = [{"text": "Port port xa xb.", "language": code} for code in ("fr", "de", "en", "none")]
    for size in (1, 2, 4):
        scores = sentrank.rank(rows, weights=path, batch_size=size)["blend"].to_pylist()
        assert scores == pytest.approx([-4, 0, 2, 0])


@pytest.mark.parametrize(
    ("language", "furniture", "body"),
    [
        (
            "en",
            ["Storm closes harbour and harbour road", "By Ines Calloway.", "Updated: 14:11 GMT."],
            "A storm closed harbour number {} and the road to it for most of the day.",
        ),
        (
            "ru",
            ["Шторм закрыл порт", "Анна Петрова, Москва."],
            "Шторм закрыл порт номер {} и дорогу к нему почти на весь день.",
        ),
        ("zh", ["风暴关闭港口", "记者王明。"], "风暴使第{}号港口和通往港口的道路关闭了一整天。"),
        (
            "ar",
            ["العاصفة تغلق الميناء", "بقلم سلمى."],
            "أغلقت العاصفة الميناء رقم {} والطريق المؤدي إليه طوال اليوم تقريبا.",
        ),
    ],
)
@pytest.mark.parametrize("length", [3, 30])
def test_the_lead_is_the_first_whole_sentence(language, furniture, body, length):
    text = "\n\n".join([*furniture, *map(body.format, range(length))])
    chosen = sentrank.summarize(text, language=language)["sentence_indices"][0].as_py()
    assert chosen == [len(furniture) + place for place in range(3)]


def test_a_tree_counts_only_for_its_own_document():
    plainly = sentrank.rank(EXAMPLES / "documents.jsonl")["blend"].to_numpy()
    rows = sentrank.read(EXAMPLES / "documents.jsonl", structures=EXAMPLES / "trees").to_pylist()
    ranked = sentrank.rank(rows[:1], "marcu", details=True)
    levels, sentences = ranked["marcu"].to_numpy(), ranked["text"].to_pylist()
    mixed = [rows[0], *({"text": row["text"]} for row in rows[1:])]
    gains = sentrank.rank([{**row, "id": "x"} for row in mixed])["blend"].to_numpy() - plainly
    assert gains.max() > 0.2
    scopes = sentence_scopes(rows[0] | {"sentences": sentences})
    features = np.column_stack([levels / levels.max(), scopes])
    weights = np.linalg.lstsq(features, gains[: len(levels)])[0]
    assert gains[: len(levels)] == pytest.approx(features @ weights) and weights.min() > 0
    assert not gains[len(levels) :].any()


def test_there_is_no_limit_on_sentences():
    text = " ".join(f"The tide at berth {n % 977} rose again in the night." for n in range(60_000))
    assert len(sentrank.summarize(text)["sentence_indices"][0]) == 3


def test_plain_text_loads_no_discourse_code():
    code = "import sys, sentrank; sentrank.summarize('A storm.'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "sentrank.engine.models.document_features" in loaded
    assert "sentrank.engine.discourse.structure" not in loaded


def with_weight(value):
    return {**SHIPPED, "weights": {**SHIPPED["weights"], "lead": value}}


def test_a_weights_file_replaces_the_built_in_weights(tmp_path):
    (path := tmp_path / "w.json").write_text(json.dumps(with_weight([-50, -50])))
    table = sentrank.summarize(EXAMPLES / "documents.jsonl", weights=path)
    assert not any(1 in chosen for chosen in table["sentence_indices"].to_pylist())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "holds no model of blend"),
        ([1], "holds no model of blend"),
        ({**SHIPPED, "model": "other"}, "holds no model of blend"),
        ({**SHIPPED, "version": 4}, "from a newer sentrank"),
        ({**SHIPPED, "version": True}, "must be from 1 to 3"),
        ({**SHIPPED, "buckets": {"en": []}}, "the buckets of en must be a list of numbers"),
        ({**SHIPPED, "genres": {"lomg": {}}}, "did you mean 'long'"),
        ({**SHIPPED, "genres": {"long": {"weights": {}}}}, "a genre's length needs a number"),
        ({**SHIPPED, "words": {"en": ["paper"]}}, "an object of terms for each language"),
        ({**SHIPPED, "words": {"English": {}}}, "'English', which is not the two-letter code"),
        ({**SHIPPED, "words": {"en": {"paper": "1"}}}, "the word 'paper' of en must be"),
        ({**SHIPPED, "words": {"en": {"": 1}}}, "the word '' of en must be"),
        ({**SHIPPED, "words": {"en": {"\ud800": 1}}}, "of en must be a term"),
        ({**SHIPPED, "weights": []}, "an object"),
        ({**SHIPPED, "weights": {"leed": [1, 1]}}, "did you mean 'lead'"),
        ({**SHIPPED, "weights": {}}, "length needs two numbers"),
        *(
            (with_weight(value), "lead needs two numbers")
            for value in (1, [1], [1, "2"], [1, True], [1, float("nan")], [1, 10**400])
        ),
    ],
)
def test_a_bad_weights_file_is_refused(tmp_path, content, cause):
    (path := tmp_path / "w.json").write_text(json.dumps(content))
    with pytest.raises(sentrank.InputError, match=cause):
        sentrank.rank("A storm.", weights=path)


@pytest.mark.parametrize(
    ("name", "measure", "least"),
    [("pcc", "spearman", 0.26), ("aclsum", "spearman", 0.545), ("gum", "rouge1", 0.295)],
)
def test_quality_without_trees(corpora, name, measure, least):
    """These floors are on training data: they catch a broken model, and measure no quality."""
    options = {"sentences": 2, "measures": measure, "rouge_stem": True}
    table = sentrank.evaluate(corpora / name / "documents.jsonl", "blend", **options)
    assert {row["method"]: row["mean"] for row in table.to_pylist()}["blend"] >= least


def test_summaries_of_news_come_from_its_opening(corpora):
    rows = pq.read_table(corpora / "speed/documents.parquet").to_pylist()
    news = [row for row in rows if row["id"].startswith("abc-") and len(row["text"]) > 2600]
    bodies = [row["text"].partition("\n\n")[2] for row in news]
    for texts in (bodies, [" ".join(body.split()) for body in bodies]):
        own = np.array(quietly(sentrank.summarize, texts, sentences=2)[2].to_pylist())
        assert np.mean(own[:, 0] == 0) > 0.9


@pytest.mark.parametrize("options", [{"query": "ferry to the islands"}, {"group_by": "set"}])
def test_fitted_weights_replace_only_the_model_of_a_document(tmp_path, options):
    (path := tmp_path / "w.json").write_text(json.dumps(with_weight([-50, -50])))
    rows = [row | {"set": 1} for row in sentrank.read(EXAMPLES / "documents.jsonl").to_pylist()]
    rows = rows[:1] if "query" in options else rows
    fitted, built_in = (sentrank.rank(rows, weights=own, **options) for own in (path, None))
    assert fitted["blend"] == built_in["blend"]


def long_text(sentences, speakers=("",)):
    turns = (
        f"{speakers[n % len(speakers)]}The tide {n} rose in the night." for n in range(sentences)
    )
    return "\n\n".join(["Tide tables", *turns])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (long_text(71), 0),
        (long_text(99), (5 + 3 / 12**0.5) / 2),
        (long_text(200), 5 + 3 / 12**0.5),
        (long_text(200, ["Ann: ", "Bo: "]), 2 * -7 / 13**0.5),
    ],
    ids=["short", "half long", "long", "meeting"],
)
def test_a_long_text_gets_the_words_and_headings_of_its_genre(tmp_path, text, expected):
    nothing = {"weights": dict.fromkeys(SHIPPED["genres"]["long"]["weights"], 0)}
    genres = {
        "long": nothing | {"words": {"night": 3}, "headings": {"tabl": 10}},
        "meeting": nothing | {"words": {"the": -7}},
    }
    content = {"weights": dict.fromkeys(SHIPPED["weights"], (0, 0)), "genres": genres}
    (path := tmp_path / "w.json").write_text(DOCUMENT.text(content, {}))
    scores = sentrank.rank(["Go on.", text], weights=path)["blend"].to_pylist()
    assert scores[2:] == pytest.approx([expected] * len(scores[2:]))
    assert not any(sentrank.rank(text, weights=path, language="de")["blend"].to_pylist())


def test_words_count_alike_all_through_a_long_document(tmp_path):
    model = {**GENERAL, "weights": dict.fromkeys(SHIPPED["weights"], (0, 0))}
    (path := tmp_path / "w.json").write_text(json.dumps({**model, "words": {"en": {"tide": 3}}}))
    text = "The tide rose again. The gulls came back. " * 4500
    assert sentrank.rank(text, weights=path)["blend"].to_pylist() == pytest.approx([1, 0] * 4500)
