"""The prose of HTML and Markdown, as paragraphs with a blank line between them."""

import re
from collections import Counter
from contextlib import suppress
from types import ModuleType
from typing import Any

from sentrank.errors import InputError, import_extra
from sentrank.io.files.encodings import decode

MAX_HTML_DEPTH = 5000  # The standard's parser takes time in the square of the depth.
MAX_MARKDOWN_DEPTH = 60

_NO_PROSE = (
    "script, style, template, noscript, iframe, object, svg, canvas, audio, video, nav, footer, "
    "aside, button, select, textarea, datalist, rt, rp, annotation, [hidden], [role=navigation]"
)
_CODE_AND_DATA = "pre, table:has(> * > tr > th)"
_BLOCKS = frozenset(
    """address article blockquote caption center dd details div dl dt fieldset figcaption figure
    form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main ol p pre section summary table td th tr
    ul""".split()  # noqa: SIM905
)
# These hold nothing, or end by themselves where the next one starts.
_NEVER_DEEP = frozenset(
    "a area base br col dd dt embed hr img input li link meta option p source td th tr wbr".split()  # noqa: SIM905
)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*+)")
_CHARSET = re.compile(rb"""<meta[^>]{0,200}charset\s*=\s*["']?([\w.-]+)""", re.IGNORECASE)
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t\r]*\n[\w\"-]+ *[:=](?s:.*?)\n(\1|\.\.\.)[ \t\r]*$", re.M
)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BREAKS = re.compile(r" ?\n[ \n]*\n ?")


def parsers() -> tuple[ModuleType, ModuleType]:
    """The libraries for HTML and for Markdown, or an InputError that says how to get them."""
    purpose = "reading HTML and Markdown"
    html = import_extra("selectolax.lexbor", "markup", purpose)
    return html, import_extra("markdown_it", "markup", purpose)


def html_encoding(data: bytes) -> str | None:
    """What a page declares. Editors save UTF-8 and leave the declaration, so that goes first."""
    if declared := _CHARSET.search(data[:4096]):
        with suppress(UnicodeError):
            data.decode()
            return None
        name = declared[1].decode().lower()
        name = "cp1252" if name in ("iso-8859-1", "latin1", "us-ascii") else name  # As browsers do.
        with suppress(InputError):
            return name if "charset" in decode(data, "", name).lower() else None
    return None


def markdown_prose(text: str) -> str:
    parser = parsers()[1].MarkdownIt("commonmark", {"maxNesting": MAX_MARKDOWN_DEPTH})
    parser.enable(["table", "strikethrough"])
    front_matter = _FRONT_MATTER.match(text)
    tokens = parser.parse(text[front_matter.end() :] if front_matter else text)
    if any(token.level >= MAX_MARKDOWN_DEPTH - 1 for token in tokens):  # It drops what is deeper.
        raise InputError(f"its lists or quotes are nested over {MAX_MARKDOWN_DEPTH // 2} deep")
    return _paragraphs(_body(parser.renderer.render(tokens, parser.options, {})), _CODE_AND_DATA)


def html_prose(text: str) -> str:
    body = _body(text)
    # A page with nothing else keeps its text in <pre> or in a table.
    return _paragraphs(body, _CODE_AND_DATA) or _paragraphs(body, _NO_PROSE)


def _body(html: str) -> Any:
    depths: Counter[str] = Counter()
    depth = 0
    for closing, name in _TAG.findall(html):
        if (name := name.lower()) not in _NEVER_DEEP and (depths[name] or not closing):
            depths[name] += -1 if closing else 1
            depth += -1 if closing else 1
            if depth > MAX_HTML_DEPTH:
                raise InputError(f"its elements are nested over {MAX_HTML_DEPTH:,} deep")
    return parsers()[0].LexborHTMLParser(html).body


def _paragraphs(body: Any, left_out: str) -> str:
    if body is None:
        return ""
    skipped = {node.mem_id for node in body.css(f"{_NO_PROSE}, {left_out}")}
    pieces: list[str] = []
    stack: list[tuple[Any, bool]] = [(body.child, False)]  # A node or a break; is it in <pre>?
    while stack:
        node, preformatted = stack.pop()
        if node is None or isinstance(node, str):
            pieces.append(node or "")
            continue
        stack.append((node.next, preformatted))
        tag = node.tag
        if tag == "-text":
            text = node.text_content or ""
            pieces.append(text if preformatted else _SPACES.sub(" ", text))
            continue
        edge = "\n\n" if tag in _BLOCKS else ""
        pieces.append("\n" if tag == "br" else edge)
        if node.mem_id not in skipped:
            stack += [(edge, False), (node.child, preformatted or tag == "pre")]
    paragraphs = _BREAKS.split(re.sub(r"[ \t\r\f]+", " ", "".join(pieces)))
    lines = (
        paragraph.strip().replace(" \n", "\n").replace("\n ", "\n") for paragraph in paragraphs
    )
    return "\n\n".join(filter(None, lines))
