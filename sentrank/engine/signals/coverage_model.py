"""The model by which `blend` covers what the documents of a group share."""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from sentrank.buffers import owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.signals.similarity import matrix_of
from sentrank.engine.text.unicode import DATA
from sentrank.kernels.compiler import Floats
from sentrank.kernels.scoring.coverage import Concepts, concept_counts, with_pairs
from sentrank.kernels.scoring.postings import TermMatrix

BUILT_IN = DATA / "coverage.json"
WHOLE_WORDS = 8  # A shorter sentence is less of one.


class Parameters(NamedTuple):
    lead: float  # How much more a document's first sentence counts than a late one.
    reach: float  # After how many sentences half of that is left.
    ceiling: float  # The most that one document adds to a concept's count.
    terms: float  # How many terms a summary is expected to have.
    pairs: float  # The worth of a pair, against a term.
    length: float  # The power of its words by which a sentence's gain is divided.
    opening: float  # How much more the gain of a document's first sentence counts.


@cache
def built_in_parameters() -> Parameters:
    return Parameters(**json.loads(BUILT_IN.read_text())["parameters"])


def concepts_of(batch: Batch, boosts: Floats | float, model: Parameters) -> Concepts:
    """`boosts` multiply both how much a sentence's concepts count, and its own gain."""
    documents = batch.members.sentences.offsets
    matrix, first_pair = batch.shared(_matrix), batch.terms.vocabulary_size
    words = np.diff(batch.words.offsets)
    wholeness = np.minimum(words / WHOLE_WORDS, 1)
    earliness = model.reach / (model.reach + places(documents))
    counts = concept_counts(documents, matrix, (1 + model.lead * earliness) * boosts, model.ceiling)
    groups, is_term = owners(matrix.blocks), matrix.terms < first_pair
    expected = counts * (model.terms / np.bincount(groups, counts * is_term).clip(1e-9))[groups]
    chances = expected / (1 + expected)
    appeals = wholeness * (1 + model.opening * earliness) * boosts / words.clip(1) ** model.length
    return Concepts(
        matrix, first_pair, chances, np.where(is_term, 1, model.pairs) * chances, appeals
    )


def _matrix(batch: Batch) -> TermMatrix:
    offsets = batch.sentences.offsets
    return matrix_of(offsets, with_pairs(offsets, batch.terms))
