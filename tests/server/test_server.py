import http.client
import json
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pytest

import sentrank
from sentrank import InputError, kernels
from sentrank.engine import batch
from sentrank.engine.method import method_names
from sentrank.engine.models.document import DOCUMENT, content_of
from sentrank.engine.models.weights import Weights
from sentrank.settings import Settings
from tests.support import command, documents, save, save_tokenizer, serving, wait_until

httpx = pytest.importorskip("httpx")
pytest.importorskip("fastapi")

ROWS = documents(40)
ARROW = "application/vnd.apache.arrow.stream"
LIMIT = 1 << 20
TOKEN = {"Authorization": "Bearer sesame"}


@pytest.fixture(scope="module")
def idf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    command("idf", save(folder / "c.jsonl", documents(90, seed=1)), "-o", folder / "idf.parquet")
    return folder / "idf.parquet"


@pytest.fixture(scope="module")
def server(idf):
    with (
        serving("--idf", idf, "--max-bytes", LIMIT, "--max-pairs", 10**6) as (process, url),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield client
        process.terminate()
        assert process.communicate(timeout=60)[1] == ""  # No warning, and no traceback.


def ask(server, route, **body):
    response = server.post(f"/v1/{route}", content=json.dumps(body))
    return response.status_code, response.json()


def streamed(table, **options):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def ask_in_arrow(server, body, query="", **headers):
    return server.post(
        f"/v1/rank?{query}", content=body, headers={"Content-Type": ARROW, **headers}
    )


def test_answers_are_those_of_the_functions(server, idf):
    methods = ["tfidf", "lexrank:threshold=0.2"]
    rows = sentrank.rank(ROWS, methods, idf=idf).to_pylist()
    assert ask(server, "rank", documents=ROWS, methods=methods) == (200, {"rows": rows})
    options = {"words": 20, "diversity": 0.5, "stem": False, "stopwords": ["café"]}
    rows = sentrank.summarize(ROWS, "luhn", **options).to_pylist()
    for spelling in ({"method": "luhn"}, {"methods": ["luhn"]}):
        assert ask(server, "summarize", documents=ROWS, **spelling, **options)[1] == {"rows": rows}
    assert ask(server, "rank", documents=[]) == (200, {"rows": []})


@pytest.mark.parametrize("per_document", [False, True])
def test_evaluate(server, idf, per_document):
    rated = [
        {"sentences": ["Rain fell.", "Rain and wind fell.", "Boats sank."], "ratings": ratings}
        | {"references": "Rain and wind.", "theirs": "Boats sank."}
        for ratings in ([1, 3, 2], [3, 1, 2])
    ]
    options = {"sentences": 1, "summaries": "theirs", "per_document": per_document}
    rows = sentrank.evaluate(rated, "tfidf,luhn:gap=1/2", idf=idf, **options).to_pylist()
    status, answer = ask(
        server, "evaluate", documents=rated, methods="tfidf,luhn:gap=1/2", **options
    )
    assert (status, answer["rows"]) == (200, rows)


def test_blend_takes_the_weights_given_at_start_up(tmp_path):
    from sentrank.server.limits import Limits
    from sentrank.server.service import Question, Service

    (path := tmp_path / "weights.json").write_text(
        DOCUMENT.text(content_of(Weights(-DOCUMENT.built_in.features)), {})
    )
    expected = sentrank.rank(ROWS, weights=path)
    service = Service(Settings(weights=str(path)), Limits(LIMIT, LIMIT, 1))
    path.unlink()
    answer = service.answer(Question("rank", json.dumps({"documents": ROWS}).encode()))
    assert json.loads(answer)["rows"] == expected.to_pylist() != sentrank.rank(ROWS).to_pylist()


@pytest.mark.parametrize("route", ["rank", "evaluate"])
def test_a_request_is_split_once_and_warned_of_once(route, monkeypatch):
    from sentrank.server.limits import Limits
    from sentrank.server.service import Question, Service

    splits, split = [], batch.sentences_of
    monkeypatch.setattr(batch, "sentences_of", lambda *given: splits.append(1) or split(*given))
    rows = [{"id": name, "text": "Rain fell.", "references": "Rain."} for name in ("a", None)]
    body = json.dumps({"documents": rows, "methods": "tfidf"}).encode()
    answer = Service(Settings(), Limits(LIMIT, LIMIT, 1)).answer(Question(route, body))
    assert (len(splits), len(json.loads(answer)["warnings"])) == (1, 1)


def test_every_kernel_is_compiled_at_start_up():
    script = """from sentrank.jit import compiler, precompile
compiler.Kernel.prepare = lambda kernel: print(kernel.__name__)
precompile.compile_elsewhere = lambda *_: False
precompile.compile_all()"""
    compiled = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    sources = "".join(path.read_text() for path in Path(kernels.__file__).parent.rglob("*.py"))
    assert sorted(compiled) == sorted(re.findall(r"^@kernel.*\ndef (\w+)", sources, re.MULTILINE))


def test_a_string_is_a_text_and_never_a_path(server, idf):
    assert ask(server, "summarize", documents=str(idf))[1]["rows"][0]["summary"] == str(idf)


@pytest.mark.parametrize("compression", [None, "zstd"])
def test_arrow_in_and_out(server, idf, compression):
    table = pa.Table.from_pylist([*ROWS, {"id": "empty", "text": ""}])
    table = table.append_column("kind", pa.array(["news"] * len(table)).dictionary_encode())
    body, query = streamed(table, compression=compression), "methods=luhn&methods=lead&stem=false"
    response = ask_in_arrow(server, body, f"{query}&stopwords=&keep=kind")
    answer = pa.ipc.open_stream(response.content).read_all()
    expected = sentrank.rank(table[:-1], "luhn,lead", stem=False, stopwords=[], keep="kind")
    assert response.headers["content-type"] == ARROW and answer.equals(expected)
    assert "'empty'" in json.loads(answer.schema.metadata[b"warnings"])[0]
    assert str(idf).encode() not in response.content
    assert len(ask_in_arrow(server, body, Accept="application/json").json()["rows"]) == len(answer)
    response = server.post("/v1/rank", json={"documents": ROWS}, headers={"Accept": ARROW})
    assert pa.ipc.open_stream(response.content).read_all().equals(sentrank.rank(ROWS))


def test_sixteen_clients_get_their_own_rows_and_warnings(server):
    def client(number):
        rows = documents(5, seed=number)
        expected = {
            "rows": sentrank.rank(rows, "luhn,textrank").to_pylist(),
            "warnings": [f"1 document with no sentences gave no rows ('e{number}')"],
        }
        rows.append({"id": f"e{number}", "text": " "})
        for _ in range(8):
            assert ask(server, "rank", documents=rows, methods="luhn,textrank") == (200, expected)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(client, range(16)))


