"""The pages here are model-written."""

import gzip
import json
import re
import subprocess
import sys
from collections import Counter

import pytest

import sentrank
from sentrank.io.documents.main_content import read_main_content
from tests.corpus import quietly, split
from tests.io.documents.reading import blocks_of

PROSE = [
    "Pier to reopen",
    "The north pier will reopen in May after a winter of repairs.",
    "Storms tore forty planks from the pier in November. Divers later found two cracked piles.",
    "The repairs cost less than the council had feared. Ferries will return a week later.",
]
BODY = "<h1>{}</h1><p>{}</p><p>{}</p><p>{}</p>".format(*PROSE)
OTHER = "This is about cookies and partners and rights, and it goes on for a good many more words."
PAGES = [
    f'<div class="cookie-banner" role="dialog"><p>{OTHER}</p></div><article>{BODY}</article>',
    f'<main>{BODY}</main><div class="site-footer"><p>{OTHER}</p></div>',
    f'<main>{BODY}</main><div id="comments"><div class="comment"><p>{OTHER}</p></div></div>',
    f'<section id="story">{BODY}</section><section id="comments"><p>{OTHER}</p></section>',
]


def page(body):
    return f"<!doctype html><html><head><title>Pier</title></head><body>{body}</body></html>"


@pytest.mark.parametrize("body", PAGES)
def test_a_page_gives_its_article_unless_all_is_asked_for(tmp_path, body):
    (path := tmp_path / "a.html").write_text(page(body))
    assert sentrank.read(path)["text"].to_pylist() == ["\n\n".join(PROSE)]
    assert OTHER in sentrank.read(path, markup="html-all")["text"][0].as_py()
    assert split(page(body), markup="html") == split(path) == split(path, markup="html")


def test_a_caption_is_kept_as_one():
    body = f"<article>{BODY}<figure><img><figcaption>{OTHER}</figcaption></figure></article>"
    assert blocks_of(read_main_content(page(body), "a", None))[-1] == f"[caption] {OTHER}"


@pytest.mark.parametrize(
    "tag", ["article", 'article class="post-{0} c{0}"', 'section id="{1}"', 'div id="{1}"']
)
def test_all_articles_and_sections_are_read(tag):
    names = ["intro", "related-work", "share-price", "social-impact", "authors", "results"]
    parts = "".join(
        f"<{tag.format(number, name)}><h2>On {name}</h2><p>{f'We say much of {name} here. ' * 12}"
        f"</p><ul><li>Point of {name}</li></ul></{tag.split()[0]}>"
        for number, name in enumerate(names)
    )
    body = f'<main>{parts}</main><div class="footer"><p>{OTHER}</p></div>'
    text = read_main_content(page(body), "a", None).text
    assert [text.count(name) for name in names] == [14] * 6 and OTHER not in text


def test_an_article_in_an_aside_is_found():
    assert (
        split(
            page(f"<div>We use cookies.</div><aside><article>{BODY}</article></aside>"),
            markup="html",
        )[:2]
        == PROSE[:2]
    )


@pytest.mark.parametrize("body", ['<p class="a">Go.</p>', '<div id="menu">Go.</div>', "Go."])
def test_a_short_page_is_not_empty(body):
    assert split(page(body), markup="html") == split(body, markup="html") == ["Go."]


def test_a_column_may_be_markdown():
    assert split(["# Go\n\nUse *care*.", None], markup="markdown") == ["Go", "Use care."]


@pytest.mark.slow
def test_summaries_of_real_pages_stay_in_the_article(corpora):
    def letters(text):
        return re.sub(r"\W+", "", text.lower())

    rows = [
        *map(json.loads, (corpora / "pages" / "articles.jsonl").read_text("utf-8").splitlines())
    ]
    paths = [corpora / "pages" / "html" / f"{row['id']}.html.gz" for row in rows]
    summaries, strays = quietly(sentrank.summarize, paths, details=True)["selected"].to_pylist(), 0
    for row, path, selected in zip(rows, paths, summaries, strict=True):
        html = gzip.decompress(path.read_bytes()).decode(errors="replace")
        headlines = re.sub("<[^>]*>", "", "".join(re.findall(r"(?s)<h1.*?</h1>", html)))
        known = letters(row["article"] + headlines)
        strays += not selected or any(letters(each["text"]) not in known for each in selected)
    assert strays <= len(rows) / 10, strays


@pytest.mark.slow
def test_the_text_of_real_pages_is_their_article(corpora):
    def shingles(text):
        words = re.findall(r"\w+", text)
        return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))

    lines = (corpora / "pages" / "articles.jsonl").read_text("utf-8").splitlines()
    precision = recall = 0
    for row in map(json.loads, lines):
        html = gzip.decompress((corpora / "pages" / "html" / f"{row['id']}.html.gz").read_bytes())
        found, true = (
            shingles(quietly(read_main_content, html, "a", None).text),
            shingles(row["article"]),
        )
        precision += (found & true).total() / found.total() / len(lines)
        recall += (found & true).total() / true.total() / len(lines)
    assert 2 * precision * recall / (precision + recall) >= 0.945


def test_the_command_reads_a_page_without_a_warning_of_its_libraries(tmp_path):
    (path := tmp_path / "page.html").write_text(
        "<article><p>The storm shut the port.</p></article>"
    )
    command = [sys.executable, "-m", "sentrank", "summarize", path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "The storm shut the port." in done.stdout and "warning" not in done.stderr


def test_lists_with_links_inside_the_article_are_kept():
    item = '<li>The <a href="/a">first new option</a> is now on</li>'
    body = f'<div class="a">{BODY * 3}<ul>{item * 3}</ul>{BODY}</div>'
    assert read_main_content(page(body), "a", None).text.count("first new option") == 3
