import os
import signal
import subprocess

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.engine.text import frequencies
from sentrank.errors import collecting
from sentrank.run import cluster
from tests.support import COMMAND, command, documents, parts_in, save

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow  # Workers are processes of their own.

ROWS = documents(600)
METHODS = "luhn,tfidf,textrank"


@pytest.fixture(scope="module")
def client():
    sentrank.rank(ROWS[:2], METHODS)  # Compiles once for all workers.
    with cluster.connect("local", 2) as client:
        yield client


@pytest.fixture(autouse=True)
def small_shares(monkeypatch):
    monkeypatch.setattr(cluster, "_SMALLEST_SHARE", 1000)
    monkeypatch.setattr(cluster, "_FAN_IN", 2)
    monkeypatch.setattr(frequencies, "_TERMS_AT_ONCE", 100)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return save(tmp_path_factory.mktemp("cluster") / "corpus.parquet", ROWS, row_group_size=40)


@pytest.fixture(scope="module")
def expected():
    return sentrank.rank(ROWS, METHODS)


def test_a_local_cluster_listens_only_on_loopback(client):
    psutil = pytest.importorskip("psutil")
    processes = map(psutil.Process, [os.getpid(), *client.run(os.getpid).values()])
    sockets = [each for p in processes for each in p.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.csv", "a.arrow", "a.jsonl.gz"])
def test_files_give_the_rows_of_one_process_and_both_workers_work(client, tmp_path, name):
    table = pa.Table.from_pylist(ROWS).rename_columns(["name", "text"])  # Rows are numbered.
    sentrank.write(table, tmp_path / name)
    with distributed.get_task_stream(client) as stream:
        ranked = sentrank.rank(tmp_path / name, METHODS, keep="name", client=client)
    assert ranked.equals(sentrank.rank(table, METHODS, keep="name"), check_metadata=True)
    assert len({task["worker"] for task in stream.data if "_share" in task["key"]}) == 2


def test_documents_in_memory_are_sent_to_the_workers(client, expected):
    stream = pa.Table.from_pylist(ROWS).to_reader(100)
    assert sentrank.rank(stream, METHODS, batch_size=400, client=client).equals(expected)
    summaries = sentrank.summarize(ROWS, "tfidf", words=20, batch_size=400, client=client)
    assert summaries.equals(sentrank.summarize(ROWS, "tfidf", words=20))
    assert len(sentrank.rank([], "tfidf", client=client)) == 0


def test_bad_documents_are_reported_as_by_one_process(client, tmp_path):
    rows = [*ROWS[:200], {"id": "a", "text": [1]}, *ROWS[200:400], {"id": "b", "text": [2]}]
    corpus = save(tmp_path / "corpus.jsonl", [*rows, {"id": "c", "text": ""}])
    for source in (corpus, rows):
        with pytest.raises(InputError, match=r"(line 201|item 200), document 'a'"):
            sentrank.rank(source, "tfidf", client=client)
    results = []
    for where in (None, client):
        with collecting() as warnings:
            results.append(
                (sentrank.rank(corpus, "tfidf", on_error="skip", client=where), warnings)
            )
    assert results[0] == results[1] and len(warnings) == 4


def test_a_warning_of_a_workers_reader_reaches_the_caller(client, tmp_path):
    (tmp_path / "old.txt").write_bytes("The café closed.".encode("cp1252"))
    with pytest.warns(UserWarning, match="Windows-1252"):
        sentrank.rank(tmp_path / "old.txt", "luhn", client=client)


def test_the_commands_join_a_cluster(client, corpus, expected, tmp_path):
    join, idf = ("--cluster", client.scheduler.address), tmp_path / "idf.parquet"
    command("idf", corpus, "-o", idf, *join)
    command("idf", corpus, "-o", tmp_path / "here.parquet")
    assert pq.read_table(idf).equals(pq.read_table(tmp_path / "here.parquet"), check_metadata=True)
    command("rank", corpus, "-m", METHODS, "--idf", idf, "-o", tmp_path / "one.parquet", *join)
    assert pq.read_table(tmp_path / "one.parquet").equals(expected)


def test_a_run_on_threads_is_resumed_on_workers_and_back(client, corpus, expected, tmp_path):
    for where in (None, client, None):
        sentrank.rank_batches(
            corpus, METHODS, parts=tmp_path, resume=True, batch_size=70, client=where
        )
        assert pq.read_table(tmp_path).equals(expected)
        for part in parts_in(tmp_path)[1::2]:
            part.unlink()


@pytest.mark.parametrize("task", ["_count_share", "_score_share"])
def test_a_killed_worker_changes_nothing(client, corpus, expected, tmp_path, task):
    marker, out = tmp_path / "killed", tmp_path / "out"

    class Killer(distributed.WorkerPlugin):
        """The first worker to finish two such tasks dies with their results."""

        name, finished = "killer", 0

        def transition(self, key, start, finish, **_):
            self.finished += task in key and (start, finish) == ("executing", "memory")
            if self.finished == 2 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)

    client.wait_for_workers(2, timeout=60)
    client.register_plugin(Killer())
    try:
        sentrank.rank_batches(corpus, METHODS, parts=out, client=client)
    finally:
        client.wait_for_workers(2, timeout=60)
        client.unregister_worker_plugin("killer")
    assert marker.exists() and pq.read_table(out).equals(expected)