def test_many_warnings_are_cut_short(server):
    warnings = ask(server, "rank", documents=[7] * 300, on_error="skip")[1]["warnings"]
    assert len(warnings) == 101 and warnings[-1] == "300 documents skipped"


def test_it_describes_itself(server):
    assert server.get("/healthz").json()["status"] == "ok"
    methods = {method["name"]: method for method in server.get("/v1/methods").json()["methods"]}
    assert list(methods) == list(method_names()) and methods["luhn"]["options"][1]["default"] == 3
    paths = server.get("/openapi.json").json()["paths"]
    routes = "methods", "rank", "summarize", "keyphrases", "enrich", "evaluate", "rerank"
    assert set(paths) == {"/healthz", "/v2/rerank", *(f"/v1/{route}" for route in routes)}
    content = paths["/v1/summarize"]["post"]["requestBody"]["content"]
    keywords = set(content["application/json"]["schema"]["properties"])
    assert ARROW in content and {"documents", "ratio", "language"} <= keywords
    assert not keywords & {"idf", "weights", "structures", "parts", "client", "shard", "per_file"}


@pytest.mark.parametrize("name", ["idf", "weights", "structures", "parts"])
def test_no_request_names_a_path(server, idf, name):
    status, answer = ask(server, "summarize", documents=ROWS, **{name: str(idf)})
    assert status == 400 and f"cannot give {name}" in answer["detail"]
    response = ask_in_arrow(server, streamed(pa.table({"text": ["a"]})), f"{name}={idf}")
    assert response.status_code == 400 and f"cannot give {name}" in response.text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"methods": "lunh"}, "did you mean 'luhn'"),
        ({"sentences": 2}, "unknown keyword 'sentences'"),
        ({"documents": None}, "documents must be"),
        ({"documents": [{"id": "x", "text": [1]}]}, "item 0, document 'x'"),
        ({"documents": ["\ud800"]}, "item 0"),
        ({"stopwords": "words.txt"}, "list of strings"),
        ({"methods": "marcu"}, "induce"),
        ({"methods": "tfidf", "language": "de"}, "cannot change language"),
    ],
)
def test_bad_input_gets_the_librarys_message(server, body, cause):
    status, answer = ask(server, "rank", **{"documents": ROWS} | body)
    assert status == 400 and cause in answer["detail"]


