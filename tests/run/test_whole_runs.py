"""A run that says it is finished has every row once, of one state of its input."""

import json
import multiprocessing
import os
import signal
import subprocess
import time
from contextlib import nullcontext

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow.fs import FSSpecHandler, PyFileSystem

import sentrank
from sentrank import InputError
from sentrank.io.files import atomic
from sentrank.io.files.folder import Folder
from sentrank.run import manifest
from sentrank.run.pipeline import Run
from tests.support import COMMAND, command, documents, parts_in, save, wait_until

ROWS = documents(600)


@pytest.fixture
def corpus(tmp_path):
    return save(tmp_path / "corpus.jsonl", ROWS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="module")
def expected():
    return sentrank.rank(ROWS, "tfidf")


def rank(corpus, out, size=100):
    return command("rank", corpus, "-m", "tfidf", "-o", f"{out}/", "--resume", "--batch-size", size)


def once_during(monkeypatch, is_due, action):
    """Act in the middle of a run, after a batch."""
    actions = [action]
    monkeypatch.setattr(Run, "_advance", lambda *_: actions and is_due() and actions.pop()())


def test_a_second_run_is_refused_while_the_first_writes(corpus, out, expected, monkeypatch):
    def second_run():
        with pytest.raises(InputError, match="another run is writing there"):
            rank(corpus, out, 50)
        refused.append(True)

    refused = []
    once_during(monkeypatch, lambda: parts_in(out), second_run)
    rank(corpus, out)
    assert refused
    assert pq.read_table(out).equals(expected)


def test_without_locks_the_earlier_run_stops(corpus, out, expected, monkeypatch):
    monkeypatch.setattr(Folder, "locked", lambda *_: nullcontext(True))
    once_during(monkeypatch, lambda: parts_in(out), lambda: rank(corpus, out, 30))
    with pytest.raises(InputError, match="another run has taken this folder"):
        rank(corpus, out)
    assert (out / "_SUCCESS").exists() and pq.read_table(out).equals(expected)


@pytest.mark.slow
@pytest.mark.parametrize("has_locks", [True, False])
def test_runs_at_once_never_finish_a_wrong_table(
    corpus, tmp_path, expected, monkeypatch, has_locks
):
    if not has_locks:
        monkeypatch.setattr(Folder, "locked", lambda *_: nullcontext(True))

    def child(out, size, delay):
        time.sleep(delay)
        try:
            rank(corpus, out, size)
        except (InputError, OSError):
            os._exit(2)

    fork = multiprocessing.get_context("fork")
    for attempt in range(3):
        out = tmp_path / str(attempt)
        runs = [fork.Process(target=child, args=(out, *a)) for a in ((20, 0), (15, attempt / 25))]
        for run in runs:
            run.start()
        for run in runs:
            run.join(60)
        assert {run.exitcode for run in runs} <= {0, 2}
        assert not (out / "_SUCCESS").exists() or pq.read_table(out).equals(expected)
        rank(corpus, out)
        assert pq.read_table(out).equals(expected)


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_part_that_is_lost_during_a_run_is_missed(
    corpus, out, expected, monkeypatch, is_replaced
):
    def damage():
        first = parts_in(out)[0]
        pq.write_table(expected[:3], first) if is_replaced else first.unlink()

    once_during(monkeypatch, lambda: parts_in(out), damage)
    with pytest.raises(OSError, match="do not hold each of the 600 input rows once"):
        rank(corpus, out)
    assert not (out / "_SUCCESS").exists()
    rank(corpus, out)
    assert pq.read_table(out).equals(expected)


def test_a_finished_run_that_lost_its_end_is_completed(corpus, out, expected):
    rank(corpus, out)
    parts_in(out)[-1].unlink()
    max(out.glob("_sentrank/0*.json")).unlink()
    rank(corpus, out)
    assert pq.read_table(out).equals(expected)


@pytest.mark.parametrize("name", ["in.jsonl", "in.parquet"])
@pytest.mark.parametrize("target", ["out/", "out.parquet"])
def test_a_file_that_is_rewritten_between_passes_is_an_error(tmp_path, monkeypatch, name, target):
    corpus, other = save(tmp_path / name, ROWS), save(tmp_path / f"2{name}", ROWS[::-1])
    once_during(monkeypatch, lambda: True, lambda: other.replace(corpus))
    os.utime(other, (1, 1))
    with pytest.raises(InputError, match=f"{name}: it changed while it was being read"):
        command("rank", corpus, "-m", "tfidf", "-o", f"{tmp_path}/{target}")
    assert not [*tmp_path.rglob("_SUCCESS"), *tmp_path.glob("out.parquet")]


def test_a_log_that_grows_during_its_one_pass_gets_a_warning(corpus, tmp_path, monkeypatch):
    def append():
        with corpus.open("a") as file:
            print(json.dumps(ROWS[0]), file=file)

    once_during(monkeypatch, lambda: True, append)
    (warning,) = command("rank", corpus, "-m", "lead", "-o", tmp_path / "out.csv")
    assert "it changed while it was being read" in warning


