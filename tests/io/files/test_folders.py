"""A folder is read as its owner means it."""

import gzip
import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import InputWarning
from sentrank.io.corpus import Locations
from tests.io.loading import clean, saved

pytestmark = pytest.mark.filterwarnings("error::sentrank.errors.InputWarning")

TABLE = pa.table({"id": [1, 2], "text": ["One.", "Two."]})
OLD = pa.table({"id": [9], "text": ["Old."]})
ROW = '{"id": 1, "text": "One."}\n'


def ids(location, **options):
    return [row["id"] for row in clean(Locations([str(location)]), **options)]


def written(path, table=TABLE):
    path.parent.mkdir(parents=True, exist_ok=True)
    sentrank.write(table, path)
    return path


@pytest.fixture(scope="module")
def results():
    documents = [{"text": "One. Two.", "references": "One."}]
    return [
        sentrank.rank(documents, "lead"),
        sentrank.summarize(documents, "lead", sentences=1),
        sentrank.evaluate(documents, "lead"),
        sentrank.evaluate(documents, "lead", per_document=True),
    ]


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "json", "parquet", "arrows", "csv.gz"])
def test_results_beside_documents_are_passed_over(tmp_path, results, ending):
    written(tmp_path / f"corpus.{ending}", TABLE.rename_columns(["key", "text"]))
    for number, table in enumerate(results):
        written(tmp_path / f"out{number}.{ending}", table)
    for location in (tmp_path, tmp_path / f"*.{ending}"):
        for options in ({}, {"id_column": "key"}):
            with pytest.warns(InputWarning, match=r"4 files: out0\S* \(written by sentrank"):
                assert len(ids(location, **options)) == 2
    assert len(ids(tmp_path / f"out0.{ending}")) == len(ids(tmp_path / f"*0.{ending}")) == 2


def test_results_do_not_change_which_documents_are_read(tmp_path, results):
    saved(tmp_path / "README.md", "One.")
    saved(tmp_path / "_posts" / "a.md", "Two.")
    written(tmp_path / "scores.parquet", results[0])
    written(tmp_path / "out" / "part-000000000000.parquet", results[0])
    saved(tmp_path / "report.html", '<meta name="generator" content="sentrank 1"><p>One.')
    with pytest.warns(InputWarning, match="3 files"):
        assert sentrank.read(tmp_path)["id"].to_pylist() == ["README", "a"]


def test_ranking_a_folder_into_itself_twice_gives_the_same(command, tmp_path):
    saved(tmp_path / "co" / "a.txt", "One. Two.")
    outputs = []
    for _ in range(2):
        result = command("rank", "co", "-m", "lead", "-o", "co/scores.csv")
        outputs.append((result.returncode, (tmp_path / "co" / "scores.csv").read_text()))
    assert outputs[0] == outputs[1] and "scores.csv (written by sentrank)" in result.stderr


def test_a_folder_of_parts_is_read_whatever_notes_lie_in_it(tmp_path, results):
    written(tmp_path / "part-000000000000.parquet", results[0])
    for name in ["_SUCCESS", "_sentrank/manifest.json"]:
        saved(tmp_path / name, "{}")
    assert sentrank.read(tmp_path).equals(results[0])
    saved(tmp_path / "README.md", "Scores.")
    with pytest.warns(InputWarning, match="1 file: README.md"):
        assert sentrank.read(tmp_path).equals(results[0]) and ids(tmp_path) == [0, 0]


@pytest.mark.parametrize("shard", ["a.parquet", "data/a.jsonl"])
@pytest.mark.parametrize("note", ["README.md", "readme_de.txt", "LICENSE.txt", "CHANGELOG.md"])
def test_notes_beside_tables_are_passed_over(tmp_path, shard, note):
    saved(tmp_path / note, "About.")
    assert ids(tmp_path) == [note.partition(".")[0]]
    written(tmp_path / shard)
    with pytest.warns(InputWarning, match=rf"1 file: {note} \(a note beside tables"):
        assert ids(tmp_path) == [1, 2]


def test_a_note_does_not_hide_that_no_table_has_text(tmp_path):
    saved(tmp_path / "README.md", "About.")
    written(tmp_path / "a.parquet", TABLE.rename_columns(["id", "review"]))
    with pytest.raises(InputError, match="no text column, so name one"):
        ids(tmp_path)


@pytest.mark.parametrize("above", ["id=7", "language=python"])
def test_only_folders_below_the_one_named_give_columns(tmp_path, above):
    file = saved(tmp_path / above / "data" / "year=1999" / "a.jsonl", '{"text": "One."}')
    row = {"id": 0, "text": "One."}
    assert sentrank.read(file).to_pylist() == sentrank.read(file.parent).to_pylist() == [row]
    for location in ("", "data", "*/*/*.jsonl"):
        assert sentrank.read(tmp_path / above / location).to_pylist() == [row | {"year": 1999}]


