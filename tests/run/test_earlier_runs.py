"""What a run does with the folder of another, and what its own files give away."""

import threading
from functools import partial

import numpy as np
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.run.fingerprint import fingerprint
from tests.run.kills import killed_at_step
from tests.support import command, documents, save

ROWS = documents(30)


@pytest.fixture
def corpus(tmp_path):
    return save(tmp_path / "corpus.jsonl", ROWS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def rank(corpus, out, method, *flags):
    return command("rank", corpus, "-m", method, "-o", f"{out}/", "--batch-size", 10, *flags)


def test_another_run_is_refused_and_a_failed_replacement_loses_nothing(corpus, out, tmp_path):
    rank(corpus, out, "lead")
    before = {path: path.read_bytes() for path in [*out.rglob("*.parquet"), out / "_SUCCESS"]}
    other = save(tmp_path / "other.jsonl", ROWS[:3])
    late = save(tmp_path / "late.jsonl", [*ROWS, {"id": "bad", "text": [1]}])
    for arguments, cause in (
        ((corpus, out, "marcu"), "holds another run.*methods.*--overwrite"),
        ((other, out, "lead"), "holds another run: the input has changed"),
        ((corpus, out, "marcu", "--overwrite"), "no discourse tree"),
        ((late, out, "luhn", "--overwrite"), "'bad'"),
    ):
        with pytest.raises(InputError, match=cause):
            rank(*arguments)
        assert {p: p.read_bytes() for p in [*out.rglob("*.parquet"), out / "_SUCCESS"]} == before
    rank(other, out, "luhn", "--overwrite")
    assert pq.read_table(out).equals(sentrank.rank(other, "luhn"))
    assert not (out / "_sentrank/next").exists()


def test_a_run_that_wrote_nothing_leaves_the_folder_free(corpus, out):
    with pytest.raises(InputError, match="no discourse tree"):
        rank(corpus, out, "marcu")
    rank(corpus, out, "lead")
    rank(corpus, out, "lead")
    assert pq.read_table(out).equals(sentrank.rank(ROWS, "lead"))


@pytest.mark.slow
def test_a_kill_at_any_step_of_replacing_leaves_one_whole_run(corpus, tmp_path):
    old, new = (sentrank.rank(ROWS, method) for method in ("lead", "luhn"))
    for step in range(30):
        rank(corpus, out := tmp_path / str(step), "lead")
        if not killed_at_step(step, partial(rank, corpus, out, "luhn", "--overwrite")):
            break
        if (out / "_SUCCESS").exists():
            assert pq.read_table(out).equals(old)
        else:
            assert (out / "_sentrank/next/_SUCCESS").exists()
        rank(corpus, out, "luhn", "--overwrite", "--resume")
        assert pq.read_table(out).equals(new) and (out / "_SUCCESS").exists()
    assert 10 < step < 29


def scorer(weight):
    return lambda batch: np.arange(len(batch.sentences)) * weight


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"method": scorer(1)}, {"method": scorer(-1)}),
        (
            {"tokens": 90, "tokenizer": lambda texts: [len(text) for text in texts]},
            {"tokens": 90, "tokenizer": lambda texts: [len(text) // 2 for text in texts]},
        ),
    ],
)
def test_another_function_of_the_same_name_cannot_resume(corpus, out, first, second):
    table = sentrank.summarize(corpus, parts=out, resume=True, **first)
    assert sentrank.summarize(corpus, parts=out, resume=True, **first).equals(table)
    with pytest.raises(InputError, match="a function or tokenizer has changed"):
        sentrank.summarize(corpus, parts=out, resume=True, **second)


@pytest.mark.parametrize(
    "source",
    [
        "f = lambda x: x + {}",
        "def f(x, k={}): return f(x) + k",
        "K = {{'a', 'b{}'}}\nf = lambda x: [y in K for y in x]",
        "def g(): return {}\ndef f(x): return g()",
        "import functools\n@functools.cache\ndef g(): return {}\nf = lambda: g()",
        "import functools\nf = functools.partial(max, {})",
        "import numpy\nw = numpy.full(2000, 0); w[999] = {}\nf = lambda x: w @ x",
        "class C:\n  def __call__(self): return {}\nf = C()",
        "class C:\n  def go(self): return self.k\nc = C(); c.k = {}; f = c.go",
    ],
)
def test_a_fingerprint_follows_all_that_a_function_reaches(source):
    def of(number):
        exec(source.format(number), names := {"__name__": "theirs"})
        return fingerprint(names["f"])

    assert of(1) == of(1) != of(2)


def test_what_cannot_be_compared_equals_nothing():
    function = partial(print, threading.Lock())
    assert fingerprint(function) != fingerprint(function)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("per_file", [False, True])
def test_no_file_tells_what_was_looked_for_or_where_the_input_lay(tmp_path, out, per_file):
    ((home := tmp_path / "secret home") / "trees").mkdir(parents=True)
    corpus = save(home / "corpus.jsonl", [*ROWS, {"id": "bad", "text": [1]}])
    sentrank.idf(ROWS, idf := home / "counts.parquet")
    private = {"query": "secret one", "highlights": "secret two", "reader": "secret three"}
    options = {"idf": idf, "structures": home / "trees", "on_error": "skip", "per_file": per_file}
    sentrank.summarize(corpus, parts=out, **private, **options)
    sentrank.write(sentrank.rank(ROWS, idf=idf, **private), out / "one.arrow")
    stored = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert b"corpus.jsonl, line 31" in stored and b'"idf": "counts.parquet"' in stored
    assert b"secret" not in stored and str(tmp_path).encode() not in stored
    with pytest.raises(InputError, match=r"cannot resume.*\(query\)"):
        sentrank.summarize(corpus, parts=out, resume=True, **private | {"query": "b"}, **options)
