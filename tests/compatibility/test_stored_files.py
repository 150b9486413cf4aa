"""What a release stored keeps opening, and gives what it gave."""

import json
import math
from functools import reduce
from importlib.resources import files
from pathlib import Path

import pytest

import sentrank
from sentrank.buffers import encode
from sentrank.kernels.scoring.buckets import buckets_of

HERE = Path(__file__).parent
STORED = HERE / "stored"
TEXT = "Storms shut the port. The port fears storms. Bread rose."


@pytest.mark.parametrize("name", ["scores-1.parquet", "scores-1.arrow", "parts-1"])
def test_scores_of_version_1(name):
    table = sentrank.read(STORED / name)
    assert table.select(["id", "start", "end", "luhn", "luhn_rank"]).to_pydict() == {
        "id": ["port"] * 3 + ["bread"],
        "start": [0, 22, 45, 0],
        "end": [21, 44, 56, 13],
        "luhn": [1, 4 / 3, 0, 0],
        "luhn_rank": [2, 1, 3, 1],
    }


def test_summaries_of_version_1():
    assert sentrank.read(STORED / "summaries-1.parquet").to_pylist() == [
        {"id": "port", "summary": "The port fears storms.", "sentence_indices": [1]},
        {"id": "bread", "summary": "Bread prices.", "sentence_indices": [0]},
    ]


def test_documents_with_structure_of_version_1():
    documents = sentrank.read(STORED / "documents-1.parquet")
    assert json.loads(documents.schema.metadata[b"sentrank"])["schema_version"] == 1
    table = sentrank.rank(documents, "marcu,indegree,pagerank")
    assert table["marcu"].to_pylist() == [3, 3, 1, 2]
    assert table["indegree"].to_pylist() == [2, 1, 0, 1]
    assert table["pagerank"].to_pylist() == pytest.approx([1.85, 1.7225, 0.15, 0.2775], abs=1e-6)


def test_frequencies_of_version_1():
    table = sentrank.rank(TEXT, "tfidf", idf=STORED / "frequencies-1.parquet")
    assert table["tfidf"].to_pylist() == pytest.approx([5 * math.log(2)] * 2 + [math.log(2)])


def test_weights_of_version_1():
    # The file weighs `last` at 7 and nothing else.
    text = "The storm shut the port for the whole of last week. " * 2
    table = sentrank.rank(text, "blend", weights=STORED / "weights-1.json")
    assert table["blend"].to_pylist() == [0, 7]


def test_weights_of_version_2():
    # The file weighs `last` at 7 and the English term "storm" at 4, and nothing else.
    text = "The storm shut the port for the whole of last week. " * 2
    table = sentrank.rank(text, "blend", weights=STORED / "weights-2.json")
    assert table["blend"].to_pylist() == [1, 8]


def test_weights_of_version_3():
    # As version 2, and each English term adds 1 through the only bucket.
    text = "The storm shut the port for the whole of last week. "
    table = sentrank.rank(text * 2, "blend", weights=STORED / "weights-3.json")
    terms = sentrank.matrices(text).terms.sum()
    assert table["blend"].to_pylist() == [1 + terms / 4, 8 + terms / 4]


def test_weights_of_version_3_need_no_scope(tmp_path):
    content = json.loads(files("sentrank.engine").joinpath("data/models/blend.json").read_bytes())
    text = " ".join(f"The storm shut port {number} for a whole week." for number in range(150))
    for part in (content, *content["genres"].values()):
        del part["weights"]["scope"]
    (path := tmp_path / "weights.json").write_text(json.dumps(content))
    assert sentrank.rank(text, weights=path)["blend"] == sentrank.rank(text)["blend"]


def test_the_weights_of_the_first_model_give_its_scores():
    stored = json.loads((STORED / "blend-model-1.json").read_bytes())
    table = sentrank.rank(stored["text"], weights=STORED / "weights-1-built-in.json")
    assert table["blend"].to_pylist() == pytest.approx(stored["scores"], abs=1e-12)


def test_terms_fall_into_the_buckets_that_stored_weights_expect():
    def fnv1a(term):
        return reduce(lambda h, byte: (h ^ byte) * 0x01000193 % 2**32, term.encode(), 0x811C9DC5)

    assert fnv1a("foobar") == 0xBF9CF968
    terms = ["foobar", "storm", "图书"]
    expected = [(fnv1a(term) ^ fnv1a(term) >> 16) % 8192 for term in terms]
    assert buckets_of(encode(terms), 8192).tolist() == expected
