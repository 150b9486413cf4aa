"""This working tree against any git revision: `--against REVISION`.

It is the last release by default. Nothing may be a tenth slower, or take a quarter more memory.
"""

import gzip
import random
import sys
import tempfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from benchmarks import corpora, revisions
from benchmarks.revisions import TIMER, figures, in_turn, next_figures, started
from benchmarks.test_readers import write_docx

FILE_BYTES = 360e6
LEAST_SPEED, MOST_MEMORY = 0.9, 1.25

# It evaluates an expression on a `table` for each line of its input.
IN_MEMORY = """import sys, time, warnings, pyarrow.parquet
from sentrank import keyphrases, rank, summarize
warnings.simplefilter("ignore")
table = pyarrow.parquet.read_table(sys.argv[1]).combine_chunks()
texts, tens = table["text"].to_pylist(), [table[at : at + 10] for at in range(0, len(table), 10)]
for _ in sys.stdin:
    start = time.perf_counter()
    eval(sys.argv[2])
    print(time.perf_counter() - start, flush=True)"""

TABLES = {
    "`rank` by `luhn`": "rank(table, 'luhn', threads=1)",
    "`rank` by `textrank`": "rank(table, 'textrank', threads=1)",
    "`summarize`": "summarize(table, threads=1)",
    "`summarize` with `tidy` and `details`": "summarize(table, tidy=True, details=True, threads=1)",
    "`keyphrases`": "keyphrases(table, threads=1)",
}
CALLS = {
    "`summarize(text)`": "[summarize(text) for text in texts]",
    "`summarize([text])`": "[summarize([text]) for text in texts]",
}
QUESTIONS = "[summarize(ten, group_by='group', title_column='title', chars=500) for ten in tens]"


@pytest.fixture(scope="module")
def commit(pytestconfig):
    return revisions.commit_of(pytestconfig.getoption("against"))


@pytest.fixture(scope="module")
def other(commit, pytestconfig):
    return revisions.install(commit, pytestconfig.cache.mkdir(f"revision-{commit}"))


@pytest.fixture
def check(figure, report):
    """Keep our figure, report the ratio of the times, and check that."""

    def compare(found, table, row, **values):
        figure(table, row, **values)
        report(f"{found.before[0]:.3g} to {found.now[0]:.3g} s, {found.ratio:.2f}x")
        assert found.ratio >= LEAST_SPEED

    return compare


@pytest.fixture
def in_memory(other, tmp_path):
    def compare(table, expression, rounds=15):
        pq.write_table(table, path := tmp_path / "in.parquet")
        arguments = IN_MEMORY, path, expression
        with started(other, *arguments) as theirs, started(sys.executable, *arguments) as ours:

            def measure(python):
                return next_figures(theirs if python == other else ours)

            in_turn(measure, other, 1)
            return in_turn(measure, other, rounds)

    return compare


@pytest.fixture
def on_files(other, check, report):
    def compare(source, output, row, size, rounds=7):
        def measure(python):
            output.unlink(missing_ok=True)
            return figures(python, TIMER, "summarize", source, "-o", output, "--threads", 2)

        in_turn(measure, other, 1)  # Both compile their kernels.
        before, now, _ = found = in_turn(measure, other, rounds)
        report(f"{before[1]:.0f} to {now[1]:.0f} MB of memory")
        check(found, "files", row, speed=size / 1e6 / now[0], memory=now[1])
        assert now[1] <= MOST_MEMORY * before[1]

    return compare


def speed(table, found):
    return corpora.text_bytes(table) / 1e6 / found.now[0]


@pytest.mark.parametrize("row", TABLES)
def test_table_to_table(row, corpus_once, in_memory, check):
    found = in_memory(corpus_once, TABLES[row])
    check(found, "memory", row, speed=speed(corpus_once, found))


@pytest.mark.parametrize(("code", "name"), [("de", "German"), ("ru", "Russian"), ("zh", "Chinese")])
def test_other_languages(code, name, in_memory, check):
    table = corpora.table_of(corpora.zipf_texts(18e6, language=code))
    found = in_memory(table, f"summarize(table, language='{code}', threads=1)", 9)
    check(found, "memory", f"`summarize` on generated {name}", speed=speed(table, found))


def test_detected_languages(corpus_once, in_memory, check):
    texts = corpus_once["text"].to_pylist()[::6]
    texts += (text for code in ("de", "fr") for text in corpora.zipf_texts(3e6, language=code))
    table = corpora.table_of(random.Random(0).sample(texts, len(texts)))
    found = in_memory(table, "summarize(table, language='auto', threads=1)", 3)
    row = "`summarize` on English with generated French and German"
    check(found, "memory", row, speed=speed(table, found))


def cut_up(table, characters, count):
    whole = "\n\n".join(table["text"].to_pylist())
    starts = range(0, len(whole) - characters, len(whole) // count)
    return [whole[at : at + characters] for at in starts][:count]


@pytest.mark.parametrize("row", CALLS)
def test_one_call(row, corpus_once, in_memory, check):
    found = in_memory(corpora.table_of(cut_up(corpus_once, 4000, 500)), CALLS[row])
    check(found, "calls", f"{row} on 4,000 characters", milliseconds=found.now[0] * 1e3 / 500)


def test_one_question_a_call(corpus_once, in_memory, check):
    rows = [
        {"text": text, "title": text[40:60], "query": text[200:250], "group": place // 10}
        for place, text in enumerate(cut_up(corpus_once, 600, 2000))
    ]
    found = in_memory(pa.Table.from_pylist(rows), QUESTIONS, 9)
    check(found, "calls", "One question with ten passages", milliseconds=found.now[0] * 1e3 / 200)


@pytest.mark.parametrize(("ending", "row"), [("parquet", "Parquet"), ("jsonl", "JSON Lines")])
def test_file_to_file(ending, row, corpus_once, tmp_path, on_files):
    table = corpora.save_repeated(corpus_once, FILE_BYTES, source := tmp_path / f"in.{ending}")
    on_files(source, tmp_path / f"out.{ending}", row, corpora.text_bytes(table))


def test_compressed_files(corpus_once, tmp_path, on_files):
    sentrank.write(corpus_once, plain := tmp_path / "plain.jsonl")
    (folder := tmp_path / "in").mkdir()
    packed = gzip.compress(plain.read_bytes(), 6)
    for number in range(20):
        (folder / f"{number}.json.gz").write_bytes(packed)
    size = 20 * corpora.text_bytes(corpus_once)
    on_files(folder, tmp_path / "out.jsonl", "A folder of `.json.gz` files", size, 5)


def test_word_files(corpus_once, tmp_path, on_files):
    (folder := tmp_path / "in").mkdir()
    for number, text in enumerate(cut_up(corpus_once, 20_000, 100)):
        write_docx(
            folder / f"{number}.docx", "".join(filter(str.isprintable, " ".join(text.split())))
        )
    on_files(folder, tmp_path / "out.jsonl", "A folder of 100 Word files", 2e6, 3)


def test_first_run(corpus_once, other, tmp_path, check):
    (path := tmp_path / "one.txt").write_text(corpus_once["text"][0].as_py(), "utf-8")

    def measure(python):
        empty = tempfile.mkdtemp(dir=tmp_path)
        return figures(python, TIMER, "summarize", path, NUMBA_CACHE_DIR=empty)

    found = in_turn(measure, other, 3)
    check(found, "start", "first run", seconds=found.now[0])
