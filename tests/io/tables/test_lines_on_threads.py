"""A large file of JSON Lines gives the same rows whether it is read on threads or in turn."""

import gzip
import json
import threading
import weakref

import numpy as np
import pytest

import sentrank
from sentrank.io import reader
from sentrank.io.tables import text_tables
from tests.io.loading import corpus_of, load, saved

ROWS = 400
DOCUMENTS = [{"id": row, "text": f"Café {row} is shut. " * (1 + row % 9)} for row in range(ROWS)]
LINES = [json.dumps(document, ensure_ascii=False) for document in DOCUMENTS]


@pytest.fixture(autouse=True)
def read_apart(monkeypatch):
    """Makes a small file count as large, and lists the ranges of bytes that threads read."""
    for name, limit in {"CHUNK_BYTES": 1000, "_SHARED_FROM_BYTES": 1, "_WINDOW_BYTES": 50}.items():
        monkeypatch.setattr(text_tables, name, limit)
    monkeypatch.setattr(text_tables.RecordReader, "part_bytes", 1000)
    monkeypatch.setattr(reader, "_MOST_PART_BYTES", 2500)
    ranges, framed = [], text_tables.RecordReader._framed

    def listed(self, place):
        ranges.append(place)
        return framed(self, place)

    monkeypatch.setattr(text_tables.RecordReader, "_framed", listed)
    return ranges


@pytest.mark.filterwarnings("ignore:.*read as Windows-1252")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n \n\n", "\n" * 1200])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("is_ended", [True, False])
def test_ways_of_saving(tmp_path, newline, encoding, is_ended, read_apart):
    lines = [*LINES[:250], '{"id": 7, "text": "Cut', *LINES[250:]]
    path = saved(tmp_path / "a.jsonl", (newline.join(lines) + newline * is_ended).encode(encoding))
    rows, (rejected,) = load(path, threads=3)
    assert rows == DOCUMENTS
    assert f"a.jsonl, line {1 + 250 * max(newline.count(chr(10)), 1)}:" in rejected
    assert sum(map(len, read_apart)) > 0.9 * path.stat().st_size


def test_from_a_very_long_line_on_the_rest_is_read_in_turn(tmp_path, read_apart):
    lines = [*LINES[:200], json.dumps({"id": 7, "text": "Go on. " * 900}), *LINES[200:], "{"]
    path = saved(tmp_path / "a.jsonl", "\n".join(lines))
    found = load(path, threads=2)
    assert 0.3 < sum(map(len, read_apart)) / path.stat().st_size < 0.5
    assert found == load(path, threads=1) and f"line {ROWS + 2}:" in found[1][0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl.gz", gzip.compress("\n".join(LINES).encode())),
        ("a.jsonl", "\n".join(LINES).encode("utf-16")),
        ("a.json", json.dumps(DOCUMENTS, indent=1)),
        ("a.jsonl", "\n".join(json.dumps(document, indent=1) for document in DOCUMENTS)),
    ],
    ids=["compressed", "UTF-16", "array", "indented"],
)
def test_files_that_cannot_be_cut_at_any_line_end(tmp_path, name, content, read_apart):
    assert load(saved(tmp_path / name, content), threads=2) == (DOCUMENTS, [])
    assert not read_apart


def test_progress_counts_every_byte_once(tmp_path):
    path = saved(tmp_path / "a.jsonl", "\n".join(LINES))
    with corpus_of(path, threads=2, batch_size=3) as opened:
        assert sum(chunk.size for chunk in opened.chunks()) == path.stat().st_size


def test_a_reader_that_is_left_early_has_read_little_and_leaves_no_thread(tmp_path, read_apart):
    before = set(threading.enumerate())
    with corpus_of(saved(tmp_path / "a.jsonl", "\n".join(LINES)), threads=2) as opened:
        next(opened.chunks())
    assert 0 < len(read_apart) < 5 and set(threading.enumerate()) <= before


def test_a_whole_run_numbers_its_rows_in_order(tmp_path, read_apart):
    texts = [document["text"] for document in DOCUMENTS]
    path = saved(tmp_path / "a.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    assert sentrank.summarize(path, threads=4).equals(sentrank.summarize(texts))
    assert read_apart


@pytest.mark.parametrize("end", ["\0", "\x1a", " \t\r\n\x1a\r\n"])
def test_marks_of_a_file_s_end_are_no_rows(tmp_path, end):
    path = saved(tmp_path / "a.jsonl", "\n".join([*LINES, end]))
    assert load(path, threads=2) == load(path, threads=1) == (DOCUMENTS, [])


@pytest.mark.parametrize(
    ("function", "options", "size"),
    [
        (sentrank.summarize, {}, 2500),
        (sentrank.summarize, {"words": 100}, 2500),
        (sentrank.summarize, {"words": 1000}, 1000),
        (sentrank.summarize, {"sentences": 20}, 1000),
        (sentrank.summarize, {"ratio": 0.5}, 1000),
        (sentrank.summarize, {"method": "textrank"}, 1000),
        (sentrank.summarize, {"diversity": 0.5}, 1000),
        (sentrank.rank, {}, 1000),
    ],
)
def test_only_lean_work_gets_larger_chunks(tmp_path, function, options, size, read_apart):
    found = function(saved(tmp_path / "a.jsonl", "\n".join(LINES)), threads=2, **options)
    assert found.equals(function(DOCUMENTS, **options))
    assert size < min(map(len, read_apart)) <= max(map(len, read_apart)) < size + 250


def test_short_lines_get_smaller_chunks(tmp_path, read_apart, monkeypatch):
    monkeypatch.setattr(reader, "_MOST_PART_ROWS", 12)
    monkeypatch.setattr(reader, "CHUNK_BYTES", 1000)
    text = "\n".join(LINES)
    assert sentrank.summarize(saved(tmp_path / "a.jsonl", text), threads=2).num_rows == ROWS
    lines = ROWS * np.mean(list(map(len, read_apart))) / len(text.encode())
    assert 12 < lines < 13.5


def test_a_chunk_lets_go_of_its_bytes_once_it_is_parsed(tmp_path, monkeypatch):
    buffers = []

    def watched(*arguments):
        buffers.append(weakref.ref(buffer := np.empty(*arguments)))
        return buffer

    monkeypatch.setattr(text_tables, "scratch", watched)
    with corpus_of(saved(tmp_path / "a.jsonl", "\n".join(LINES)), threads=2) as opened:
        chunks = opened.chunks()
        rows = (chunk := next(chunks)).parse()
        assert sum(buffer() is None for buffer in buffers) == 1
        assert rows.place(chunk.rows - 1).endswith(f"line {chunk.rows}")
