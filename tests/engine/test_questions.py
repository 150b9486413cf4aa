"""`bm25`, and the model of `blend` for queries."""

import bm25s
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.errors import collecting
from tests.corpus import PLAIN, STOP_WORDS, WORDS, documents, quietly, rows_of

PASSAGES = [
    {"title": "Bread", "text": "Dough rises overnight. The ovens are lit at four."},
    {"title": "Ferries", "text": "The harbour is old. The first ferry leaves at six. It is slow."},
    {"title": "Gulls", "text": "Gulls follow each ferry. They nest on the roofs."},
]
QUERY = "When does the first ferry leave?"


def asked(rows, query, method="blend", **options):
    rows = [{**row, "group": "q"} for row in rows]
    table = sentrank.summarize(rows, method, group_by="group", query=query, **options)
    return table["summary"][0].as_py()


@given(documents, st.lists(st.sampled_from(WORDS[4:]), min_size=1), st.sampled_from([0, 0.4, 1]))
def test_bm25_equals_bm25s(document, query, b):
    document = [*document, query[:1]]
    peer = bm25s.BM25(k1=1.2, b=b, method="lucene", dtype="float64")
    peer.index(
        [[w for w in words if w not in STOP_WORDS] for words in document], show_progress=False
    )
    table = sentrank.rank(rows_of([document]), f"bm25:b={b}", query=" ".join(query), **PLAIN)
    assert table[f"bm25:b={b}"].to_pylist() == pytest.approx(peer.get_scores(query), rel=1e-6)


@pytest.mark.parametrize("method", ["blend", "bm25"])
def test_the_answer_comes_first(method):
    assert asked(PASSAGES, QUERY, method, sentences=1) == "The first ferry leaves at six."


@pytest.mark.parametrize("method", ["blend", "bm25"])
def test_a_passage_without_a_term_of_the_query_ranks_last_and_is_not_barred(method):
    assert asked(PASSAGES, QUERY, method, chars=999) == " ".join(p["text"] for p in PASSAGES)
    assert "ovens" not in asked(PASSAGES, QUERY, method, sentences=2)
    rows = [{**row, "group": "q"} for row in PASSAGES]
    assert min(sentrank.rank(rows, method, group_by="group", query=QUERY)[method].to_pylist()) > -9


@pytest.mark.parametrize("method", ["blend", "bm25"])
def test_if_no_passage_has_a_term_all_may_give_sentences(method):
    with collecting() as warnings:
        assert asked(PASSAGES, "volcano", method, ratio=1) == " ".join(p["text"] for p in PASSAGES)
    assert "had no term of the query" in warnings[0]


def test_an_unrelated_passage_does_not_change_the_weight_of_diversity():
    text = "Ferry tickets cost five pounds. Bikes are welcome. The ferry leaves at nine. "
    text += "The ferry leaves at ten on Sunday."
    rows, options = [{"text": text}, {"text": "Bread rose."}], {"sentences": 2, "diversity": 0.1}
    assert asked(rows, "when does the ferry leave", **options).count("leaves") == 2


def test_a_title_tells_passages_apart():
    rows = [{"name": name, "text": f"It was founded in {year}."} for name, year in CITIES.items()]
    for name, year in CITIES.items():
        summary = asked(rows, f"When was {name} founded?", title_column="name", sentences=1)
        assert summary == f"It was founded in {year}."


CITIES = {"Oslo": 1040, "Bergen": 1070, "Bodø": 1816}


def test_a_title_counts_without_a_query_and_is_no_part_of_the_text():
    text = "The day began early. Ovens were hot. Gulls were loud."
    rows = [{"text": text, "head": head} for head in ("Hot ovens", "Loud gulls")]
    table = sentrank.rank(rows, title_column="head")
    assert table["start"].to_pylist() == [0, 21, 37] * 2
    ovens, gulls = table["blend"].to_numpy().reshape(2, 3)
    assert ovens[1] > gulls[1]
    assert gulls[2] > ovens[2]


