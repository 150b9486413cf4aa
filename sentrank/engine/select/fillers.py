"""What people say in a conversation that carries nothing."""

from functools import lru_cache

import numpy as np

from sentrank.buffers import encode, offsets_of, ranges
from sentrank.engine.batch import Batch
from sentrank.engine.reductions import sums_within
from sentrank.engine.text.languages import Languages, word_lists
from sentrank.engine.text.lexicon import Lexicon
from sentrank.engine.text.string_table import StringTable
from sentrank.jit.compiler import Ints
from sentrank.kernels.arrays import STOP, TURN

FEWEST_TERMS = 2  # Beside fillers and the speaker's name.


def small_talk(batch: Batch) -> Ints:
    """The sentences of turns that have more fillers than other terms, or hardly any other terms."""
    turns = np.flatnonzero(batch.sentence_kinds == TURN)
    if not len(turns):
        return turns
    members, terms = batch.members, batch.terms
    documents = members.sentences.offsets.searchsorted(turns, "right") - 1
    (codes, indices), lexicon = members.languages.take(documents), batch.context.lexicon
    lengths = terms.offsets[turns + 1] - terms.offsets[turns]
    offsets = offsets_of(lengths)
    own = terms.terms[ranges(terms.offsets[turns], offsets)]
    tables = [batch.scan.by_term(_fillers(lexicon, code).find, ("fillers", code)) for code in codes]
    fillers = sums_within(offsets, np.array(tables)[indices.repeat(lengths), own] > 0)
    starts, bodies = (
        batch.sentences.starts[turns],
        members.layout.bodies[batch.sentence_blocks[turns]],
    )
    labels = lexicon.analyse(
        batch.text.data, starts, bodies.clip(starts), Languages(codes, indices)
    )
    others = lengths - fillers - sums_within(labels.words.offsets, labels.words.terms != STOP)
    return turns[(others < FEWEST_TERMS) | (others < fillers)]


@lru_cache(64)
def _fillers(lexicon: Lexicon, code: str) -> StringTable:
    lists, table = word_lists("fillers"), StringTable()
    data, bounds = encode([f"{lists['all']} {lists.get(code, '')}"])
    lexicon.words(data, bounds[:1], bounds[1:], Languages((code,), np.zeros(1, np.int64)), table)
    return table
