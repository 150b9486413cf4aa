"""Requests a second and latency of `sentrank serve`, with its clients on the same machine."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest

import sentrank
from benchmarks import corpora
from tests.support import serving

MOST_REQUESTS, MOST_SECONDS = 4000, 5
TEXTS = corpora.zipf_texts(250_000)  # Of 20 sentences each.


@pytest.fixture(scope="module", params=[1, 2], ids="{} workers".format)
def address(request):
    pytest.importorskip("fastapi")
    with serving("--workers", request.param) as (_, url):
        yield urlsplit(url).netloc


def latencies(call, count):
    """The seconds of each call, for as many as fit in the time."""
    marks = [time.perf_counter()]
    while len(marks) <= count and marks[-1] - marks[0] < MOST_SECONDS:
        call()
        marks.append(time.perf_counter())
    return np.diff(marks)


def percentiles(seconds):
    return "p50 {:.2f} ms, p99 {:.2f} ms".format(*1000 * np.quantile(seconds, [0.5, 0.99]))


@pytest.mark.parametrize("function", [sentrank.rank, sentrank.summarize])
def test_one_short_document_in_process(function, report):
    function(TEXTS[0])
    seconds = latencies(lambda: function(TEXTS[0]), MOST_REQUESTS)
    report(percentiles(seconds))
    assert np.median(seconds) < 0.002


@pytest.mark.parametrize(("clients", "documents"), [(1, 1), (16, 1), (16, 100)])
@pytest.mark.parametrize("route", ["rank", "summarize"])
def test_requests(address, report, route, clients, documents):
    body = json.dumps({"documents": TEXTS[:documents]}).encode()

    def client(_):
        def ask():
            connection.request("POST", f"/v1/{route}", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            assert response.read() and response.status == 200

        with closing(HTTPConnection(address, timeout=60)) as connection:
            return latencies(ask, MOST_REQUESTS // clients)

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        seconds = np.concatenate(list(pool.map(client, range(clients))))
    rate = len(seconds) / (time.perf_counter() - start)
    report(f"{rate:,.0f} requests/s, {rate * len(body) / 1e6:.1f} MB/s, {percentiles(seconds)}")
