"""The rerank routes, with Cohere's own client on loopback."""

import json

import pytest

from sentrank.settings import Settings
from tests.support import serving

cohere = pytest.importorskip("cohere")
httpx = pytest.importorskip("httpx")
pytest.importorskip("fastapi")

QUERY = "When does the first ferry leave?"
TEXTS = [
    "Dough rises overnight.",
    "The harbour is old. The first ferry leaves at six.",
    "",
    "Gulls follow each ferry.",
]


@pytest.fixture(scope="module")
def url():
    with serving(token="sesame") as (_, url):
        yield url


def client_of(kind, url, token="sesame"):
    return kind(api_key=token, base_url=url, httpx_client=httpx.Client(trust_env=False))


@pytest.mark.parametrize("kind", [cohere.Client, cohere.ClientV2])
def test_passages_come_best_first(url, kind):
    results = client_of(kind, url).rerank(model="any", query=QUERY, documents=TEXTS).results
    scores = [each.relevance_score for each in results]
    assert [each.index for each in results] == [1, 3, 0, 2]
    assert 1 > scores[0] > 0.5 > scores[1] > scores[2] > scores[3] == 0
    best = client_of(kind, url).rerank(model="any", query=QUERY, documents=TEXTS, top_n=2)
    assert best.results == results[:2]
    with pytest.raises(cohere.UnauthorizedError):
        client_of(kind, url, "wrong").rerank(model="any", query=QUERY, documents=TEXTS)


def test_objects_have_titles_and_fields_and_can_come_back(url):
    rerank = client_of(cohere.Client, url).rerank
    rows = [{"title": name, "text": "It leaves at six.", "name": name} for name in ("Bus", "Ferry")]
    first = rerank(query=QUERY, documents=rows, return_documents=True).results[0]
    assert (first.index, first.document.text) == (1, "It leaves at six.")
    rows = [{"a": row["name"], "b": row["text"]} for row in rows]
    assert rerank(query=QUERY, documents=rows, rank_fields=["a", "b"]).results[0].index == 1
    assert rerank(query=QUERY, documents=[]).results == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"query": " "}, "query: it is empty"),
        ({"query": "\ud800"}, "query"),
        ({"documents": "One text."}, "documents: "),
        ({"documents": ["Go.", 7]}, "document 1 must be a text or an object"),
        ({"documents": [{"body": "Go."}]}, "document 0 has no text under 'text'"),
        ({"top_n": 0}, "top_n: "),
    ],
)
def test_a_wrong_request_is_refused(url, change, cause):
    body = json.dumps({"query": QUERY, "documents": TEXTS} | change)
    headers = {"Authorization": "Bearer sesame"}
    response = httpx.post(f"{url}/v2/rerank", content=body, headers=headers, trust_env=False)
    assert response.status_code == 400 and cause in response.json()["detail"]


@pytest.fixture
def reranking():
    """A client of a server whose reranker likes the last pier, and the texts that it scored."""
    from fastapi.testclient import TestClient

    from sentrank.server.app import create_app
    from sentrank.server.limits import Limits
    from sentrank.server.service import Service

    def judge(pairs):
        scored.extend(text for _, text in pairs)
        return [3.0 if "pier 29" in text else -3.0 for _, text in pairs]

    scored, service = [], Service(Settings(reranker=judge), Limits(1 << 20, 10**6, 9))
    with TestClient(create_app(service, 1, None)) as client:
        yield client, scored


PIERS = [f"The first ferry leaves from pier {n}. It is slow." for n in range(300)]


def test_a_reranker_scores_every_passage_that_is_asked_for(reranking):
    client, scored = reranking
    answer = client.post("/v1/rerank", json={"query": QUERY, "documents": PIERS[:30]}).json()
    assert answer["results"][0] == {"index": 29, "relevance_score": pytest.approx(0.9526, 1e-4)}
    assert min(each["relevance_score"] for each in answer["results"]) > 0.04
    assert len(scored) == len(PIERS[:30]) * 2


def test_the_limits_count_the_work_of_the_reranker(reranking):
    client, scored = reranking
    assert client.post("/v2/rerank", json={"query": QUERY, "documents": PIERS}).status_code == 413
    asked = {"query": QUERY, "documents": " ".join(PIERS)}
    assert client.post("/v1/summarize", json=asked | {"shortlist": 500}).status_code == 413
    assert scored == []
    assert "warnings" not in client.post("/v1/summarize", json=asked).json()
    assert "warnings" not in client.post("/v1/summarize", json={"documents": "Go."}).json()
    assert len(scored) == 10
    refusal = client.post("/v1/summarize", json=asked | {"reranker": "some/model"})
    assert "start the server with --reranker" in refusal.json()["detail"]
