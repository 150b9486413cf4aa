"""The default's summaries do not dangle, repeat themselves, or hold asides."""

import re
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.engine.models.document import DOCUMENT
from sentrank.engine.text.languages import NAMES, word_lists
from sentrank.kernels.scoring.features import FEATURES
from sentrank.kernels.text.cues import LONGEST_CUE
from tests.corpus import quietly
from tests.support import documents

OPENER = "A storm closed the harbour for most of the day."
CLOSER = "Bakers in the old town raised their prices again."


@pytest.fixture(scope="module")
def late_first(tmp_path_factory):
    """Weights under which the later of two sentences always ranks higher."""
    weights = dict.fromkeys(FEATURES, (0, 0)) | {"interest": (9, 9), "position": (1, 1)}
    path = tmp_path_factory.mktemp("weights") / "late.json"
    path.write_text(DOCUMENT.text({"weights": weights}, {}))
    return path


@pytest.fixture(params=[0, 1e-9])
def chosen(late_first, request):
    def choose(texts, **options):
        options |= {"weights": late_first, "diversity": request.param}
        table = quietly(sentrank.summarize, [{"sentences": texts}], **options)
        return table["sentence_indices"][0].as_py()

    return choose


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "He wants the ferry to sail again by Monday."),
        ("en", "however, the ferry will sail again by Monday."),
        ("en", "“These boats will sail again by Monday,” Ola said."),
        ("en", "It’s likely that the ferry will sail again."),
        ("en", "On the other hand, the ferry will sail again."),
        ("en", "This paperwork keeps the ferry from sailing again."),
        ("de", "Außerdem soll die Fähre am Montag wieder fahren."),
        ("fr", "Néanmoins, le bac doit repartir dès lundi matin."),
        ("fr", "Ne\u0301anmoins, le bac doit repartir de\u0300s lundi matin."),
        ("ru", "Однако паром снова пойдёт уже в понедельник утром."),
        ("zh", "然而渡轮将在星期一早上重新开航。"),
        ("ja", "しかし渡し船は月曜日の朝に運航を再開する。"),
        ("en", "Why should anyone want the ferry to sail again?"),
        ("en", "Thank you all for coming to the harbour today."),
        ("en", "Ola Berg: Good morning to all of you here."),
        ("en", "Dear neighbours and friends of the harbour,"),
        ("en", "Photo: the ferry lies at anchor in the bay."),
        ("en", "Figure 2. The ferry lies at anchor in the bay."),
        ("en", "The ferry lies at anchor in the bay. (AP Photo/Ola Berg)"),
        ("en", "The ferry lies at anchor in the bay (Image: Ola Berg)."),
        ("en", "Last updated at noon on the third of March."),
        ("en", "OSLO, March 3, 2021, 14:11 GMT."),
        ("en", "The council gave the following three reasons:"),
        ("de", "Sehr geehrte Damen und Herren, liebe Gäste des Hafens!"),
    ],
)
def test_a_sentence_that_cannot_stand_alone_is_passed_over(chosen, language, text):
    texts = [OPENER, CLOSER, text]
    assert chosen(texts, sentences=1, language=language) == [1]
    assert chosen(texts, sentences=3, language=language) == [0, 1, 2]


@pytest.mark.parametrize(
    "text",
    [
        "This paper shows why the ferry must sail again.",
        "Helga wants the ferry to sail again by Monday.",
        "So-called experts want the ferry to sail again.",
        "IT staff want the ferry to sail again by Monday.",
        "Thanks to a new engine, the ferry will sail again.",
        "Images of the ferry were shown all over the world.",
        "Figure 2 shows that the ferry has never been late.",
        "Published in 1851, the timetable has never changed.",
        "Right-wing parties want the ferry to sail again.",
        "The ferry will sail again by Monday (weather permitting).",
        "Ola Berg: When will the ferry sail to the islands again?",
        "Il Porto is the ferry that will sail again by Monday.",
    ],
)
def test_one_that_only_looks_so_is_taken(chosen, text):
    assert chosen([OPENER, CLOSER, text], sentences=1) == [2]


