"""Lists as programs print them into CSV."""

import csv
import io
import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank import InputError
from sentrank.io.tables.list_cells import read_list
from tests.io.loading import clean, load, saved

TEXT = st.text() | st.text("a ,'\"\\[]{}()\n.…")
SENTENCES = [f'It\'s ferry {n}, the "late" one.' for n in range(9)]


def table_of(path, **row):
    out = io.StringIO()
    csv.writer(out).writerows([row, row.values()])
    return saved(path / "a.csv", out.getvalue())


@given(st.lists(TEXT, max_size=20))
def test_printed_strings_come_back(items):
    for printed in (repr(items), json.dumps(items), str(np.array(items, object))):
        assert read_list(printed, "sentences") == items


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("['A.' 'B.']", ["A.", "B."]),
        ("['A.'\n 'B.' None]", ["A.", "B.", None]),
        ("[ 1.  -2.5  1e+03]", [1, -2.5, 1000]),
        ("[[1 2]\n [3 4]]", [[1, 2], [3, 4]]),
        ("[array([1, 2]) array([3], dtype=int32)]", [[1, 2], [3]]),
        ("[list([1, 2]) list([3])]", [[1, 2], [3]]),
        ("[np.float64(1.5), Decimal('2'), np.str_('a')]", [1.5, 2, "a"]),
        ("[{'start': 0, 'end': 3}\n {'start': 4}]", [{"start": 0, "end": 3}, {"start": 4}]),
        ("[(0, 3), (4, 9),]", [[0, 3], [4, 9]]),
        ("[1, NULL, <NA>]", [1, None, None]),
        ("['Well, no.', 3 ships left., NULL]", ["Well, no.", "3 ships left.", None]),
        ("[{'text': a b, 'weight': 2.0}]", [{"text": "a b", "weight": 2}]),
        ("[Only one.]", ["Only one."]),
        ("('A.', 'B.')", ["A.", "B."]),
        ('{"A b.","C d."}', ["A b.", "C d."]),
        ('c("A.", "B.")', ["A.", "B."]),
    ],
)
def test_other_notations(cell, items):
    assert read_list(cell, "x") == items


def test_a_long_list_is_no_single_item():
    assert len(read_list(repr(["x" * 1000] * 2000), "references", may_be_text=True)) == 2000


@pytest.mark.parametrize("name", ["sentences", "highlights", "references"])
@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("[a, b]", "not all quoted"),
        ("[See [1], it says., B.]", "not all quoted"),
        ("['a' 'b' ... 'y' 'z']", "printed with '...'"),
        ('["a", "b", … "z"]', "printed with '...'"),
        ('["a", "b', "cut short"),
        ("['A long sentence that pandas cu...", "cut short"),
    ],
)
def test_uncertain_items_are_refused(tmp_path, name, cell, cause):
    rows, (message,) = load(table_of(tmp_path, text="x", **{name: cell}))
    assert not rows and f"line 2: {name} " in message and cause in message and "JSON" in message


@pytest.mark.parametrize(
    "cell",
    ["[1] Storms, rain [2]", "[Applause]", "[...]", "[sic, unclosed", '("Quoted")', "[" * 5000],
    ids=range(6),
)
def test_text_may_start_with_a_bracket(tmp_path, cell):
    (row,) = clean(table_of(tmp_path, text=f"{cell} On.", references=cell, highlights=cell))
    assert row["references"] == [cell] == [each["text"] for each in row["highlights"]]


def test_what_pandas_saves_of_parquet(tmp_path):
    row = {"sentences": np.array(SENTENCES, object), "ratings": np.array([np.nan, *range(8)])}
    pd.DataFrame([row | {"references": row["sentences"][:2]}]).to_csv(tmp_path / "a.csv")
    (found,) = clean(tmp_path / "a.csv")
    assert (found["sentences"], found["references"]) == (SENTENCES, SENTENCES[:2])
    assert found["ratings"] == [[None, *range(8)]]


def test_what_duckdb_saves(tmp_path):
    items = [*SENTENCES[:2], "Plain.", "Back\\slash: [x]"]
    query = duckdb.sql("select ? as sentences, [1, null, 2, 3] as ratings", params=[items])
    query.write_csv(str(tmp_path / "a.csv"))
    (found,) = clean(tmp_path / "a.csv")
    assert (found["sentences"], found["ratings"]) == (items, [[1, None, 2, 3]])


def test_named_columns_of_an_evaluation(tmp_path):
    def measured(gold, marks, system):
        path = table_of(
            tmp_path, text="Go on. Be it. We do.", gold=gold, marks=marks, system=system
        )
        columns = {"references": "gold", "ratings": "marks", "scores": "system"}
        return sentrank.evaluate(path, "lead", sentences=1, per_document=True, **columns)

    expected = measured('["Go on.", "We do."]', "[3, 1, 2]", "[0.5, 1, 0]").to_pylist()
    assert measured("['Go on.' 'We do.']", "[3 1 2]", "[0.5 1.  0. ]").to_pylist() == expected
    with pytest.raises(InputError, match="gold is a list whose items are not all quoted"):
        measured("[A b., E f.]", "[3 1 2]", "[1 2 3]")
