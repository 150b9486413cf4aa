"""How time and memory grow with a table's columns, keys and cells."""

import json

import pyarrow as pa
import pytest

import sentrank
from benchmarks.growth import assert_linear

MOST_MEBIBYTES = 400


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def wide(count):
    return pa.table({"text": ["One."] * 5, **{f"c{n}": [n] * 5 for n in range(count)}})


def own_keys(count):
    return lines({"text": "One.", f"k{n}": 1} for n in range(count))


def sparse_objects(count):
    return lines({"text": "One.", "m": {f"k{n}": 1}} for n in range(count))


def printed_list(count):
    return "id,sentences\n1,[" + "'Go on.' " * count + "]\n"


def conversation(count):
    return lines([{"messages": [{"role": "user", "content": "Go on."}] * count}])


def category(count):
    urls = pa.array(f"https://example.org/{n:060}" for n in range(count))
    return pa.table({"text": ["One."] * count, "url": urls.dictionary_encode()})


def dotted(count):
    return lines({"text": "One.", "m": {"a": {"url": str(n)}}} for n in range(count))


# The ending, the content at a size, the smaller size, and the keywords.
TABLES = {
    **{f"{end} columns": (end, wide, 1_000, {}) for end in ("csv", "jsonl", "parquet", "arrow")},
    "keys in a kept object": ("jsonl", sparse_objects, 8_000, {"keep": "m"}),
    "keys of rows": ("jsonl", own_keys, 8_000, {}),
    "keys of rows, one kept": ("jsonl", own_keys, 8_000, {"keep": "k0"}),
    "cells in a row": ("csv", lambda count: f"id,text\n1,One.{',' * count}\n", 500_000, {}),
    "blank cells": ("csv", lambda count: "id,text\n" + f"1,One.{',' * count}\n" * 20, 6_000, {}),
    "repeated headers": ("csv", lambda count: "id,text\n1,One.\n" * count, 10_000, {}),
    "items in a cell": ("csv", printed_list, 20_000, {}),
    "short rows": ("csv", lambda count: "id,text,year\n" + "1,One.\n" * count, 10_000, {}),
    "messages": ("jsonl", conversation, 5_000, {}),
    "a dictionary column": ("parquet", category, 20_000, {}),
    "a dotted name": ("jsonl", dotted, 10_000, {"id_column": "m.a.url"}),
}


@pytest.mark.parametrize("kind", TABLES)
def test_table_at_ten_times_the_size(kind, tmp_path, report):
    ending, content_of, size, keywords = TABLES[kind]

    def saved(count):
        path, content = tmp_path / f"{count}.{ending}", content_of(count)
        path.write_text(content) if isinstance(content, str) else sentrank.write(content, path)
        return path

    paths = {count: str(saved(count)) for count in (3, size, 10 * size)}
    read = f"sentrank.read(pathlib.Path({paths}[n]), on_error='skip', threads=1, **{keywords})"
    assert_linear(f"work = lambda n: lambda: {read}", size, MOST_MEBIBYTES, report)
