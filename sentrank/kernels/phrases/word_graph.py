"""The graph of TextRank for key words: a node for each term of a document."""

import numpy as np

from sentrank.jit.compiler import Ids, Ints, inline, kernel
from sentrank.kernels.arrays import STOP, Graph
from sentrank.kernels.phrases.tokens import OPENING, VARIANTS, Tokens


@kernel()
def word_graph(rows: Ints, tokens: Tokens, vocabulary_size: int, window: int) -> tuple[Graph, Ids]:
    """With each word's node. Each pair within a `window` of a sentence is an edge each way."""
    terms, offsets, count = tokens.terms, np.zeros(len(rows), np.int64), 0
    nodes, node_of = (
        np.zeros(len(terms), np.uint32),
        np.zeros(VARIANTS * vocabulary_size, np.uint32),
    )
    bounds = np.zeros(len(terms) + 2, np.int64)
    for row in range(len(rows) - 1):
        for word in range(rows[row], rows[row + 1]):
            if terms[word] != STOP:
                if node_of[terms[word]] <= offsets[row]:
                    count = node_of[terms[word]] = count + 1
                nodes[word] = node_of[terms[word]] - 1
                for other in range(window_start(tokens, word, window), word):
                    is_edge = terms[other] != STOP and terms[other] != terms[word]
                    bounds[nodes[word] + 2] += is_edge
                    bounds[nodes[other] + 2] += is_edge
        offsets[row + 1] = count
    for node in range(count):  # Until its edges are filled, a node's end is its next free edge.
        bounds[node + 2] += bounds[node + 1]
    targets = np.empty(bounds[count + 1], np.uint32)
    for word in range(len(terms)):
        for other in range(window_start(tokens, word, window), word):
            if terms[word] != STOP and terms[other] != STOP and terms[other] != terms[word]:
                for source, target in ((nodes[word], nodes[other]), (nodes[other], nodes[word])):
                    targets[bounds[source + 1]] = target
                    bounds[source + 1] += 1
    return Graph(offsets, bounds[: count + 1], targets, np.ones(len(targets))), nodes


@inline
def window_start(tokens: Tokens, word: int, window: int) -> int:
    start = word
    while tokens.links[start] != OPENING and start > word - window + 1:
        start -= 1
    return start
