"""The greedy methods, each of which weighs every open sentence afresh at every turn."""

import math
from collections import Counter

import numpy as np

from tests.plain.scores import terms, tf


def in_turn(document, value, costs, budget):
    """The numbers of the chosen sentences. `value` takes those so far, and a candidate."""
    chosen = []
    while fitting := [
        index
        for index, cost in enumerate(costs)
        if index not in chosen and cost + sum(costs[each] for each in chosen) <= budget
    ]:
        worded = [index for index in fitting if terms(document[index])]
        values = {index: value(chosen, index, worded) for index in worded} or {fitting[0]: 0}
        best = max(values.values())
        chosen.append(next(index for index in values if values[index] >= best - 1e-9))
    return chosen


def centroid(document):
    spread = Counter(term for sentence in document for term in set(terms(sentence)))
    idf = {term: 1 + math.log(len(document) / count) for term, count in spread.items()}
    vectors = np.array([[each.count(term) * idf[term] for term in idf] for each in document])
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)

    def value(chosen, index, _):
        summary = vectors[[*chosen, index]].sum(axis=0)
        return summary @ vectors.sum(axis=0) / np.linalg.norm(summary)

    return value


def sumbasic(document):
    counts = tf(document)

    def value(chosen, index, candidates):
        def chance(term):
            return (counts[term] / counts.total()) ** 2 ** sum(term in document[s] for s in chosen)

        likeliest = max(
            (t for t in counts if any(t in document[s] for s in candidates)), key=chance
        )
        own = terms(document[index])
        return math.log(sum(map(chance, own)) / len(own)) if likeliest in own else -math.inf

    return value


def kl(document, smoothing=0.1):
    counts = tf(document)

    def value(chosen, index, _):
        summary = tf([document[each] for each in [*chosen, index]])
        mass = summary.total() + smoothing * len(counts)
        shares = {term: count / counts.total() for term, count in counts.items()}
        return -sum(p * math.log(p * mass / (summary[t] + smoothing)) for t, p in shares.items())

    return value
