"""The graph between sentences, from given edges, a given tree or induction."""

from typing import Annotated

import numpy as np

from sentrank.buffers import owners
from sentrank.engine.batch import Batch
from sentrank.engine.discourse import induction, structure
from sentrank.jit.compiler import Bools
from sentrank.kernels.arrays import Graph
from sentrank.kernels.discourse.trees import ROOT, tree_edges
from sentrank.kernels.discourse.units import NONE, Edges, Placement, sentence_graph
from sentrank.options import About

Secondary = Annotated[bool, About("Whether secondary edges count.")]


def coherence_graph(batch: Batch, secondary: bool) -> Graph:
    """The graph of `batch.sentences`, with a block for each document."""
    listed, trees = batch.shared(structure.given_edges), batch.shared(structure.trees)
    missing = structure.rows_to_induce(batch, listed.given | trees.given, "tree or graph")
    placement = placed_units(batch, ~missing)
    parts = [listed.edges if secondary else _only(listed.edges, ~listed.secondary)]
    if (implied := trees.given & ~listed.given).any():
        parts.append(_implied_edges(trees, implied))
    homes = placement.homes
    parts = [
        part._replace(sources=homes[part.sources], targets=homes[part.targets]) for part in parts
    ]
    if missing.any():
        parts.append(induction.induced_edges(batch, missing))
    edges = Edges(*map(np.concatenate, zip(*parts, strict=True)))
    return sentence_graph(batch.sentences.offsets, edges)


def placed_units(batch: Batch, rows: Bools) -> Placement:
    """Where the units lie, with a warning for those of `rows` whose units leave out a sentence."""
    placement: Placement = batch.shared(structure.placement)
    if (uncovered := placement.covers == NONE).any():
        lacking = np.unique(owners(batch.sentences.offsets)[uncovered])
        batch.note("had sentences in no discourse unit, which score lowest", lacking[rows[lacking]])
    return placement


def _implied_edges(trees: structure.Trees, rows: Bools) -> Edges:
    _, targets, tops = tree_edges(trees.forest, trees.order)
    unit_rows = owners(trees.forest.units)
    sources = np.flatnonzero((targets != ROOT) & rows[unit_rows])
    targets = targets[sources] + trees.forest.units[unit_rows[sources]]
    return Edges(sources, targets, ~trees.forest.nuclei[tops[sources]], np.ones(len(sources)))


def _only(edges: Edges, kept: Bools) -> Edges:
    return Edges._make(array[kept] for array in edges)
