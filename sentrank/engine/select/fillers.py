"""What people say in a conversation that carries nothing."""

from functools import lru_cache

import numpy as np

from sentrank.buffers import encode, gather, lengths_of, offsets_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.text.languages import Languages, word_lists
from sentrank.engine.text.lexicon import Lexicon
from sentrank.engine.text.string_table import StringTable
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import STOP, TURN

FEWEST_TERMS = 2  # Beside fillers and the speaker's name.


def says_little(batch: Batch) -> Bools:
    """Which sentences of turns have more fillers than other terms, or hardly any other terms."""
    members, is_turn = batch.members, batch.sentence_kinds == TURN
    if not is_turn.any():
        return is_turn
    (codes, indices), (offsets, terms, _) = members.languages, batch.terms
    tables = [_fillers(batch.context.lexicon, code).find(batch.vocabulary) > 0 for code in codes]
    languages = indices[owners(members.sentences.offsets)].repeat(lengths_of(offsets))
    fillers = lengths_of(offsets_of(np.array(tables)[languages, terms])[offsets])
    others = lengths_of(offsets) - fillers - _terms_of_labels(batch)
    return is_turn & ((others < FEWEST_TERMS) | (others < fillers))


def _terms_of_labels(batch: Batch) -> Ints:
    """For each sentence, how many of its terms are in a speaker's label that opens it."""
    members, blocks = batch.members, batch.sentence_blocks
    labels = gather(batch.text.data, members.blocks.starts, members.layout.bodies)
    bounds, terms, _ = members.words_of(labels, owners(members.blocks.offsets))
    counts = lengths_of(offsets_of(terms != STOP)[bounds])[blocks]
    return counts * (batch.sentences.starts < members.layout.bodies[blocks])


@lru_cache(64)
def _fillers(lexicon: Lexicon, code: str) -> StringTable:
    lists, table = word_lists("fillers"), StringTable()
    data, bounds = encode([f"{lists['all']} {lists.get(code, '')}"])
    lexicon.words(data, bounds[:1], bounds[1:], Languages((code,), np.zeros(1, np.int64)), table)
    return table
