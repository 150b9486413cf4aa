"""Programs written against a release keep working, and what it stored keeps opening."""

import json
import math
from pathlib import Path

import pytest

import sentrank
from tests.compatibility.interface import interface

HERE = Path(__file__).parent
STORED = HERE / "stored"
TEXT = "Storms shut the port. The port fears storms. Bread rose."


def pinned(description):
    """Each name, parameter, flag and column with its default or type. Flags have no order."""
    found = set()
    for section, entries in description.items():
        for name, spelt in entries.items():
            ordered, _, rest = spelt.partition("*, ") if section == "names" else (spelt, "", "")
            parts = spelt.split() if section == "commands" else [ordered, *rest[:-1].split(", ")]
            found |= {(section, name, part) for part in [*parts, ""]}
    return found


def test_the_interface_is_the_released_one_with_the_pinned_additions():
    released, added = (
        pinned(json.loads((HERE / name).read_text())) for name in ("interface.json", "added.json")
    )
    now = pinned(interface())
    assert now - released == added - released
    # Some flags have since come to show the default that they always had.
    assert released - now <= {(*where, part.partition("=")[0]) for *where, part in now}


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


def test_the_first_model_keeps_its_scores_and_summaries():
    stored, method = json.loads((STORED / "blend-model-1.json").read_bytes()), "blend:model=1"
    scores = sentrank.rank(stored["text"], method)[method].to_pylist()
    assert scores == pytest.approx(stored["scores"], abs=1e-12)
    assert (
        sentrank.summarize(stored["text"], method)["sentence_indices"][0].as_py()
        == stored["chosen"]
    )
