"""A web page's article, without the menus, notices and comments around it.

trafilatura says what the article is. The blocks stay the page's own, since its tree has no marks,
captions or hidden elements, and cuts some paragraphs up.
"""

import re
import sys
import unicodedata
import warnings
from collections import Counter
from contextlib import ExitStack
from itertools import compress
from typing import Any

from sentrank.errors import import_extra, warn
from sentrank.io.documents.document import Block, Document
from sentrank.io.documents.html import Passage, page_text, passages_of, whole_page

MOST_TAGS = 50_000  # Finding the article takes more than linear time in them.

# A page without these was not made from a site's template, so all of it is content.
_TEMPLATE = re.compile(r"<(?:article|figure|main)[\s>]|\s(?:class|id) ?= ?[\"'\w]", re.IGNORECASE)
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\d\u0e00-\u0eff\u3040-\u9fff]+")
_SHINGLE = 4  # Words. A shorter block could lie in the article by chance.
_LEAST_SHARE, _MOST_LINKED = 0.6, 0.2
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]?$")
_PARTS = ("heading", "row", "code", "caption", "note")  # trafilatura drops many of these.


def read_main_content(content: str | bytes, place: str, encoding: str | None) -> Document:
    html = page_text(content, place, encoding)
    passages = passages_of(html, place)
    if not _TEMPLATE.search(html):
        return whole_page(passages)
    if html.count("<") > MOST_TAGS:
        warn(f"{place}: it has over {MOST_TAGS:,} tags, so all of its prose is read")
        return whole_page(passages)
    article = _trafilatura().extract(html, include_comments=False) or ""
    kept = _found_in(article, passages)
    if not any(kept):
        return whole_page(passages)
    _add_siblings(passages, kept)
    _fill_gaps(passages, kept)
    _add_parts(passages, kept)
    blocks = [*map(_block, compress(passages, kept))]
    while len(blocks) > 1 and blocks[-1].kind == "heading":  # What stood under it was left out.
        blocks.pop()
    return Document.of(blocks)


def _trafilatura() -> Any:
    # Only the first import touches the filters, as that is not safe among threads.
    with ExitStack() as stack:
        if "trafilatura" not in sys.modules:  # It tries a proxy library, which we never use.
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", "SOCKS support")
        return import_extra("trafilatura", "markup", "finding the main content of HTML")


def _found_in(article: str, passages: list[Passage]) -> list[bool]:
    lines = [*map(_words, article.split("\n"))]
    whole_lines = set(filter(None, lines))
    shingles = set(_shingles(tuple(word for line in lines for word in line)))

    def is_found(passage: Passage) -> bool:
        words = _words(passage.block.text)
        own = _shingles(words)
        if words in whole_lines or not own:
            return words in whole_lines
        return sum(map(shingles.__contains__, own)) >= _LEAST_SHARE * len(own)

    found = [*map(is_found, passages)]
    # A menu or a teaser may repeat words of the article, which itself may lie in an <aside>.
    sizes = Counter[bool]()
    for passage, is_kept in zip(passages, found, strict=True):
        sizes[passage.scope.region == "margin"] += is_kept * len(passage.block.text)
    if sizes[True] > sizes[False]:
        return found
    return [f and p.scope.region != "margin" for p, f in zip(passages, found, strict=True)]


def _add_siblings(passages: list[Passage], kept: list[bool]) -> None:
    """Add the text that stands in the page's template just as the article's sentences do.

    trafilatura takes one <article> of several, and drops sections by words in their ids.
    """
    templates = {
        passage.scope.template
        for passage, keep in zip(passages, kept, strict=True)
        if keep and _is_sentence(passage)
    }
    known = {passage.scope.section for passage, keep in zip(passages, kept, strict=True) if keep}
    alike = [each.scope.template in templates and _is_sentence(each) for each in passages]
    dropped = {each.scope.section for each in compress(passages, alike)} - known
    for index, passage in enumerate(passages):
        is_in_dropped = passage.scope.section in dropped and passage.scope.region != "margin"
        kept[index] |= alike[index] or (is_in_dropped and not _is_links(passage))


def _fill_gaps(passages: list[Passage], kept: list[bool]) -> None:
    """Add what stands between two passages of the article in their own element."""
    last: dict[int, int] = {}
    for index in compress(range(len(kept)), kept):
        last[passages[index].scope.section] = index
    begun = set()
    for index, passage in enumerate(passages):
        section = passage.scope.section
        if kept[index]:
            begun.add(section)
        elif section in begun and index < last[section] and passage.scope.region != "margin":
            kept[index] = not _is_pointer(passage)


def _add_parts(passages: list[Passage], kept: list[bool]) -> None:
    """Add the headings above the article's text, and the lists, tables and the like beside it."""
    indexes = range(len(passages))
    for order, step in ((indexes[1:], -1), (indexes[-2::-1], 1)):
        for index in order:
            block, scope, _ = passage = passages[index]
            if kept[index] or not kept[index + step] or scope.region == "margin":
                continue
            if block.kind == "item":
                is_beside = scope.section == passages[index + step].scope.section
                kept[index] = step < 0 and is_beside and not passage.linked
            elif block.kind in _PARTS and (step > 0 or block.kind != "heading"):
                kept[index] = block.kind == "note" or not _is_links(passage)


def _block(passage: Passage) -> Block:
    is_aside = passage.block.kind == "paragraph" and _is_pointer(passage)
    return passage.block._replace(kind="aside") if is_aside else passage.block


def _is_pointer(passage: Passage) -> bool:
    """A line that is little more than a link, such as "Read more: …", is no part of the story."""
    return passage.linked > (1 - _MOST_LINKED) * len(passage.block.text)


def _is_sentence(passage: Passage) -> bool:
    """Teasers for other pages are mostly items, or are in good part links."""
    text, kind, *_ = passage.block
    is_own = kind == "paragraph" and passage.linked <= _MOST_LINKED * len(text)
    return is_own and bool(_SENTENCE_END.search(text[-2:]))


def _is_links(passage: Passage) -> bool:
    return 2 * passage.linked > len(passage.block.text)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text.replace("\xad", ""))))


def _shingles(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [*zip(*(words[start:] for start in range(_SHINGLE)), strict=False)]
