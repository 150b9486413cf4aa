import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.errors import InputWarning
from tests.corpus import PLAIN, WORDS, documents, quietly, rows_of, terms_of
from tests.plain import models as plain

TEXT = (
    "🌊 The storm closed the harbour. The storm cut the harbour road. "
    "A clinic is short of medicine. Divers will inspect the berth."
)
READERS = [None, "ann", "bo", "cy"]


def scores(row, method="annotation", **options):
    return sentrank.rank([{"text": TEXT, **row}], method, **options)[method].to_pylist()


def best(row, method="annotation", **options):
    values = scores(row, method, **options)
    return values.index(max(values))


@st.composite
def marked_documents(draw):
    """A row with spans that run from word to word, and the same for the plain version."""
    document = draw(documents)
    (row,) = rows_of([document])
    spans = [word.span() for word in re.finditer(r"\w+", " ".join(row["sentences"]))]
    words = [(term, index) for index, s in enumerate(terms_of(document)) for term in s]
    row["highlights"], highlights = [], []
    for _ in range(draw(st.integers(0, 5 * bool(words)))):
        first, last = sorted(draw(st.integers(0, len(words) - 1)) for _ in range(2))
        weight, reader = draw(st.sampled_from([0, 0.5, 1, 3])), draw(st.sampled_from(READERS))
        span = {"start": spans[first][0], "end": spans[last][1]}
        row["highlights"].append({**span, "weight": weight, "reader": reader})
        marked = [term for term, _ in words[first : last + 1]]
        highlights.append((marked, range(words[first][1], words[last][1] + 1), weight, reader))
    query = draw(st.lists(st.sampled_from(WORDS), max_size=3))
    return {**row, "query": " ".join(query)}, terms_of(document), highlights, terms_of([query])[0]


@given(st.lists(marked_documents(), min_size=1, max_size=3), st.sampled_from(READERS))
def test_scores_equal_the_plain_version_in_any_batch(corpus, reader):
    rows, methods = (
        [row for row, *_ in corpus],
        ["annotation", "annotation:personal=false", "blend"],
    )
    table = quietly(sentrank.rank, rows, methods, reader=reader, **PLAIN)
    personal, generic = [], []
    for _, document, highlights, query in corpus:
        personal += plain.annotation(document, plain.interests(document, highlights, query, reader))
        generic += plain.annotation(document, Counter())
    assert table[methods[0]].to_pylist() == pytest.approx(personal)
    assert table[methods[1]].to_pylist() == pytest.approx(generic)
    assert table == quietly(sentrank.rank, rows, methods, reader=reader, batch_size=1, **PLAIN)


@pytest.mark.parametrize("method", ["annotation", "blend"])
def test_a_highlight_or_a_query_moves_its_sentence_to_the_top(method):
    start = TEXT.index("medicine")
    assert best({}, method) in (0, 1)
    assert best({"highlights": ["medicine"]}, method) == 2
    assert best({"highlights": [{"start": start, "end": start + 8}]}, method) == 2
    assert best({}, method, highlights="short  of\nmedicine") == 2
    assert best({}, method, query="Medicines") == 2
    assert best({"query": "diver"}, method, query="medicine") == 3


def test_strings_spans_and_the_setting_agree():
    start = TEXT.index("clinic")
    expected = scores({"highlights": ["clinic", "berth"]})
    assert scores({"highlights": [{"start": start, "end": start + 6}, "berth"]}) == expected
    assert scores({"highlights": ["clinic"]}, highlights="berth") == expected


def test_a_span_picks_the_occurrence_and_the_text_corrects_a_wrong_span():
    second = TEXT.rindex("storm")
    span = {"start": second, "end": second + 5}
    assert scores({"highlights": [{"text": "storm", **span}]}) == scores({"highlights": [span]})
    assert scores({"highlights": [span]}) != scores({"highlights": ["storm"]})
    assert scores({"highlights": [{"text": "berth", **span}]}) == scores({"highlights": ["berth"]})


