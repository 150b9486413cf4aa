"""Discourse trees: their validation, Marcu's scores, and the edges that they imply.

A document's nodes are numbered from 0, units first. `order` lists each document's nodes with
children before parents; only a forest that `order_nodes` finds sound may reach the other kernels.
"""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Floats, Ids, Ints, inline, kernel
from sentrank.kernels.offsets import longest_group

ROOT = -1  # The parent of a root.

SOUND, MISSING_PARENT, UNIT_AS_PARENT, CHILDLESS, NO_NUCLEUS, CYCLE = range(6)
FAULTS = {
    MISSING_PARENT: "has a parent that does not exist",
    UNIT_AS_PARENT: "has a unit as its parent, but units are leaves",
    CHILDLESS: "has no children",
    NO_NUCLEUS: "has no nucleus among its children",
    CYCLE: "is its own ancestor: the tree has a cycle",
}


class Forest(NamedTuple):
    """The trees of a batch. A document has no nodes, or at least as many as units."""

    offsets: Ints  # Groups nodes by document.
    units: Ints  # Groups units by document.
    parents: Ints
    nuclei: Bools
    parentheticals: Bools  # None of them is a nucleus.


@kernel()
def order_nodes(forest: Forest) -> tuple[Ids, Ints, Ints]:
    """The `order`, and for each document its first fault and the node that has it."""
    documents = len(forest.offsets) - 1
    order = np.empty(len(forest.parents) + 1, np.uint32)
    faults, culprits = np.zeros(documents, np.int64), np.zeros(documents, np.int64)
    waiting = np.empty(longest_group(forest.offsets) + 1, np.int64)
    headed = np.empty(len(waiting), np.bool_)
    for document in range(documents):
        first, end = forest.offsets[document], forest.offsets[document + 1]
        units, parents = leaves(forest, document), forest.parents[first:end]
        fault, culprit = count_children(parents, forest.nuclei[first:end], units, waiting, headed)
        if fault == SOUND:
            fault, culprit = climb(parents, units, waiting, order[first:])
        faults[document], culprits[document] = fault, culprit
    return order, faults, culprits


@inline
def leaves(forest: Forest, document: int) -> int:
    nodes = forest.offsets[document + 1] - forest.offsets[document]
    return min(nodes, forest.units[document + 1] - forest.units[document])


@inline
def above(parents: Ints, node: int) -> np.uint64:
    """A node's parent. Roots share a slot after the last node, which spares the loops a branch."""
    return min(np.uint64(parents[node]), np.uint64(len(parents)))


@inline
def count_children(
    parents: Ints, nuclei: Bools, units: int, children: Ints, headed: Bools
) -> tuple[int, int]:
    for node in range(len(parents) + 1):
        children[node], headed[node] = 0, False
    for node in range(len(parents)):
        if not ROOT <= parents[node] < len(parents):
            return MISSING_PARENT, node
        parent = above(parents, node)
        if parent < np.uint64(units):
            return UNIT_AS_PARENT, node
        children[parent] += 1
        headed[parent] |= nuclei[node]
    for node in range(units, len(parents)):
        if not headed[node]:
            return NO_NUCLEUS if children[node] else CHILDLESS, node
    return SOUND, 0


@inline
def climb(parents: Ints, units: int, waiting: Ints, order: Ids) -> tuple[int, int]:
    """List each node once its children are listed. The nodes left waiting lie on a cycle."""
    for unit in range(units):
        order[unit] = unit
    waiting[len(parents)] += 1
    done, listed = np.uint64(0), np.uint64(units)
    while done < listed:
        parent = above(parents, order[done])
        waiting[parent] -= 1
        order[listed] = parent
        listed += np.uint64(waiting[parent] == 0)
        done += np.uint64(1)
    if listed < np.uint64(len(parents)):
        for node in range(units, len(parents)):
            if waiting[node]:
                return CYCLE, node
    return SOUND, 0