@pytest.mark.slow
def test_no_value_of_any_keyword_is_a_server_error(server):
    document = {"sentences": ["Rain fell.", "It fell."], "ratings": [1, 2], "references": "Rain."}
    values = [None, True, -1, 10**30, float("nan"), "", "\ud800", "\0", [], [[1]], ["x"], {"a": 1}]
    for path, operations in server.get("/openapi.json").json()["paths"].items():
        for parameter in operations.get("post", {}).get("parameters", []):
            for value in values:
                body = {"documents": [document], "methods": "lead", parameter["name"]: value}
                status, answer = ask(server, path.removeprefix("/v1/"), **body)
                assert status in (200, 400), (path, body, answer)


def test_broken_bodies_are_refused(server):
    for body in (b"", b"{", b"[]", b"\xff\xfe\xfd", b"[" * 100_000, b'{"a": ' + b"9" * 9000 + b"}"):
        assert server.post("/v1/rank", content=body).status_code == 400
    body = streamed(pa.table({"text": ["Rain fell.", "Wind."]}))
    assert {ask_in_arrow(server, body[:end]).status_code for end in (0, 3, 50, -20)} == {400}
    damaged = (body[:at] + b"\xf7" + body[at + 1 :] for at in range(len(body)))
    assert {ask_in_arrow(server, each).status_code for each in damaged} <= {200, 400, 413}
    runs = pa.table({"text": pa.RunEndEncodedArray.from_arrays([9], ["Rain."])})
    assert "decoded" in ask_in_arrow(server, streamed(runs)).text


SHORT, LONG = "Rain fell. " * 300, "Rain fell. " * 2000


@pytest.mark.parametrize(
    ("route", "body", "limit"),
    [
        ("rank", {"documents": "x" * LIMIT}, "bytes in a body"),
        ("rank", {"documents": [""] * 50_001}, "documents"),
        (
            "rank",
            {"documents": "x", "methods": [f"luhn:gap={n + 1}" for n in range(33)]},
            "methods",
        ),
        ("rank", {"documents": LONG, "methods": "textrank"}, "pairs"),
        ("rank", {"documents": [SHORT] * 30, "methods": "lexrank"}, "pairs"),
        ("rank", {"documents": SHORT, "methods": "textrank:alpha=0.999"}, "pairs"),
        ("rank", {"documents": LONG, "highlights": ["Rain fell."] * 600}, "pairs"),
        (
            "evaluate",
            {"documents": [{"text": LONG, "references": LONG}], "methods": "lead"},
            "pairs",
        ),
        ("evaluate", {"documents": ["Rain."] * 99, "methods": "luhn:gap=1..30"}, "pairs"),
        ("evaluate", {"documents": "Rain.", "methods": "luhn:gap=1..40"}, "methods"),
        ("evaluate", {"documents": "Rain.", "methods": "luhn," * 900}, "characters in methods"),
        ("summarize", {"documents": LONG, "diversity": 0.5}, "pairs"),
        ("enrich", {"documents": LONG, "diversity": 0.5}, "pairs"),
        ("enrich", {"documents": LONG, "add": "sentence_scores", "method": "textrank"}, "pairs"),
        ("enrich", {"documents": [{"text": "", f"k{n}": 1} for n in range(2000)]}, "cells"),
        ("rank", {"documents": [{"id": "i" * 10_000, "text": LONG}]}, "bytes in an answer"),
        (
            "rank",
            {"documents": [{"text": "", "k": {str(n): 1}} for n in range(2000)], "keep": "k"},
            "cells",
        ),
    ],
)
def test_work_is_limited(server, route, body, limit):
    status, answer = ask(server, route, **body)
    assert status == 413 and limit in answer["detail"]