def test_a_column_from_a_folder_can_be_ignored(tmp_path):
    saved(tmp_path / "id=7" / "Language=python" / "a.jsonl", '{"text": "One."}')
    assert clean(tmp_path, ignore=["id", "language"]) == [{"id": 0, "text": "One."}]


@pytest.mark.parametrize(
    "name",
    [
        "_temporary/0/part-1.json",
        "day=1/.spark-staging-1f/part-1.json",
        ".hive-staging_hive_1/-ext-1/000000_0",
        "_tmp.-ext-1/000000_0",
        "part-1.json._COPYING_",
    ],
)
def test_unfinished_output_is_passed_over(tmp_path, name):
    for each in ["a.json", name, "_SUCCESS", "_committed_12", ".a.json.crc"]:
        saved(tmp_path / each, ROW)
    for location in (tmp_path, tmp_path / "*"):
        with pytest.warns(InputWarning, match=r"1 file: \S+ \(unfinished output\)"):
            assert ids(location) == [1]


def test_other_names_with_an_underscore_are_read_except_beside_shards(tmp_path):
    saved(tmp_path / "_posts" / "a.txt", "One.")
    saved(tmp_path / "_more.jsonl", ROW)
    assert ids(tmp_path) == ["1", "a"]
    written(tmp_path / "part-00000.jsonl")
    with pytest.warns(InputWarning, match="2 files: _more.jsonl .*, _posts/a.txt"):
        assert ids(tmp_path) == [1, 2]


def test_a_spark_stream_gives_its_committed_files(tmp_path):
    for number in range(3):
        saved(tmp_path / f"part-{number}.json", ROW.replace("1", str(number)))
    for log, number in (("9.compact", 0), ("10", 2)):
        entry = json.dumps({"path": f"file:///elsewhere/part-{number}.json", "action": "add"})
        saved(tmp_path / "_spark_metadata" / log, f"v1\n{entry}")
    with pytest.warns(InputWarning, match=r"1 file: part-1.json \(no part of the stream"):
        assert ids(tmp_path) == [0, 2]


def test_files_of_a_table_without_endings_are_told_by_their_content(tmp_path):
    pq.write_table(TABLE, tmp_path / "000000_0")
    saved(tmp_path / "000001_0_copy_1", ROW)
    saved(tmp_path / "000002_0", "")
    saved(tmp_path / "000003_0.gz", gzip.compress(ROW.encode()))
    pq.write_table(OLD, tmp_path / "export")
    saved(tmp_path / "part-00000-1f.c000", ROW)
    assert ids(tmp_path) == [1, 2, 1, 1, 9, 1]
    saved(tmp_path / "000004_0", "3\x01Three.\n")
    with pytest.warns(InputWarning, match=r"000004_0 \(not Parquet, Arrow, JSON or CSV with a h"):
        assert len(ids(tmp_path)) == 6


def test_a_long_zstd_window_is_explained(tmp_path):
    block = (len(ROW) << 3 | 1).to_bytes(3, "little") + ROW.encode()
    for exponent in (27, 31):
        header = b"\x28\xb5\x2f\xfd\0" + bytes([(exponent - 10) << 3])
        saved(tmp_path / f"{exponent}.jsonl.zst", header + block)
    assert ids(tmp_path / "27.jsonl.zst") == [1]
    with pytest.raises(InputError, match=r"31\.jsonl\.zst: .*zstd -dc --long=31"):
        ids(tmp_path / "31.jsonl.zst")


def save_to_disk(folder, table=TABLE):
    for name in ["data-00000-of-00001.arrow", "cache-1f2e.arrow"]:
        written(folder / name, table)
    files = [{"filename": "data-00000-of-00001.arrow"}]
    saved(folder / "state.json", json.dumps({"_data_files": files}))
    saved(folder / "dataset_info.json", '{"description": "", "features": {}}')


def test_a_hugging_face_folder_gives_the_files_of_its_state(tmp_path):
    save_to_disk(tmp_path / "set")
    assert ids(tmp_path / "set") == ids(tmp_path) == ids(tmp_path / "*" / "*.arrow") == [1, 2]
    written(tmp_path / "set" / "data-00001-of-00002.arrow", OLD)
    with pytest.warns(InputWarning, match=r"00002.arrow \(no part of the Hugging Face data set"):
        assert ids(tmp_path) == [1, 2]
    (tmp_path / "set" / "data-00000-of-00001.arrow").unlink()
    with pytest.raises(InputError, match=r"set: this Hugging Face data set lacks data-00000-of"):
        ids(tmp_path)
    saved(tmp_path / "set" / "state.json", "{")
    with pytest.raises(InputError, match=r"state\.json: cannot tell from it which files count"):
        ids(tmp_path)


