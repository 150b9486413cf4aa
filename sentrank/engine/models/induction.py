"""The model by which `induce` tells how important a sentence is in its discourse.

Two linear functions read a sentence's cues and its neighbours'. `salience` stands in for the level
of a sentence in a true tree, and `centrality` for its PageRank in a true graph.
"""

import numpy as np

from sentrank.buffers import owners
from sentrank.engine.batch import Batch
from sentrank.engine.models.envelope import Content, ModelKind
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Floats
from sentrank.kernels.discourse.induction import KEY_LETTERS, Model, weigh_cues

TARGETS = ("salience", "centrality")
NEIGHBOURS = ("previous", "own", "next")


def build_model(openers: dict[str, str], weights: Floats) -> Model:
    """`openers` has the words of each class; `weights` a row a cue and a column a function."""
    pairs = [
        (int.from_bytes(word[:KEY_LETTERS].encode()), number)
        for number, words in enumerate(openers.values())
        for word in words.split()
    ]
    keys, classes = np.array(pairs, np.int64).T.copy()
    return Model(keys, classes, weights.ravel(), weights.shape[1])


def apply_model(batch: Batch, model: Model) -> Floats:
    """A row a sentence, and a column a function."""
    english = (np.array(batch.languages.codes) == "en")[batch.languages.indices]
    text, kinds = batch.text.data, character_kinds()
    values = weigh_cues(text, kinds, batch.sentences, batch.words, english, model)
    return values.reshape(-1, model.functions)


def _parsed(content: Content) -> Model:
    return build_model(content["openers"], np.array(list(content["weights"].values())))


INDUCTION = ModelKind("induction", 1, _parsed)


def importance(batch: Batch) -> dict[str, Floats]:
    values = apply_model(batch, INDUCTION.of(batch)).reshape(-1, len(TARGETS), len(NEIGHBOURS))
    joined = np.diff(owners(batch.sentences.offsets)) == 0
    found = {}
    for target, (previous, own, following) in zip(TARGETS, values.transpose(1, 2, 0), strict=True):
        found[target] = own.copy()
        found[target][1:] += previous[:-1] * joined
        found[target][:-1] += following[1:] * joined
    return found