def test_a_word_is_found_within_a_compound():
    text = "Die Stadt ist klein. Die Stadt hat eine Hafenpolizei. Die Stadt hat einen Zoo."
    table = sentrank.summarize(text, query="Stadt Polizei", language="de", sentences=1)
    assert table["sentence_indices"].to_pylist() == [[1]]


@pytest.mark.parametrize("method", ["blend", "bm25"])
def test_rows_with_and_without_queries_do_not_meet(method):
    queries = [QUERY, None, "volcano", "the", "nest", ""]
    rows = [{**row, "group": n, "query": q} for n, q in enumerate(queries) for row in PASSAGES]
    options = {"group_by": "group", "title_column": "title"}
    for function, more in ((sentrank.rank, {}), (sentrank.summarize, {"words": 12})):
        together = quietly(function, rows, method, **options, **more)
        assert together == quietly(function, rows, method, batch_size=1, **options, **more)


FACTS = (
    "The bridge was opened with a long speech. The bridge was opened in 1931. "
    "The bridge was opened by Mary Lund. The bridge was opened to 400 cars."
)


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("When was the bridge opened?", "1931"),
        ("Who opened the bridge?", "Mary Lund"),
        ("To how many was the bridge opened?", "400"),
    ],
)
def test_the_kind_of_answer_counts(query, answer):
    assert answer in sentrank.summarize(FACTS, query=query, sentences=1)["summary"][0].as_py()


def test_a_passage_whose_title_the_best_one_names_is_raised():
    rows = [
        {"title": "Ola Berg", "text": "He grew up in Narvik."},
        {"title": "Winter Harbour", "text": "Winter Harbour is a silent film by Ines Dahl."},
        {"title": "Ines Dahl", "text": "She grew up in Tromsø."},
        {"title": "Per Moe", "text": "He grew up in Skien."},
    ]
    query = "In which town did the director of the silent film Winter Harbour grow up?"
    assert "Tromsø" in asked(rows, query, title_column="title", sentences=2)


FAQ = {
    "How do I reset my password?": "Open the settings page and choose Security.",
    "Can I change my plan later?": "Yes, at the end of any month.",
    "How do I close my account?": "Write to our help desk.",
}


@pytest.mark.parametrize(
    "form",
    [
        "{} {}\n",
        "{}\n{}\n\n",
        "{}\n\n{}\n\n",
        "Q: {}\nA: {}\n",
        "## {}\n\n{}\n\n",
        "Ann: {}\nBo: {}\n",
    ],
)
@pytest.mark.parametrize("budget", [{"sentences": 1}, {"chars": 55}])
def test_a_question_of_the_text_gives_its_answer(form, budget):
    text = "".join(form.format(*pair) for pair in FAQ.items())
    for question, answer in FAQ.items():
        for query in (question, question.lower().rstrip("?")):
            summary = sentrank.summarize(text, query=query, **budget)["summary"][0].as_py()
            assert answer in summary and question not in summary


def test_min_relevance_alone_sets_the_length():
    lengths = [len(asked(PASSAGES, QUERY, min_relevance=least)) for least in (0, 0.3, 1)]
    assert lengths == sorted(set(lengths), reverse=True) and lengths[-1] == 0
    assert asked(PASSAGES, QUERY, min_relevance=0.3) == "The first ferry leaves at six."
    assert quietly(asked, PASSAGES, "volcano", min_relevance=0.01) == ""


@pytest.mark.parametrize(
    ("name", "least"),
    (
        {"nq_open": 0.84, "xquad_en": 0.925, "xquad_de": 0.89, "xquad_zh": 0.985}
        | {"hotpotqa": 0.73, "musique": 0.26, "retrievalqa": 0.8}
    ).items(),
)
def test_answers_stay_in_summaries_of_real_passages(corpora, name, least):
    options = {"group_by": "group", "title_column": "title", "chars": 500}
    table = quietly(sentrank.evaluate, corpora / name / "documents.jsonl", "blend", **options)
    assert table["measure"].to_pylist() == ["answer_recall", "words"]
    assert table["mean"][0].as_py() >= least