def test_a_sentence_follows_the_one_that_it_leans_on(chosen):
    texts = [
        OPENER,
        CLOSER,
        "They blame the cost of flour and fuel.",
        "But few of the shoppers believe a word.",
    ]
    assert [chosen(texts, sentences=size) for size in (1, 2, 3)] == [[1], [1, 2], [1, 2, 3]]


def test_the_first_sentence_of_prose_leans_on_none(chosen):
    texts = ["The Long Winter", "By Ola Berg", "It was the coldest night that anyone could recall."]
    assert chosen([*texts, "Why?"], sentences=1) == [2]


def test_a_caption_is_told_by_the_credit_after_it(chosen):
    texts = [OPENER, "The ferry lies at anchor in the bay.", "Photograph: Ola Berg/Getty Images"]
    assert chosen(texts, sentences=1) == [0]


def test_a_near_repeat_only_fills_room_that_is_left(chosen):
    texts = [CLOSER, OPENER, "The harbour was closed by storms for a whole day."]
    assert [chosen(texts, sentences=size) for size in (2, 3)] == [[0, 2], [0, 1, 2]]


def test_room_that_a_sound_sentence_lacks_is_left_unused(chosen):
    texts = [OPENER, "Why did nobody see it coming?", CLOSER]
    assert chosen(texts, words=16) == [2]
    assert chosen(texts, words=7) == [1]  # Nothing else fits.


def test_what_a_reader_highlights_is_taken_however_it_opens(chosen):
    texts = [OPENER, "However, the ferry will sail again by Monday.", CLOSER]
    assert chosen(texts, sentences=1, highlights=["ferry will sail"]) == [1]


def test_titles_and_groups_of_one_keep_the_rules():
    text = f"{OPENER} Why did the storm close the harbour for the day? {CLOSER}"
    rows = [{"text": text, "name": "Why did the storm close it", "group": 1}]
    for options in ({"title_column": "name"}, {"group_by": "group"}):
        summary = sentrank.summarize(rows, sentences=2, **options)["summary"][0].as_py()
        assert summary == f"{OPENER} {CLOSER}"


def test_repeats_are_found_all_through_a_long_summary(chosen):
    texts = [
        f"The x{n}a and x{n}b were in x{n}c {last}." for n in range(150) for last in ("now", "too")
    ]
    assert chosen(texts, sentences=150) == list(range(1, 300, 2))


pieces = st.sampled_from(
    [
        "He",
        "This",
        "paper",
        "Photo",
        ":",
        "(",
        ")",
        "?",
        ".",
        "ship",
        "tide",
        "然",
        "而",
        "2",
        "-",
        "\n\n",
    ]
)


@given(
    st.lists(
        st.lists(st.lists(pieces, max_size=9).map(" ".join), max_size=7), min_size=1, max_size=4
    ),
    st.integers(1, 5),
)
def test_any_text_gets_as_many_sentences_as_by_score_in_any_batch(corpus, size):
    rows = [{"sentences": texts} for texts in corpus]
    own, alone, plain = (
        quietly(sentrank.summarize, rows, method, sentences=size, batch_size=batch)[
            "sentence_indices"
        ].to_pylist()
        for method, batch in (("blend", 9), ("blend", 1), ("lead", 9))
    )
    assert own == alone
    assert list(map(len, own)) == list(map(len, plain))


def test_every_listed_opening_can_be_found():
    for code, lists in word_lists("openings").items():
        assert code in {"all", *NAMES}
        for phrase in ",".join(lists.values()).split(","):
            assert 0 < len(phrase.strip().encode()) <= LONGEST_CUE, phrase


