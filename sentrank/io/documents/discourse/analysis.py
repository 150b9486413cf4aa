"""What every reader makes of a file, and how that becomes the `tree` and `edges` columns."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from sentrank.errors import InputError, excerpt
from sentrank.jit.compiler import Ids
from sentrank.kernels.discourse.trees import FAULTS, ROOT, Forest, order_nodes, tree_edges

PARAGRAPH_MARK = "\n\n"
Row = dict[str, Any]


@dataclass
class Node:
    name: str  # As the file calls it, for messages.
    parent: int = ROOT
    nucleus: bool = True
    relation: str | None = None

    @property
    def parenthetical(self) -> bool:
        relation = (self.relation or "").lower()
        return not self.nucleus and (relation.endswith("-e") or relation == "parenthetical")


class Link(NamedTuple):
    """An edge between two nodes, or two units where there is no tree."""

    source: int
    target: int
    relation: str | None
    directed: bool = True


@dataclass
class Analysis:
    """A text in units, with its structure. Readers raise `InputError` without the file's name."""

    units: list[str]  # A blank line in one, or at either end of it, marks a paragraph.
    nodes: list[Node] = field(default_factory=list)  # The units first.
    links: list[Link] = field(default_factory=list)  # Beside a tree, they are secondary.
    sentences: list[str] | None = None

    def collapse_unary_nodes(self) -> None:
        """Let each only child take its parent's place: a lone wrapper is no level of a tree."""
        order = self._ordered()[1]
        children = Counter(node.parent for node in self.nodes)
        heirs = list(range(len(self.nodes)))
        for number in order.tolist()[: len(self.nodes)]:
            if (parent := self.nodes[number].parent) != ROOT and children[parent] == 1:
                heirs[parent] = heirs[number]
                self.nodes[heirs[number]] = self.nodes[parent]
        kept = [number for number, heir in enumerate(heirs) if heir == number]
        numbers = {old: new for new, old in enumerate(kept)} | {ROOT: ROOT}
        self.nodes = [self.nodes[number] for number in kept]
        for node in self.nodes:
            node.parent = numbers[node.parent]
        self.links = [
            link._replace(source=numbers[heirs[link.source]], target=numbers[heirs[link.target]])
            for link in self.links
        ]

    def columns(self) -> Row:
        """The values of `tree` and `edges`."""
        if not self.nodes:
            return {"tree": None, "edges": [_edge(link, False) for link in self.links]}
        heads, targets, tops = (array.tolist() for array in tree_edges(*self._ordered()))
        primary = [
            Link(unit, target, self.nodes[top].relation, not self.nodes[top].nucleus)
            for unit, (target, top) in enumerate(zip(targets, tops, strict=True))
            if target != ROOT
        ]
        secondary = [
            link._replace(source=heads[link.source], target=heads[link.target])
            for link in self.links
        ]
        edges = [_edge(link, False) for link in primary] + [_edge(link, True) for link in secondary]
        return {"tree": [_node(node) for node in self.nodes], "edges": edges}

    def _ordered(self) -> tuple[Forest, Ids]:
        forest = Forest(
            np.array([0, len(self.nodes)]),
            np.array([0, len(self.units)]),
            np.array([node.parent for node in self.nodes], np.int64),
            np.array([node.nucleus for node in self.nodes], bool),
            np.zeros(len(self.nodes), bool),
        )
        order, faults, culprits = order_nodes(forest)
        if faults[0]:
            raise InputError(f"node {excerpt(self.nodes[culprits[0]].name)} {FAULTS[faults[0]]}")
        return forest, order


def number_names(names: Iterable[str]) -> dict[str, int]:
    """The number of each of a file's node ids."""
    numbers: dict[str, int] = {}
    for name in names:
        if name in numbers:
            raise InputError(f"two nodes have the id {excerpt(name)}")
        numbers[name] = len(numbers)
    return numbers


def find(numbers: dict[str, int], name: str, role: str) -> int:
    """The number of the node that has a `role`, such as "the parent of node '3'"."""
    if name not in numbers:
        raise InputError(f"{role} is {excerpt(name)}, which does not exist")
    return numbers[name]


def _node(node: Node) -> Row:
    return {
        "parent": None if node.parent == ROOT else node.parent,
        "nucleus": node.nucleus,
        "parenthetical": node.parenthetical,
        "relation": node.relation,
    }


def _edge(link: Link, secondary: bool) -> Row:
    return {**link._asdict(), "weight": 1.0, "secondary": secondary}
