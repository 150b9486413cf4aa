import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import sentrank
from sentrank import InputError
from sentrank.io.writers.markdown import markdown_pieces

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def summaries(**columns):
    return pa.table(columns | {"sentence_indices": [[0]] * len(columns["id"])})


def markdown(**columns):
    table = summaries(**columns)
    return b"".join(markdown_pieces(table.schema, table.to_batches(1))).decode()


def test_documents_sections_and_pages(tmp_path):
    table = summaries(
        id=["a", "a", "b"],
        section=["Costs", "Plans", None],
        page=[1, 2, None],
        summary=["## Costs\n\n- One\n\n| a\\|b | c |\n|---|---|", "Two.", "# Own\n\n```\n<b>"],
    )
    sentrank.write(table, tmp_path / "a.md")
    assert (tmp_path / "a.md").read_text() == (
        "# a\n\n## Costs\n\n*Page 1*\n\n- One\n\n| a\\|b | c |\n|---|---|\n\n"
        "## Plans\n\n*Page 2*\n\nTwo.\n\n# b\n\n# Own\n\n```\n<b>\n```\n"
    )


def test_a_lone_document_is_named_by_its_own_heading():
    assert markdown(id=["a", "a"], summary=["# A\n\nOne.", "# B"]) == "# A\n\nOne.\n\n# B\n"


def test_a_group_is_named_although_its_summary_has_a_title():
    text = markdown(thread=["t"], id=["a"], summary=["# Own\n\nOne."])
    assert text == "# t\n\n# Own\n\nOne.\n"


def test_other_tables_are_refused(tmp_path):
    with pytest.raises(InputError, match="summaries only"):
        sentrank.write(pa.table({"id": [1], "text": ["A."]}), tmp_path / "a.md")
    assert not list(tmp_path.iterdir())


def test_text_is_shown_as_written():
    text = r"<b>x</b> ![a](b) *c* _d_ snake_case `e` &amp; ~~f~~ C:\[g] <http://h.org> #"
    tokens = PARSER.parse(markdown(id=[text], summary=[text]))
    inline = [[(c.type, c.content) for c in token.children] for token in tokens if token.children]
    assert inline == [[("text", text)]] * 2


PIECES = [
    "```",
    "````",
    "~~~",
    "\n",
    "\r",
    "  ",
    "- ",
    "> ",
    "# ",
    "\\",
    "|",
    "<b>",
    "[a](b)",
    "*a*",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_becomes_markup_or_reaches_the_next_document(text):
    html = PARSER.render(markdown(id=["a", "last"], summary=[text, "End."]))
    assert not any(tag in html for tag in ("<b>", "<a ", "<em>", "<blockquote>"))
    assert html.endswith("<h1>last</h1>\n<p>End.</p>\n")