@pytest.mark.parametrize("name", ["gum", "cnndm", "scitldr", "aclsum"])
def test_real_summaries_seldom_dangle_or_repeat(corpora, name):
    path, documents = corpora / name / "documents.jsonl", {}
    for row in sentrank.rank(path, "lead").to_pylist():
        documents.setdefault(row["id"], []).append(row["text"])
    leaning = re.compile(
        r"(He|She|It|They|His|Her|Their|This|These|That|However|But|Thus)\b(?! paper)"
    )
    dangles, repeats = [], []
    for row in sentrank.summarize(path).to_pylist():
        texts, taken = documents[row["id"]], row["sentence_indices"]
        dangles.append(any(n and n - 1 not in taken and leaning.match(texts[n]) for n in taken))
        words = [set(re.findall(r"\w{4,}", texts[n].lower())) for n in taken]
        repeats.append(any(2 * len(a & b) >= len(a | b) for a, b in combinations(words, 2)))
    assert np.mean(dangles) <= 0.04
    assert np.mean(repeats) <= 0.015


def test_a_highlighted_sentence_brings_the_one_that_it_leans_on(chosen):
    texts = [OPENER, "However, the ferry will sail again by Monday.", CLOSER]
    assert chosen(texts, sentences=2, highlights=["ferry will sail"]) == [0, 1]


@pytest.mark.parametrize(
    "options", [{}, {"group_by": "set"}, {"group_by": "set", "query": "w1 w2"}]
)
@pytest.mark.parametrize("budget", [{"sentences": 3}, {"words": 40}])
def test_a_trace_of_diversity_changes_nothing(options, budget):
    rows = [{**row, "set": n // 3} for n, row in enumerate(documents(60))]
    plain, diverse = (
        quietly(sentrank.summarize, rows, diversity=diversity, **options, **budget)["summary"]
        for diversity in (0, 1e-12)
    )
    assert plain == diverse


def test_a_group_passes_over_what_dangles_in_its_own_document():
    shared = "closed the harbour and the harbour road for the whole of the day."
    texts = [
        f"{CLOSER} He {shared}",
        f"The mayor was in Oslo for talks on fish. However, storms {shared}",
    ]
    rows = [{"set": 1, "text": text} for text in [*texts, "Snow closed the harbour to all boats."]]
    summary = sentrank.summarize(rows, group_by="set", sentences=1)["summary"][0].as_py()
    assert summary == rows[2]["text"]


def test_with_a_query_the_rules_never_cost_the_answer():
    text = f"{CLOSER} The ferry to the islands is old and slow. It leaves the north quay at six."
    ask = partial(sentrank.summarize, text, query="Which quay does it leave at six?")
    assert ask(sentences=1)["sentence_indices"].to_pylist() == [[2]]
    assert ask(sentences=2)["sentence_indices"].to_pylist() == [[1, 2]]
    text = " ".join(
        f"In {season} the first ferry leaves the quay at {n}." for n, season in enumerate(SEASONS)
    )
    table = sentrank.summarize(
        f"{text} {CLOSER}", query="When does the first ferry leave?", sentences=2
    )
    assert table["sentence_indices"].to_pylist() == [[0, 1]]


SEASONS = ("summer", "winter")


def test_a_conversation_passes_over_fillers_and_keeps_its_speakers(late_first):
    turns = [
        "Ann Lee: Good. The budget for the new remote is twelve euros a unit.",
        "Project Manager: Yeah, okay, yeah, that is right, um, I think so.",
        "Ann Lee: Mm-hmm, yeah, well, I mean, you know, exactly.",
        "Project Manager: Oh right, okay, so yeah, that is, uh, good.",
    ]
    table = sentrank.summarize("\n".join(turns), sentences=1, weights=late_first)
    assert table["summary"][0].as_py() == turns[0].replace("Good. ", "")


def test_real_news_groups_seldom_dangle(corpora):
    path = corpora / "multinews" / "documents.jsonl"
    table = quietly(sentrank.summarize, path, group_by="group", details=True)

    def dangles(selected):
        taken = {(each["id"], each["sentence_index"]) for each in selected}
        leaning = [each for each in selected if re.match(r"(He|She|They|However)\b", each["text"])]
        before = [(each["id"], each["sentence_index"] - 1) for each in leaning]
        return any(place not in taken and place[1] >= 0 for place in before)

    assert sum(map(dangles, table["selected"].to_pylist())) <= 1
