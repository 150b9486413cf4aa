"""A storage that fails is asked again, and never makes a document bad."""

import builtins
import errno
import os
from pathlib import Path

import pyarrow as pa
import pytest

import sentrank
from sentrank import InputError
from sentrank.cli import sentrank as commands
from sentrank.errors import ReadError
from sentrank.io.corpus import Locations
from sentrank.io.files import remote
from sentrank.io.files.failures import blaming
from sentrank.io.reference_files import read_weights
from tests.io.loading import clean, corpus_of, load, rows_of, saved

TABLE = pa.table({"id": ["a", "b"], "text": ["One.", "Two."]})
TREE = '<rst><body><segment id="1">One.</segment></body></rst>'


@pytest.mark.parametrize("ending", ["parquet", "arrow", "arrows", "csv", "jsonl.gz"])
def test_every_read_outlasts_a_short_outage_and_reports_a_long_one(store, monkeypatch, ending):
    monkeypatch.setattr(remote, "SMALLEST_REQUEST", 200 if "arrow" in ending else 40)
    url = store.url(f"t.{ending}")
    sentrank.write(TABLE, url)
    counter = store.fail("GET", after=1000)
    assert clean(Locations([url])) == TABLE.to_pylist()
    for after in range(1000 - counter.after):
        store.faults.clear()
        short = store.fail("GET", times=3, after=after)
        assert clean(Locations([url])) == TABLE.to_pylist() and short.times == 0
        store.fail("GET", after=after)
        with pytest.raises(ReadError, match=rf"^s3://\w+/t\.{ending}: cannot read it, as the st"):
            load(Locations([url]))


@pytest.mark.parametrize("words", [("HEAD", "/in"), ("GET", "list-type"), ("HEAD", "a.txt")])
def test_listing_and_opening_are_tried_again(store, words):
    store.put("in/a.txt", "One.")
    short = store.fail(*words, times=2)
    assert clean(Locations([store.url("in")])) == [{"id": "a", "text": "One."}]
    assert short.times == 0
    store.fail(*words)
    with pytest.raises(ReadError, match="failed 4 times"):
        load(Locations([store.url("in")]))


def test_a_file_that_the_store_failed_to_give_is_done_on_resuming(store, tmp_path):
    for name in "abc":
        store.put(f"in/{name}.txt", "One.")
    call = ["rank", store.url("in"), "-m", "lead", "-o", f"{tmp_path}/out/", "--batch-size", "1"]
    call += ["--on-error", "skip", "--resume"]
    store.fail("GET", "b.txt")
    with pytest.raises(ReadError, match=r"in/b\.txt: cannot read it"):
        commands.main(call, standalone_mode=False)
    assert not (tmp_path / "out" / "_SUCCESS").exists()
    store.faults.clear()
    commands.main(call, standalone_mode=False)
    assert sentrank.read(tmp_path / "out")["id"].to_pylist() == ["a", "b", "c"]


def test_a_corrupt_or_missing_file_is_a_bad_document(store):
    for name, content in {"a.txt.gz": b"\x1f\x8b\x08cut", "b.txt": "Gone.", "c.txt": "Ok."}.items():
        store.put(f"in/{name}", content)
    corpus = corpus_of(Locations([store.url("in")]))
    store.filesystem.delete_file(f"{store.bucket}/in/b.txt")
    rows, rejected = rows_of(corpus)
    assert rows == [{"id": "c", "text": "Ok."}] and len(rejected) == 2


def test_a_denial_is_a_wrong_call_at_first_and_a_failure_later(store):
    store.put("in/a.txt", "One.")
    corpus = corpus_of(Locations([store.url("in")]))
    denial = store.fail(times=100, status="403 Forbidden")
    with pytest.raises(InputError, match="ACCESS_DENIED") as caught:
        corpus_of(Locations([store.url("in")]))
    assert not isinstance(caught.value, ReadError)
    with pytest.raises(ReadError, match="ACCESS_DENIED"):
        rows_of(corpus)
    assert denial.times == 98


def test_weights_that_cannot_be_fetched_are_not_called_wrong(store):
    store.put("weights.json", "{}")
    store.fail("GET")
    with pytest.raises(ReadError):
        read_weights(store.url("weights.json"))


def test_the_text_of_an_annotation_that_cannot_be_fetched_is_no_bad_document(store):
    store.put("in/1", "One.\nTwo.\n")
    store.put("in/1-annotation", "0 0 1 1 elab\n")
    assert len(clean(Locations([store.url("in")]))) == 1
    corpus = corpus_of(Locations([store.url("in")]))
    store.fail("GET", "in/1", after=1)
    with pytest.raises(ReadError, match=r"in/1: "):
        rows_of(corpus)


@pytest.mark.parametrize(
    ("code", "kind"),
    [(errno.EIO, ReadError), (errno.EMFILE, ReadError), (errno.EACCES, InputError)],
)
def test_local_errors_are_told_apart(code, kind):
    with pytest.raises(InputError, match=r"^a: cannot read it: ") as caught:  # noqa: SIM117
        with blaming("a", "cannot read it"):
            raise OSError(code, "")
    assert type(caught.value) is kind


def break_disk(monkeypatch, owner, function, name):
    working = getattr(owner, function)

    def failing(path=".", *arguments, **keywords):
        if str(path).endswith(name):
            raise OSError(errno.EIO, "")
        return working(path, *arguments, **keywords)

    monkeypatch.setattr(owner, function, failing)


@pytest.mark.parametrize("pattern", ["", "*/*.txt", "**/a.txt"])
@pytest.mark.parametrize(
    "broken", [(os, "stat", "a.txt"), (os, "listdir", "sub"), (builtins, "open", "a.txt")]
)
def test_a_failing_disk_loses_no_file(tmp_path, monkeypatch, pattern, broken):
    saved(tmp_path / "sub" / "a.txt", "One.")
    saved(tmp_path / "other" / "b.txt", "Two.")
    break_disk(monkeypatch, *broken)
    with pytest.raises(ReadError, match="Input/output error"):
        load(tmp_path / pattern)


@pytest.mark.parametrize("broken", [(os, "stat"), (Path, "read_bytes")])
def test_a_failing_disk_loses_no_structure(tmp_path, monkeypatch, broken):
    saved(tmp_path / "a.rs3", TREE)
    documents = [{"id": "a", "text": "One."}]
    assert "tree" in clean(documents, structures=tmp_path)[0]
    break_disk(monkeypatch, *broken, "a.rs3")
    with pytest.raises(ReadError, match="Input/output error"):
        load(documents, structures=tmp_path, induce=True)
