import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.run import pipeline
from tests.support import command, documents, save

ROWS = documents(30)
ALL = "summary", "keyphrases", "sentence_scores", "language"


def by_id(table, value):
    found = {}
    for row in table.to_pylist():
        found.setdefault(row["id"], []).append(value(row))
    return list(found.values())


@pytest.mark.parametrize(("method", "more"), [("blend", {}), ("tfidf", {"stem": False})])
def test_values_equal_those_of_the_separate_functions(method, more):
    table = sentrank.enrich(ROWS, ALL, method=method, phrase_method=method, top=4, words=25, **more)
    assert table.column_names == ["id", "text", *ALL]
    assert table["summary"] == sentrank.summarize(ROWS, method, words=25, **more)["summary"]
    phrases = sentrank.keyphrases(ROWS, method, top=4, **more)
    assert table["keyphrases"].to_pylist() == by_id(phrases, lambda row: row["phrase"])
    assert table["sentence_scores"].to_pylist() == by_id(
        sentrank.rank(ROWS, method, **more),
        lambda row: {"start": row["start"], "end": row["end"], "score": row[method]},
    )


def test_each_document_gets_its_own_language():
    texts = [
        "The storm closed the port for three days, and the ferries had to wait for the wind.",
        "Der Sturm hat den Hafen drei Tage lang geschlossen, und die Fähren mussten warten.",
    ]
    table = sentrank.enrich(texts, "language")
    assert table.to_pydict() == {"text": texts, "language": ["en", "de"]}


def test_the_input_is_read_and_split_once(monkeypatch):
    made, make = [], pipeline.Batch
    monkeypatch.setattr(pipeline, "Batch", lambda *given: made.append(1) or make(*given))
    assert len(sentrank.enrich(pa.Table.from_pylist(ROWS).to_reader(), ALL)) == 30
    assert made == [1]


