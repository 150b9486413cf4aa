"""RSTTool's and rstWeb's XML: `.rs3`, and `.rs4` with its secondary edges."""

from collections import Counter, defaultdict
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from sentrank.errors import InputError, excerpt
from sentrank.io.documents.discourse.analysis import (
    PARAGRAPH_MARK,
    Analysis,
    Link,
    Node,
    find,
    number_names,
)
from sentrank.kernels.discourse.trees import ROOT


def read_rs3(source: str) -> Analysis:
    """Here a satellite's `parent` is its nucleus; in the result both are children of one node."""
    root = _parse(source)
    segments = list(root.iter("segment"))
    parent_names = {element.get("parent") for element in root.iter()}
    # Editors leave groups behind that are joined to nothing.
    groups = [g for g in root.iter("group") if g.get("parent") or g.get("id") in parent_names]
    elements = segments + groups
    numbers = number_names(_id(element) for element in elements)
    analysis = Analysis(
        ["".join(segment.itertext()) for segment in segments],
        [Node(_id(element), relation=element.get("relname") or None) for element in elements],
    )

    dependents = defaultdict(list)
    for number, element in enumerate(elements):
        if name := element.get("parent"):
            role = f"the parent of node {excerpt(_id(element))}"
            dependents[find(numbers, name, role)].append(number)
    kinds = defaultdict(set, span={"multinuc"})
    for relation in root.iter("rel"):
        kinds[relation.get("name", "")].add(relation.get("type", ""))

    satellites = {}
    for parent, children in dependents.items():
        names = [analysis.nodes[child].relation or "" for child in children]
        nuclear = _nuclear_relations(names, kinds) if parent >= len(segments) else set()
        for child, name in zip(children, names, strict=True):
            analysis.nodes[child].parent = parent
            analysis.nodes[child].nucleus = name in nuclear
        satellites[parent] = [child for child in children if not analysis.nodes[child].nucleus]
    _wrap(analysis, satellites)

    for edge in root.iter("secedge"):
        source_node, target_node = (
            find(numbers, edge.get(end, ""), f"the {end} of a secondary edge")
            for end in ("source", "target")
        )
        analysis.links.append(Link(source_node, target_node, edge.get("relname")))
    analysis.collapse_unary_nodes()
    if len(segments) > 1 and analysis.nodes[0].parent == ROOT != analysis.nodes[1].parent:
        analysis.units[0] += PARAGRAPH_MARK  # An unattached title.
    return analysis


def _nuclear_relations(names: list[str], kinds: dict[str, set[str]]) -> set[str]:
    """Which of the relations that point at a group are those of its members.

    A name that is declared both ways, or not at all, is only if no other can be.
    """
    certain = {name for name in names if kinds[name] == {"multinuc"}}
    possible = Counter(name for name in names if kinds[name] != {"rst"})
    return certain or {name for name, _ in possible.most_common(1)}


def _wrap(analysis: Analysis, satellites: dict[int, list[int]]) -> None:
    """Put each nucleus with its satellites under a new node, which takes its place."""
    places = {nucleus: nucleus for nucleus in satellites}
    for nucleus in filter(satellites.get, satellites):
        places[nucleus] = len(analysis.nodes)
        analysis.nodes.append(analysis.nodes[nucleus])
        analysis.nodes[nucleus] = Node(analysis.nodes[nucleus].name, places[nucleus], True, "span")
    for nucleus, children in satellites.items():
        for child in children:
            analysis.nodes[places.get(child, child)].parent = places[nucleus]


def _id(element: Element) -> str:
    if not (name := element.get("id")):
        raise InputError(f"a <{element.tag}> has no id")
    return name


def _parse(source: str) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = _refuse_entity
    body = source.lstrip()
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        line = error.lineno + source.count("\n", 0, len(source) - len(body))
        raise InputError(f"line {line} is not valid XML: {expat.ErrorString(error.code)}") from None
    return builder.close()


def _refuse_entity(name: str, *_: object) -> NoReturn:
    raise InputError(f"it has the XML entity {excerpt(name)}, and entities are not resolved")
