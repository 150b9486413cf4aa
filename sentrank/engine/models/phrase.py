"""The fitted model of key phrases."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import encode, scratch
from sentrank.engine.batch import Batch
from sentrank.engine.models.envelope import Content, ModelKind
from sentrank.engine.phrases import candidates
from sentrank.jit.compiler import Floats
from sentrank.kernels.phrases.edges import Spellings, fill_entries, spelling_table
from sentrank.kernels.phrases.features import NAMES, Model, phrase_odds
from sentrank.kernels.phrases.notes import Text

SETS = ("english", "other")  # Of weights. Only English has those for spellings too.
NO_TABLE = np.empty(0)


class Weights(NamedTuple):
    features: Floats
    spellings: Spellings
    edges: Floats


def weights_of(record: Content) -> Weights:
    features = [[record[name][feature] for feature in NAMES] for name in SETS]
    data, bounds = encode(record["edges"])
    table = spelling_table(data, bounds[:-1].astype(np.uint32), bounds[1:].astype(np.uint32))
    edges = np.array([[0.0] * 4, *record["edges"].values()])
    return Weights(np.array(features, np.float64).swapaxes(1, 2).flatten(), table, edges.ravel())


PHRASE = ModelKind("phrase", 1, weights_of)


def text_of(batch: Batch, spellings: Spellings) -> Text:
    rows, tokens = candidates.word_rows(batch), batch.shared(candidates.tokens)
    fill_entries(batch.text.data, tokens, spellings, entries := scratch(rows[-1], np.uint32))
    if not (is_english := _is_english(batch)).all():
        entries *= is_english.repeat(np.diff(rows))
    groups = batch.member_offsets, rows, candidates.word_rows(batch.members)
    common = batch.shared(candidates.common)
    return Text(*groups, tokens, common, entries, batch.words.vocabulary_size)


def odds(batch: Batch, weights: Weights, table: Floats = NO_TABLE) -> Floats:
    model = Model(1 - _is_english(batch), weights.features, weights.edges)
    phrases = batch.shared(candidates.phrases)
    scores = scratch(len(phrases.counts), np.float64)
    phrase_odds(text_of(batch, weights.spellings), phrases, model, scores, table)
    return scores


def _is_english(batch: Batch) -> np.ndarray:
    codes, languages = batch.languages
    return np.array([code == "en" for code in codes], np.bool_)[languages]
