"""What an element of HTML means for the text inside it: its kind, and whether it is shown."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import count
from typing import Any, Literal, NamedTuple

from sentrank.schema import BlockKind


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = HEADINGS.keys() | names(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form header hgroup hr legend li listing main menu nav ol p pre section
    summary table td th tr ul xmp"""
)
RAW_TEXT = names("iframe noembed noframes script style textarea title")
_MARGINS = names("aside footer nav")
_WIDGETS = names("audio button canvas datalist noscript object select svg template video")
CONCEALING = RAW_TEXT | _MARGINS | _WIDGETS
_UNREAD = RAW_TEXT | names("annotation annotation-xml del rp rt s strike")
_LISTS = names("dir menu ol ul")
_KINDS: dict[str, BlockKind] = {"caption": "caption", "figcaption": "caption", "address": "aside"}
_KINDS |= dict.fromkeys(("pre", "listing", "xmp"), "code")

_UNSEEN_STYLE = re.compile(
    r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|mso-hide\s*:\s*all"
    r"|text-decoration(-line)?\s*:[^;:]*line-through)",
    re.IGNORECASE,
)
_SEEN_STYLE = re.compile(r"(?<![\w-])(display\s*:\s*+(?!none)|visibility\s*:\s*visible)", re.I)
# For screen readers, the sign beside a heading, and the second rendering of a formula.
_UNSEEN_CLASSES = names(
    "sr-only visually-hidden visuallyhidden screen-reader-text headerlink mw-editsection katex-html"
)
_KINDS_BY_NAME: dict[str, BlockKind] = {
    **dict.fromkeys(names("footnote footnotes endnote endnotes rearnote rearnotes"), "note"),
    **dict.fromkeys(names("caption wp-caption-text"), "caption"),
    **dict.fromkeys(names("bibliography references reflist toc copyright-page"), "aside"),
    **dict.fromkeys(names("gmail_signature moz-signature"), "aside"),
}
_FURNITURE = re.compile(
    r"comment(?!ary)|cookie|consent|newsletter|(foot|head)er$|sidebar|banner|(\b|_)(nav|menu|ads?)\b",
    re.IGNORECASE,
)
_MARGIN_ROLES = ("navigation", "contentinfo", "complementary")
_CONCEALING_TAG = re.compile(rf"<(/?)({'|'.join(_MARGINS | _WIDGETS)})(?=[\s>])[^<>]*+(?<!/)>")
_STYLE_SHEET = re.compile(r"<style\b([^<>]*+)>([^<]*+)", re.IGNORECASE)
_CSS_COMMENT = re.compile(r"/\*(?s:.*?)(?:\*/|\Z)")
_CSS_PIECE = re.compile(r"([^{}]*+)([{}]|\Z)")
_SIMPLE_SELECTOR = re.compile(r"[a-z\d]*[.#][\w-]+")
_SELECTOR_NAME = re.compile(r"[.#][\w-]+")


class Scope(NamedTuple):
    kind: BlockKind = "paragraph"
    level: int | None = None
    lists: int = 0  # How many it lies in.
    is_unread: bool = False
    is_marked: bool = False
    is_link: bool = False
    region: Literal["body", "margin", "quotation"] = "body"
    section: int = 0  # The number of the nearest article, section or div.
    template: int = 0  # The same for all blocks whose ancestors have the same tags and classes.