def test_long_documents_are_no_work_for_other_methods(server):
    assert len(ask(server, "rank", documents=LONG, methods="luhn,pacsum")[1]["rows"]) == 2000
    assert ask(server, "rank", documents=SHORT, methods="textrank")[0] == 200


def test_a_small_arrow_body_cannot_unpack_to_a_large_one(server):
    many = pa.ListArray.from_arrays([0, 2**30], pa.NullArray.from_buffers(pa.null(), 2**30, [None]))
    for body in (
        streamed(pa.table({"text": ["x" * 2 * LIMIT]}), compression="zstd"),
        streamed(pa.table({"text": pa.array([LONG] * 100).dictionary_encode()})),
        streamed(pa.table({"sentences": many})),
    ):
        response = ask_in_arrow(server, body)
        assert len(body) < LIMIT and response.status_code == 413 and "unpacked" in response.text


def begin(url, headers):
    """A request whose body is still to be sent."""
    connection = http.client.HTTPConnection(url.host, url.port, timeout=60)
    connection.putrequest("POST", "/v1/summarize")
    for header in headers.items():
        connection.putheader(*header)
    connection.endheaders()
    return connection


def test_a_body_is_refused_before_it_ends(server):
    with closing(begin(server.base_url, {"Content-Length": 2 * LIMIT})) as connection:
        assert connection.getresponse().status == 413
    with closing(begin(server.base_url, {"Transfer-Encoding": "chunked"})) as connection:
        connection.send(b"%x\r\n%b\r\n" % (LIMIT + 1, b" " * (LIMIT + 1)))
        assert connection.getresponse().status == 413
    begin(server.base_url, {"Content-Length": 9}).close()  # The client gives up.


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


def test_groups_and_questions_give_what_python_gives(server):
    rows = [{**row, "set": n % 3, "head": "Storming"} for n, row in enumerate(ROWS)]
    options = {
        "group_by": "set",
        "title_column": "head",
        "query": "w2",
        "details": True,
        "keep": "*",
    }
    status, answer = ask(server, "summarize", documents=rows, words=20, **options)
    assert (status, answer["rows"]) == (
        200,
        sentrank.summarize(rows, words=20, **options).to_pylist(),
    )


@pytest.mark.slow
def test_only_the_operator_names_a_tokenizer(server, tmp_path):
    for more in ({}, {"tokenizer": "tokenizer.json"}):
        status, answer = ask(server, "summarize", documents=ROWS, tokens=20, **more)
        assert status == 400
        assert "start the server with --tokenizer" in str(answer)
    path = save_tokenizer(tmp_path / "tokenizer.json")
    with (
        serving("--tokenizer", path) as (_, url),
        httpx.Client(base_url=url, trust_env=False) as own,
    ):
        _, answer = ask(own, "summarize", documents=ROWS, tokens=90)
    assert answer["rows"] == sentrank.summarize(ROWS, tokens=90, tokenizer=path).to_pylist()
    assert str(tmp_path) not in str(answer)


def test_enrich_gives_rows_back_as_they_came(server):
    options = {"add": ["summary", "keyphrases", "sentence_scores"], "prefix": "x_", "top": 2}
    expected = sentrank.enrich(ROWS, **options).to_pylist()
    assert ask(server, "enrich", documents=ROWS, **options) == (200, {"rows": expected})
    rows = [{"text": "Go.", "n": 1}, {"text": "Stop.", "n": 2.5, "more": {"a": [1, "b"]}}]
    answer = ask(server, "enrich", documents=rows, add="summary")[1]["rows"]
    assert json.dumps(answer) == json.dumps([row | {"summary": row["text"]} for row in rows])
    status, answer = ask(server, "enrich", documents=[{"text": "Go.", "summary": ""}])
    assert status == 400 and "prefix" in answer["detail"]


def test_key_phrases_and_given_scores(server):
    _, answer = ask(server, "keyphrases", documents=ROWS, top=2, method="textrank")
    assert answer["rows"] == sentrank.keyphrases(ROWS, "textrank", top=2).to_pylist()
    _, answer = ask(
        server, "summarize", documents=[{"text": "Go. Stop.", "s": [1, 2]}], scores="s", sentences=1
    )
    assert answer["rows"] == [{"id": 0, "summary": "Stop.", "sentence_indices": [1]}]
