"""Which of a table's columns are the text, the id and the rest."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa
from pyarrow.types import is_struct

from sentrank.errors import InputError, excerpt, warn
from sentrank.io.reader import Request
from sentrank.io.validation.dotted import Dotted, column_at, column_of, splits
from sentrank.schema import DOCUMENT_TYPES

TEXT_ROLES = ("text", "sentences", "messages")
BESIDE = "<beside sentences>"  # Before its name, the role of a column that may be the real text.
USUAL_TEXT_NAMES = (
    *("article", "body", "content", "contents", "doc", "document", "passage", "transcript"),
    *("articletext", "bodytext", "documenttext", "fulltext", "plaintext", "rawtext"),
    *("pagecontent", "rawcontent", "textcontent"),
)
_SEPARATORS = re.compile(r"[\s\ufeff]+|(?<=\w)[-_](?=\w)")


class NoColumnError(InputError):
    """A table lacks a column that is needed."""


class NoTextError(NoColumnError):
    """A table has no column of text."""


class ColumnNames(NamedTuple):
    """The columns to read. Keys are our names for them, and values the table's."""

    roles: dict[str, str]
    kept: dict[str, str]

    @property
    def sources(self) -> list[str]:
        """The table's columns that must be read."""
        return list(dict.fromkeys(map(column_of, [*self.roles.values(), *self.kept.values()])))

    def among(self, arrays: dict[str, pa.Array], place: str) -> tuple[dict, dict]:
        """The columns and the kept columns, given the arrays of `sources`."""

        def column(name: str) -> pa.Array:
            if not isinstance(name, Dotted):
                return arrays[name]
            array = arrays[name.column]
            found: pa.Array = column_at(array, name.path)
            if found.null_count == len(array) > array.null_count and not is_struct(array.type):
                warn(at(place, f"some rows of {excerpt(name.column)} have no {excerpt(name.path)}"))
            return found

        roles, kept = ({key: column(name) for key, name in names.items()} for names in self)
        return roles, kept

    @property
    def text_name(self) -> str:
        return next(self.roles[role] for role in TEXT_ROLES if role in self.roles)


@lru_cache(1024)
def plain_name(name: str) -> str:
    """A column's name without the case and separators that people vary."""
    return _SEPARATORS.sub("", name).casefold()


class _Index:
    """A table's columns, by any spelling of their names."""

    def __init__(self, names: Sequence[str], place: str, holds: Callable[[Dotted], bool]) -> None:
        self._names, self._place, self._holds = names, place, holds
        self._by_plain_name: dict[str, list[str]] = {}
        for name in names:
            self._by_plain_name.setdefault(plain_name(name), []).append(name)

    def find(self, wanted: str) -> str | None:
        if matches := self._by_plain_name.get(plain_name(wanted)):
            matches = [name for name in matches if name == wanted] or matches
            if len(matches) > 1:
                raise self.failure(f"more than one column is named {excerpt(wanted)}")
            return matches[0]
        if "." not in wanted:
            return None
        below = ((self.find(key), path) for key, path in splits(wanted))
        dotted = (Dotted.of(wanted, key, path) for key, path in below if type(key) is str)
        return next(filter(self._holds, dotted), None)

    def failure(self, cause: str, kind: type[InputError] = InputError) -> InputError:
        return kind(at(self._place, f"{cause}; {listing(self._names)}"))


def match_columns(
    names: Sequence[str],
    request: Request,
    place: str,
    holds: Callable[[Dotted], bool] = lambda name: False,
    elsewhere: Collection[str] = (),
) -> ColumnNames:
    """Match a table's column names to the request.

    `holds` tells whether a dotted name reaches anything. `elsewhere` has the columns that the
    table's folders give it.
    """
    settings, named, index = request.settings, request.named_roles, _Index(names, place, holds)
    find, fail = index.find, index.failure
    roles: dict[str, str] = {}
    for role in request.roles:
        found = find(named.get(role, role))
        if found is not None and (role in ("id", "text", *named) or found not in roles.values()):
            roles[role] = found
        elif role in named and plain_name(named[role]) not in map(plain_name, elsewhere):
            kind = NoTextError if role == "text" else NoColumnError
            raise fail(f"no column {excerpt(named[role])}", kind)
    usual = [name for name in names if plain_name(name) in USUAL_TEXT_NAMES]
    if "text" not in roles and "sentences" not in roles:
        if len(usual) > 1:
            raise fail(f"the text may be {' or '.join(map(excerpt, usual))}: give --text-column")
        if (text := usual[0] if usual else find("messages")) is None:
            raise fail("no text column, so name one with --text-column", NoTextError)
        roles["text"] = text
    if plain_name(roles.get("text", "")).rpartition(".")[2] == "messages":
        roles["messages"] = roles.pop("text")
    if request.keep_rest:
        # An ignored column would act again wherever the table is read next.
        used: set[str | None] = {name for role, name in roles.items() if role != "messages"}
        ignored = set(map(plain_name, request.ignored))
        rest = [name for name in names if name not in used and plain_name(name) not in ignored]
        # A column that lost its role to another keeps its data under a name of its own.
        taken = {"id", *DOCUMENT_TYPES}
        kept = {f"original_{name}" if name in taken else name: find(name) for name in rest}
    else:
        kept = {key: find(name) for key, name in request.to_keep.items()}
    if request.keep_input:
        kept = {name: find(name) for name in names} | kept
    elif request.keeps_all:
        used = {*map(roles.get, ("id", "text", "sentences")), *map(kept.get, settings.keep)}
        kept = {name: find(name) for name in names if name not in used} | kept
    if "text" not in roles and "messages" not in roles:
        roles |= {BESIDE + name: name for name in usual if name not in roles.values()}
    return ColumnNames(roles, {name: found for name, found in kept.items() if found is not None})


def listing(names: Iterable[str], limit: int = 40) -> str:
    """Name a table's columns in a message."""
    quoted = [excerpt(name) for name in names]
    if not quoted:
        return "there are no columns"
    return "the columns are " + ", ".join(quoted[:limit]) + (", …" if quoted[limit:] else "")


def at(place: str, cause: str) -> str:
    """A message; data in memory has no place."""
    return f"{place}: {cause}" if place else cause
