"""PowerPoint, OpenDocument and EPUB files, and what all zipped formats refuse."""

import io

import pptx
import pytest

from sentrank import InputError
from sentrank.io.files import limits
from tests.io.documents.reading import blocks_of, marks_of, read_one, zipped


def test_slides(tmp_path):
    deck = pptx.Presentation()
    first, hidden, last = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (0, 1, 1))
    first.shapes.title.text, first.placeholders[1].text = "Harbour\vreport", "By the board"
    hidden.shapes.title.text = "Secret"
    hidden.element.set("show", "0")
    last.shapes.title.text, body = "Costs", last.placeholders[1].text_frame
    body.text = "Cranes\nUp 10"
    body.paragraphs[1].level = 1
    for text, look in (("6", {"baseline": "30000"}), (" not", {"strike": "sngStrike"})):
        (run := body.paragraphs[1].add_run()).text = text
        run.font._element.attrib.update(look)
    last.shapes.add_group_shape().shapes.add_textbox(0, 0, 1, 1).text = "In a group."
    table = last.shapes.add_table(2, 2, 0, 0, 9, 9).table
    for index, text in enumerate(["Port", "Fee", "Ayr", "9"]):
        table.cell(*divmod(index, 2)).text = text
    last.notes_slide.notes_text_frame.text = "Say why."
    deck.save(file := io.BytesIO())
    row = read_one(tmp_path / "a.pptx", file.getvalue())
    assert blocks_of(row) == [
        "[title 1] Harbour report",
        "By the board",
        "[heading 1] Costs",
        "[item 1] Cranes",
        "[item 2] Up 10⁶",
        "In a group.",
        "[row 1] | Port | Fee |",
        "[row] | Ayr | 9 |",
        "Say why.",
    ]
    assert [block["page"] for block in row["text_blocks"]] == [1, 1] + [3] * 7


LOOKS = {
    "gone": 'text-line-through-style="solid"',
    "quiet": 'display="none"',
    "up": 'text-position="super 58%"',
    "lit": 'background-color="#ffff00"',
}
STYLES = "".join(
    f'<style family="text" name="{name}"><text-properties {look}/></style>'
    for name, look in LOOKS.items()
)
CONTENT = f"""<x xmlns="urn:x" xmlns:d="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0">
<automatic-styles>{STYLES}<style family="paragraph" name="P1" parent-style-name="Title"/>
</automatic-styles><body><text><tracked-changes><p>Deleted.</p></tracked-changes>
<p style-name="P1">Report</p><table-of-content><p>Costs 1</p></table-of-content>
<h outline-level="2">Costs</h>
<p>We will<s/><span style-name="gone">not </span><span style-name="lit">pay</span>
10<span style-name="up">6</span><span style-name="quiet">x</span><note><note-citation>1
</note-citation><note-body><p>In May.</p></note-body></note>.<d:frame><d:text-box><p>Boxed.</p>
</d:text-box></d:frame></p><section display="none"><p>Hidden.</p></section>
<p><annotation name="a"><creator>Ann</creator><p>Why?</p></annotation>So<annotation-end name="a"/>
<d:frame><d:object href="./Object 1"/></d:frame> holds.</p>
<list><list-item><p>One</p><list><list-item><p>Two</p></list-item></list></list-item></list>
<table><table-header-rows><table-row><table-cell><p>A</p></table-cell><table-cell><p>B</p>
</table-cell></table-row></table-header-rows><table-row>
<table-cell number-columns-repeated="2"><p>1</p></table-cell></table-row></table>
</text></body></x>"""
FORMULA = "<math><msup><mi>x</mi><mn>2</mn></msup><annotation>x^2</annotation></math>"


def test_opendocument(tmp_path):
    parts = {"content.xml": CONTENT, "Object 1/content.xml": FORMULA}
    row = read_one(tmp_path / "a.odt", zipped(parts))
    assert blocks_of(row) == [
        "[title 1] Report",
        "[aside] Costs 1",
        "[heading 2] Costs",
        "We will pay 10⁶.",
        "Boxed.",
        "So x² holds.",
        "[item 1] One",
        "[item 2] Two",
        "[row 1] | A | B |",
        "[row] | 1 | 1 |",
        "[note] In May.",
    ]
    assert marks_of(row) == [("pay", None), ("So", "Ann")]


BOOK = {
    "META-INF/container.xml": '<c><rootfile full-path="OPS/book.opf"/></c>',
    "OPS/book.opf": '<package><manifest><item id="b" href="a%20b.xhtml"/>'
    '<item id="a" href="z.xhtml"/>'
    '<item id="n" href="nav.xhtml" properties="nav"/></manifest><spine><itemref idref="n"/>'
    '<itemref idref="a"/><itemref idref="b"/></spine></package>',
    "OPS/nav.xhtml": "<ol><li>Start</li></ol>",
    "OPS/z.xhtml": '<head><title/><link href="s.css"/></head><h1>Start</h1><p class="no">x</p>',
    "OPS/s.css": ".no { display: none }",
    "OPS/a b.xhtml": '<p>Café.</p><aside epub:type="footnote">A note.</aside>',
}


def test_a_book_is_read_in_the_order_of_its_spine(tmp_path):
    expected = ["[aside] Start", "[heading 1] Start", "Café.", "[note] A note."]
    assert blocks_of(read_one(tmp_path / "a.epub", zipped(BOOK))) == expected


@pytest.mark.parametrize(
    ("name", "parts", "cause"),
    [
        (
            "a.epub",
            BOOK | {"META-INF/encryption.xml": '<e><CipherReference URI="OPS/z.xhtml"/></e>'},
            "encrypted",
        ),
        ("a.epub", {k: v for k, v in BOOK.items() if k != "OPS/z.xhtml"}, "lacks 'OPS/z.xhtml'"),
        ("a.odt", {"META-INF/manifest.xml": "<encryption-data/>"}, "encrypted"),
        ("a.odt", {"content.xml": "<x><body><spreadsheet/></body></x>"}, "another kind"),
        ("a.docx", {"word/document.xml": "<a><body>"}, "damaged"),
    ],
)
def test_a_bad_package_says_why(tmp_path, name, parts, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_one(tmp_path / name, zipped(parts))


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pptx", "a.odt", "a.epub"])
def test_large_damaged_and_encrypted_files(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    names = "word/document.xml", "content.xml", "META-INF/container.xml"
    contents = {
        "unpacks to over": zipped(dict.fromkeys(names, " " * 2000)),
        "damaged": b"PK",
        "encrypted": b"\xd0\xcf\x11\xe0",
    }
    for cause, content in contents.items():
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            read_one(tmp_path / name, content)


def test_an_entity_reads_no_other_file(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hush")
    xml = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    xml += "<x><body><text><p>A &e;b</p></text></body></x>"
    assert read_one(tmp_path / "a.odt", zipped({"content.xml": xml}))["text"] == "A b"


def test_a_hidden_paragraph_of_opendocument_is_left_out(tmp_path):
    body = '<p><hidden-paragraph is-hidden="true"/>Secret.</p><p>Shown.</p>'
    parts = {"content.xml": f"<a><body><text>{body}</text></body></a>"}
    assert read_one(tmp_path / "a.odt", zipped(parts))["text"] == "Shown."