def test_a_hugging_face_dictionary_gives_its_splits_also_from_a_store(tmp_path, store):
    for split, table in {"test": OLD, "train": TABLE, "dropped": TABLE}.items():
        save_to_disk(tmp_path / split, table)
    saved(tmp_path / "dataset_dict.json", '{"splits": ["train", "test"]}')
    for path in [*tmp_path.glob("*.json"), *tmp_path.glob("*/*")]:
        store.put(f"set/{path.relative_to(tmp_path).as_posix()}", path.read_bytes())
    for location in (tmp_path, store.url("set")):
        with pytest.warns(InputWarning, match="dropped/data-00000"):
            assert ids(location) == [9, 1, 2]
    assert ids(tmp_path / "train") == ids(store.url("set/train/*.arrow")) == [1, 2]


def test_the_cache_of_hugging_face_gives_each_row_once(tmp_path):
    save_to_disk(tmp_path)
    (tmp_path / "state.json").unlink()
    assert ids(tmp_path) == [1, 2]


@pytest.fixture
def deltalake():
    return pytest.importorskip("deltalake")


def test_a_delta_table_gives_its_live_rows(deltalake, tmp_path):
    folder = tmp_path / "lake" / "größe 1"
    deltalake.write_deltalake(folder, OLD)
    deltalake.DeltaTable(folder).create_checkpoint()
    deltalake.write_deltalake(folder, TABLE, mode="overwrite")
    for location in (folder, tmp_path, tmp_path / "**" / "*.parquet", folder.as_uri()):
        assert sentrank.read(location).equals(TABLE)


def test_a_delta_table_gives_its_partition_values_in_their_types(deltalake, tmp_path):
    table = TABLE.append_column("zip", [["12", None]]).append_column("site", [["a b/%20", "ö"]])
    table = table.append_column("open", [[True, False]])
    for mode in ("error", "overwrite"):
        deltalake.write_deltalake(tmp_path, table, mode=mode, partition_by=table.column_names[2:])
    assert sentrank.read(tmp_path).to_pylist() == table.to_pylist()
    assert ids(tmp_path / "zip=12") == ids(tmp_path / "zip=12" / "*") == [1]


def test_a_delta_table_that_lacks_a_file_is_refused(deltalake, tmp_path):
    for table in (OLD, TABLE):
        deltalake.write_deltalake(tmp_path, table, mode="append")
    next(tmp_path.glob("*.parquet")).unlink()
    with pytest.raises(InputError, match=r"lists part-.*which is not in its folder"):
        ids(tmp_path)


@pytest.mark.parametrize("obstacle", ["deletion vectors", "column mapping"])
def test_a_delta_table_whose_files_differ_from_its_rows_is_refused(deltalake, tmp_path, obstacle):
    deltalake.write_deltalake(tmp_path, TABLE)
    log = tmp_path / "_delta_log" / f"{0:020}.json"
    actions = {k: v for line in log.read_text().splitlines() for k, v in json.loads(line).items()}
    if obstacle == "deletion vectors":
        features = dict.fromkeys(["readerFeatures", "writerFeatures"], ("deletionVectors",))
        actions["protocol"] = {"minReaderVersion": 3, "minWriterVersion": 7, **features}
        vector = {"storageType": "u", "pathOrInlineDv": "vBn[lx{q8@P<9BNH/isA", "offset": 1}
        actions["add"]["deletionVector"] = vector | {"sizeInBytes": 34, "cardinality": 1}
    else:
        schema = json.loads(actions["metaData"]["schemaString"])
        for number, field in enumerate(schema["fields"], 1):
            mapping = {"id": number, "physicalName": f"col-{number}"}
            field["metadata"] = {f"delta.columnMapping.{k}": v for k, v in mapping.items()}
        actions["metaData"]["schemaString"] = json.dumps(schema)
        actions["metaData"]["configuration"] = {"delta.columnMapping.mode": "name"}
        actions["protocol"] = {"minReaderVersion": 2, "minWriterVersion": 5}
    log.write_text("\n".join(json.dumps({key: value}) for key, value in actions.items()))
    with pytest.raises(InputError, match=rf"(?i){obstacle.replace(' ', ' ?')}.*; load it with"):
        ids(tmp_path)


