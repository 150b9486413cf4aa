"""`sentrank.pagerank` on users' own graphs."""

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import sentrank
from sentrank.errors import InputError
from tests.plain.discourse import exact_pagerank

CYCLE_WITH_TAIL = np.array([[0, 1, 0, 1], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 0]])


@st.composite
def graphs(draw):
    """Sparse enough for pendants and trees, with self-loops, stored zeros and duplicates."""
    size = draw(st.integers(0, 9))
    row = st.lists(
        st.tuples(st.integers(0, max(size - 1, 0)), st.sampled_from([1, 1, 0, 0.25, 7])), max_size=3
    )
    rows = [draw(row) for _ in range(size)]
    columns, weights = np.array([entry for row in rows for entry in row]).reshape(-1, 2).T
    bounds = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((weights, columns.astype(int), bounds), (size, size))


@given(graphs(), st.sampled_from([0, 0.3, 0.85, 0.99]))
def test_scores_are_exact(graph, alpha):
    expected = exact_pagerank(graph.toarray(), alpha)
    assert sentrank.pagerank(graph, alpha=alpha) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("density", [0.01, 0.03, 0.5])
@pytest.mark.parametrize("symmetric", [False, True])
def test_normalised_scores_equal_networkx(density, symmetric):
    graph = sparse.csr_array(np.random.default_rng(1).random((2, 80, 80)).prod(0) ** 0.5)
    graph = graph * (np.random.default_rng(2).random((80, 80)) < density)
    graph = graph + graph.T if symmetric else graph
    peer = networkx.from_numpy_array(graph.toarray(), create_using=networkx.DiGraph)
    expected = list(networkx.pagerank(peer, tol=1e-13, max_iter=1000).values())
    scores = sentrank.pagerank(graph)
    assert scores / scores.sum() == pytest.approx(expected, abs=1e-7)


def test_blocks_are_solved_alone_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    blocks = [rng.random((n, n)) * (rng.random((n, n)) < 0.04) for n in (0, 1, 90, 0, 41, 0)]
    batch = sparse.block_diag([sparse.coo_array(block) for block in blocks] * 600, "csr")
    offsets = np.cumsum([0, *map(len, blocks * 600)])
    expected = np.tile(np.concatenate([sentrank.pagerank(block) for block in blocks]), 600)
    for threads in 1, 3:
        assert np.array_equal(sentrank.pagerank(batch, offsets, threads=threads), expected)
    assert sentrank.pagerank(batch) == pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "lil", "dok", "dia"])
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
def test_formats_and_types(form, dtype):
    for kind in sparse.csr_array, sparse.csr_matrix:
        graph = kind(CYCLE_WITH_TAIL.astype(dtype)).asformat(form)
        assert sentrank.pagerank(graph) == pytest.approx(exact_pagerank(CYCLE_WITH_TAIL), abs=1e-6)


@pytest.mark.parametrize("scale", [5e-324, 1e-300, 1.7e308])
def test_only_the_ratios_of_weights_matter(scale):
    scaled, plain = (sentrank.pagerank(CYCLE_WITH_TAIL * factor) for factor in (scale, 1))
    assert np.array_equal(scaled, plain)


def test_duplicates_add_up_and_the_matrix_is_left_alone():
    graph = sparse.coo_array((np.int8([100, 100, 100]), ([0, 0, 0], [1, 2, 1])), (3, 3))
    assert sentrank.pagerank(graph) == pytest.approx([0.15, 0.235, 0.1925])
    assert graph.data.tolist() == [100] * 3


def test_a_stored_zero_may_lie_between_blocks():
    graph = sparse.csr_array(([0.0, 1.0], [2, 1], [0, 1, 1, 2]), (3, 3))
    assert sentrank.pagerank(graph, [0, 1, 3]) == pytest.approx([0.15, 0.2775, 0.15])


def test_symmetric_nodes_tie():
    wheel = networkx.to_scipy_sparse_array(networkx.wheel_graph(12))
    assert len(set(sentrank.pagerank(wheel))) == 2