def test_weights_pool_readers_and_a_reader_follows_those_who_are_alike():
    highlights = [
        {"text": "clinic", "reader": "ann"},
        {"text": "medicine", "reader": "bo"},
        {"text": "Divers", "reader": "cy", "weight": 5},
    ]
    assert best({"highlights": highlights}) == 3
    for_ann = scores({"highlights": highlights}, reader="ann")
    assert for_ann[2] > scores({"highlights": highlights[:1]})[2]
    assert for_ann[3] == scores({})[3]
    with pytest.warns(InputWarning, match="no highlights by the reader 'dee'"):
        assert scores({"highlights": highlights}, reader="dee") == scores({})


def test_what_is_not_in_the_text_is_reported_and_its_words_still_count():
    with pytest.warns(
        InputWarning, match=r"highlight 'MEDICINE', which is not in the text \('x'\)"
    ):
        assert best({"id": "x", "highlights": ["MEDICINE"]}) == 2
    with pytest.warns(InputWarning, match="1 document had highlights that are not in the text"):
        assert scores({"highlights": [f"zebra {number}" for number in range(9)]}) == scores({})
    with pytest.warns(InputWarning, match="no term of the query"):
        scores({"query": "the zebra"})


@pytest.mark.filterwarnings("error")
def test_empty_highlights_and_documents_change_nothing():
    assert scores({"highlights": ["", " ", {"start": 3, "end": 3}], "query": ""}) == scores({})
    rows = [{"text": "", "highlights": []}, {"text": " ", "highlights": [{"start": 0, "end": 1}]}]
    assert sentrank.summarize(rows, "annotation")["summary"].to_pylist() == ["", ""]


@pytest.mark.parametrize(
    ("highlights", "cause"),
    [
        ([{"start": 5, "end": 2}], "highlight 0 runs from 5 to 2"),
        (["storm", {"start": -1, "end": 2}], "highlight 1 runs from -1 to 2"),
        ([{"start": 0, "end": len(TEXT) + 1}], f"a text of {len(TEXT)} code points"),
        ([{"start": 0}], "needs a text, or both a start and an end"),
        ([{"reader": "ann"}], "needs a text, or both a start and an end"),
        ([{"text": "storm", "weight": -1}], "has the weight -1"),
        ([{"text": "storm", "weight": float("inf")}], "has the weight inf"),
        ([{"text": "storm", "weight": 1e300}], "has the weight 1e"),
        ([TEXT] * 501, "over 500 times its text"),
    ],
)
def test_malformed_highlights_name_their_document(highlights, cause):
    rows = [{"id": "good", "text": TEXT}, {"id": "bad", "text": TEXT, "highlights": highlights}]
    with pytest.raises(sentrank.InputError, match=f"'bad'.*{cause}"):
        sentrank.rank(rows, "annotation")
    with pytest.warns(InputWarning, match="skipped"):
        assert sentrank.summarize(rows, on_error="skip")["id"].to_pylist() == ["good"]


def test_readers_of_aclsum_get_better_summaries_than_the_generic_one(corpora):
    methods = ["annotation", "blend", "annotation:personal=false"]
    options = {"sentences": 2, "measures": "rouge2", "rouge_stem": True}
    table = sentrank.evaluate(corpora / "aclsum/readers.jsonl", methods, **options)
    means = {row["method"]: row["mean"] for row in table.to_pylist()}
    assert means["annotation"] >= max(0.135, 1.7 * means["annotation:personal=false"])
    assert means["blend"] >= 0.12


@pytest.mark.parametrize("earlier", ["The data base broke.", "Some databases broke."])
def test_a_highlight_is_found_as_whole_words_where_it_can_be(earlier):
    row = {"sentences": [earlier, "Our database is big."], "highlights": ["database"]}
    assert sentrank.rank([row], "annotation")["annotation_rank"].to_pylist() == [2, 1]
