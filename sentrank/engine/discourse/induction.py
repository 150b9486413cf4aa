"""A sentence-level tree and graph for documents that come with none.

Two linear models read a sentence's cues and its neighbours'. `salience` stands in for the level
of a sentence in a true tree, and `centrality` for its PageRank in a true graph.
"""

import json
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank.buffers import list_array, offsets_of, owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.discourse import structure
from sentrank.engine.text.unicode import DATA, character_kinds
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.discourse.induction import (
    KEY_LETTERS,
    Model,
    edges_to_superiors,
    nearest_superiors,
    weigh_cues,
)
from sentrank.kernels.discourse.trees import ROOT, Forest, order_nodes
from sentrank.kernels.discourse.units import NONE, Edges
from sentrank.schema import DOCUMENT_TYPES

PARAMETERS = DATA / "induction.json"
TARGETS = ("salience", "centrality")
NEIGHBOURS = ("previous", "own", "next")


def induced_trees(batch: Batch, rows: Bools) -> structure.Trees:
    """Top down: the most salient sentence of a span is its nucleus, and each side a satellite."""
    offsets, salience = batch.sentences.offsets, batch.shared(_importance)["salience"]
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
    centrality = batch.shared(_importance)["centrality"]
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


def build_model(openers: dict[str, str], weights: Floats) -> Model:
    """`openers` has the words of each class; `weights` a row a cue and a column a function."""
    pairs = [
        (int.from_bytes(word[:KEY_LETTERS].encode()), number)
        for number, words in enumerate(openers.values())
        for word in words.split()
    ]
    keys, classes = np.array(pairs, np.int64).T.copy()
    return Model(keys, classes, weights.ravel(), weights.shape[1])


def apply_model(batch: Batch, model: Model) -> Floats:
    """A row a sentence, and a column a function."""
    english = (np.array(batch.languages.codes) == "en")[batch.languages.indices]
    text, kinds = batch.text.data, character_kinds()
    values = weigh_cues(text, kinds, batch.sentences, batch.words, english, model)
    return values.reshape(-1, model.functions)


@cache
def shipped_model() -> Model:
    parameters = json.loads(PARAMETERS.read_text())
    return build_model(parameters["openers"], np.array(list(parameters["weights"].values())))


def _importance(batch: Batch) -> dict[str, Floats]:
    values = apply_model(batch, shipped_model()).reshape(-1, len(TARGETS), len(NEIGHBOURS))
    joined = np.diff(owners(batch.sentences.offsets)) == 0
    importance = {}
    for target, (previous, own, following) in zip(TARGETS, values.transpose(1, 2, 0), strict=True):
        importance[target] = own.copy()
        importance[target][1:] += previous[:-1] * joined
        importance[target][:-1] += following[1:] * joined
    return importance
