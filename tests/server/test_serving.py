"""How the server starts, whom it lets in, and how it ends."""

import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import sentrank
from sentrank import InputError, kernels
from tests.server.asking import ROWS, ask, begin
from tests.support import command, serving, wait_until

httpx = pytest.importorskip("httpx")
pytest.importorskip("fastapi")

TOKEN = {"Authorization": "Bearer sesame"}


def test_every_kernel_is_compiled_at_start_up():
    script = """from sentrank.jit import compiler, precompile
compiler.Kernel.prepare = lambda kernel: print(kernel.__name__)
precompile.compile_elsewhere = lambda *_: False
precompile.compile_all()"""
    compiled = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    sources = "".join(path.read_text() for path in Path(kernels.__file__).parent.rglob("*.py"))
    assert sorted(compiled) == sorted(re.findall(r"^@kernel.*\ndef (\w+)", sources, re.MULTILINE))


@pytest.mark.slow
def test_token_requests_in_flight_and_sigterm():
    body = json.dumps({"documents": "Rain fell."}).encode()
    with (
        serving("--max-requests", 2, token="sesame") as (process, url),
        httpx.Client(base_url=url, trust_env=False) as client,
    ):

        def status(headers=TOKEN):
            return client.post("/v1/summarize", content=body, headers=headers).status_code

        def refuses_connections():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", client.base_url.port)) != 0

        wrong = [{}, {"Authorization": "Bearer sesam"}, {"Authorization": b"Bearer \xe9"}]
        assert [*map(status, wrong), client.get("/v1/methods").status_code] == [401] * 4
        assert status() == 200
        headers = {"Content-Length": len(body), "Expect": "100-continue", **TOKEN}
        waiting = [begin(client.base_url, headers) for _ in range(2)]
        for connection in waiting:  # Told to go on, it has its place.
            assert connection.sock.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 100"
        assert status() == 503 and client.get("/healthz").status_code == 200
        process.send_signal(signal.SIGTERM)
        wait_until(refuses_connections, 30)
        for connection in waiting:
            with closing(connection):
                connection.send(body)
                assert json.load(connection.getresponse())["rows"][0]["summary"] == "Rain fell."
        assert process.wait(60) == 0 and process.stderr.read() == ""


def test_beyond_loopback_needs_a_token_or_a_flag(monkeypatch):
    class WouldBindError(Exception):
        pass

    def never_bind(*_):
        raise WouldBindError

    monkeypatch.setattr(socket.socket, "bind", never_bind)
    monkeypatch.setenv("SENTRANK_TOKEN", " ")
    with pytest.raises(InputError, match="SENTRANK_TOKEN"):
        command("serve", "--host", "0.0.0.0")
    with pytest.raises(WouldBindError):
        command("serve", "--host", "0.0.0.0", "--allow-unauthenticated")
    monkeypatch.setenv("SENTRANK_TOKEN", "sesame")
    with pytest.raises(WouldBindError):
        command("serve", "--host", "0.0.0.0")


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_workers_share_the_port_are_replaced_and_end_with_the_server(ending):
    psutil = pytest.importorskip("psutil")
    rows = sentrank.summarize(ROWS).to_pylist()
    with serving("--workers", 2) as (process, url):
        parent = psutil.Process(process.pid)
        wait_until(lambda: len(parent.children()) == 2)
        for stopped in parent.children():  # Each answers while the other cannot.
            stopped.suspend()
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert ask(client, "summarize", documents=ROWS) == (200, {"rows": rows})
            stopped.resume()
        stopped.kill()
        assert "starting another" in process.stderr.readline()
        wait_until(lambda: len(parent.children()) == 2)
        assert httpx.get(f"{url}/healthz", trust_env=False).status_code == 200
        process.send_signal(ending)
        assert process.communicate(timeout=60)[1] == ""  # The workers hold the pipe open too.
        assert process.returncode == (0 if ending == signal.SIGTERM else -ending)
        with pytest.raises(httpx.ConnectError):
            httpx.get(f"{url}/healthz", trust_env=False)
