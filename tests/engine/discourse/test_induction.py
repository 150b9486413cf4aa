"""Structure that is built from the text."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import sentrank
from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.discourse import induction
from sentrank.engine.models.induction import INDUCTION, apply_model, build_model
from sentrank.kernels.discourse.induction import CUES
from sentrank.settings import Settings
from tests.plain import discourse as plain
from tests.plain import induction as plain_induction

pytestmark = pytest.mark.filterwarnings("ignore::sentrank.errors.InputWarning")

EXAMPLES = Path(__file__).parents[3] / "examples"
PARAMETERS = json.loads(INDUCTION.path.read_text())
STOP_WORDS = ("the", "it", "but")
METHODS = "marcu,marcu:binarize,indegree,pagerank"
SENTENCES = [
    "Storm news",
    "The storm closed the harbour.",
    '"But why the storm, the storm?"',
    "(It rained.)",
    "Nevertheless ferries waited:",
    "12 ferries left the harbour!",
    "theory first",
]
paragraphs = st.lists(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4), max_size=4)


def batch_of(documents, **options):
    table = {
        "text": ["\n\n".join(map(" ".join, document)) for document in documents],
        "sentences": [[sentence for own in document for sentence in own] for document in documents],
    }
    schema = pa.schema({"text": pa.string(), "sentences": pa.list_(pa.string())})
    settings = Settings(stopwords=STOP_WORDS, stem=False, induce=True, **options)
    return Batch(pa.record_batch(table, schema), Context.of(settings))


@given(st.lists(paragraphs, min_size=1, max_size=3), st.sampled_from(["en", "de"]))
def test_cues_equal_the_plain_version(documents, language):
    openers, size = PARAMETERS["openers"], len(PARAMETERS["weights"])
    batch = batch_of(documents, language=language)
    cues = apply_model(batch, build_model(openers, np.eye(size)))
    known = openers if language == "en" else dict.fromkeys(openers, "")
    expected = [row for own in documents for row in plain_induction.cues(own, STOP_WORDS, known)]
    assert cues == pytest.approx(np.reshape(expected, (-1, size)))
    assert tuple(PARAMETERS["weights"])[: len(CUES)] == CUES


@given(st.lists(paragraphs.filter(len), min_size=1, max_size=3))
def test_structures_equal_the_plain_version(documents):
    columns = induction.structure_columns(batch_of(documents))
    weights = np.array(list(PARAMETERS["weights"].values()))
    for document, row in zip(documents, pa.table(columns).to_pylist(), strict=True):
        cues = np.array(plain_induction.cues(document, STOP_WORDS, PARAMETERS["openers"]))
        values = np.pad(cues @ weights, ((1, 1), (0, 0)))
        salience, centrality = (values[:-2, 0::3] + values[1:-1, 1::3] + values[2:, 2::3]).T
        assert plain.is_sound(row["tree"], len(cues))
        heads = {
            edge["source"]: edge["target"] for edge in plain.tree_edges(row["tree"], len(cues))
        }
        assert [heads.get(unit) for unit in range(len(cues))] == plain_induction.heads(salience)
        edges = [(edge["source"], edge["target"]) for edge in row["edges"]]
        assert edges == plain_induction.edges(centrality)


@pytest.fixture(scope="module")
def mixed():
    """Given structures between raw texts in three scripts, an empty one and a very short one."""
    parsed = sentrank.read(EXAMPLES / "trees").select(["text", "units", "tree", "edges"])
    texts = [
        "Es regnet. Also warten die Fähren.\n\nWarum?",
        "",
        "下雨了。船在等。为什么？",
        "Rain.",
    ]
    raw = pa.table(
        {"text": texts + parsed["text"].to_pylist(), "language": ["de", "en", "zh"] + ["en"] * 4}
    )
    return pa.concat_tables([parsed, raw], promote_options="default").take(
        [3, 0, 4, 5, 1, 6, 7, 2, 8]
    )


@pytest.mark.parametrize("level", ["sentence", "unit"])
def test_a_document_does_not_depend_on_its_batch(mixed, level):
    together, alone = (
        sentrank.rank(mixed, METHODS, induce=True, level=level, batch_size=size)
        for size in (None, 1)
    )
    assert together.to_pydict() == alone.to_pydict()


def test_saved_structures_rank_the_same(mixed):
    batch = Batch(mixed.combine_chunks().to_batches()[0], Context.of(Settings(induce=True)))
    saved = pa.table(
        {
            **dict(zip(mixed.column_names, mixed.columns, strict=True)),
            **induction.structure_columns(batch),
        }
    )
    assert saved.take([1, 4, 7]).to_pylist() == mixed.take([1, 4, 7]).to_pylist()
    assert (
        sentrank.rank(saved, METHODS).to_pydict()
        == sentrank.rank(mixed, METHODS, induce=True).to_pydict()
    )


def test_induced_scores_follow_gum(corpora):
    """These documents were fitted to; the fitting script measures held-out ones."""
    floors = {"marcu": 0.3, "pagerank:secondary=false": 0.33}
    true, induced = (
        sentrank.rank(corpora / "gum/documents.jsonl", list(floors), **options).to_pandas()
        for options in ({"structures": corpora / "gum/rs4"}, {"induce": True})
    )
    for method, floor in floors.items():
        groups = true.groupby("id").groups.values()
        values = [spearmanr(true[method][rows], induced[method][rows])[0] for rows in groups]
        assert np.nan_to_num(values).mean() > floor