def test_another_stemmer_cannot_resume(corpus, out, monkeypatch):
    rank(corpus, out)
    monkeypatch.setattr(manifest, "stemmer_version", lambda: "9.9")
    with pytest.raises(InputError, match=r"started with PyStemmer 3\..*this is 9\.9"):
        rank(corpus, out)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("co/in.csv", "co/in.csv"),
        ("co/in.csv", "./co/../co/in.csv"),
        ("co/in.csv", "link.csv"),
        ("link.csv", "hard.csv"),
        ("co", "co/in.csv"),
        ("co/*.csv", "file://{}/co/in.csv"),
        ("file://{}/co/in.csv", "~/co/in.csv"),
    ],
)
@pytest.mark.parametrize("name", ["rank", "summarize", "evaluate"])
def test_an_input_is_never_the_output(tmp_path, monkeypatch, name, source, target):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "co").mkdir()
    (corpus := tmp_path / "co/in.csv").write_text(content := "text,references\nRain fell.,Rain\n")
    (tmp_path / "link.csv").symlink_to(corpus)
    (tmp_path / "hard.csv").hardlink_to(corpus)
    with pytest.raises(InputError, match="this output is also the input"):
        command(name, source.format(tmp_path), "-o", target.format(tmp_path))
    assert corpus.read_text() == content


def test_no_other_file_that_is_read_is_an_output(corpus, tmp_path):
    table, idf = save(tmp_path / "in.parquet", ROWS), tmp_path / "idf.parquet"
    (words := tmp_path / "words.csv").write_text("text\nthe")
    command("idf", corpus, "-o", idf)
    for arguments in (
        ("idf", table, "-o", table),
        ("rank", corpus, "-m", "tfidf", "--idf", idf, "-o", idf),
        ("rank", corpus, "--stopwords", words, "-o", words),
        ("evaluate", corpus, "-o", tmp_path / "a.csv", "--statistics", corpus),
        ("report", words, "-o", tmp_path / "words.html"),
    ):
        (tmp_path / "words.html").unlink(missing_ok=True)
        (tmp_path / "words.html").symlink_to(words)
        with pytest.raises(InputError, match="also the input"):
            command(*arguments)
    command("idf", idf, corpus, "-o", idf)
    assert json.loads(pq.read_schema(idf).metadata[b"sentrank"])["documents"] == 2 * len(ROWS)


@pytest.mark.slow
def test_a_redirection_does_not_hide_that_the_input_is_the_output(corpus):
    content = corpus.read_bytes()
    with corpus.open("rb") as reading, corpus.open("ab") as appending:
        for arguments, streams in (
            (["-", "-o", corpus], {"stdin": reading}),
            ([corpus], {"stdout": appending}),
        ):
            done = subprocess.run([*COMMAND, "rank", *arguments], stderr=subprocess.PIPE, **streams)
            assert done.returncode == 2 and b"also the input" in done.stderr
    assert corpus.read_bytes() == content


def test_a_file_is_on_the_disk_before_it_gets_its_name(tmp_path, monkeypatch):
    target, synced = tmp_path / "out.jsonl", []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file), target.exists())))
    sentrank.write(pa.table({"id": [1]}), target)
    (content, had_name), (folder, has_name) = synced
    assert os.path.samestat(content, target.stat()) and content.st_size == 9 and not had_name
    assert os.path.samestat(folder, tmp_path.stat()) and has_name


def test_a_store_that_cannot_move_files_gets_a_copy(tmp_path, monkeypatch):
    class Unmoving(FSSpecHandler):
        def move(self, source, target):
            raise pa.ArrowNotImplementedError("no hierarchical namespace")

    store = PyFileSystem(Unmoving(pytest.importorskip("fsspec").filesystem("file")))
    monkeypatch.setattr(atomic, "resolve_url", lambda _: (store, f"{tmp_path}/out.jsonl"))
    sentrank.write(pa.table({"id": [1]}), "abfs://container/out.jsonl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"id":1}\n']


def test_ctrl_c_waits_for_no_kernel(tmp_path):
    """The interrupted task never ends, as far as the command can tell."""
    program = (
        "import pathlib, sys, time, sentrank.cli, sentrank.engine.method as method;"
        "method.rank_scores = lambda *_: pathlib.Path('busy').touch() or time.sleep(600);"
        "sentrank.cli.main(['rank', 'in.jsonl', '-m', 'lead', '-o', 'out.parquet'])"
    )
    save(tmp_path / "in.jsonl", ROWS)
    arguments = [COMMAND[0], "-c", program]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until((tmp_path / "busy").exists)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, said) == (1, "sentrank: error: interrupted\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["busy", "in.jsonl"]
