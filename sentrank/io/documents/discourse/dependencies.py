"""Dependency trees: GUM's `.rsd` and SciDTB's JSON."""

import json
import re
from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from sentrank.errors import InputError, excerpt
from sentrank.io.documents.discourse.analysis import Analysis, Link, Node, find, number_names

_RSD_COLUMNS = 10
_SENTENCE_END = "<S>"
_WHOLE_NUMBER = re.compile(r"(-1|\d{1,9})(?:\.0)?")


class _Unit(NamedTuple):
    name: str
    text: str
    head: str | None
    relation: str | None
    nucleus: bool = False
    height: int = 0  # Among the dependents of one head, the lower join it first.


def read_rsd(source: str) -> Analysis:
    units, secondary = [], []
    for line_number, line in enumerate(source.split("\n"), 1):
        if not line.strip() or line.startswith("#"):
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        if len(cells) < _RSD_COLUMNS or any(cells[_RSD_COLUMNS:]):
            raise InputError(
                f"line {line_number} should have {_RSD_COLUMNS} columns between tabs, "
                f"but has {len(cells)}"
            )
        name, text, height, _, _, _, head, label, edges, _ = cells[:_RSD_COLUMNS]
        relation = label[:-2] if label.endswith(("_m", "_r")) else label
        units.append(
            _Unit(
                name,
                text,
                None if head == "0" else head,
                relation,
                label.endswith("_m"),
                int(height) if height.isdecimal() and len(height) < 10 else 0,
            )
        )
        if edges not in ("", "_"):
            secondary += [(name, *f"{edge}:".split(":")[:2]) for edge in edges.split("|")]
    analysis, numbers = _constituents(units)
    for name, target, relation in secondary:
        role = f"the target of a secondary edge from unit {excerpt(name)}"
        analysis.links.append(Link(numbers[name], find(numbers, target, role), relation or None))
    return analysis


def read_scidtb(source: str) -> Analysis:
    units = []
    for number, row in enumerate(_rows(source)):
        fields = row if isinstance(row, dict) else {}
        name, head = (_WHOLE_NUMBER.fullmatch(str(fields.get(key))) for key in ("id", "parent"))
        if not (name and head and isinstance(text := fields.get("text"), str)):
            raise InputError(f"row {number} needs a text, and a whole number as id and parent")
        if name[1] != "0":  # The dummy root.
            relation = str(fields.get("relation") or "") or None
            units.append(_Unit(name[1], text, head[1] if int(head[1]) > 0 else None, relation))
    units.sort(key=lambda unit: int(unit.name))
    analysis = _constituents(units)[0]
    if _SENTENCE_END in (text := " ".join(analysis.units)):
        sentences = (" ".join(sentence.split()) for sentence in text.split(_SENTENCE_END))
        analysis.sentences = list(filter(None, sentences))
        analysis.units = [unit.replace(_SENTENCE_END, " ") for unit in analysis.units]
    return analysis


def _rows(source: str) -> list[object]:
    try:
        content = json.loads(source, strict=False)
        json.dumps(content, ensure_ascii=False).encode()  # An escape can spell half a character.
    except RecursionError:
        raise InputError("its JSON is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    if not isinstance(content, dict) or not isinstance(rows := content.get("root"), list):
        raise InputError('it is not SciDTB\'s JSON, an object with a list under "root"')
    return rows


def _constituents(units: list[_Unit]) -> tuple[Analysis, dict[str, int]]:
    """Put each head under new nodes: one for its fellow nuclei, then one for its satellites.

    Crossing dependencies need no care, since a node's units need not be neighbours.
    """
    numbers = number_names(unit.name for unit in units)
    analysis = Analysis([unit.text for unit in units], [Node(unit.name) for unit in units])
    dependents = defaultdict(list)
    for number, unit in enumerate(units):
        if unit.head is not None:
            role = f"the parent of unit {excerpt(unit.name)}"
            dependents[find(numbers, unit.head, role)].append(number)

    def layer(dependent: int) -> tuple[int, bool]:
        return units[dependent].height, not units[dependent].nucleus

    tops, parents = list(range(len(units))), {}
    for head, children in dependents.items():
        for _, group in groupby(sorted(children, key=layer), key=layer):
            members, top = list(group), len(analysis.nodes)
            below, fellow = analysis.nodes[tops[head]], units[members[0]]
            below.parent, below.relation = top, fellow.relation if fellow.nucleus else "span"
            analysis.nodes.append(Node(units[head].name))
            tops[head] = top
            parents.update(dict.fromkeys(members, top))
    for child, parent in parents.items():
        unit = units[child]
        analysis.nodes[tops[child]] = Node(unit.name, parent, unit.nucleus, unit.relation)
    return analysis, numbers
