"""The command as a user meets it."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank.engine.method import method_names

COMMAND = [sys.executable, "-m", "sentrank"]
EXAMPLES = Path(__file__).parents[2] / "examples"
DOCUMENTS = EXAMPLES / "documents.jsonl"
LINE = json.dumps({"text": "Storms shut the port. The port fears storms."}) + "\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.run([*COMMAND, *arguments], check=False, **options)


def messages(result):
    return [line for line in result.stderr.splitlines() if "compiling" not in line]


def test_a_pipe_gets_json_lines_and_tfidf_counts_standard_input_first():
    result = run("rank", "-", "-m", "luhn,tfidf", "--batch-size", "1", input=DOCUMENTS.read_text())
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert rows == sentrank.rank(DOCUMENTS, "luhn,tfidf").to_pylist()
    assert (result.returncode, messages(result)) == (0, [])


def test_flags_reach_the_engine_and_the_output_records_them():
    Path("stop.txt").write_text("the  # an article\nharbour, a")
    flags = ["--stopwords", "stop.txt", "--no-stem", "--keep", "ratings", "--words", "30"]
    assert run("summarize", DOCUMENTS, "-m", "luhn", *flags, "-o", "out.parquet").returncode == 0
    options = {"stopwords": ["the", "harbour", "a"], "stem": False, "keep": "ratings", "words": 30}
    expected, found = sentrank.summarize(DOCUMENTS, "luhn", **options), pq.read_table("out.parquet")
    assert found.to_pylist() == expected.to_pylist()
    assert found.schema.metadata[b"sentrank"] == expected.schema.metadata[b"sentrank"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnak"], "did you mean 'rank'"),
        (["rank", "gone.jsonl"], "gone.jsonl"),
        (["rank", DOCUMENTS, "--langauge", "de"], "--language"),
        (["rank", DOCUMENTS, "-m", "textrnak"], "did you mean 'textrank'"),
        (["rank", DOCUMENTS, "-m", "marcu"], "document 'harbour-storm': it has no discourse tree"),
        (["rank", DOCUMENTS, "-o", "out.xlsx"], ".parquet"),
    ],
)
def test_a_wrong_call_gets_one_line_and_status_2(arguments, message):
    result = run(*arguments)
    (line,) = messages(result)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in line


def test_a_bad_document_stops_the_run_or_is_skipped():
    Path("in.jsonl").write_text(LINE + '{"text": "Go.", "language": "xx"}\n{"text": ""}\n{oops\n')
    Path("out.csv").write_text("earlier")
    assert run("rank", "in.jsonl", "-m", "luhn", "-o", "out.csv").returncode == 2
    assert Path("out.csv").read_text() == "earlier"
    assert sorted(map(str, Path().iterdir())) == ["in.jsonl", "out.csv"]
    result = run("rank", "in.jsonl", "-m", "luhn", "--on-error", "skip")
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 2)
    for part in ("line 2, document 1: unknown language", "line 4", "1 document with no sentences"):
        assert part in result.stderr


@pytest.mark.parametrize(("command", "sign"), [("rank", "█"), ("summarize", "port. The")])
def test_a_terminal_gets_something_to_read_that_cannot_act_on_it(command, sign):
    row = {"id": "a\x1b]0;b", "text": "Storms shut \x1b[2J\x9b the port. The port fears storms."}
    screen, terminal = pty.openpty()
    result = run(command, "-", "-m", "luhn", input=json.dumps(row), stdout=terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert result.returncode == 0
    assert sign in shown
    assert not any(control in shown for control in ("\x1b[2J", "\x1b]", "\x9b"))


def test_a_closed_pipe_ends_the_run_quietly():
    Path("in.jsonl").write_text(LINE * 20_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "rank", "in.jsonl", "-m", "luhn"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert [line for line in process.stderr if "compiling" not in line] == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line_and_status_1():
    with Path("/dev/full").open("w") as full:
        result = run("rank", DOCUMENTS, "-m", "luhn", stdout=full)
    (line,) = messages(result)
    assert result.returncode == 1
    assert "No space left" in line


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing_behind(sent):
    command = [*COMMAND, "rank", "-", "-m", "luhn", "-o", "out.parquet"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=_hear_interrupts, **pipes) as process:
        for _ in range(2_000):
            if any(Path().iterdir()):
                break
            process.stdin.write(LINE.replace("{", '{"id": "a", ') * 2_000)
            time.sleep(0.01)
        process.send_signal(sent)
        errors = process.communicate()[1]
    assert (process.returncode, errors.splitlines()[-1]) == (1, "sentrank: error: interrupted")
    assert "Traceback" not in errors
    assert not any(Path().iterdir())


def _hear_interrupts():
    """A shell makes its background jobs ignore SIGINT, and children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_methods_lists_every_method_and_option():
    listed = run("methods").stdout
    assert set(method_names()) <= set(listed.splitlines())
    assert "reduce=max" in listed


def test_help_imports_nothing_heavy():
    result = run("--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "summarize" in result.stdout
    assert "click" in imported
    assert not imported & {"numba", "numpy", "pyarrow"}


def test_prose_on_standard_input_is_not_taken_for_csv():
    result = run("rank", "-", "-m", "lead", input="Text, Image and Sound\nThis is prose.\n")
    rows = map(json.loads, result.stdout.splitlines())
    assert [row["text"] for row in rows] == ["Text, Image and Sound", "This is prose."]
