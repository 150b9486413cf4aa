"""LSA, Edmundson's method and the oracle. A document is a list of sentences, each of terms."""

from collections import Counter
from itertools import pairwise

import numpy as np

from tests.plain.scores import terms, tf


def singular_values_and_vectors(document):
    counts = [[sentence.count(term) for sentence in document] for term in tf(document)]
    return np.linalg.svd(np.array(counts or [[0] * len(document)]), full_matrices=False)[1:]


def lsa(document, dimensions=3):
    values, vectors = singular_values_and_vectors(document)
    return np.linalg.norm(values[:dimensions, None] * vectors[:dimensions], axis=0)


def edmundson(document, paragraphs, title, bonus, stigma):
    """`paragraphs` has the number of each sentence's. A `title` is a list of terms, or None."""
    counts, last = tf(document), len(document) - 1
    has_heading = title is None and last > 0 and paragraphs[0] != paragraphs[1]
    title = terms(document[0] if has_heading else title or [])
    parts = [
        (
            sum((term in bonus) - (term in stigma) for term in sentence),
            sum(counts[term] for term in set(sentence) if counts[term] > 1),
            len(set(sentence) & set(title)) * (index > 0 or not has_heading),
            (index == 0 or paragraphs[index - 1] != own)
            + (index == last or paragraphs[index + 1] != own)
            + (own == paragraphs[0])
            + (own == paragraphs[-1]),
        )
        for index, (sentence, own) in enumerate(zip(document, paragraphs, strict=True))
    ]
    return (parts / np.abs(parts).max(axis=0).clip(1)).sum(axis=1)


def oracle(document, references, budget):
    """No pair spans two sentences."""

    def merit(chosen):
        total, words = 0, sum(len(document[index]) for index in chosen)
        for reference in references:
            for fewer, grams in enumerate((list, lambda own: list(pairwise(own)))):
                own = Counter(gram for index in chosen for gram in grams(document[index]))
                size = max(words - fewer, 0) + len(grams(reference))
                total += 2 * (own & Counter(grams(reference))).total() / max(size, 1)
        return round(total, 9)

    chosen = []
    while len(chosen) < min(budget, len(document)):
        best = max(
            (i for i in range(len(document)) if i not in chosen), key=lambda i: merit([*chosen, i])
        )
        if chosen and merit([*chosen, best]) <= merit(chosen):
            break
        chosen.append(best)
    return sorted(chosen)
