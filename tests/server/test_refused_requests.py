"""Requests that are bad, name a path or ask for too much."""

from contextlib import closing

import pyarrow as pa
import pytest

from tests.server.asking import LIMIT, ROWS, ask, ask_in_arrow, begin, streamed

pytest.importorskip("fastapi")

SHORT, LONG = "Rain fell. " * 300, "Rain fell. " * 2000


def test_a_string_is_a_text_and_never_a_path(server, idf):
    assert ask(server, "summarize", documents=str(idf))[1]["rows"][0]["summary"] == str(idf)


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


def test_a_body_is_refused_before_it_ends(server):
    with closing(begin(server.base_url, {"Content-Length": 2 * LIMIT})) as connection:
        assert connection.getresponse().status == 413
    with closing(begin(server.base_url, {"Transfer-Encoding": "chunked"})) as connection:
        connection.send(b"%x\r\n%b\r\n" % (LIMIT + 1, b" " * (LIMIT + 1)))
        assert connection.getresponse().status == 413
    begin(server.base_url, {"Content-Length": 9}).close()  # The client gives up.