@kernel()
def marcu_scores(forest: Forest, order: Ids, drops: Ints) -> Floats:
    """The score of each unit. `drops` holds the levels from each node's parent down to it.

    Where it is empty, they are all 1.
    """
    scores = np.zeros(forest.units[-1])
    levels = np.empty(longest_group(forest.offsets) + 1, np.int64)
    promoted = np.zeros(len(levels), np.int64)  # The score of the units that a node promotes.
    for document in range(len(forest.offsets) - 1):
        first, end = forest.offsets[document], forest.offsets[document + 1]
        parents, upward, steps = forest.parents[first:end], order[first:end], drops[first:end]
        nuclei, parentheticals = forest.nuclei[first:end], forest.parentheticals[first:end]
        for node in range(len(parents) + 1):
            levels[node] = 1
        for node in upward:  # A root's level is its height.
            parent = above(parents, node)
            levels[parent] = max(levels[parent], levels[node] + (steps[node] if len(steps) else 1))
        for back in range(len(upward)):
            node = upward[np.uint64(len(upward) - 1 - back)]
            parent = above(parents, node)
            if parents[node] == ROOT:
                promoted[node] = levels[node]
                continue
            level = levels[node] = levels[parent] - (steps[node] if len(steps) else 1)
            inherits = nuclei[node] | parentheticals[node]
            promoted[node] = level + inherits * (promoted[parent] - parentheticals[node] - level)
        own_scores = scores[forest.units[document] :]
        for unit in range(leaves(forest, document)):
            own_scores[unit] = promoted[unit]
    return scores


@kernel()
def binary_drops(forest: Forest) -> Ints:
    """The `drops` of the same trees with every n-ary node branched to the right.

    Satellites after the last nucleus join it nearest first, so that no node lacks a nucleus.
    """
    drops = np.ones(len(forest.parents), np.int64)
    places = np.empty(len(forest.parents), np.int64)  # Among a node's siblings, in text order.
    children = np.zeros(len(forest.parents), np.int64)
    last_nuclei = np.empty(len(forest.parents), np.int64)
    for document in range(len(forest.offsets) - 1):
        first = forest.offsets[document]
        for unit in range(leaves(forest, document)):
            node = first + unit
            while forest.parents[node] != ROOT:  # Visit the nodes that begin with this unit.
                parent = first + forest.parents[node]
                places[node] = children[parent]
                children[parent] += 1
                if forest.nuclei[node]:
                    last_nuclei[parent] = places[node]
                if places[node] > 0:
                    break
                node = parent
        for node in range(first, forest.offsets[document + 1]):
            if forest.parents[node] != ROOT:
                parent = first + forest.parents[node]
                if places[node] < last_nuclei[parent]:
                    drops[node] = places[node] + 1
                elif children[parent] > 1:
                    after = max(places[node] - last_nuclei[parent], 1)
                    drops[node] = children[parent] - after
    return drops


@kernel()
def tree_edges(forest: Forest, order: Ids) -> tuple[Ints, Ints, Ints]:
    """Each node's head; each unit's target, or `ROOT`; and the highest node that each unit heads.

    That node, numbered through the batch, gives the edge its relation, and no direction if it is
    a nucleus.
    """
    heads = np.empty(len(forest.parents), np.int64)
    targets, tops = np.full(forest.units[-1], ROOT), np.empty(forest.units[-1], np.int64)
    for document in range(len(forest.offsets) - 1):
        first, end = forest.offsets[document], forest.offsets[document + 1]
        first_unit = forest.units[document]
        parents, own_heads = forest.parents[first:end], heads[first:end]
        for node in range(len(parents)):
            own_heads[node] = node  # An inner node's number is above every unit's.
        for node in order[first:end]:
            if parents[node] != ROOT and forest.nuclei[first + node]:
                own_heads[parents[node]] = min(own_heads[parents[node]], own_heads[node])
        for node in order[first:end]:
            tops[first_unit + own_heads[node]] = first + node
        for unit in range(first_unit, first_unit + leaves(forest, document)):
            parent = forest.parents[tops[unit]]
            targets[unit] = ROOT if parent == ROOT else own_heads[parent]
    return heads, targets, tops


@kernel()
def scopes_of(forest: Forest, order: Ids) -> Floats:
    """For each unit, the share of its tree's units under the highest node that promotes it."""
    scopes, sizes = np.zeros(forest.units[-1]), np.empty(longest_group(forest.offsets) + 1)
    for document in range(len(forest.offsets) - 1):
        first, end = forest.offsets[document], forest.offsets[document + 1]
        parents, upward, units = (
            forest.parents[first:end],
            order[first:end],
            leaves(forest, document),
        )
        for node in range(len(parents) + 1):
            sizes[node] = node < units
        for node in upward:
            sizes[above(parents, node)] += sizes[node]
        for back in range(len(upward)):
            node = upward[len(upward) - 1 - back]
            if parents[node] != ROOT and forest.nuclei[first + node]:
                sizes[node] = sizes[parents[node]]
        for unit in range(units):
            scopes[forest.units[document] + unit] = sizes[unit] / units
    return scopes