def test_a_delta_table_needs_a_sound_log_and_its_extra(deltalake, tmp_path, monkeypatch):
    written(tmp_path / "a.parquet")
    saved(tmp_path / "_delta_log" / f"{0:020}.json", "{")
    with pytest.raises(InputError, match="cannot read this Delta table"):
        ids(tmp_path)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(InputError, match="needs the 'delta' extra"):
        ids(tmp_path)


MARKS = {
    "Iceberg": "metadata/00001-1f.metadata.json",
    "Hudi": ".hoodie/hoodie.properties",
    "Delta": f"_delta_log/{0:020}.json",
}
WAYS_IN = ["lake", "lake/t", "lake/t/data/day=1", "lake/**/*.parquet", "lake/t/data/*/a.parquet"]


@pytest.mark.parametrize("kind", ["Iceberg", "Hudi"])
def test_other_table_formats_are_refused(tmp_path, kind):
    file = written(tmp_path / "lake" / "t" / "data" / "day=1" / "a.parquet")
    saved(tmp_path / "lake" / "t" / MARKS[kind], "{}")
    for location in WAYS_IN:
        with pytest.raises(InputError, match=rf"lake.t: .*{kind} table.*pass that table"):
            ids(tmp_path / location)
    assert ids(file) == [1, 2]


@pytest.mark.parametrize("kind", MARKS)
def test_remote_table_formats_are_refused(store, kind):
    sentrank.write(TABLE, store.url("lake/t/data/day=1/a.parquet"))
    store.put(f"lake/t/{MARKS[kind]}", "{}")
    for location in WAYS_IN:
        with pytest.raises(InputError, match=rf"^s3://\w+/lake/t: .*{kind} table.*pass that"):
            ids(store.url(location))


def expanded(folder, pattern):
    """As a shell gives a pattern."""
    return Locations(sorted(map(str, folder.glob(pattern))))


def test_a_pattern_that_the_shell_expanded_gives_live_rows(deltalake, tmp_path):
    for table in (OLD, TABLE):
        deltalake.write_deltalake(tmp_path, table, mode="overwrite")
    for pattern in ("*.parquet", "*"):
        with pytest.warns(InputWarning, match="1 file: part-.*no live part"):
            assert clean(expanded(tmp_path, pattern)) == TABLE.to_pylist()
    deltalake.DeltaTable(tmp_path).delete()
    with pytest.raises(InputError, match="none of the files that were named holds live rows"):
        clean(expanded(tmp_path, "*.parquet"))


def test_the_shell_s_list_loses_marks_and_unfinished_output_but_no_folder(tmp_path):
    for name in ["a.json", "more/b.json", "_SUCCESS", "_temporary/0/part-1.json"]:
        saved(tmp_path / name, ROW)
    with pytest.warns(InputWarning, match=r"1 file: _temporary/ \(unfinished output"):
        assert len(clean(expanded(tmp_path, "*"))) == 2
    saved(tmp_path / MARKS["Hudi"], "")
    with pytest.raises(InputError, match="Hudi table"):
        clean(expanded(tmp_path, "**/*.json"))


def test_a_spark_stream_that_has_committed_nothing_is_refused(tmp_path):
    saved(tmp_path / "part-0.json", ROW)
    (tmp_path / "_spark_metadata").mkdir()
    with pytest.raises(InputError, match=r"no files to read, only part-0.json \(no part of"):
        ids(tmp_path)


def test_the_marks_of_databricks_tell_which_files_count(tmp_path):
    names = [f"part-00000-tid-{number}-1f-c000.json" for number in range(4)]
    for number, name in enumerate(names):
        saved(tmp_path / name, ROW.replace("1", str(number)))
    for number, removed in ((1, []), (2, [names[1]])):
        mark = {"added": [names[number]], "removed": removed}
        saved(tmp_path / f"_committed_{number}", json.dumps(mark))
    for number in (2, 3):
        saved(tmp_path / f"_started_{number}", "")
    for location in (tmp_path, expanded(tmp_path, "*")):
        with pytest.warns(InputWarning, match=r"2 files: \S+tid-1.*tid-3.*no (live )?part of"):
            assert [row["id"] for row in clean(location)] == [0, 2]


def test_the_splits_of_hugging_face_are_a_column(tmp_path):
    for split, table in {"test": OLD, "train": TABLE}.items():
        save_to_disk(tmp_path / split, table)
    saved(tmp_path / "dataset_dict.json", '{"splits": ["train", "test"]}')
    assert sentrank.read(tmp_path)["split"].to_pylist() == ["test", "train", "train"]
    assert sentrank.read(tmp_path / "train").equals(TABLE)
