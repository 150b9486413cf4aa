"""This working tree against any git revision: `--against REVISION`.

It is the last release by default. Nothing may be a tenth slower, or take a quarter more memory.
"""

import sys
import tempfile

import pyarrow.parquet as pq
import pytest

from benchmarks import corpora, revisions
from benchmarks.revisions import TIMER, figures, in_turn, next_figures, started

FILE_BYTES = 360e6
LEAST_SPEED, MOST_MEMORY = 0.9, 1.25

IN_MEMORY = """import sys, time, warnings, pyarrow.parquet, sentrank
warnings.simplefilter("ignore")
path, function, method, language = sys.argv[1:]
table = pyarrow.parquet.read_table(path).combine_chunks()
for _ in sys.stdin:
    start = time.perf_counter()
    getattr(sentrank, function)(table, method, threads=1, language=language)
    print(time.perf_counter() - start, flush=True)"""

# Each article comes once, so the time includes stemming the words that are new.
ONE_CALL = """import sys, time, pyarrow.parquet, sentrank
first, *texts = pyarrow.parquet.read_table(sys.argv[1])["text"].to_pylist()
sentrank.summarize(first)
start = time.perf_counter()
for text in texts:
    sentrank.summarize(text)
print((time.perf_counter() - start) / len(texts))"""


@pytest.fixture(scope="module")
def commit(pytestconfig):
    return revisions.commit_of(pytestconfig.getoption("against"))


@pytest.fixture(scope="module")
def other(commit, pytestconfig):
    return revisions.install(commit, pytestconfig.cache.mkdir(f"revision-{commit}"))


@pytest.fixture
def check(report):
    """Report both times, or both speeds for a `table`, and check their ratio."""

    def compare(found, table=None):
        seconds = found.before[0], found.now[0]
        if table is None:
            report("{:.3g} to {:.3g} s, {:.2f}x".format(*seconds, found.ratio))
        else:
            speeds = (corpora.text_bytes(table) / 1e6 / each for each in seconds)
            report("{:.0f} to {:.0f} MB/s, {:.2f}x".format(*speeds, found.ratio))
        assert found.ratio >= LEAST_SPEED

    return compare


def in_memory(table, other, folder, function, method, language="en", rounds=21):
    pq.write_table(table, path := folder / "in.parquet")
    arguments = IN_MEMORY, path, function, method, language
    with started(other, *arguments) as theirs, started(sys.executable, *arguments) as ours:

        def measure(python):
            return next_figures(theirs if python == other else ours)

        in_turn(measure, other, 1)
        return in_turn(measure, other, rounds)


@pytest.mark.parametrize(
    ("function", "method"), [("rank", "luhn"), ("summarize", "blend"), ("rank", "textrank")]
)
def test_table_to_table(function, method, corpus, other, tmp_path, check):
    check(in_memory(corpus, other, tmp_path, function, method), corpus)


@pytest.mark.parametrize("language", corpora.SCRIPTS)
def test_other_languages(language, other, tmp_path, check):
    table = corpora.table_of(corpora.zipf_texts(18e6, language=language) * 3)
    check(in_memory(table, other, tmp_path, "summarize", "blend", language, 5), table)


@pytest.mark.parametrize("ending", ["parquet", "jsonl"])
def test_file_to_file(ending, corpus_once, other, tmp_path, check, report):
    source, output = tmp_path / f"in.{ending}", tmp_path / f"out.{ending}"
    table = corpora.save_repeated(corpus_once, FILE_BYTES, source)

    def measure(python):
        output.unlink(missing_ok=True)
        return figures(python, TIMER, "summarize", source, "-o", output, "--threads", 2)

    in_turn(measure, other, 1)  # Both compile their kernels.
    before, now, _ = found = in_turn(measure, other, 11)
    source.unlink()
    report(
        f"{before[1]:.0f} to {now[1]:.0f} MB of memory, {before[2]:.2f} to {now[2]:.2f} cores busy"
    )
    check(found, table)
    assert now[1] <= MOST_MEMORY * before[1]


def cut_up(table, characters):
    whole = "\n\n".join(table["text"].to_pylist())
    return corpora.table_of(
        [whole[at : at + characters] for at in range(0, len(whole), characters)]
    )


def test_one_call(corpus_once, other, tmp_path, check):
    pq.write_table(cut_up(corpus_once, 4000), path := tmp_path / "in.parquet")
    check(in_turn(lambda python: figures(python, ONE_CALL, path), other, 5))


def test_first_run(corpus_once, other, tmp_path, check):
    (path := tmp_path / "one.txt").write_text(corpus_once["text"][0].as_py(), "utf-8")

    def measure(python):
        empty = tempfile.mkdtemp(dir=tmp_path)
        return figures(python, TIMER, "summarize", path, NUMBA_CACHE_DIR=empty)

    check(in_turn(measure, other, 5))
