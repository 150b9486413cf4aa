"""Files as people save them."""

import csv
import gzip
import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentrank import InputError
from sentrank.errors import InputWarning
from sentrank.io.tables import arrow, text_tables
from sentrank.kernels.formats.records import csv_records, json_values
from tests.io.loading import clean, corpus_of, load, saved
from tests.io.validation.test_tables import CONFORMED, FULL
from tests.plain import records as plain

ROWS = [{"id": "007", "text": 'Café, "shut".\nAgain.'}, {"id": "8", "text": "Größe"}]
CSV = 'id,text\n007,"Café, ""shut"".\nAgain."\n8,Größe\n'
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('ab"\\]} ,é'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('a"{'), inner),
    max_leaves=8,
)

SAME = {
    "plain.csv": CSV,
    "UPPER.CSV": CSV.replace("id,text", " ID , Text "),
    "bom.csv": CSV.encode("utf-8-sig"),
    "wide.csv": CSV.encode("utf-16"),
    "unmarked.csv": CSV.encode("utf-16-be"),
    "semicolons.csv": 'id;body\r\n\r\n007;"Café, ""shut"".\nAgain."\r\n;\r\n8;Größe',
    "hint.csv": 'sep=|\nid|text||\n007|"Café, ""shut"".\nAgain."||\n8|Größe\n',
    "tabs.tsv": 'id\ttext\n007\t"Café, ""shut"".\nAgain."\n8\tGröße\n',
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "plain.jsonl": LINES,
    "gaps.jsonl": "\ufeff\n" + LINES.replace("\n", "\r\n \r\n"),
    "cases.jsonl": LINES.replace('"id": "8", "text"', '"ID": 8, "Text"'),
    "wide.jsonl": LINES.encode("utf-16"),
    "packed.jsonl.zst": pa.compress(LINES.encode(), "zstd", asbytes=True),
    "lines.json": LINES,
    "array.json": json.dumps(ROWS, indent=2),
    "array.jsonl": json.dumps(ROWS),
    "objects.json": "\n".join(json.dumps(row, indent=1) for row in ROWS),
    "no-ending": LINES,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAME)
