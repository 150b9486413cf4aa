"""JSON Lines, arrays of documents, and objects that follow one another.

Arrow's parser takes a chunk whose rows are alike. Python's takes any other, a row at a time.
"""

import json
import re
from contextlib import closing, suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.json

from sentrank.errors import InputError, collecting
from sentrank.io.files.sources import Source
from sentrank.io.reader import Column, Request
from sentrank.io.tables.mappings import columns_of, keys_beside_text, keys_of, match_keys
from sentrank.io.tables.partitions import partition_values
from sentrank.io.tables.text_tables import HEAD_BYTES, Framer, RecordReader, Records, Text
from sentrank.io.validation import from_python
from sentrank.io.validation.column_names import (
    ColumnNames,
    NoColumnError,
    match_columns,
    plain_name,
)
from sentrank.io.validation.dotted import Dotted, column_at, column_of
from sentrank.jit.compiler import Ints
from sentrank.kernels.formats.records import filled_lines, json_values
from sentrank.schema import COLUMN_TYPES
from sentrank.threads import lazy

SURVEY_BYTES = 64 << 20  # How far to look for a text column, and for an id that is no integer.
_FIRST_ID_BYTES = 1 << 20
_SAMPLE_ROWS = 32
_ONE_LINE_ARRAY = re.compile(rb"\s*\[[^\r\n]*\]\s*[\r\n]\s*[\[{]")
_ONE_LINE_OBJECT = re.compile(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]")
_OPENING_LINE = re.compile(rb"\s*\{[ \t]*[\r\n]+[ \t]*\"")
_DECODER = json.JSONDecoder(strict=False)  # Tabs and the like are often left unescaped.


class _Layout(NamedTuple):
    columns: ColumnNames
    kept_types: dict[str, pa.DataType]
    id_type: pa.DataType | None


