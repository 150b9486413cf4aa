"""HTML cut down, in one pass, to its text and the tags that divide it into blocks.

The standard's parser lets one unclosed tag swallow a page, takes no notice of XHTML's `<title/>`,
and copies unclosed formatting tags into every later paragraph. It meets none of that in an outline.
"""

import re
from collections import defaultdict
from functools import cache
from html import escape


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


BLOCKS = names(
    """address article blockquote caption center dd details div dl dt fieldset figcaption figure
    form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main ol p pre section summary table td th tr
    ul"""
)
VOID = names("area base br col embed hr img input link meta param source track wbr")
_RAW_TEXT = names("iframe noembed noframes script style textarea title xmp")
_CODE = names("script style")
_MARGINS = names("aside footer nav")
_WIDGETS = names(
    "annotation audio button canvas datalist noscript object select svg template video"
)
NO_PROSE = _RAW_TEXT | _MARGINS | _WIDGETS
READINGS = names("rp rt")
_HIDING = NO_PROSE | READINGS
_END_OPTIONAL = READINGS | names("caption colgroup dd dt li p rb rtc tbody td tfoot th thead tr")
_KEPT = BLOCKS | _MARGINS | _END_OPTIONAL | names("br dialog dir listing menu ruby search")
_FRAME = names("body head html")
_PARAGRAPHS = names("h1 h2 h3 h4 h5 h6 p")

# Every alternative matches where it starts, so no stretch of the page is searched twice.
_MARKUP = re.compile(
    r"""<(?: (/?) ([a-zA-Z][^\s/>]*+) ((?: [^>=]++ | =\s*+(?:"[^"]*+"|'[^']*+')?+ )*+) (>?)
        | (!(?=--) | !\[CDATA\[ | !(?i:doctype)[^<>\[]*+\[ | [!?/]) | )""",
    re.VERBOSE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|\S*+))?+""", re.ASCII)
_UNFINISHED_ENTITY = re.compile(r"&#?\w*+\Z", re.ASCII)
_LONGEST_ENTITY = 34
_COMMENT_END = re.compile(r"--!?>")
_CDATA_END = re.compile(r"\]\]>")
_SUBSET_END = re.compile(r"\]\s*+>")
_TAG_END = re.compile(">")
_SCRIPT_MARKS = re.compile(r"<!(?=--)|-->|</?script(?=[\s/>])", re.IGNORECASE | re.ASCII)
_BREAK = "<hr>"


def is_hidden(attributes: str) -> bool:
    """Whether the attributes of a tag keep its content out of the prose."""
    lowered = attributes.lower()
    return ("hidden" in lowered or "navigation" in lowered) and any(
        found[1] == "hidden"
        or (found[1] == "role" and (found[2] or "").strip("\"'") == "navigation")
        for found in _ATTRIBUTE.finditer(lowered)
    )


class Lookahead:
    """Searches a text, and remembers enough that many unclosed tags do not each search its rest."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._last: dict[re.Pattern[str], tuple[int, re.Match[str] | None]] = {}

    def search(self, pattern: re.Pattern[str], start: int) -> re.Match[str] | None:
        searched_from, found = self._last.get(pattern, (start + 1, None))
        if start < searched_from or (found and found.start() < start):
            found = pattern.search(self._text, start)
            self._last[pattern] = start, found
        return found

    def end_tag(self, name: str, start: int) -> re.Match[str] | None:
        """The next tag of this name, if it is an end tag. Start tags in quotes do not count."""
        tags = _pattern(rf"""<(?:(/)|(?<!["']<)){name}(?=[\s/>])[^<>]*+>?""")
        found = self.search(tags, start)
        return found if found and found[1] else None


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.ASCII)


def _closes_itself(attributes: str) -> bool:
    """The slash of `<a href=/news/>` belongs to the address."""
    return attributes.endswith("/") and all(
        found.end() < len(attributes) for found in _ATTRIBUTE.finditer(attributes)
    )


