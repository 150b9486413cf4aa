"""How time and memory grow with the size of documents, in ordinary and in hostile shapes."""

import gzip
import io
import zipfile

import pptx
import pytest

from benchmarks.growth import assert_linear

SMALL = 300_000
MOST_BYTES_A_BYTE = {"md": 200}  # And 150 for the others.
MAIL = "Subject: Re: a\n\n"
CUE = "00:00:01.000 --> 00:00:02.000\n"
RECORD = (
    "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n"
)
DOCX, ODT = ("<a><body>", "</body></a>"), ("<a><body><text>", "</text></body></a>")
BOOK = {
    "META-INF/container.xml": '<a><rootfile full-path="a.opf"/></a>',
    "a.opf": '<a><manifest><item id="a" href="a.html"/></manifest>'
    '<spine><itemref idref="a"/></spine></a>',
}
PARTS = {"docx": "word/document.xml", "odt": "content.xml", "epub": "a.html"}

# The file's ending, its start, what is repeated with a number for {}, and its end.
SHAPES = {
    "paragraphs": ("html", "", "<p>One <a href='/{}'>link</a> here.</p>", ""),
    "tiny paragraphs": ("html", "", "<p>a", ""),
    "unclosed fonts": ("html", "", '<p><font color="#{}">Line.', ""),
    "misnested formatting": ("html", "", "<b id={}><p><i>a</b></p>", ""),
    "hidden formatting": ("html", "", "<p><b hidden id={}>a", ""),
    "attributes": ("html", "<p", " hidden{}=1", ">a"),
    "body attributes": ("html", "", "<body a{}=1>", "a"),
    "empty elements": ("html", "<svg>", '<path d="{}"/>', "</svg>a"),
    "options": ("html", "<select>", "<option selected>{}", "</select>a"),
    "too deep": ("html", "", "<div><table><td></div></table>", "a"),
    "deep, then long": ("html", "<div>" * 4900, "<p>Line {}.</p>", ""),
    "stray end tags": ("html", "", "Words {} </div></b>", ""),
    "text astray in a table": ("html", "<table>", "Words {} <tr>", ""),
    "ampersands": ("html", "", "a &<b>", ""),
    "unclosed comments": ("html", "", "<!-- a <![CDATA[ b ", "</p>"),
    "unclosed raw text": ("html", "", '"<title>a<script>b', "<title></p>"),
    "commented scripts": ("html", "", "<script><!--<script></script>a", ""),
    "unclosed quotes": ("html", "", '<a b="c', ""),
    "mentions": ("md", "", "Use the <script> tag {}.\n\n", ""),
    "mentions in one paragraph": ("md", "", "Use <b> and </i> and <nav> well.\n", ""),
    "mentions that start lines": ("md", "", "<style> is a tag.\n\n<!-- is one too.\n\n", ""),
    "fonts in Markdown": ("md", "", '<p><font color="#{}">Line.\n', ""),
    "unended tags": ("md", "", "<div a <? b\n", ""),
    "article": ("html", "<article>", "<p class=a>It is line {} of a long story.</p>", ""),
    "table": ("html", "<table>", "<tr><td rowspan=9>{}<td><mark>a|b</mark>", "</table>"),
    "style sheet": ("html", "<style>", ".a{} {{display:none}} /* ", "</style>a"),
    "powers": ("html", "<p>", "10<sup>{}</sup> ", ""),
    "Word": ("docx", DOCX[0], "<p><r><t>Line {}.</t></r></p>", DOCX[1]),
    "Word's comments": (
        "docx",
        DOCX[0],
        '<p><commentRangeStart id="{}"/><r><t>a</t></r></p>',
        DOCX[1],
    ),
    "Word's table": (
        "docx",
        DOCX[0] + "<tbl>",
        "<tr>" + "<tc><p><r><t>a</t></r></p></tc>" * 2 + "</tr>",
        "</tbl>" + DOCX[1],
    ),
    "OpenDocument": ("odt", ODT[0], "<p>Line <span>{}</span>.</p>", ODT[1]),
    "EPUB": ("epub", "", "<p>Line {}.</p>", ""),
    "PowerPoint": ("pptx", "", "It is line {} of the talk.\n", ""),
    "mail": ("eml", MAIL, "On {} Ann wrote:\n> Is it?\n\nFrom: a\nTo: b\n\nThanks,\n\n", ""),
    "one paragraph of mail": ("eml", MAIL, "a b, c {} this\n", ""),
    "parts of mail": (
        "eml",
        "Content-Type: multipart/mixed; boundary=b\n\n",
        "--b\n\nLine {}.\n",
        "",
    ),
    "mailbox": ("mbox", "", "From a Mon Mar  4 09:00:00 2024\n" + MAIL + "Line {}.\n\n", ""),
    "SubRip": ("srt", "", "{}\n" + CUE + "ANN: [a <b Line.\n\n", ""),
    "WebVTT": ("vtt", "WEBVTT\n\n", CUE + "<v Ann>Line {}.\n\n", ""),
    "archive": ("wet", "", RECORD % 12 + "Line {}.\r\n\r\n", ""),
    "wrong lengths": ("warc", "", RECORD % 99_999_999 + "Line {}.\r\n\r\n", ""),
    "damaged gzip": ("warc.gz", "", RECORD % 12 + "Line {}.\r\n\r\n", ""),
}


def packed(ending, text):
    file = io.BytesIO()
    if ending in PARTS:
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in (BOOK | {PARTS[ending]: text}).items():
                archive.writestr(name, content)
    elif ending == "pptx":
        deck, lines = pptx.Presentation(), text.splitlines()
        for start in range(0, len(lines), 200):
            slide = deck.slides.add_slide(deck.slide_layouts[1])
            slide.placeholders[1].text = "\n".join(lines[start : start + 200])
        deck.save(file)
    elif ending == "warc.gz":
        file.writelines(gzip.compress(f"WARC/{r}".encode())[:-3] for r in text.split("WARC/"))
    return file.getvalue() or text.encode()


@pytest.mark.parametrize("shape", SHAPES)
def test_markup_at_ten_times_the_size(shape, tmp_path, report):
    ending, start, repeated, end = SHAPES[shape]

    def saved(size):
        count = size // len(repeated.format("000000"))
        middle = "".join(repeated.format(f"{number:06}") for number in range(count))
        (path := tmp_path / f"{size}.{ending}").write_bytes(packed(ending, start + middle + end))
        return str(path)

    paths = {size: saved(size) for size in (200, SMALL, 10 * SMALL)}
    program = f"work = lambda n: lambda: sentrank.read(pathlib.Path({paths}[n]), on_error='skip')"
    assert_linear(
        program, SMALL, MOST_BYTES_A_BYTE.get(ending, 150) * 10 * SMALL / 2**20, report, tiny=200
    )
