"""The word-based methods. A document is a list of sentences, each of terms; None is a stop word."""

import math
from collections import Counter

import numpy as np


def terms(sentence):
    return [term for term in sentence if term is not None]


def tf(document):
    return Counter(term for sentence in document for term in terms(sentence))


def luhn(document, min_count=2, gap=3):
    counts, scores = tf(document), []
    for sentence in document:
        clusters = []
        for place, term in enumerate(sentence):
            if counts[term] >= min_count:
                if not clusters or place - clusters[-1][-1] - 1 >= gap:
                    clusters.append([])
                clusters[-1].append(place)
        scores.append(sum(len(each) ** 2 / (each[-1] - each[0] + 1) for each in clusters))
    return scores


def tfidf(document, reference):
    counts, df = tf(document), Counter(term for other in reference for term in tf(other))
    return [
        sum(counts[term] * math.log(len(reference) / df[term]) for term in terms(sentence))
        for sentence in document
    ]


def wordfreq(document):
    counts = tf(document)
    return [sum(counts[t] for t in terms(s)) / max(len(terms(s)), 1) for s in document]


def overlaps(document):
    weights = np.zeros((len(document), len(document)))
    for i, a in enumerate(map(terms, document)):
        for j, b in enumerate(map(terms, document)):
            if i != j and (shared := set(a) & set(b)):
                weights[i, j] = len(shared) / max(math.log(len(a)) + math.log(len(b)), 1)
    return weights


def cosines(document):
    spread = Counter(term for sentence in document for term in set(terms(sentence)))
    vectors = np.zeros((len(document), len(spread)))
    for row, sentence in zip(vectors, document, strict=True):
        row[:] = [sentence.count(t) * (1 + math.log(len(document) / n)) for t, n in spread.items()]
        row /= np.linalg.norm(row) or 1
    return vectors @ vectors.T * (1 - np.eye(len(document)))


def pagerank(weights, alpha=0.85):
    """The exact solution, with no iteration."""
    degrees = weights.sum(axis=1, keepdims=True)
    flow = alpha * (weights / np.where(degrees > 0, degrees, 1)).T
    return np.linalg.solve(np.eye(len(weights)) - flow, np.full(len(weights), 1 - alpha)).tolist()


def textrank(document, alpha=0.85):
    return pagerank(overlaps(document), alpha)


def lexrank(document, threshold=0.1, continuous=False):
    weights = cosines(document)
    return pagerank(weights if continuous else (weights > threshold + 1e-12).astype(float))


def pacsum(document, backward=0.3):
    weights = cosines(document)
    return (np.triu(weights).sum(axis=1) - backward * np.tril(weights).sum(axis=1)).tolist()


def ranks(scores):
    order = sorted(range(len(scores)), key=lambda index: -scores[index])
    return [order.index(index) + 1 for index in range(len(scores))]


def select(texts, scores, costs, budget, diversity=0.0, similarity=None):
    """Greedy choice by maximal marginal relevance, which with no diversity is by score."""
    span = (max(scores, default=0) - min(scores, default=0)) or math.inf
    chosen, rest = [], list(range(len(texts)))

    def value(index):
        overlap = max((similarity[index, other] for other in chosen), default=0) if diversity else 0
        relevance = (1 - diversity) / span * (scores[index] - min(scores))
        return round(relevance - diversity * overlap, 12), scores[index]

    while rest := [index for index in rest if costs[index] <= budget]:
        best = max(rest, key=value)
        chosen.append(best)
        budget -= costs[best]
        rest = [index for index in rest if texts[index].lower() != texts[best].lower()]
    return sorted(chosen) or ([scores.index(max(scores))] if texts else [])


def without_padding(chosen, scores, costs, words):
    """Scraps go that rank below a sentence that was passed over, unless they are all there is."""
    places = ranks(scores)
    passed = [places[index] for index, cost in enumerate(costs) if index not in chosen and cost > 1]
    kept = [i for i in chosen if words[i] > 4 or places[i] < min(passed, default=math.inf)]
    return kept or sorted(chosen, key=places.__getitem__)[:1]
