"""HTML and Markdown lose no prose, and pages are decoded as browsers decode them."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentrank.errors import InputError, InputWarning, ReadError
from sentrank.io.documents import reader as document_files
from sentrank.io.documents.html import read_html
from sentrank.io.documents.html_scopes import CONCEALING as NO_PROSE
from sentrank.io.documents.markdown import read_markdown
from tests.io.loading import clean, load, saved

pytestmark = pytest.mark.filterwarnings("error::sentrank.errors.InputWarning")


def html_prose(page):
    return read_html(page, "a", None).text


def markdown_prose(text):
    return read_markdown(text, "a", None).text


CONCEALING = sorted(NO_PROSE | {"pre", "table"})
MENTIONED = [*CONCEALING, "plaintext", "frameset", "rt", "div", "b", "String"]


@pytest.mark.parametrize("name", MENTIONED)
def test_markdown_keeps_a_tag_that_it_mentions(name):
    text = f"Use the <{name}> tag with care. It is fine.\n\nEnd it with </{name}> later."
    assert markdown_prose(text) == text


@pytest.mark.parametrize("name", CONCEALING)
@pytest.mark.parametrize(
    "text",
    [
        "Put it between <{0}> and </{0}> tags.",
        "Open with <{0}> *first*, and end with the\n</{0}> tag.",
        "A <{0}>-tag opens it. </{0}> ends it.",
        "<{0}> needs *care*.\n\nIt is *fine*.",
        "Use the\n<{0}> tag.\n\nEnd it with `</{0}>`.",
        "<{0}> starts it and </{0}> ends it.",
        'Add <{0} id="a"> to the page.\n\nIt is *fine*.',
    ],
)
def test_markdown_mentions_wherever_they_stand(name, text):
    text = text.format(name)
    assert markdown_prose(text) == text.replace("the\n", "the ").replace("*", "").replace("`", "")


@pytest.mark.parametrize("name", ["script", "style", "textarea", "title", "nav", "object"])
def test_a_mention_does_not_end_at_a_later_element(name):
    text = f"<{name}> is a tag.\n\nUse <{name}> well.\n\n<{name}>\nx\n</{name}>\n\nDone."
    assert markdown_prose(text) == f"<{name}> is a tag.\n\nUse <{name}> well.\n\nDone."


MARKDOWN = {
    "<!-- starts a comment.\n\nIt is *fine*.": "<!-- starts a comment.\n\nIt is fine.",
    "<?php starts code.\n\nIt is *fine*.": "<?php starts code.\n\nIt is fine.",
    "<div is cut.\n\nIt is fine.": "<div is cut.\n\nIt is fine.",
    "Write <!DOCTYPE html> and <your name>.": "Write <!DOCTYPE html> and <your name>.",
    "# The <title> tag\n\n- <style> too\n- Fine": "The <title> tag\n\n<style> too\n\nFine",
    "| a |\n|---|\n| <table> |\n\nFine.": "a\n\n<table>\n\nFine.",
    "<div>\nUse <script> well.\n</div>\n\n<script>x</script>\n\nB": "Use <script> well.\n\nB",
    "<script>\n\nIt is *fine*.": "<script>\n\nIt is fine.",
    "<nav>\n\nIt is *fine*.": "It is fine.",
    "<table><tr><th>A<tr><td>1\n\nIt is fine.": "A\n\n1\n\nIt is fine.",
    "---\rtitle: T\r---\rA\r\rB": "A\n\nB",
    # Tags in use:
    "<aside>\n\nA\n\n</aside>\nB": "B",
    'A <b>b</b><br>c <img src="x"><a name="d"> <i>e <!-- f --> g': "A b\nc e g",
    "A <script>x()</script><script> y(); </script><button>OK</button>b.": "A b.",
    '<script>\nwrite("<script>");\n\ny();\n</script>\n\nA': "A",
    "<style> p {}\n\nb {} </style>\n\nA": "A",
    '<script src="a.js"/>\n\nA *b*.': "A b.",
    "<!-- a\n\nb -->\nC": "C",
    "<center>\n\nA *b*. </center>": "A b.",
    '<div\n  align="center">\nA\n</div>': "A",
    "<details>\n<summary>A</summary>\n\nB\n\n</details>": "A\n\nB",
    "<aside>\n\nA\n\n</aside>\n\nB": "B",
    "<ruby>漢<rp>(<rt>kan<rp>)</ruby>字": "漢字",
}


@pytest.mark.parametrize("text", MARKDOWN)
def test_markdown(text):
    assert markdown_prose(text) == MARKDOWN[text]


@pytest.mark.parametrize("name", [*CONCEALING, "rt", "div hidden", "b hidden", "p hidden"])
@pytest.mark.parametrize("end", ["/>", ' id="a"/>', " id=a />"])
def test_a_tag_may_close_itself(name, end):
    page = f"<html><head><{name}{end}</head><body><p>A.</p><{name}{end}B.</body></html>"
    assert html_prose(page) == "A.\n\nB."


@pytest.mark.parametrize("name", [*CONCEALING, "plaintext"])
def test_an_unclosed_element_hides_nothing(name):
    page = f"<html><body><div><p>A.</p><{name}><p>B.</p><p>C.</p></body></html>"
    assert html_prose(page).endswith("B.\n\nC.")


@pytest.mark.parametrize("name", sorted(NO_PROSE - {"xmp"}))
def test_a_closed_element_hides_its_content(name):
    assert html_prose(f"<p>A.</p><{name.upper()}>x<p>y</p></{name} ><p>B.</p>") == "A.\n\nB."


HTML = {
    "<p>A <![CDATA[b <i> & c]]> d.": "A b <i> & c d.",
    "<script>//<![CDATA[\nx()\n//]]></script>A": "A",
    '<?xml version="1.0"?><!DOCTYPE html [<!ENTITY a "b">]><p>A': "A",
    "<script/>A<script>x()</script> b": "A b",
    "<div hidden class=a/>x</div>A": "A",
    '<script><!--\nwrite("<script></script>"); x()\n//--></script>A': "A",
    '<script>x = "<!--"</script>A<!-- <nav> --> b<!--> c<![if x]>': "A b c",
    "<p>A <!-- b.</p><p>C.</p>": "A <!-- b.\n\nC.",
    '<p title="a>b" class=\'hidden\' data-hidden aria-hidden="true">A': "A",
    "<title>T<body><p>A</p><svg><title>x</title></svg>": "T\n\nA",
    "<body hidden><p>A": "A",
    "<p HIDDEN=''>x<p>A<ul><li role='navigation'>x<li>B</ul>": "A\n\nB",
    "<s><p>x</p></s>A": "A",
    "<b>A<p>b<i>c</b>d</p>e</i>": "A\n\nbcd\n\ne",
    "<svg><foreignObject><div>x</div></foreignObject></svg>A": "A",
    "<table><template><tr><td>x</tr></template><tr><td/>A<td>B</table>": "A\n\nB",
    "<p>A<table><tr><td>B<table><thead><tr><th>x<tr><td>y</table></table>": "A\n\nB\n\nx\n\ny",
    "<p>R&<b>copy</b> <<i>p> 1 < 2 &amp; 3": "R&copy <p> 1 < 2 & 3",
    "<xmp>a <b> c</xmp>": "a <b> c",
    "<pre>a\n<b>b</b></pre>": "a\nb",
}


@pytest.mark.parametrize("page", HTML)
def test_html(page):
    assert html_prose(page) == HTML[page]


@pytest.mark.parametrize("rest", ["<script>x = 1", "<style>p {", "<!-- x", '<a href="x'])
def test_a_page_that_was_cut_short_says_what_is_left_out(tmp_path, rest):
    with pytest.warns(InputWarning, match=r"a\.html, line 2: .* never ends"):
        assert clean(saved(tmp_path / "a.html", f"<p>A.\n{rest}"))[0]["text"] == "A."


def test_an_unclosed_menu_does_not_hide_the_article():
    prose = "It is a long story. " * 60
    assert html_prose(f"<p>A.</p><div role=navigation><p>{prose}</p>").endswith(prose.strip())


SHALLOW = {
    "drawing": "<svg>" + '<path d="M0"/>' * 5100 + "</svg>",
    "script": "<script>" + "for (;i<n;) {}" * 5100 + "</script>",
    "comment": "<!--" + "<div>" * 5100 + "-->",
    "attribute": '<img alt="' + "<div>" * 5100 + '">',
    "empty blocks": "<div/>" * 5100,
    "spans": "<p><span>" * 5100,
    "items": "<ul>" + "<li>" * 5100 + "</ul>",
    "cells": "<table>" + "<tr><td><div>" * 5100 + "</table>",
}


@pytest.mark.parametrize("kind", SHALLOW)
def test_many_tags_are_not_depth(kind):
    assert html_prose(f"{SHALLOW[kind]}<p>A.</p>") == "A."


@pytest.mark.parametrize(
    "level", ["<ul><li>", "<dl><dd>", "<table><td>", "<div><table><td></div></table>"]
)
def test_true_depth_is_refused(level):
    with pytest.raises(InputError, match="nested over 5,000 deep"):
        html_prose(level * 6000 + "A")


def test_unclosed_formatting_is_not_depth():
    page = "".join(f'<p id="{n}"><font color="#{n:06}">Line {n}.' for n in range(3000))
    lines = [f"Line {n}." for n in range(3000)]
    assert html_prose(page) == "\n\n".join(lines)


TAGS = "p div b a span ul li table tr td h1 br body form select svg title script nav ruby"


@given(
    st.lists(st.sampled_from([f"<{name}>" for name in TAGS.split()] + ["</p>", "</b>", "</td>"]))
)
def test_no_run_of_unclosed_tags_loses_a_word(tags):
    page = "".join(f"{tag} w{number}w " for number, tag in enumerate(tags)) + "</html>"
    for prose in (
        html_prose(page),
        markdown_prose(page),
        markdown_prose(page.replace("w ", "w\n\n")),
    ):
        assert all(f"w{number}w" in prose for number in range(len(tags)))


CHARSETS = [
    ("gb2312", "朱镕基", "gbk"),
    ("GBK", "𠀀€", "gb18030"),
    ("shift_jis", "①です", "cp932"),
    ("x-sjis", "①です", "cp932"),
    ("euc-jp", "①です", "euc_jis_2004"),
    ("iso-2022-jp", "日本語です", "iso2022_jp"),
    ("ks_c_5601-1987", "똠방각하", "cp949"),
    ("big5", "香港嘅", "big5hkscs"),
    ("windows-874", "“ไทย”", "cp874"),
    ("tis-620", "“ไทย”", "cp874"),
    ("iso-8859-9", "“ığş”", "cp1254"),
    ("iso-8859-8-i", "שלום", "iso8859_8"),
    ("x-mac-cyrillic", "Паром", "mac_cyrillic"),
    ("latin1", "“Café”", "cp1252"),
    ("ascii", "“Café”", "cp1252"),
    ("x-user-defined", "“Café”", "cp1252"),
    # What the bytes show counts for more than the declaration.
    ("utf-16", "Łódź", "utf-8"),
    ("iso-8859-2", "Łódź", "utf-8"),
    ("iso-2022-jp", "日本語です", "utf-8"),
    ("iso-8859-2", "Łódź", "utf-8-sig"),
    ("iso-8859-2", "Łódź", "utf-16"),
    ("iso-8859-2", "Łódź", "utf-16-be"),
    ("iso-8859-2", "Łódź", "utf-32"),
]


def text_of(tmp_path, page, **options):
    return clean(saved(tmp_path / "a.html", page), **options)[0]["text"]


@pytest.mark.parametrize(("label", "text", "codec"), CHARSETS)
def test_charset_labels(tmp_path, label, text, codec):
    assert text_of(tmp_path, f'<meta charset="{label}"><p>{text}</p>'.encode(codec)) == text


@pytest.mark.parametrize(
    "head",
    [
        '<?xml version="1.0" encoding="iso-8859-2"?>',
        "<?xml encoding='iso-8859-2'?>",
        '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=ISO-8859-2">',
        '<!-- <meta charset="koi8-r"> --><meta charset=latin2>',
        '<meta name="a" content="charset=koi8-r"><meta charset=latin2>',
        "<head><style>" + "p {}" * 2000 + "</style><meta charset=latin2>",
    ],
    ids=lambda head: head[:30],
)
def test_places_of_the_declaration(tmp_path, head):
    assert text_of(tmp_path, f"{head}<p>Łódź</p>".encode("iso8859_2")) == "Łódź"


def test_a_given_encoding_beats_the_declared_one(tmp_path):
    page = "<meta charset=latin2>Паром".encode("cp1251")
    assert text_of(tmp_path, page, encoding="cp1251") == "Паром"


@pytest.mark.parametrize(
    ("start", "codec"),
    [
        (b"<meta charset=sjis>", "cp932"),
        (b"<meta charset=utf-8>", "utf-8"),
        (codecs.BOM_UTF8 + b"<meta charset=latin1>", "utf-8"),
    ],
)
def test_a_damaged_byte_is_replaced_with_a_warning(tmp_path, start, codec):
    with pytest.warns(InputWarning, match=r"a\.html: not valid .* in 1 place"):
        assert text_of(tmp_path, start + "日本".encode(codec) + b"\xff.") == "日本\ufffd."


def test_a_page_saved_in_windows_1252_may_still_declare_utf_8(tmp_path):
    with pytest.warns(InputWarning, match="not UTF-8, so read as"):
        page = "<meta charset=utf-8><p>The café is shut.</p>".encode("cp1252")
        assert text_of(tmp_path, page) == "The café is shut."


def test_a_charset_that_browsers_refuse(tmp_path):
    page = "<meta charset=iso-2022-kr>한국".encode("iso2022_kr")
    assert "give --encoding" in load(saved(tmp_path / "a.html", page))[1][0]
    assert text_of(tmp_path, page, encoding="iso-2022-kr") == "한국"


def test_files_are_numbered_when_ids_are_ignored(tmp_path):
    for name in ("a.html", "b.md", "c.txt"):
        saved(tmp_path / name, "One.")
    assert [row["id"] for row in clean(tmp_path)] == ["a", "b", "c"]
    assert [row["id"] for row in clean(tmp_path, ignore="id")] == [0, 1, 2]


@pytest.mark.parametrize("name", ["a.html", "a.rs3"])
def test_a_failing_storage_makes_no_bad_document(tmp_path, monkeypatch, name):
    def fail(source):
        raise ReadError(f"{source.name}: the store answered 503")

    monkeypatch.setattr(document_files, "_bytes", fail)
    with pytest.raises(ReadError, match="503"):
        load(saved(tmp_path / name, "One."), on_error="skip")
