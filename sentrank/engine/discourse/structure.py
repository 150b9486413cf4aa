"""A batch's `units`, `tree` and `edges` columns, checked and laid out for kernels."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from sentrank.buffers import lists_of, offsets_of, owners, present, values_of
from sentrank.engine.refusals import refuse, refuse_items
from sentrank.engine.text.unicode import character_kinds
from sentrank.errors import counted
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.compiler import Bools, Ids, Ints
from sentrank.kernels.discourse.trees import FAULTS, ROOT, Forest, order_nodes
from sentrank.kernels.discourse.units import (
    LACKING,
    Edges,
    Placement,
    Spans,
    misplaced_units,
    place_units,
    trim_spans,
)
from sentrank.kernels.offsets import byte_positions

if TYPE_CHECKING:
    from sentrank.engine.batch import Batch


class Trees(NamedTuple):
    """A sound forest with its nodes' order."""

    given: Bools  # Which documents have a tree.
    forest: Forest
    order: Ids


class GivenEdges(NamedTuple):
    given: Bools  # Which documents take their graph from `edges`.
    edges: Edges  # Between units, numbered through the batch.
    secondary: Bools


def unit_spans(batch: "Batch", sentences: Sentences) -> Sentences:
    """The units that the text has, to be scored in place of its `sentences`."""
    units = batch.shared(_units)
    located = units.starts != LACKING
    rows = owners(units.offsets)[located]
    offsets = offsets_of(np.bincount(rows, minlength=batch.size))
    starts, ends = trim_spans(
        batch.text.data,
        character_kinds(),
        byte_positions(batch.text, offsets, units.starts[located]),
        byte_positions(batch.text, offsets, units.ends[located]),
    )
    rows, starts, ends = (array[starts < ends] for array in (rows, starts, ends))
    latest = np.searchsorted(sentences.starts, starts, "right")  # Counted from 1.
    paragraphs = np.append(0, sentences.paragraphs)[latest] * (latest > sentences.offsets[rows])

    sentence_rows = owners(sentences.offsets)
    default = (np.diff(units.offsets) == 0)[sentence_rows]
    rows = np.append(rows, sentence_rows[default])
    order = np.argsort(rows, kind="stable")
    pairs = zip((starts, ends, paragraphs), sentences[1:], strict=True)
    return Sentences(
        offsets_of(np.bincount(rows, minlength=batch.size)),
        *(np.append(own, other[default])[order] for own, other in pairs),
    )


def placement(batch: "Batch") -> Placement:
    sentences = Spans(batch.sentences.offsets, *batch.code_points)
    return place_units(batch.shared(_units), sentences)


def trees(batch: "Batch") -> Trees:
    offsets, fields = _fields(batch, "tree")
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


def given_edges(batch: "Batch") -> GivenEdges:
    offsets, fields = _fields(batch, "edges")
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


def rows_to_induce(batch: "Batch", given: Bools, what: str) -> Bools:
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


def _units(batch: "Batch") -> Spans:
    offsets, fields = _fields(batch, "units")
    units = Spans(offsets, values_of(fields["start"], LACKING), values_of(fields["end"], LACKING))
    refuse_items(
        offsets,
        misplaced_units(batch.text, units),
        lambda row, unit: (
            f"unit {unit - offsets[row]} runs from {fields['start'][unit]} to "
            f"{fields['end'][unit]}, but units must lie in the text, in order and without overlap"
        ),
    )
    return units


def _fields(batch: "Batch", column: str) -> tuple[Ints, dict[str, pa.Array]]:
    offsets, items = lists_of(batch.column(column))
    return offsets, dict(zip(items.type.names, items.flatten(), strict=True))
