import math
import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank import InputError
from sentrank.engine.models import phrase
from sentrank.engine.phrases import candidates
from sentrank.errors import collecting
from sentrank.kernels.phrases.features import NAMES
from sentrank.run.job import open_run
from sentrank.settings import Settings
from tests.corpus import quietly
from tests.support import command, documents, save

each_method = pytest.mark.parametrize("method", ["blend", "textrank", "tfidf"])
TEXT = (
    "Neural networks at the café\n\nA neural network learns from data. Deep neural networks need "
    "much training data, says the Bank of England. Training data is scarce at the Bank of England."
)
ROWS = [{**row, "set": n % 3} for n, row in enumerate(documents(30))]
PIECES = [
    "the",
    "of",
    "l'",
    "d'",
    "'s",
    "’s",
    "-",
    "/",
    "++",
    "#",
    "://",
    "@",
    "C",
    ".",
    ",",
    "\n",
    "ship",
    "Ship",
    "ships",
    "PORT",
    "7",
    "é",
    "ветер",
    "港口",
    "的",
    "は",
    "ー",
    "🙂",
    "́",
    "",
]


def phrases(rows, *method, **options):
    return quietly(sentrank.keyphrases, rows, *method, **options)["phrase"].to_pylist()


def test_phrases_are_spelt_as_at_first_and_inflections_count_as_one():
    table = sentrank.keyphrases(TEXT, top=3)
    assert table.column_names == ["id", "phrase", "rank", "score", "start", "end", "count"]
    found = {row["phrase"]: row["count"] for row in table.to_pylist()}
    assert found == {"Neural networks": 3, "training data": 2, "Bank of England": 2}


@each_method
@given(
    texts=st.lists(
        st.lists(st.sampled_from([*PIECES, *"   "]), max_size=30).map("".join),
        min_size=1,
        max_size=4,
    ),
    language=st.sampled_from(["en", "fr", "zh", None]),
)
def test_offsets_ranks_and_batches_agree_on_any_text(method, texts, language):
    table = quietly(sentrank.keyphrases, texts, method, language=language, top=4)
    assert table == quietly(
        sentrank.keyphrases, texts, method, language=language, top=4, batch_size=1
    )
    before = None
    for row in table.to_pylist():
        assert (
            texts[row["id"]][row["start"] : row["end"]]
            == row["phrase"]
            == row["phrase"].strip()
            != ""
        )
        assert "\n" not in row["phrase"]
        assert math.isfinite(row["score"])
        if before and before["id"] == row["id"]:
            assert (row["rank"], row["score"] <= before["score"]) == (before["rank"] + 1, True)
        else:
            assert row["rank"] == 1
        before = row


@each_method
def test_near_repeats_do_not_crowd_the_list(method):
    text = "The solar power plant opened. Locals like the solar power plant. Rain fell on Tuesday."
    found = phrases([text, "Other words."], method)
    assert sum("power" in phrase for phrase in found) == 1


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("It is Smith's. It was Smith’s.", "en", ["Smith"]),
        ("The state-of-the-art is the state-of-the-art.", "en", ["state-of-the-art"]),
        ("Voici l'accessibilité. C'est l’accessibilité.", "fr", ["accessibilité"]),
        ("港口的。在港口。", "zh", ["港口"]),
        ("The 25,000 refugees. No 25,000 refugees.", "en", ["25,000 refugees"]),
        ("It was 1999, or 2000. Or x.", "en", []),
    ],
)
def test_what_belongs_to_a_phrase(text, language, expected):
    assert phrases(text, language=language, top=1) == expected


@each_method
@pytest.mark.parametrize(
    "text",
    [
        "See https://www.example.org/a-b/cabins?c=deck, or write to ann.lee@example.org: ferry.",
        "The ferry: www.example.org. See [ferry](http://example.org/deck) or example.org/deck.",
        "Ann Lee: Is it the ferry?\nBo (host): It is.\nAnn Lee: So it is.\nBo: No.",
        "The ferry.\n```sh\ninstall cabins\n```",
        {
            "text": "The ferry. Ann Lee, Example University",
            "text_blocks": [{"start": 11, "end": 38, "kind": "aside"}],
        },
    ],
)
def test_addresses_labels_code_and_asides_give_no_phrase(method, text):
    assert set(phrases([text], method)) - {"See", "write"} == {"ferry"}


@each_method
def test_names_with_symbols_are_phrases_and_differ(method):
    table = quietly(sentrank.keyphrases, "C++, or C#. It is in C++/C#. It is C++, not C.", method)
    assert {row["phrase"]: row["count"] for row in table.to_pylist()} == {"C++": 3, "C#": 2}


@pytest.mark.parametrize("group", [None, "set"])
def test_a_phrase_is_shown_where_no_line_breaks_it(group):
    text = (
        "It is the salt\nmarsh, or the sea\nwall, or an inspec-\ntion of\nit. It is the Salt marsh."
    )
    table = sentrank.keyphrases([{"text": text, "set": 0}], group_by=group)
    found = {row["phrase"]: row["count"] for row in table.to_pylist()}
    assert found == {"Salt marsh": 2, "sea": 1, "wall": 1}


