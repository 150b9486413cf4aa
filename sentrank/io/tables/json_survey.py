"""The types of the kept columns of a JSON file. Any row may change them, so all are read."""

from collections import defaultdict
from collections.abc import Iterable

import pyarrow as pa

from sentrank.errors import InputError, counted, excerpt, warn
from sentrank.io.reader import Request
from sentrank.io.tables.json_members import Member
from sentrank.io.validation.column_names import plain_name
from sentrank.io.validation.dotted import ABSENT, splits, value_at
from sentrank.io.validation.from_python import id_type_of
from sentrank.io.validation.kept_types import TypeSurvey
from sentrank.io.validation.sparse_keys import is_rare, is_sparse


class KeySurvey:
    def __init__(self, request: Request, place: str) -> None:
        self._request, self._place, self._rows = request, place, 0
        self._id = plain_name(request.settings.id_column or "id") if "id" in request.roles else None
        typed = (name for key, name in request.to_keep.items() if not request.is_verbatim(key))
        self._typed = set(map(plain_name, typed))
        self._types_all = request.keeps_unnamed and not request.to_json
        self._below: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for name in request.named_columns:
            for key, path in splits(name):
                self._below[plain_name(key)].append((name, path))
        self._types: dict[str, TypeSurvey] = defaultdict(TypeSurvey)
        self._id_types: set[pa.DataType | None] = set()
        self.counts: dict[str, int] = defaultdict(int)  # Of each key's values.
        self.dotted: set[str] = set()  # The dotted names that some row has.

    def add(self, members: dict[str, Member], rows: int) -> None:
        self._rows += rows
        for key, member in members.items():
            self.counts[key] += len(member.rows)
            plain = plain_name(key)
            if self._types_all or plain in self._typed or plain == self._id:
                self._add(key, [""] if member.are_strings() else member.values())
            for name, path in self._below.get(plain, ()):
                values = (value_at(value, path) for value in member.values())
                if found := [value for value in values if value is not ABSENT]:
                    self.dotted.add(name)
                    self._add(name, found)

    def _add(self, name: str, values: list[object]) -> None:
        self._types[name].add(values)
        if plain_name(name) == self._id:
            self._id_types.add(id_type_of(values))

    @property
    def id_type(self) -> pa.DataType | None:
        return next((kind for kind in (pa.string(), pa.int64()) if kind in self._id_types), None)

    def kept_type(self, key: str, name: str) -> pa.DataType:
        return self._types[name].settle(key, name, self._rows, self._request, self._place)

    def rare_keys(self, kept: dict[str, str]) -> Iterable[str]:
        """Where rows have keys of their own, a column for each would cost rows times keys."""
        counts = {key: self.counts.get(name, 0) for key, name in kept.items()}
        if not is_sparse(len(kept), len(kept) * self._rows, sum(counts.values())):
            return ()
        named = self._request.to_keep
        rare = [key for key in kept if key not in named and is_rare(counts[key], self._rows)]
        for example in rare[:1]:
            keys = f"{counted(len(rare), 'key')} that few rows have, such as {excerpt(example)}"
            if self._request.keep_input:
                raise InputError(f"{self._place}: it has {keys}; put them into one object")
            warn(f"{self._place}: left out {keys}; name those that you need with keep")
        return rare
