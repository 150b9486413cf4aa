"""Which of a table's columns are the text, the id and the rest."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sentrank.errors import InputError, excerpt
from sentrank.io.reader import Request
from sentrank.schema import DOCUMENT_TYPES

USUAL_TEXT_NAMES = (
    *("article", "body", "content", "contents", "doc", "document", "passage", "transcript"),
    *("articletext", "bodytext", "documenttext", "fulltext", "plaintext", "rawtext"),
    *("pagecontent", "rawcontent", "textcontent"),
)
_SEPARATORS = re.compile(r"[\s\ufeff]+|(?<=\w)[-_](?=\w)")


class NoTextError(InputError):
    """A table has no column of text."""


class ColumnNames(NamedTuple):
    """The columns to read. Keys are our names for them, and values the table's."""

    roles: dict[str, str]
    kept: dict[str, str]

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys([*self.roles.values(), *self.kept.values()]))


def plain_name(name: str) -> str:
    """A column's name without the case and separators that people vary."""
    return _SEPARATORS.sub("", name).casefold()


def match_columns(names: Sequence[str], request: Request, place: str) -> ColumnNames:
    """Match a table's column names to the request."""
    settings = request.settings
    by_plain_name: dict[str, list[str]] = {}
    for name in names:
        by_plain_name.setdefault(plain_name(name), []).append(name)

    def fail(cause: str, kind: type[InputError] = InputError) -> InputError:
        return kind(at(place, f"{cause}; {listing(names)}"))

    def find(wanted: str) -> str | None:
        matches = by_plain_name.get(plain_name(wanted), [])
        matches = [name for name in matches if name == wanted] or matches
        if len(matches) > 1:
            raise fail(f"more than one column is named {excerpt(wanted)}")
        return matches[0] if matches else None

    chosen = {"id": settings.id_column, "text": settings.text_column}
    roles: dict[str, str] = {}
    for role in request.roles:
        given = chosen.get(role)
        found = find(role if given is None else given)
        if found is None and given is not None:
            raise fail(f"no column {excerpt(given)}", NoTextError if role == "text" else InputError)
        if found is not None and (role in chosen or found not in roles.values()):
            roles[role] = found
    if "text" not in roles and "sentences" not in roles:
        usual = [name for name in names if plain_name(name) in USUAL_TEXT_NAMES]
        if not usual:
            raise fail("no text column, so name one with --text-column", NoTextError)
        if len(usual) > 1:
            raise fail(f"the text may be {' or '.join(map(excerpt, usual))}: give --text-column")
        roles["text"] = usual[0]
    if request.keep_rest:
        # An ignored column would act again wherever the table is read next.
        used: set[str | None] = set(roles.values())
        ignored = request.ignored
        rest = [name for name in names if name not in used and plain_name(name) not in ignored]
        # A column that lost its role to another keeps its data under a name of its own.
        taken = {"id", *DOCUMENT_TYPES}
        kept = {f"original_{name}" if name in taken else name: find(name) for name in rest}
    else:
        kept = {key: find(name) for key, name in request.to_keep.items()}
    if request.keeps_all:
        used = {*map(roles.get, ("id", "text", "sentences")), *map(kept.get, settings.keep)}
        kept = {name: find(name) for name in names if name not in used} | kept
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
