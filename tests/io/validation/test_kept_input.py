"""Kept columns come out as they went in."""

import datetime
import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sentrank
from sentrank import InputError
from sentrank.io.corpus import open_corpus
from sentrank.io.validation.from_arrow import load
from sentrank.io.writers.json_text import json_lines
from sentrank.settings import Settings
from tests.io.loading import saved

ROWS = [
    {"n": 1, "Body": "One.", "ID": 7},
    {"n": 2.5, "Body": None, "ID": "x", "b": [1, "a", {"c": None}], "m": {}},
    {"n": 2**70, "Body": "Café\u2028.", "ID": 9, "b": None, "m": {"z": 1, "a": 2}},
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | st.text('a"\\]}: ,é\n'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('a":{'), inner),
    max_leaves=5,
)


def kept(documents, chosen=None, **options):
    with open_corpus(documents, Settings.of(chosen or {}), **options) as corpus:
        loaded = [load(chunk, corpus.request) for chunk in corpus.chunks()]
        assert not any(each.rejected for each in loaded)
        return [pa.record_batch([*e.kept.values()], schema=corpus.kept_schema) for e in loaded]


def lines_of(documents, chosen=None, **options):
    batches = kept(documents, chosen, to_json=True, **options)
    return b"".join(bytes(json_lines(batch)) for batch in batches).decode().splitlines()


@pytest.mark.parametrize("batch_size", [None, 1])
@pytest.mark.parametrize("form", ["list", "lines", "indented"])
def test_json_comes_out_as_it_went_in(tmp_path, form, batch_size):
    lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)
    content = lines if form == "lines" else json.dumps(ROWS, indent=1)
    documents = ROWS if form == "list" else saved(tmp_path / "a.json", content)
    found = lines_of(documents, {"batch_size": batch_size}, keep_input=True)
    assert [repr(json.loads(line)) for line in found] == list(map(repr, ROWS))
    assert lines_of(documents, {"keep": ["b", "m.z"]})[::2] == ["{}", '{"b":null,"m.z":1}']


def test_numbers_keep_their_spelling_and_strings_become_objects(tmp_path):
    path = saved(tmp_path / "a.jsonl", '{"text":"a\tb","price":1.10,"far":1e999}\n"Bare."')
    expected = ['{"text":"a\\u0009b","price":1.10,"far":1e999}', '{"text":"Bare."}']
    assert lines_of(path, keep_input=True) == expected


@settings(max_examples=20)
@given(st.lists(st.dictionaries(st.text('ab"\\é', min_size=1), VALUES), min_size=1, max_size=4))
def test_any_json_comes_back(tmp_path_factory, others):
    rows = [{"text": "x", **row} for row in others]
    path = saved(tmp_path_factory.getbasetemp() / "any.json", json.dumps(rows, indent=1))
    assert list(map(json.loads, lines_of(path, keep_input=True))) == rows


def test_tables_of_other_formats_join_json(tmp_path):
    saved(tmp_path / "a.jsonl", '{"text": "x", "n": 1}')
    sentrank.write(pa.table({"text": ["y", "z"], "n": [2.5, None]}), tmp_path / "b.parquet")
    assert lines_of(tmp_path, {"keep": "n"}) == ['{"n":1}', '{"n":2.5}', '{"n":null}']


@pytest.mark.parametrize("ending", [None, "parquet", "arrows"])
def test_every_arrow_column_stays_in_its_place_and_type(tmp_path, ending):
    columns = {
        "when": [datetime.date(2020, 1, 2), None],
        "Body": pa.array(["x", None], "large_string"),
    }
    columns |= {"ID": pa.array(["a", "b"]).dictionary_encode(), "language": [" de", None]}
    table = documents = pa.table(columns | {"m": [{"a": {"b": 1}}, None]})
    if ending:
        sentrank.write(table, documents := tmp_path / f"a.{ending}")
    assert pa.Table.from_batches(kept(documents, keep_input=True)).equals(table)


def test_values_of_mixed_kinds_are_a_json_column(tmp_path):
    rows = [{"text": "x", "v": value, "n": 1} for value in (1, "1", [2**70], None)]
    for documents in (rows, saved(tmp_path / "a.json", json.dumps(rows))):
        (batch,) = kept(documents, keep_input=True)
        assert batch.schema.types == [pa.string(), pa.json_(), pa.int64()]
        assert list(map(json.loads, bytes(json_lines(batch)).splitlines())) == rows


def test_a_json_column_cannot_break_out_of_its_line():
    cells = pa.array(['{"a":\n1}', '1}\n{"b":2']).view(pa.json_())
    lines = bytes(json_lines(pa.record_batch({"v": cells}))).splitlines()
    assert list(map(json.loads, lines)) == [{"v": {"a": 1}}, {"v": '1}\n{"b":2'}]


def test_rows_with_keys_of_their_own_are_refused_rather_than_thinned(tmp_path):
    rows = [{"text": "x", f"k{n}": n} for n in range(600)]
    with pytest.raises(InputError, match="600 keys that few rows have"):
        kept(saved(tmp_path / "a.json", json.dumps(rows)), keep_input=True)


def test_missing_ids_stay_missing_without_a_word():
    rows = [{"id": "no-id-1", "text": "x"}, {"id": None, "text": "y"}]
    with open_corpus(rows, Settings(), keep_input=True) as corpus:
        documents = load(next(corpus.chunks()), corpus.request)
    assert documents.kept["id"].to_pylist() == ["no-id-1", None] and not documents.notices
