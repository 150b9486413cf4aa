"""The blocks of HTML, from the events of lxml's parser."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from sentrank.errors import InputError, excerpt, warn
from sentrank.io.documents.charsets import decode_page
from sentrank.io.documents.document import Block, Document
from sentrank.io.documents.grids import Cell, span_of, table_blocks
from sentrank.io.documents.html_repair import repaired, start_of_unended
from sentrank.io.documents.html_scopes import BLOCKS, Page, Scope
from sentrank.io.documents.plain import is_prose, plain_blocks, text_of
from sentrank.io.documents.runs import Run, block_of, operand, power, superscript
from sentrank.threads import drain

MAX_DEPTH = 5000  # For each end tag, the parser searches the open elements.

_FED_BYTES = 1 << 16
_LAST = "end-of-page"  # An element that we add, to see whether the parser gets there.
_MARGIN_RATIO, _SHORTEST_ARTICLE = 10, 1000
_RESHAPED = {"sup", "msqrt"}
_LONGEST_CALL = 24  # Characters of a raised link that calls a note.


class Passage(NamedTuple):
    block: Block
    scope: Scope
    linked: int = 0  # How many of its characters are links.


def read_html(content: str | bytes, place: str, encoding: str | None) -> Document:
    return whole_page(passages_of(page_text(content, place, encoding), place))


def page_text(content: str | bytes, place: str, encoding: str | None) -> str:
    text = content if isinstance(content, str) else decode_page(content, place, encoding)
    return text_of(text, place, encoding)


def whole_page(passages: list[Passage]) -> Document:
    """Menus, side bars and footers count only where nearly all of a page's prose is in them."""
    body = [each for each in passages if each.scope.region != "margin"]
    own, whole = (sum(len(p.block.text) - p.linked for p in some) for some in (body, passages))
    is_in_margin = not body or whole > max(_MARGIN_RATIO * own, _SHORTEST_ARTICLE)
    blocks = deque(each.block for each in (passages if is_in_margin else body))
    del passages[:], body  # Each block is let go once it is joined, as a page may have millions.
    return Document.of(drain(blocks))


def passages_of(html: str, place: str, is_page: bool = True) -> list[Passage]:
    data = f"{repaired(html, is_page)}<{_LAST}>".encode(errors="replace")
    events = _Events(Page(html))
    parser = etree.HTMLParser(target=events, encoding="utf-8", huge_tree=True)
    for start in range(0, len(data), _FED_BYTES):
        parser.feed(data[start : start + _FED_BYTES])
    parser.close()
    if not events.is_whole:
        cut = start_of_unended(html)
        line = html.count("\n", 0, cut) + 1
        warn(f"{place}, line {line}: {excerpt(html[cut:])} never ends, so the rest is left out")
    return events.passages


@dataclass(slots=True)
class _Element:
    tag: str
    scope: Scope
    first_run: int
    blocks_before: int
    linked_before: int
    children: int = 0


@dataclass(slots=True)
class _Table:
    start: int
    is_layout: bool
    # For each cell: its first passage, the columns and rows that it spans, and if it is a header.
    rows: list[list[tuple[int, int, int, bool]]] = field(default_factory=list)
    is_in_head: bool = False


