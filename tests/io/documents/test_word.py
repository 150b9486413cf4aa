import io

import docx
import pytest
from docx.enum.text import WD_COLOR_INDEX

from sentrank.io.documents.word import read_word
from tests.io.documents.reading import blocks_of, marks_of, read_one, zipped

SPACES = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("w", "m", "mc", "wp"))


def word(body, **parts):
    relations = "".join(f'<R Id="r{n}" Type="x/{n}" Target="{n}.xml"/>' for n in parts)
    files = {f"word/{name}.xml": f"<w:x {SPACES}>{xml}</w:x>" for name, xml in parts.items()}
    files["word/document.xml"] = f"<w:document {SPACES}><w:body>{body}</w:body></w:document>"
    return read_word(zipped(files | {"word/_rels/document.xml.rels": f"<x>{relations}</x>"}), "a")


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def field(step):
    return f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>'


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


RAISED = '<w:vertAlign w:val="superscript"/>'
BOX = f"<w:drawing><w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent></w:drawing>"
INSIDE = {
    "hidden": (run("x", "<w:vanish/>"), ""),
    "shown again": (run("x", '<w:vanish w:val="0"/>'), "x"),
    "hidden by a style": (run("x", '<w:rStyle w:val="Quiet"/>'), ""),
    "struck": (run("x", "<w:strike/>") + run("y", "<w:dstrike/>"), ""),
    "tracked": (
        f"<w:del>{run('x')}</w:del><w:moveFrom>{run('y')}</w:moveFrom><w:ins>{run('z')}</w:ins>",
        "z",
    ),
    "simple field": (f"<w:fldSimple>{run('4')}</w:fldSimple>", "4"),
    "field in a field's code": (
        field("begin") * 2
        + field("separate")
        + run("x")
        + field("end")
        + field("separate")
        + run("4")
        + field("end"),
        "4",
    ),
    "control": (f"<w:sdt><w:sdtContent>{run('x')}</w:sdtContent></w:sdt>", "x"),
    "empty control": (
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('x')}</w:sdtContent></w:sdt>",
        "",
    ),
    "power": (run("10") + run("-", RAISED) + run("6", RAISED), "10⁻⁶"),
    "other power": (run("2") + run("k+1", RAISED), "2^(k+1)"),
    "ordinal": (run("1") + run("st", RAISED), "1st"),
    "symbol": ('<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>m</w:t></w:r>', "μm"),
    "formula": (
        f"<m:oMath><m:f><m:num>{math('a+1')}</m:num><m:den><m:sSup><m:e>{math('b')}</m:e>"
        f"<m:sup>{math('2')}</m:sup></m:sSup></m:den></m:f></m:oMath>",
        "(a+1)/b²",
    ),
}


@pytest.mark.parametrize("case", INSIDE)
def test_what_a_sentence_holds(case):
    xml, text = INSIDE[case]
    styles = '<w:style w:styleId="Quiet"><w:rPr><w:vanish/></w:rPr></w:style>'
    assert word(f"<w:p>{run('A(')}{xml}{run(')')}</w:p>", styles=styles).text == f"A({text})"


def test_a_text_box_is_read_once_and_after_its_paragraph():
    choices = f"<mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>"
    box = f"<w:r><mc:AlternateContent>{choices}</mc:AlternateContent></w:r>"
    assert blocks_of(word(f"<w:p>{run('One ')}{box}{run('two.')}</w:p>")) == ["One two.", "Boxed."]


def test_only_the_notes_that_are_called_are_read():
    call = '<w:r><w:footnoteReference w:id="{}"/></w:r>'
    body = f"<w:p>{run('One.')}{call.format(1)}<w:del>{call.format(2)}</w:del></w:p>"
    notes = "".join(f'<w:footnote w:id="{n}"><w:p>{run(n)}</w:p></w:footnote>' for n in "012")
    assert blocks_of(word(body, footnotes=notes)) == ["One.", "[note] 1"]


