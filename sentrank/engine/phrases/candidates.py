"""The phrases that a batch's text has, and which of their words say little."""

from functools import cache

import numpy as np

from sentrank.buffers import encode, lengths_of, offsets_of, ranges, scratch
from sentrank.engine.batch import Batch
from sentrank.engine.text.languages import Languages, common_words, word_lists
from sentrank.engine.text.lexicon import shared_lexicon
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import ASIDE, CODE, STOP, TURN
from sentrank.kernels.phrases.candidates import LONGEST, Phrases, fill_phrases, flags_of_terms
from sentrank.kernels.phrases.reading import fill_tokens
from sentrank.kernels.phrases.tokens import VARIANTS, Tokens

_ELIDING = ("ca", "fr", "it")


def word_rows(batch: Batch) -> Ints:
    """Groups the words by row."""
    return batch.words.offsets[batch.sentences.offsets]


def tokens(batch: Batch) -> Tokens:
    sentences, (codes, languages) = batch.by_member(lambda own: (own.sentences, own.languages))
    elides = np.isin(codes, _ELIDING)[languages].repeat(lengths_of(sentences.offsets))
    size, types = len(batch.words.terms), [np.uint32] * 3 + [np.uint8] * 3
    found = Tokens._make(scratch(size, each) for each in types)
    spans = batch.text.data, character_kinds(), sentences
    fill_tokens(*spans, batch.words, elides, _bodies(batch), found)
    found.terms[_sounds(batch)] = STOP
    return found


def _sounds(batch: Batch) -> Ints:
    """The words of turns that are an "uh" or a "yeah", which no phrase holds."""
    if not len(turns := np.flatnonzero(batch.sentence_kinds == TURN)):
        return turns
    (offsets, terms, _), sounds = batch.words, word_lists("fillers")["all"]
    tables = {code: _terms(sounds, code, batch.settings.stem) for code in batch.languages.codes}
    known = [batch.scan.by_term(table.find, ("sounds", code)) for code, table in tables.items()]
    counts = offsets[turns + 1] - offsets[turns]
    words = ranges(offsets[turns], offsets_of(counts))
    return words[np.any([each[terms[words]] for each in known], axis=0)]


def _bodies(batch: Batch) -> Ints:
    """Where a sentence's phrases may start: after a speaker's label, and not in code or asides."""
    (_, starts, ends, _), kinds = batch.sentences, batch.sentence_kinds
    if not len(kinds):
        return starts
    bodies = np.append(batch.layout.bodies, 0)[batch.sentence_blocks]
    return np.where((kinds == CODE) | (kinds == ASIDE), ends, bodies)


def phrases(batch: Batch) -> Phrases:
    offsets, room = np.empty(batch.size + 1, np.int64), LONGEST * len(batch.words.terms)
    numbers, firsts, counts = (scratch(size, np.uint32) for size in (room, room + 1, room + 1))
    found = Phrases(offsets, numbers, firsts, counts, scratch(room + 1, np.bool_))
    fill_phrases(word_rows(batch), batch.shared(tokens), found)
    return found._replace(
        firsts=firsts[: offsets[-1]],
        counts=counts[: offsets[-1]],
        broken=found.broken[: offsets[-1]],
    )


def words_at(indexes: np.ndarray) -> tuple[Ints, Ints]:
    """The first and the last word of the occurrences at these indexes of `Phrases.numbers`."""
    firsts, further = np.divmod(indexes.astype(np.int64), LONGEST)
    return firsts, firsts + further


def common(batch: Batch) -> Bools:
    """Which words a fuller stop list has. None does if the caller gave the stop words."""
    terms, (codes, languages) = batch.shared(tokens).terms, batch.members.languages
    if batch.settings.stopwords is not None or not codes:
        return np.zeros(len(terms), np.bool_)
    tables = ((_common_terms(code, batch.settings.stem), ("common", code)) for code in codes)
    known = np.array([batch.scan.by_term(table.find, key) > 0 for table, key in tables])
    known = np.hstack([known, *[np.zeros_like(known)] * (VARIANTS - 1)])  # "C++" is not "c".
    if len(codes) == 1:
        return flags_of_terms(known[0], terms)
    starts = (languages * known.shape[1]).astype(np.uint32)
    return flags_of_terms(
        known.ravel(), terms + starts.repeat(lengths_of(word_rows(batch.members)))
    )


@cache
def _common_terms(code: str, stem: bool) -> StringTable:
    return _terms(" ".join(common_words(code)), code, stem)


@cache
def _terms(words: str, code: str, stem: bool) -> StringTable:
    (data, bounds), table = encode([words]), StringTable()
    language = Languages((code,), np.zeros(1, np.int64))
    shared_lexicon(None, stem).words(data, bounds[:1], bounds[1:], language, table)
    return table
