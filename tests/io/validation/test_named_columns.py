"""Dotted names, the language and the source, conversations, blocks and the keys of groups."""

import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sentrank
from sentrank.errors import InputError, InputWarning
from sentrank.io.corpus import open_corpus
from sentrank.io.validation import from_arrow
from sentrank.settings import Settings
from tests.io.loading import clean, load, saved

FORMS = ["list", "table", "pandas", "polars", "parquet", "arrow", "jsonl", "json", "csv"]


@pytest.fixture(params=FORMS)
def in_form(request, tmp_path):
    def convert(rows):
        makers = {"list": list, "table": pa.Table.from_pylist}
        makers |= {"pandas": pd.DataFrame, "polars": pl.DataFrame}
        if request.param in makers:
            return makers[request.param](rows)
        sentrank.write(pa.Table.from_pylist(rows), path := tmp_path / f"a.{request.param}")
        return path

    return convert


NESTED = [
    {"doc": {"body": text}, "meta": {"url": url, "lang": "de", "site": {"name": "s"}}}
    for text, url in (("Eins.", "u1"), ("Zwei.", "u2"))
]


def test_a_dotted_name_reaches_into_an_object(in_form):
    names = {"text_column": "doc.body", "id_column": "meta.url", "language_column": "meta.lang"}
    rows = clean(in_form(NESTED), keep="meta.site.name", **names)
    assert rows[1] == {"id": "u2", "text": "Zwei.", "language": "de", "meta.site.name": "s"}
    groups = sentrank.summarize(in_form(NESTED), "lead", group_by="meta.site.name", **names)
    assert groups["id"].to_pylist() == ["s"]


def test_a_column_of_that_very_name_comes_first(in_form):
    rows = clean(in_form([{"text": "x", "a.b": "own", "a": {"b": "inner"}}]), keep="a.b")
    assert rows[0]["a.b"] == "own"


def test_a_dotted_name_that_reaches_nothing_is_told(in_form):
    documents = in_form([{"text": "x", "meta": {"url": "u"}}])
    is_csv = str(documents).endswith("csv")  # Any later cell might have it.
    with (pytest.warns if is_csv else pytest.raises)(
        (InputWarning, InputError)[not is_csv], match="link"
    ):
        clean(documents, keep="meta.link")


def test_dotted_names_reach_maps_keys_with_dots_and_rows_that_lack_them(tmp_path):
    kind = pa.map_(pa.string(), pa.int64())
    table = pa.table({"text": ["x", "y"], "m": pa.array([[("a.b", 1)], []], kind)})
    rows = [{"text": "x", "m": {"a.b": 1}}, {"text": "y", "m": None}]
    for documents in (table, rows, saved(tmp_path / "a.json", json.dumps(rows))):
        assert [row.get("m.a.b") for row in clean(documents, keep="m.a.b")] == [1, None]


def test_the_language_may_come_from_a_folder_s_name(tmp_path):
    saved(tmp_path / "lang=de" / "a.csv", "id,text\n1,Eins.\n")
    assert clean(tmp_path, language_column="lang")[0]["language"] == "de"
    with pytest.raises(InputError, match="no column 'tongue'"):
        clean(tmp_path, language_column="tongue")