class Page:
    """What must be known of a whole page to judge its elements."""

    def __init__(self, html: str) -> None:
        tags = Counter(_CONCEALING_TAG.findall(html.lower()))
        # Nobody can tell where an element without its end tag was to end, so it hides nothing.
        unclosed = {name for (_, name) in tags if tags["", name] > tags["/", name]}
        self._unread, self._margins = _UNREAD | (_WIDGETS - unclosed), _MARGINS - unclosed
        self._unseen, self._sections = _unseen_selectors(html), count(1)
        self._plain = Scope(), Scope()  # The parent and the scope of the last plain <p>.

    def scope_in(self, tag: str, attributes: Mapping[str, str], outer: Scope) -> Scope:
        if outer.is_unread or tag in ("html", "body"):  # Scripts reveal a body that starts hidden.
            return outer
        classes = attributes.get("class", "").split() if attributes else []
        if tag in self._unread or (attributes and self._is_unseen(tag, attributes, classes)):
            return outer._replace(is_unread=True)
        if tag == "p" and not attributes:  # Siblings share one, which saves time and memory.
            if self._plain[0] is not outer:
                self._plain = outer, outer._replace(**self._changes(tag, {}, [], outer))
            return self._plain[1]
        if tag in BLOCKS:
            return outer._replace(**self._changes(tag, attributes, classes, outer))
        if tag == "mark":
            return outer._replace(is_marked=True)
        if tag != "a" or "href" not in attributes:
            return outer
        is_to_itself = outer.kind == "heading" and attributes["href"].startswith("#")
        return outer._replace(is_link=not is_to_itself)

    def _is_unseen(self, tag: str, attributes: Mapping[str, str], classes: list[str]) -> bool:
        style = attributes.get("style", "")
        role = attributes.get("epub:type") or attributes.get("role", "").removeprefix("doc-")
        if tag in ("a", "span") and role in ("pagebreak", "noteref"):
            return True
        if tag == "dialog" and "open" not in attributes:
            return True
        if attributes.get("hidden", "until-found") != "until-found":
            return True
        if style and _UNSEEN_STYLE.search(style):
            return "mathml" not in attributes.get("class", "")  # A picture stands in for it.
        if self._unseen and not _SEEN_STYLE.search(style):
            own = [f"#{attributes.get('id')}", *(f".{name}" for name in classes)]
            if any(name in self._unseen or tag + name in self._unseen for name in own):
                return True
        return not _UNSEEN_CLASSES.isdisjoint(classes)

    def _changes(
        self, tag: str, attributes: Mapping[str, str], classes: list[str], outer: Scope
    ) -> dict[str, Any]:
        role, name = attributes.get("role", ""), attributes.get("id", "")
        style = classes[0].rstrip("0123456789") if classes else ""
        # Ids and further classes mostly name an instance, as in "post-17 category-news".
        is_furniture = _FURNITURE.search(name) is not None
        changes: dict[str, Any] = {"template": hash((outer.template, tag, style, is_furniture))}
        said = [*classes, role.removeprefix("doc-"), *attributes.get("epub:type", "").split()]
        kind = _KINDS.get(tag) or next(filter(None, map(_KINDS_BY_NAME.get, said)), None)
        if kind is not None:
            changes |= {"kind": kind, "level": None}
        elif tag in HEADINGS and outer.kind != "aside":
            changes |= {"kind": "heading", "level": HEADINGS[tag]}
        elif tag == "li" and outer.kind in ("paragraph", "item", "heading"):
            changes |= {"kind": "item", "level": max(outer.lists, 1)}
        elif tag == "p" and outer.kind in ("heading", "code"):  # That was never closed.
            changes |= {"kind": "paragraph", "level": None}
        if tag in ("article", "section", "div"):
            changes["section"] = next(self._sections)
        elif tag in _LISTS:
            changes["lists"] = outer.lists + 1
        if (tag in self._margins or role in _MARGIN_ROLES) and (kind or outer.kind) != "note":
            changes["region"] = "margin"
        elif tag == "blockquote" and outer.region == "body":
            changes["region"] = "quotation"
        return changes


def _unseen_selectors(html: str) -> set[str]:
    """The classes and ids that the page's own style sheets hide on every screen, and never show."""
    unseen, seen = set[str](), set[str]()
    for attributes, sheet in _STYLE_SHEET.findall(html):
        opened = ["@media print"] if "print" in attributes else []
        for text, brace in _CSS_PIECE.findall(_CSS_COMMENT.sub("", sheet)):
            if brace == "{":
                opened.append(text.rpartition(";")[2])
            elif opened:
                selectors = opened.pop()
                if not opened and _UNSEEN_STYLE.search(text):
                    unseen.update(map(str.strip, selectors.split(",")))
                elif _SEEN_STYLE.search(text):
                    seen.update(_SELECTOR_NAME.findall(selectors))
    simple = filter(_SIMPLE_SELECTOR.fullmatch, unseen)
    return {each for each in simple if seen.isdisjoint(_SELECTOR_NAME.findall(each))}