class JsonReader(RecordReader):
    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        head = self.head()
        self._is_array = head.lstrip().startswith(b"[") and not _ONE_LINE_ARRAY.match(head)
        if self._is_array:
            self.start += head.index(b"[") + 1
            self.first_line += head.count(self.newline, 0, head.index(b"["))
        elif source.ending == ".json":
            self.splittable = bool(_ONE_LINE_OBJECT.match(head))
        self.splittable &= not (self._is_array or _OPENING_LINE.match(head))
        self.has_lines = self.splittable and self._seekable
        self._read_first_rows()

    @lazy
    def _layout(self) -> _Layout:
        """It may take a pass over the file, so it waits until it is needed."""
        if self.request.to_keep or self.request.keeps_unnamed:
            return self._survey_all()
        return _Layout(self._first_columns, {}, self._survey_ids())

    @lazy
    def kept_types(self) -> dict[str, pa.DataType]:
        return self._layout.kept_types

    @lazy
    def id_type(self) -> pa.DataType | None:
        return self._layout.id_type

    @lazy
    def _has_one_spelling(self) -> bool:
        """Arrow would read only one of `year` and `Year`. `_layout` finds all names first."""
        return len(set(map(plain_name, self.names))) == len(self.names)

    def framer(self) -> Framer:
        return _lines if self.splittable else _Values(self.source.name, self._is_array)

    def parse(self, records: Records, faults: dict[int, str]) -> tuple[dict, dict]:
        roles, kept = self._layout.columns
        verbatim = set(filter(self.request.is_verbatim, kept))
        spelt = {key: kept[key] for key in verbatim if not isinstance(kept[key], Dotted)}
        parsed = ColumnNames(roles, {key: name for key, name in kept.items() if key not in spelt})
        is_plain = self._has_one_spelling and not faults and len(spelt) == len(verbatim)
        if is_plain and (alike := self._parse_alike(records, parsed)) is not None:
            columns, kept_columns = alike
        else:
            items = _decode(records, faults, self.splittable)
            columns, kept_columns = columns_of(items, parsed, faults, self._beside_text, verbatim)
            columns = {name: cells for name, cells in columns.items() if _any_given(cells)}
        return columns, kept_columns | (self._as_spelt(records, spelt) if spelt else {})

    def _as_spelt(self, records: Records, kept: dict[str, str]) -> dict[str, Column]:
        from sentrank.io.tables.json_members import members_of, verbatim_column

        members, names = members_of(records, self._first_columns.text_name), set(kept.values())
        others: dict[str, list[Any]] = {}  # Some rows may spell a name another way.
        for key in members.keys() - names if not self.request.keeps_unnamed else ():
            others.setdefault(plain_name(key), []).append(members[key])
        found = {
            key: others.get(plain_name(name), []) + ([members[name]] if name in members else [])
            for key, name in kept.items()
        }
        return {key: verbatim_column(some, len(records)) for key, some in found.items()}

    def _parse_alike(self, records: Records, chosen: ColumnNames) -> tuple[dict, dict] | None:
        """Parse with the types of the first row, or give None."""
        roles, kept = chosen
        starts = np.frombuffer(records.data, np.uint8)[records.starts]
        if "messages" in roles or (starts != ord("{")).any():
            return None
        first = _decode(records[:1], {}, True)[0] or {}
        kinds = {name: self.kept_types[key] for key, name in kept.items()}
        for role, name in roles.items():
            kind = (self.id_type or pa.int64()) if role == "id" else _type(role, first.get(name))
            if kinds.setdefault(name, kind) != kind:
                return None
        if (found := _arrow_columns(records, kinds)) is None:
            return None
        columns = {role: found[name] for role, name in roles.items() if name in found}
        # A gap may be a key that this row spells another way.
        whole = {role for role, column in columns.items() if not column.null_count}
        if whole.isdisjoint(("text", "sentences")):
            return None
        if self.id_type is not None and "id" in roles and "id" not in whole:
            return None
        return columns, {key: found.get(name) for key, name in kept.items()}

    def _read_first_rows(self) -> None:
        """Find the keys in the first rows that have the columns which are needed."""
        items: list[Any] = []
        keys: list[str] = []
        with closing(self.read(None, HEAD_BYTES)) as runs:
            for records, (start, _), _ in runs:
                if start > SURVEY_BYTES:
                    break
                for sample in (records[:_SAMPLE_ROWS], records):
                    items = self._sample(sample)
                    keys = list(dict.fromkeys([*keys, *keys_of(items)]))
                    with suppress(NoColumnError):
                        return self._choose(keys, items)
        self._choose(keys, items)

    def _choose(self, keys: list[str], items: list[Any]) -> None:
        # Without keys, the documents are bare strings or there are none.
        self.names = keys or [*({"text": "text"} | self.request.named_roles).values()]
        elsewhere = partition_values(self.source)
        chosen = match_keys(self.names, items, self.request, self.source.name, elsewhere=elsewhere)
        self._first_columns = self._with_later(chosen.roles, {})
        self._beside_text = keys_beside_text(items, self._first_columns)
        self._first_id_type = self._id_type_among(items)

    def _with_later(self, roles: dict[str, str], kept: dict[str, str]) -> ColumnNames:
        """A column that no row has had so far may still come."""
        named = self.request.named_roles
        later = (role for role in self.request.roles if role not in (*roles.values(), *named))
        return ColumnNames({role: role for role in later} | roles, kept)

    def _survey_ids(self) -> pa.DataType | None:
        """Look ahead for an id that is no integer, or for any if the first rows had none."""
        kind, name = self._first_id_type, self._first_columns.roles.get("id")
        if kind == pa.string() or name is None:
            return kind
        last = name.rpartition(".")[2] if isinstance(name, Dotted) else name
        key = re.escape(json.dumps(last, ensure_ascii=False).encode()) + rb"\s*+:\s*+"
        with closing(self.read(None, _FIRST_ID_BYTES)) as runs:
            for records, (_, stop), _ in runs:
                known = rb"(?!null)" if kind is None else rb"(?!-?\d{1,18}\s*[,}]|null)"
                if re.search(key + known, records.data):
                    kind = self._id_type_among(self._sample(records)) or kind
                if kind == pa.string() or stop > (SURVEY_BYTES if kind else _FIRST_ID_BYTES // 2):
                    break
        return kind

    def _survey_all(self) -> _Layout:
        from sentrank.io.tables.json_members import members_of
        from sentrank.io.tables.json_survey import KeySurvey

        survey, place = KeySurvey(self.request, self.source.name), self.source.name
        for records, _, _ in self.read():
            with collecting():  # Reading the rows will warn.
                valid = self.as_utf8(records, {})
            survey.add(members_of(valid, self._first_columns.text_name), len(records))
        self.names = list(survey.counts) or self.names
        elsewhere, holds = partition_values(self.source), survey.dotted.__contains__
        roles, kept = match_columns(self.names, self.request, place, holds, elsewhere)
        for key in survey.rare_keys(kept) if self.request.keeps_unnamed else ():
            del kept[key]
        kept_types = {key: survey.kept_type(key, name) for key, name in kept.items()}
        return _Layout(self._with_later(roles, kept), kept_types, survey.id_type)

    def _sample(self, records: Records) -> list[Any]:
        with collecting():  # Reading the rows will warn.
            return _decode(self.as_utf8(records, {}), {}, True)

    def _id_type_among(self, items: list[Any]) -> pa.DataType | None:
        name = self._first_columns.roles.get("id")
        if name is None or plain_name(column_of(name)) not in map(plain_name, keys_of(items)):
            return None
        return from_python.id_type_of(columns_of(items, self._first_columns, {})[0]["id"])


def _lines(data: Text, line_ends: Ints, final: bool) -> Records:
    return Records(data, line_ends, *filled_lines(np.frombuffer(data, np.uint8), line_ends, final))


class _Values:
    """Finds values that may span lines, and checks the end of the array around them."""

    def __init__(self, name: str, in_array: bool) -> None:
        self._name, self._open, self._closed = name, in_array, False

    def __call__(self, data: Text, line_ends: Ints, final: bool) -> Records:
        text = np.frombuffer(data, np.uint8)
        starts, ends = json_values(text)
        used = int(ends[-1]) if len(ends) else 0
        rest = bytes(data[used:]).lstrip(b", \t\r\n")
        used = len(data) - len(rest)
        if self._open and len(closers := np.flatnonzero(text[starts] == ord("]"))):
            self._open, self._closed, last = False, True, closers[0]
            rest, starts, ends = bytes(data[ends[last] :]), starts[:last], ends[:last]
        elif self._closed:
            rest = bytes(data)
        if self._closed and rest.strip():
            raise InputError(f"{self._name}: not valid JSON: there is more after the array ends")
        if final and rest.strip():  # A value that never ends; parsing it says why.
            starts, ends, used = np.append(starts, used), np.append(ends, len(data)), len(data)
        elif final and self._open:
            raise InputError(f"{self._name}: not valid JSON: it is cut short before the array ends")
        return Records(data, line_ends, starts, ends, used)


def _arrow_columns(records: Records, kinds: dict[str, pa.DataType]) -> dict[str, pa.Array] | None:
    """The columns that have any value, or None if Arrow cannot read all rows as these types."""
    text, found = records.joined(), {}
    try:
        blocks = pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1)
        options = _parse_options(tuple(_field(*pair) for pair in kinds.items()))
        table = pyarrow.json.read_json(pa.BufferReader(text), blocks, options).combine_chunks()
        if len(table) != len(records):
            return None
        for name in kinds:
            array: Any = table[column_of(name)].chunk(0)
            if isinstance(name, Dotted):
                array = column_at(array, name.path)
                if array is None or array.null_count:  # A key may hold a dot itself.
                    return None
            if array.null_count < len(table):
                array.validate()
                found[name] = array
    except pa.ArrowException:
        return None
    return found


