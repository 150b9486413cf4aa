"""Small repairs before libxml2 parses HTML, so that one faulty tag does not cost a page's rest."""

import re
from html import escape

from sentrank.io.documents.html_scopes import RAW_TEXT

# libxml2 ends these only where no other tag is open in them, and would nest them ever deeper.
_IMPLIES_END = re.compile(r"<(p|tr|td)(?=[\s>])", re.IGNORECASE)
_STRUCK = re.compile(r"<(/?)s(?:trike)?(?=[\s>])", re.IGNORECASE)  # It ends these at a <p>.
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_DOCTYPE = re.compile(r"<!DOCTYPE[^<>\[]*+\[[^\]]*+\]\s*>")
_RAW_TAG = re.compile(
    rf"""<(?:(/)|(?<!["']<))({"|".join(sorted(RAW_TEXT))}|plaintext)(?=[\s/>])[^<>]*+>""",
    re.IGNORECASE | re.ASCII,
)


def repaired(html: str, is_page: bool) -> str:
    """In Markdown, which is no page, a tag that never ends is a word."""
    html = _DOCTYPE.sub("", html[:4096], 1) + html[4096:]
    head, end, rest = html.rpartition("]]>")
    html = _CDATA.sub(lambda found: escape(found[1], quote=False), head + end) + rest
    if not is_page or html.rstrip().endswith(">"):  # Otherwise it was cut short.
        head, end, rest = _without_unended(html, is_page).rpartition("-->")
        html = head + end + rest.replace("<!--", "&lt;!--")
    return _IMPLIES_END.sub(r"</\1><\1", _STRUCK.sub(r"<\1del", html))


def start_of_unended(html: str) -> int:
    """Where the comment, script or tag starts that a page ends in."""
    ends = {"<!--": "-->"} | {f"<{name}": f"</{name}" for name in RAW_TEXT}
    lowered = re.sub("[A-Z]+", lambda found: found[0].lower(), html)
    starts = (lowered.find(start, lowered.rfind(end) + 1) for start, end in ends.items())
    return min((start for start in starts if start >= 0), default=max(html.rfind("<"), 0))


def _without_unended(html: str, is_page: bool) -> str:
    """Take out the start tags of raw text that no end tag answers."""
    pieces, stop, answered = [], len(html), set()
    for tag in reversed([*_RAW_TAG.finditer(html)]):
        name = tag[2].lower()
        if tag[1]:
            answered.add(name)
        elif name not in answered and not tag[0].endswith("/>"):
            pieces += [html[tag.end() : stop], "" if is_page else escape(tag[0])]
            stop = tag.start()
        elif not (is_page and name in ("script", "style")):  # Code may hold such a tag.
            answered.discard(name)
    return "".join([html[:stop], *reversed(pieces)])
