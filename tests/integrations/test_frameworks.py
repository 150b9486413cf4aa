"""The adapters, within the real libraries. `.ci/run` installs those."""

import asyncio

import pytest

from sentrank import InputError

TEXTS = [
    "Dough rises overnight. The ovens are lit at four.",
    "The harbour is old. The first ferry leaves at six.",
    "They nest on the roofs. Gulls leave with the first ferry.",
]
QUERY = "When does the first ferry leave?"
EXPECTED = [
    ("1", "The first ferry leaves at six.", {"page": 1}),
    ("2", "Gulls leave with the first ferry.", {"page": 2}),
]


def test_langchain():
    document = pytest.importorskip("langchain_core.documents").Document
    from sentrank.integrations.langchain import SentrankCompressor

    given = [document(text, id=str(n), metadata={"page": n}) for n, text in enumerate(TEXTS)]
    with pytest.warns(UserWarning, match="no passage has that key"):
        SentrankCompressor(title_column="title").compress_documents(given, QUERY)
    compressor = SentrankCompressor(sentences=2)
    found = compressor.compress_documents(given, QUERY)
    assert [(each.id, each.page_content, each.metadata) for each in found] == EXPECTED
    assert [each.page_content for each in given] == TEXTS
    assert asyncio.run(compressor.acompress_documents(given, QUERY)) == found
    assert compressor.compress_documents([], QUERY) == []
    with pytest.raises(TypeError, match="did you mean 'words'"):
        SentrankCompressor(wrods=5)
    with pytest.raises(InputError, match="does not apply"):
        SentrankCompressor(keep="page")


def test_llama_index():
    core = pytest.importorskip("llama_index.core")
    from llama_index.core.llms import MockLLM
    from llama_index.core.schema import TextNode

    from sentrank.integrations.llama_index import SentrankPostprocessor

    nodes = [TextNode(text=text, id_=str(n), metadata={"page": n}) for n, text in enumerate(TEXTS)]
    shorten = SentrankPostprocessor(sentences=2)
    engine = core.SummaryIndex(nodes).as_query_engine(MockLLM(), node_postprocessors=[shorten])
    response = engine.query(QUERY)
    assert [(each.node_id, each.text, each.metadata) for each in response.source_nodes] == EXPECTED
    assert "ovens" not in str(response)
    assert [node.text for node in nodes] == TEXTS
    assert shorten.postprocess_nodes([], query_str=QUERY) == []


def test_both_take_a_reranker_and_a_least_relevance():
    document = pytest.importorskip("langchain_core.documents").Document
    schema = pytest.importorskip("llama_index.core.schema")
    from sentrank.integrations.langchain import SentrankCompressor
    from sentrank.integrations.llama_index import SentrankPostprocessor

    def judge(pairs):
        return [4 if "ovens" in text and query == QUERY else -4 for query, text in pairs]

    keywords = {"reranker": judge, "min_relevance": 0.05}
    nodes = [schema.NodeWithScore(node=schema.TextNode(text=text)) for text in TEXTS]
    for query, expected in ((QUERY, ["The ovens are lit at four."]), ("Why?", [])):
        kept = SentrankCompressor(**keywords).compress_documents([*map(document, TEXTS)], query)
        assert [each.page_content for each in kept] == expected
        kept = SentrankPostprocessor(**keywords).postprocess_nodes(nodes, query_str=query)
        assert [each.text for each in kept] == expected
