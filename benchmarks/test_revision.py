"""This working tree against any git revision: `--against REVISION`.

The targets hold against the first release. Against any other, nothing may be a tenth slower.
"""

import tempfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from benchmarks import corpora, revisions
from benchmarks.revisions import TIMER, figures, in_turn

ROUNDS = 7
FILE_BYTES = 360e6

IN_MEMORY = """import statistics, sys, time, warnings, pyarrow.parquet, sentrank
warnings.simplefilter("ignore")
path, function, method, language = sys.argv[1:]
table, times = pyarrow.parquet.read_table(path).combine_chunks(), []
for _ in range(4):
    start = time.perf_counter()
    getattr(sentrank, function)(table, method, threads=1, language=language)
    times.append(time.perf_counter() - start)
print(statistics.median(times[1:]))"""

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
def check(commit, report):
    """Report both figures, and hold their ratio to a target."""

    def compare(before, now, unit, target):
        report(f"{before:.3g} to {now:.3g} {unit}")
        ratio = now / before if unit == "MB/s" else before / now
        report(f"{ratio:.2f}x")
        assert ratio >= (target if commit.startswith(revisions.FIRST_RELEASE) else 0.9)

    return compare


def in_memory(table, other, folder, function, method, language="en"):
    """The MB/s of the other revision, and ours."""
    pq.write_table(table, path := folder / "in.parquet")
    arguments = IN_MEMORY, path, function, method, language
    medians = in_turn(lambda python: figures(python, *arguments), other, ROUNDS)
    return [corpora.text_bytes(table) / 1e6 / seconds for (seconds,) in medians]


@pytest.mark.parametrize(
    ("function", "method", "target"),
    [("rank", "luhn", 1.6), ("summarize", "blend", 1.4), ("rank", "textrank", 1.3)],
)
def test_table_to_table(function, method, target, corpus, other, tmp_path, check):
    check(*in_memory(corpus, other, tmp_path, function, method), "MB/s", target)


@pytest.mark.parametrize("language", corpora.SCRIPTS)
def test_other_languages(language, other, tmp_path, check):
    table = corpora.table_of(corpora.zipf_texts(18e6, language=language) * 3)
    check(*in_memory(table, other, tmp_path, "summarize", "blend", language), "MB/s", 1)


@pytest.mark.parametrize(("ending", "target"), [("parquet", 1.6), ("jsonl", 1.5)])
def test_file_to_file(ending, target, corpus_once, other, tmp_path, check, report):
    source, output = tmp_path / f"in.{ending}", tmp_path / f"out.{ending}"
    table = pa.concat_tables([corpus_once] * round(FILE_BYTES / corpora.text_bytes(corpus_once)))
    (pq.write_table if ending == "parquet" else sentrank.write)(table, source)

    def measure(python):
        output.unlink(missing_ok=True)
        return figures(python, TIMER, "summarize", source, "-o", output, "--threads", 2)

    in_turn(measure, other, 1)  # Both compile their kernels.
    before, now = in_turn(measure, other, ROUNDS)
    source.unlink()
    report(
        f"{before[1]:.0f} to {now[1]:.0f} MB of memory, {before[2]:.2f} to {now[2]:.2f} cores busy"
    )
    check(*(corpora.text_bytes(table) / 1e6 / each[0] for each in (before, now)), "MB/s", target)
    assert now[1] <= before[1]


def test_one_call(corpus_once, other, tmp_path, check):
    whole = "\n\n".join(corpus_once["text"].to_pylist())
    articles = [whole[at : at + 4000] for at in range(0, len(whole), 4000)]
    pq.write_table(corpora.table_of(articles), path := tmp_path / "in.parquet")
    (before,), (now,) = in_turn(lambda python: figures(python, ONE_CALL, path), other, 5)
    check(before * 1e3, now * 1e3, "ms", 3)


def test_first_run(corpus_once, other, tmp_path, check):
    (path := tmp_path / "one.txt").write_text(corpus_once["text"][0].as_py(), "utf-8")

    def measure(python):
        empty = tempfile.mkdtemp(dir=tmp_path)
        return figures(python, TIMER, "summarize", path, NUMBA_CACHE_DIR=empty)

    before, now = in_turn(measure, other, 3)
    check(before[0], now[0], "s", 1.6)