def test_the_source_is_relative_to_what_was_named(tmp_path):
    names = ["a.csv", "x/b.jsonl.gz", "x/c.parquet", "year=1/d.arrow"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        sentrank.write(pa.table({"text": ["One.", "Two."]}), tmp_path / name)
    assert [row["file"] for row in clean(tmp_path, source_column="file")][::2] == names
    assert clean(tmp_path / "x" / "c.parquet", source_column="file")[1]["file"] == "c.parquet"
    with pytest.raises(InputError, match="source_column cannot be 'text'"):
        clean(tmp_path, source_column="text")
    with pytest.raises(InputError, match="must be files"):
        clean(["One."], source_column="file")


def block(start, end, kind, **more):
    return (
        dict.fromkeys(["level", "page", "speaker"])
        | {"start": start, "end": end, "kind": kind}
        | more
    )


def test_a_caller_s_blocks_come_through_every_format(in_form):
    blocks = [block(0, 6, "heading", level=1), block(8, 13, "turn", page=2, speaker="Ann")]
    row = {"id": "a", "text": "- Café\n\nShut.", "text_blocks": blocks}
    assert clean(in_form([row])) == [row]
    assert "text_blocks" not in clean(in_form([row]), ignore="text_blocks")[0]


def test_a_block_needs_only_its_place_and_kind(in_form):
    row = {"text": "'-a", "text_blocks": [{"kind": "code", "end": 3, "start": 0}]}
    assert clean(in_form([row])) == [{"id": 0, "text": "'-a", "text_blocks": [block(0, 3, "code")]}]


TALK = {
    "id": 0,
    "text": "Is it open?\n\nNo.\n\nIt shut.",
    "text_blocks": [block(0, 11, "turn", speaker="user"), block(13, 26, "turn", speaker="bot")],
}


@pytest.mark.parametrize("in_parts", [False, True])
def test_messages_are_turns(in_form, in_parts):
    said = [("user", [" Is it open? "]), ("tool", []), ("bot", ["No.", "It shut."])]
    messages = [
        {
            "role": role,
            "content": [{"type": "text", "text": p} for p in parts]
            if in_parts
            else "\n\n".join(parts),
        }
        for role, parts in said
    ]
    assert clean(in_form([{"messages": messages}])) == [TALK]
    assert clean({"messages": messages}) == clean({"messages": [messages]}) == [TALK]


def test_odd_messages():
    picture = {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": "See."}]}
    rows = [[picture], "Plain.", None, [{"from": "a", "value": "b"}], [{"role": "a", "content": 1}]]
    with pytest.warns(InputWarning, match="not text"):
        found, rejected = load([{"messages": messages} for messages in rows])
    assert [row["text"] for row in found] == ["See.", "Plain.", ""]
    assert "a role and a content" in rejected[0] and "must be a string" in rejected[1]


def test_sentences_that_are_not_those_of_the_text_beside_them_are_refused(in_form):
    rows = [
        {"content": "The port shut. Ships left.", "sentences": sentences}
        for sentences in (["positive", "negative"], ["The port shut .", "Ships left ."])
    ]
    (row,), (message,) = load(in_form(rows))
    assert row["id"] == 1 and "the text may be 'content' or 'sentences'" in message
    assert clean(in_form(rows), ignore="sentences")[0]["text"] == rows[0]["content"]
    assert clean(in_form([{"doc": "report_7.txt", "sentences": ["One."]}]))[0]["text"] == "One."


@pytest.mark.parametrize("name", ["answers", "keyphrases"])
def test_odd_answers_and_phrases_are_bad_documents(name):
    corpus = open_corpus([{"text": "x", name: v} for v in ("a", {"k": 1})], Settings(), [name])
    documents = from_arrow.load(next(corpus.chunks()), corpus.request)
    assert documents.table[name].to_pylist() == [["a"]] and name in documents.rejected[0]


@pytest.mark.parametrize(
    ("keys", "groups"),
    [
        (["Kettle ", "kettle", "\u00a0Kettle"], ["Kettle", "kettle"]),
        (["Cafe\u0301", "Caf\u00e9"], ["Caf\u00e9"]),
        ([-0.0, 0.0, 1.5], [0.0, 1.5]),
    ],
)
@pytest.mark.parametrize("convert", [list, pl.DataFrame])
def test_keys_that_look_the_same_are_one_group(keys, groups, convert):
    rows = convert([{"text": "One.", "key": key} for key in keys])
    assert sentrank.summarize(rows, "lead", group_by="key")["id"].to_pylist() == groups


@pytest.mark.parametrize("key", [{}, [], {"a": 1}])
def test_a_key_that_is_no_single_value_is_refused(key):
    with pytest.raises(InputError, match="cannot group by 'key'"):
        sentrank.summarize([{"text": "One.", "key": key}], group_by="key")


def test_the_splits_of_a_dataset_dict_are_a_column():
    datasets = pytest.importorskip("datasets")
    rows = datasets.Dataset.from_dict({"text": ["One.", "Two.", "Three."]})
    splits = datasets.DatasetDict(train=rows.select([2, 0]), test=rows.select([1]))
    found = [(row["text"], row["split"]) for row in clean(splits, keep="split")]
    assert found == [("Three.", "train"), ("One.", "train"), ("Two.", "test")]
    assert sentrank.summarize(splits)["split"].to_pylist() == ["train", "train", "test"]
