"""What the server answers."""

import json
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

import sentrank
from sentrank.engine import batch
from sentrank.engine.method import method_names
from sentrank.engine.models.document import DOCUMENT, content_of
from sentrank.engine.models.weights import Weights
from sentrank.settings import Settings
from tests.server.asking import ARROW, LIMIT, ROWS, ask, ask_in_arrow, streamed
from tests.support import documents, save_tokenizer, serving

httpx = pytest.importorskip("httpx")
pytest.importorskip("fastapi")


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
