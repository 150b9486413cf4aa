"""A batch's `tree` and `edges` columns, checked and laid out for kernels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sentrank.buffers import fields_of, owners, present, values_of
from sentrank.engine.batch import Batch
from sentrank.engine.refusals import refuse, refuse_items
from sentrank.errors import counted
from sentrank.jit.compiler import Bools, Ids
from sentrank.kernels.arrays import Spans
from sentrank.kernels.discourse.trees import FAULTS, ROOT, Forest, order_nodes
from sentrank.kernels.discourse.units import Edges, Placement, place_units


class Trees(NamedTuple):
    """A sound forest with its nodes' order."""

    given: Bools  # Which documents have a tree.
    forest: Forest
    order: Ids


class GivenEdges(NamedTuple):
    given: Bools  # Which documents take their graph from `edges`.
    edges: Edges  # Between units, numbered through the batch.
    secondary: Bools


def placement(batch: Batch) -> Placement:
    sentences = Spans(batch.sentences.offsets, *batch.code_points)
    return place_units(batch.units, sentences)


def trees(batch: Batch) -> Trees:
    offsets, fields = fields_of(batch.column("tree"))
    parentheticals = values_of(fields["parenthetical"], False)
    forest = Forest(
        offsets,
        batch.shared(placement).offsets,
        values_of(fields["parent"], ROOT),
        values_of(fields["nucleus"], False) & ~parentheticals,
        parentheticals,
    )
    nodes, units = np.diff(offsets), np.diff(forest.units)
    refuse(
        (nodes > 0) & (nodes < units),
        lambda row: f"its tree has {counted(nodes[row], 'node')} for {counted(units[row], 'unit')}",
    )
    order, faults, culprits = order_nodes(forest)
    refuse(faults > 0, lambda row: f"node {culprits[row]} of its tree {FAULTS[faults[row]]}")
    return Trees(nodes > 0, forest, order)


def given_edges(batch: Batch) -> GivenEdges:
    offsets, fields = fields_of(batch.column("edges"))
    rows, units = owners(offsets), batch.shared(placement).offsets
    counts = np.diff(units)
    ends = {name: values_of(fields[name], -1) for name in ("source", "target")}
    weights = values_of(fields["weight"], 1.0)

    def require(name: str, allowed: Bools, rule: Callable[[int], str]) -> None:
        def reason(row: int, edge: int) -> str:
            value = fields[name][edge].as_py()
            what = f"no {name}" if value is None else f"the {name} {value}"
            return f"edge {edge - offsets[row]} has {what}, but {rule(row)}"

        refuse_items(offsets, ~allowed, reason)

    for name, numbers in ends.items():
        require(
            name,
            (numbers >= 0) & (numbers < counts[rows]),
            lambda row: f"the document has {counted(counts[row], 'unit')}, numbered from 0",
        )
    require(
        "weight",
        (weights >= 0) & (weights < np.inf),
        lambda _: "weights are finite and not negative",
    )
    sources, targets = (numbers + units[rows] for numbers in ends.values())
    edges = Edges(sources, targets, values_of(fields["directed"], True), weights)
    # An empty list is a graph with no edges, unless there is a tree to say more.
    given = (np.diff(offsets) > 0) | (present(batch.column("edges")) & ~batch.shared(trees).given)
    return GivenEdges(given, edges, values_of(fields["secondary"], False))


def rows_to_induce(batch: Batch, given: Bools, what: str) -> Bools:
    """The documents that have sentences but no structure, which is an error without `induce`."""
    missing: Bools = ~given & (np.diff(batch.sentences.offsets) > 0)
    if not batch.settings.induce:
        refuse(
            missing,
            lambda _: (
                f"it has no discourse {what}; give a folder of them with --structures, "
                "or build one from the text with --induce (structures= and induce= in Python)"
            ),
        )
    return missing