def test_styles_in_any_language_and_lists_by_numbering():
    styles = (
        '<w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style>'
        '<w:style w:styleId="Own"><w:basedOn w:val="Titre2"/></w:style>'
        '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
    )
    looks = [f'<w:pStyle w:val="{name}"/>' for name in ("Own", "Loop", "TOC1", "Code", "Code")]
    looks.append('<w:numPr><w:ilvl w:val="1"/><w:numId w:val="3"/></w:numPr>')
    body = "".join(f"<w:p><w:pPr>{look}</w:pPr>{run('  a')}</w:p>" for look in looks)
    expected = ["[heading 2] a", "a", "[aside] a", "[code] a\n  a", "[item 2] a"]
    assert blocks_of(word(body, styles=styles)) == expected


def test_bold_lines_are_the_headings_of_a_file_that_has_no_others():
    lines = run("Costs", "<w:b/>"), run("Pay now.", "<w:b/>"), run("To", "<w:b/>") + run(" Ann")
    body = "".join(f"<w:p>{line}</w:p>" for line in lines)
    assert blocks_of(word(body)) == ["[heading 1] Costs", "Pay now.", "To Ann"]
    heading = f'<w:p><w:pPr><w:outlineLvl w:val="1"/></w:pPr>{run("A")}</w:p>'
    assert blocks_of(word(heading + body))[:2] == ["[heading 2] A", "Costs"]


def test_a_file_that_a_library_wrote():
    document = docx.Document()
    document.add_heading("Storms <b>", 0)
    document.add_heading("Costs")
    document.add_paragraph("Lock the shed", style="List Bullet 2")
    document.add_paragraph("Table 1", style="Caption")
    table = document.add_table(4, 2)
    cells = ["Port", "Fee", "Ayr", "a|b", "", "9", "Oban", "The board will raise it in May."]
    for index, text in enumerate(cells):
        table.cell(*divmod(index, 2)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.add_table(1, 1).cell(0, 0).text = "In a frame."
    assert blocks_of(read_word(saved(document), "a")) == [
        "[title 1] Storms <b>",
        "[heading 1] Costs",
        "[item 2] Lock the shed",
        "[caption] Table 1",
        "[row 1] | Port | Fee |",
        r"[row] | Ayr | a\|b |",
        "[row] | Ayr | 9 |",
        "[row] | Oban | |",
        "The board will raise it in May.",
        "In a frame.",
    ]


def test_marks_become_highlights_unless_ignored(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("The  café ")
    for text in ("shut ", "early. "):
        paragraph.add_run(text).font.highlight_color = WD_COLOR_INDEX.YELLOW
    document.add_comment(paragraph.add_run("Ferries wait."), "Why?", author="Ann")
    row = read_one(tmp_path / "a.docx", saved(document))
    assert row["text"] == "The café shut early. Ferries wait."
    assert marks_of(row) == [("shut early.", None), ("Ferries wait.", "Ann")]
    for name in ("highlights", "text_blocks"):
        assert row.keys() - read_one(tmp_path / "a.docx", saved(document), ignore=name) == {name}


ARCHIVED = (
    "Content-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n"
    "Content-Transfer-Encoding: quoted-printable\n\n<h1>Menu</h1><p>Caf=C3=A9.\n--b--\n"
)


@pytest.mark.parametrize(
    ("name", "page"), [("a.html", "<h1>Menu</h1><p>Café."), ("a.mht", ARCHIVED)]
)
def test_an_embedded_page_is_read(tmp_path, name, page):
    parts = {
        "word/document.xml": '<a><body><altChunk id="r"/></body></a>',
        "word/_rels/document.xml.rels": f'<x><R Id="r" Type="x/aFChunk" Target="/{name}"/></x>',
        name: page,
    }
    assert blocks_of(read_one(tmp_path / "a.docx", zipped(parts))) == ["[heading 1] Menu", "Café."]
