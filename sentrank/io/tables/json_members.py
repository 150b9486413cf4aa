"""The members of JSON objects as the file spells them, found without parsing their values."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentrank.buffers import gather, present, string_array, values_of
from sentrank.io.arrow_types import VERBATIM
from sentrank.io.tables.text_tables import Records
from sentrank.jit.compiler import Bytes, Ints
from sentrank.kernels.formats.records import json_members

# Besides what JSON forbids, these act on a terminal, or are line ends to some readers.
_UNSAFE = "[\\x00-\\x1f\x7f-\x9f\u2028-\u202e]"
_STRING_OR_GAP = re.compile(r'("(?:[^"\\]++|\\.)*+")|[ \t\r\n]+', re.DOTALL)


class Member(NamedTuple):
    """Where the values of one key lie."""

    data: Bytes
    rows: Ints
    starts: Ints
    ends: Ints

    def are_strings(self) -> bool:
        """Whether some value is a string, and all others are null."""
        first = self.data[self.starts]
        is_string = first == ord('"')
        return bool(is_string.any() and (is_string | (first == ord("n"))).all())

    def values(self) -> list[Any]:
        """What is no valid JSON is left out: reading its row will say so."""
        text, offsets = gather(self.data, self.starts, self.ends, b",")
        with suppress(ValueError, RecursionError):
            return json.loads(b"[" + text[:-1].tobytes() + b"]", strict=False)
        values = []
        for start, end in zip(offsets, offsets[1:] - 1, strict=False):
            with suppress(ValueError, RecursionError):
                values.append(json.loads(text[start:end].tobytes(), strict=False))
        return values


def members_of(records: Records, text_key: str) -> dict[str, Member]:
    """By their keys, in order of appearance. A record that is a string counts as `text_key`."""
    data = np.frombuffer(records.data, np.uint8)
    rows, key_starts, key_ends, starts, ends = json_members(data, records.starts, records.ends)
    keys = pc.dictionary_encode(string_array(gather(data, key_starts, key_ends)))
    numbers: dict[str, int] = {}  # Escapes can spell one key in several ways.
    spelt = [_key(raw) if raw else text_key for raw in keys.dictionary.to_pylist()]
    codes = np.array([numbers.setdefault(key, len(numbers)) for key in spelt], np.int64)
    codes = codes[values_of(keys.indices.cast(pa.int64()))]
    order = codes.argsort(kind="stable")
    groups = np.split(order, codes[order].searchsorted(np.arange(1, len(numbers))))
    found = zip(numbers, groups, strict=False)
    return {key: Member(data, rows[some], starts[some], ends[some]) for key, some in found}


def verbatim_column(members: list[Member], count: int) -> pa.Array:
    """Each row's value, fit to stand in a line of JSON. Of several, the last counts."""
    starts, ends = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for member in members:
        starts[member.rows], ends[member.rows] = member.starts, member.ends
    data = members[0].data if members else np.zeros(0, np.uint8)
    validity = pa.py_buffer(np.packbits(ends > starts, bitorder="little"))
    buffers = string_array(gather(data, starts, ends)).buffers()
    texts = pa.Array.from_buffers(pa.string(), count, [validity, *buffers[1:]])
    is_unsafe = pc.match_substring_regex(texts, _UNSAFE)
    if (values_of(is_unsafe) & present(texts)).any():
        safe = [_STRING_OR_GAP.sub(_escaped, text) for text in texts.filter(is_unsafe).to_pylist()]
        texts = pc.replace_with_mask(texts, is_unsafe, pa.array(safe, pa.string()))
    return pa.ExtensionArray.from_storage(VERBATIM, texts)


def _key(raw: str) -> str:
    with suppress(ValueError):
        return json.loads(raw, strict=False).encode(errors="backslashreplace").decode()
    return raw


def _escaped(token: re.Match[str]) -> str:
    return re.sub(_UNSAFE, lambda found: f"\\u{ord(found[0]):04x}", token[1] or "")
