"""A sentence-level tree and graph for documents that come with none."""

from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.buffers import list_array, offsets_of, owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.discourse import structure
from sentrank.engine.models.induction import importance
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.discourse.induction import edges_to_superiors, nearest_superiors
from sentrank.kernels.discourse.trees import ROOT, Forest, order_nodes
from sentrank.kernels.discourse.units import NONE, Edges
from sentrank.schema import DOCUMENT_TYPES


def induced_trees(batch: Batch, rows: Bools) -> structure.Trees:
    """Top down: the most salient sentence of a span is its nucleus, and each side a satellite."""
    offsets, salience = batch.sentences.offsets, batch.shared(importance)["salience"]
    before, after = nearest_superiors(offsets, salience)
    hangs_back = (after == NONE) | ((before != NONE) & (salience[before] < salience[after]))
    documents = owners(offsets)
    sentences = np.flatnonzero(rows[documents])
    heads = np.where(hangs_back, before, after)[sentences]
    has_node = np.bincount(heads + 1, minlength=len(salience) + 1)[1:] > 0

    earlier = offsets_of(has_node)  # How many inner nodes come before a sentence's.
    nodes = offsets_of(np.diff(offsets + earlier[offsets]) * rows)
    leaves = places(offsets)
    inner = (np.diff(offsets) - earlier[offsets[:-1]])[documents] + earlier[:-1]
    tops = (np.where(has_node, inner, leaves) + nodes[documents])[sentences]
    parents, nuclei = np.empty(nodes[-1], np.int64), np.ones(nodes[-1], bool)
    parents[(leaves + nodes[documents])[sentences]] = inner[sentences]
    parents[tops], nuclei[tops] = np.where(heads == NONE, ROOT, inner[heads]), heads == NONE
    forest = Forest(nodes, offsets, parents, nuclei, np.zeros(nodes[-1], bool))
    return structure.Trees(rows, forest, order_nodes(forest)[0])


def induced_edges(batch: Batch, rows: Bools) -> Edges:
    """Give each sentence an edge to every more central one within `REACH`."""
    centrality = batch.shared(importance)["centrality"]
    sources, targets = edges_to_superiors(batch.sentences.offsets, centrality, rows)
    return Edges(sources, targets, np.ones(len(sources), bool), np.ones(len(sources)))


def structure_columns(batch: Batch) -> dict[str, pa.Array]:
    """`units`, `tree` and `edges`: as given, and induced for a document with no tree or edges."""
    given = batch.shared(structure.trees).given | batch.shared(structure.given_edges).given
    rows = structure.rows_to_induce(batch, given, "tree or graph")
    offsets = batch.sentences.offsets
    starts, ends = batch.code_points
    forest, edges = induced_trees(batch, rows).forest, induced_edges(batch, rows)
    documents = owners(offsets)[edges.sources]
    induced: dict[str, tuple[Ints, dict[str, Any]]] = {
        "units": (offsets, {"start": starts, "end": ends}),
        "tree": (
            forest.offsets,
            {
                "parent": np.ma.masked_equal(forest.parents, ROOT),
                "nucleus": forest.nuclei,
                "parenthetical": forest.parentheticals,
            },
        ),
        "edges": (
            np.searchsorted(edges.sources, offsets),
            {
                "source": edges.sources - offsets[documents],
                "target": edges.targets - offsets[documents],
                "directed": edges.directed,
                "weight": edges.weights,
                "secondary": np.zeros(len(documents), bool),
            },
        ),
    }
    choice, columns = np.arange(batch.size) + batch.size * rows, {}
    for name, (groups, values) in induced.items():
        fields = list(DOCUMENT_TYPES[name].value_type)
        arrays = [
            pa.array(values[f.name]) if f.name in values else pa.nulls(groups[-1], f.type)
            for f in fields
        ]
        lists = list_array(groups, pa.StructArray.from_arrays(arrays, fields=fields))
        columns[name] = pa.concat_arrays([batch.column(name), lists]).take(choice)
    return columns
