import io
import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from sentrank.io.corpus import open_corpus
from sentrank.io.validation.from_arrow import load
from sentrank.run.pipeline import Run
from sentrank.run.shares import shares_of
from sentrank.settings import Settings
from tests.run.kills import killed_at_step
from tests.support import COMMAND, command, documents, parts_in, save, wait_until

ROWS = documents(60)
METHODS = "luhn,tfidf"
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def corpus(tmp_path):
    return save(tmp_path / "corpus.jsonl", ROWS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def rank(corpus, out, *flags):
    return command("rank", corpus, "-m", METHODS, "-o", f"{out}/", "--batch-size", 10, *flags)


def stamps(paths):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}


def test_readers_see_one_table_in_input_order(corpus, out):
    rank(corpus, out, "--batch-size", 2)
    expected = sentrank.rank(ROWS, METHODS)
    assert len(parts_in(out)) == 15 and (out / "_SUCCESS").exists()
    assert pq.read_table(out).equals(expected)
    assert sentrank.rank(out, "lead")["text"].equals(expected["text"])
    for pattern in (f"{out}/", f"{out}/*.parquet"):
        assert pa.table(duckdb.read_parquet(pattern)).to_pylist() == expected.to_pylist()


def test_a_kill_at_every_step_resumes_to_the_same_rows_and_warnings(tmp_path):
    rows = [*ROWS[:5], {"id": "bad", "text": [1]}, {"id": "empty", "text": ""}, *ROWS[5:50]]
    corpus, skip = save(tmp_path / "corpus.jsonl", rows), ("--on-error", "skip")
    warnings = rank(corpus, tmp_path / "whole", *skip)
    assert "line 6, document 'bad'" in warnings[0] and len(warnings) == 3
    for step in range(20):
        out = tmp_path / str(step)
        if not killed_at_step(step, partial(rank, corpus, out, *skip)):
            break
        assert list(out.rglob("*.tmp")) and not (out / "_SUCCESS").exists()
        kept = stamps([*parts_in(out), *out.glob("_sentrank/frequencies")])
        again = rank(corpus, out, *skip, "--resume", "--batch-size", 7, "--threads", 1)
        assert again[0].endswith(warnings[0].rpartition("/")[2]) and again[1:] == warnings[1:]
        assert pq.read_table(out).equals(pq.read_table(tmp_path / "whole"))
        assert stamps(kept) == kept and not list(out.rglob("*.tmp"))
    assert step == 11  # Four notes, three parts with their receipts, and _SUCCESS.


@pytest.mark.slow
def test_the_command_is_killed_from_outside_and_resumed(tmp_path, out):
    rows = documents(1500)
    corpus = save(tmp_path / "corpus.parquet", rows, row_group_size=400)
    arguments = ["summarize", corpus, "-m", "tfidf", "-o", f"{out}/"]
    with subprocess.Popen([*COMMAND, *arguments, "--batch-size", "1"]) as process:
        try:
            wait_until(lambda: len(parts_in(out)) > 3)
        finally:
            process.kill()
    assert 0 < len(pq.read_table(out)) < len(rows)
    with pytest.raises(InputError, match="add --resume"):
        command(*arguments)
    command(*arguments, "--resume")
    assert pq.read_table(out).equals(sentrank.summarize(rows, "tfidf"))


def test_only_lost_parts_are_made_again(corpus, out, monkeypatch):
    rank(corpus, out, "--batch-size", 5)
    parts, scored = parts_in(out), []
    parts[1].unlink()
    parts[4].write_bytes(parts[4].read_bytes()[:-9])
    monkeypatch.setattr(Run, "_advance", lambda _, tally: scored.append(tally.rows))
    rank(corpus, out, "--resume", "--batch-size", 50)
    assert scored == [10, 10]
    finished = stamps(out.rglob("*"))
    rank(corpus, out, "--resume")
    assert scored == [10, 10] and stamps(out.rglob("*")) == finished
    assert pq.read_table(out).equals(sentrank.rank(ROWS, METHODS))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-m", "lead"], r"settings have changed \(methods\)"),
        (["--no-stem"], r"settings have changed \(stem\)"),
        (["--stopwords", "none"], r"settings have changed \(stopwords\)"),
    ],
)
def test_other_settings_are_refused(corpus, out, flags, cause):
    rank(corpus, out)
    before = stamps(out.rglob("*"))
    with pytest.raises(InputError, match=cause):
        rank(corpus, out, "--resume", *flags)
    assert stamps(out.rglob("*")) == before


def test_another_input_table_or_version_is_refused(corpus, out):
    rank(corpus, out)
    with pytest.raises(InputError, match="holds sentences, not summaries"):
        command("summarize", corpus, "-o", out, "--resume")
    save(corpus, ROWS[::-1])
    with pytest.raises(InputError, match="input has changed"):
        rank(corpus, out, "--resume")
    for manifest in (json.dumps({"manifest_version": 1}), "damaged"):
        (out / "_sentrank/manifest.json").write_text(manifest)
        with pytest.raises(InputError, match="another version"):
            rank(corpus, out, "--resume")


