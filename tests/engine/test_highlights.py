"""Finding highlights, and sharing those of the settings among documents."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import sentrank
from sentrank.engine.interests.highlights import MISSING, highlights
from sentrank.engine.text.lexicon import Lexicon
from sentrank.errors import collecting
from sentrank.run.job import open_run
from sentrank.settings import Settings
from tests.plain.passages import find

STORM, BAKERY = (
    "A winter storm shut the port of Oslo on Monday.",
    "The mayor later praised a bakery.",
)
NEWS = {"article": f"{STORM} {BAKERY}", "highlights": "Mayor praises bakery"}
PHRASES = st.lists(
    st.sampled_from(["storm", "storms", "port", "Häuser", "the", "x", "."]), max_size=9
)


@given(
    st.lists(st.text("abé .\n\u2003", max_size=60), min_size=1, max_size=3),
    st.lists(st.text("abé .", min_size=1, max_size=5), min_size=1, max_size=8, unique=True),
)
@example(["a" * 32 + " a", "a" * 31 + " a aa"], ["a", "aa", "a a", " "])
def test_passages_are_found_where_the_plain_version_finds_them(texts, passages):
    def spans(batch):
        marks = highlights(batch)
        return sorted(
            (row, start - batch.text.offsets[row], end - batch.text.offsets[row])
            for row, start, end in zip(*marks[:3], strict=True)
            if start != MISSING
        )

    expected = sorted(
        (row, *(len(text[:at].encode()) for at in span))
        for row, text in enumerate(texts)
        for span in filter(None, (find(text, passage) for passage in passages))
    )
    own = [{"text": text, "highlights": passages} for text in texts]
    for rows, settings in ((own, Settings()), (texts, Settings(highlights=passages))):
        with collecting(), open_run(rows, settings, columns=["highlights"]) as run:
            assert list(run.map(spans)) == [expected]


@given(
    st.lists(
        st.tuples(PHRASES.map(" ".join), st.sampled_from(["en", "de"])), min_size=1, max_size=5
    ),
    st.lists(PHRASES.map(lambda words: " ".join(["port", *words][-3:])), min_size=1, max_size=4),
    st.sampled_from([None, "ann"]),
)
def test_what_is_given_for_all_counts_as_if_each_document_had_it(texts, passages, reader):
    other = {"text": "storm", "reader": "bo"}
    rows = [{"text": text, "language": code, "highlights": [other]} for text, code in texts]
    query, marks = " ".join(passages), [other, *({"text": text} for text in passages)]
    own = [{**row, "highlights": marks, "query": query} for row in rows]
    with collecting():
        shared = sentrank.rank(rows, "annotation", highlights=passages, query=query, reader=reader)
        expected = sentrank.rank(own, "annotation", reader=reader)
    assert shared["annotation"].to_pylist() == pytest.approx(expected["annotation"].to_pylist())


def test_a_long_query_is_read_once_for_a_batch(monkeypatch):
    query, sizes, analyse = "word " * 3000, [], Lexicon.analyse

    def measured(lexicon, data, *others):
        sizes.append(len(data))
        return analyse(lexicon, data, *others)

    monkeypatch.setattr(Lexicon, "analyse", measured)
    with collecting():
        sentrank.summarize(["Go."] * 400, query=query, highlights=[query])
    assert sum(sizes) == 2 * len(query) + 400 * len("Go.")


def test_summaries_in_a_column_of_highlights_do_not_steer_the_default():
    with collecting() as warnings:
        assert sentrank.summarize([NEWS], sentences=1)["summary"].to_pylist() == [STORM]
    assert any("--ignore highlights" in warning for warning in warnings)
    with collecting():
        marked = [{**NEWS, "highlights": "praised a bakery"}]
        for rows, options in (
            (marked, {}),
            ([NEWS["article"]], {"highlights": NEWS["highlights"]}),
        ):
            assert sentrank.summarize(rows, sentences=1, **options)["summary"].to_pylist() == [
                BAKERY
            ]


@pytest.mark.parametrize("name", ["highlights", "Highlights", "query"])
@pytest.mark.parametrize("role", ["references", "summaries"])
def test_a_column_that_is_evaluated_steers_no_method(name, role):
    row = {"text": NEWS["article"], "references": BAKERY}
    options = {"methods": "blend,annotation", "sentences": 1, "measures": "rouge1"}
    with collecting():
        found = sentrank.evaluate([{**row, name: BAKERY}], **options, **{role: name})
    assert found["mean"][:2].equals(sentrank.evaluate([row], **options)["mean"])
    assert found["mean"][0].as_py() < 0.5
