import gzip
import json
import multiprocessing
import os
from itertools import combinations_with_replacement, pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank import InputError
from sentrank.io.tables.json import JsonReader
from sentrank.run.pipeline import Run
from sentrank.run.sharding import even_bounds
from tests.run.kills import killed_at_step
from tests.support import command, documents, parts_in, save

ROWS = documents(240)
FORK = multiprocessing.get_context("fork")


@pytest.fixture(scope="module")
def expected():
    return sentrank.summarize(ROWS, "luhn")


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for number, (start, stop) in enumerate(pairwise([0, 100, 110, 130, 180, 200, 240])):
        save(folder / f"{number}.jsonl", ROWS[start:stop])
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def task(source, out, shard, *flags):
    return command("summarize", source, "-m", "luhn", "-o", f"{out}/", "--shard", shard, *flags)


def rows_in(out):
    files = sorted(out.glob("*.jsonl"))
    if not files:
        return pq.read_table(out).to_pylist()
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.csv", "a.arrow", "a.json", None])
def test_one_table_is_divided_evenly_and_no_made_id_repeats(tmp_path, name):
    source = table = pa.Table.from_pylist(ROWS).rename_columns(["name", "text"])
    if name:
        sentrank.write(table, source := tmp_path / name)
    parts = [sentrank.summarize(source, "lead", keep="name", shard=f"{n}/5") for n in range(5)]
    found, whole = pa.concat_tables(parts), sentrank.summarize(table, "lead", keep="name")
    assert found.drop_columns("id").equals(whole.drop_columns("id"))
    assert len(found["id"].unique()) == 240 and all(40 <= len(part) <= 56 for part in parts)
    assert name not in ("a.parquet", None) or found.equals(whole)


def test_documents_and_compressed_tables_are_dealt_whole(tmp_path):
    for row in ROWS[:9]:
        (tmp_path / f"{row['id']}.txt").write_text(row["text"])
    lines = "".join(json.dumps(row) + "\n" for row in ROWS[9:40])
    (tmp_path / "rest.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    parts = [sentrank.rank(tmp_path, "lead", shard=f"{n}/20") for n in range(20)]
    assert pa.concat_tables(parts).equals(sentrank.rank(ROWS[:40], "lead"))


@given(st.lists(st.integers(1, 50), max_size=7), st.integers(1, 4))
def test_no_other_cuts_give_a_smaller_largest_share(sizes, count):
    def largest(bounds):
        return max(sum(sizes[a:b]) for a, b in pairwise(bounds))

    bounds = even_bounds(sizes, count)
    assert bounds == sorted(bounds) and (bounds[0], bounds[count]) == (0, len(sizes))
    others = combinations_with_replacement(range(len(sizes) + 1), count - 1)
    assert largest(bounds) == min(largest([0, *inner, len(sizes)]) for inner in others)


@pytest.mark.parametrize("flags", [[], ["--per-file"]])
def test_success_waits_for_the_last_task(folder, out, expected, flags):
    for number in (7, 0, 2, 0, 1, 3, 5, 6):
        task(folder, out, f"{number}/8", *flags)
        assert not (out / "_SUCCESS").exists()
    task(folder, out, "4/8", *flags)
    assert (out / "_SUCCESS").exists() and rows_in(out) == expected.to_pylist()


@pytest.mark.parametrize("flags", [[], ["--per-file"], ["--overwrite"]])
def test_tasks_at_once_share_a_folder(folder, out, expected, flags):
    if "--overwrite" in flags:
        command("rank", folder, "-m", "lead", "-o", f"{out}/")
    start = FORK.Barrier(4)

    def child(number):
        start.wait(60)
        task(folder, out, f"{number}/4", "--batch-size", 10, *flags)

    tasks = [FORK.Process(target=child, args=[number], daemon=True) for number in range(4)]
    for each in tasks:
        each.start()
    for each in tasks:
        each.join(60)
    assert [each.exitcode for each in tasks] == [0] * 4 and (out / "_SUCCESS").exists()
    assert rows_in(out) == expected.to_pylist()


@pytest.mark.slow
@pytest.mark.parametrize("flags", [["--batch-size", 35], ["--per-file"]])
def test_a_task_that_is_killed_at_any_step_resumes_alone(folder, tmp_path, expected, flags):
    for step in range(30):
        out = tmp_path / str(step)
        if not killed_at_step(step, lambda out=out: task(folder, out, "1/2", *flags)):
            break
        task(folder, out, "0/2", *flags)
        task(folder, out, "1/2", "--resume", *flags)
        assert rows_in(out) == expected.to_pylist()
        assert (out / "_SUCCESS").exists() and not list(out.rglob("*.tmp"))
    assert 6 < step < 29


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["1/2", "--sentences", 1], "sentences"),
        (["1/3"], "with 2 shards, and this run has 3"),
        (["1/2", "--per-file"], "per_file"),
    ],
)
def test_a_task_of_another_run_is_refused(folder, out, flags, cause, monkeypatch):
    def while_writing(*_):
        monkeypatch.undo()
        with pytest.raises(InputError, match="another run is writing"):
            task(folder, out, *flags)

    monkeypatch.setattr(Run, "_start", while_writing)
    task(folder, out, "0/2")
    with pytest.raises(InputError, match=cause):
        task(folder, out, *flags)


def test_the_last_task_misses_the_parts_of_another(folder, out, expected):
    task(folder, out, "0/2")
    parts_in(out)[0].unlink()
    with pytest.raises(OSError, match="1 output of other tasks went missing"):
        task(folder, out, "1/2")
    task(folder, out, "0/2", "--resume")
    assert (out / "_SUCCESS").exists() and pq.read_table(out).equals(expected)


def test_counts_of_the_corpus_are_made_in_shards_first(folder, out, tmp_path):
    for more in ({"method": "tfidf"}, {"method": "tfidf", "parts": out, "per_file": True}):
        with pytest.raises(InputError, match="`sentrank idf` first"):
            sentrank.summarize(folder, shard="0/3", **more)
    (counts := tmp_path / "counts").mkdir()
    for number in range(3):
        command("idf", folder, "--shard", f"{number}/3", "-o", counts / f"{number}.parquet")
    command("idf", counts, "-o", idf := tmp_path / "idf.parquet")
    for number in range(3):
        sentrank.rank_batches(folder, "tfidf", idf=idf, shard=f"{number}/3", parts=out)
    assert pq.read_table(out).equals(sentrank.rank(ROWS, "tfidf"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shard": "4/4"}, "from 0/4 to 3/4"),
        ({"shard": "0/0"}, "from 1 to"),
        ({"shard": "/16"}, "such as 3/16"),
        ({"shard": "0/2", "group_by": "id"}, "would divide its groups"),
        ({"shard": "0/2", "parts": os.devnull}, "only a run on files"),
    ],
)
def test_what_cannot_be_divided_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        sentrank.summarize(ROWS, **options)
    with pytest.raises(InputError, match="a stream cannot be divided"):
        sentrank.summarize(pa.Table.from_pylist(ROWS).to_reader(), shard="0/2")


def test_a_task_reads_through_only_its_own_files(folder, out, monkeypatch):
    surveyed, survey = [], JsonReader._survey_all
    monkeypatch.setattr(JsonReader, "_survey_all", lambda it: surveyed.append(it) or survey(it))
    written = sentrank.enrich(folder, parts=out, per_file=True, shard="1/3")["file"].to_pylist()
    assert sorted(reader.source.relative_name for reader in surveyed) == written
