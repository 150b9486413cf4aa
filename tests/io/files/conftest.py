"""An S3 store on loopback that can be made to fail."""

import logging
import threading
from dataclasses import dataclass, field
from itertools import count

import pytest

from sentrank.io.files import failures

BUCKETS = count()


@dataclass
class Fault:
    """An answer that replaces those to the requests whose method and target hold `words`."""

    words: tuple[str, ...]
    times: float
    status: str
    after: int = 0  # How many such requests are answered first.


@dataclass
class Store:
    port: int = 0
    bucket: str = ""
    faults: list[Fault] = field(default_factory=list)

    @property
    def query(self):
        where = f"endpoint_override=127.0.0.1:{self.port}&scheme=http"
        return f"{where}&region=us-east-1&allow_bucket_creation=true"

    def url(self, path, secret="secret"):
        return f"s3://key:{secret}@{self.bucket}/{path}?{self.query}"

    @property
    def filesystem(self):
        from pyarrow.fs import FileSystem

        return FileSystem.from_uri(self.url(""))[0]

    def put(self, path, content):
        with self.filesystem.open_output_stream(f"{self.bucket}/{path}", compression=None) as file:
            file.write(content.encode() if isinstance(content, str) else content)

    def fail(self, *words, times=float("inf"), status="503 Service Unavailable", after=0):
        self.faults.append(Fault(words, times, status, after))
        return self.faults[-1]


@pytest.fixture(scope="session")
def _served():
    from moto.server import DomainDispatcherApplication, create_backend_app
    from werkzeug.serving import make_server

    store, moto = Store(), DomainDispatcherApplication(create_backend_app)

    def application(request, respond):
        line = f"{request['REQUEST_METHOD']} {request['RAW_URI']}"
        for fault in store.faults:
            if fault.times and all(word in line for word in fault.words):
                fault.after -= 1
                if fault.after < 0:
                    fault.times -= 1
                    respond(fault.status, [("Content-Length", "0")])
                    return []
        return moto(request, respond)

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, application, threaded=True)
    store.port = server.server_port
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield store
    server.shutdown()


@pytest.fixture
def store(_served, monkeypatch):
    """An empty bucket. Nothing waits between tries, and only sentrank tries again."""
    from pyarrow import fs

    class Impatient:
        @staticmethod
        def from_uri(url):
            filesystem, path = from_uri(url)
            if filesystem.type_name == "s3":
                once = fs.AwsStandardS3RetryStrategy(max_attempts=1)
                filesystem = fs.S3FileSystem(**filesystem.__reduce__()[1][0], retry_strategy=once)
            return filesystem, path

    from_uri = fs.FileSystem.from_uri
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr(fs, "FileSystem", Impatient)
    monkeypatch.setattr(failures, "PAUSES", (0, 0, 0))
    _served.bucket, _served.faults = f"corpus{next(BUCKETS)}", []
    _served.filesystem.create_dir(_served.bucket)
    return _served
