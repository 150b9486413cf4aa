"""`marcu`, `indegree` and `pagerank` on given units, trees and edges."""

import json
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import sentrank
from sentrank.engine.models.document import DOCUMENT
from sentrank.errors import InputError, InputWarning
from sentrank.schema import DOCUMENT_TYPES
from tests.plain import discourse as plain

pytestmark = pytest.mark.filterwarnings("ignore::sentrank.errors.InputWarning")

COLUMNS = ("text", "sentences", "units", "tree", "edges")
SCHEMA = pa.schema({name: DOCUMENT_TYPES[name] for name in COLUMNS})


def tree(*nodes):
    """Each node is its parent and a letter for nucleus, satellite or parenthetical."""
    return [
        {"parent": parent, "nucleus": role == "N", "parenthetical": role == "P"}
        for parent, role in nodes
    ]


def spans(*pairs):
    return [{"start": start, "end": end} for start, end in pairs]


def rank(documents, methods, **options):
    return sentrank.rank(pa.Table.from_pylist(documents, SCHEMA), methods, **options)


def scores(document, method, **options):
    return rank([document], method, **options)[method].to_pylist()


FOUR = {"sentences": ["Aa.", "Bb.", "Cc.", "Dd."]}
WORKED = tree((4, "N"), (4, "N"), (5, "S"), (5, "N"), (6, "N"), (6, "S"), (None, "N"))


@st.composite
def forests(draw, units):
    """Any forest: nodes may be unary, n-ary or crossing, and inner ones come in any order."""
    nodes, roots = [[None, "N"] for _ in range(units)], list(range(units))
    for _ in range(draw(st.integers(0, units + 1))):
        children = draw(st.lists(st.sampled_from(roots), min_size=1, max_size=5, unique=True))
        for child in children:
            nodes[child] = [
                len(nodes),
                "N" if child == children[0] else draw(st.sampled_from("NSSP")),
            ]
        roots = [root for root in roots if root not in children] + [len(nodes)]
        nodes.append([None, "N"])
    order = [*range(units), *draw(st.permutations(range(units, len(nodes))))]
    return tree(*((nodes[old][0] and order.index(nodes[old][0]), nodes[old][1]) for old in order))


@st.composite
def documents(draw):
    sentences = draw(
        st.lists(st.sampled_from(["Aa bb.", "Ça 漢 va.", "X"]), min_size=1, max_size=6)
    )
    document = {"text": " ".join(sentences), "sentences": sentences, "units": None}
    if draw(st.booleans()):
        cuts = sorted(
            draw(st.lists(st.integers(0, len(document["text"])), min_size=2, max_size=12))
        )
        pairs = pairwise(cuts)
        document["units"] = spans(*(draw(st.sampled_from([p, p, p, (None, None)])) for p in pairs))
    units = len(document["units"] or sentences)
    edge = st.fixed_dictionaries(
        {
            "source": st.integers(0, units - 1),
            "target": st.integers(0, units - 1),
            "directed": st.none() | st.booleans(),
            "weight": st.sampled_from([None, 0, 0.5, 3]),
            "secondary": st.none() | st.booleans(),
        }
    )
    return document | {"tree": draw(forests(units)), "edges": draw(st.none() | st.lists(edge))}


def test_worked_example():
    table = rank([FOUR | {"tree": WORKED}], "marcu,indegree,pagerank")
    assert table["marcu"].to_pylist() == [3, 3, 1, 2]
    assert table["indegree"].to_pylist() == [2, 1, 0, 1]
    assert table["pagerank"].to_pylist() == pytest.approx([1.85, 1.7225, 0.15, 0.2775], abs=1e-6)


@given(st.lists(documents(), min_size=1, max_size=4))
def test_methods_equal_the_plain_versions(batch):
    expected = {
        "marcu": plain.marcu,
        "marcu:reduce=min": lambda document: plain.marcu(document, "min"),
        "marcu:reduce=mean:binarize": lambda document: plain.marcu(document, "mean", True),
        "indegree": plain.indegree,
        "indegree:secondary=false": lambda document: plain.indegree(document, False),
        "pagerank": plain.pagerank,
        "pagerank:alpha=0.5:secondary=false": lambda d: plain.pagerank(d, 0.5, False),
    }
    table = rank(batch, list(expected))
    for method, function in expected.items():
        values = [score for document in batch for score in function(document)]
        assert table[method].to_pylist() == pytest.approx(values, abs=1e-6), method


@pytest.fixture(scope="module")
def only_scope(tmp_path_factory):
    model = json.loads(DOCUMENT.path.read_bytes())
    weights = dict.fromkeys(model["weights"], (0, 0)) | {"scope": (1, 1)}
    path = tmp_path_factory.mktemp("weights") / "scope.json"
    path.write_text(json.dumps(model | {"weights": weights, "words": {}, "genres": {}}))
    return path


@given(st.lists(documents(), min_size=1, max_size=4))
def test_the_scope_that_blend_weighs_equals_the_plain_version(only_scope, batch):
    expected = [share for document in batch for share in plain.sentence_scopes(document)]
    found = rank(batch, "blend", weights=only_scope)["blend"].to_pylist()
    assert found == pytest.approx(expected)


@given(st.lists(documents(), min_size=1, max_size=4))
def test_units_are_ranked_as_sentences_would_be(batch):
    expected = []
    for document in batch:
        units = plain.unit_spans(document)
        for (start, end), score in zip(
            units, plain.marcu_units(document["tree"], len(units)), strict=True
        ):
            if text := (raw := document["text"][start:end]).strip():
                expected.append({"start": start + raw.index(text), "text": text, "marcu": score})
    table = rank(batch, "marcu", level="unit")
    assert table.select(["start", "text", "marcu"]).to_pylist() == expected