def test_map_partitions_with_a_reference_corpus(client, corpus, expected, tmp_path):
    dd = pytest.importorskip("dask.dataframe")
    command("idf", corpus, "-o", idf := tmp_path / "idf.parquet")

    def rank(partition):
        return sentrank.rank(partition, METHODS, idf=idf, threads=1).to_pandas()

    frame = dd.from_pandas(pd.DataFrame(ROWS), npartitions=3)
    ranked = frame.map_partitions(rank, meta=rank(pd.DataFrame(ROWS[:1])))
    assert ranked.compute(scheduler=client).to_dict("records") == expected.to_pylist()


def test_the_command_starts_its_own_workers_and_says_nothing(corpus, tmp_path):
    arguments = ["summarize", corpus, "-m", "luhn", "-o", f"{tmp_path}/", "--cluster", "local"]
    done = subprocess.run([*COMMAND, *arguments, "--threads", "2"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert pq.read_table(tmp_path).equals(sentrank.summarize(ROWS, "luhn"))


def test_what_is_no_cluster_is_refused(corpus):
    with pytest.raises(InputError, match="local or tcp://HOST:PORT"):
        command("rank", corpus, "--cluster", "tcp://127.0.0.1")
    with pytest.raises(InputError, match=r"must be a distributed\.Client"):
        sentrank.rank(corpus, client="local")


@pytest.mark.parametrize("method", ["blend", "tfidf"])
def test_scattered_groups_give_what_they_give_here(client, tmp_path, method):
    rows = [{**row, "set": n % 97} for n, row in enumerate(ROWS)]
    source, options = save(tmp_path / "in.parquet", rows), {"group_by": "set", "details": True}
    found = sentrank.summarize(source, method, client=client, batch_size=9, **options)
    assert found == sentrank.summarize(rows, method, **options)


@pytest.mark.parametrize("method", ["blend", "tfidf"])
def test_key_phrases_are_those_found_here(client, corpus, method):
    assert sentrank.keyphrases(corpus, method, client=client) == sentrank.keyphrases(ROWS, method)


def test_enrich_gives_the_rows_and_files_that_it_gives_here(client, corpus, tmp_path):
    options = {"add": "summary,keyphrases,sentence_scores", "method": "tfidf"}
    expected = sentrank.enrich(corpus, **options)
    assert sentrank.enrich(corpus, client=client, **options).equals(expected)
    sentrank.enrich(corpus, client=client, parts=tmp_path, per_file=True, **options)
    assert pq.read_table(tmp_path / corpus.name).to_pylist() == expected.to_pylist()
    lines = save(tmp_path / "in.jsonl", ROWS)
    halves = [sentrank.rank(lines, "luhn", shard=f"{n}/2", client=client) for n in range(2)]
    assert pa.concat_tables(halves).equals(sentrank.rank(ROWS, "luhn"))


def test_a_function_runs_on_the_workers(client, corpus):
    def process(batch):
        return [os.getpid()] * len(batch.sentences)

    def broken(batch):
        raise KeyError("gone")

    found = sentrank.rank(corpus, process, client=client)["process"].unique().to_pylist()
    assert set(found) <= set(client.run(os.getpid).values())
    with pytest.raises(InputError, match="the method 'broken' raised KeyError"):
        sentrank.summarize(corpus, broken, client=client)
