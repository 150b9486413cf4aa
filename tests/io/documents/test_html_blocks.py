"""The structure of HTML and Markdown."""

import pytest

from sentrank.io.documents.html import read_html
from sentrank.io.documents.markdown import read_markdown
from tests.io.documents.reading import blocks_of, marks_of, read_one
from tests.io.loading import clean

SENTENCE = "The board will replace both cranes."
HEAD = "<table><tr><th>A<th>B"
HTML = {
    "<h2>A</h2><ul><li>B<ol><li><p>C</ol></ul>": ["[heading 2] A", "[item 1] B", "[item 2] C"],
    '<p>A.<span epub:type="pagebreak">5</span> B<span role="doc-pagebreak"/> c.'
    '<a epub:type="noteref" href="#n">1</a>': ["A. B c."],
    "<p>A</p><dialog id=b>B</dialog><dialog open>C</dialog>": ["A", "C"],
    "A<br>b<br> <br>C": ["A\nb", "C"],
    f"{HEAD}<tr><td>1<td><b>2<tr><td>3<td><p>4<p>5</table>": [
        "[row 1] | A | B |",
        "[row] | 1 | 2 |",
        "[row] | 3 | 4 5 |",
    ],
    f"{HEAD}<tr><td rowspan=2>1<td>2<tr><td>3<tr><td colspan=2>4</table>": [
        "[row 1] | A | B |",
        "[row] | 1 | 2 |",
        "[row] | 1 | 3 |",
        "[row] | 4 | |",
    ],
    f"{HEAD}<tr><td>{SENTENCE}<td>{SENTENCE}</table>": ["[row 1] | A | B |", SENTENCE, SENTENCE],
    "<table><caption>C</caption><tr><td>1<td>2<tr><td>3<td>4</table>": [
        "[caption] C",
        "[row] | 1 | 2 |",
        "[row] | 3 | 4 |",
    ],
    "<table role=presentation><tr><td>1<td>2<tr><td>3<td>4</table>": ["1", "2", "3", "4"],
    "<table><tr><td>1<td><table><tr><td>2</table><tr><td>3<td>4</table>": ["1", "2", "3", "4"],
    "<pre>\nif a:\n    <b>b</b>()\n\nc</pre>": ["[code] if a:\n    b()\n\nc"],
    "<pre><div>a = 1</div><div>b = 2</div></pre>": ["[code] a = 1\nb = 2"],
    f"<pre>{SENTENCE}\n\n  It is\n  late.</pre>": [SENTENCE, "It is\nlate."],
    "<p>We will <del>not </del><s>never </s>pay.": ["We will pay."],
    '<p>A<i style="color:red; DISPLAY: none">x</i><i style="text-decoration:line-through">y': ["A"],
    "<style>.a, p#b {display:none} .c {display:none} .c.on {display:block}"
    "@media print {.d {display:none}}</style><p class=a>x<p id=b>y<p class=c>C<p class=d>D": [
        "C",
        "D",
    ],
    "<p>10<sup>6</sup> m<sup>2</sup> on the 1<sup>st</sup>.<sup>12</sup> It<sup><a href=#a>3</a>": [
        "10⁶ m² on the 1st. It"
    ],
    "<math><mfrac><mn>1</mn><msqrt><mi>x</mi><mo>+</mo><mn>1</mn></msqrt></mfrac></math>": [
        "1/(√(x+1))"
    ],
    "<p>A</p></body></html><p>B": ["A", "B"],
    "<section role=doc-endnotes><ol><li>A</ol></section>": ["[note] A"],
}


@pytest.mark.parametrize("page", HTML)
def test_html(page):
    assert blocks_of(read_html(page, "a", None)) == HTML[page]


def test_markdown():
    text = (
        "# A\n\nWe will ~~not~~ pay.[^1]\n\n1. B\n   - C\n\n```\nIt is code. So is this one.\n"
        "```\n\n"
        "| a | b |\n|--|--|\n| 1 | 2 |\n\n[^1]: Soon.\n"
    )
    assert blocks_of(read_markdown(text, "a", None)) == [
        "[heading 1] A",
        "We will pay.",
        "[item 1] B",
        "[item 2] C",
        "[code] It is code. So is this one.",
        "[row 1] | a | b |",
        "[row] | 1 | 2 |",
        "[note] Soon.",
    ]


def test_marks_keep_their_places():
    page = f"<p> A <mark> b <i>c</i> </mark> d{HEAD}<tr><td>1<td>x|<mark>y|z</mark></table>"
    assert marks_of(read_html(page, "a", None)) == [("b c", None), (r"y\|z", None)]


@pytest.mark.parametrize("markup", ["html", "html-all", "markdown"])
def test_the_text_of_a_table_gives_blocks_and_marks(markup):
    row, _ = clean(["<h1>A</h1><p>B <mark>c</mark></p>", None], markup=markup)
    assert blocks_of(row) == ["[heading 1] A", "B c"] and marks_of(row) == [("c", None)]


@pytest.mark.parametrize(
    "box", ["> [!NOTE]\n> {}", "!!! note\n    {}", ":::tip\n{}\n:::", "::: tip\n\n{}\n\n:::"]
)
def test_the_marks_of_a_box_of_advice_are_no_text(tmp_path, box):
    assert read_one(tmp_path / "a.md", box.format("Wear gloves."))["text"] == "Wear gloves."
