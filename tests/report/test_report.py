import json
import os
import re
import shutil
import subprocess
from html import escape, unescape
from pathlib import Path

import pytest

import sentrank
from sentrank.engine.method import parse_calls
from sentrank.io.documents.document import Block, Document
from sentrank.report.content import gather_report
from sentrank.report.page import render
from sentrank.settings import Budget, Settings
from tests.support import command, save

EXAMPLES = Path(__file__).parents[2] / "examples"
DOCUMENTS = EXAMPLES / "documents.jsonl"
MARKUP = "</script><img src=x onerror=\"document.title='ran'\"> $style <!-- & 'it'"
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
BROWSER_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --allow-file-access-from-files
    --virtual-time-budget=3000 --dump-dom"""

# Drives the page from a frame around it, so that the page and its policy stay as they are.
DRIVER = """<iframe src="report.html" width="1200" height="900"></iframe><script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const chosen = () => all("#d0 li").flatMap((row, n) => (row.matches(".chosen") ? [n] : []));
  const tint = () => getComputedStyle(all("#d0 li p")[0]).getPropertyValue("--shade");
  const seen = { first: [chosen(), tint()], title: page.title, images: page.images.length };
  all("#methods label")[1].click();
  seen.second = [chosen(), tint()];
  seen.arcs = [all("#d0 path").length, all("#d0 path.directed").length];
  seen.directions = all("#d1 li p").map((text) => getComputedStyle(text).direction);
  seen.texts = all("#d1 li p").map((text) => text.textContent);
  page.getElementById("only-summary").click();
  seen.visible = all("#d0 li").filter((row) => row.offsetHeight).length;
  document.body.textContent = JSON.stringify(seen);
};</script>"""


def report(documents, methods=None, limit=50, **options):
    calls = parse_calls(methods) if methods else []
    return gather_report(documents, Settings.of(options), calls, Budget(sentences=2), limit)


def test_verdicts_are_those_of_rank_and_summarize_on_the_whole_corpus():
    (document,) = report(DOCUMENTS, "tfidf", limit=1).documents
    scores, ranks, shades, chosen = zip(*(s.verdicts[0] for s in document.sentences), strict=True)
    table = sentrank.rank(DOCUMENTS, "tfidf").slice(0, len(scores)).to_pydict()
    assert (list(scores), list(ranks)) == (table["tfidf"], table["tfidf_rank"])
    summary = sentrank.summarize(DOCUMENTS, "tfidf", sentences=2)["sentence_indices"][0].as_py()
    assert [index for index, each in enumerate(chosen) if each] == summary
    assert (shades[ranks.index(1)], shades[ranks.index(len(ranks))]) == (1, 0)


@pytest.mark.filterwarnings("ignore:.*not in the text")
def test_highlights_are_marked_by_code_points_across_sentences_and_overlaps():
    highlights = [{"start": 3, "end": 8}, {"start": 6, "end": 13}, "𝒳", "absent"]
    page = render(report([{"text": "😀😀 Gulls cry. Tides 𝒳 turn.", "highlights": highlights}]))
    assert '"auto">😀😀 <mark>Gulls cry.</mark></p>' in page
    assert '"auto">Tides <mark>𝒳</mark> turn.</p>' in page
    assert "not in the text: <mark><bdi>absent" in page


def test_arcs_are_drawn_where_there_is_a_structure():
    rows = [{"text": "Gulls cry. Tides turn."} for _ in range(3)]
    rows[1]["edges"] = [{"source": 1, "target": 0}]
    given = report(rows)
    assert [document.edges for document in given.documents] == [[], [(1, 0)], []]
    assert "marcu" not in [call.method.name for call in given.calls]
    induced = report(rows, "lead", induce=True).documents
    assert [(bool(d.edges), d.induced) for d in induced] == [(1, 1), (1, 0), (1, 1)]
    assert "marcu" in [call.method.name for call in report(EXAMPLES / "trees").calls]


@pytest.mark.filterwarnings("ignore:.*document had")
def test_users_text_stays_text_and_nothing_is_fetched():
    page = render(
        report([{"id": MARKUP, "text": MARKUP, "query": MARKUP}], highlights=MARKUP + "!")
    )
    assert unescape(page).count(MARKUP) == 5
    assert (page.count("<script"), page.count("</script"), page.count("<img")) == (1, 1, 0)
    assert not re.search(r"https?:|@import|<link", page)


def test_the_cap_is_stated(tmp_path, capsys):
    rows = [{"body": f"Text number {number}." * (number > 0)} for number in range(7)]
    flags = "--limit", "3", "--batch-size", "2", "--text-column", "body"
    command("report", save(tmp_path / "in.jsonl", rows), "-o", tmp_path / "r.html", *flags)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.count("<article") == 3
    assert "the first 3 of 7 documents" in page
    assert "the first 3 of 7 documents" in capsys.readouterr().err


def test_a_bad_document_is_named_and_leaves_no_page(tmp_path):
    rows = [{"id": "x", "text": "One.", "edges": [{"source": 0, "target": 4}]}]
    with pytest.raises(sentrank.InputError, match="'x'"):
        command("report", save(tmp_path / "in.jsonl", rows), "-o", tmp_path / "r.html")
    assert not (tmp_path / "r.html").exists()


@pytest.mark.slow
@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_in_a_browser(tmp_path):
    edges = [{"source": 1, "target": 0}, {"source": 1, "target": 2, "directed": False}]
    texts = ["הסערה סגרה את הנמל.", MARKUP]
    rows = [
        {"sentences": ["One.", "One two.", "One two three."], "edges": edges},
        {"sentences": texts},
    ]
    (tmp_path / "report.html").write_text(render(report(rows, "lead,length")), "utf-8")
    (tmp_path / "driver.html").write_text(DRIVER)
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    flags = [
        *BROWSER_FLAGS.split(),
        f"--user-data-dir={tmp_path}/profile",
        *["--no-sandbox"] * as_root,
    ]
    dom = subprocess.run(
        [BROWSER, *flags, (tmp_path / "driver.html").as_uri()],
        capture_output=True,
        encoding="utf-8",
        check=True,
        timeout=120,
    ).stdout
    assert json.loads(unescape(re.search("<body>(.*)</body>", dom)[1])) == {
        "title": "sentrank report",
        "images": 0,
        "first": [[0, 1], "1"],
        "second": [[1, 2], "0"],
        "arcs": [2, 1],
        "directions": ["rtl", "ltr"],
        "texts": texts,
        "visible": 2,
    }


def test_a_group_shows_its_documents_in_input_order_with_their_names():
    rows = [
        {"id": "z", "set": "a", "head": MARKUP, "text": "Storms shut ports. Ferries wait."},
        {"id": "y", "set": "b", "text": "Bread rose."},
        {"id": "x", "set": "a", "text": "Ports fear storms."},
    ]
    settings = Settings(group_by="set", title_column="head")
    report = gather_report(rows, settings, parse_calls("blend"), Budget(sentences=1), 1)
    (group,) = report.documents
    assert (report.total, report.noun) == (2, "group")
    assert [each.source for each in group.sentences] == [f"z: {MARKUP}", None, "x"]
    assert "<img" not in render(report)


def test_key_phrases_are_listed_and_marked_beside_highlights():
    rows = [{"text": "Winter storms <b>. We fear a winter storm.", "highlights": ["a winter"]}]
    page = render(gather_report(rows, Settings(), parse_calls("lead"), Budget(), 1, top=1))
    assert "<u><bdi>Winter storms</bdi></u>" in page
    assert "<u>Winter storms</u> &lt;b&gt;." in page
    assert "<mark>a </mark><mark><u>winter</u></mark><u> storm</u>." in page


def test_blocks_give_the_page_its_headings_lists_tables_code_and_speakers():
    document = Document.of(
        [
            Block("Storms", "heading", 2, page=3),
            Block("Shut the gates. Stay in.", "item", 1, page=3),
            Block("| Site | Depth |", "row", 1, page=4),
            Block("| North <b> | 12 |", "row", page=4),
            Block("if wet:\n    wait()", "code"),
            Block("The ferry is late.", "turn", speaker=MARKUP),
        ]
    )
    page = render(report([document.row()], "lead"))
    rows = re.findall(r'<li class="([^"]*)"(.*?)><b>\d+</b><p dir="auto">(.*?)</p>', page, re.S)
    assert [(classes.split()[-1], "first" in classes, text) for classes, _, text in rows] == [
        ("heading", True, "Storms"),
        ("item", True, "Shut the gates."),
        ("item", False, "Stay in."),
        ("row", True, "<span> Site </span><span> Depth </span>"),
        ("row", True, "<span> North &lt;b&gt; </span><span> 12 </span>"),
        ("code", True, "if wet:\n    wait()"),
        ("turn", True, f"<cite><bdi>{escape(MARKUP)}</bdi></cite> The ferry is late."),
    ]
    assert re.findall(r'data-source="([^"]*)"', page) == ["page 3", "page 4"]
    assert re.findall(r' data-level="(\d)"', page) == ["2", "1", "1", "1"]


def test_the_marks_of_a_plain_text_are_not_shown_twice():
    talk = "Ann: The ferry is late.\nBen: Storms shut the port.\nAnn: We wait.\nBen: Yes."
    page = render(
        report([talk, "| Site | Depth |\n|---|---|\n| North | 12 |", "```\ngo()\n```"], "lead")
    )
    assert '"auto"><cite><bdi>Ben</bdi></cite> Storms shut the port.</p>' in page
    assert '"auto"><span> Site </span><span> Depth </span></p>' in page
    assert '"auto">go()</p>' in page
