"""A summary keeps the structure of its document."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank import InputError
from sentrank.engine.method import method_names
from sentrank.integrations.passages import extracts
from sentrank.io.documents.document import Block, Document
from tests.corpus import quietly

BLOCKS = [
    Block("Harbour guide", "title", 1, 1),
    Block(
        "Ann Lee, 4 Quay Street, ann@example.org, wrote this guide to the harbour.", "aside", page=1
    ),
    Block("The harbour serves three islands all year. Its quay was rebuilt in stone.", page=1),
    Block("Fares", "heading", 2, 2),
    Block("| Ticket | Price |", "row", 1, 2),
    Block("| Adult | 9 euros |", "row", page=2),
    Block("| Bicycle | 2 euros |", "row", page=2),
    Block("Table 1. The fares were frozen by the council in 2020.", "caption", page=2),
    Block("Rules", "heading", 2, 3),
    Block("Dogs must stay on a lead on the upper deck.", "item", 1, 3),
    Block("Guide dogs may go anywhere aboard the ship.", "item", 2, 3),
    Block("if late:\n    call(office)", "code", page=3),
    Block(
        "We sail at six in winter. Tickets are sold on board the ferry.", "turn", None, 3, "Captain"
    ),
    Block("References", "heading", 2, 4),
    Block("Berg, O. (2019). Harbours, islands and ferries of the north.", "aside", page=4),
]
GUIDE = Document.of(BLOCKS).row()
MARKDOWN = """# Harbour guide

The harbour serves three islands all year. Its quay was rebuilt in stone.

## Fares

| Ticket | Price |
|---|---|
| Adult | 9 euros |
| Bicycle | 2 euros |

## Rules

- Dogs must stay on a lead on the upper deck.
  - Guide dogs may go anywhere aboard the ship.

```
if late:
    call(office)
```

Captain: We sail at six in winter. Tickets are sold on board the ferry."""


def summary(document=GUIDE, *method, **options):
    return quietly(sentrank.summarize, [document], *method, **options)["summary"][0].as_py()


@pytest.mark.parametrize("method", sorted(set(method_names()) - {"oracle"}))
def test_no_method_takes_a_heading_a_caption_or_an_aside(method):
    table = quietly(sentrank.summarize, [GUIDE], method, ratio=1, details=True, induce=True)
    kinds = {each["kind"] for each in table["selected"][0].as_py()}
    assert kinds == {"paragraph", "row", "item", "code", "turn"}


def test_a_document_of_nothing_else_gets_them_all_the_same():
    assert summary(Document.of(BLOCKS[-1:]).row(), sentences=9) == BLOCKS[-1].text


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("bicycle", "| Ticket | Price |\n| Bicycle | 2 euros |"),
        ("council frozen", "The fares were frozen by the council in 2020."),
        ("sold on board", "Captain: Tickets are sold on board the ferry."),
        ("call the office", "if late:\n    call(office)"),
    ],
)
@pytest.mark.parametrize("method", ["blend", "bm25"])
def test_any_block_may_answer_a_query(query, expected, method):
    assert summary(GUIDE, method, query=query, sentences=1).endswith(expected)


@pytest.mark.parametrize("tidy", [False, True])
@pytest.mark.parametrize("document", [GUIDE, {"text": MARKDOWN}], ids=["blocks", "plain"])
def test_the_layout_is_markdown(document, tidy):
    assert summary(document, "lead", ratio=1, layout=True, tidy=tidy) == MARKDOWN


@given(
    st.integers(1, 400),
    st.sampled_from(["chars", "words", "tokens"]),
    st.booleans(),
    st.sampled_from([None, "bicycle price", "winter", "late"]),
)
def test_a_budget_counts_all_that_is_returned(most, unit, layout, query):
    count = {
        "chars": len,
        "words": lambda text: sum(any(map(str.isalnum, w)) for w in text.split()),
    }
    count["tokens"] = lambda text: len(text.encode()) // 2
    most = most // 6 + 1 if unit == "words" else most
    options = {unit: most, "layout": layout, "query": query}
    if unit == "tokens":
        options["tokenizer"] = lambda texts: [*map(count["tokens"], texts)]
    assert len(found := summary(**options)) > 0 and count[unit](found) <= most
    passages = extracts([MARKDOWN, BLOCKS[2].text, "Winter came late."], [{}] * 3, query, options)
    assert passages and sum(map(count[unit], passages.values())) <= most


def test_details_say_where_a_sentence_stands():
    names = ["text", "kind", "section", "page", "speaker"]
    rows = sentrank.rank([{"text": "Notes\n\nIt rained."}, GUIDE], details=True).select(names)
    places = {text: tuple(rest) for text, *rest in map(dict.values, rows.to_pylist())}
    assert places["It rained."] == ("paragraph", "Notes", None, None)
    assert places["| Adult | 9 euros |"] == ("row", "Fares", 2, None)
    assert places["We sail at six in winter."] == ("turn", "Rules", 3, "Captain")
    for each in sentrank.summarize([GUIDE], ratio=1, details=True)["selected"][0].as_py():
        assert tuple(each[name] for name in names[1:]) == places[each["text"]]


@pytest.mark.parametrize(
    "options", [{}, {"method": "centroid"}, {"diversity": 0.5}, {"batch_size": 1}]
)
def test_each_section_that_has_text_gets_a_summary(options):
    plain = {
        "text": "It began.\n\n1 Weather\n\nIt rained all day.\n\n2 Empty\n\n3 Tides\n\nThey rose."
    }
    rows = [{**row, "n": n} for n, row in enumerate([{"text": ""}, GUIDE, plain])]
    table = sentrank.summarize(rows, per="section", sentences=1, keep="n", **options)
    assert [*map(tuple, map(dict.values, table.select(["n", "section", "page"]).to_pylist()))] == [
        (0, None, None),
        (1, "Harbour guide", 1),
        (1, "Fares", 2),
        (1, "Rules", 3),
        (2, None, None),
        (2, "1 Weather", None),
        (2, "3 Tides", None),
    ]
    assert table["summary"].to_pylist()[-3:] == ["It began.", "It rained all day.", "They rose."]
    assert table["sentence_indices"].to_pylist()[-3:] == [[0], [2], [5]]


def test_a_group_has_no_sections():
    with pytest.raises(InputError, match="group_by or per"):
        sentrank.summarize([GUIDE | {"set": 1}], per="section", group_by="set")


def test_the_command_writes_notes_in_markdown(command, tmp_path):
    result = command("summarize", [GUIDE], "--per", "section", "--sentences", "9", "-o", "notes.md")
    assert result.returncode == 0, result.stderr
    lines = (tmp_path / "notes.md").read_text().splitlines()
    assert [line for line in lines if line.startswith("#")] == [
        "# Harbour guide",
        "## Fares",
        "## Rules",
    ]
    assert {"|---|---|", "    call(office)"} <= set(lines)
