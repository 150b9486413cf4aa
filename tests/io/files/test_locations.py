"""Folders, patterns, pipes and URLs, and dividing them into shares."""

import gzip
import io
import json
import pickle
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import InputWarning
from sentrank.io.corpus import Locations
from sentrank.run.shares import shares_of
from tests.io.loading import clean, corpus_of, rows_of, saved

TABLE = pa.table({"id": ["a", "b"], "text": ["One.", "Two."]})


def ids(location, **options):
    return [row["id"] for row in clean(Locations([str(location)]), **options)]


def test_a_mixed_folder_reports_what_it_passes_over(tmp_path):
    for name in ["10.txt", "2.md", "x/same.txt", "y/same.txt", ".hidden.txt", "photo.png"]:
        saved(tmp_path / name, "Text.")
    saved(tmp_path / "index.csv", "file,year\n2.md,1999\n")
    saved(tmp_path / "z.jsonl", '{"text": "Text."}')
    with pytest.warns(InputWarning, match=r"2 files: index.csv \(no text column\), photo.png"):
        assert ids(tmp_path) == ["2", "10", "x/same", "y/same", "no-id-4"]
    assert ids(tmp_path / "**" / "*.txt") == ["10", "x/same", "y/same"]


@pytest.mark.parametrize(
    ("name", "message"), [("", "no files"), ("a.txt", "No such file"), ("*.txt", "no file matches")]
)
def test_nothing_to_read_is_an_error(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        ids(tmp_path / name)


def test_partitions_give_their_columns_back(tmp_path):
    table = TABLE.append_column("language", [["de", "en"]]).append_column("year", [[1999, 2000]])
    pq.write_to_dataset(table, tmp_path, partition_cols=["language", "year"])
    saved(tmp_path / "_SUCCESS", "")
    assert sentrank.read(tmp_path).equals(table)


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "arrow", "arrows", "parquet", "csv.gz"])
def test_standard_input_in_any_format_can_be_read_twice(tmp_path, monkeypatch, ending):
    sentrank.write(TABLE, tmp_path / f"a.{ending}")
    for passes in (1, 2):
        data = (tmp_path / f"a.{ending}").read_bytes()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        with corpus_of(Locations(["-"])) as corpus:
            if passes == 2:
                corpus.make_replayable()
            for _ in range(passes):
                assert rows_of(corpus) == (TABLE.to_pylist(), [])


@pytest.mark.parametrize("text", ["[1] Text, they say, is long. " * 2000, ""], ids=["long", "none"])
def test_plain_text_on_standard_input(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert clean(Locations(["-"])) == [{"id": 0, "text": text}]


def test_shares_give_the_rows_ids_and_messages_of_one_pass(tmp_path):
    texts = [f"Text {n}.\nMore." for n in range(50)]
    lines = "\n\n".join(json.dumps({"text": text}) for text in texts) + "\n{broken\n"
    saved(tmp_path / "a.jsonl", lines)
    saved(tmp_path / "b.jsonl.gz", gzip.compress(lines.encode()))
    saved(tmp_path / "c.csv", "n,text\r\n" + "".join(f'1,"{t}"\r\n' for t in texts) + "1,2,3\r\n")
    pq.write_table(pa.table({"text": texts}), tmp_path / "d.parquet", row_group_size=7)
    sentrank.write(pa.table({"text": texts}).to_reader(9), tmp_path / "e.arrow")
    saved(tmp_path / "f.txt", "Text.")
    corpus = corpus_of(tmp_path)
    shares = pickle.loads(pickle.dumps(shares_of(corpus.spans(200), 200)))
    whole = rows_of(corpus)
    assert len(shares) > 15 and (len(whole[0]), len(whole[1])) == (251, 3)
    assert rows_of(corpus, (chunk for share in shares for chunk in share.chunks())) == whole
    assert corpus_of(tmp_path).fingerprint() == corpus.fingerprint()
    saved(tmp_path / "f.txt", "Changed.")
    assert corpus_of(tmp_path).fingerprint() != corpus.fingerprint()


def test_discourse_files_saved_as_parquet_rank_the_same(tmp_path, corpora):
    folder, methods = corpora / "scidtb", "marcu,pagerank"
    sentrank.write(sentrank.read(folder), tmp_path / "a.parquet")
    assert sentrank.rank(tmp_path / "a.parquet", methods).equals(sentrank.rank(folder, methods))


def test_s3(monkeypatch):
    from moto.server import ThreadedMotoServer

    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    query = f"endpoint_override=127.0.0.1:{server.get_host_and_port()[1]}&scheme=http"
    query += "&region=us-east-1&allow_bucket_creation=true"

    def url(path):
        return f"s3://key:secret@corpus/{path}?{query}"

    def failing():
        yield from TABLE.to_batches()
        raise InputError("stop")

    try:
        filesystem, _ = pa.fs.FileSystem.from_uri(url(""))
        filesystem.create_dir("corpus")
        names = ["a.parquet", "b.jsonl.gz", "c.csv", "d.arrow"]
        for name in names:
            sentrank.write(TABLE, url(f"in/{name}"))
        with pytest.raises(InputError, match="stop"):
            sentrank.write(
                pa.RecordBatchReader.from_batches(TABLE.schema, failing()), url("in/c.csv")
            )
        files = filesystem.get_file_info(pa.fs.FileSelector("corpus/in"))
        assert [file.base_name for file in files] == names
        assert ids(url("in")) == ["a", "b"] * 4 and ids(url("*/*.csv")) == ["a", "b"]
        with pytest.raises(InputError, match=r"^s3://corpus/none\.csv: no such"):
            ids(url("none.csv"))
    finally:
        server.stop()
