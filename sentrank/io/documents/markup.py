"""The prose of HTML and Markdown, as paragraphs with a blank line between them."""

import re
from types import ModuleType
from typing import Any

from sentrank.errors import InputError, excerpt, import_extra, warn
from sentrank.io.documents.html_outline import BLOCKS, Outline
from sentrank.io.documents.markdown_mentions import keep_mentions

MAX_HTML_DEPTH = 5000  # The standard's parser takes time in the square of the depth.
MAX_MARKDOWN_DEPTH = 60

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n[\w\"-]+ *[:=](?s:.*?)\n(\1|\.\.\.)[ \t]*$", re.M)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BREAKS = re.compile(r" ?\n[ \n]*\n ?")


def parsers() -> tuple[ModuleType, ModuleType]:
    """The libraries for HTML and for Markdown, or an InputError that says how to get them."""
    purpose = "reading HTML and Markdown"
    import_extra("w3lib.encoding", "markup", purpose)
    html = import_extra("selectolax.lexbor", "markup", purpose)
    return html, import_extra("markdown_it", "markup", purpose)


def markdown_prose(text: str) -> str:
    parser = parsers()[1].MarkdownIt("commonmark", {"maxNesting": MAX_MARKDOWN_DEPTH})
    parser.enable(["table", "strikethrough"]).use(keep_mentions)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    front_matter = _FRONT_MATTER.match(text)
    tokens = parser.parse(text[front_matter.end() :] if front_matter else text)
    if any(token.level >= MAX_MARKDOWN_DEPTH - 1 for token in tokens):  # It drops what is deeper.
        raise InputError(f"its lists or quotes are nested over {MAX_MARKDOWN_DEPTH // 2} deep")
    body = _body(Outline(parser.renderer.render(tokens, parser.options, {}), is_page=False))
    return _paragraphs(body, _code_and_data(body))


def html_prose(text: str, place: str = "the page") -> str:
    outline = Outline(text, is_page=True)
    if (cut := outline.cut_at) is not None:
        line = text.count("\n", 0, cut) + 1
        warn(f"{place}, line {line}: {excerpt(text[cut:])} never ends, so the rest is left out")
    body = _body(outline)
    # A page with nothing else keeps its text in <pre> or in a table.
    return _paragraphs(body, _code_and_data(body)) or _paragraphs(body, [])


def _body(outline: Outline) -> Any:
    if len(outline.pieces) > MAX_HTML_DEPTH:
        _check_depth(outline.pieces)
    return _parsed("".join(outline.pieces))


def _parsed(html: str) -> Any:
    return parsers()[0].LexborHTMLParser(f"<!doctype html><body>{html}").body


def _check_depth(pieces: list[str]) -> None:
    """Parse a stretch at a time, inside the elements that the one before left open.

    Only the parser knows which tags end others, and a stretch is too short to hold it up.
    """
    still_open: list[str] = []
    for start in range(0, len(pieces), MAX_HTML_DEPTH):
        stretch = "".join([*reversed(still_open), *pieces[start : start + MAX_HTML_DEPTH]])
        node = _parsed(f"{stretch}<script></script>").css_first("script")  # It may stand anywhere.
        still_open = []
        while (node := node.parent).tag != "body":
            still_open.append(f"<{node.tag}>")
        if len(still_open) > MAX_HTML_DEPTH:
            raise InputError(f"its elements are nested over {MAX_HTML_DEPTH:,} deep")


def _code_and_data(body: Any) -> list[Any]:
    tables = (cell.parent.parent.parent for cell in body.css("th"))
    return [*body.css("pre"), *(table for table in tables if "open" not in table.attributes)]


def _paragraphs(body: Any, left_out: list[Any]) -> str:
    skipped = {node.mem_id for node in [*body.css("[hidden]"), *left_out]}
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
        edge = "\n\n" if tag in BLOCKS else ""
        pieces.append("\n" if tag == "br" else edge)
        if node.mem_id not in skipped:
            stack += [(edge, False), (node.child, preformatted or tag == "pre")]
    paragraphs = _BREAKS.split(re.sub(r"[ \t\r\f]+", " ", "".join(pieces)))
    lines = (
        paragraph.strip().replace(" \n", "\n").replace("\n ", "\n") for paragraph in paragraphs
    )
    return "\n\n".join(filter(None, lines))
