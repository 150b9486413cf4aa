"""The reranker with a real model, which is downloaded. `.ci/run` sets SENTRANK_MODELS."""

import os

import pyarrow as pa
import pyarrow.compute as pc
import pytest

import sentrank
from tests.support import serving

pytestmark = pytest.mark.skipif(not os.environ.get("SENTRANK_MODELS"), reason="needs downloads")

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
TEXT = (
    "The museum was founded by a wealthy shipowner. Admission costs twelve euros for adults. "
    "Dogs must stay outside. The café serves soup at noon. Doors shut at five in the afternoon."
)
REWORDED = {
    "How much is a ticket?": "Admission costs twelve euros for adults.",
    "Are pets allowed?": "Dogs must stay outside.",
    "What time is closing?": "Doors shut at five in the afternoon.",
}
GROUPS = {"group_by": "group", "title_column": "title", "reranker": MODEL}


def answers(reranker):
    rows = [{"text": TEXT, "query": query} for query in REWORDED]
    return sentrank.summarize(rows, reranker=reranker, sentences=1, details=True).to_pylist()


def scores(rows):
    return [row["selected"][0]["score"] for row in rows]


def test_a_name_a_folder_and_an_object_find_reworded_answers_alike(tmp_path):
    import torch
    from sentence_transformers import CrossEncoder

    by_name = answers(MODEL)
    assert [row["summary"] for row in by_name] == [*REWORDED.values()]
    (model := CrossEncoder(MODEL, activation_fn=torch.nn.Sigmoid())).save(str(tmp_path))
    for found in (answers(model), answers(tmp_path)):
        assert [row["summary"] for row in found] == [*REWORDED.values()]
        assert scores(found) == pytest.approx(scores(by_name), abs=1e-4)  # They are float32.


def test_a_model_that_is_no_cross_encoder_is_refused(tmp_path):
    with pytest.raises(sentrank.InputError, match="is no cross-encoder"):
        answers("sentence-transformers/all-MiniLM-L6-v2")
    with pytest.raises(sentrank.InputError, match="cannot load the reranker"):
        answers(tmp_path)


def test_the_command_prints_only_its_rows(command):
    flags = "--reranker", MODEL, "--query", "Are pets allowed?", "--sentences", "1"
    result = command("summarize", [{"text": TEXT}], *flags)
    assert ("Dogs must" in result.stdout, result.stderr) == (True, "")


def test_the_server_takes_it_at_start_up():
    import cohere

    with serving("--reranker", MODEL) as (_, url):
        client = cohere.ClientV2("none", base_url=url)
        found = client.rerank(model="any", query="Are pets allowed?", documents=TEXT.split(". "))
    assert found.results[0].index == 2


@pytest.fixture(scope="module")
def questions(corpora):
    table = sentrank.read(corpora / "nq_open" / "documents.jsonl")
    return table.filter(pc.is_in(table["group"], table["group"].unique()[:100]))


def test_answers_stay(questions):
    assert sentrank.evaluate(questions, "blend", chars=500, **GROUPS)["mean"][0].as_py() >= 0.92


@pytest.mark.filterwarnings("ignore")
def test_min_relevance_tells_unrelated_passages(questions):
    def share_with_a_summary(table):
        summaries = sentrank.summarize(table, min_relevance=0.05, **GROUPS)["summary"].to_pylist()
        return sum(map(bool, summaries)) / len(summaries)

    queries = questions["query"].to_pylist()
    others = pa.array(queries[500:] + queries[:500])
    assert share_with_a_summary(questions) >= 0.9
    assert (
        share_with_a_summary(questions.drop_columns("query").append_column("query", others)) <= 0.15
    )
