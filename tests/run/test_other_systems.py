"""Parts in an S3 store, and Spark. Both run on loopback."""

import shutil
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow.fs import FileSelector, FileSystem

import sentrank
from sentrank import InputError
from tests.support import command, documents, save

ROWS = documents(60)


@pytest.fixture
def s3(monkeypatch):
    """Gives the URL of a key in a bucket."""
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server.start()
    endpoint = f"endpoint_override=127.0.0.1:{server.get_host_and_port()[1]}"
    query = f"{endpoint}&scheme=http&region=us-east-1&allow_bucket_creation=true"
    FileSystem.from_uri(f"s3://key:secret@bucket?{query}")[0].create_dir("bucket")
    yield lambda key: f"s3://key:secret@bucket/{key}?{query}"
    server.stop()


@pytest.mark.slow
def test_parts_are_written_and_resumed_in_s3(s3):
    sentrank.write(pa.Table.from_pylist(ROWS), s3("in.parquet"))
    command("idf", s3("in.parquet"), "-o", s3("idf.parquet"))
    arguments = "rank", s3("in.parquet"), "-m", "tfidf", "-o", s3("out/"), "--resume"
    store, path = FileSystem.from_uri(s3("out"))
    for flags in (["--idf", s3("idf.parquet")], []):
        command(*arguments[:-1], "--overwrite", *flags, "--batch-size", 10)
        second = pq.ParquetDataset(path, filesystem=store).files[1]
        store.move(second, f"{path}/.sentrank-0a.tmp")  # As a kill would leave it.
        command(*arguments, *flags)
        table = pq.read_table(path, filesystem=store)
        assert table.equals(sentrank.rank(ROWS, "tfidf"))
        assert b"secret" not in table.schema.metadata[b"sentrank"]
        assert not any(".tmp" in file.path for file in store.get_file_info(FileSelector(path)))
    with pytest.raises(InputError, match=r"^s3://bucket/out/: cannot resume"):
        command(*arguments, "--no-stem")


@pytest.mark.slow
def test_spark_reads_parts_and_calls_sentrank_from_map_in_arrow(tmp_path, monkeypatch):
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    corpus, idf = save(tmp_path / "corpus.parquet", ROWS), tmp_path / "idf.parquet"
    command("idf", corpus, "-o", idf)
    command("rank", corpus, "-m", "tfidf", "--batch-size", 10, "-o", f"{tmp_path}/out/")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.chdir(tmp_path)
    local = {f"spark.driver.{name}": "127.0.0.1" for name in ("host", "bindAddress")}
    builder = sql.SparkSession.builder.master("local[1]").config(map=local)

    def rank(batches):
        for batch in batches:
            yield from sentrank.rank_batches(batch, "tfidf", idf=idf, threads=1)

    with builder.config("spark.ui.enabled", "false").getOrCreate() as spark:
        parts = spark.read.parquet(str(tmp_path / "out"))
        for frame in (parts, spark.read.parquet(str(corpus)).mapInArrow(rank, parts.schema)):
            rows = sorted((row.asDict() for row in frame.collect()), key=lambda r: int(r["id"][1:]))
            assert rows == sentrank.rank(ROWS, "tfidf").to_pylist()
