"""The bracketed trees of the RST Discourse Treebank and of most parsers: `.dis`."""

import re

from sentrank.errors import InputError, excerpt
from sentrank.io.documents.discourse.analysis import PARAGRAPH_MARK, Analysis, Node
from sentrank.kernels.discourse.trees import ROOT

# Spans and leaf numbers are passed over: they can be wrong, and the brackets tell the same.
_TOKEN = re.compile(
    r"""\s*(?:
        \(\s*(?P<role>Root|Nucleus|Satellite)\b
      | \(\s*rel2par\s(?P<relation>[^()]*)\)
      | \(\s*text\s+_!(?P<text>(?:(?!\(text\s_!).)*?)_!\s*\)
      | (?P<close>\))
      | \(\s*(?:span|leaf|prom)\s[\d\s]*\) | //TT_ERR
      | (?P<other>\S[^\n]*)
    )""",
    re.VERBOSE | re.DOTALL,
)


def read_dis(source: str) -> Analysis:
    nodes: list[Node] = []
    texts: dict[int, str] = {}
    current, line, counted = ROOT, 1, 0
    for token in _TOKEN.finditer(source.rstrip()):
        if (kind := token.lastgroup) is None:
            continue
        line += source.count("\n", counted, token.start(kind))
        counted, value = token.start(kind), token[kind]
        misplaced = current == ROOT and kind != "role"
        misplaced |= current in texts and kind not in ("relation", "close")
        if kind == "other" or misplaced:
            raise InputError(f"line {line} has an unexpected {excerpt(token[0].strip())}")
        if kind == "role":
            nodes.append(Node(f"{value} on line {line}", current, value != "Satellite"))
            current = len(nodes) - 1
        elif kind == "relation":
            nodes[current].relation = value.strip() or None
        elif kind == "close":
            current = nodes[current].parent
        else:
            texts[current] = value.replace("<P>", PARAGRAPH_MARK)
    if current != ROOT:
        raise InputError(f"the file ends before the {nodes[current].name} is closed")

    order = [*texts, *(number for number in range(len(nodes)) if number not in texts)]
    numbers = {old: new for new, old in enumerate(order)} | {ROOT: ROOT}
    for node in nodes:
        node.parent = numbers[node.parent]
    return Analysis(list(texts.values()), [nodes[number] for number in order])
