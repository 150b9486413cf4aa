"""JSON Lines, arrays of documents, and objects that follow one another.

Arrow's parser takes a chunk whose rows are alike. Python's takes any other, a row at a time.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from sentrank.errors import InputError, collecting, counted, excerpt, warn
from sentrank.io.files.sources import Source
from sentrank.io.reader import Request
from sentrank.io.tables.objects import columns_of, keys_of
from sentrank.io.tables.text_tables import Framer, RecordReader, Records
from sentrank.io.validation import from_python
from sentrank.io.validation.column_names import ColumnNames, NoTextError, match_columns, plain_name
from sentrank.io.validation.from_arrow import FILLED_IDS
from sentrank.io.validation.kept_types import TypeSurvey
from sentrank.io.validation.sparse_keys import is_rare, is_sparse
from sentrank.jit.compiler import Ints
from sentrank.kernels.formats.records import filled_lines, json_values
from sentrank.schema import COLUMN_TYPES

SURVEY_BYTES = 64 << 20  # How far to look for a text column, and for an id that is no integer.
_SAMPLE_ROWS = 32
_FEW_KEYS = 16
_ONE_LINE_ARRAY = re.compile(rb"\s*\[[^\r\n]*\]\s*[\r\n]\s*[\[{]")
_ONE_LINE_OBJECT = re.compile(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]")
_OPENING_LINE = re.compile(rb"\s*\{[ \t]*[\r\n]+[ \t]*\"")
_DECODER = json.JSONDecoder(strict=False)  # Tabs and the like are often left unescaped.

_Kinds = tuple[tuple[str, pa.DataType], ...]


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
        self.has_lines, self.kept_types = self.splittable and self._seekable, {}
        if request.to_keep or request.keep_rest or request.keeps_all:
            self._survey_all()
        else:
            self._survey_start()

    def framer(self) -> Framer:
        return _lines if self.splittable else _Values(self.source.name, self._is_array)

    def parse(self, records: Records, faults: dict[int, str]) -> tuple[dict, dict]:
        if not faults and (alike := self._parse_alike(records)) is not None:
            roles, kept = alike
        else:
            items = _decode(records, faults, self.splittable)
            roles, kept = columns_of(items, self.columns, faults)
            roles = {name: cells for name, cells in roles.items() if _any_given(cells)}
        if self.id_type is None and "id" in roles:  # The first rows had none.
            warn(FILLED_IDS)
        return roles, kept

    def _parse_alike(self, records: Records) -> tuple[dict, dict] | None:
        """Parse with the types of the first row, or give None."""
        if (np.frombuffer(records.data, np.uint8)[records.starts] != ord("{")).any():
            return None
        first = _decode(records[:1], {}, True)[0] or {}
        roles, kept = self.columns
        kinds = {source: self.kept_types[name] for name, source in kept.items()}
        for role, name in roles.items():
            kind = (self.id_type or pa.int64()) if role == "id" else _type(role, first.get(name))
            if kinds.setdefault(name, kind) != kind:
                return None
        if (found := _arrow_columns(records, tuple(kinds.items()))) is None:
            return None
        columns = {role: found[name] for role, name in roles.items() if name in found}
        # A gap may be a key that this row spells another way.
        whole = {role for role, column in columns.items() if not column.null_count}
        if whole.isdisjoint(("text", "sentences")):
            return None
        if self.id_type is not None and "id" in roles and "id" not in whole:
            return None
        return columns, {
            name: found[source] if source in found else pa.nulls(len(records), kinds[source])
            for name, source in kept.items()
        }

    def _survey_start(self) -> None:
        """Find the keys in the first rows that have a text, and the type of the ids."""
        keys: dict[str, None] = {}
        with closing(self._surveyed()) as runs:
            for records in runs:
                for sample in (records[:_SAMPLE_ROWS], records):
                    items = self._sample(sample)
                    keys |= dict.fromkeys(keys_of(items))
                    with suppress(NoTextError):
                        self._settle(list(keys))
                        self._survey_ids(items, records, runs)
                        return
        self._settle(list(keys))

    def _survey_ids(self, items: list[Any], records: Records, runs: Iterator[Records]) -> None:
        if "id" not in self.columns.roles:
            return
        key = re.escape(json.dumps(self.columns.roles["id"], ensure_ascii=False).encode())
        no_integer = re.compile(key + rb"\s*+:\s*+(?!-?\d{1,18}\s*[,}]|null)")
        self._add_ids(items)
        while self.id_type != pa.string() and records:
            if no_integer.search(records.data):
                self._add_ids(self._sample(records))
            records = next(runs, records[:0])

    def _survey_all(self) -> None:
        """A kept column needs one type from the start, and any row may change it."""
        settings, keep_rest = (
            self.request.settings,
            self.request.keep_rest or self.request.keeps_all,
        )
        id_names = {plain_name(settings.id_column or "id")} if "id" in self.request.roles else set()
        wanted = id_names.union(map(plain_name, self.request.to_keep.values()))
        surveys: dict[str, TypeSurvey] = defaultdict(TypeSurvey)
        keys: dict[str, None] = {}
        id_kinds, rows = set(), 0
        for records, _, _ in self.read():
            items = [item for item in self._sample(records) if isinstance(item, dict)]
            found = keys_of(items)
            keys |= dict.fromkeys(found)
            chosen = [key for key in found if keep_rest or plain_name(key) in wanted]
            for key, cells in _cells_by_key(items, chosen).items():
                surveys[key].add(cells)
                if plain_name(key) in id_names:
                    id_kinds.add(from_python.id_type_of(cells))
            rows += len(records)
        self._settle(list(keys))
        if keep_rest:
            self._leave_out_rare(surveys, rows)
        self.kept_types = {
            name: surveys[source].settle(source, rows, self.source.name)
            for name, source in self.columns.kept.items()
        }
        self.id_type = next((kind for kind in (pa.string(), pa.int64()) if kind in id_kinds), None)

    def _leave_out_rare(self, surveys: dict[str, TypeSurvey], rows: int) -> None:
        """Where rows have keys of their own, a column for each would cost rows times keys."""
        kept = self.columns.kept
        counts = {name: surveys[source].count for name, source in kept.items()}
        if is_sparse(len(kept), len(kept) * rows, sum(counts.values())):
            unnamed = (name for name in counts if name not in self.request.to_keep)
            rare = [kept.pop(name) for name in unnamed if is_rare(counts[name], rows)]
            for example in rare[:1]:
                warn(
                    f"{self.source.name}: left out {counted(len(rare), 'key')} that few rows have, "
                    f"such as {excerpt(example)}; name those that you need with keep"
                )

    def _surveyed(self) -> Any:
        for records, (_, stop), _ in self.read():
            yield records
            if stop > SURVEY_BYTES:
                return

    def _sample(self, records: Records) -> list[Any]:
        with collecting():  # Reading the rows will warn.
            return _decode(self.as_utf8(records, {}), {}, True)

    def _add_ids(self, items: list[Any]) -> None:
        ids = columns_of(items, self.columns, {})[0]["id"]
        self.id_type = from_python.id_type_of(ids) or self.id_type

    def _settle(self, keys: list[str]) -> None:
        """Choose the columns. A column that no row has had so far may still come."""
        settings = self.request.settings
        # Without keys, the documents are bare strings or there are none.
        self.names = keys or [settings.text_column or "text", *filter(None, [settings.id_column])]
        roles, kept = match_columns(self.names, self.request, self.source.name)
        later = {role: role for role in self.request.roles if role not in roles.values()}
        self.columns = ColumnNames(later | roles, kept)


def _lines(data: bytes, line_ends: Ints, final: bool) -> Records:
    return Records(data, line_ends, *filled_lines(np.frombuffer(data, np.uint8), line_ends, final))


class _Values:
    """Finds values that may span lines, and checks the end of the array around them."""

    def __init__(self, name: str, in_array: bool) -> None:
        self._name, self._open, self._closed = name, in_array, False

    def __call__(self, data: bytes, line_ends: Ints, final: bool) -> Records:
        text = np.frombuffer(data, np.uint8)
        starts, ends = json_values(text)
        used = int(ends[-1]) if len(ends) else 0
        rest = data[used:].lstrip(b", \t\r\n")
        used = len(data) - len(rest)
        if self._open and len(closers := np.flatnonzero(text[starts] == ord("]"))):
            self._open, self._closed = False, True
            rest, starts, ends = data[ends[closers[0]] :], starts[: closers[0]], ends[: closers[0]]
        elif self._closed:
            rest = data
        if self._closed and rest.strip():
            raise InputError(f"{self._name}: not valid JSON: there is more after the array ends")
        if final and rest.strip():  # A value that never ends; parsing it says why.
            starts, ends, used = np.append(starts, used), np.append(ends, len(data)), len(data)
        elif final and self._open:
            raise InputError(f"{self._name}: not valid JSON: it is cut short before the array ends")
        return Records(data, line_ends, starts, ends, used)


def _arrow_columns(records: Records, kinds: _Kinds) -> dict[str, pa.Array] | None:
    """The columns that have any value, or None if Arrow cannot read all rows as these types."""
    text, found = records.joined(), {}
    try:
        blocks = pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1)
        table = pyarrow.json.read_json(pa.BufferReader(text), blocks, _parse_options(kinds))
        if len(table) != len(records):
            return None
        for (name, _), column in zip(kinds, table.combine_chunks().columns, strict=True):
            if column.null_count < len(table):
                (found[name],) = column.chunks
                found[name].validate()
    except pa.ArrowException:
        return None
    return found


@lru_cache(16)
def _parse_options(kinds: _Kinds) -> pyarrow.json.ParseOptions:
    """With every type given, Arrow skips other keys and so never recurses on their depth."""
    return pyarrow.json.ParseOptions(pa.schema(kinds), unexpected_field_behavior="ignore")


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


def _cells_by_key(items: list[dict[str, Any]], keys: list[str]) -> dict[str, list[Any]]:
    """The values under some keys, in time that does not grow with rows times keys."""
    if len(keys) <= _FEW_KEYS:
        return {key: [item[key] for item in items if key in item] for key in keys}
    cells: dict[str, list[Any]] = {key: [] for key in keys}
    for item in items:
        for key, value in item.items():
            if key in cells:
                cells[key].append(value)
    return cells


def _type(role: str, example: Any) -> pa.DataType:
    """The type that Arrow should expect of a column, where it can have several."""
    kind = COLUMN_TYPES[role]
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