def test_phrases_and_their_names_are_the_same_wherever_in_a_block_of_words_they_lie():
    text = "We saw Royal Bank of England state-of-the-art vaults, and the Bank of England\nmint."
    columns = [NAMES.index(name) for name in ("count", "name", "cut_name", "nested", "fills")]

    def described(batch):
        found = batch.shared(candidates.phrases)
        table = np.zeros((len(found.counts), len(NAMES)))
        phrase.odds(batch, phrase.PHRASE.of(batch), table.ravel())
        firsts = found.firsts - found.firsts[1]
        return np.column_stack([firsts, found.broken, table[:, columns]])[1:].tolist()

    texts = ["So.\n\n" * words + text for words in range(130)]
    with open_run(texts, Settings(language="en", batch_size=1)) as run:
        first, *others = run.map(described)
    assert all(map(any, zip(*first, strict=True)))
    assert all(other == first for other in others)


def test_an_acronym_that_spells_a_stop_word_is_a_phrase():
    assert phrases("The US is big. It is in the US, not with us.", top=1) == ["US"]


def test_textrank_is_pagerank_on_the_word_graph():
    graph = nx.MultiGraph([("ship", "port"), ("port", "tide"), ("port", "gull"), ("ship", "port")])
    table = sentrank.keyphrases("ship, port, tide. Gull, port, ship.", "textrank:window=2")
    found = {row["phrase"].lower(): row["score"] / 4 for row in table.to_pylist()}
    assert found == pytest.approx(nx.pagerank(graph, tol=1e-10, max_iter=999), abs=1e-5)


def test_tfidf_takes_a_reference_corpus(tmp_path):
    sentrank.idf(["ship", "ship", "ship, port", "tide"], path := tmp_path / "idf.parquet")
    table = sentrank.keyphrases("Ships, ports, ships.", "tfidf", idf=path)
    assert table["phrase"].to_pylist() == ["ports", "Ships"]
    assert table["score"].to_pylist() == pytest.approx([math.log(4), 2 * math.log(4 / 3)])


def test_a_title_raises_its_words():
    rows = [{"text": "So: gulls, hulls.", "head": head} for head in ("Gulls", "Hulls")]
    assert phrases(rows, title_column="head", top=1) == ["gulls", "hulls"]


@each_method
def test_a_group_has_one_list_whose_offsets_are_in_its_documents(method):
    def found(rows):
        table = sentrank.keyphrases(rows, method, group_by="set").to_pylist()
        for row in table:
            first = next(r for r in rows if r["set"] == row["set"] and row["phrase"] in r["text"])
            assert first["id"] == row["id"]
            assert first["text"][row["start"] : row["end"]] == row["phrase"]
        return sorted((row["set"], row["rank"], row["score"], row["count"]) for row in table)

    assert len(found(ROWS)) == 30
    assert found(random.Random(0).sample(ROWS, len(ROWS))) == found(ROWS)


def test_the_command_writes_parts_that_read_back(tmp_path):
    command(
        "keyphrases",
        save(tmp_path / "in.jsonl", ROWS),
        "--top",
        2,
        "--keep",
        "set",
        "-o",
        f"{tmp_path}/out/",
    )
    assert sentrank.read(tmp_path / "out") == sentrank.keyphrases(ROWS, top=2, keep="set")
    with pytest.raises(InputError, match="top"):
        command(
            "keyphrases",
            tmp_path / "in.jsonl",
            "--keep",
            "set",
            "-o",
            f"{tmp_path}/out/",
            "--resume",
        )


def test_a_document_without_phrases_is_named():
    with collecting() as warnings:
        assert sentrank.keyphrases(["Of the.", "Ports."])["id"].to_pylist() == [1]
    assert warnings == ["1 document with no phrases gave no rows (0)"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "luhn"}, "method for key phrases"),
        ({"method": "blend,tfidf"}, "one of"),
        ({"top": 0}, "top must"),
    ],
)
def test_wrong_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        sentrank.keyphrases(TEXT, **options)


def test_evaluate_matches_stems_exactly():
    people = ["neural NETWORK", "neural networks", "Bank in England", "data", "", "training data"]
    rows = [{"text": TEXT, "keyphrases": people}, {"text": TEXT, "keyphrases": None}]
    table = sentrank.evaluate(rows, "blend", top=3).select(["measure", "mean", "documents"])
    assert [tuple(row.values()) for row in table.to_pylist()] == [
        ("keyphrase_f1", pytest.approx(4 / 7), 1),
        ("keyphrase_precision", pytest.approx(2 / 3), 1),
        ("keyphrase_recall", 0.5, 1),
    ]


@pytest.mark.parametrize(
    ("name", "least"), [("inspec", 0.373), ("semeval2010", 0.293), ("wikinews_fr", 0.455)]
)
def test_real_corpora_reach_their_f1(corpora, name, least):
    table = quietly(sentrank.evaluate, corpora / name / "documents.jsonl", "blend")
    assert table["mean"][0].as_py() >= least


def test_no_phrase_of_a_conversation_holds_a_hesitation():
    said = (
        "Ann: Yeah, uh, the uh remote control. Okay.\nBob: Mm-hmm. OK, yeah, um remote control.\n"
    )
    phrases = sentrank.keyphrases([said * 4])["phrase"].to_pylist()
    assert phrases[0] == "remote control"
    assert set(" ".join(phrases).split()) == {"remote", "control"}
