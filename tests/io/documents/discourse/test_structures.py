"""Aligning units with a text, and pairing documents with a folder of structures."""

import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.errors import InputError, InputWarning
from sentrank.io.documents.discourse.alignment import locate_units
from tests.plain import discourse as plain

EXAMPLES = Path(__file__).parents[4] / "examples"
BODY = ["Storm winds closed the harbour", "on Tuesday.", "Ferries waited at the café all day."]
TEXT = " ".join(BODY)


def locate(texts, units):
    spans, reasons = locate_units(
        pa.array(texts, pa.string()), pa.array(units, pa.list_(pa.string()))
    )
    return spans.to_pylist(), reasons


def found(text, units):
    (spans,), reasons = locate([text], [units])
    assert not reasons
    return [span["end"] and text[span["start"] : span["end"]] for span in spans]


@given(st.lists(st.lists(st.text("ab é漢😀\n", max_size=9), min_size=1, max_size=5), max_size=4))
def test_equal_texts_align_exactly(documents):
    texts = ["".join(units).replace(" ", "").replace("a", " a\t") for units in documents]
    expected = [plain.locate(text, units) for text, units in zip(texts, documents, strict=True)]
    assert locate(texts, documents) == (expected, {})


@given(st.lists(st.sampled_from(BODY) | st.text("abS. ", max_size=9), max_size=6), st.data())
def test_any_alignment_is_in_order(units, data):
    text = " ".join(units)
    for _ in range(data.draw(st.integers(0, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(st.text("abS ")) + text[at + data.draw(st.integers(0, 9)) :]
    (_, spans), _ = locate([TEXT, text], [BODY, units])
    bounds = [at for span in spans for at in span.values() if at is not None]
    assert [0, *bounds, len(text)] == sorted([0, *bounds, len(text)])


@pytest.mark.parametrize(
    "units",
    [
        [
            "STORM winds closed the harbor",
            "on Tuesday .",
            "ferries waited at the cafe\u0301 all day .",
        ],
        ["Stòrm winds closed the harbour", "in Tuesday .", "Berries waited at the café all day !"],
        [
            "Storm winds closed the harbour",
            "on Tuesday . ''",
            "`` Ferries waited at the café all day.",
        ],
    ],
)
def test_small_differences_are_survived(units):
    assert found(TEXT, units) == BODY


@pytest.mark.parametrize(
    "title", ["News", "Storm", "Storm winds", "Storm warning", "Winds closed the harbour", BODY[0]]
)
def test_a_title_that_the_text_lacks_takes_none_of_it(title):
    assert found(TEXT, [title, *BODY]) in (
        [None, *BODY],
        [title, None, *BODY[1:]] * (title == BODY[0]),
    )


def test_either_side_may_lack_a_little():
    assert found(TEXT, [*BODY[:2], "Photo: the pier.", BODY[2], "By Jo"]) == [
        *BODY[:2],
        None,
        BODY[2],
        None,
    ]
    assert found(f"Storm news\n\n{TEXT}", BODY) == BODY


@pytest.mark.parametrize(
    ("units", "shown"),
    [
        (["Bread rises slowly."], "character 0, .* has 'Storm winds.* has 'Bread rises"),
        ([*BODY[:2], "Nobody on the pier was hurt."], "character 43, .*Ferries waited.*Nobody on"),
        (BODY[:2], "character 43, .*Ferries waited.*Tuesday.' and ends"),
        ([*BODY, *["Quite another story begins at this point."] * 3], "day.' and ends.*Quite"),
    ],
)
def test_another_text_is_refused_where_it_parts(units, shown):
    _, reasons = locate([TEXT, TEXT, TEXT], [BODY, units, None])
    assert list(reasons) == [1]
    with pytest.raises(InputError, match=shown):
        raise InputError(reasons[1])


@pytest.fixture
def documents():
    return sentrank.read(EXAMPLES / "documents.jsonl").select(["id", "text"]).to_pylist()


def test_paired_trees_rank_as_they_do_alone(documents):
    methods = "marcu,indegree,pagerank"
    paired = sentrank.rank(documents, methods, structures=EXAMPLES / "trees")
    alone = sentrank.rank([EXAMPLES / f"trees/{row['id']}.rs3" for row in documents], methods)
    assert paired.to_pylist() == alone.to_pylist()


def test_a_folder_of_trees_ranks_the_same_from_parquet(tmp_path):
    sentrank.write(sentrank.read(EXAMPLES / "trees"), tmp_path / "parsed.parquet")
    for level in "sentence", "unit":
        saved, read = (
            sentrank.rank(path, "marcu,pagerank", level=level).to_pylist()
            for path in (tmp_path / "parsed.parquet", EXAMPLES / "trees")
        )
        assert saved == read


def test_a_missing_file_is_an_error_unless_it_is_induced(documents):
    mixed = [documents[0], {"id": "new", "text": TEXT}, {"id": "empty", "text": " "}]
    with pytest.raises(InputError, match=r"'new'.*--structures.*--induce"):
        sentrank.rank(mixed, "marcu", structures=EXAMPLES / "trees")
    with pytest.warns(InputWarning, match="no sentences"):
        table = sentrank.rank(mixed, "marcu", structures=EXAMPLES / "trees", induce=True)
    given_scores = sentrank.rank(documents[:1], "marcu", structures=EXAMPLES / "trees")["marcu"]
    induced_scores = sentrank.rank(TEXT, "marcu", induce=True)["marcu"]
    assert table["marcu"].to_pylist() == given_scores.to_pylist() + induced_scores.to_pylist()


def test_the_wrong_tree_is_named(documents):
    swapped = [{"id": documents[0]["id"], "text": documents[1]["text"]}]
    with pytest.raises(InputError, match=r"harbour-storm\.rs3.*part at character 0"):
        sentrank.rank(swapped, "marcu", structures=EXAMPLES / "trees")


def test_ids_stay_inside_the_folder(documents, tmp_path):
    (folder := tmp_path / "trees").mkdir()
    (folder / "up").symlink_to(tmp_path)
    for copy in tmp_path / "storm.rs3", folder / "7.RS3":
        shutil.copy(EXAMPLES / "trees/harbour-storm.rs3", copy)

    def rank(name):
        return sentrank.rank([documents[0] | {"id": name}], "marcu", structures=folder)

    assert len(rank(7)) == 10
    for name in "../storm", str(tmp_path / "storm"), "up/storm":
        with pytest.raises(InputError, match="leads out of the structures folder"):
            rank(name)
    for name in "7\0", "7" * 5000, "*":
        with pytest.raises(InputError, match="has no file"):
            rank(name)