def test_a_change_in_the_files_that_settings_name_is_refused(corpus, out, tmp_path):
    trees, idf = shutil.copytree(EXAMPLES / "trees", tmp_path / "trees"), tmp_path / "idf.parquet"
    arguments = EXAMPLES / "documents.jsonl", out, "--resume", "--idf", idf, "--structures", trees
    command("idf", corpus, "-o", idf)
    rank(*arguments)
    command("idf", corpus, "-o", idf)  # The same content.
    rank(*arguments)
    command("idf", corpus, corpus, "-o", idf)
    with (trees / "sourdough.rs3").open("a") as file:
        file.write("\n")
    with pytest.raises(InputError, match=r"\(idf, structures\)"):
        rank(*arguments)


def test_a_new_run_replaces_its_own_files_and_no_others(corpus, out, tmp_path):
    rank(corpus, out)
    others = ["notes.txt", "part-1.parquet", ".hidden.tmp", "_sentrank/mine.json"]
    for name in others:
        (out / name).write_text("mine")
    (warning,) = rank(save(tmp_path / "few.jsonl", ROWS[:2]), out, "--overwrite")
    assert "2 other files" in warning
    for name in others:
        assert (out / name).read_text() == "mine"
        (out / name).unlink()
    assert pq.read_table(out).equals(sentrank.rank(ROWS[:2], METHODS))


def test_parts_that_are_input_or_anothers_are_never_replaced(corpus, out):
    rank(corpus, out)
    before = stamps(parts_in(out))
    with pytest.raises(InputError, match="among the input"):
        rank(out, out)
    shutil.rmtree(out / "_sentrank")
    with pytest.raises(InputError, match="no manifest"):
        rank(corpus, out)
    assert stamps(parts_in(out)) == before


def test_a_run_stops_when_another_takes_its_folder(corpus, out, monkeypatch):
    take = (out / "_sentrank/owner").write_text
    monkeypatch.setattr(Run, "_advance", lambda *_: take("{}"))
    with pytest.raises(InputError, match="another run"):
        rank(corpus, out)
    assert not parts_in(out)


def test_standard_input_is_written_but_cannot_be_resumed(corpus, out, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(corpus.read_bytes())))
    rank("-", out)
    sys.stdin.buffer.seek(0)
    with pytest.raises(InputError, match="only a run on files"):
        rank("-", out, "--resume")
    assert pq.read_table(out).equals(sentrank.rank(ROWS, METHODS))


def test_resume_needs_a_folder(corpus, tmp_path):
    with pytest.raises(InputError, match="-o DIR/"):
        command("rank", corpus, "-o", tmp_path / "x.parquet", "--resume")
    with pytest.raises(InputError, match="give parts"):
        sentrank.rank_batches(corpus, resume=True)
    with pytest.raises(InputError, match=r"corpus\.jsonl"):
        rank(corpus, corpus)


def test_no_documents_still_make_a_table(out):
    empty = pa.table({"text": pa.array([], pa.string())})
    assert len(sentrank.summarize(empty, "tfidf", parts=out)) == 0
    assert pq.read_table(out).column_names == ["id", "summary", "sentence_indices"]


def test_python_writes_at_once_and_reads_back(corpus, out):
    reader = sentrank.rank_batches(corpus, METHODS, parts=out, resume=True)
    assert pq.read_table(out).equals(sentrank.rank(ROWS, METHODS))
    assert reader.read_all().equals(pq.read_table(out))
    with collecting() as warnings:
        sentrank.rank_batches("One text. Two sentences.", "tfidf", parts=out, overwrite=True)
    assert "one document" in warnings[0]


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    rows = [{"text": row["text"]} for row in ROWS]
    return save(tmp_path_factory.mktemp("numbered") / "corpus.jsonl", rows)


@given(st.sets(st.integers(0, 60)), st.integers(1, 30), st.integers(500, 9000), st.integers(1, 5))
def test_shares_hold_exactly_the_rows_that_are_not_done(numbered, bounds, rows, size, cuts):
    done = list(map(range, sorted(bounds)[::2], sorted(bounds)[1::2]))
    with open_corpus(numbered, Settings(batch_size=rows)) as corpus:
        shares = [cut for s in shares_of(corpus.spans(size), size, done) for cut in s.split(cuts)]
        loaded = [load(chunk, corpus.request).table for share in shares for chunk in share.chunks()]
    expected = [(n, ROWS[n]["text"]) for n in range(60) if not any(n in each for each in done)]
    assert [(r["id"], r["text"]) for table in loaded for r in table.to_pylist()] == expected
