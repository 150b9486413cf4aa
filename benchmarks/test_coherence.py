"""PageRank against igraph, Marcu against the tests' plain version, induction against TextRank."""

from functools import partial
from timeit import timeit

import igraph
import numpy as np
import pytest
from scipy import sparse

import sentrank
from tests.plain import discourse as plain

DOCUMENTS = 10_000
THREADS = 2


@pytest.fixture(scope="module")
def parsed(gum):
    return sentrank.read(gum / "documents.jsonl", structures=gum / "rs4")


def unit_graph(document):
    edges = document["edges"]
    pairs = {(edge["source"], edge["target"]) for edge in edges}
    pairs |= {(edge["target"], edge["source"]) for edge in edges if not edge["directed"]}
    return len(document["units"]), sorted(pairs)


def test_pagerank(parsed, timed, seconds_of, figure):
    distinct = list(map(unit_graph, parsed.select(["units", "edges"]).to_pylist()))
    graphs = [distinct[number % len(distinct)] for number in range(DOCUMENTS)]
    offsets = np.cumsum([0, *(size for size, _ in graphs)])
    edges = np.vstack([np.add(pairs, at) for (_, pairs), at in zip(graphs, offsets, strict=False)])
    adjacency = sparse.csr_array((np.ones(len(edges)), edges.T), (offsets[-1], offsets[-1]))
    peers = [igraph.Graph(size, pairs, directed=True) for size, pairs in graphs]

    first = sentrank.pagerank(adjacency, offsets)[: offsets[1]]
    assert first / first.sum() == pytest.approx(peers[0].pagerank(), abs=1e-6)
    peer = seconds_of(lambda: [graph.pagerank() for graph in peers])
    own = timed(lambda: sentrank.pagerank(adjacency, offsets, threads=THREADS))
    figure("others", "PageRank of 10,000 graphs from GUM", peer="igraph", ratio=peer / own)
    assert peer / own >= 4


def test_marcu(parsed, seconds_of, report):
    table = parsed.take(np.arange(DOCUMENTS) % len(parsed))
    rounds = []
    for _ in range(5):  # In turn, as a slow spell of the machine can outlast the short side.
        peer = timeit(partial(plain.rank_by_marcu, table), "gc.enable()", number=1)
        ranked = partial(sentrank.rank, table, "marcu")
        alone, own = (seconds_of(partial(ranked, threads=threads), 7) for threads in (1, THREADS))
        rounds.append((peer / own, peer / alone, own))
    ratio, ratio_alone, own = np.median(rounds, axis=0)
    report(f"{ratio:.0f}× plain ({ratio_alone:.0f}× on one thread), {own * 1e3:.0f} ms")
    assert ratio >= 100


@pytest.mark.parametrize("method", ["marcu", "indegree", "pagerank"])
def test_induction(corpus, method, timed, seconds_of, report):
    peer = seconds_of(lambda: sentrank.rank(corpus, "textrank", threads=THREADS))
    own = timed(lambda: sentrank.rank(corpus, method, induce=True, threads=THREADS))
    report(f"{peer / own:.2f}× the speed of textrank")
    assert peer / own >= 0.5
