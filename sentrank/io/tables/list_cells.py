"""Lists that a program has printed into a cell of text.

No library reads them all: numpy leaves out the commas, so that Python's own parser joins the items
into one, and DuckDB and Spark leave out the quotes.
"""

import codecs
import json
import re
from contextlib import suppress
from typing import Any

from sentrank.io.validation.from_python import WrongValueError

FIRST_BYTES = list(b"[({c \t\r\n")  # Of a cell that may be a list.
_REMEDY = 'write the list as JSON, such as ["a", "b"], or save the table as Parquet or JSON Lines'
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_WORDS = {"true": True, "false": False} | dict.fromkeys(["none", "null", "<na>", "na"])
_STRING = r"""[ub]?(?P<string>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")"""
_TOKEN = (
    rf"\s*+(?:{_STRING}|(?P<opening>[\[({{])|(?P<gap>\.\.\.|…)(?=[\s,\]])"
    r"|(?P<call>array|list|Decimal|(?:np|numpy)\.\w+)\("
    r"|(?P<word>(?i:true|false|none|null|<na>|na|[-+]?(?:nan|inf|(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?)))"
)
_PRINTED = re.compile(_TOKEN + r"(?=[\s,:\])}]))", re.DOTALL)
_HALF_QUOTED = re.compile(_TOKEN + r"(?=[,\]}])|(?P<bare>[^,\[\]{}'\"]++))", re.DOTALL)
_AFTER = re.compile(r"(\s*+,)?\s*+(.?)", re.DOTALL)
_CALL_END = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+\)")  # Past `dtype` and `shape`.
_ESCAPE = re.compile(r"""\\(?:[\\'"abfnrtv]|x\w\w|u\w{4}|U\w{8})""", re.ASCII)
# A tuple, a set, a PostgreSQL array or an R vector. Prose too may be quoted in parentheses.
_OTHER_START = re.compile(r"""(?:c?\(|\{)\s*['"]""")
_QUOTED_ITEMS = re.compile(rf"""\[\s*+(?:{_STRING}[\s,]*+['"]|['"][^\]]*(?:\.\.\.|…)$)""")
_BRACKETS = re.compile(r"[\[\]]")


class _NoListError(Exception):
    """The text is not in the notation that was tried."""


def read_list(cell: str, name: str, *, may_be_text: bool = False) -> Any:
    """The list in a cell, or else the cell. WrongValueError says why items cannot be told apart.

    With `may_be_text`, a cell such as "[Applause]" is a text, and no list of one.
    """
    text = cell.strip()
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        items = _bracketed(text, name, may_be_text)
        return cell if items is None else items
    if _OTHER_START.match(text):
        items = _Parser(text.removeprefix("c"), _PRINTED).whole()
        if isinstance(items, list) and (len(items) > 1 or text.endswith(",)") or not may_be_text):
            return items
    return cell


def _bracketed(text: str, name: str, may_be_text: bool) -> Any:
    for tokens in (_PRINTED, _HALF_QUOTED):
        parser = _Parser(text, tokens)
        items = parser.whole()
        # A program that quotes any item quotes all those that hold a comma.
        if items is None or (tokens is _HALF_QUOTED and not parser.has_single_quotes):
            continue
        if not parser.has_gap:
            return items
        if items:  # "[...]" alone is an editor's mark.
            raise WrongValueError(f"{name} was printed with '...' for some of its items; {_REMEDY}")
    end = _end_of_brackets(text)
    if end == len(text) and "," in text:
        cause = "is a list whose items are not all quoted, so a comma may part two or belong to one"
        raise WrongValueError(f"{name} {cause}; {_REMEDY}")
    if end in (None, len(text)) and _QUOTED_ITEMS.match(text):
        raise WrongValueError(f"{name} is a list that is cut short or wrongly quoted; {_REMEDY}")
    return [text[1:-1]] if end == len(text) and not may_be_text else None


def _end_of_brackets(text: str) -> int | None:
    depth = 0
    for bracket in _BRACKETS.finditer(text):
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return bracket.end()
    return None


class _Parser:
    """Reads nested values whose items are parted by commas or by white space."""

    def __init__(self, text: str, tokens: re.Pattern[str]) -> None:
        self._text, self._tokens, self._at = text, tokens, 0
        self.has_gap = self.has_single_quotes = False

    def whole(self) -> Any:
        """The value that is all of the text, or None."""
        try:
            value = self._value()
        except (_NoListError, ValueError, TypeError, RecursionError):
            return None
        return value if self._at == len(self._text) else None

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if (found := pattern.match(self._text, self._at)) is None:
            raise _NoListError
        self._at = found.end()
        return found

    def _value(self) -> Any:
        token = self._take(self._tokens)
        kind = token.lastgroup or ""
        text = token[kind]
        if kind == "string":
            self.has_single_quotes |= text[0] == "'"
            return _ESCAPE.sub(lambda each: codecs.decode(each[0], "unicode_escape"), text[1:-1])
        if kind == "opening":
            return self._items(_CLOSERS[text])
        if kind == "call":
            value = self._value()
            self._take(_CALL_END)
            return float(value) if text == "Decimal" else value
        if kind == "gap":
            self.has_gap = True
            return ...
        if kind == "bare":
            return text.rstrip()
        if text.lower() in _WORDS:
            return _WORDS[text.lower()]
        return int(text) if text.lstrip("+-").isdigit() else float(text)

    def _items(self, closer: str) -> Any:
        items: list[Any] = []
        pairs: dict[Any, Any] = {}
        while True:
            after: Any = _AFTER.match(self._text, self._at)
            if after[2] == closer:
                self._at = after.end()
                return pairs or [item for item in items if item is not ...]
            needs_comma = self._tokens is _HALF_QUOTED
            if (items or pairs) and not after[1] and (needs_comma or after.start(2) == self._at):
                raise _NoListError
            self._at = after.start(2)
            value = self._value()
            if closer == "}" and self._text.startswith(":", self._at):
                self._at += 1
                pairs[value] = self._value()
            else:
                items.append(value)
