"""The coherence methods as their definitions read, on the columns as Python values."""

from collections import defaultdict
from statistics import fmean

import numpy as np
import pyarrow as pa

REDUCERS = {"min": min, "mean": fmean, "max": max}


def nested(tree, unit_count):
    """The roots of a `tree` column, as dicts with their `children` in text order."""
    nodes = [
        {**node, "unit": number if number < unit_count else None, "children": []}
        for number, node in enumerate(tree)
    ]
    for node in nodes:
        node["nucleus"] = bool(node.get("nucleus")) and not node.get("parenthetical")
        if node["parent"] is not None:
            nodes[node["parent"]]["children"].append(node)

    def first_unit(node):
        node["children"].sort(key=first_unit)
        node["first"] = node["children"][0]["first"] if node["children"] else node["unit"]
        return node["first"]

    return sorted((node for node in nodes if node["parent"] is None), key=first_unit)


def is_sound(tree, unit_count):
    """Whether a `tree` column holds a forest with these units as its leaves."""
    inner = range(unit_count, len(tree))
    if len(tree) < unit_count or any(node["parent"] not in (None, *inner) for node in tree):
        return False
    for number in range(len(tree)):
        for _ in tree:
            number = None if number is None else tree[number]["parent"]
        if number is not None:
            return False
    return set(inner) <= {n["parent"] for n in tree if n["nucleus"] and not n["parenthetical"]}


def promotion_set(node):
    if not node["children"]:
        return [node["unit"]]
    return [unit for child in node["children"] if child["nucleus"] for unit in promotion_set(child)]


def height(node):
    return 1 + max(map(height, node["children"]), default=0)


def binarized(node):
    def branch(children):
        if len(children) <= 2:
            return children
        if any(child["nucleus"] for child in children[1:]):
            return [children[0], {"nucleus": True, "children": branch(children[1:])}]
        return [{"nucleus": True, "children": branch(children[:-1])}, children[-1]]

    return {**node, "children": branch([binarized(child) for child in node["children"]])}


def marcu_units(tree, unit_count, binarize=False):
    scores = {}

    def visit(node, level, parent):
        hangs = parent is not None and node.get("parenthetical")
        score = scores[promotion_set(parent)[0]] - 1 if hangs else level
        for unit in promotion_set(node):
            scores.setdefault(unit, score)
        for child in node["children"]:
            visit(child, level - 1, node)

    for root in nested(tree, unit_count):
        root = binarized(root) if binarize else root
        visit(root, height(root), None)
    return [scores[unit] for unit in range(unit_count)]


def tree_edges(tree, unit_count):
    edges, nodes = [], nested(tree, unit_count)
    for node in nodes:
        nodes += node["children"]
        for child in node["children"]:
            source, target = min(promotion_set(child)), min(promotion_set(node))
            if source != target:
                edges.append({"source": source, "target": target, "directed": not child["nucleus"]})
    return edges


def sentence_spans(document):
    spans, end = [], 0
    for sentence in document["sentences"]:
        start = document["text"].index(sentence, end)
        spans.append((start, end := start + len(sentence)))
    return spans


def unit_spans(document):
    if not document.get("units"):
        return sentence_spans(document)
    return [(unit["start"] or 0, unit["end"] or 0) for unit in document["units"]]


def homes(units, sentences):
    """The sentence of each unit, which is the first that it touches, or None."""
    found, sentence = [], 0
    for start, end in units:
        while sentence < len(sentences) and sentences[sentence][1] <= start:
            sentence += 1
        touches = start < end and sentence < len(sentences) and sentences[sentence][0] < end
        found.append(sentence if touches else None)
    return found


def marcu(document, reduce="max", binarize=False):
    scores = marcu_units(document["tree"], len(unit_spans(document)), binarize)
    return by_sentence(document, scores, reduce)


def sentence_scopes(document):
    """The share of the units under the highest node that promotes one of a sentence's units."""
    count, scopes = len(unit_spans(document)), {}

    def size(node):
        return sum(map(size, node["children"])) or 1

    nodes = nested(document["tree"], count)
    for node in nodes:
        nodes += node["children"]
        for unit in promotion_set(node):
            scopes.setdefault(unit, size(node) / count)
    return by_sentence(document, [scopes[unit] for unit in range(count)], "max")


def by_sentence(document, scores, reduce):
    units, sentences = unit_spans(document), sentence_spans(document)
    held = defaultdict(list)
    for home, score in zip(homes(units, sentences), scores, strict=True):
        held[home].append(score)

    def covering(at):
        return [score for (a, b), score in zip(units, scores, strict=True) if a <= at < b]

    return [
        float(REDUCERS[reduce](held[number] or covering(start) or [0]))
        for number, (start, _) in enumerate(sentences)
    ]


def rank_by_marcu(documents):
    """From a table with `text`, `sentences`, `units` and `tree` to a table of sentence rows."""
    rows = []
    for document in documents.select(["id", "text", "sentences", "units", "tree"]).to_pylist():
        text, scores = document["text"], marcu(document)
        best_first = sorted(range(len(scores)), key=lambda number: -scores[number])
        ranks = {number: rank for rank, number in enumerate(best_first, 1)}
        paragraph = previous_end = 0
        for number, (start, end) in enumerate(sentence_spans(document)):
            paragraph += number > 0 and "\n\n" in text[previous_end:start]
            previous_end = end
            rows.append(
                {
                    "id": document["id"],
                    "sentence_index": number,
                    "paragraph_index": paragraph,
                    "start": start,
                    "end": end,
                    "text": text[start:end],
                    "marcu": scores[number],
                    "marcu_rank": ranks[number],
                }
            )
    return pa.Table.from_pylist(rows)


def sentence_graph(document, secondary=True):
    """A dict from (source, target) to weight."""
    units = unit_spans(document)
    home = homes(units, sentence_spans(document))
    graph = {}
    for edge in document.get("edges") or tree_edges(document.get("tree") or [], len(units)):
        pair = home[edge["source"]], home[edge["target"]]
        if None in pair or pair[0] == pair[1] or (edge.get("secondary") and not secondary):
            continue
        weight = 1.0 if edge.get("weight") is None else edge["weight"]
        for way in [pair, pair[::-1]] if edge.get("directed") is False else [pair]:
            graph[way] = max(graph.get(way, 0), weight)
    return graph


def indegree(document, secondary=True):
    targets = [target for _, target in sentence_graph(document, secondary)]
    return [targets.count(number) for number in range(len(document["sentences"]))]


def pagerank(document, alpha=0.85, secondary=True):
    weights = np.zeros((len(document["sentences"]),) * 2)
    for pair, weight in sentence_graph(document, secondary).items():
        weights[pair] = weight
    return exact_pagerank(weights, alpha)


def exact_pagerank(weights, alpha=0.85):
    totals = weights.sum(axis=1, keepdims=True)
    shares = weights / np.where(totals > 0, totals, 1)
    size = len(weights)
    return np.linalg.solve(np.eye(size) - alpha * shares.T, np.full(size, 1 - alpha))


def locate(text, units):
    """The spans of units that spell out the text exactly, white space aside."""
    visible = [at for at, character in enumerate(text) if not character.isspace()]
    spans = []
    for unit in units:
        size = len("".join(unit.split()))
        own, visible = visible[:size], visible[size:]
        spans.append({"start": own[0], "end": own[-1] + 1} if own else {"start": None, "end": None})
    return spans