def test_ordinary_files_give_the_same_rows(tmp_path, name):
    assert clean(saved(tmp_path / name, SAME[name])) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.csv", CSV.encode("cp1252"), "Windows-1252"),
        ("a.jsonl", LINES.encode("cp1252"), "not UTF-8, so read as Windows-125"),
        ("a.csv", "Export, March 2024\n\n" + CSV, "1 row above the header"),
        ("a.csv", "Document,\n" + CSV, "1 row above the header"),
    ],
)
def test_what_is_assumed_is_said(tmp_path, name, content, warning):
    with pytest.warns(InputWarning, match=warning):
        assert clean(saved(tmp_path / name, content)) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "x"}\n\n{"text": \n{"text": "y"}', "line 3: not valid JSON"),
        (
            "a.jsonl",
            '{"text": "x"}\n{"text": "\\udc00"}\n{"text": "y"}',
            "line 2, document 1: text is not",
        ),
        ("a.jsonl", '{"text": "x"}\n' + "[" * 10**5 + '\n{"text": "y"}', "line 2: its JSON is"),
        ("a.json", '[{"text": "x"},\n 12,\n "y"]', "line 2: a document must be"),
        ("a.csv", "n,text\n1,x\n2,a,b\n3,y\n", "line 3: 3 cells where the header has 2"),
        ("a.csv", 'n,text\n1,x\n2,"open\n3,y\n', "line 3: a quoted cell does not end"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named_and_the_rest_keep_their_numbers(tmp_path, name, content, message):
    rows, (rejection,) = load(saved(tmp_path / name, content))
    assert rows == [{"id": 0, "text": "x"}, {"id": 2, "text": "y"}]
    assert f"{name}, {message}" in rejection


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[{"text": "x"},', "cut short"),
        ("a.json", '[{"text": "x"}] 1', "more after"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-12], "cannot read"),
        ("a.parquet", b"PAR1 and no more", "cut short"),
        ("a.arrow", b"", "cannot read"),
        ("a.csv", "kind,words\narticle,x\n", "no text column.*'kind', 'words'"),
        ("a.odd", "x", "unknown ending"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load(saved(tmp_path / name, content))


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_an_empty_table_has_no_rows(tmp_path, name):
    assert clean(saved(tmp_path / name, "")) == []


def test_one_column_and_unquoted_tabs_lose_nothing(tmp_path):
    assert clean(saved(tmp_path / "a.csv", "text\nOne, two.\n"))[0]["text"] == "One, two."
    with pytest.warns(InputWarning, match="above the header"):
        assert clean(saved(tmp_path / "a.csv", "My export\ntext\nOne.\n"))[0]["text"] == "One."
    rows = clean(saved(tmp_path / "a.tsv", 'id\ttext\n1\t"No," she said.\n2\t"Yes."\n'))
    assert [row["text"] for row in rows] == ['"No," she said.', '"Yes."']


def test_structured_columns_in_text_formats(tmp_path):
    assert clean(saved(tmp_path / "a.jsonl", json.dumps(FULL))) == [CONFORMED]
    out = io.StringIO()
    csv.writer(out).writerows([FULL, FULL.values()])
    assert clean(saved(tmp_path / "a.csv", out.getvalue())) == [CONFORMED]


def test_late_rows_may_change_types_and_add_keys(tmp_path):
    rows = [{"id": n, "text": "x" * 5000, "year": 1} for n in range(1000)]
    last = {"id": "z", "text": "y" * 5_000_000, "language": "de", "year": 1.5, "tag": {"a": [1]}}
    path = saved(tmp_path / "a.jsonl", "\n".join(map(json.dumps, [*rows, last])))
    assert [row["id"] for row in clean(path)] == [*map(str, range(1000)), "z"]
    assert clean(path, keep=["year", "tag"])[-1] == last


def test_a_long_array_is_read_in_order(tmp_path):
    texts = [f"{n} \\" * 200 for n in range(4000)]
    assert [row["text"] for row in clean(saved(tmp_path / "a.json", json.dumps(texts)))] == texts


def test_deep_values_are_passed_over_or_kept_as_text(tmp_path):
    path = saved(tmp_path / "a.jsonl", '{"text": "x", "deep": ' + "[" * 200 + "]" * 200 + "}")
    assert clean(path) == [{"id": 0, "text": "x"}]
    assert clean(path, keep="deep")[0]["deep"] == "[" * 200 + "]" * 200


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text_tables, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(InputError, match="line 1: larger than"):
        load(saved(tmp_path / "a.jsonl.gz", gzip.compress(b"a" * (1 << 20)) * 2000))


def test_text_keeps_its_line_ends_and_takes_an_encoding(tmp_path):
    assert clean(saved(tmp_path / "a.TXT", "é\r\nb".encode("utf-16"))) == [
        {"id": "a", "text": "é\r\nb"}
    ]
    path = saved(tmp_path / "b.txt", "Паромы ждали.".encode("cp1251"))
    assert clean(path, encoding="cp1251")[0]["text"] == "Паромы ждали."
    _, (message,) = load(saved(path, "é é\n".encode() + b"caf\xc3"), encoding="utf-8")
    assert "line 2: not valid UTF-8" in message and "--encoding" in message


def test_deep_markup_is_read_or_refused(tmp_path):
    assert clean(saved(tmp_path / "a.html", "<div>" * 3000 + "x"))[0]["text"] == "x"
    assert "nested" in load(saved(tmp_path / "a.html", "<div>" * 10**5 + "x"))[1][0]
    assert "nested" in load(saved(tmp_path / "a.md", ">" * 10**4 + "x"))[1][0]


def test_a_huge_row_group_of_repeated_text_comes_in_small_batches(tmp_path):
    pq.write_table(pa.table({"text": ["x" * 100_000] * 300}), tmp_path / "a.parquet")
    (reader,) = corpus_of(tmp_path / "a.parquet").readers
    sizes = [len(batch) for batch, _ in reader.batches(None)]
    assert sum(sizes) == 300 and 8 < max(sizes) < 50


@pytest.mark.parametrize("mapped_from", [0, 1 << 30])
@pytest.mark.parametrize("new", [pa.ipc.new_file, pa.ipc.new_stream])
def test_both_arrow_formats(tmp_path, monkeypatch, new, mapped_from):
    monkeypatch.setattr(arrow, "_MAPPED_FROM_BYTES", mapped_from)
    table = pa.Table.from_pylist([{"other": 1, **row} for row in ROWS])
    with new(tmp_path / "a.arrow", table.schema) as writer:
        writer.write_table(table)
    assert clean(tmp_path / "a.arrow", batch_size=1) == ROWS


@given(st.lists(st.lists(st.text('a,"\r\n '), min_size=1, max_size=4)), st.integers(0))
def test_csv_records_are_the_rows_of_pythons_writer(rows, cut):
    out, ends = io.StringIO(), []
    for row in rows:
        csv.writer(out).writerow(row)
        ends.append(out.tell())
    data = np.frombuffer(out.getvalue().encode(), np.uint8)
    found, cells, _, sound = csv_records(data, ord(","), True, True)
    assert (found.tolist(), cells.tolist()) == (ends, [len(row) for row in rows]) and sound.all()
    cut %= len(data) + 1
    assert csv_records(data[:cut], ord(","), True, False)[0].tolist() == [
        end for end in ends if end <= cut
    ]


@given(st.lists(JSON), st.sampled_from([",", "\n", " , "]), st.integers(0))
def test_json_values_are_those_of_pythons_parser(values, separator, cut):
    text = "".join(json.dumps(value, ensure_ascii=False) + separator for value in values)
    data, spans = np.frombuffer(text.encode(), np.uint8), plain.json_values(text)
    assert list(zip(*json_values(data), strict=True)) == spans
    before = list(zip(*json_values(data[: cut % (len(data) + 1)]), strict=True))
    assert before == spans[: len(before)]