def test_columns_keep_their_names_order_types_and_nulls():
    table = pa.table(
        {
            "Meta": [{"url": "a", "tags": ["x"]}, None, {"url": None, "tags": []}],
            "content": pa.array(["Rain fell. It stopped.", None, ""], pa.large_string()),
            "id": pa.array([3, None, 1], pa.int16()),
            "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        }
    )
    found = sentrank.enrich(table, ALL[:3], sentences=1, method="lead")
    assert found.select(table.column_names).equals(table)
    assert found.column_names[4:] == list(ALL[:3])
    assert found["summary"].to_pylist() == ["Rain fell.", "", ""]
    assert found["keyphrases"].to_pylist()[1:] == [[], []]


def test_json_comes_out_as_it_went_in(tmp_path):
    rows = [
        {"text": "Rain fell.", "n": 1, "metadata": {"a": [1, "b"], "big": 2**70}},
        {"text": "Wind rose.", "n": 2.5, "metadata": {"c": None}, "only": True},
    ]
    out = tmp_path / "out.jsonl"
    command("enrich", save(tmp_path / "in.jsonl", rows), "--add", "summary", "-o", out)
    found = [json.loads(line) for line in out.read_text().splitlines()]
    assert json.dumps(found) == json.dumps([row | {"summary": row["text"]} for row in rows])


def test_csv_cells_stay_as_they_were_and_new_ones_cannot_run(tmp_path):
    (source := tmp_path / "in.csv").write_text("code,change,text\n007,-5,=SUM(A1) fell.\n")
    command("enrich", source, "--add", "summary", "-o", tmp_path / "out.csv")
    row = (tmp_path / "out.csv").read_text().splitlines()[1].replace('"', "")
    assert row == "007,-5,=SUM(A1) fell.,'=SUM(A1) fell."


@pytest.mark.parametrize("name", ["summary", "Summary"])
def test_a_name_that_the_input_has_needs_a_prefix(name):
    rows = [{"text": "Rain fell.", name: "theirs"}]
    with pytest.raises(InputError, match=f"'{name}' already.*prefix"):
        sentrank.enrich(rows)
    found = sentrank.enrich(rows, "summary", prefix="our_").to_pylist()
    assert found == [rows[0] | {"our_summary": "Rain fell."}]


@pytest.mark.parametrize(
    ("add", "cause"), [("sumary", "did you mean 'summary'"), ([], "no column"), (3, "a string")]
)
def test_what_cannot_be_added_is_refused(add, cause):
    with pytest.raises(InputError, match=cause):
        sentrank.enrich(ROWS, add)


def test_options_that_would_change_the_rows_are_none_of_its_own():
    with pytest.raises(TypeError, match="group_by"):
        sentrank.enrich(ROWS, group_by="id")


@pytest.fixture
def mixed(tmp_path):
    (folder := tmp_path / "in/deep").mkdir(parents=True)
    lines = save(tmp_path / "plain.jsonl", ROWS[:10]).read_bytes()
    (folder / "c4.json.gz").write_bytes(gzip.compress(lines))  # JSON Lines, despite the ending.
    save(folder.parent / "b.parquet", [{**row, "n": 1} for row in ROWS[10:]])
    (folder / "note.txt").write_text("Rain fell.")
    return folder.parent


def test_each_file_gets_an_output_of_its_name_format_and_columns(mixed, tmp_path):
    listed = sentrank.enrich(mixed, "summary", parts=(out := tmp_path / "out"), per_file=True)
    assert listed.to_pydict() == {
        "file": ["b.parquet", "deep/c4.json.gz", "deep/note.txt.jsonl"],
        "rows": [20, 10, 1],
    }
    expected = sentrank.enrich(ROWS, "summary").to_pylist()
    lines = gzip.decompress((out / "deep/c4.json.gz").read_bytes()).splitlines()
    assert list(map(json.loads, lines)) == expected[:10]
    assert pq.read_table(out / "b.parquet").to_pylist() == [row | {"n": 1} for row in expected[10:]]
    note = json.loads((out / "deep/note.txt.jsonl").read_text())
    assert note == {"id": "note", "text": "Rain fell.", "summary": "Rain fell."}
    assert (out / "_SUCCESS").exists()


def test_only_lost_files_are_made_again_and_counts_are_of_all(mixed, tmp_path):
    arguments = "summarize", mixed, "-m", "tfidf", "--per-file", "-o", f"{tmp_path}/out/"
    command(*arguments)
    lost, kept = tmp_path / "out/b.parquet", tmp_path / "out/deep/c4.json.gz"
    lost.write_bytes(lost.read_bytes()[:-9])
    before = kept.stat().st_ino
    command(*arguments, "--resume")
    assert pq.read_table(lost).equals(sentrank.summarize(mixed, "tfidf")[:20])
    assert kept.stat().st_ino == before


def test_partitions_stay_in_the_path(tmp_path):
    table = pa.table({"text": ["Rain fell.", "Wind rose."], "kind": ["a", "b"]})
    pq.write_to_dataset(table, tmp_path / "in", partition_cols=["kind"])
    sentrank.enrich(tmp_path / "in", "summary", parts=tmp_path / "out", per_file=True)
    expected = sentrank.enrich(table, "summary").to_pylist()
    assert pq.read_table(tmp_path / "out").to_pylist() == expected


@pytest.mark.filterwarnings("ignore:some documents have no id")
def test_an_id_made_in_one_file_repeats_none_of_another(tmp_path):
    rows = {"a": {"text": "Go."}, "b": {"text": "Go."}, "c": {"id": 0, "text": "Go."}}
    files = [save(tmp_path / f"{name}.jsonl", [row]) for name, row in rows.items()]
    sentrank.summarize(files, "lead", parts=tmp_path / "out", per_file=True)
    assert len({json.loads(path.read_text())["id"] for path in tmp_path.glob("out/*.jsonl")}) == 3


def test_files_that_are_not_this_runs_are_safe(mixed, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "b.parquet").write_text("mine")
    for source, target, cause in (
        (mixed, out, r"holds b\.parquet already"),
        (mixed, mixed / "new", "within the input"),
        (mixed / "b.parquet", mixed, "among the input"),
        ([mixed / "b.parquet", save(tmp_path / "b.parquet", ROWS)], out, "both be written"),
        (ROWS, out, "needs files"),
    ):
        with pytest.raises(InputError, match=cause):
            sentrank.enrich(source, parts=target, per_file=True)
    assert (out / "b.parquet").read_text() == "mine"
    sentrank.enrich(mixed, parts=out, per_file=True, overwrite=True)
    sentrank.enrich(mixed / "deep", parts=out, per_file=True, overwrite=True)
    left = {path.name for path in out.rglob("*.*") if "_sentrank" not in path.parts}
    assert left == {"c4.json.gz", "note.txt.jsonl"}
