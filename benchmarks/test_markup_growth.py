"""How time and memory grow with the size of HTML and Markdown in hostile shapes."""

import pytest

from benchmarks.growth import assert_linear

SMALL = 300_000
MOST_BYTES_A_BYTE = {"html": 150, "md": 200}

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
}


@pytest.mark.parametrize("shape", SHAPES)
def test_markup_at_ten_times_the_size(shape, tmp_path, report):
    ending, start, repeated, end = SHAPES[shape]

    def saved(size):
        count = size // len(repeated.format("000000"))
        middle = "".join(repeated.format(f"{number:06}") for number in range(count))
        (path := tmp_path / f"{size}.{ending}").write_text(start + middle + end)
        return str(path)

    paths = {size: saved(size) for size in (100, SMALL, 10 * SMALL)}
    program = f"work = lambda n: lambda: sentrank.read(pathlib.Path({paths}[n]), on_error='skip')"
    assert_linear(program, SMALL, MOST_BYTES_A_BYTE[ending] * 10 * SMALL / 2**20, report, tiny=100)