class Outline:
    """`pieces` holds the text and the tags of blocks. These have two attributes at most: `hidden`
    where there is no prose, and `open` on a table that never ends and may hold the page's rest.
    """

    def __init__(self, html: str, *, is_page: bool) -> None:
        self.pieces: list[str] = []
        self.cut_at: int | None = (
            None  # Where the tag, comment or script starts that a page ends in.
        )
        self._html, self._is_page = html, is_page
        self._may_be_cut = is_page and not html.rstrip().endswith(">")
        # For each name, the open elements: the index of the first piece, and whether it is hidden.
        self._open: defaultdict[str, list[tuple[int, bool]]] = defaultdict(list)
        self._left_out: list[tuple[int, int]] = []
        self._ahead = Lookahead(html)
        self._scripts_nest = True
        self._last_paragraph = -1
        self._scan()
        self._release_unclosed()
        for start, stop in self._left_out:
            self.pieces[start:stop] = [""] * (stop - start)

    def _scan(self) -> None:
        html, position = self._html, 0
        while found := _MARKUP.search(html, position):
            if found.start() > position:
                self._add_text(html[position : found.start()])
            slash, name, attributes, bracket, opener = found.groups()
            position = found.end()
            if opener:
                position = self._pass_declaration(opener, found)
            elif not name:
                self.pieces.append("&lt;")
            elif not bracket:
                self._never_ended(found)
            elif slash:
                self._end(name.lower())
            elif (name := name.lower()) in _RAW_TEXT:
                position = self._pass_raw_text(name, found)
            else:
                self._start(name, attributes)
        self.pieces.append(html[position:])

    def _add_text(self, text: str) -> None:
        # Without the tag between them, "&" and "copy" would make an entity.
        if "&" in text and _UNFINISHED_ENTITY.search(text, max(len(text) - _LONGEST_ENTITY, 0)):
            text += "<!>"
        self.pieces.append(text)

    def _start(self, name: str, attributes: str) -> None:
        pieces = self.pieces
        if name in VOID:
            if name in _KEPT:
                pieces.append(f"<{name}>")
        elif name in _FRAME:
            pieces.append(_BREAK if name == "body" else "")
        elif attributes and _closes_itself(attributes):
            if name in _KEPT:  # What follows `<td/>` in HTML is meant to be in that cell.
                stays_open = name in _END_OPTIONAL and name not in READINGS
                pieces.append(f"<{name}>" if stays_open else f"<{name}></{name}>")
        else:
            hidden = name in _HIDING or (attributes != "" and is_hidden(attributes))
            if name not in _END_OPTIONAL:
                self._open[name].append((len(pieces), hidden))
            if name in _KEPT:
                if name in _PARAGRAPHS:
                    self._last_paragraph = len(pieces)
                pieces.append(f"<{name} hidden>" if hidden else f"<{name}>")

    def _end(self, name: str) -> None:
        start, hidden = opened.pop() if (opened := self._open.get(name)) else (0, False)
        if name in _KEPT:
            self.pieces.append(f"</{name}>")
        elif hidden:
            while self._left_out and self._left_out[-1][1] > start:
                start = min(start, self._left_out.pop()[0])
            self._left_out.append((start, len(self.pieces)))

    def _release_unclosed(self) -> None:
        """Nobody can tell where an element without its end tag was to end, so it hides nothing."""
        for name in _KEPT & self._open.keys():
            for index, hidden in self._open[name]:
                if name in ("pre", "table") and index < self._last_paragraph:
                    self.pieces[index] = _BREAK if name == "pre" else "<table open>"
                elif hidden:
                    self.pieces[index] = _BREAK if name in _MARGINS else f"<{name}>"

    def _pass_declaration(self, opener: str, found: re.Match[str]) -> int:
        """Read past a comment, a doctype or the like. Only CDATA holds text."""
        start = found.end()
        is_comment = opener == "!" and self._html.startswith("--", start)
        if opener == "![CDATA[":
            if end := self._ahead.search(_CDATA_END, start):
                self.pieces.append(escape(self._html[start : end.start()], quote=False))
            return end.end() if end else start
        if is_comment:
            end = self._ahead.search(_COMMENT_END, start)
        else:
            end = self._ahead.search(_SUBSET_END, start) if opener.endswith("[") else None
            end = end or self._ahead.search(_TAG_END, start)
        return end.end() if end else self._never_ended(found)

    def _pass_raw_text(self, name: str, found: re.Match[str]) -> int:
        """Read past an element in which tags are not tags."""
        start, is_empty = found.end(), _closes_itself(found[3])
        if self._is_page and name in _CODE and not is_empty:
            end = self._ahead.search(_pattern(rf"</{name}(?=[\s/>])[^<>]*+>?"), start)
            if end and name == "script" and self._html.find("<!--", start, end.start()) >= 0:
                end = self._end_of_commented_script(start) or end
            return end.end() if end else self._never_ended(found)
        if not (end := self._ahead.end_tag(name, start)):
            if not (is_empty or self._is_page):
                self.pieces.append(escape(found[0], quote=False))
            return start
        if name == "xmp":
            self.pieces.append(f"<p>{escape(self._html[start : end.start()], quote=False)}</p>")
        return end.end()

    def _end_of_commented_script(self, start: int) -> re.Match[str] | None:
        """Between `<!--` and `-->`, a script may write another, end tag and all."""
        in_comment = in_other = False
        while self._scripts_nest and (mark := _SCRIPT_MARKS.search(self._html, start)):
            start, kind = mark.end(), mark[0][:2]
            if kind == "</" and not in_other:
                return self._ahead.search(_TAG_END, start)
            in_comment = kind == "<!" or (in_comment and kind != "--")
            in_other = in_other if kind == "<!" else in_comment and kind != "</"
        self._scripts_nest = False  # On this page, that reading would swallow all the rest.
        return None

    def _never_ended(self, found: re.Match[str]) -> int:
        """The rest of a page that was cut short is code. Elsewhere, what was found is text."""
        if self._may_be_cut:
            self.cut_at = found.start()
            return len(self._html)
        self.pieces.append(escape(found[0], quote=False))
        return found.end()
