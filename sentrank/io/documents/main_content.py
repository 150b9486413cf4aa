"""A web page's article, without the menus, notices, captions and comments around it."""

import re
import sys
import warnings
from contextlib import ExitStack
from typing import Any

from sentrank.errors import import_extra, warn
from sentrank.io.documents.markup import html_prose

MOST_TAGS = 50_000  # Finding the article takes more than linear time in them.

# A page without these was not made from a site's template, so all of it is content.
_TEMPLATE = re.compile(r"<(?:article|figure|main)[\s>]|\s(?:class|id) ?= ?[\"'\w]", re.IGNORECASE)
_NO_LETTERS = re.compile(r"\W+")
_TELLING = 30  # Letters. A shorter paragraph could lie in the article by chance.
_LEAST_SHARE = 0.8


def library() -> Any:
    # Only the first import touches the filters, as that is not safe among threads.
    with ExitStack() as stack:
        if "trafilatura" not in sys.modules:  # It tries a proxy library, which we never use.
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", "SOCKS support")
        return import_extra("trafilatura", "markup", "finding the main content of HTML")


def main_prose(html: str, place: str = "the page") -> str:
    """trafilatura says what the article is. Our paragraphs are kept, as it cuts some up."""
    prose = html_prose(html, place)
    if not _TEMPLATE.search(html):
        return prose
    if html.count("<") > MOST_TAGS:
        warn(f"{place}: it has over {MOST_TAGS:,} tags, so all of its prose is read")
        return prose
    found = library().extract(html, fast=True, include_comments=False, include_tables=False) or ""
    lines = [line.strip() for line in found.split("\n") if line.strip()]
    keys = [*map(_letters, lines)]
    whole, known = "".join(keys), set(keys)
    own = ((paragraph, _letters(paragraph)) for paragraph in prose.split("\n\n"))
    kept = [
        (text, key) for text, key in own if key in known or (len(key) >= _TELLING and key in whole)
    ]
    if sum(len(key) for _, key in kept) < _LEAST_SHARE * len(whole):
        return "\n\n".join(lines)
    return "\n\n".join(text for text, _ in kept) or prose


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text)


from sentrank.io.documents.document import Document
from sentrank.io.documents.html import page_text


def read_main_content(content, place, encoding):
    return Document(main_prose(page_text(content, place, encoding), place), [])
