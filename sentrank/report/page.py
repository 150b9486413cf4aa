"""The report as HTML. All that comes from users is escaped, and only our own script may run."""

import base64
import hashlib
import json
from collections.abc import Iterator
from html import escape
from pathlib import Path
from string import Template

from sentrank import __version__
from sentrank.errors import counted
from sentrank.report.content import HIGHLIGHTED, IN_PHRASE, Document, Report, Sentence

_DEEPEST = 4  # Of the levels that the style sheet tells apart.


def render(report: Report) -> str:
    """The page. It shows the first method without a script; the script adds the rest."""
    script = _asset("page.js")
    names = [escape(document.name) for document in report.documents]
    return Template(_asset("page.html")).substitute(
        version=__version__,
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        extent=extent(report),
        methods="".join(
            f'<label title="{escape(call.method.description)}"><input type="radio" name="method" '
            f'value="{number}"{" checked" * (number == 0)}>{escape(call.label)}</label>'
            for number, call in enumerate(report.calls)
        ),
        contents="".join(
            f'<a href="#d{number}" dir="auto">{name}</a>' for number, name in enumerate(names)
        ),
        documents="\n".join(
            line
            for number, document in enumerate(report.documents)
            for line in _document(number, document, report.level)
        ),
    )


def extent(report: Report) -> str:
    """How much of the input is shown."""
    shown = len(report.documents)
    if shown == report.total:
        return counted(shown, report.noun)
    return f"the first {shown:,} of {counted(report.total, report.noun)}"


def _document(number: int, document: Document, level: str) -> Iterator[str]:
    facts = [counted(len(document.sentences), level)]
    if document.edges:
        facts.append("induced structure" if document.induced else "given structure")
    if document.query:
        facts.append(f"query: <bdi>{escape(document.query)}</bdi>")
    facts += (f"not in the text: <mark><bdi>{escape(t)}</bdi></mark>" for t in document.missing)
    yield f'<article id="d{number}"><h2><bdi>{escape(document.name)}</bdi></h2>'
    yield f'<p class="facts">{" · ".join(facts)}</p>'
    if document.phrases:
        phrases = (f"<u><bdi>{escape(phrase)}</bdi></u>" for phrase in document.phrases)
        yield f'<p class="facts">{" · ".join(phrases)}</p>'
    edges = f' data-edges="{_json(document.edges)}"' if document.edges else ""
    yield f'<div class="text"{edges}><ol>'
    paragraph, page = 0, 0
    for sentence in document.sentences:
        yield _sentence(sentence, sentence.paragraph != paragraph, sentence.shape.page != page)
        paragraph, page = sentence.paragraph, sentence.shape.page
    yield "</ol></div></article>"


def _sentence(sentence: Sentence, opens: bool, turns_page: bool) -> str:
    verdicts = [
        (f"{score:.{2 if abs(score) < 1000 else 0}f}", rank, round(shade, 2), chosen)
        for score, rank, shade, chosen in sentence.verdicts
    ]
    score, rank, shade, chosen = verdicts[0]
    shape = sentence.shape
    kind = "record" if shape.kind == "row" and len(sentence.cells) < 2 else shape.kind
    states = {"opens": opens, "chosen": chosen, "first": shape.is_first, kind: True}
    classes = " ".join(name for name, holds in states.items() if holds)
    labels = [sentence.source, f"page {shape.page}" if turns_page and shape.page else None]
    label = " · ".join(filter(None, labels))
    source = f' data-source="{escape(label)}"' if label else ""
    level = f' data-level="{min(shape.level, _DEEPEST)}"' if shape.level else ""
    return (
        f'<li class="{classes}" style="--shade:{shade}"{source}{level} '
        f"data-verdicts='{_json(verdicts)}'>"
        f'<b>{rank}</b><p dir="auto">{_text(sentence)}</p><span>{score}</span></li>'
    )


def _text(sentence: Sentence) -> str:
    cells = ["".join(_marked(*piece) for piece in cell) for cell in sentence.cells]
    if len(cells) > 1:
        return "".join(f"<span>{cell}</span>" for cell in cells)
    speaker = sentence.shape.speaker
    return f"<cite><bdi>{escape(speaker)}</bdi></cite> {cells[0]}" if speaker else cells[0]


def _marked(text: str, marks: int) -> str:
    text = f"<u>{escape(text)}</u>" if marks & IN_PHRASE else escape(text)
    return f"<mark>{text}</mark>" if marks & HIGHLIGHTED else text


def _json(numbers: object) -> str:
    return json.dumps(numbers, separators=(",", ":"))


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
