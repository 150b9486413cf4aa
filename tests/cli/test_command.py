"""The command as a user meets it."""

import errno
import json
import multiprocessing
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError, cli
from sentrank.cli import delivery
from sentrank.engine.method import method_names
from tests.support import wait_until

COMMAND = [sys.executable, "-m", "sentrank"]
EXAMPLES = Path(__file__).parents[2] / "examples"
DOCUMENTS = EXAMPLES / "documents.jsonl"
LINE = json.dumps({"text": "Storms shut the port. The port fears storms."}) + "\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, input="", stdout=None, before=lambda: None):
    """Run the command in a forked child, which has the imports and kernels already."""

    def child():
        for number, file in enumerate((given, stdout or printed, said)):
            os.dup2(file if isinstance(file, int) else file.fileno(), number)
        sys.stdin, sys.stdout, sys.stderr = map(open, range(3), "rww")
        before()
        cli.main(list(map(str, arguments)))

    with TemporaryFile("w+") as given, TemporaryFile("w+") as printed, TemporaryFile("w+") as said:
        given.write(input)
        given.seek(0)
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join(120)
        printed.seek(0)
        said.seek(0)
        return subprocess.CompletedProcess(arguments, process.exitcode, printed.read(), said.read())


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


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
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
    assert all("compiling" in line for line in errors.splitlines()[:-1])
    assert not any(Path().iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_compiling_leaves_no_process_and_no_file(sent, tmp_path):
    psutil = pytest.importorskip("psutil")
    (scratch := tmp_path / "scratch").mkdir()
    variables = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache"), "TMPDIR": str(scratch)}
    program = "from sentrank import cli, threads; threads.available_cores = lambda: 2; cli.main()"
    command = [sys.executable, "-c", program, "summarize", DOCUMENTS]
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: len(psutil.Process(process.pid).children()) == 2)
        helpers = psutil.Process(process.pid).children()
        process.send_signal(sent)
        said = process.communicate(timeout=60)[1].splitlines()[1:]

    def is_at_work(helper):
        with suppress(psutil.NoSuchProcess):
            return helper.status() != psutil.STATUS_ZOMBIE

    wait_until(lambda: not any(map(is_at_work, helpers)), 0 if sent == signal.SIGTERM else 20)
    assert said == ["sentrank: error: interrupted"] * (sent == signal.SIGTERM)
    assert not any(scratch.iterdir())


def test_an_interrupt_that_python_would_swallow_still_ends_the_run():
    class Interrupting:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    def deliver(*_):
        Interrupting()
        wait_until(lambda: False, 60)

    result = run("rank", DOCUMENTS, before=lambda: vars(delivery).update(deliver=deliver))
    assert (result.returncode, result.stderr) == (1, "sentrank: error: interrupted\n")


@pytest.mark.parametrize(
    ("cause", "said"),
    [(MemoryError(), "out of memory"), (OSError(errno.ENOSPC, "full"), "cannot read it")],
)
def test_a_lack_of_memory_or_room_is_never_blamed_on_the_input(cause, said):
    def deliver(*_):
        raise InputError("cannot read it") from cause

    result = run("rank", DOCUMENTS, before=lambda: vars(delivery).update(deliver=deliver))
    assert result.returncode == 1 and result.stderr.startswith(f"sentrank: error: {said}")


def _hear_interrupts():
    """A shell makes its background jobs ignore SIGINT, and children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def test_methods_lists_every_method_and_option():
    listed = run("methods").stdout
    assert set(method_names()) <= set(listed.splitlines())
    assert "reduce=max" in listed


def test_help_imports_nothing_heavy():
    profiled = [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"]
    result = subprocess.run(profiled, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "summarize" in result.stdout
    assert "click" in imported
    assert not imported & {"numba", "numpy", "pyarrow"}


def test_prose_on_standard_input_is_not_taken_for_csv():
    result = run("rank", "-", "-m", "lead", input="Text, Image and Sound\nThis is prose.\n")
    rows = map(json.loads, result.stdout.splitlines())
    assert [row["text"] for row in rows] == ["Text, Image and Sound", "This is prose."]