def test_units_keep_their_paragraphs():
    document = {"text": "Aa bb.\n\nCc dd.", "units": spans((0, 2), (2, 6), (6, 10), (11, 14))}
    assert rank([document], "length", level="unit")["paragraph_index"].to_pylist() == [0, 0, 1, 1]


def test_a_parenthetical_scores_one_less_than_its_host():
    nodes = [(4, "N"), (4, "P"), (5, "S"), (6, "S"), (5, "N"), (6, "N"), (None, "N")]
    assert scores(FOUR | {"tree": tree(*nodes)}, "marcu") == [4, 3, 2, 3]


def test_binarize_branches_to_the_right():
    document = FOUR | {"tree": tree((4, "S"), (4, "N"), (4, "S"), (4, "S"), (None, "N"))}
    assert scores(document, "marcu") == [1, 2, 1, 1]
    assert scores(document, "marcu:binarize=true") == [3, 4, 1, 2]


def test_a_sentence_takes_the_unit_that_covers_it_or_is_reported():
    document = FOUR | {
        "units": spans((0, 7), (8, 11)),
        "tree": tree((2, "S"), (2, "N"), (None, "N")),
    }
    with pytest.warns(InputWarning, match="no discourse unit"):
        assert scores(document, "marcu") == [1, 1, 2, 0]


def test_an_empty_list_of_edges_is_a_graph():
    assert scores(FOUR | {"edges": []}, "pagerank") == pytest.approx([0.15] * 4)


@pytest.mark.parametrize(
    ("columns", "method", "cause"),
    [
        ({}, "pagerank", "no discourse tree or graph.*--structures.*--induce"),
        ({"edges": []}, "marcu", "no discourse tree;.*--structures.*--induce"),
        ({"tree": WORKED[:3]}, "marcu", "3 nodes for 4 units"),
        ({"tree": WORKED[:6]}, "marcu", "node 4 .* parent that does not exist"),
        ({"tree": tree((1, "N")) + WORKED[1:]}, "marcu", "node 0 .* unit as its parent"),
        ({"tree": WORKED[:6] + tree((4, "N"))}, "indegree", "node 4 .* cycle"),
        ({"tree": WORKED + tree((6, "S"))}, "marcu", "node 7 .* no children"),
        ({"tree": tree((4, "S"), (4, "P")) + WORKED[2:]}, "marcu", "node 4 .* no nucleus"),
        ({"edges": [{"source": 0, "target": 4}]}, "indegree", "edge 0 has the target 4.*4 units"),
        ({"edges": [{"target": 1}]}, "indegree", "no source"),
        ({"edges": [{"source": 0, "target": 1, "weight": -1}]}, "pagerank", "weight -1"),
        ({"edges": [{"source": 0, "target": 1, "weight": np.inf}]}, "pagerank", "weight inf"),
        ({"units": spans((0, 16)), "edges": []}, "pagerank", "unit 0 runs from 0 to 16"),
        ({"units": spans((0, 5), (4, 9)), "edges": []}, "pagerank", "unit 1 .* overlap"),
        ({"units": spans((0, None)), "edges": []}, "pagerank", "unit 0"),
    ],
)
def test_bad_structures_are_named_or_skipped(columns, method, cause):
    batch = [FOUR | {"tree": WORKED}, FOUR | columns, {"text": ""}, FOUR | {"tree": WORKED}]
    with pytest.raises(InputError, match=cause):
        rank(batch, method)
    assert rank(batch, method, on_error="skip")["id"].to_pylist() == [0] * 4 + [3] * 4


@given(documents(), st.data())
def test_damaged_columns_are_scored_rightly_or_refused(document, data):
    column = data.draw(st.sampled_from([name for name in COLUMNS[2:] if document[name]]))
    item = data.draw(st.sampled_from(document[column]))
    field = data.draw(st.sampled_from(sorted(item.keys() & {"start", "end", "parent", "source"})))
    item[field] = data.draw(st.integers(0, 12) | st.sampled_from([None, -2, 2**32, 2**63 - 1]))
    sound = plain.is_sound(document["tree"], len(document["units"] or document["sentences"]))
    try:
        table = rank([document], "marcu,indegree")
    except InputError:
        assert column != "tree" or not sound
    else:
        assert sound and table["marcu"].to_pylist() == plain.marcu(document)
        assert table["indegree"].to_pylist() == plain.indegree(document)


def test_agreement_with_people_on_pcc(corpora):
    known = {"marcu:reduce=min": 0.07, "marcu:reduce=mean": 0.11, "marcu": 0.17}
    known |= {"indegree": 0.15, "pagerank": 0.12}
    source = corpora / "pcc/documents.jsonl"
    ranked = sentrank.rank(source, list(known), structures=corpora / "pcc/rs3").to_pandas()
    ratings = {row["id"]: row["ratings"][0] for row in sentrank.read(source).to_pylist()}
    for method, figure in known.items():
        values = [spearmanr(rows[method], ratings[name])[0] for name, rows in ranked.groupby("id")]
        assert np.nan_to_num(values).mean() == pytest.approx(figure, abs=0.005), method


def test_gum_equals_the_plain_versions(corpora):
    parsed = sentrank.read(corpora / "gum/documents.jsonl", structures=corpora / "gum/rs4")
    table = sentrank.rank(parsed, "marcu,pagerank")
    expected = plain.rank_by_marcu(parsed)
    assert table.select(expected.column_names).to_pydict() == expected.to_pydict()
    exact = np.concatenate([plain.pagerank(document) for document in parsed.to_pylist()])
    assert np.abs(table["pagerank"].to_numpy() - exact).max() < 1e-6