def _field(name: str, kind: pa.DataType) -> tuple[str, pa.DataType]:
    for key in reversed(name.path.split(".")) if isinstance(name, Dotted) else ():
        kind = pa.struct([(key, kind)])
    return column_of(name), kind


@lru_cache(16)
def _parse_options(fields: tuple[tuple[str, pa.DataType], ...]) -> pyarrow.json.ParseOptions:
    """With every type given, Arrow skips other keys and so never recurses on their depth."""
    schema = pa.unify_schemas([pa.schema([field]) for field in fields])
    return pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore")


def _decode(records: Records, faults: dict[int, str], one_line: bool) -> list[Any]:
    items = []
    for row, text in enumerate(records.texts()):
        item = None
        try:
            item = _DECODER.decode(text.decode().lstrip("\ufeff").rstrip("\r\n"))
        except json.JSONDecodeError as error:
            line = "" if one_line or error.lineno == 1 else f"{error.lineno - 1} lines on, "
            cause = error.msg.removesuffix(" at").lower()
            faults.setdefault(row, f"not valid JSON: {cause} ({line}column {error.colno})")
        except RecursionError:
            faults.setdefault(row, "its JSON is nested too deeply")
        except ValueError:
            faults.setdefault(row, "its JSON has a number with too many digits")
        items.append(item)
    return items


def _type(role: str, example: Any) -> pa.DataType:
    """The type that Arrow should expect of a column, where it can have several."""
    kind = COLUMN_TYPES.get(role, pa.string())
    item = example[0] if isinstance(example, list) and example else None
    if isinstance(example, str) and role in from_python.ONE_OR_MANY:
        return pa.string()
    if role == "ratings":
        return kind if isinstance(item, list) else kind.value_type
    if role in ("highlights", "units") and not isinstance(item, dict):
        return pa.list_(pa.string())
    return kind


def _any_given(cells: Any) -> bool:
    return any(cell is not None for cell in cells)