def test_failing_to_converge_is_an_error():
    with pytest.raises(InputError, match="did not converge"):
        sentrank.pagerank(np.roll(np.eye(3), 1, 0), alpha=1 - 1e-12)
    pairs = [(0, 2), (2, 1), (1, 0), (3, 0), (4, 6), (6, 5), (5, 4)]  # Two cycles that never mix.
    edges = [{"source": source, "target": target} for source, target in pairs]
    document = {"id": "x", "sentences": list("ABCDEFG"), "edges": edges}
    assert len(sentrank.rank([document], "pagerank:alpha=0.999")) == 7
    with pytest.raises(InputError, match=r"document 'x'.*did not converge"):
        sentrank.rank([document], "pagerank:alpha=0.999999")


def damaged(part, values):
    graph = sparse.csr_array(CYCLE_WITH_TAIL)
    setattr(graph, part, np.array(values))
    return graph


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"adjacency": [[0]]}, "scipy.sparse"),
        ({"adjacency": sparse.csr_array((2, 3))}, "square"),
        ({"adjacency": sparse.csr_array(1j * np.eye(2))}, "real"),
        ({"adjacency": damaged("data", [1, 1, -2, 1])}, r"-2.0 at \(1, 2\).*not negative"),
        ({"adjacency": damaged("data", [1, np.nan, 1, 1])}, "finite"),
        ({"adjacency": damaged("data", [1, np.inf, 1, 1])}, "finite"),
        ({"adjacency": damaged("indices", [1, 2**32, 2, 0])}, "outside"),
        ({"adjacency": damaged("indices", [1, -1, 2, 0])}, "outside"),
        ({"adjacency": damaged("indptr", [0, 9, 3, 4, 4])}, "damaged"),
        ({"offsets": [0, 3, 4]}, r"\(0, 3\).*outside"),
        *(
            ({"offsets": bad}, "offsets must")
            for bad in ([], [1, 4], [0, 5], [0, 5, 4], [0.0, 4.0])
        ),
        *(({"alpha": bad}, "alpha") for bad in (1, -0.1, np.nan, "0.5")),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(InputError, match=cause):
        sentrank.pagerank(**{"adjacency": sparse.csr_array(CYCLE_WITH_TAIL), **arguments})


@pytest.mark.parametrize("alpha", [0.5, 0.85])
def test_the_hub_of_a_huge_star_is_within_the_stated_bound(alpha):
    size = 1_000_000
    leaves, hub = np.arange(1, size), np.zeros(size - 1, int)
    ends = np.append(leaves, hub), np.append(hub, leaves)
    star = sparse.csr_array((np.ones(2 * size - 2), ends))
    exact = (1 + alpha * (size - 1)) / (1 + alpha)
    error = abs(sentrank.pagerank(star, alpha=alpha)[0] - exact)
    assert error <= 1e-6 + exact * size * 2e-16 / (1 - alpha)


@pytest.mark.parametrize("seed", range(8))
def test_personalization_equals_networkx_with_dangling_nodes(seed):
    generator = np.random.default_rng(seed)
    blocks = [generator.random((n, n)) * (generator.random((n, n)) < 0.15) for n in (1, 9, 30)]
    weights = [generator.random(len(block)) * (np.arange(len(block)) % 3 == 0) for block in blocks]
    adjacency, offsets = sparse.block_diag(blocks, "csr"), [0, 1, 10, 40]
    found = sentrank.pagerank(adjacency, offsets, personalization=np.concatenate(weights) * 1e308)
    for block, own, scores in zip(blocks, weights, np.split(found, offsets[1:-1]), strict=True):
        graph = networkx.from_numpy_array(block, create_using=networkx.DiGraph)
        expected = networkx.pagerank(
            graph, personalization=dict(enumerate(own)), tol=1e-12, max_iter=999
        )
        assert scores / scores.sum() == pytest.approx(list(expected.values()), abs=2e-6)


def test_even_personalization_changes_nothing():
    adjacency = np.array([[0, 1, 1], [1, 0, 0], [0, 0, 0]])
    assert (
        sentrank.pagerank(adjacency, personalization=[7] * 3) == sentrank.pagerank(adjacency)
    ).all()


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1], "each of 2 nodes"),
        ({0: 1}, "each of 2"),
        ([1, -1], "-1 at 1"),
        ([np.nan, 1], "nan at 0"),
        ([1, 0], "block 1: .* all 0"),
    ],
)
def test_wrong_personalization_is_named(weights, cause):
    with pytest.raises(sentrank.InputError, match=cause):
        sentrank.pagerank(np.eye(2), [0, 1, 2], personalization=weights)
