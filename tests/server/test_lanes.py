"""Small requests have a thread of their own, which no large one may take."""

import threading

import pyarrow as pa
import pytest

from sentrank.engine.outputs import summaries
from sentrank.settings import Settings

pytest.importorskip("httpx")
pytest.importorskip("fastapi")


def test_a_request_is_sized_by_what_it_unpacks_to_and_by_its_work(monkeypatch):
    from fastapi.testclient import TestClient

    from sentrank.server.app import create_app
    from sentrank.server.limits import Limits
    from sentrank.server.service import Service
    from sentrank.server.wire import ARROW

    threads, select = [], summaries.select

    def noted(*arguments):
        threads.append(threading.current_thread())
        return select(*arguments)

    monkeypatch.setattr(summaries, "select", noted)
    monkeypatch.setattr("sentrank.run.pipeline.QUICK_BYTES", 1 << 30)
    table, sink = pa.table({"text": ["Storms shut the port. " * 20_000]}), pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    assert sink.tell() < 1000
    app = create_app(Service(Settings(), Limits(1 << 24, 10**7, 9)), 1, None)
    with TestClient(app) as client:
        for request in (
            {"json": {"documents": "Go."}},
            {"json": {"documents": "Go. Go.", "method": "textrank"}},
            {"json": {"documents": "Go. " * 10_000}},
            {"content": sink.getvalue().to_pybytes(), "headers": {"Content-Type": ARROW}},
            {"json": {"documents": "Go. " * 1500, "method": "textrank"}},
        ):
            assert client.post("/v1/summarize", **request).status_code == 200
    small, large = threads[0], threads[2]
    assert small is not large and threads == [small, small, large, large, large]