class _Events:
    """A target for the parser. A tree would lose what lies deeper than libxml2's own limit."""

    def __init__(self, page: Page) -> None:
        self.passages: list[Passage] = []
        self.is_whole = False
        self._page, self._open = page, [_Element("", Scope(), 0, 0, 0)]
        self._tables: list[_Table] = []
        self._runs: list[Run] = []
        self._linked = self._blocks = self._breaks = 0
        self._has_code_tag = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > MAX_DEPTH + 3:
            raise InputError(f"its elements are nested over {MAX_DEPTH:,} deep")
        self.is_whole |= tag == _LAST
        tag = tag.rpartition(":")[2]
        parent = self._open[-1]
        parent.children += 1
        scope = self._page.scope_in(tag, attributes, parent.scope)
        if tag in BLOCKS and not parent.scope.is_unread:
            self._end_block(parent.scope)
        if not scope.is_unread:
            if tag == "br":
                self._break_line(scope)
            elif tag in ("table", "thead", "tbody", "tfoot", "tr", "td", "th"):
                self._start_in_table(tag, attributes)
            self._has_code_tag |= tag == "code"
        self._open.append(_Element(tag, scope, len(self._runs), self._blocks, self._linked))

    def end(self, _: str) -> None:
        element = self._open.pop()
        if element.scope.is_unread:
            return
        parent = self._open[-1]
        if element.tag in BLOCKS:
            self._end_block(element.scope)
            if element.tag == "table":
                self._end_table(element.scope)
        elif element.tag == "thead" and self._tables:
            self._tables[-1].is_in_head = False
        elif element.tag in _RESHAPED or parent.tag in ("msup", "msubsup", "mfrac"):
            self._reshape(element, parent)

    def data(self, text: str) -> None:
        scope = self._open[-1].scope
        if scope.is_unread:
            return
        if is_blank := text.isspace():
            if not self._runs:
                return
        else:
            self._breaks = 0
        if scope.kind != "code":
            text = " " if is_blank else text.replace("\n", " ")
        self._runs.append(Run(text, (None,) if scope.is_marked else ()))
        self._linked += len(text.strip()) if scope.is_link else 0

    def close(self) -> None:
        self._end_block(Scope())

    def _break_line(self, scope: Scope) -> None:
        self._breaks += 1
        if self._breaks > 1 and scope.kind != "code":
            self._end_block(scope)
        else:
            self._runs.append(Run("\n"))

    def _end_block(self, scope: Scope) -> None:
        if not self._runs:
            return
        if scope.kind == "code" and self._open[-1].scope.kind == "code":
            if not self._runs[-1].text.endswith("\n"):  # Some sites give each line an element.
                self._runs.append(Run("\n"))
            return
        block = block_of(self._runs, scope.kind, scope.level)
        if scope.kind == "code" and not self._has_code_tag and is_prose(block.text):
            found = [block._replace(kind="paragraph")] if block.marks else plain_blocks(block.text)
            self.passages += [Passage(each, scope) for each in found]
        elif block.text:
            self.passages.append(Passage(block, scope, self._linked))
        self._runs, self._linked, self._has_code_tag = [], 0, False
        self._blocks += 1

    def _reshape(self, element: _Element, parent: _Element) -> None:
        """Write a power, a root or a fraction on one line."""
        runs, first = self._runs, element.first_run
        if element.blocks_before != self._blocks or first >= len(runs):
            return
        text = "".join(run.text for run in runs[first:])
        if element.tag == "sup":
            is_call = self._linked > element.linked_before and len(text) <= _LONGEST_CALL
            text = "" if is_call else superscript(text, runs[first - 1].text if first else "")
        elif element.tag == "msqrt":
            text = f"√{operand(text.strip())}"
        if parent.tag == "mfrac":
            text = "/" * (parent.children > 1) + operand(text.strip())
        elif (parent.tag, parent.children) in (("msup", 2), ("msubsup", 3)):
            text = power(text.strip())
        runs[first:] = [Run(text, runs[first].readers)]

    def _start_in_table(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "table":
            for outer in self._tables[-1:]:
                outer.is_layout = True
            is_layout = attributes.get("role") in ("presentation", "none")
            self._tables.append(_Table(len(self.passages), is_layout))
        elif self._tables:
            table = self._tables[-1]
            if tag in ("thead", "tbody", "tfoot"):
                table.is_in_head = tag == "thead"
            elif tag == "tr" or not table.rows:
                table.rows.append([])
            if tag in ("td", "th"):
                spans = span_of(attributes.get("colspan")), span_of(attributes.get("rowspan"))
                table.rows[-1].append((len(self.passages), *spans, tag == "th" or table.is_in_head))

    def _end_table(self, scope: Scope) -> None:
        table = self._tables.pop()
        rows = [row for row in table.rows if row]
        if table.is_layout or not rows:
            return
        starts = [start for row in rows for start, *_ in row]
        stops, blocks = iter([*starts[1:], len(self.passages)]), self.passages
        cells = [
            [
                Cell([each.block for each in blocks[start : next(stops)]], columns, height)
                for start, columns, height, _ in row
            ]
            for row in rows
        ]
        # The corner above the rows' own headers is often an ordinary cell.
        has_header = all(is_header for *_, is_header in rows[0][1:] or rows[0])
        own = {id(each.block): each for each in self.passages[starts[0] :]}
        linked = sum(each.linked for each in own.values())
        share = linked / max(sum(len(each.block.text) for each in own.values()), 1)
        self.passages[starts[0] :] = [
            own.get(id(block)) or Passage(block, scope, int(share * len(block.text)))
            for block in table_blocks(cells, has_header)
        ]
