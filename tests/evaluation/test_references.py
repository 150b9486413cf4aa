import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

import sentrank
from sentrank.errors import InputWarning
from sentrank.evaluation import references
from sentrank.evaluation.plan import REFERENCE_MEASURES
from sentrank.evaluation.rouge import VARIANTS
from tests.plain import overlap as plain

sentences = st.lists(st.sampled_from(["storm", "ferry", "wind", "the"]), min_size=1, max_size=4)
texts = st.lists(sentences, min_size=1, max_size=4)
extracts = st.lists(sentences, min_size=1, max_size=4, unique_by=tuple)  # They never repeat.

STORY = ["The storm closed\nthe harbour.", "Ferries waited for days.", "Nobody's boat was lost."]
REFERENCES = ["A storm closes the harbour.\nThe ferry waits.", "Boats were lost in the harbour."]


def spelt(text):
    return [" ".join(sentence).capitalize() + "." for sentence in text]


@pytest.fixture
def paired(means):
    def evaluate(summary, reference, **options):
        found = means([{"theirs": summary, "references": reference}], summaries="theirs", **options)
        return {measure: mean for (_, measure), mean in found.items()}

    return evaluate


@given(st.lists(st.tuples(extracts, texts), min_size=1, max_size=3), st.sampled_from([0.3, 0.5, 1]))
def test_overlaps_equal_the_plain_ones(pairs, match):
    corpus = [
        {
            "sentences": spelt(own),
            "theirs": "\n\n".join(spelt(own)),
            "references": "\n\n".join(spelt(other)),
        }
        for own, other in pairs
    ]
    wanted = [plain.overlaps(own, other, {"the"}, match) for own, other in pairs]
    options = {"summaries": "theirs", "measures": list(wanted[0]), "match": match}
    table = sentrank.evaluate(corpus, "lead", sentences=4, per_document=True, **options)
    assert table["value"].to_pylist() == pytest.approx(
        [v for each in wanted for v in [*each.values()] * 2]
    )


@pytest.mark.parametrize("stem", [False, True])
@pytest.mark.parametrize("combine", ["mean", "best"])
def test_rouge_of_a_method_is_rouge_scores_with_a_sentence_a_line(means, stem, combine):
    document = {"sentences": STORY, "references": REFERENCES}
    found = means([document], "lead", rouge_stem=stem, combine=combine)
    scorer = RougeScorer(VARIANTS, use_stemmer=stem)
    summary = "\n".join(sentence.replace("\n", " ") for sentence in STORY)
    each = [scorer.score(reference, summary) for reference in REFERENCES]
    each = each if combine == "mean" else [scorer.score_multi(REFERENCES, summary)]
    for name in VARIANTS:
        own = [found["lead", name + part] for part in ("_precision", "_recall", "")]
        assert own == pytest.approx(np.mean([scores[name] for scores in each], axis=0))


@pytest.mark.parametrize(
    "budget",
    [{}, {"sentences": 1}, {"words": 9}, {"chars": 60}, {"ratio": 0.5}, {"diversity": 0.9}],
)
def test_a_method_is_measured_on_what_summarize_gives(make_corpus, means, budget):
    corpus = make_corpus(6)
    summaries = sentrank.summarize(corpus, "luhn", **budget)["summary"].to_pylist()
    corpus = [{**each, "theirs": summary} for each, summary in zip(corpus, summaries, strict=True)]
    found = means(corpus, "luhn", summaries="theirs", measures="rouge2,rougeL,cosine", **budget)
    assert [*found.values()][:3] == [*found.values()][3:]


def test_a_reference_of_the_documents_sentences_is_split_as_the_document_is(means):
    own = ["Storm", "Storm winds blew", "ask Dr.", "It sank. Or did it?", "Nobody knows."]
    document = {"sentences": own, "references": f"{own[1]} {own[3]}\n{own[2]} {own[4]}"}
    found = means([document], "lead")
    assert (found["lead", "sentence_precision"], found["lead", "sentence_recall"]) == (2 / 3, 2 / 4)


def test_a_perfect_match_ignores_case_and_punctuation_alone(paired):
    found = paired(
        "It rained! Boats, sank. Crews swim. ...", "it rained.\n\nSank boats. Crew swims."
    )
    assert found["sentence_precision"] == 1 / 3
    assert paired("Boats sank.", "Sank a boat.", match=0.99)["sentence_precision"] == 1


@pytest.mark.parametrize("summary", ["", " \n", "?! …"])
def test_a_summary_without_words_scores_zero(paired, summary):
    assert paired(summary, "Storms came.") == dict.fromkeys([*REFERENCE_MEASURES, "words"], 0)
    with pytest.warns(InputWarning, match="1 document had a reference with no words"):
        assert paired(summary, summary) == dict.fromkeys([*REFERENCE_MEASURES, "words"], 0)


@pytest.mark.parametrize(
    ("text", "language"), [("Шторм закрыл порт.", "ru"), ("风暴关闭了港口。", "zh")]
)
def test_identical_texts_score_one(paired, text, language):
    assert paired(text, text, language=language, measures=REFERENCE_MEASURES) == dict.fromkeys(
        REFERENCE_MEASURES, 1
    )


def test_long_texts_do_not_overflow(paired):
    found = paired("storm " * 70_000 + "wind", "storm " * 70_000, measures="cosine,rouge1_recall")
    assert found == pytest.approx({"cosine": 1, "rouge1_recall": 1})


def test_a_pair_too_long_for_lcs_is_refused(paired, monkeypatch):
    monkeypatch.setattr(references, "LARGEST_TABLE", 5)
    with pytest.raises(sentrank.InputError, match="3 words and a reference of 2 are too long"):
        paired("a b c", "a b")
    assert paired("a b c", "a b", measures="rouge1") == {"rouge1": 0.8}


def test_a_missing_summary_or_reference_is_undefined():
    pairs = [("Rain.", ["Rain.", None]), (None, ["Rain."]), ("Rain.", []), ("Rain.", None)]
    corpus = [{"theirs": summary, "references": reference} for summary, reference in pairs]
    table = sentrank.evaluate(corpus, summaries="theirs", measures="rouge1", per_document=True)
    assert table["value"].to_pylist() == [1, None, None, None]


def test_references_can_be_measured_against_themselves(means):
    found = means([{"references": "Rain fell."}], summaries="references", measures="rouge2")
    assert found == {("references", "rouge2"): 1}


def test_pairs_never_touch_the_documents():
    document = {"text": 7, "theirs": "Rain fell.", "references": "Rain."}
    assert len(sentrank.evaluate([document], summaries="theirs")) == len(REFERENCE_MEASURES) + 1


@pytest.mark.parametrize(
    "column",
    [
        pa.array(["Rain fell.", "[Wind] blew.", None]),
        pa.array(["Rain fell.", "Wind blew.", None], pa.string_view()),
        pa.array(["Rain fell.", "Wind blew.", None]).dictionary_encode(),
        pa.array([["Rain fell."], ["Wind blew."], []], pa.large_list(pa.large_string())),
        pa.array(['["Rain fell.", "Rain fell."]', "Wind blew.", None]),
    ],
    ids=lambda column: str(column.type),
)
def test_references_may_have_any_name_and_layout(column, means):
    theirs = pa.array(["Rain fell.", "Wind blew.", "No."]).dictionary_encode()
    table = pa.table({"theirs": theirs, "highlights": column})
    found = means(table, summaries="theirs", references="highlights", measures="rouge2")
    assert found == {("theirs", "rouge2"): 1}
