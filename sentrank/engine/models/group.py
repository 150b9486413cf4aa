"""The model by which `blend` covers what the documents of a group share."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.models.envelope import ModelKind
from sentrank.engine.text.lexicon import shared_lexicon
from sentrank.engine.weighting.similarity import matrix_of
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.coverage import Concepts, concept_counts, list_concepts
from sentrank.kernels.scoring.postings import TermMatrix

WHOLE_WORDS = 8  # A shorter sentence is less of one.


class Parameters(NamedTuple):
    lead: float  # How much more a document's first sentence counts than a late one.
    reach: float  # After how many sentences half of that is left.
    ceiling: float  # The most that one document adds to a concept's count.
    unshared: float  # How much a concept counts that only one document has.
    terms: float  # How many terms a summary is expected to have, and as many stop words.
    sharpness: float  # The power of its count by which a concept is expected in a summary.
    stop_words: float  # The worth of a stop word, against a term.
    length: float  # The power of its words by which a sentence's gain is divided.
    opening: float  # How much more the gain of a document's first sentence counts.


GROUP = ModelKind("group", 1, lambda content: Parameters(**content["parameters"]))


def concepts_of(batch: Batch, boosts: Floats | float) -> Concepts:
    """`boosts` multiply both how much a sentence's concepts count, and its own gain."""
    model, documents = GROUP.of(batch), batch.members.sentences.offsets
    matrix, words = batch.shared(_matrix), np.diff(batch.words.offsets)
    earliness = model.reach / (model.reach + places(documents))
    weights = (1 + model.lead * earliness) * boosts
    counts = concept_counts(documents, matrix, weights, model.ceiling, model.unshared)
    counts **= model.sharpness
    is_stop_word = matrix.terms >= batch.words.vocabulary_size
    pools = 2 * owners(matrix.blocks) + is_stop_word
    expected = counts * (model.terms / np.bincount(pools, counts).clip(1e-9))[pools]
    chances = expected / (1 + expected)
    values = np.where(is_stop_word, model.stop_words * chances, chances)
    appeals = np.minimum(words / WHOLE_WORDS, 1) * (1 + model.opening * earliness) * boosts
    appeals /= words.clip(1) ** model.length
    return Concepts(matrix, chances, values, appeals)


def _matrix(batch: Batch) -> TermMatrix:
    """Stop words count, as a sentence that is worded like many others reads like a summary."""
    spelt = batch.members.scan_with(shared_lexicon((), batch.settings.stem), in_order=False).words
    return matrix_of(batch.sentences.offsets, list_concepts(batch.words, spelt))
