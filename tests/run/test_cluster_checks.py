"""A cluster that cannot do the work says so."""

import sys
import threading

import pytest

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from sentrank.run import cluster, cluster_versions
from tests.support import documents, wait_until

pytest.importorskip("distributed")

ROWS = documents(3)


@pytest.fixture(scope="module")
def client():
    with cluster.connect("local", 2) as client:
        yield client


def last_worker(client):
    return [max(client.nthreads())]


def test_every_workers_version_is_checked(client):
    (address,) = last_worker(client)
    change = "import sentrank; sentrank.__version__ = {!r}".format
    client.run(exec, change("0.0"), {}, workers=[address])
    try:
        with pytest.raises(InputError, match=f"the worker {address} has sentrank 0.0, and this is"):
            sentrank.rank(ROWS, client=client)
    finally:
        client.run(exec, change(sentrank.__version__), {}, workers=[address])


@pytest.mark.parametrize("joins_later", [False, True])
def test_a_workers_stemmer_is_checked(client, monkeypatch, joins_later):
    monkeypatch.setattr(cluster_versions, "stemmer_version", lambda: "9.9")
    if joins_later:
        monkeypatch.setattr(cluster, "check_cluster", lambda _: None)
    with pytest.raises(InputError, match=r"has PyStemmer 3\..*, and this is 9\.9"):
        sentrank.rank(ROWS, client=client)


def test_a_worker_or_a_scheduler_without_sentrank_is_named(client, monkeypatch):
    hide = "import sys, sentrank; sys.hidden, sys.modules['sentrank'] = sentrank, None"
    client.run(exec, hide, {}, workers=(workers := last_worker(client)))
    try:
        with pytest.raises(InputError, match=f"the worker {workers[0]} cannot import sentrank"):
            sentrank.rank(ROWS, client=client)
    finally:
        client.run(exec, "import sys; sys.modules['sentrank'] = sys.hidden", {}, workers=workers)
    monkeypatch.setitem(sys.modules, "sentrank", None)  # A local scheduler is in this process.
    with pytest.raises(InputError, match="the scheduler cannot import sentrank"):
        cluster_versions.check_cluster(client)


def test_a_cluster_with_no_workers_is_waited_for_with_a_warning(client, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENT_SECONDS", 0.05)
    client.cluster.scale(0)
    wait_until(lambda: not client.nthreads())
    with collecting() as warnings:

        def rescue():
            try:
                wait_until(lambda: warnings, 30)
            finally:
                client.cluster.scale(1)

        threading.Thread(target=rescue).start()
        assert sentrank.rank(ROWS, "lead", client=client).equals(sentrank.rank(ROWS, "lead"))
    assert warnings == ["the cluster has no workers; waiting for one to join"]
